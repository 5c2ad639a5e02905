//! The verb `diagnose`.

use std::sync::Arc;

use collinear_core::Diagnostics;
use collinear_report::analysis::{Diagnosis, View, Viewed};

use crate::error::Error;
use crate::prepared::Prepared;

/// A diagnosis of collinearity.
pub struct Diagnosed {
    data: Arc<Prepared>,
    diagnostics: Diagnostics,
}

impl Diagnosed {
    pub(crate) fn new(data: Arc<Prepared>) -> Result<Self, Error> {
        Ok(Self { diagnostics: data.predictors().diagnostics().map_err(|error| data.explain(error))?, data })
    }

    /// The numbers behind it.
    pub fn diagnostics(&self) -> &Diagnostics {
        &self.diagnostics
    }
}

impl Viewed for Diagnosed {
    fn with_view<R>(&self, show: impl FnOnce(&dyn View) -> R) -> R {
        show(&Diagnosis::of(&self.data.subject(self.data.structure.sentence(None)), &self.diagnostics))
    }
}
