//! What a few tuning rules need beyond the spectrum.

use super::spectrum::Spectrum;

/// Which rows a rule holds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holdout {
    /// Those of each split in force, such as ten folds.
    Splits,
    /// Each row in turn.
    EachRow,
}

/// One split: the spectrum of its training rows, and its held-out rows as that spectrum sees them.
/// Any rows with the same cross-products may stand in for the real ones.
#[derive(Clone, Debug)]
pub struct HeldOut<T> {
    /// The spectrum of the training rows, centred and scaled by themselves.
    pub training: Spectrum<T>,
    /// Z·V for the held-out rows, component after component.
    pub scores: Vec<T>,
    /// The held-out responses, less the training mean.
    pub response: Vec<T>,
    /// How many rows were held out.
    pub rows: usize,
}

/// Several filters at once. Filter i has 1 − f = `weights[i]` times its run of `complements`.
pub struct Candidates<T> {
    /// One value per component, candidate after candidate.
    pub complements: Vec<T>,
    /// One for each candidate.
    pub weights: Vec<T>,
}

/// The rows behind a spectrum. Each method is called only by the rules that need it.
pub trait Validator<T> {
    /// Writes the mean squared leave-one-out residual of each candidate.
    fn leave_one_out(&mut self, candidates: &Candidates<T>, errors: &mut [T]);
    /// The splits of a cross-validation.
    fn held_out(&mut self, holdout: Holdout) -> &[HeldOut<T>];
    /// The largest variance inflation factor.
    fn largest_vif(&mut self) -> T;
}
