//! What a robust fit is given.

use faer::MatRef;

/// The rows of a robust fit. All values are finite.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// The predictors, with no column of ones.
    pub x: MatRef<'a, f64>,
    /// The response.
    pub y: &'a [f64],
    /// Precision weights: a residual is judged after multiplying by the root of its row's. A row of
    /// weight zero is left out.
    pub weights: Option<&'a [f64]>,
    /// Whether the model has an intercept.
    pub intercept: bool,
    /// The seed of the subsets from which the MM-estimate starts.
    pub seed: u64,
    pub(crate) effort: Effort,
}

/// How hard the MM-estimate is sought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effort {
    Full,
    /// Only enough to tell which rows it rejects, if those are at most a fifth.
    Glance,
}

impl Effort {
    /// The share of the scale to which residuals must settle, where a full fit needs `full`.
    pub fn tolerance(self, full: f64) -> f64 {
        if self == Self::Full { full } else { 0.02 }
    }
}

impl<'a> Problem<'a> {
    /// Unweighted rows, with an intercept and seed 1.
    pub fn new(x: MatRef<'a, f64>, y: &'a [f64]) -> Self {
        Self { x, y, weights: None, intercept: true, seed: 1, effort: Effort::Full }
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}
