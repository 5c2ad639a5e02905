//! Sampling variability: tests and intervals for least squares, and the covariance of other fits.

mod basis;
mod filtered;
mod sandwich;
mod shortfall;
mod support;
mod tests_of_zero;

pub(crate) use filtered::{covariance, leverage, total_variance};
pub use sandwich::StandardErrors;
pub use support::Support;
pub(crate) use tests_of_zero::infer;
pub use tests_of_zero::{Coefficient, FTest, Inference};
