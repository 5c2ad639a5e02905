//! What a fit says, and how far to trust it.

mod coefficients;
mod details;
mod sections;
mod summary;

pub use details::FitDetails;
pub use summary::FitSummary;
