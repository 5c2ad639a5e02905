//! A file's cells, before a model says what each column is for.

use std::fmt;

use crate::{
    Error, Note, Problem, ReadOptions,
    cell::{Markers, Notation},
    column::{Column, Context},
    names::{Match, NameIndex, suggestions},
    resources::reserve,
};

/// The named columns of a data file.
///
/// Cells are judged only when a model uses their column, so a fault in an unused one does no harm.
pub struct Table {
    pub(crate) file: String,
    pub(crate) columns: Vec<Column>,
    /// The first column with a value to the right of the named ones.
    pub(crate) beyond_names: Option<usize>,
    pub(crate) rows: usize,
    pub(crate) lines: Lines,
    pub(crate) notation: Notation,
    pub(crate) markers: Markers,
    pub(crate) notes: Vec<Note>,
    index: NameIndex,
}

impl Table {
    pub(crate) fn with_columns(names: &[String], notation: Notation, options: &ReadOptions) -> Self {
        let mut markers = Markers::default();
        markers.add(&options.missing, options.decimal);
        Self {
            file: String::new(),
            columns: names.iter().cloned().map(Column::named).collect(),
            beyond_names: None,
            rows: 0,
            lines: Lines::default(),
            notation,
            markers,
            notes: Vec::new(),
            index: NameIndex::new(names.iter().map(String::as_str)),
        }
    }

    /// The position of the column that `name` refers to.
    pub(crate) fn position(&self, name: &str) -> Result<usize, Error> {
        match self.index.find(name) {
            Match::One(position) => Ok(position),
            Match::Several => Err(Problem::DuplicateColumn.in_column(name)),
            Match::None => Err(Problem::UnknownColumn {
                name: crate::error::abridged(name),
                nearest: suggestions(name, self.columns.iter().map(|column| column.name.as_str())),
            }
            .into()),
        }
    }

    /// The columns, and what is needed to make sense of their cells.
    pub(crate) fn parts(&mut self) -> (&mut [Column], Context<'_>) {
        let context = Context { lines: &self.lines, notation: self.notation, markers: &self.markers };
        (&mut self.columns, context)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Table")
            .field("file", &self.file)
            .field("rows", &self.rows)
            .field("columns", &self.columns.len())
            .finish_non_exhaustive()
    }
}

/// The line on which each row starts, stored only where it is not the line after the previous row's.
#[derive(Default)]
pub struct Lines {
    jumps: Vec<(usize, usize)>,
}

impl Lines {
    /// Rows must be recorded in order.
    pub fn record(&mut self, row: usize, line: usize) -> Result<(), Error> {
        if self.jumps.last().is_none_or(|&(from_row, from_line)| from_line + (row - from_row) != line) {
            reserve(&mut self.jumps, 1)?;
            self.jumps.push((row, line));
        }
        Ok(())
    }

    pub fn append(&mut self, other: &Self, first_row: usize, first_line: usize) -> Result<(), Error> {
        let mut jumps = other.jumps.iter();
        jumps.try_for_each(|(row, line)| self.record(first_row + row, first_line + line))
    }

    pub fn of(&self, row: usize) -> usize {
        let later = self.jumps.partition_point(|&(from_row, _)| from_row <= row);
        let (from_row, from_line) = self.jumps[later - 1];
        from_line + (row - from_row)
    }
}
