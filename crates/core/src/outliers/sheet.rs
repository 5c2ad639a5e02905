//! The rows that are judged: all of a small table, or a sample of a large one with its suspects.

use faer::{ColRef, Mat, MatRef};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Variable;
use super::tail::{Frame, count_of};
use crate::error::{Error, check_length};

/// A table of no more cells than this is judged whole.
const WHOLE_CELLS: usize = 1 << 18;
const LEAST_SAMPLE: usize = 512;
const MOST_SAMPLE: usize = 2048;
/// The most predictors on which the response is fitted by least squares.
pub(super) const MOST_REGRESSORS: usize = 512;
/// The rows that each of them needs.
pub(super) const ROWS_PER_REGRESSOR: f64 = 2.5;

/// The caller's data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source<'a> {
    pub x: MatRef<'a, f64>,
    pub y: Option<&'a [f64]>,
    pub weights: Option<&'a [f64]>,
    pub derived: &'a [usize],
}

impl Source<'_> {
    /// How many rows have a positive weight.
    pub fn count_rows(&self) -> Result<usize, Error> {
        let expected = self.x.nrows();
        for (what, values) in [("y", self.y), ("weights", self.weights)] {
            check_length(what, values.map_or(expected, <[f64]>::len), expected)?;
        }
        let Some(weights) = self.weights else { return Ok(expected) };
        match weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
            Some(row) => Err(Error::Weight { row, value: weights[row] }),
            None => Ok(weights.iter().filter(|&&weight| weight > 0.0).count()),
        }
    }

    /// In order, one row from each of some equal stretches of the `population`, or all of it.
    pub fn sample(&self, population: usize) -> Vec<usize> {
        let p = self.x.ncols().max(1);
        let for_regression =
            if p <= MOST_REGRESSORS { (ROWS_PER_REGRESSOR * 1.1 * p as f64) as usize } else { 0 };
        let size = (WHOLE_CELLS / 2 / p).clamp(LEAST_SAMPLE, MOST_SAMPLE).max(for_regression);
        let mut places: Vec<usize> = if population * p <= WHOLE_CELLS || population <= 2 * size {
            (0..population).collect()
        } else {
            let mut rng = ChaCha8Rng::seed_from_u64(0);
            (0..size).map(|i| rng.random_range(i * population / size..(i + 1) * population / size)).collect()
        };
        if let Some(weights) = self.weights.filter(|weights| weights.len() > population) {
            let rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
            places.iter_mut().for_each(|place| *place = rows[*place]);
        }
        places
    }

    /// The predictors, then the response and the weights if there are any.
    fn variables(&self) -> Vec<Variable> {
        let predictors = (0..self.x.ncols()).map(Variable::Predictor);
        predictors
            .chain(self.y.map(|_| Variable::Response))
            .chain(self.weights.map(|_| Variable::Weight))
            .collect()
    }

    pub fn value(&self, row: usize, variable: Variable) -> f64 {
        match variable {
            Variable::Predictor(column) => self.x[(row, column)],
            Variable::Response => self.y.map_or(0.0, |y| y[row]),
            Variable::Weight => self.weights.map_or(1.0, |weights| weights[row]),
        }
    }
}

pub(super) struct Sheet {
    /// A column for each of the `variables`.
    pub values: Mat<f64>,
    pub variables: Vec<Variable>,
    pub predictors: usize,
    pub derived: Vec<bool>,
    pub frame: Frame,
}

impl Sheet {
    pub fn gather(source: Source<'_>, rows: &[usize], bulk: usize, population: usize) -> Result<Self, Error> {
        let variables = source.variables();
        let mut values = Mat::zeros(rows.len(), variables.len());
        let columns: Vec<_> = values.col_iter_mut().zip(&variables).collect();
        let faults =
            columns.into_par_iter().with_min_len(grain(4 * rows.len())).map(|(column, &variable)| {
                let cells = column.try_as_col_major_mut()?.as_slice_mut();
                let stored = match variable {
                    Variable::Predictor(j) => source.x.col(j),
                    Variable::Response => ColRef::from_slice(source.y?),
                    Variable::Weight => ColRef::from_slice(source.weights?),
                };
                cells.iter_mut().zip(rows).for_each(|(cell, &row)| *cell = stored[row]);
                let place = (count_of(cells, f64::is_finite) < cells.len())
                    .then(|| cells.iter().position(|it| !it.is_finite()))??;
                let (row, value) = (rows[place], cells[place]);
                Some(match variable {
                    Variable::Predictor(column) => Error::NonFinitePredictor { row, column, value },
                    _ => Error::NonFiniteResponse { row, value },
                })
            });
        if let Some(fault) = faults.find_map_first(|fault| fault) {
            return Err(fault);
        }
        let (predictors, mut derived) = (source.x.ncols(), vec![false; variables.len()]);
        source.derived.iter().filter(|&&j| j < predictors).for_each(|&j| derived[j] = true);
        Ok(Self { values, variables, predictors, derived, frame: Frame { bulk, population } })
    }

    pub fn rows(&self) -> usize {
        self.values.nrows()
    }

    pub fn column(&self, j: usize) -> &[f64] {
        self.values.col_as_slice(j)
    }

    /// The response's column, which follows the predictors'.
    pub fn response(&self) -> Option<usize> {
        (self.variables.get(self.predictors) == Some(&Variable::Response)).then_some(self.predictors)
    }

    pub fn weights(&self) -> Option<&[f64]> {
        (self.variables.last() == Some(&Variable::Weight)).then(|| self.column(self.variables.len() - 1))
    }
}

/// How many tasks of this many cells are worth a thread.
pub(super) fn grain(cells: usize) -> usize {
    (1usize << 15).div_ceil(cells.max(1))
}
