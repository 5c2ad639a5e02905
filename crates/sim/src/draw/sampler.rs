//! One batch of replications, as the estimators and measures see it.

use collinear_core::spectral::{HeldOut, Holdout, Pack, Real, Spectrum};

use crate::effort::Done;

/// How far a fit is from the truth, when it predicts a new row's mean.
#[derive(Clone, Copy, Default)]
pub(crate) struct Miss {
    /// Its error at the population's mean of the predictors.
    pub level: Pack,
    /// (b − β)'Σ(b − β).
    pub slopes: Pack,
}

impl Miss {
    /// The expected squared error.
    #[inline(always)]
    pub fn squared(self) -> Pack {
        self.level.squared() + self.slopes
    }
}

/// Only `draw` uses the replications' own stream, so what else is asked changes no number. Without an
/// intercept, nothing is centred, and the means count as zero. `done` hears of the costly phases.
pub(crate) trait Sampler: Send {
    /// Moves to this batch.
    fn draw(&mut self, batch: u64, done: Done<'_>);

    fn spectrum(&self) -> &Spectrum<Pack>;

    /// The true slopes.
    fn beta(&self) -> &[Pack];

    /// Turns each p entries of `vectors`, which start with coefficients on the components, into b − β.
    /// Each fit passes through the means.
    fn fit(&self, vectors: &mut [Pack], misses: &mut [Miss]);

    /// The same for any slopes, from their b − β.
    fn miss(&self, errors: &[Pack]) -> Miss;

    /// The slopes of each component in turn.
    fn loadings(&self) -> Vec<Pack>;

    fn largest_vif(&self) -> Pack;

    /// The mean of each predictor, and then of the response.
    fn means(&self) -> Vec<Pack>;

    /// Writes each row of X, followed by its response.
    fn rows(&self, rows: &mut Vec<Pack>, done: Done<'_>);

    /// Writes as many rows again, or as the cell asks for, that no fit has seen.
    fn validation_rows(&self, rows: &mut Vec<Pack>);

    /// Replaces the first entries of each centred row of [X y] by its scores on the components.
    fn score(&self, rows: &mut Vec<Pack>, done: Done<'_>);

    /// Writes each row of U, followed by its centred response.
    fn rotate_rows(&self, rows: &mut Vec<Pack>, done: Done<'_>);

    /// Writes the folds of a cross-validation, for another `response` if one is given. `rows` is scratch.
    fn hold_out(
        &self,
        holdout: Holdout,
        response: Option<&[Pack]>,
        folds: &mut Vec<HeldOut<Pack>>,
        rows: &mut Vec<Pack>,
        done: Done<'_>,
    );
}
