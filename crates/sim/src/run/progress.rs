//! What a running study tells its caller, and what the caller may answer.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use collinear_core::spectral::{Pack, Real};

use crate::effort::{Effort, Phase};

/// Less work than this, about a millisecond's, waits for the next report.
const LEAST_REPORTED: f64 = 1e6;

/// What has been done since the last report.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The replications that have been added to the run's sums. A pilot run has none.
    pub replications: u64,
    /// The work, in the units of [`Run::work`](crate::Run::work). It also moves within costly replications.
    pub work: f64,
}

/// Reports one block's work as it goes. The reports add up to the whole, however rough each phase's share.
pub(super) struct Meter<'a> {
    effort: &'a Effort,
    replications: u64,
    progress: &'a (dyn Fn(Progress) + Sync),
    /// The work that is done, and how much of it has been reported.
    work: Mutex<(f64, f64)>,
}

impl<'a> Meter<'a> {
    pub fn new(effort: &'a Effort, replications: u64, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { effort, replications, progress, work: Mutex::default() }
    }

    /// A phase is done in so many `replications`.
    pub fn add(&self, phase: Phase, replications: f64) {
        // The last batch may have lanes to spare, which take time but do not count.
        let counted =
            self.replications as f64 / self.replications.next_multiple_of(Pack::LANES as u64) as f64;
        self.update(|done| done + self.effort.of(phase) * replications * counted);
    }

    /// So many of the block's `replications` have ended.
    pub fn reach(&self, replications: u64) {
        if self.effort.total * self.replications as f64 > LEAST_REPORTED {
            self.update(|done| done.max(self.effort.total * replications as f64));
        }
    }

    pub fn finish(self) {
        let (_, reported) = self.work.into_inner().unwrap_or_else(PoisonError::into_inner);
        let work = self.effort.total * self.replications as f64 - reported;
        (self.progress)(Progress { replications: self.replications, work });
    }

    fn update(&self, change: impl FnOnce(f64) -> f64) {
        let (done, reported) = &mut *self.work.lock().unwrap_or_else(PoisonError::into_inner);
        *done = change(*done).min(self.effort.total * self.replications as f64);
        if *done - *reported >= LEAST_REPORTED {
            (self.progress)(Progress { replications: 0, work: *done - std::mem::replace(reported, *done) });
        }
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
