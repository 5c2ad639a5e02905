//! Sampling variability: tests and intervals for least squares, and the covariance of other fits.

mod filtered;
mod sandwich;
mod shortfall;
mod tests_of_zero;

pub(crate) use filtered::{covariance, leverage, total_variance};
pub use sandwich::StandardErrors;
pub(crate) use tests_of_zero::infer;
pub use tests_of_zero::{Coefficient, FTest, Inference};
