//! Rows of predictors, responses and weights, and Z as a view of them.

mod column;
mod data;
mod panels;
mod parts;
mod passes;
mod rescaling;
mod scales;
mod standardized;
mod summary;
mod swamping;

pub(crate) use column::{Column, STORED_ROUNDING};
pub use data::Predictors;
pub(crate) use data::{Matrix, Rows};
pub(crate) use panels::{Observations, Reading, gather};
pub(crate) use parts::PartProducts;
pub(crate) use rescaling::Rescaling;
pub use scales::Scaling;
pub(crate) use scales::{Convention, Scales};
pub(crate) use standardized::Standardized;
pub(crate) use summary::summarise;
pub(crate) use swamping::check_swamping;
