//! Telling a watcher how far long work has got.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Error;

/// How far one stage of some long work has got, in steps of roughly equal cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// The steps finished, which is 0 as the stage begins.
    pub done: usize,
    /// All of them.
    pub total: usize,
}

/// Work that refits on parts of the rows. It displays as one word, such as `Tuning`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Choosing a method's parameter.
    Tuning,
    /// Measuring a fit's error on held-out rows.
    Validating,
    /// Counting how often each predictor is chosen.
    Resampling,
    /// Comparing the methods.
    Comparing,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

pub(crate) type Watcher<'w> = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'w;

/// Counts finished steps for a watcher, who may stop the work.
pub(crate) struct Counter<'w> {
    watcher: Option<&'w Watcher<'w>>,
    stage: Stage,
    done: AtomicUsize,
    total: usize,
}

impl<'w> Counter<'w> {
    pub fn start(watcher: Option<&'w Watcher<'w>>, stage: Stage, total: usize) -> Result<Self, Error> {
        let counter = Self { watcher, stage, done: AtomicUsize::new(0), total };
        counter.count(0).map(|()| counter)
    }

    pub fn left(&self) -> usize {
        self.total - self.done.load(Ordering::Relaxed)
    }

    pub fn count(&self, steps: usize) -> Result<(), Error> {
        let done = self.done.fetch_add(steps, Ordering::Relaxed) + steps;
        match self.watcher.map(|watch| watch(Progress { stage: self.stage, done, total: self.total })) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}
