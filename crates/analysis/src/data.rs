//! A table made ready for the verbs.

use std::ops::ControlFlow;
use std::sync::Arc;

use collinear_core::Progress;
use collinear_frame::Table;

use crate::compare::Compared;
use crate::diagnose::Diagnosed;
use crate::error::Error;
use crate::fit::{FitOptions, Fitted};
use crate::options::{DataOptions, Source};
use crate::prepared::Prepared;

/// A table's design, with its weights and the shape of its rows. Results share it, so they can outlive it.
#[derive(Clone)]
pub struct Data(pub(crate) Arc<Prepared>);

impl Data {
    /// Builds the design, and recognises replicates, a time series, a panel or an uneven spread.
    pub fn new(table: Table, source: Source, options: DataOptions) -> Result<Self, Error> {
        Self::new_watched(table, source, options, |_| ControlFlow::Continue(()))
    }

    /// The same with a `watcher`, who hears of each training set of a later fit and may break off.
    pub fn new_watched(
        table: Table,
        source: Source,
        options: DataOptions,
        watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let design = options.design(table, source.dialect)?;
        Ok(Self(Arc::new(Prepared::new(design, source, options)?.watched(Arc::new(watcher)))))
    }

    /// Says whether the predictors are collinear, and which of them cause it.
    pub fn diagnose(&self) -> Result<Diagnosed, Error> {
        Diagnosed::new(self.0.clone())
    }

    /// Tunes and fits one method.
    pub fn fit(&self, options: &FitOptions) -> Result<Fitted, Error> {
        Fitted::new(self.0.clone(), options)
    }

    /// Validates every method, and recommends one. Random folds are dealt `repeats` times.
    pub fn compare(&self, repeats: Option<usize>) -> Result<Compared, Error> {
        self.compare_watched(repeats, |_| ControlFlow::Continue(()))
    }

    /// The same with a `watcher`, who hears of each training set and may break off.
    pub fn compare_watched(
        &self,
        repeats: Option<usize>,
        watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Result<Compared, Error> {
        Compared::new(self.0.clone(), repeats, Arc::new(watcher))
    }
}
