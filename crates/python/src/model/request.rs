//! An estimator's settings.

use collinear_core::{Error as FitError, Estimator, Fit, Folds, Loss, Moments, Regression, Scaling};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::{Deserialize, Serialize};

use super::rows::Rows;
use crate::error::Result;
use crate::job::Watch;
use crate::keywords::Keywords;

pub type FitResult<T> = std::result::Result<T, FitError>;

/// What to fit, and how.
#[pyclass(frozen, from_py_object, module = "pycollinear._native")]
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Request {
    pub estimator: Estimator,
    pub loss: Option<Loss>,
    pub folds: Folds,
    intercept: bool,
    scaling: Scaling,
}

#[pymethods]
impl Request {
    #[new]
    fn new(parameters: Bound<'_, PyDict>) -> Result<Self> {
        let (mut parameters, usual) = (Keywords::new(parameters), Folds::default());
        let is_scaled = parameters.flag("scale")?.unwrap_or(true);
        Ok(Self {
            estimator: parameters.estimator()?,
            loss: parameters.loss()?,
            folds: Folds {
                count: parameters.count("cv", 2, 1000)?.unwrap_or(usual.count),
                seed: parameters.whole("random_state")?.unwrap_or(usual.seed),
            },
            intercept: parameters.flag("fit_intercept")?.unwrap_or(true),
            scaling: if is_scaled { Scaling::UnitLength } else { Scaling::CentreOnly },
        })
    }
}

impl Request {
    /// Calls `solve`. Where least squares has no unique answer, scikit-learn's users expect the shortest one.
    pub fn or_shortest<T>(self, solve: impl Fn(Self) -> FitResult<T>) -> FitResult<T> {
        match solve(self) {
            Err(FitError::Wide { .. }) if self.estimator == Estimator::Ols && self.loss.is_none() => {
                solve(self.shortest())
            }
            outcome => outcome,
        }
    }

    /// Whether `fit` is such an answer.
    pub fn gave_shortest(self, fit: &Fit) -> bool {
        fit.estimator().method() != self.estimator.method()
    }

    /// The request as it was when it gave `fit`.
    pub fn behind(self, fit: &Fit) -> Self {
        if self.gave_shortest(fit) { self.shortest() } else { self }
    }

    fn shortest(self) -> Self {
        Self { estimator: Estimator::Ridge(0.0.into()), scaling: Scaling::CentreOnly, ..self }
    }

    /// Turns scores into those of `StandardScaler`'s columns, whose variances have the divisor n and not n − 1.
    pub fn score_factor(self, fit: &Fit) -> f64 {
        let (rows, is_standardised) =
            (fit.rows() as f64, self.intercept && self.scaling == Scaling::UnitLength);
        if is_standardised { (rows / (rows - 1.0)).sqrt() } else { 1.0 }
    }

    pub fn on_rows<'a>(&self, rows: &'a Rows, watch: &Watch) -> Regression<'a> {
        let regression = Regression::with_responses(rows.x.view(), rows.y.view());
        let regression = self.applied(regression.folds(self.folds).splits(rows.splits.clone()), watch);
        rows.weights.iter().fold(regression, |regression, weights| regression.weights(weights))
    }

    pub fn on_moments<'a>(&self, moments: &'a Moments, watch: &Watch) -> Regression<'a> {
        self.applied(Regression::from_moments(moments), watch)
    }

    fn applied<'a>(&self, regression: Regression<'a>, watch: &Watch) -> Regression<'a> {
        let regression = regression.intercept(self.intercept).scaling(self.scaling).watch(watch.watcher());
        self.loss.into_iter().fold(regression, Regression::loss)
    }
}
