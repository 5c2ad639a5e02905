//! One column's cells, and their reading as numbers, categories or dates.

mod categories;
mod cells;
mod dates;
mod kind;
mod numbers;
mod order;
mod words;

pub use categories::Categories;
pub use cells::{Cell, Column, Context, Stored, all_finite};
pub use kind::Kind;
pub use numbers::Percentages;
pub use words::Words;
