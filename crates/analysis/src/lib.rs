#![doc = include_str!("../README.md")]

mod centring;
mod compare;
mod data;
mod diagnose;
mod error;
mod estimator;
mod fit;
mod influence;
mod options;
mod partitions;
mod predict;
mod prepared;
mod review;
mod saved;
mod score;
mod structure;
mod terms;
mod weights;

pub use collinear_report::analysis::{Figures, TestScore, View};
pub use compare::Compared;
pub use data::Data;
pub use diagnose::Diagnosed;
pub use error::Error;
pub use estimator::estimator;
pub use fit::{FitOptions, Fitted};
pub use influence::RowMeasures;
pub use options::{DataOptions, Source};
pub use partitions::{Partitioned, Summary};
pub use predict::{Predicted, Predictor};
pub use saved::SavedFit;
pub use score::score;
pub use structure::StandardErrorKind;
pub use {collinear_core, collinear_frame};
