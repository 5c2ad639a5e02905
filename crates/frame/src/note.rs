//! What was done to the data that the user should hear of.

use std::fmt;

use crate::error::{LISTED, abridged, listed};

/// Something skipped, left out or assumed on the way to a matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// This sheet was read, from a workbook that has others.
    SheetChosen(String),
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
    /// A row of totals or averages below the data was skipped.
    TotalsSkipped {
        /// Its line.
        line: usize,
    },
    /// A column is not among the predictors.
    ColumnLeftOut {
        /// Its name or, if it has none, its position from 1.
        column: String,
        /// Why not.
        reason: Omission,
    },
    /// A column that only a dot brought in has so many categories that it may be a label.
    ManyCategories {
        /// Its name.
        column: String,
        /// How many.
        levels: usize,
    },
    /// Rows with missing values were dropped.
    RowsDropped {
        /// How many.
        rows: usize,
        /// Each column with missing values and its count of them, largest first.
        columns: Vec<(String, usize)>,
    },
    /// New rows have a missing value or an undefined term, and so no prediction.
    RowsIncomplete {
        /// How many.
        rows: usize,
        /// The line of the first.
        first_line: usize,
    },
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
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SheetChosen(sheet) => {
                write!(f, "Read the sheet `{}`; --sheet chooses another.", abridged(sheet))
            }
            Self::TitleSkipped { header_line } => {
                write!(f, "Skipped the text above the column names on line {header_line}.")
            }
            Self::NumericHeader { line } => {
                write!(f, "Took the numbers on line {line} as column names; if they are data, add a header.")
            }
            Self::TotalsSkipped { line } => {
                write!(f, "Skipped line {line}, a row of totals or averages.")
            }
            Self::ColumnLeftOut { column, reason } => {
                let column = match reason {
                    Omission::Unnamed => format!("column {column}"),
                    _ => listed(std::slice::from_ref(column)),
                };
                write!(f, "Left out {column}: {reason}.")
            }
            Self::ManyCategories { column, levels } => write!(
                f,
                "`{}` became {levels} categories with few rows each; if it is only a label, subtract it \
                 in --formula, as in 'y ~ . - label'.",
                abridged(column)
            ),
            Self::RowsDropped { rows, columns } => {
                let counts = columns.iter().take(LISTED);
                let counts: Vec<_> = counts
                    .map(|(name, count)| format!("{count} in `{}`", abridged(name)))
                    .chain((columns.len() > LISTED).then(|| "…".into()))
                    .collect();
                write!(f, "Dropped {} with missing values ({}).", count_of_rows(*rows), counts.join(", "))
            }
            Self::RowsIncomplete { rows, first_line } => write!(
                f,
                "No prediction for {} with a missing value or an undefined term (first on line {first_line}).",
                count_of_rows(*rows)
            ),
        }
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Unnamed => "it has no name, like an index or row labels",
            Self::Empty => "it has no values",
            Self::Dates => "it holds dates or times",
            Self::Labels => "it holds a different text in every row",
            Self::OneLevel => "it holds the same text in every row used",
        })
    }
}

fn count_of_rows(rows: usize) -> String {
    format!("{rows} row{}", if rows == 1 { "" } else { "s" })
}
