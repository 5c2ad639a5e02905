//! What stands behind a scikit-learn estimator.

mod fitted;
mod later;
mod names;
mod request;
mod rows;

pub use fitted::Model;
pub use request::Request;
