//! What was done to the data that the user should hear of.

use std::fmt;

use collinear_syntax::Dialect;

use crate::wording::{Numbering, counted, first_few, listed, quoted};

/// Past this many notes of one kind, a single note stands for them all.
const MOST_ALIKE: usize = 5;

/// Something skipped, left out or assumed on the way to a matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// This sheet was read, from a workbook that has others.
    SheetChosen(String),
    /// The text is not Unicode, and was taken to be in this encoding.
    EncodingAssumed(String),
    /// Text above the header was skipped.
    TitleSkipped {
        /// The line with the column names.
        header_line: usize,
    },
    /// The header consists of numbers, such as wavelengths.
    NumericHeader {
        /// The line with the column names.
        line: usize,
    },
    /// These lines are not among the data.
    LinesSkipped {
        /// In ascending order.
        lines: Vec<usize>,
        /// What `lines` counts.
        numbering: Numbering,
        /// Why not.
        reason: Skip,
    },
    /// These columns hold lengths of time, which were read as numbers of days.
    Durations(Vec<String>),
    /// A column is not among the predictors.
    ColumnLeftOut {
        /// Its name or, if it has none, its position from 1.
        column: String,
        /// Why not.
        reason: Omission,
    },
    /// Many columns are not among the predictors, all for one reason.
    ColumnsLeftOut {
        /// Their names or positions.
        columns: Vec<String>,
        /// Why not.
        reason: Omission,
    },
    /// Columns that only a dot brought in have so many categories that they may be labels.
    ManyCategories(Vec<(String, usize)>),
    /// Rows with missing values were dropped.
    RowsDropped {
        /// How many.
        rows: usize,
        /// Each column with missing values and its count of them, largest first.
        columns: Vec<(String, usize)>,
    },
    /// This many rows were dropped because `lag()` or `diff()` reaches back to a period with no row.
    RowsWithoutPast(usize),
    /// Missing values were filled: each column with its count of them, largest first.
    Filled(Vec<(String, usize)>),
    /// New rows have a missing value or an undefined term, and so no prediction.
    RowsIncomplete {
        /// How many.
        rows: usize,
        /// The line of the first.
        first_line: usize,
        /// What `first_line` counts.
        numbering: Numbering,
    },
    /// New rows have a category that the model was not fitted on, and so no prediction.
    UnseenCategories {
        /// How many rows.
        rows: usize,
        /// The line of the first.
        first_line: usize,
        /// What `first_line` counts.
        numbering: Numbering,
        /// The column of the first.
        column: String,
        /// Its category.
        level: String,
        /// A known category with a similar name.
        nearest: Option<String>,
    },
}

/// Why a line is not among the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skip {
    /// Its numbers are totals, means or other summaries of the rows above.
    Summary,
    /// It is text below the table, such as a source or a footnote.
    Remark,
    /// It is a row of units under the column names.
    Units,
    /// It labels the columns a second time, as wavelengths under wavenumbers do.
    SecondAxis,
    /// The caller asked for it to be left out.
    Asked,
}

/// Why a column is not among the predictors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Omission {
    /// It has no name, as with row numbers.
    Unnamed,
    /// It has no values.
    Empty,
    /// It holds dates or times.
    Dates,
    /// It holds text that never repeats.
    Labels,
    /// It holds the same text throughout.
    OneLevel,
    /// It identifies rows or samples.
    Identifier,
    /// It labels the units of a panel, or groups such as schools.
    PanelUnit,
    /// It holds lists, raw bytes or other values that are neither numbers nor text.
    OtherType,
}

impl Note {
    /// The note as a sentence, with any option spelled for `dialect`.
    pub fn message(&self, dialect: Dialect) -> String {
        let counts = |columns: &[(String, usize)]| {
            first_few(columns.iter().map(|(name, count)| format!("{count} in {}", quoted(name))))
        };
        match self {
            Self::SheetChosen(sheet) => {
                format!("Read the sheet {}; {} chooses another.", quoted(sheet), dialect.name("sheet"))
            }
            Self::EncodingAssumed(name) => format!(
                "The text is not Unicode, and was read as {name}; if names look wrong, give {}.",
                dialect.name("encoding")
            ),
            Self::TitleSkipped { header_line } => {
                format!("Skipped the text above the column names on line {header_line}.")
            }
            Self::NumericHeader { line } => {
                format!("Took the numbers on line {line} as column names; if they are data, add a header.")
            }
            Self::LinesSkipped { lines, numbering, reason } => {
                let (numbers, what) = (first_few(lines.iter().map(usize::to_string)), reason.what());
                match lines.len() {
                    1 => format!("Skipped {numbering} {numbers}: {what}."),
                    count => format!("Skipped {count} {numbering}s ({numbers}): {what}."),
                }
            }
            Self::Durations(columns) => {
                format!("Read the durations in {} as numbers of days.", listed(columns))
            }
            Self::ColumnLeftOut { column, reason: reason @ Omission::Unnamed } => {
                format!("Left out column {column}: {reason}.")
            }
            Self::ColumnLeftOut { column, reason: reason @ Omission::Identifier } => format!(
                "Left out {}: {reason}; to use it, name it in {}.",
                quoted(column),
                dialect.name("formula")
            ),
            Self::ColumnLeftOut { column, reason } => format!("Left out {}: {reason}.", quoted(column)),
            Self::ColumnsLeftOut { columns, reason } => {
                format!("Left out {} columns ({}): each {}.", columns.len(), listed(columns), reason.fault())
            }
            Self::ManyCategories(columns) => format!(
                "There are many categories with few rows each ({}); if a column is only a label, subtract it \
                 in {}, as in 'y ~ . - label'.",
                counts(columns),
                dialect.name("formula")
            ),
            Self::RowsDropped { rows, columns } => {
                format!("Dropped {} with missing values ({}).", counted(*rows, "row"), counts(columns))
            }
            Self::RowsWithoutPast(rows) => {
                format!("Dropped {} with no earlier period for lag() or diff().", counted(*rows, "row"))
            }
            Self::Filled(columns) => format!(
                "Filled missing numbers with the training median, marked by an is.na() term, and made missing categories a level ({}).",
                counts(columns)
            ),
            Self::RowsIncomplete { rows, first_line, numbering } => format!(
                "No prediction for {} with a missing value or an undefined term (first on {numbering} {first_line}).",
                counted(*rows, "row")
            ),
            Self::UnseenCategories { rows, first_line, numbering, column, level, nearest } => format!(
                "No prediction for {} with a category that the model was not fitted on (first on {numbering} \
                 {first_line}: {} in {}{}).",
                counted(*rows, "row"),
                quoted(level),
                quoted(column),
                nearest.as_ref().map_or(String::new(), |name| format!("; did you mean {}?", quoted(name)))
            ),
        }
    }

    /// The columns that this note says are not among the predictors, as a sentence would name them.
    pub fn columns_left_out(&self) -> Vec<String> {
        let (columns, reason) = match self {
            Self::ColumnLeftOut { column, reason } => (std::slice::from_ref(column), reason),
            Self::ColumnsLeftOut { columns, reason } => (columns.as_slice(), reason),
            _ => return Vec::new(),
        };
        let start = if *reason == Omission::Unnamed { "the unnamed column " } else { "" };
        columns.iter().map(|column| format!("{start}{column}")).collect()
    }
}

/// `notes`, with each long run of columns left out for one reason as a single note.
pub fn merged(notes: Vec<Note>) -> Vec<Note> {
    let mut alike: Vec<(Omission, Vec<String>)> = Vec::new();
    for note in &notes {
        if let Note::ColumnLeftOut { column, reason } = note {
            match alike.iter_mut().find(|(known, _)| known == reason) {
                Some((_, columns)) => columns.push(column.clone()),
                None => alike.push((*reason, vec![column.clone()])),
            }
        }
    }
    alike.retain(|(_, columns)| columns.len() > MOST_ALIKE);
    let merge = |note: Note| {
        let Note::ColumnLeftOut { reason, .. } = note else { return Some(note) };
        let Some((_, columns)) = alike.iter_mut().find(|(known, _)| *known == reason) else {
            return Some(note);
        };
        (!columns.is_empty()).then(|| Note::ColumnsLeftOut { columns: std::mem::take(columns), reason })
    };
    notes.into_iter().filter_map(merge).collect()
}

impl Skip {
    fn what(self) -> &'static str {
        match self {
            Self::Summary => "totals, averages or other summaries of the rows above",
            Self::Remark => "text below the table",
            Self::Units => "units or a second row of names",
            Self::SecondAxis => "a second axis for the columns, and no sample",
            Self::Asked => "left out on request",
        }
    }
}

impl Omission {
    fn fault(self) -> &'static str {
        match self {
            Self::Unnamed => "has no name, like an index or row labels",
            Self::Empty => "has no values",
            Self::Dates => "holds dates or times",
            Self::Labels => "holds a different text in every row",
            Self::OneLevel => "holds the same text in every row used",
            Self::Identifier => "identifies rows or samples",
            Self::PanelUnit => "labels the units that the rows belong to",
            Self::OtherType => "holds neither numbers, text nor dates",
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message(Dialect::Library))
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it {}", self.fault())
    }
}
