//! The verb `compare`.

use std::ops::ControlFlow;
use std::sync::Arc;

use collinear_core::{Comparison, Progress};
use collinear_report::analysis::{ComparisonSummary, View, Viewed};

use crate::error::Error;
use crate::prepared::Prepared;

type Watcher = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>;

/// A comparison of methods.
pub struct Compared {
    data: Arc<Prepared>,
    comparison: Comparison,
}

impl Compared {
    pub(crate) fn new(data: Arc<Prepared>, repeats: Option<usize>, watcher: Watcher) -> Result<Self, Error> {
        let watched = data.regression()?.response(0).watch(move |progress| watcher(progress));
        Ok(Self { comparison: watched.comparison(repeats).map_err(|error| data.explain(error))?, data })
    }

    /// The numbers behind it.
    pub fn comparison(&self) -> &Comparison {
        &self.comparison
    }
}

impl Viewed for Compared {
    fn with_view<R>(&self, show: impl FnOnce(&dyn View) -> R) -> R {
        let subject = self.data.subject(self.data.structure.sentence(None));
        show(&ComparisonSummary::new(&subject, self.data.predictors(), &self.comparison))
    }
}
