//! The lasso and the elastic net on a data set: its cross-products and splits, handed to `crate::lasso`.

mod parts;
mod path;
mod resampling;
mod selection;
mod solution;
mod subset;
mod tuning;
mod whole;

pub use path::LassoPath;
pub(crate) use path::path;
pub(crate) use resampling::selection;
pub use selection::{Replaceable, Selection};
pub(crate) use solution::{ridge_like_factors, solve};
pub(crate) use tuning::curve;
