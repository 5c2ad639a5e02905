#![doc = include_str!("../README.md")]

mod compare;
mod dependency;
mod diagnostics;
mod error;
mod fit;
mod folds;
mod forecast;
mod inference;
pub mod lasso;
mod method;
mod numeric;
mod outliers;
mod reduce;
mod regression;
pub mod robust;
mod setting;
mod shortcut;
pub mod spectral;
mod validation;

pub use compare::{Comparison, Contender, Score, Verdict};
pub use dependency::Dependency;
pub use diagnostics::{Belsley, Diagnostics, Severity, correlations};
pub use error::{Error, MAX_RANK, Undefined};
pub use faer;
pub use fit::{Fit, PenaltyUnits, Warning};
pub use folds::Folds;
pub use forecast::{Forecaster, Prediction};
pub use inference::{Coefficient, FTest, Inference, t_critical};
pub use method::{Estimator, Method};
pub use outliers::{Fault, Outlier, OutlierSearch, Variable};
pub use regression::{Regression, Scaling};
pub use setting::{Components, LiuD, Penalty, Setting, Tuning};
pub use spectral::RidgeRule;
