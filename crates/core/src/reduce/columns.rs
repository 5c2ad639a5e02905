//! Checking, centring and scaling the columns, without copying them.

use std::ops::Range;
use std::sync::OnceLock;

use faer::{ColRef, Mat, MatRef};

use super::summary::summarise;
use crate::spectral::Real;
use crate::{Error, Scaling, simd};

/// How much of a stored value may be rounding: a few units in its last place.
pub(crate) const STORED_ROUNDING: f64 = 2.0 * f64::EPSILON;

/// One variable's place and size. Its centred values are (x − `origin`) − `offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    /// Its position among the caller's predictors.
    pub index: usize,
    /// The mean, to working precision; 0 without an intercept.
    pub origin: f64,
    /// The rest of the mean.
    pub offset: f64,
    /// The length of the centred column; 0 if it is constant.
    pub length: f64,
    /// What centred values are multiplied by to give Z.
    pub weight: f64,
    /// A value that can be subtracted from every entry without rounding.
    pub exact_shift: f64,
}

impl Column {
    #[inline(always)]
    pub fn centre(&self, value: f64) -> f64 {
        (value - self.origin) - self.offset
    }

    /// The squared length of the rounding that the scaled column may hold.
    pub fn squared_rounding(&self, rows: usize) -> f64 {
        let (mean, spread) = (self.origin * self.weight, self.length * self.weight);
        STORED_ROUNDING.squared() * (rows as f64 * mean.squared() + spread.squared())
    }
}

/// Z and y as views of the caller's data. Constant predictors are left out of Z.
pub(crate) struct Standardized<'a> {
    pub x: MatRef<'a, f64>,
    pub y: &'a [f64],
    pub intercept: bool,
    pub scaling: Scaling,
    pub columns: Vec<Column>,
    pub constants: Vec<Column>,
    pub response: Column,
    /// The lower triangle of Z'Z, if a shortcut has formed it.
    pub gram: OnceLock<Mat<f64>>,
}

impl<'a> Standardized<'a> {
    pub fn new(x: MatRef<'a, f64>, y: &'a [f64], intercept: bool, scaling: Scaling) -> Result<Self, Error> {
        if let Some(row) = y.iter().position(|value| !value.is_finite()) {
            return Err(Error::NonFiniteResponse { row, value: y[row] });
        }
        let response = summarise(MatRef::from_column_major_slice(y, y.len(), 1), intercept)
            .map_err(|_| Error::ResponseOutOfRange { size: f64::MAX })?[0];
        if !within(response.length, 1e130) {
            return Err(Error::ResponseOutOfRange { size: response.length });
        }
        let mut columns = summarise(x, intercept)?;
        let constants = columns.extract_if(.., |column| column.length == 0.0).collect();
        for column in &mut columns {
            let (weight, limit) = match scaling {
                Scaling::UnitLength => (column.length.recip(), 1e290),
                Scaling::CentreOnly => (1.0, 1e60),
            };
            if !within(column.length, limit) {
                return Err(Error::PredictorOutOfRange { column: column.index, size: column.length });
            }
            column.weight = weight;
        }
        Ok(Self { x, y, intercept, scaling, columns, constants, response, gram: OnceLock::new() })
    }

    pub fn rows(&self) -> usize {
        self.x.nrows()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn total_df(&self) -> usize {
        self.rows() - usize::from(self.intercept)
    }

    pub fn is_wide(&self) -> bool {
        self.width() > self.total_df()
    }

    pub fn tss(&self) -> f64 {
        self.response.length.squared()
    }

    /// The size of the rounding that Z may hold, which bounds what it can do to a singular value.
    pub fn rounding(&self) -> f64 {
        self.columns.iter().map(|column| column.squared_rounding(self.rows())).sum::<f64>().sqrt()
    }

    /// y less its mean; exactly 0 if it is constant.
    pub fn centred_response(&self, rows: Range<usize>) -> Vec<f64> {
        let varies = f64::from(self.response.length > 0.0);
        self.y[rows].iter().map(|&y| self.response.centre(y) * varies).collect()
    }

    /// Part of a raw column of Z, borrowed if it is contiguous and otherwise copied to `scratch`.
    #[inline(always)]
    pub fn raw<'s>(&'s self, j: usize, rows: Range<usize>, scratch: &'s mut Vec<f64>) -> &'s [f64] {
        contiguous(self.x.col(self.columns[j].index).subrows(rows.start, rows.len()), scratch)
    }

    /// These rows and columns of Z, written into `buffer`.
    pub fn block<'b>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        buffer: &'b mut Mat<f64>,
    ) -> MatRef<'b, f64> {
        if buffer.nrows() < rows.len() || buffer.ncols() < columns.len() {
            *buffer = Mat::zeros(rows.len(), columns.len());
        }
        let mut scratch = Vec::new();
        simd!(for (slot, j) in columns.clone().enumerate() {
            let column = self.columns[j];
            let values = self.raw(j, rows.clone(), &mut scratch);
            for (z, &value) in buffer.col_as_slice_mut(slot).iter_mut().zip(values) {
                *z = column.centre(value) * column.weight;
            }
        });
        buffer.submatrix(0, 0, rows.len(), columns.len())
    }

    /// A value for each of the caller's predictors: `of(j, column)` for Z's, and `constant` for the rest.
    pub fn spread<T: Clone>(&self, constant: T, of: impl Fn(usize, &Column) -> T) -> Vec<T> {
        let mut values = vec![constant; self.x.ncols()];
        for (j, column) in self.columns.iter().enumerate() {
            values[column.index] = of(j, column);
        }
        values
    }

    /// Other rows, centred and scaled as these were.
    pub fn standardize(&self, x: MatRef<'_, f64>, rows: &[usize]) -> Mat<f64> {
        Mat::from_fn(rows.len(), self.width(), |i, j| {
            let column = &self.columns[j];
            column.centre(x[(rows[i], column.index)]) * column.weight
        })
    }
}

fn within(size: f64, limit: f64) -> bool {
    size == 0.0 || (limit.recip()..limit).contains(&size)
}

#[inline(always)]
pub(crate) fn contiguous<'s>(values: ColRef<'s, f64>, scratch: &'s mut Vec<f64>) -> &'s [f64] {
    match values.try_as_col_major() {
        Some(values) => values.as_slice(),
        None => {
            scratch.clear();
            scratch.extend((0..values.nrows()).map(|i| values[i]));
            scratch
        }
    }
}
