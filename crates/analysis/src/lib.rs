#![doc = include_str!("../README.md")]

mod clues;
mod compare;
mod data;
mod diagnose;
mod error;
mod estimator;
mod fit;
mod options;
mod partitions;
mod predict;
mod prepared;
mod review;
mod saved;
mod score;
mod structure;
mod terms;

pub use collinear_report::analysis::{Figures, TestScore, View};
pub use compare::Compared;
pub use data::Data;
pub use diagnose::Diagnosed;
pub use error::Error;
pub use estimator::estimator;
pub use fit::{FitOptions, Fitted};
pub use options::{DataOptions, Source};
pub use partitions::{Partitioned, Summary};
pub use predict::{Predicted, Predictor};
pub use review::RowMeasures;
pub use saved::SavedFit;
pub use score::score;
pub use structure::ErrorKind;
pub use {collinear_core, collinear_frame};
