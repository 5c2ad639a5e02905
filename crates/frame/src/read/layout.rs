//! Working out a text file's separator, header and decimal mark from its first rows.

use super::{
    fields::Separator,
    sample::{Cell, Header, Sample},
};
use crate::{
    DecimalMark, Error, Note, Problem, ReadOptions,
    cell::{Markers, Notation, Spelling, Votes},
    names::tidy,
};

/// Among separators that explain a file equally well, the later wins.
const CANDIDATES: [Separator; 6] = [
    Separator::Spaces,
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Byte(b';'),
    Separator::Byte(b'\t'),
    Separator::None,
];

/// How the rows of a file are to be read.
pub struct Layout {
    pub separator: Separator,
    pub notation: Notation,
    /// The columns up to the last that has a name.
    pub names: Vec<String>,
    /// Fields in the header, with any empty ones at its end.
    pub header_fields: usize,
    /// The offset of the byte after the header.
    pub data_start: usize,
    pub data_line: usize,
    pub keep_empty_rows: bool,
    /// The columns whose numbers keep their spelling, in ascending order.
    pub verbatim: Vec<usize>,
    pub notes: Vec<Note>,
}

/// How well a separator explains a sample, from worst to best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Nothing,
    OneColumnOfText,
    /// It splits the header or the data, but not both alike.
    Ragged,
    OneColumnOfNumbers,
    Table,
}

impl Layout {
    pub fn detect(head: &[u8], options: &ReadOptions) -> Result<Self, Error> {
        let markers = Markers::new(options);
        let candidates = match options.separator {
            None => &CANDIDATES[..],
            Some(b' ') => &[Separator::Spaces],
            Some(b'"' | b'.' | b'+' | b'-') => return Err(Problem::Separator.into()),
            Some(byte) if byte == b'\t' || byte.is_ascii_punctuation() => &[Separator::Byte(byte)],
            Some(_) => return Err(Problem::Separator.into()),
        };
        let samples = candidates.iter().map(|&separator| Sample::new(head, separator, &markers));
        let best = samples.max_by_key(|sample| (fit(sample), sample.is_rectangular(), sample.numeric.len()));
        match best {
            Some(Sample { failure: Some(error), rows, .. }) if rows.len() < 2 => Err(error),
            Some(sample) if !sample.rows.is_empty() => Self::of(&sample, options),
            _ => Err(Problem::Empty.into()),
        }
    }

    /// The layout of a `sample` that has rows.
    pub fn of(sample: &Sample, options: &ReadOptions) -> Result<Self, Error> {
        let header = sample.header();
        let row = &sample.rows[header.row()];
        let mut notes = Vec::new();
        match header {
            Header::Absent(_) => return Err(Problem::NoHeader.on_line(row.line)),
            Header::Numbers(_) => notes.push(Note::NumericHeader { line: row.line }),
            Header::Words(_) => {}
        }
        if header.row() > 0 {
            notes.push(Note::TitleSkipped { header_line: row.line });
        }
        let row_names = usize::from(sample.has_row_names(header.row()));
        let mut names = vec![String::new(); row_names];
        names.extend(row.cells[..row.filled_len()].iter().map(|cell| column_name(&cell.text)));
        Ok(Self {
            separator: sample.separator,
            notation: notation(sample, header.row(), options),
            names,
            header_fields: row_names + row.cells.len(),
            data_start: row.end,
            data_line: row.next_line,
            keep_empty_rows: options.keep_empty_rows,
            verbatim: Vec::new(),
            notes,
        })
    }

    /// Where a run of plain numbers from `column` must stop: at a column that keeps its spelling, or at the end.
    pub fn run_end(&self, column: usize) -> usize {
        let next = self.verbatim.partition_point(|&verbatim| verbatim < column);
        self.verbatim.get(next).copied().unwrap_or(self.names.len())
    }
}

fn fit(sample: &Sample) -> Fit {
    let has_numbers = !sample.numeric.is_empty();
    if sample.rows.is_empty() {
        // Failing on the first row is a finding to report, such as too many columns.
        return if sample.failure.is_some() { Fit::Ragged } else { Fit::Nothing };
    }
    if sample.separator == Separator::None {
        return if has_numbers { Fit::OneColumnOfNumbers } else { Fit::OneColumnOfText };
    }
    // Spaces occur in any text, so they must set off some numbers to count.
    if sample.separator == Separator::Spaces && !has_numbers {
        return Fit::Nothing;
    }
    let header = sample.header();
    let is_named = !matches!(header, Header::Absent(_));
    let fits = sample.header_fits(header.row()) || sample.has_row_names(header.row());
    if sample.width > 1 && is_named && fits {
        Fit::Table
    } else if sample.rows[header.row()].cells.len() > 1
        && (sample.width > 1 || sample.separator != Separator::Spaces)
    {
        Fit::Ragged
    } else {
        Fit::Nothing
    }
}

fn notation(sample: &Sample, header: usize, options: &ReadOptions) -> Notation {
    let mut votes = Votes::default();
    for row in &sample.rows[header + 1..] {
        let cells = sample.numeric.iter().filter_map(|&column| row.cells.get(column));
        cells.filter_map(|cell| cell.number).for_each(|number| votes.add(number));
    }
    match (options.decimal, votes.winner()) {
        (Some(mark), _) => Notation::Stated(mark),
        (None, Some(mark)) => Notation::Observed(mark),
        (None, None) if sample.separator == Separator::Byte(b';') => Notation::Unknown,
        (None, None) if sample.numeric.iter().any(|&column| may_have_thousands(sample, header, column)) => {
            Notation::Unknown
        }
        (None, None) => Notation::PointByCustom,
    }
}

/// Whether a column has both `867` and `2.194`. Were those decimals, the first would be `867.000`.
fn may_have_thousands(sample: &Sample, header: usize, column: usize) -> bool {
    let mut cells = sample.rows[header + 1..].iter().filter_map(|row| row.cells.get(column));
    let size =
        |cell: &Cell| cell.number.filter(|it| !it.is_ambiguous())?.value(DecimalMark::Point).map(f64::abs);
    cells.clone().any(|cell| cell.text.contains('.') && cell.number.is_some_and(Spelling::is_ambiguous))
        && cells.any(|cell| size(cell).is_some_and(|size| (10.0..1000.0).contains(&size)))
}

fn column_name(cell: &str) -> String {
    // pandas writes this for a column that it read without a name.
    let position = cell.strip_prefix("Unnamed: ");
    if position.is_some_and(|position| position.parse::<usize>().is_ok()) {
        return String::new();
    }
    tidy(cell)
}
