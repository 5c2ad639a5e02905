//! An error: a problem, its place, and the notes that explain it.

use std::fmt;

use collinear_syntax::Dialect;

use crate::{
    note::{Note, merged},
    problem::Problem,
    wording::{Numbering, abridged},
};

/// Why a file or a formula gave no design matrix.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read, or does not suit the model.
    #[non_exhaustive]
    Data {
        /// Where the problem lies.
        place: Box<Place>,
        /// What is wrong there.
        problem: Problem,
        /// What had been skipped, left out or assumed by then.
        notes: Vec<Note>,
    },
    /// The formula is malformed.
    Formula {
        /// Where reading stopped, counting characters from 1.
        position: usize,
        /// The formula from there on, abridged.
        rest: String,
        /// What was wrong or expected.
        cause: String,
    },
    /// A stored [`Recipe`](crate::Recipe) contradicts itself.
    DamagedRecipe(&'static str),
}

/// A file, and as much as is known of a position in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line or row, from 1.
    pub line: Option<usize>,
    /// What `line` counts.
    pub numbering: Numbering,
    /// The name of the column or term.
    pub column: Option<String>,
}

impl Error {
    /// The place, the cause and the remedy, and then a line for each note. Options are spelled for `dialect`.
    pub fn message(&self, dialect: Dialect) -> String {
        match self {
            Self::Data { place, problem, notes } => {
                let notes: String =
                    notes.iter().map(|note| format!("\n  {}", note.message(dialect))).collect();
                format!("{place}: {}{notes}", problem.message(dialect))
            }
            Self::Formula { position, rest, cause } => {
                let near = if rest.is_empty() { "its end".into() } else { format!("\"{rest}\"") };
                format!("in the formula, at character {position} ({near}): {cause}")
            }
            Self::DamagedRecipe(cause) => {
                format!("the saved model is damaged ({cause}); fit and save it again")
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message(Dialect::Library))
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Data { place: Box::default(), problem, notes: Vec::new() }
    }
}

impl Problem {
    pub(crate) fn on_line(self, line: usize) -> Error {
        Error::from(self).placed(|place| place.line = Some(line))
    }

    pub(crate) fn in_column(self, name: &str) -> Error {
        Error::from(self).in_column(name)
    }
}

/// Each layer adds the part of the place that it knows.
impl Error {
    pub(crate) fn placed(mut self, change: impl FnOnce(&mut Place)) -> Self {
        if let Self::Data { place, .. } = &mut self {
            change(place);
        }
        self
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        self.placed(|place| place.file = file.into())
    }

    pub(crate) fn in_column(self, name: &str) -> Self {
        self.placed(|place| place.column = Some(abridged(name)))
    }

    /// Puts `earlier` before the notes that the error has.
    pub(crate) fn explained_by(mut self, earlier: &[Note]) -> Self {
        if let Self::Data { notes, .. } = &mut self {
            *notes = merged([earlier, notes].concat());
        }
        self
    }

    /// All the values, or else the error nearest the top of the file, which often explains the rest.
    pub(crate) fn earliest<T>(results: Vec<Result<T, Self>>) -> Result<Vec<T>, Self> {
        let (mut values, mut errors) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) => errors.push(error),
            }
        }
        let first = errors.into_iter().min_by_key(|error| match error {
            Self::Data { place, .. } => place.line,
            _ => None,
        });
        first.map_or(Ok(values), Err)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ", {} {line}", self.numbering)?;
        }
        if let Some(column) = &self.column {
            write!(f, ", column `{column}`")?;
        }
        Ok(())
    }
}
