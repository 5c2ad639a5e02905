//! Risks that have a closed form.

use collinear_core::spectral::Pack;
use serde::{Deserialize, Serialize};

use super::{Covariance, FixedDesign, Model, Population};
use crate::{Beta, Contestant, Errors, Measure, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Risk {
    bias2: f64,
    variance: f64,
    prediction_mse: f64,
    /// Version 1 has none.
    model_error: Option<f64>,
}

impl Risk {
    pub fn makes_sense(&self) -> bool {
        let parts = [self.bias2, self.variance, self.prediction_mse, self.model_error.unwrap_or(0.0)];
        parts.iter().all(|part| (0.0..f64::INFINITY).contains(part))
    }

    pub fn of(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Mean(Quantity::CoefMse) => Some(self.bias2 + self.variance),
            Measure::Mean(Quantity::PredictionMse) => Some(self.prediction_mse),
            Measure::Mean(Quantity::ModelError) => self.model_error,
            Measure::Bias2 => Some(self.bias2),
            Measure::Variance => Some(self.variance),
            _ => None,
        }
    }
}

impl Model {
    /// `factors` are the estimator's on any one batch. The formulas need only that the errors are
    /// uncorrelated, independent of X, and of one variance.
    pub fn exact_risk(&self, estimator: &Contestant, factors: &[Pack]) -> Option<Risk> {
        let cell = &self.cell;
        let is_usual = matches!(
            cell.errors,
            Errors::Normal | Errors::T(_) | Errors::Skewed(_) | Errors::Contaminated { .. }
        );
        let is_linear = estimator.method.ignores_response() && !estimator.is_robust();
        let risk = match &self.population {
            _ if !is_usual || cell.contamination().is_some() => None,
            Population::Random(covariance) if estimator.is_least_squares(cell.p) => self.ols_risk(covariance),
            Population::Fixed(design) if is_linear && !matches!(cell.beta, Beta::Random { .. }) => {
                Some(self.filter_risk(design, factors))
            }
            _ => None,
        };
        risk.filter(Risk::makes_sense)
    }

    /// With m = n − 1 degrees of freedom, or n without an intercept, the slopes have covariance
    /// σ²Σ⁻¹/(m−p−1). An intercept adds 1/n of the error in predicting a row.
    fn ols_risk(&self, covariance: &Covariance) -> Option<Risk> {
        let (p, df) = (self.cell.p, self.cell.df());
        let noise = self.cell.sigma.powi(2) / df.checked_sub(p + 1).filter(|&spare| spare > 0)? as f64;
        let trace = covariance.trace_of_inverse();
        Some(Risk {
            bias2: 0.0,
            variance: noise * trace,
            prediction_mse: noise * (1.0 + self.intercepts() / self.cell.n as f64) * (df - 1) as f64,
            model_error: Some(noise * p as f64),
        })
    }

    fn intercepts(&self) -> f64 {
        self.cell.preparation.intercept.into()
    }

    /// Component k's coefficient has mean fₖsₖ/dₖ and variance (σfₖ/dₖ)², where s = U'Xβ.
    fn filter_risk(&self, design: &FixedDesign, factors: &[Pack]) -> Risk {
        let mut bias: Vec<f64> = self.beta.iter().map(|beta| -beta).collect();
        let (sigma, n, mut variance, mut misfit) = (self.cell.sigma, self.cell.n as f64, 0.0, 0.0);
        for (k, (f, s)) in factors.iter().map(|f| f.0[0]).zip(&design.signal).enumerate() {
            let (d, loadings) = (design.basis.singular_values[k].0[0], design.loadings.col(k));
            bias.iter_mut().zip(loadings.iter()).for_each(|(bias, loading)| *bias += loading * f * s / d);
            variance += (sigma * f / d * loadings.norm_l2()).powi(2);
            misfit += (sigma * f).powi(2) + ((1.0 - f) * s).powi(2);
        }
        let unbiased = factors.len() == bias.len() && factors.iter().all(|f| f.0[0] == 1.0);
        let bias2 = if unbiased { 0.0 } else { bias.iter().map(|bias| bias * bias).sum() };
        Risk {
            bias2,
            variance,
            prediction_mse: sigma.powi(2) + (self.intercepts() * sigma.powi(2) + misfit) / n,
            model_error: Some(misfit / n),
        }
    }
}
