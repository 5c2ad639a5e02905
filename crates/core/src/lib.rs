#![doc = include_str!("../README.md")]

mod compare;
mod dependency;
mod diagnostics;
mod error;
mod estimator;
mod fit;
mod folds;
mod forecast;
mod inference;
mod reduce;
mod regression;
mod shortcut;
pub mod spectral;
mod validation;

pub use compare::{Comparison, Contender, Method, Score, Verdict};
pub use dependency::Dependency;
pub use diagnostics::{Belsley, Diagnostics, Severity, correlations};
pub use error::{Error, Undefined};
pub use estimator::{Components, Estimator, LiuD, Penalty};
pub use faer;
pub use fit::{Fit, PenaltyUnits, Tuning, Warning};
pub use folds::Folds;
pub use forecast::{Forecaster, Prediction};
pub use inference::{Coefficient, FTest, Inference, t_critical};
pub use regression::{MAX_RANK, Regression, Scaling};
pub use spectral::rules::RidgeRule;
