//! How collinear the predictors are, and which of them cause it.

mod belsley;
mod inflation;
mod relations;
mod roots;
mod severity;
mod summary;

pub use belsley::Belsley;
pub use inflation::{Inflation, Term};
pub use severity::Severity;
pub(crate) use summary::inflation_of;
pub use summary::{Diagnostics, correlations, weighted_correlations};
