//! From a table and a model to a matrix.

mod coding;
mod design;
mod draft;
mod matrix;
mod reading;
mod recipe;
mod sources;

pub use design::{Design, Model};
pub use recipe::{NewRows, Recipe};
