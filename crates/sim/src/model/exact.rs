//! Risks that have a closed form.

use collinear_core::faer::linalg::solvers::DenseSolveCore;
use collinear_core::spectral::Pack;
use serde::{Deserialize, Serialize};

use super::{Covariance, FixedDesign, Model, Population};
use crate::{Errors, Measure, Method, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Risk {
    bias2: f64,
    variance: f64,
    prediction_mse: f64,
}

impl Risk {
    pub fn of(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Mean(Quantity::CoefMse) => Some(self.bias2 + self.variance),
            Measure::Mean(Quantity::PredictionMse) => Some(self.prediction_mse),
            Measure::Bias2 => Some(self.bias2),
            Measure::Variance => Some(self.variance),
            _ => None,
        }
    }
}

impl Model {
    /// `factors` are the method's on any one batch. The formulas need only that the errors are
    /// independent of X and have one variance.
    pub fn exact_risk(&self, method: &Method, factors: &[Pack]) -> Option<Risk> {
        let risk = match &self.population {
            _ if matches!(self.errors, Errors::Heteroscedastic(_)) => None,
            Population::Random(covariance) if method.is_least_squares(self.beta.len()) => {
                self.ols_risk(covariance)
            }
            Population::Fixed(design) if method.ignores_response() => Some(self.filter_risk(design, factors)),
            _ => None,
        };
        risk.filter(|risk| (risk.bias2 + risk.variance + risk.prediction_mse).is_finite())
    }

    /// σ²·tr(Σ⁻¹)/(n−p−2), and σ²(1 + 1/n)(n−2)/(n−p−2).
    fn ols_risk(&self, covariance: &Covariance) -> Option<Risk> {
        let (n, p) = (self.n as f64, self.beta.len());
        let noise = self.sigma.powi(2) / self.n.checked_sub(p + 2).filter(|&spare| spare > 0)? as f64;
        let trace = covariance.root(p).partial_piv_lu().inverse().squared_norm_l2();
        Some(Risk {
            bias2: 0.0,
            variance: noise * trace,
            prediction_mse: noise * (1.0 + 1.0 / n) * (n - 2.0),
        })
    }

    /// Component k's coefficient has mean fₖsₖ/dₖ and variance (σfₖ/dₖ)², where s = U'Xβ.
    fn filter_risk(&self, design: &FixedDesign, factors: &[Pack]) -> Risk {
        let mut bias: Vec<f64> = self.beta.iter().map(|beta| -beta).collect();
        let (mut variance, mut misfit) = (0.0, 0.0);
        for (k, (f, s)) in factors.iter().map(|f| f.0[0]).zip(&design.signal).enumerate() {
            let (d, loadings) = (design.basis.singular_values[k].0[0], design.loadings.col(k));
            bias.iter_mut().zip(loadings.iter()).for_each(|(bias, loading)| *bias += loading * f * s / d);
            variance += (self.sigma * f / d * loadings.norm_l2()).powi(2);
            misfit += (self.sigma * f).powi(2) + ((1.0 - f) * s).powi(2);
        }
        let unbiased = factors.len() == bias.len() && factors.iter().all(|f| f.0[0] == 1.0);
        let bias2 = if unbiased { 0.0 } else { bias.iter().map(|bias| bias * bias).sum() };
        Risk {
            bias2,
            variance,
            prediction_mse: self.sigma.powi(2) + (self.sigma.powi(2) + misfit) / self.n as f64,
        }
    }
}
