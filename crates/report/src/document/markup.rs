//! The choice of a markup.

use super::model::Document;
use super::table::Table;
use super::{html, latex, plain};

/// A way to write a document or a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// For a terminal.
    Text,
    /// GitHub's Markdown.
    Markdown,
    /// For `pdflatex`, or for `lualatex` if some name is in a script such as Chinese. A table alone needs the
    /// packages booktabs, longtable and graphicx.
    Latex,
    /// The tables alone, at full precision, with an empty line between them.
    Csv,
    /// One self-contained page. It is the only markup that shows the figures.
    Html,
}

impl Document {
    /// The whole document, ending in a newline.
    pub fn render(&self, markup: Markup) -> String {
        match markup {
            Markup::Text => plain::text(self),
            Markup::Markdown => plain::markdown(self),
            Markup::Latex => latex::document(self),
            Markup::Csv => self.tables().map(plain::csv_table).collect::<Vec<_>>().join("\n"),
            Markup::Html => html::page(self),
        }
    }

    /// As one HTML element, to go in another page such as a notebook. Its styles apply to nothing else.
    pub fn html_fragment(&self) -> String {
        html::fragment(self)
    }
}

impl Table {
    /// The table alone, ready to paste into a document of that markup.
    pub fn render(&self, markup: Markup) -> String {
        match markup {
            Markup::Text => plain::text_table(self),
            Markup::Markdown => plain::markdown_table(self),
            Markup::Latex => latex::table(self),
            Markup::Csv => plain::csv_table(self),
            Markup::Html => html::table(self),
        }
    }
}
