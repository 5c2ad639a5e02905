//! What stands behind a scikit-learn estimator.

mod fitted;
mod request;

pub use fitted::Model;
pub use request::Request;
