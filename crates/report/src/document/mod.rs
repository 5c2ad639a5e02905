//! A document, and the markups that it renders to.

pub(crate) mod csv;
mod html;
mod latex;
mod markup;
mod model;
mod plain;
mod scripts;
mod table;

pub use markup::Markup;
pub use model::Document;
pub use table::{Align, Cell, Table};
