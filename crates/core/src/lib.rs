#![doc = include_str!("../README.md")]

// From the bottom up: each module uses only those above it in this list.
pub mod spectral;

mod error;
mod numeric;
mod progress;

#[doc(hidden)]
pub mod lasso;
mod outliers;
#[doc(hidden)]
pub mod robust;

mod dependency;
mod setting;

mod method;
mod rows;

mod moments;
mod plane;
mod splits;

mod correlation;
mod solver;

mod batches;
mod diagnostics;
mod fit;
mod problem;

mod held_out;

mod krylov_folds;
mod projection;
mod sparse;
mod taming;

mod fitting;

mod compare;
mod forecast;
mod inference;

mod shape;

mod regression;

pub use batches::Moments;
pub use compare::{Comparison, Contender, Score, Verdict};
pub use dependency::Dependency;
pub use diagnostics::{Belsley, Diagnostics, Inflation, Severity, Term, correlations, weighted_correlations};
pub use error::{Error, MAX_RANK, Stalled, Undefined};
pub use faer;
pub use fit::{Fit, PenaltyUnits, Warning};
pub use fitting::CurvePoint;
pub use forecast::{Forecaster, HeldOutPredictions, Prediction};
pub use inference::{Coefficient, FTest, Inference, StandardErrors, Support};
pub use method::{Estimator, Method};
pub use numeric::distributions::t_critical;
pub use outliers::{Fault, Outlier, OutlierSearch, Variable};
pub use progress::{Progress, Stage};
pub use projection::Projection;
pub use regression::Regression;
pub use robust::{Failure as RobustFailure, Loss};
pub use rows::{Predictors, Scaling};
pub use setting::{Components, LassoPenalty, LiuD, Net, Penalty, Setting, Tuning};
pub use shape::{Clues, Doubt, Finding, Label, LabelKind, Period, Shape};
pub use solver::Route;
pub use sparse::{LassoPath, Replaceable, Selection};
pub use spectral::RidgeRule;
pub use splits::{Folds, Split, Splits, Validation};
pub use taming::Robustness;
