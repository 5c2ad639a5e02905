//! Regression that a few wild rows cannot carry away: Huber's M-estimate and the bisquare MM-estimate.
//!
//! ```
//! use collinear_core::faer::Mat;
//! use collinear_core::robust::{Loss, Problem, Robust};
//!
//! let x = Mat::from_fn(9, 1, |i, _| i as f64);
//! let y = [0.1, 1.9, 4.0, 6.1, 7.9, 10.0, 12.1, 13.9, 160.0];
//! let mut robust = Robust::default();
//! let fit = robust.fit(Loss::Mm, &Problem::new(x.as_ref(), &y))?;
//! assert!((fit.slopes[0] - 2.0).abs() < 0.02 && fit.weights[8] == 0.0);
//! # Ok::<(), collinear_core::robust::Failure>(())
//! ```

mod basis;
mod estimate;
mod loss;
mod normal;
mod problem;
mod reweight;
mod start;

pub use crate::error::Failure;
pub use estimate::{Estimate, Robust};
pub use loss::Loss;
pub(crate) use problem::Effort;
pub use problem::Problem;
