//! The statistics of a fit's summary, which are worked out once for all its forms.

use std::ops::Range;

use collinear_core::{Error, Estimator, Fit, Inference, Regression, StandardErrors, Validation, t_critical};

use super::sections::{Components, Robust, Sparse, Validated};
use crate::analysis::review::Review;

/// What a summary needs beyond the fit, and takes work to get.
#[derive(Clone, Debug)]
pub struct FitDetails {
    pub(super) level: f64,
    /// The t of that level.
    pub(super) critical: f64,
    pub(super) rank: usize,
    pub(super) spreads: Vec<f64>,
    pub(super) validation: Validation,
    pub(super) inference: Option<Inference>,
    /// The name of the standard errors in `inference`.
    pub(super) errors: String,
    pub(super) validated: Option<Validated>,
    pub(super) sparse: Option<Sparse>,
    pub(super) robust: Option<Robust>,
    pub(super) components: Option<Components>,
    /// What it says of bad rows and of collinearity; nothing at first.
    pub review: Review,
}

impl FitDetails {
    /// For a `fit` of `regression`. Least squares gets these standard `errors`, intervals at `level`,
    /// and a test of each of `terms`.
    pub fn new(
        regression: &Regression<'_>,
        fit: &Fit,
        level: f64,
        errors: &StandardErrors,
        terms: &[Range<usize>],
    ) -> Result<Self, Error> {
        let has_tests = fit.estimator() == Estimator::Ols && fit.residual_se().is_ok();
        let inference = has_tests.then(|| regression.inference_with(errors, terms)).transpose()?;
        Ok(Self {
            level,
            critical: t_critical(level, inference.as_ref().map_or(1.0, |inference| inference.df))?,
            rank: regression.rank()?,
            spreads: regression.standard_deviations()?,
            validation: regression.splits_in_force()?.validation(),
            inference,
            errors: errors.to_string(),
            validated: if Validated::is_quick(fit) { Validated::new(regression, fit)? } else { None },
            sparse: Sparse::new(regression, fit)?,
            robust: Robust::new(regression)?,
            components: Components::new(regression, fit)?,
            review: Review::default(),
        })
    }

    /// The tests of least squares.
    pub fn inference(&self) -> Option<&Inference> {
        self.inference.as_ref()
    }
}
