//! Parsing a run of whole rows into cells, independently of the rest of the file.

use super::{
    fields::{Fields, Then, count_line_ends},
    layout::Layout,
};
use crate::{
    DecimalMark, Error, Problem, cell::plain_number, column::Words, resources::reserve, table::Lines,
};

/// The cells of some rows. Its buffers serve one run of rows after another.
#[derive(Default)]
pub struct Block {
    /// Column by column, `stride` apart; NaN where a cell is not a plain number.
    numbers: Vec<f64>,
    stride: usize,
    /// By column, up to the last that has any.
    words: Vec<Words>,
    pub rows: usize,
    /// Counted from 0 at the start of the block, as are the lines in its errors.
    pub lines: Lines,
    pub line_count: usize,
    /// The first column with a value beyond the named ones.
    pub unnamed: Option<usize>,
}

impl Block {
    pub fn numbers(&self, column: usize) -> &[f64] {
        &self.numbers[column * self.stride..][..self.rows]
    }

    pub fn words(&self, column: usize) -> Option<&Words> {
        self.words.get(column)
    }

    pub fn parse(&mut self, text: &[u8], layout: &Layout) -> Result<(), Error> {
        let width = layout.names.len();
        // Each row takes a line and a byte per field; one more holds a row that proves blank or short.
        self.stride = count_line_ends(text).min(text.len() / width + 1) + 1;
        let cells = self.numbers.len().max(width * self.stride);
        let additional = cells - self.numbers.len();
        reserve(&mut self.numbers, additional)?;
        self.numbers.resize(cells, 0.0);
        self.words.iter_mut().for_each(Words::clear);
        (self.rows, self.lines, self.unnamed) = (0, Lines::default(), None);

        let mut fields = Fields::new(text, layout.separator, 0);
        while !fields.rest.is_empty() {
            let line = fields.line;
            // In a single column, a blank line is how a missing value is written.
            if self.parse_row(&mut fields, layout)? || width == 1 {
                self.lines.record(self.rows, line)?;
                self.rows += 1;
            }
        }
        self.line_count = fields.line;
        Ok(())
    }

    /// Returns whether the row counts.
    fn parse_row(&mut self, fields: &mut Fields, layout: &Layout) -> Result<bool, Error> {
        let (line, expected, mark) = (fields.line, layout.names.len(), layout.notation.mark());
        let (mut found, mut blanks, mut then) = (0, 0, Then::Field);
        while found < expected && then == Then::Field {
            let row = self.rows;
            let slots = &mut self.numbers[found * self.stride + row..expected * self.stride];
            let count;
            (count, then) = fields.numbers(mark, slots, self.stride);
            found += count;
            if found < expected && then == Then::Field {
                let text;
                (text, then) = fields.text()?;
                blanks += usize::from(text.is_empty());
                self.numbers[found * self.stride + row] = self.number_or_word(&text, found, mark)?;
                found += 1;
            }
        }
        let has_value = blanks < found;

        let mut beyond_names = None;
        while then == Then::Field {
            let text;
            (text, then) = fields.text()?;
            beyond_names = beyond_names.or((!text.is_empty()).then_some(found));
            found += 1;
        }
        self.unnamed = self.unnamed.or(beyond_names);
        if has_value && found < expected || beyond_names.is_some() && found > layout.header_fields {
            return Err(Problem::RowLength { found, expected }.on_line(line));
        }
        Ok(has_value || layout.keep_empty_rows && found >= expected)
    }

    /// The value of a cell that is a plain number once unquoted. Other text is kept, for a NaN.
    fn number_or_word(&mut self, text: &str, column: usize, mark: Option<DecimalMark>) -> Result<f64, Error> {
        match plain_number(text.as_bytes(), mark) {
            Some(value) => return Ok(value),
            _ if text.is_empty() => {}
            _ => {
                if self.words.len() <= column {
                    self.words.resize_with(column + 1, Words::default);
                }
                self.words[column].push(self.rows, text)?;
            }
        }
        Ok(f64::NAN)
    }
}
