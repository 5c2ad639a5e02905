//! A column as a reader, or memory, fills it.

use super::words::Words;
use crate::{
    DecimalMark, Error, Problem,
    cell::{Markers, Notation, Spelling, date_text, plain_number},
    lines::Lines,
    names::tidy,
    resources::{expect_to_fill, reserve},
};

/// What a column needs from its table to make sense of its cells.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub lines: &'a Lines,
    pub notation: Notation,
    pub markers: &'a Markers,
}

/// A named column of numbers, categories, dates or text, for [`Table::from_columns`](crate::Table::from_columns).
#[derive(Clone)]
pub struct Column {
    /// Empty if the header gives none.
    pub(crate) name: String,
    pub(crate) stored: Stored,
    /// A value for each row: NaN where the cell is empty or among the `words`.
    pub(crate) numbers: Vec<f64>,
    /// The cells that are neither empty nor among the `numbers`.
    pub(crate) words: Words,
    /// How the `numbers` were written, if the reader saw a need to keep that.
    pub(crate) spellings: Words,
    /// If false, none of the `numbers` is NaN.
    pub(crate) may_have_gaps: bool,
    /// The first row with a formula that was never calculated.
    pub(crate) uncalculated: Option<usize>,
}

/// What a column's `numbers` stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Stored {
    Numbers,
    /// Days since 1970.
    Dates,
    /// Positions among the `labels`.
    Codes {
        labels: Vec<String>,
        /// Whether their order was chosen, and so is kept.
        is_ordered: bool,
    },
    /// Nothing: the cells have this type, which no model can use.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    Other(&'static str),
}

/// One cell, as a person would see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    /// A marker of a missing value.
    Marker,
    Number(f64),
    Date,
    Text(&'a str),
}

impl<'a> Cell<'a> {
    pub fn number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Column {
    /// Numbers, with NaN for a missing one. The vector is not copied.
    pub fn numbers(name: &str, values: Vec<f64>) -> Self {
        Self { may_have_gaps: !all_finite(&values), numbers: values, ..Self::named(name) }
    }

    /// Dates or times, as days since the start of 1970, with NaN for a missing one.
    pub fn dates(name: &str, mut days: Vec<f64>) -> Self {
        days.iter_mut().filter(|days| days.is_infinite()).for_each(|days| *days = f64::NAN);
        Self { stored: Stored::Dates, ..Self::numbers(name, days) }
    }

    /// Categories, as positions among `labels`. The first label that occurs is the reference level.
    pub fn categories(name: &str, codes: &[Option<u32>], labels: Vec<String>) -> Self {
        let codes = codes.iter().map(|code| code.map_or(f64::NAN, f64::from)).collect();
        Self { stored: Stored::Codes { labels, is_ordered: true }, ..Self::numbers(name, codes) }
    }

    /// Text, which is judged as a file's cells are: it may turn out to be categories, dates or numbers.
    pub fn text<'a>(name: &str, cells: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let mut column = Self::named(name);
        for cell in cells {
            column.push_text(cell.unwrap_or_default()).expect("the text is already held in memory");
        }
        column
    }

    pub(crate) fn named(name: &str) -> Self {
        Self {
            name: tidy(name),
            stored: Stored::Numbers,
            numbers: Vec::new(),
            words: Words::default(),
            spellings: Words::default(),
            may_have_gaps: false,
            uncalculated: None,
        }
    }

    /// Adds a cell of text. Its decimal mark, if it has one, is left for the whole column to settle.
    pub(crate) fn push_text(&mut self, text: &str) -> Result<(), Error> {
        let (row, text) = (self.numbers.len(), text.trim());
        let value = plain_number(text.as_bytes(), None);
        match value {
            Some(_) => self.spellings.push(row, text)?,
            None if text.is_empty() => {}
            None => self.words.push(row, text)?,
        }
        self.push(value.unwrap_or(f64::NAN))
    }

    #[inline]
    pub(crate) fn push(&mut self, value: f64) -> Result<(), Error> {
        reserve(&mut self.numbers, 1)?;
        self.may_have_gaps |= !value.is_finite();
        self.numbers.push(value);
        Ok(())
    }

    /// Adds empty cells until there are so many `rows`.
    pub(crate) fn pad(&mut self, rows: usize) -> Result<(), Error> {
        (self.numbers.len()..rows).try_for_each(|_| self.push(f64::NAN))
    }

    /// Makes room for an estimated number of rows.
    pub(crate) fn expect_rows(&mut self, rows: usize) {
        // An estimate that memory cannot meet may be too high, so only a real need is an error.
        if rows > 0 && self.numbers.try_reserve_exact(rows).is_ok() {
            expect_to_fill(self.numbers.as_ptr(), rows);
        }
    }

    /// Adds rows, whose `text` is their words and their spellings.
    pub(crate) fn append(&mut self, numbers: &[f64], text: Option<&[Words; 2]>) -> Result<(), Error> {
        if let Some([words, spellings]) = text {
            self.words.append(words, self.numbers.len())?;
            self.spellings.append(spellings, self.numbers.len())?;
        }
        reserve(&mut self.numbers, numbers.len())?;
        // Checked now, while the numbers are in the cache.
        self.may_have_gaps |= !all_finite(numbers);
        self.numbers.extend(numbers.iter().copied());
        Ok(())
    }

    /// Frees the cells.
    pub(crate) fn release(&mut self) {
        (self.numbers, self.words, self.spellings) = Default::default();
    }

    /// Removes `rows`, which are in ascending order.
    pub(crate) fn remove_rows(&mut self, rows: &[usize]) -> Result<(), Error> {
        let left = self.numbers.len() - rows.len();
        for text in [&mut self.words, &mut self.spellings] {
            match rows.first() {
                Some(&first) if first < left => {
                    text.renumber(|row| rows.binary_search(&row).err().map(|above| row - above))?
                }
                _ => text.truncate(left),
            }
        }
        for (removed, &row) in rows.iter().enumerate() {
            let end = rows.get(removed + 1).copied().unwrap_or(self.numbers.len());
            self.numbers.copy_within(row + 1..end, row - removed);
        }
        self.numbers.truncate(left);
        self.uncalculated = self.uncalculated.map(|row| row - rows.partition_point(|&removed| removed < row));
        Ok(())
    }

    /// Empties `rows`, which are in ascending order.
    pub(crate) fn empty_rows(&mut self, rows: &[usize]) -> Result<(), Error> {
        if !rows.is_empty() {
            self.may_have_gaps = true;
            rows.iter().for_each(|&row| self.numbers[row] = f64::NAN);
            for text in [&mut self.words, &mut self.spellings] {
                text.renumber(|row| rows.binary_search(&row).is_err().then_some(row))?;
            }
        }
        Ok(())
    }

    pub(crate) fn cell(&self, row: usize, context: Context) -> Cell<'_> {
        let value = self.numbers[row];
        match &self.stored {
            _ if value.is_nan() => match self.words.get(row) {
                None => Cell::Empty,
                Some(word) if context.markers.is_missing_number(word) => Cell::Marker,
                Some(word) => {
                    let mark = context.notation.mark().unwrap_or(DecimalMark::Comma);
                    let value = Spelling::of(word).and_then(|spelling| spelling.value_preferring(mark));
                    value.map_or(Cell::Text(word), Cell::Number)
                }
            },
            Stored::Numbers if context.markers.numbers().contains(&value) => Cell::Marker,
            Stored::Numbers => Cell::Number(value),
            Stored::Dates => Cell::Date,
            Stored::Codes { labels, .. } => Cell::Text(&labels[value as usize]),
            Stored::Other(_) => Cell::Empty,
        }
    }

    /// A cell as it was written, or else in its shortest spelling.
    pub(crate) fn written(&self, row: usize) -> String {
        match (self.words.get(row).or_else(|| self.spellings.get(row)), self.numbers[row]) {
            (Some(text), _) => text.into(),
            (None, value) if value.is_nan() => String::new(),
            (None, value) => self.label(value),
        }
    }

    /// The text for one of the `numbers`.
    pub(super) fn label(&self, value: f64) -> String {
        match &self.stored {
            Stored::Dates => date_text(value),
            Stored::Codes { labels, .. } => labels[value as usize].clone(),
            _ => value.to_string(),
        }
    }

    /// Refuses a column whose cells cannot be had at all.
    pub(crate) fn check_readable(&self, context: Context) -> Result<(), Error> {
        match (&self.stored, self.uncalculated) {
            (Stored::Other(name), _) => Err(Problem::OtherType((*name).into()).in_column(&self.name)),
            (_, Some(row)) => Err(self.error_at(row, Problem::Uncalculated, context)),
            _ => Ok(()),
        }
    }

    pub(crate) fn error_at(&self, row: usize, problem: Problem, context: Context) -> Error {
        problem.on_line(context.lines.of(row)).in_column(&self.name)
    }
}

impl std::fmt::Debug for Column {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Column")
            .field("name", &self.name)
            .field("rows", &self.numbers.len())
            .finish_non_exhaustive()
    }
}

/// Whether all of `values` are finite. Not stopping early lets the loop be vectorised.
pub fn all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}
