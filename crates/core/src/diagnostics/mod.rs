//! How collinear the predictors are, and which of them cause it.

mod relations;
mod severity;
mod summary;

pub use severity::Severity;
pub use summary::{Belsley, Diagnostics, correlations};
