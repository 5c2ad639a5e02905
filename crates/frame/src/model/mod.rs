//! From a table and a model to a matrix.

mod apply;
mod assemble;
mod calendar;
mod coding;
mod design;
mod draft;
mod fill;
mod matrix;
mod past;
mod reading;
mod recipe;
mod request;
mod roles;
mod side;
mod values;

pub use apply::{ApplyOptions, NewRows};
pub use design::{Design, Term};
pub use recipe::{Logarithm, Recipe};
pub use request::{DesignOptions, Model};
pub use side::{SideColumn, Values};
