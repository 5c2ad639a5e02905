//! Where in its file each row stands.

use crate::{
    Error,
    resources::{expect_to_fill, reserve},
};

/// The line on which each row starts, stored only where it is not the line after the previous row's.
#[derive(Clone, Default)]
pub struct Lines {
    jumps: Vec<(usize, usize)>,
}

impl Lines {
    /// Rows numbered from 1.
    pub fn counting() -> Self {
        Self { jumps: vec![(0, 1)] }
    }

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

    /// The line of each of the first `rows` rows.
    pub fn all(&self, rows: usize) -> Result<Vec<usize>, Error> {
        let mut lines = Vec::new();
        reserve(&mut lines, rows)?;
        expect_to_fill(lines.as_ptr(), rows);
        let ends = self.jumps.iter().skip(1).map(|&(row, _)| row.min(rows)).chain([rows]);
        for (&(row, line), end) in self.jumps.iter().zip(ends) {
            lines.extend(line..line + end.saturating_sub(row));
        }
        Ok(lines)
    }
}
