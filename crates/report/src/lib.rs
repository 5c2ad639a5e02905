#![doc = include_str!("../README.md")]

pub mod analysis;
mod document;
mod escape;
mod figure;
pub mod number;
#[cfg(feature = "study")]
pub mod paper;
#[cfg(feature = "study")]
pub mod study;

pub use document::{Align, Cell, Document, Markup, Table};
pub use escape::csv_field;
pub use figure::{Axis, ColourScale, Drawing, Figure, Panel, Point, Series, Tile};
