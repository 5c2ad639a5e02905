//! What a fitted estimator works out only when it is asked.

use std::sync::{Arc, OnceLock};

use collinear_core::Error as FitError;
use serde::{Deserialize, Serialize};

use super::names::Names;
use super::request::FitResult;
use crate::error::{Error, Result};

pub const CHANGED: &str = "the training data were changed in place after fit, and this needs them as they were; \
    fit again, or fit copies of X and y";

/// A value for each response, or the reason why there is none, from the time that it is first needed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Option<Outcome<T>>", into = "Option<Outcome<T>>")]
pub struct Later<T: Clone>(OnceLock<Outcome<T>>);

type Outcome<T> = std::result::Result<Arc<[T]>, String>;

impl<T: Clone> From<Option<Outcome<T>>> for Later<T> {
    fn from(outcome: Option<Outcome<T>>) -> Self {
        Self(outcome.map_or_else(OnceLock::new, OnceLock::from))
    }
}

impl<T: Clone> From<Later<T>> for Option<Outcome<T>> {
    fn from(later: Later<T>) -> Self {
        later.0.into_inner()
    }
}

impl<T: Clone> Later<T> {
    pub fn unknown() -> Self {
        Self(OnceLock::new())
    }

    pub fn of(values: Option<Vec<T>>) -> Self {
        values.map(|values| Ok(values.into())).into()
    }

    pub fn known(&self) -> Option<Result<Arc<[T]>>> {
        self.0.get().map(|outcome| outcome.clone().map_err(Error::value))
    }

    /// The work is done outside the cell's lock, since a thread that waits in rayon may take up another caller's job.
    pub fn get(&self, names: &Names, work: impl FnOnce() -> FitResult<Vec<T>>) -> Result<Arc<[T]>> {
        if self.0.get().is_none() {
            let outcome = match work() {
                Err(FitError::Cancelled) => return Err(FitError::Cancelled.into()),
                Err(FitError::ForeignFit) => Err(CHANGED.into()),
                outcome => outcome.map(Arc::from).map_err(|error| names.message(&error)),
            };
            self.0.set(outcome).ok();
        }
        self.0.wait().clone().map_err(Error::value)
    }
}
