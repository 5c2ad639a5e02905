//! A data set, and the reductions of it that fits share.

use std::sync::OnceLock;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::fit::Solution;
use crate::reduce::{CrossProducts, Decomposition, Factor, Standardized};
use crate::spectral::{Filter, HeldOut, Spectrum};
use crate::validation::Validation;
use crate::{Components, Error, Estimator, Fit, Folds, MAX_RANK, Undefined, shortcut};

/// What happens to the predictors before a shrinkage estimator sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scaling {
    /// Centre, then scale to unit length, so that Z'Z is the correlation matrix.
    #[default]
    UnitLength,
    /// Only centre. This suits columns that share their units, such as spectra.
    CentreOnly,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub intercept: bool,
    pub scaling: Scaling,
    pub folds: Folds,
}

/// Predictors and a response, ready to be fitted, diagnosed and validated.
///
/// It borrows the data. Whatever it computes is kept, so later fits are nearly free.
///
/// ```
/// use collinear_core::{Components, Estimator, Regression, faer::mat};
///
/// let x = mat![[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0], [6.0, 5.0]];
/// let y = [3.0, 5.0, 4.0, 9.0, 8.0, 12.0];
/// let data = Regression::new(x.as_ref(), &y);
///
/// let least_squares = data.fit(&Estimator::Ols)?;
/// let one_component = data.fit(&Estimator::Pcr(Components::Count(1)))?;
/// assert!(least_squares.r2()? > one_component.r2()?);
/// # Ok::<(), collinear_core::Error>(())
/// ```
pub struct Regression<'a> {
    pub(crate) x: MatRef<'a, f64>,
    pub(crate) y: &'a [f64],
    pub(crate) settings: Settings,
    standardized: OnceLock<Result<Standardized<'a>, Error>>,
    factor: OnceLock<Factor>,
    decomposition: OnceLock<Result<Decomposition, Error>>,
    held_out: OnceLock<Result<Vec<HeldOut<f64>>, Error>>,
}

impl<'a> Regression<'a> {
    /// From a matrix with a row per observation and no column of ones. The data are checked at
    /// first use. Any layout works, and column-major is the fastest.
    pub fn new(x: MatRef<'a, f64>, y: &'a [f64]) -> Self {
        Self::with(x, y, Settings { intercept: true, scaling: Scaling::default(), folds: Folds::default() })
    }

    /// From an array per observation.
    pub fn from_rows<const P: usize>(rows: &'a [[f64; P]], y: &'a [f64]) -> Self {
        Self::new(MatRef::from_row_major_slice(rows.as_flattened(), rows.len(), P), y)
    }

    /// From one slice that holds `predictors` values for each observation in turn.
    pub fn from_row_major(x: &'a [f64], predictors: usize, y: &'a [f64]) -> Result<Self, Error> {
        check_length("x", x.len(), predictors.saturating_mul(y.len()))?;
        Ok(Self::new(MatRef::from_row_major_slice(x, y.len(), predictors), y))
    }

    /// From one slice that holds each of the `predictors` columns in turn.
    pub fn from_column_major(x: &'a [f64], predictors: usize, y: &'a [f64]) -> Result<Self, Error> {
        check_length("x", x.len(), predictors.saturating_mul(y.len()))?;
        Ok(Self::new(MatRef::from_column_major_slice(x, y.len(), predictors), y))
    }

    /// Whether to fit an intercept, which is never penalised. Without one, nothing is centred.
    pub fn intercept(self, intercept: bool) -> Self {
        Self::with(self.x, self.y, Settings { intercept, ..self.settings })
    }

    /// How to scale the predictors.
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self::with(self.x, self.y, Settings { scaling, ..self.settings })
    }

    /// How to cross-validate.
    pub fn folds(self, folds: Folds) -> Self {
        Self::with(self.x, self.y, Settings { folds, ..self.settings })
    }

    /// Tunes and fits an estimator.
    pub fn fit(&self, estimator: &Estimator) -> Result<Fit, Error> {
        estimator.validate()?;
        let z = self.standardized()?;
        match shortcut::solve(z, estimator) {
            Some(solution) => Ok(Fit::new(z, *estimator, solution, None)),
            None if *estimator == Estimator::Ols => Ok(Fit::least_squares(z, self.factor()?)),
            None => Ok(self.fit_path([*estimator])?.remove(0)),
        }
    }

    /// Fits many estimators from one decomposition, such as a path over k or over components.
    /// Here [`Estimator::Ols`] on dependent columns gives the solution of least norm.
    pub fn fit_path(&self, estimators: impl IntoIterator<Item = Estimator>) -> Result<Vec<Fit>, Error> {
        let (z, decomposition) = (self.standardized()?, self.decomposition()?);
        let estimators: Vec<Estimator> = estimators.into_iter().map(|it| it.resolved(true)).collect();
        let filters =
            estimators.iter().map(|estimator| self.filter(estimator)).collect::<Result<Vec<_>, _>>()?;
        let fit = |(estimator, solution)| Fit::new(z, estimator, solution, Some(&decomposition.spectrum));
        Ok(estimators.into_iter().zip(Solution::of_filters(z, decomposition, &filters)).map(fit).collect())
    }

    /// The number of independent predictors. A column counts as dependent when the others leave
    /// no more of it than the rounding in their stored values could.
    pub fn rank(&self) -> Result<usize, Error> {
        let z = self.standardized()?;
        match z.is_wide() {
            true => Ok(self.spectrum()?.rank()),
            false if self.factor.get().is_none() && shortcut::has_full_rank(z) => Ok(z.width()),
            false => Ok(self.factor()?.kept.len()),
        }
    }

    /// The spectrum of the centred and scaled predictors.
    pub fn spectrum(&self) -> Result<&Spectrum, Error> {
        Ok(&self.decomposition()?.spectrum)
    }

    /// The matrix whose column j turns a coefficient on component j into slopes in the
    /// predictors' own units. A centred row times it gives that row's component scores.
    pub fn loadings(&self) -> Result<Mat<f64>, Error> {
        let z = self.standardized()?;
        let v = self.decomposition()?.loadings(z);
        let mut loadings = Mat::zeros(self.x.ncols(), v.ncols());
        for k in 0..v.ncols() {
            for (j, column) in z.columns.iter().enumerate() {
                loadings[(column.index, k)] = v[(j, k)] * column.weight;
            }
        }
        Ok(loadings)
    }

    /// Each predictor's standard deviation (divisor n − 1); 0 for a constant.
    pub fn standard_deviations(&self) -> Result<Vec<f64>, Error> {
        let z = self.standardized()?;
        Ok(z.spread(0.0, |_, column| column.length / (z.total_df() as f64).sqrt()))
    }

    pub(crate) fn with(x: MatRef<'a, f64>, y: &'a [f64], settings: Settings) -> Self {
        Self {
            x,
            y,
            settings,
            standardized: OnceLock::new(),
            factor: OnceLock::new(),
            decomposition: OnceLock::new(),
            held_out: OnceLock::new(),
        }
    }

    pub(crate) fn standardized(&self) -> Result<&Standardized<'a>, Error> {
        try_once(&self.standardized, || {
            let (rows, predictors) = self.x.shape();
            check_length("y", self.y.len(), rows)?;
            if rows < 2 {
                return Err(Error::TooFewRows { rows, needed: 2 });
            } else if predictors == 0 {
                return Err(Error::NoPredictors);
            } else if rows.min(predictors) > MAX_RANK {
                return Err(Error::TooLarge { rows, predictors });
            }
            Standardized::new(self.x, self.y, self.settings.intercept, self.settings.scaling)
        })
    }

    pub(crate) fn factor(&self) -> Result<&Factor, Error> {
        let z = self.standardized()?;
        if z.is_wide() {
            return Err(Error::Wide { rows: z.rows(), predictors: z.width() });
        }
        Ok(once(&self.factor, || Factor::new(z, &CrossProducts::of_columns(z))))
    }

    pub(crate) fn decomposition(&self) -> Result<&Decomposition, Error> {
        let z = self.standardized()?;
        try_once(&self.decomposition, || match z.is_wide() {
            true => Decomposition::of_wide(z),
            false => Decomposition::of_factor(self.factor()?, z.rows(), z.intercept),
        })
    }

    pub(crate) fn held_out(&self) -> Result<&[HeldOut<f64>], Error> {
        Ok(try_once(&self.held_out, || self.hold_out_folds())?)
    }

    pub(crate) fn filter(&self, estimator: &Estimator) -> Result<Filter, Error> {
        estimator.validate()?;
        let (z, decomposition) = (self.standardized()?, self.decomposition()?);
        let spectrum = &decomposition.spectrum;
        match estimator.components() {
            Some(Components::Count(requested)) if requested > spectrum.rank() => {
                return Err(Error::ComponentsPastRank { requested, rank: spectrum.rank() });
            }
            None if *estimator == Estimator::Ols => drop(self.factor()?),
            _ => {}
        }
        let held_out = if estimator.cross_validates() { self.held_out()? } else { &[] };
        let mut filter = Filter::new(spectrum.rank());
        estimator.tune(spectrum, &mut Validation::new(z, decomposition, held_out), &mut filter);
        match estimator.ridge_rule() {
            Some(rule) if filter.parameter().is_nan() => {
                let reason = match () {
                    _ if spectrum.rank() == 0 => Undefined::NoVariation,
                    _ if spectrum.ols_df() == 0 => Undefined::NoResidualDf,
                    _ if spectrum.tss() == 0.0 => Undefined::ConstantResponse,
                    _ => Undefined::Formula,
                };
                Err(Error::RuleUndefined { rule, reason })
            }
            _ => Ok(filter),
        }
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Shape { what, found, expected }) }
}

/// Computes outside the lock: a pool thread that waits for its own subtasks may pick up another
/// caller's fit of the same data, which would deadlock inside `get_or_init`.
pub(crate) fn once<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

fn try_once<T>(
    cell: &OnceLock<Result<T, Error>>,
    compute: impl FnOnce() -> Result<T, Error>,
) -> Result<&T, Error> {
    once(cell, compute).as_ref().map_err(Clone::clone)
}
