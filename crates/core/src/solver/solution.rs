//! What every solver hands back.

use serde::{Deserialize, Serialize};

use crate::dependency::Dependency;
use crate::spectral::{Filter, Spectrum};

/// How a fit was computed. Each quicker route measures its own conditioning, and leaves the fit to
/// one of the first two unless it can match their accuracy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Route {
    /// Least squares, from cross-products and a Cholesky factorisation to about 30 digits.
    CrossProducts,
    /// A filter on the whole spectrum.
    Spectrum,
    /// Least squares or ridge at a given k, from a Gram matrix with iterative refinement.
    Gram,
    /// A filter on the spectrum of the first few principal components.
    LeadingComponents,
    /// A filter on the spectrum of a small Krylov space.
    Krylov,
    /// The lasso or the elastic net, by following the solution from the largest penalty.
    Homotopy,
}

/// Slopes on Z's columns, with the sums that describe them.
pub(crate) struct Solution {
    pub route: Route,
    pub slopes: Vec<f64>,
    pub parameter: f64,
    /// Of an elastic net.
    pub l1_ratio: f64,
    pub rss: f64,
    pub df: f64,
    pub residual_df: f64,
    /// The intercept and then the slopes in the caller's units, where the solver has every digit of them.
    pub exact: Option<Vec<f64>>,
    /// The predictors left out as combinations of others.
    pub aliased: Vec<Dependency>,
}

impl Solution {
    pub fn new(
        route: Route,
        slopes: Vec<f64>,
        parameter: f64,
        rss: f64,
        (df, residual_df): (f64, f64),
    ) -> Self {
        Self {
            route,
            slopes,
            parameter,
            l1_ratio: 1.0,
            rss,
            df,
            residual_df,
            exact: None,
            aliased: Vec::new(),
        }
    }

    /// Of a filter whose `slopes` are V·diag(f)·α.
    pub fn of_filter(route: Route, slopes: Vec<f64>, filter: &Filter, spectrum: &Spectrum) -> Self {
        Self::new(
            route,
            slopes,
            filter.parameter(),
            filter.rss(spectrum),
            (filter.df(), filter.residual_df(spectrum)),
        )
    }
}
