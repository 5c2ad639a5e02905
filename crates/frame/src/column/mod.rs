//! One column's cells, and their reading as numbers or as categories.

mod categories;
mod kind;
mod numbers;

pub use categories::Categories;
pub use kind::Kind;

use crate::{
    Error, Problem,
    cell::{Markers, Notation},
    resources::{expect_to_fill, reserve},
    table::Lines,
};

/// What a column needs from its table to make sense of its cells.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub lines: &'a Lines,
    pub notation: Notation,
    pub markers: &'a Markers,
}

pub struct Column {
    /// Empty if the header gives none.
    pub name: String,
    /// A value for each row: NaN where the cell is empty or among the `words`.
    pub numbers: Vec<f64>,
    pub words: Words,
    /// If false, none of the `numbers` is NaN.
    pub may_have_gaps: bool,
}

impl Column {
    pub fn named(name: String) -> Self {
        Self { name, numbers: Vec::new(), words: Words::default(), may_have_gaps: false }
    }

    /// Makes room for an estimated number of rows.
    pub fn expect_rows(&mut self, rows: usize) {
        // An estimate that memory cannot meet may be too high, so only a real need is an error.
        if rows > 0 && self.numbers.try_reserve_exact(rows).is_ok() {
            expect_to_fill(self.numbers.as_ptr(), rows);
        }
    }

    pub fn append(&mut self, numbers: &[f64], words: Option<&Words>) -> Result<(), Error> {
        for (row, word) in words.into_iter().flat_map(Words::iter) {
            self.words.push(self.numbers.len() + row, word)?;
        }
        reserve(&mut self.numbers, numbers.len())?;
        // Checked now, while the numbers are in the cache.
        self.may_have_gaps |= !all_finite(numbers);
        self.numbers.extend(numbers.iter().copied());
        Ok(())
    }

    /// Frees the cells.
    pub fn release(&mut self) {
        (self.numbers, self.words) = Default::default();
    }

    /// The last row's text, unless it is a plain number or empty.
    pub fn word_at_end(&self) -> Option<&str> {
        let (row, word) = self.words.iter().next_back()?;
        (row + 1 == self.numbers.len()).then_some(word)
    }

    pub fn is_filled_at_end(&self) -> bool {
        self.numbers.last().is_some_and(|value| !value.is_nan()) || self.word_at_end().is_some()
    }

    /// Removes the last row.
    pub fn pop(&mut self) {
        if self.word_at_end().is_some() {
            self.words.cells.pop();
        }
        self.numbers.pop();
    }

    fn error_at(&self, row: usize, problem: Problem, context: Context) -> Error {
        problem.on_line(context.lines.of(row)).in_column(&self.name)
    }
}

/// The cells that are neither plain numbers nor empty, end to end in one string.
#[derive(Default)]
pub struct Words {
    text: String,
    /// Each cell's row, and where it ends in `text`.
    cells: Vec<(usize, usize)>,
}

impl Words {
    pub fn push(&mut self, row: usize, word: &str) -> Result<(), Error> {
        self.text.try_reserve(word.len()).map_err(|_| Problem::OutOfMemory)?;
        reserve(&mut self.cells, 1)?;
        self.text.push_str(word);
        self.cells.push((row, self.text.len()));
        Ok(())
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
    }

    /// Each cell's row and text, from the top.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> + ExactSizeIterator + Clone {
        self.cells.iter().enumerate().map(|(index, &(row, end))| {
            let start = index.checked_sub(1).map_or(0, |previous| self.cells[previous].1);
            (row, &self.text[start..end])
        })
    }
}

/// Whether all of `values` are finite. Not stopping early lets the loop be vectorised.
pub fn all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}
