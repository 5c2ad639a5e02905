//! How the columns are centred and scaled.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::column::Column;
use crate::error::{Error, MAX_RANK};
use crate::numeric::vectors::scramble;
use crate::spectral::{Real, Spectrum};

/// What happens to the predictors before a shrinkage estimator sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scaling {
    /// Centre, then scale to unit length, so that Z'Z is the correlation matrix.
    #[default]
    UnitLength,
    /// Only centre. This suits columns that share their units, such as spectra.
    CentreOnly,
}

/// The choices that define Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Convention {
    pub intercept: bool,
    pub scaling: Scaling,
}

impl Default for Convention {
    fn default() -> Self {
        Self { intercept: true, scaling: Scaling::default() }
    }
}

/// A summary of every column. Z's columns are the predictors that vary.
#[derive(Clone, Debug)]
pub(crate) struct Scales {
    pub convention: Convention,
    pub rows: usize,
    pub total_weight: f64,
    pub columns: Vec<Column>,
    pub constants: Vec<Column>,
    pub responses: Vec<Column>,
}

impl Scales {
    /// From the summaries of the predictors, in any order, and of the responses.
    pub fn new(
        convention: Convention,
        (rows, total_weight): (usize, f64),
        mut columns: Vec<Column>,
        responses: Vec<Column>,
    ) -> Result<Self, Error> {
        if let Some(response) = responses.iter().find(|response| !within(response.length, 1e130)) {
            return Err(Error::ResponseOutOfRange { size: response.length });
        }
        let constants = columns.extract_if(.., |column| column.length == 0.0).collect();
        for column in &mut columns {
            let (scale, limit) = match convention.scaling {
                Scaling::UnitLength => (column.length.recip(), 1e290),
                // So that a factor common to the weights does not change what k means.
                Scaling::CentreOnly => ((rows as f64 / total_weight).sqrt(), 1e60),
            };
            if !within(column.length, limit) {
                return Err(Error::PredictorOutOfRange { column: column.index, size: column.length });
            }
            let is_apart = |y: &Column| {
                y.length > 0.0 && (y.length < 1e-280 * column.length || y.length > 1e280 * column.length)
            };
            if responses.iter().any(is_apart) {
                return Err(Error::SlopeOutOfRange { column: column.index });
            }
            column.scale = scale;
        }
        Ok(Self { convention, rows, total_weight, columns, constants, responses })
    }

    /// Refuses a shape that cannot be fitted, before any work.
    pub fn check_shape(rows: usize, predictors: usize) -> Result<(), Error> {
        match (rows, predictors) {
            (..2, _) => Err(Error::TooFewRows { rows, needed: 2 }),
            (_, 0) => Err(Error::NoPredictors),
            _ if rows.min(predictors) > MAX_RANK => Err(Error::TooLarge { rows, predictors }),
            _ => Ok(()),
        }
    }

    /// The number of Z's columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The number of the caller's predictors.
    pub fn predictors(&self) -> usize {
        self.columns.len() + self.constants.len()
    }

    pub fn has_intercept(&self) -> bool {
        self.convention.intercept
    }

    pub fn total_df(&self) -> usize {
        self.rows - usize::from(self.has_intercept())
    }

    pub fn is_wide(&self) -> bool {
        self.width() > self.total_df()
    }

    /// Whether nearly all of many columns are zero in nearly every row, as a large category's are.
    pub fn is_mostly_zero(&self) -> bool {
        let is_rare = |column: &&Column| {
            column.least == 0.0 && 64.0 * (column.length / column.greatest).squared() < self.total_weight
        };
        self.width() >= 256 && 8 * self.columns.iter().filter(is_rare).count() >= 7 * self.width()
    }

    /// The smaller of Z's sides, which bounds its rank.
    pub fn side(&self) -> usize {
        self.width().min(self.total_df())
    }

    pub fn mean_weight(&self) -> f64 {
        self.total_weight / self.rows as f64
    }

    /// The intercept's share of the leverage of a row of weight 1.
    pub fn intercept_leverage(&self) -> f64 {
        f64::from(self.has_intercept()) / self.total_weight
    }

    pub fn tss(&self, response: usize) -> f64 {
        self.responses[response].length.squared()
    }

    /// The size of the rounding that Z may hold, which bounds what it can do to a singular value.
    pub fn rounding(&self) -> f64 {
        self.columns.iter().map(|column| column.squared_rounding(self.total_weight)).sum::<f64>().sqrt()
    }

    /// A value for each of the caller's predictors: `of(j, column)` for Z's, and `constant` for the rest.
    pub fn spread<T: Clone>(&self, constant: T, of: impl Fn(usize, &Column) -> T) -> Vec<T> {
        let mut values = vec![constant; self.predictors()];
        for (j, column) in self.columns.iter().enumerate() {
            values[column.index] = of(j, column);
        }
        values
    }

    /// Each predictor's standard deviation (divisor n − 1); 0 for a constant.
    pub fn standard_deviations(&self) -> Vec<f64> {
        let divisor = (self.total_df() as f64 * self.mean_weight()).sqrt();
        self.spread(0.0, |_, column| column.length / divisor)
    }

    /// Other rows of X, centred and scaled as these were, with no weights.
    pub fn standardize(&self, x: MatRef<'_, f64>) -> Mat<f64> {
        Mat::from_fn(x.nrows(), self.width(), |i, j| {
            let column = &self.columns[j];
            column.centre(x[(i, column.index)]) * column.scale
        })
    }

    /// The spectrum with singular values `d`, projections `c` and least squares' residual sum.
    pub fn spectrum(&self, d: &[f64], c: &[f64], rss: f64) -> Spectrum {
        let mut spectrum = Spectrum::new(self.rows, self.has_intercept(), self.width(), d.len());
        spectrum.set(d, c, rss);
        spectrum
    }

    /// A hash of the summaries. Nearly any change to the data changes it.
    pub fn fingerprint(&self, response: usize) -> u64 {
        let columns = self.columns.iter().chain([&self.responses[response]]);
        let values = columns.flat_map(|column| [column.mean, column.length, column.scale]).map(f64::to_bits);
        scramble(values.fold(self.rows as u64, |hash, bits| hash.rotate_left(7).wrapping_add(bits)))
    }
}

fn within(size: f64, limit: f64) -> bool {
    size == 0.0 || (size < limit && size * limit >= 1.0)
}
