//! The first rows of a file as one separator splits them, and where the header is among them.

use std::{borrow::Cow, collections::BTreeMap};

use foldhash::HashSet;

use super::fields::{Fields, Separator, Then};
use crate::{
    DecimalMark, Error,
    cell::{Markers, Spelling},
    limits,
};

pub const MOST_ROWS: usize = 200;
/// Once the sample has this many bytes, [`FEWEST_ROWS`] more rows complete it.
const ENOUGH_BYTES: usize = 16 << 10;
pub const FEWEST_ROWS: usize = 5;

pub struct Cell<'a> {
    pub text: Cow<'a, str>,
    pub number: Option<Spelling>,
    is_word: bool,
}

impl<'a> Cell<'a> {
    pub fn new(text: Cow<'a, str>, markers: &Markers) -> Self {
        let number = Spelling::of(&text);
        Self {
            is_word: number.is_none() && !text.is_empty() && !markers.is_missing_number(&text),
            text,
            number,
        }
    }
}

/// A row that is not blank.
pub struct Row<'a> {
    pub cells: Vec<Cell<'a>>,
    pub line: usize,
    pub next_line: usize,
    /// The offset of the byte after the row.
    pub end: usize,
}

impl Row<'_> {
    /// The number of cells up to the last that is filled.
    pub fn filled_len(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.text.is_empty());
        last.map_or(0, |last| last + 1)
    }

    fn count(&self, columns: &[usize], test: impl Fn(&Cell) -> bool) -> usize {
        let cells = columns.iter().filter_map(|&column| self.cells.get(column));
        cells.filter(|cell| test(cell)).count()
    }

    /// Whether the row could name columns by wavelength, year or position.
    fn is_numbered_header(&self) -> bool {
        let values = self.cells.iter().filter_map(|cell| cell.number);
        let values: Vec<_> =
            values.filter_map(|number| number.value_preferring(DecimalMark::Point)).collect();
        let is_monotone = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
        let fewest = match &self.cells[0] {
            first if first.text.is_empty() => 2,
            first if first.is_word => 4,
            _ => 8,
        };
        is_monotone && values.len() >= fewest
    }
}

/// Which row names the columns.
#[derive(Clone, Copy)]
pub enum Header {
    Words(usize),
    Numbers(usize),
    /// None does, and the data start at this row.
    Absent(usize),
}

impl Header {
    pub fn row(self) -> usize {
        let (Self::Words(row) | Self::Numbers(row) | Self::Absent(row)) = self;
        row
    }
}

pub struct Sample<'a> {
    pub separator: Separator,
    pub rows: Vec<Row<'a>>,
    /// What cut the sample short, if anything did.
    pub failure: Option<Error>,
    /// The usual number of fields in a row of data.
    pub width: usize,
    /// Columns that the data usually fill.
    filled: Vec<usize>,
    /// Columns that usually hold numbers.
    pub numeric: Vec<usize>,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a [u8], separator: Separator, markers: &Markers) -> Self {
        let mut rows = Vec::new();
        let failure = split(text, separator, markers, &mut rows).err();
        Self { failure, ..Self::of_rows(rows, separator) }
    }

    pub fn of_rows(rows: Vec<Row<'a>>, separator: Separator) -> Self {
        // Titles come first and notes are short, so late and long rows speak for the data.
        let mut cells_by_width = BTreeMap::new();
        for row in &rows[rows.len() / 2..] {
            *cells_by_width.entry(row.cells.len()).or_insert(0) += row.cells.len();
        }
        let commonest = cells_by_width.into_iter().max_by_key(|&(_, cells)| cells);
        let width = commonest.map_or(0, |(width, _)| width);
        let body: Vec<_> = rows.iter().filter(|row| row.cells.len() == width).collect();
        let body = &body[body.len() / 2..];

        let count = |column: usize, test: fn(&Cell) -> bool| {
            body.iter().filter(|row| test(&row.cells[column])).count()
        };
        let is_filled = |&column: &usize| 2 * count(column, |cell| !cell.text.is_empty()) >= body.len();
        let is_numeric = |&column: &usize| {
            count(column, |cell| cell.number.is_some()) >= count(column, |cell| cell.is_word).max(1)
        };
        let filled = (0..width).filter(is_filled).collect();
        let numeric = (0..width).filter(is_numeric).collect();
        Self { separator, rows, failure: None, width, filled, numeric }
    }

    /// The header is the fullest row above the data. The sample must have rows.
    pub fn header(&self) -> Header {
        let filled_in = |row: &Row, columns| row.count(columns, |cell| !cell.text.is_empty());
        let words_in = |row: &Row| row.count(&self.numeric, |cell| cell.is_word);
        let is_data = |row: &Row| {
            2 * filled_in(row, &self.filled) > self.filled.len()
                && row.cells.len() >= self.width
                && words_in(row) == 0
                && row.count(&self.numeric, |cell| cell.number.is_some()) > 0
        };
        let first_data = self.rows.iter().position(is_data);
        let above = &self.rows[..first_data.unwrap_or(self.rows.len())];

        // The first column often has no name.
        let named = self.filled.strip_prefix(&[0]).unwrap_or(&self.filled);
        let most = above.iter().map(|row| filled_in(row, named)).max();
        let mut fullest = (0..above.len()).filter(|&row| Some(filled_in(&above[row], named)) == most);
        let mut header = fullest.next();

        // In a narrow table, details such as "Exported:,today" fill a row as well as the header does.
        for next in fullest.filter(|&row| words_in(&above[row]) == self.numeric.len().max(1)) {
            let previous = &above[next - 1];
            let key = &previous.cells[0].text;
            if previous.next_line < above[next].line || key.ends_with(':') || key.starts_with("# ") {
                header = Some(next);
            }
        }
        let names_most = most.is_some_and(|most| 2 * most >= named.len());
        match (header, first_data) {
            (Some(row), _) if names_most => Header::Words(row),
            (_, Some(row)) if self.rows[row].is_numbered_header() => Header::Numbers(row),
            // One row of words directly above the data is a header with too few names.
            (Some(row), Some(data)) if data == row + 1 && above[row].filled_len() > 1 => Header::Words(row),
            (_, Some(row)) => Header::Absent(row),
            (row, None) => Header::Words(row.unwrap_or(0)),
        }
    }

    /// Whether the separator splits every row, from the first, into the same number of fields.
    pub fn is_rectangular(&self) -> bool {
        self.width > 1 && self.rows.iter().all(|row| row.cells.len() == self.width)
    }

    /// Whether the header has a field for each column of the data.
    pub fn header_fits(&self, header: usize) -> bool {
        let row = &self.rows[header];
        let needed = self.filled.last().map_or(0, |last| last + 1);
        row.filled_len() <= self.width && row.cells.len() >= needed
    }

    /// Whether each row starts with a name that the header has no field for, as R's `write.table` has it.
    pub fn has_row_names(&self, header: usize) -> bool {
        let (names, data) = (self.rows[header].cells.len(), &self.rows[header + 1..]);
        let labels: Vec<_> = data.iter().map(|row| &row.cells[0]).collect();
        let counts: Option<Vec<u64>> = labels.iter().map(|cell| cell.text.parse().ok()).collect();
        let distinct: HashSet<_> = labels.iter().map(|cell| &cell.text).collect();
        let are_names = counts.is_some() || labels.iter().all(|cell| cell.is_word);
        // With commas, the extra field is as likely to be the decimals of a number.
        let counts_from_one = counts.is_some_and(|counts| counts.into_iter().eq(1..=data.len() as u64));
        let is_trusted = self.separator != Separator::Byte(b',')
            || names > 1 && (counts_from_one || labels.iter().all(|cell| cell.is_word));
        self.filled.last() == Some(&names)
            && data.iter().all(|row| row.cells.len() == names + 1)
            && distinct.len() == labels.len()
            && are_names
            && is_trusted
    }
}

fn split<'a>(
    text: &'a [u8],
    separator: Separator,
    markers: &Markers,
    rows: &mut Vec<Row<'a>>,
) -> Result<(), Error> {
    let mut fields = Fields::new(text, separator, 1);
    let mut wanted = MOST_ROWS;
    while !fields.rest.is_empty() && rows.len() < wanted {
        let line = fields.line;
        let mut cells = Vec::new();
        loop {
            let (text, then) = fields.text()?;
            // NumPy and gnuplot write the header as a comment.
            let is_comment_sign = separator == Separator::Spaces && cells.is_empty() && text == "#";
            if !is_comment_sign {
                cells.push(Cell::new(text, markers));
            }
            if cells.len() > limits::COLUMNS {
                return Err(crate::Problem::TooManyColumns.on_line(line));
            }
            if then == Then::RowEnd {
                break;
            }
        }
        let end = text.len() - fields.rest.len();
        let row = Row { cells, line, next_line: fields.line, end };
        if row.filled_len() > 0 {
            rows.push(row);
            if end > ENOUGH_BYTES {
                wanted = wanted.min(rows.len() + FEWEST_ROWS);
            }
        }
    }
    Ok(())
}
