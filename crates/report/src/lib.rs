#![doc = include_str!("../README.md")]
// `json!` takes several steps for each key, and a fit has over thirty.
#![recursion_limit = "256"]

pub mod analysis;
mod document;
mod escape;
mod figure;
mod meter;
pub mod number;
#[cfg(feature = "study")]
pub mod paper;
#[cfg(feature = "study")]
pub mod study;

pub use document::{Align, Cell, Document, Markup, Table};
pub use escape::push_csv_field;
pub use figure::{Axis, ColourScale, Drawing, Figure, Panel, Point, Series, Tile};
pub use meter::Meter;
