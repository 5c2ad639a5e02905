#![doc = include_str!("../README.md")]

mod cell;
mod column;
mod error;
mod formula;
mod limits;
mod lines;
mod model;
mod names;
mod note;
mod options;
mod problem;
mod read;
mod resources;
mod table;
mod wording;

pub use column::Column;
pub use error::{Error, Place};
pub use model::{
    ApplyOptions, Design, DesignOptions, Logarithm, Model, NewRows, Recipe, SideColumn, Term, Values,
};
pub use note::{Note, Omission, Skip};
pub use options::{DecimalMark, ReadOptions};
pub use problem::Problem;
pub use read::Reader;
pub use table::Table;
pub use wording::Numbering;
