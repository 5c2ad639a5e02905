//! Everything that can go wrong, in words that name the place, the cause and the remedy.

use std::{fmt, io};

use crate::limits;

/// Why a file or a formula gave no design matrix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read, or does not suit the model.
    #[error("{place}: {problem}")]
    Data {
        /// Where the problem lies.
        place: Box<Place>,
        /// What is wrong there.
        problem: Problem,
    },
    /// The formula is malformed.
    #[error("in the formula, at character {position}{}: {cause}", near(.rest))]
    Formula {
        /// Where reading stopped, counting characters from 1.
        position: usize,
        /// The formula from there on, abridged.
        rest: String,
        /// What was wrong or expected.
        cause: String,
    },
    /// A stored [`Recipe`](crate::Recipe) contradicts itself.
    #[error("the saved model is damaged ({0}); fit and save it again")]
    DamagedRecipe(&'static str),
}

/// A file, and as much as is known of a position in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line of a text file or the row of a sheet, from 1.
    pub line: Option<usize>,
    /// The name of the column or term.
    pub column: Option<String>,
}

/// What is wrong at a [`Place`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused to open or read the file.
    #[error("cannot be read: {0}")]
    Io(io::Error),
    /// A large allocation was refused.
    #[error("there is not enough memory for these data; allow more, or use fewer rows or columns")]
    OutOfMemory,
    /// The bytes are neither text nor a workbook.
    #[error(
        "this is not a text file or a workbook; unpack it if it is compressed, or save it as CSV (UTF-8) or xlsx"
    )]
    Binary,
    /// The text is not valid in the encoding that it began in.
    #[error("the text is damaged or mixes encodings; save the file again as UTF-8")]
    Encoding,
    /// The workbook reader gave up, for this reason.
    #[error(
        "cannot be read as a workbook ({0}); if it is cut short, zipped or has a password, save it again as plain xlsx or CSV"
    )]
    Workbook(String),
    /// The workbook has no such sheet.
    #[error("there is no sheet `{wanted}`; give --sheet one of {}", listed(.sheets))]
    UnknownSheet {
        /// The sheet asked for.
        wanted: String,
        /// The sheets that exist.
        sheets: Vec<String>,
    },
    /// A sheet was asked of a text file.
    #[error("this is a text file, which has no sheets; leave out --sheet")]
    NoSheets,
    /// The separator asked for cannot separate fields.
    #[error("--separator must be a tab, a space or ASCII punctuation other than \" . + and -")]
    Separator,
    /// There are no rows of data.
    #[error("there are no rows of data; the file needs a line of column names and rows below it")]
    Empty,
    /// The data start without column names.
    #[error("the data start here, with no column names above them; add a line that names each column")]
    NoHeader,
    /// A quotation mark opens a field and none closes it properly.
    #[error(
        "a quotation mark opens a field that is not closed; close or remove it, and check that the file is complete"
    )]
    OpenQuote,
    /// A row and the header differ in length.
    #[error(
        "this row has {found} field(s) but the header has {expected}; correct or remove the line (is it cut short, or is a separator unquoted?), or give --separator"
    )]
    RowLength {
        /// Fields in the row.
        found: usize,
        /// Names in the header.
        expected: usize,
    },
    /// A row is past the limit.
    #[error("this row is longer than the limit of {} MiB; look for an unclosed quotation mark or missing line ends", limits::ROW_BYTES >> 20)]
    RowTooLong,
    /// The file is past the limit on columns.
    #[error(
        "there are more than {} columns, which is the limit; save fewer, with one row per observation",
        limits::COLUMNS
    )]
    TooManyColumns,
    /// This cell stands in a column of numbers.
    #[error(
        "`{0}` is not a number; correct the cell, or give --na if it marks a missing value, or use factor() in --formula if the column holds categories"
    )]
    NotANumber(String),
    /// This cell, in a column of numbers, belongs to a second header.
    #[error(
        "`{0}` is not a number, and the line looks like a second header or a row of units; remove the line"
    )]
    SecondHeader(String),
    /// This cell is infinite.
    #[error("`{0}` is not a finite number; correct the cell, or give --na to treat it as missing")]
    Infinite(String),
    /// This cell's mark may set off decimals or thousands.
    #[error(
        "`{0}` could have a decimal mark or a thousands separator; give --decimal point or --decimal comma"
    )]
    AmbiguousNumber(String),
    /// This cell is a number, but not in the notation of the others.
    #[error(
        "`{0}` is not written like the other numbers (decimal mark or % sign); correct the cell, or give --decimal point or --decimal comma"
    )]
    MixedNotation(String),
    /// No column has this name.
    #[error("there is no column `{name}`; {}", hint(.nearest, "the columns are"))]
    UnknownColumn {
        /// The name asked for.
        name: String,
        /// The one close name, or else the first few names.
        nearest: Vec<String>,
    },
    /// Several columns have the name.
    #[error("more than one column has this name; rename or remove the others")]
    DuplicateColumn,
    /// A column in the model is empty.
    #[error("the column has no values; leave it out of the model")]
    EmptyColumn,
    /// A column of dates is named in the formula.
    #[error(
        "the column holds dates or times; convert them to numbers, or use factor() to make each a category"
    )]
    Dates,
    /// A column of text, such as this, stands where only numbers will do.
    #[error(
        "numbers are needed for a response or a calculation, but the column holds text such as `{0}`; choose another column or code it as numbers"
    )]
    NotNumeric(String),
    /// A column is past the limit on categories.
    #[error(
        "there are more than {} categories, which is the limit; group them, or leave the column out with --formula",
        limits::LEVELS
    )]
    TooManyLevels,
    /// A category column named in the formula does not vary.
    #[error("the rows used have only one category; leave the column out of the model")]
    OneLevel,
    /// These two categories may or may not be the same.
    #[error(
        "the categories `{0}` and `{1}` differ only in letter case, width or a final stop; spell them alike, or use factor() in --formula to keep them apart"
    )]
    SimilarLevels(String, String),
    /// New data have a category that the model was not fitted on.
    #[error("the category `{level}` was not in the data that the model was fitted on; {}", hint(.nearest, "those had"))]
    UnseenLevel {
        /// The new category.
        level: String,
        /// The one close category, or else the first few.
        nearest: Vec<String>,
    },
    /// A calculated term has no finite value.
    #[error(
        "the term is undefined or infinite here (as for the log of 0); change the formula or remove the row"
    )]
    Undefined,
    /// Every row has a missing value; these columns have the most.
    #[error("every row has a missing value; leave out the emptiest of {} with --formula", listed(.0))]
    NoCompleteRows(Vec<String>),
    /// The model has no predictors.
    #[error(
        "the model has no predictors; name some with --formula, or give --separator if the columns were not told apart"
    )]
    NoPredictors,
    /// The response is among the predictors.
    #[error("the response is also a predictor; remove it from the right of the ~")]
    ResponseAsPredictor,
    /// The model is past a limit on expansion.
    #[error(
        "the model expands past the limit of {} columns, {} products or {} added cells; use fewer interactions or categories",
        limits::COLUMNS,
        limits::EXPANSION,
        limits::ADDED_CELLS
    )]
    ModelTooLarge,
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let place = Box::default();
        Self::Data { place, problem }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::Io(error),
        }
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
            write!(f, ", line {line}")?;
        }
        if let Some(column) = &self.column {
            write!(f, ", column `{column}`")?;
        }
        Ok(())
    }
}

/// `text`, cut to a length fit for a message and safe to print on a terminal.
pub fn abridged(text: &str) -> String {
    let mut rest = text.chars().map(|c| if c.is_control() { '·' } else { c });
    let mut start: String = rest.by_ref().take(60).collect();
    start.extend(rest.next().map(|_| '…'));
    start
}

/// How many names a message lists.
pub const LISTED: usize = 12;

/// The first few `names`, quoted.
pub fn listed(names: &[String]) -> String {
    let quoted = names.iter().map(|name| format!("`{}`", abridged(name)));
    let more = (names.len() > LISTED).then(|| "…".to_owned());
    let shown: Vec<_> = quoted.take(LISTED).chain(more).collect();
    shown.join(", ")
}

fn hint(names: &[String], introduction: &str) -> String {
    match names {
        [] => "check the header".into(),
        [_] => format!("did you mean {}?", listed(names)),
        _ => format!("{introduction} {}", listed(names)),
    }
}

fn near(rest: &str) -> String {
    match rest {
        "" => " (its end)".into(),
        _ => format!(" (\"{rest}\")"),
    }
}
