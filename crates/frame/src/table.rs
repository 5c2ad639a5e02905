//! A file's cells, before a model says what each column is for.

use std::fmt;

use crate::{
    Error, Note, Numbering, Problem, ReadOptions, Skip,
    cell::{Markers, Notation},
    column::{Column, Context},
    lines::Lines,
    names::{Match, NameIndex, suggestions},
    resources::map_each,
    wording::abridged,
};

/// The named columns of a data file or a data frame.
///
/// Cells are judged only when a model uses their column, so a fault in an unused one does no harm.
/// A design is built in the table's own memory; clone the table to serve a second model.
#[derive(Clone)]
pub struct Table {
    pub(crate) file: String,
    pub(crate) columns: Vec<Column>,
    /// The first column with a value to the right of the named ones.
    pub(crate) beyond_names: Option<usize>,
    pub(crate) rows: usize,
    pub(crate) lines: Lines,
    pub(crate) numbering: Numbering,
    /// Lines with too few or too many fields. They are no rows, and are errors unless they are skipped.
    pub(crate) ragged: Vec<Ragged>,
    /// Whether the numbers were read from text, which shows any percent signs.
    pub(crate) is_text: bool,
    pub(crate) notation: Notation,
    pub(crate) markers: Markers,
    pub(crate) notes: Vec<Note>,
    index: NameIndex,
}

/// A line that does not have a field for each column.
#[derive(Clone, Copy)]
pub struct Ragged {
    pub line: usize,
    pub fields: usize,
    /// Whether it could be a footnote, and not a row of data cut short.
    pub is_prose: bool,
}

impl Table {
    /// A table of `columns` that has no rows recorded yet.
    pub(crate) fn new(columns: Vec<Column>, notation: Notation, options: &ReadOptions) -> Self {
        Self {
            file: String::new(),
            index: NameIndex::new(columns.iter().map(|column| column.name.as_str())),
            columns,
            beyond_names: None,
            rows: 0,
            lines: Lines::default(),
            numbering: Numbering::Line,
            ragged: Vec::new(),
            is_text: false,
            notation,
            markers: Markers::new(options),
            notes: Vec::new(),
        }
    }

    /// The names of the columns that have one, from the left.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The position of the column that `name` refers to.
    pub(crate) fn position(&self, name: &str) -> Result<usize, Error> {
        match self.index.find(name) {
            Match::One(position) => Ok(position),
            Match::Several => Err(Problem::DuplicateColumn.in_column(name)),
            Match::None => {
                Err(Problem::UnknownColumn { name: abridged(name), nearest: suggestions(name, self.names()) }
                    .into())
            }
        }
    }

    /// Adds a column that was made from the others.
    pub(crate) fn add_column(&mut self, column: Column) {
        self.columns.push(column);
        self.index = NameIndex::new(self.columns.iter().map(|column| column.name.as_str()));
    }

    /// What is needed to make sense of the cells.
    pub(crate) fn context(&self) -> Context<'_> {
        Context { lines: &self.lines, notation: self.notation, markers: &self.markers }
    }

    /// Runs `work` on each column with its entry of `uses`, in parallel.
    ///
    /// Of several errors, the one on the earliest line is returned.
    pub(crate) fn map_columns<U: Send, T: Send>(
        &mut self,
        uses: Vec<U>,
        work: impl Fn(&mut Column, U, Context) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let context = Context { lines: &self.lines, notation: self.notation, markers: &self.markers };
        let cells = self.rows * self.columns.len();
        let pairs = self.columns.iter_mut().zip(uses).collect();
        Error::earliest(map_each(pairs, cells, |(column, usage)| work(column, usage, context)))
    }

    /// Removes `rows`, which are in ascending order.
    pub(crate) fn remove_rows(&mut self, rows: &[usize]) -> Result<(), Error> {
        let Some(&first) = rows.first() else { return Ok(()) };
        let left = self.rows - rows.len();
        if first < left {
            let kept = (0..self.rows).filter(|row| rows.binary_search(row).is_err());
            let mut lines = Lines::default();
            kept.enumerate().try_for_each(|(row, old)| lines.record(row, self.lines.of(old)))?;
            self.lines = lines;
        }
        self.map_columns(vec![(); self.columns.len()], |column, (), _| column.remove_rows(rows))?;
        self.rows = left;
        Ok(())
    }

    pub(crate) fn note_skipped(&mut self, mut lines: Vec<usize>, reason: Skip) {
        if !lines.is_empty() {
            lines.sort_unstable();
            self.notes.push(Note::LinesSkipped { lines, numbering: self.numbering, reason });
        }
    }

    /// Leaves out the `lines` asked for, and refuses any ragged line that remains.
    pub(crate) fn skip(&mut self, lines: &[usize]) -> Result<(), Error> {
        let mut lines = lines.to_vec();
        lines.sort_unstable();
        lines.dedup();
        let is_asked = |line: &usize| lines.binary_search(line).is_ok();
        if let Some(ragged) = self.ragged.iter().find(|ragged| !is_asked(&ragged.line)) {
            return Err(Problem::RowLength { found: ragged.fields, expected: self.columns.len() }
                .on_line(ragged.line));
        }
        let Some(&highest) = lines.last() else { return Ok(()) };
        let skipped = self.notes.iter().filter_map(|note| match note {
            Note::LinesSkipped { lines, .. } => lines.last().copied(),
            _ => None,
        });
        let ragged = self.ragged.iter().map(|ragged| ragged.line);
        let last = skipped.chain(ragged.clone()).fold(self.lines.of(self.rows - 1), usize::max);
        if highest > last {
            return Err(Problem::NoSuchLine(last).on_line(highest));
        }
        let all = self.lines.all(self.rows)?;
        let rows: Vec<_> = lines.iter().filter_map(|line| all.binary_search(line).ok()).collect();
        self.note_skipped(rows.iter().map(|&row| all[row]).chain(ragged).collect(), Skip::Asked);
        self.remove_rows(&rows)?;
        if self.rows == 0 { Err(Problem::Empty.into()) } else { Ok(()) }
    }

    /// `error`, with this table's name and the notes that it has so far.
    pub(crate) fn blamed(&self, error: Error) -> Error {
        error.in_file(&self.file).placed(|place| place.numbering = self.numbering).explained_by(&self.notes)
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
