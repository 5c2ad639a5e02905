//! The methods. Each has one file, and `list.rs` names them all.

mod baseline;
mod definition;
mod kibria_lukman;
mod list;
mod liu;
mod ols;
mod pcr;
mod pls;
mod ridge;
mod sparse;
mod stepwise;

pub(crate) use definition::Response;
pub(crate) use list::component_steps;
pub use list::{Estimator, Method};
