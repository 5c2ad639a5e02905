//! Text for some of a column's rows.

use crate::{Error, Problem, resources::reserve};

/// Cells of text, end to end in one string.
#[derive(Clone, Default)]
pub struct Words {
    text: String,
    /// Each cell's row, and where it ends in `text`.
    cells: Vec<(usize, usize)>,
}

impl Words {
    /// Rows must come in order.
    pub fn push(&mut self, row: usize, word: &str) -> Result<(), Error> {
        self.text.try_reserve(word.len()).map_err(|_| Problem::OutOfMemory)?;
        reserve(&mut self.cells, 1)?;
        self.text.push_str(word);
        self.cells.push((row, self.text.len()));
        Ok(())
    }

    /// Adds the cells of `other`, whose rows count from `first_row`.
    pub fn append(&mut self, other: &Self, first_row: usize) -> Result<(), Error> {
        self.text.try_reserve(other.text.len()).map_err(|_| Problem::OutOfMemory)?;
        reserve(&mut self.cells, other.cells.len())?;
        let start = self.text.len();
        self.cells.extend(other.cells.iter().map(|(row, end)| (first_row + row, start + end)));
        self.text.push_str(&other.text);
        Ok(())
    }

    /// Keeps the cells of the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.cells.truncate(self.cells.partition_point(|&(row, _)| row < rows));
        self.text.truncate(self.cells.last().map_or(0, |&(_, end)| end));
    }

    /// Moves each cell to its `new_row`, or removes it if it has none.
    pub fn renumber(&mut self, new_row: impl Fn(usize) -> Option<usize>) -> Result<(), Error> {
        let mut kept = Self::default();
        for (row, word) in self.iter() {
            if let Some(row) = new_row(row) {
                kept.push(row, word)?;
            }
        }
        *self = kept;
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn get(&self, row: usize) -> Option<&str> {
        Some(self.cell(self.cells.binary_search_by_key(&row, |&(row, _)| row).ok()?).1)
    }

    /// Each cell's row and text, from the top.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> + ExactSizeIterator + Clone {
        (0..self.cells.len()).map(|index| self.cell(index))
    }

    fn cell(&self, index: usize) -> (usize, &str) {
        let start = index.checked_sub(1).map_or(0, |previous| self.cells[previous].1);
        let (row, end) = self.cells[index];
        (row, &self.text[start..end])
    }
}
