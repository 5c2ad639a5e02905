//! What a running study tells its caller, and what the caller may answer.

use std::ops::ControlFlow;

use super::plan::arithmetic;
use crate::Cell;

/// What has been done since the last report. In a pilot run, both are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The replications.
    pub replications: u64,
    /// Their cost, in the units of [`Run::work`](crate::Run::work).
    pub work: f64,
}

impl Progress {
    /// Time grows more slowly than the arithmetic, as larger matrices use the processor better.
    pub(super) fn of(cell: &Cell, replications: u64) -> Self {
        Self { replications, work: replications as f64 * (arithmetic(cell) as f64 + 50.0).powf(0.85) }
    }
}

/// What a progress callback returns: nothing, or a [`ControlFlow`] whose `Break` cancels the run.
pub trait Reply {
    /// Whether to stop.
    fn cancels(self) -> bool;
}

impl Reply for () {
    fn cancels(self) -> bool {
        false
    }
}

impl Reply for ControlFlow<()> {
    fn cancels(self) -> bool {
        self.is_break()
    }
}
