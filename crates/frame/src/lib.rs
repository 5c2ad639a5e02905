#![doc = include_str!("../README.md")]

mod cell;
mod column;
mod error;
mod formula;
mod limits;
mod model;
mod names;
mod note;
mod options;
mod read;
mod resources;
mod table;

pub use error::{Error, Place, Problem};
pub use model::{Design, Model, NewRows, Recipe};
pub use note::{Note, Omission};
pub use options::{DecimalMark, ReadOptions};
pub use table::Table;
