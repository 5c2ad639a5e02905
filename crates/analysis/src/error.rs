//! What stops an analysis.

use collinear_core::Error as FitError;
use collinear_frame::Design;
use collinear_syntax::Dialect;

use crate::options::Source;

/// Why an analysis could not be made. The text names the place, the cause and the remedy, with any
/// option spelled for the caller's dialect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options contradict each other, whatever the data.
    #[error("{0}")]
    Usage(String),
    /// The data, or a saved fit, cannot serve.
    #[error("{0}")]
    Input(String),
    /// A watcher broke off the work.
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    /// What turns a table's fault into an error in this `dialect`.
    pub(crate) fn of_table(dialect: Dialect) -> impl Fn(collinear_frame::Error) -> Self {
        move |error| Self::Input(error.message(dialect))
    }

    /// Puts a solver's error in the terms of the file and of the caller's options.
    pub(crate) fn of_fit(error: FitError, design: &Design, source: &Source) -> Self {
        let dialect = source.dialect;
        let cause = match error {
            FitError::Cancelled => return Self::Cancelled,
            FitError::PredictorOutOfRange { column, size } => {
                format!(
                    "`{}` has a size of {size:e}, too extreme to compute with; change its units",
                    design.terms[column]
                )
            }
            FitError::SlopeOutOfRange { column } => {
                format!(
                    "`{}` and the response differ so much in size that its slope is out of range; change their units",
                    design.terms[column]
                )
            }
            FitError::Swamped { row, column, value } => format!(
                "{} {line}, column `{}`: {value:e} is so far out, as are other values beside it, that the other rows are lost in \
                 its rounding; correct it, or leave it out with {}",
                design.numbering,
                design.terms[column],
                dialect.option("skip_lines", &design.lines[row].to_string()),
                line = design.lines[row],
            ),
            FitError::Wide { .. } => format!("{error}, as in {}", dialect.option("method", "ridge")),
            FitError::TooFewRows { .. } if design.rows_dropped > 0 => {
                format!("{error} ({} more were dropped)", design.rows_dropped)
            }
            _ => error.to_string(),
        };
        let notes = design.notes.iter().map(|note| format!("\nnote: {}", note.message(dialect)));
        Self::Input(format!("{}: {cause}{}", source.name, notes.collect::<String>()))
    }
}
