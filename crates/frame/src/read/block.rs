//! Parsing a run of whole rows into cells, independently of the rest of the file.

use super::{
    fields::{Fields, Then, count_line_ends},
    layout::Layout,
    run::Runs,
};
use crate::{
    Error,
    cell::{Spelling, is_date, plain_number},
    column::Words,
    limits,
    lines::Lines,
    resources::reserve,
    table::Ragged,
};

/// The cells of some rows. Its buffers serve one run of rows after another.
#[derive(Default)]
pub struct Block {
    /// Column by column, `stride` apart; NaN where a cell is not a plain number.
    numbers: Vec<f64>,
    stride: usize,
    /// The words and the spellings of each column, up to the last that has any.
    texts: Vec<[Words; 2]>,
    pub ragged: Vec<Ragged>,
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

    pub fn text(&self, column: usize) -> Option<&[Words; 2]> {
        self.texts.get(column)
    }

    pub fn parse(&mut self, text: &[u8], layout: &Layout) -> Result<(), Error> {
        let width = layout.names.len();
        // Each row takes a line and a byte per field; one more holds a row that proves blank or short.
        self.stride = count_line_ends(text).min(text.len() / width + 1) + 1;
        let cells = self.numbers.len().max(width * self.stride);
        let additional = cells - self.numbers.len();
        reserve(&mut self.numbers, additional)?;
        self.numbers.resize(cells, 0.0);
        self.texts.iter_mut().flatten().for_each(|words| words.truncate(0));
        self.ragged.clear();
        (self.rows, self.lines, self.unnamed) = (0, Lines::default(), None);

        let mut fields = Fields::new(text, layout.separator, 0);
        let mut runs = fields.runs(layout.notation.mark());
        while !fields.rest.is_empty() && self.ragged.len() <= limits::RAGGED_LINES {
            let line = fields.line;
            if self.parse_row(&mut fields, &mut runs, layout)? {
                self.lines.record(self.rows, line)?;
                self.rows += 1;
            }
        }
        self.line_count = fields.line;
        Ok(())
    }

    /// Returns whether the row counts.
    fn parse_row(&mut self, fields: &mut Fields, runs: &mut Runs, layout: &Layout) -> Result<bool, Error> {
        let (line, expected) = (fields.line, layout.names.len());
        let start = fields.rest;
        let (mut found, mut blanks, mut then) = (0, 0, Then::Field);
        while found < expected && then == Then::Field {
            let row = self.rows;
            let run_end = layout.run_end(found);
            if found < run_end {
                let slots = &mut self.numbers[found * self.stride + row..run_end * self.stride];
                let count;
                (count, then) = fields.numbers(runs, slots, self.stride);
                found += count;
            }
            if found < expected && then == Then::Field {
                let text;
                (text, then) = fields.text()?;
                blanks += usize::from(text.is_empty());
                self.numbers[found * self.stride + row] = self.number_or_word(&text, found, layout)?;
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
        if has_value && found < expected || beyond_names.is_some() && found > layout.header_fields {
            self.texts.iter_mut().flatten().for_each(|words| words.truncate(self.rows));
            let is_prose = is_prose(Fields::new(start, layout.separator, line))?;
            self.ragged.push(Ragged { line, fields: found, is_prose });
            return Ok(false);
        }
        self.unnamed = self.unnamed.or(beyond_names);
        // In a single column, a blank line is how a missing value is written.
        Ok(has_value || expected == 1 || layout.keep_empty_rows && found >= expected)
    }

    /// The value of a cell that is a plain number once unquoted. Other text is kept, for a NaN.
    fn number_or_word(&mut self, text: &str, column: usize, layout: &Layout) -> Result<f64, Error> {
        let value = plain_number(text.as_bytes(), layout.notation.mark());
        if !text.is_empty() && (value.is_none() || layout.run_end(column) == column) {
            if self.texts.len() <= column {
                self.texts.resize_with(column + 1, Default::default);
            }
            let [words, spellings] = &mut self.texts[column];
            if value.is_none() { words } else { spellings }.push(self.rows, text)?;
        }
        Ok(value.unwrap_or(f64::NAN))
    }
}

/// Whether the next row starts like a remark, such as `Source: 2019 survey`, or has neither number nor date.
fn is_prose(mut fields: Fields) -> Result<bool, Error> {
    let is_data = |text: &str| Spelling::of(text).is_some() || is_date(text);
    let (first, mut then) = fields.text()?;
    let mut has_data = is_data(&first);
    let is_remark = !has_data && (first.contains(':') || first.starts_with(['*', '†', '©', '#']));
    while then == Then::Field {
        let text;
        (text, then) = fields.text()?;
        has_data |= is_data(&text);
    }
    Ok(is_remark || !has_data)
}
