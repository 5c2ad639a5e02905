//! One table builder for every markup.

use tabled::builder::Builder;
use tabled::settings::Alignment;
use tabled::settings::object::Columns;

use crate::number;

/// Where a column's text sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For words.
    Left,
    /// For numbers.
    Right,
}

/// One entry of a table. Strings and counts convert into it.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(super) text: String,
    pub(super) value: Option<f64>,
    pub(super) strong: bool,
    pub(super) mark: String,
}

impl Cell {
    /// A number shown to `digits` significant digits.
    pub fn number(value: f64, digits: usize) -> Self {
        Self::shown_as(value, number::significant(value, digits))
    }

    /// A number shown with this many decimals.
    pub fn fixed(value: f64, decimals: usize) -> Self {
        Self::shown_as(value, number::fixed(value, decimals))
    }

    /// An estimate, with its standard error in brackets.
    pub fn with_error(estimate: f64, std_error: f64) -> Self {
        Self::shown_as(estimate, number::with_error(estimate, std_error))
    }

    /// A number with a text of its own. CSV gets the number, at full precision.
    pub fn shown_as(value: f64, text: impl Into<String>) -> Self {
        Self { text: text.into(), value: Some(value), ..Self::default() }
    }

    /// In bold, if `strong`. Plain text has no bold, so add a [`mark`](Self::mark) where it matters.
    pub fn strong(self, strong: bool) -> Self {
        Self { strong, ..self }
    }

    /// Followed by a sign such as `*` or `†`, which a note should explain.
    pub fn mark(self, mark: impl Into<String>) -> Self {
        Self { mark: mark.into(), ..self }
    }

    /// The text, with true minus signs in a number.
    pub(super) fn typeset(&self) -> String {
        if self.value.is_some() { self.text.replace('-', "−") } else { self.text.clone() }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::shown_as(count as f64, count.to_string())
    }
}

/// A captioned table with notes. The first column is aligned left and the rest right.
///
/// ```
/// use collinear_report::{Cell, Markup, Table};
///
/// let mut table = Table::new("Error", ["Method", "RMSE"]);
/// table.row(["ridge".into(), Cell::with_error(2.4567, 0.031).strong(true).mark("*")]);
/// table.note("* The lowest.");
/// assert!(table.render(Markup::Text).contains("2.457 (0.031)*"));
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) caption: String,
    pub(super) header: Vec<String>,
    pub(super) aligns: Vec<Align>,
    pub(super) rows: Vec<Vec<Cell>>,
    pub(super) notes: Vec<String>,
    pub(super) label: Option<String>,
    /// Texts of the header and the cells, each with the LaTeX that stands for it.
    pub(super) spellings: Vec<(String, String)>,
}

impl Table {
    /// A table with no rows yet. An empty caption is left out.
    pub fn new(caption: impl Into<String>, header: impl IntoIterator<Item: Into<String>>) -> Self {
        let header: Vec<String> = header.into_iter().map(Into::into).collect();
        let aligns = (0..header.len()).map(|j| if j == 0 { Align::Left } else { Align::Right }).collect();
        Self {
            caption: caption.into(),
            header,
            aligns,
            rows: Vec::new(),
            notes: Vec::new(),
            label: None,
            spellings: Vec::new(),
        }
    }

    /// Aligns the given columns, which count from 0.
    pub fn align(mut self, columns: impl IntoIterator<Item = usize>, align: Align) -> Self {
        for j in columns {
            if let Some(slot) = self.aligns.get_mut(j) {
                *slot = align;
            }
        }
        self
    }

    /// Numbers the table in LaTeX, with the label `tab:NAME`.
    pub fn label(self, name: &str) -> Self {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        Self { label: Some(name.replace(|c| !is_safe(c), "-")), ..self }
    }

    /// In LaTeX, writes `source`, which is not escaped, for each heading or cell whose text is `text`.
    pub fn spell_in_latex(&mut self, text: impl Into<String>, source: impl Into<String>) -> &mut Self {
        self.spellings.push((text.into(), source.into()));
        self
    }

    /// Adds a row, padded or cut to the header's length.
    pub fn row(&mut self, cells: impl IntoIterator<Item: Into<Cell>>) -> &mut Self {
        let mut cells: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        cells.resize(self.header.len(), Cell::default());
        self.rows.push(cells);
        self
    }

    /// Adds a footnote.
    pub fn note(&mut self, text: impl Into<String>) -> &mut Self {
        self.notes.push(text.into());
        self
    }

    /// The header and rows in aligned columns. `cell` also gets the room that the column's marks take.
    pub(super) fn grid(&self, cell: impl Fn(&Cell, usize) -> String) -> tabled::Table {
        let room = |j: usize| self.rows.iter().map(|row| row[j].mark.chars().count()).max().unwrap_or(0);
        let rooms: Vec<usize> = (0..self.header.len()).map(room).collect();
        let header: Vec<Cell> = self.header.iter().map(Cell::from).collect();
        let mut builder = Builder::new();
        for row in [&header].into_iter().chain(&self.rows) {
            builder.push_record(row.iter().zip(&rooms).map(|(entry, &room)| cell(entry, room)));
        }
        let mut grid = builder.build();
        for j in (0..self.header.len()).filter(|&j| self.aligns[j] == Align::Right) {
            grid.modify(Columns::one(j), Alignment::right());
        }
        grid
    }
}
