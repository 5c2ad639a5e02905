//! Estimates, standings and events, cell by cell.

use super::Note;
use crate::{Cell, Mean, Measure, Quantity, Study};

/// A study's findings, cell by cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Results {
    /// The study.
    pub study: Study,
    /// In the order of [`Study::cells`].
    pub cells: Vec<CellResults>,
}

/// One cell's findings. Estimators go by their position in the study.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellResults {
    /// The cell.
    pub cell: Cell,
    /// How many replications it ran.
    pub replications: u64,
    /// For each estimator, each measure that applies to it. Where the mean of an error may not
    /// exist, its median follows, even if the study did not ask for it.
    pub estimates: Vec<Estimate>,
    /// For each estimator.
    pub events: Vec<Events>,
    /// Each estimator's paired difference from each earlier one.
    pub(super) differences: Vec<(usize, usize, Quantity, Mean)>,
}

/// One measure of one estimator in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimator's position in the study.
    pub estimator: usize,
    /// The measure.
    pub measure: Measure,
    /// `None` if it is undefined, in which case the note says why.
    pub mean: Option<Mean>,
    /// The replications that counted.
    pub replications: u64,
    /// The replications in which it was undefined.
    pub undefined: u64,
    /// The true value, where it has a closed form.
    pub exact: Option<f64>,
    /// Why it is missing, or needs care.
    pub note: Option<Note>,
    /// How it compares with the best estimator, for the mean of a loss.
    pub standing: Option<Standing>,
}

/// An estimator's place by paired differences. An oracle has none, and nor has an estimator that
/// was undefined in some replications, since it did not face the same data. Nobody has one where
/// the means may not exist, or after a single replication.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// It has the least mean loss.
    Best,
    /// Its loss exceeds the best by this, which is within two standard errors.
    Tied(Mean),
    /// Its loss exceeds the best by this, which is more.
    Worse(Mean),
}

/// How often an estimator's tuning did something notable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Events {
    /// Replications that used the fallback rule.
    pub fallbacks: u64,
    /// Those in which a search or a formula gave k = 0, which is least squares.
    pub k_zero: u64,
    /// Those in which it gave k = ∞, which for ridge is the intercept alone.
    pub k_infinite: u64,
}

impl CellResults {
    /// One estimator's row for a measure.
    pub fn estimate(&self, estimator: usize, measure: Measure) -> Option<&Estimate> {
        let first = self.estimates.partition_point(|estimate| estimate.estimator < estimator);
        let mut own = self.estimates[first..].iter().take_while(|estimate| estimate.estimator == estimator);
        own.find(|estimate| estimate.measure == measure)
    }

    /// That row's value, if it is there and defined.
    pub fn mean(&self, estimator: usize, measure: Measure) -> Option<Mean> {
        self.estimate(estimator, measure)?.mean
    }

    /// The mean of `a`'s value less `b`'s, over the replications where both are defined. It is kept
    /// for `r2`, `r2_explained`, `residual_se` and each loss. In a study of more than 32 estimators,
    /// one of the two must be the first, or the one with the least mean loss.
    pub fn difference(&self, a: usize, b: usize, quantity: Quantity) -> Option<Mean> {
        let pair = (a.max(b), a.min(b), quantity);
        let &(.., mean) = self.differences.iter().find(|&&(a, b, quantity, _)| (a, b, quantity) == pair)?;
        Some(if a > b { mean } else { Mean { value: 0.0 - mean.value, ..mean } })
    }
}
