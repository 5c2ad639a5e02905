//! Everything that can be wrong with data, in words that name the cause and the remedy.

use std::{fmt, io};

use collinear_syntax::Dialect;

use crate::{limits, wording::listed};

/// What is wrong at a [`Place`](crate::Place).
#[derive(Debug)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused to open or read the file.
    Io(io::Error),
    /// The caller's progress callback stopped the reading.
    Cancelled,
    /// A large allocation was refused.
    OutOfMemory,
    /// The bytes are neither text nor a workbook.
    Binary,
    /// The text is not valid in the encoding that it began in.
    Encoding,
    /// No encoding has this name.
    UnknownEncoding(String),
    /// The Parquet reader gave up, for this reason.
    Parquet(String),
    /// The file is Parquet, and the crate was built without the feature `parquet`.
    NoParquet,
    /// A column in memory has this many rows, unlike the first.
    ColumnLength {
        /// Its rows.
        found: usize,
        /// The first column's rows.
        expected: usize,
    },
    /// A category's code is past the end of its labels.
    UnknownCode,
    /// A line to be skipped is not in the data, which end on this one.
    NoSuchLine(usize),
    /// A sheet's table is vast and nearly empty.
    TooSparse,
    /// A cell has a formula but not its result.
    Uncalculated,
    /// The workbook reader gave up, for this reason.
    Workbook(String),
    /// The workbook has no such sheet.
    UnknownSheet {
        /// The sheet asked for.
        wanted: String,
        /// The sheets that exist.
        sheets: Vec<String>,
    },
    /// A sheet was asked of a text file.
    NoSheets,
    /// The separator asked for cannot separate fields.
    Separator,
    /// There are no rows of data.
    Empty,
    /// The data start without column names.
    NoHeader,
    /// A quotation mark opens a field and none closes it properly.
    OpenQuote,
    /// A row and the header differ in length.
    RowLength {
        /// Fields in the row.
        found: usize,
        /// Names in the header.
        expected: usize,
    },
    /// A row is past the limit.
    RowTooLong,
    /// The file is past the limit on columns.
    TooManyColumns,
    /// This cell stands in a column of numbers.
    NotANumber(String),
    /// This cell, in a column of numbers, belongs to a second header.
    SecondHeader(String),
    /// This cell is infinite.
    Infinite(String),
    /// This cell's mark may set off decimals or thousands.
    AmbiguousNumber(String),
    /// This cell is a number, but not in the notation of the others.
    MixedNotation(String),
    /// This cell has a percent sign and the column's other numbers do not, or the other way round.
    MixedPercentages(String),
    /// This new cell has a percent sign and the model's data did not, or the other way round.
    UnlikeTraining(String),
    /// A column holds values of this type, such as lists.
    OtherType(String),
    /// A column to order the rows by holds text such as this.
    NotTime(String),
    /// This cell stands in one of several columns that together give the time, and does not fit its place.
    NotPartOfDate(String),
    /// The dates, such as this, could have the day or the month first.
    AmbiguousDate(String),
    /// The formula has `lag()` or `diff()`, and no column orders the rows.
    NoTimeOrder,
    /// This row has the period, and the group if there is one, of an earlier row.
    RepeatedPeriod,
    /// No row has all the earlier periods that the formula needs.
    NoPast,
    /// A stored recipe does not say what its response was.
    NoResponse,
    /// No column has this name.
    UnknownColumn {
        /// The name asked for.
        name: String,
        /// The one close name, or else the first few names.
        nearest: Vec<String>,
    },
    /// Several columns have the name.
    DuplicateColumn,
    /// A column in the model is empty.
    EmptyColumn,
    /// A column of dates is named in the formula.
    Dates,
    /// A column of text, such as this, stands where only numbers will do.
    NotNumeric(String),
    /// The same for a column whose type is categories, though they read as numbers such as this.
    StoredAsCategories(String),
    /// A column is past the limit on categories.
    TooManyLevels,
    /// A category column named in the formula does not vary.
    OneLevel,
    /// These two categories may or may not be the same.
    SimilarLevels(String, String),
    /// A calculated term has no finite value.
    Undefined,
    /// Every row has a missing value; these columns have the most.
    NoCompleteRows(Vec<String>),
    /// The model has no predictors.
    NoPredictors,
    /// The response is among the predictors.
    ResponseAsPredictor,
    /// The model is past a limit on expansion.
    ModelTooLarge,
}

impl Problem {
    /// The cause and the remedy, with any option spelled for `dialect`.
    pub fn message(&self, dialect: Dialect) -> String {
        let [na, formula, sheet, separator, skip] =
            ["na", "formula", "sheet", "separator", "skip_lines"].map(|option| dialect.name(option));
        let decimal =
            format!("{} or {}", dialect.option("decimal", "point"), dialect.option("decimal", "comma"));
        let encoding = dialect.option("encoding", "windows-1250");
        let joined_time = dialect.option("time", "year,quarter");
        match self {
            Self::Io(error) => format!("cannot be read: {error}"),
            Self::Cancelled => "reading was cancelled".into(),
            Self::OutOfMemory => {
                "there is not enough memory for these data; allow more, or use fewer rows or columns".into()
            }
            Self::Binary => format!(
                "this is not a text file, a workbook or a Parquet file; unpack it if it is compressed, save it \
                 as CSV (UTF-8), or give {} if it is text",
                dialect.option("encoding", "utf-16le")
            ),
            Self::Encoding => format!(
                "the text is damaged or mixes encodings; save the file again as UTF-8, or name its encoding, as \
                 in {encoding}"
            ),
            Self::UnknownEncoding(name) => {
                format!(
                    "there is no encoding `{name}`; give a name such as utf-8, latin2 or gbk, as in {encoding}"
                )
            }
            Self::Parquet(cause) => {
                format!(
                    "cannot be read as Parquet ({cause}); if it is cut short or encrypted, write it again"
                )
            }
            Self::NoParquet => "this is a Parquet file, and this build lacks the cargo feature `parquet`; \
                                rebuild with it, or save the data as CSV"
                .into(),
            Self::ColumnLength { found, expected } => {
                format!("the column has {found} rows but the first has {expected}; make them equally long")
            }
            Self::UnknownCode => "the category's code has no label; give a label for each code".into(),
            Self::NoSuchLine(last) => {
                format!("the data end at {last}, so this cannot be skipped; correct {skip}")
            }
            Self::TooSparse => format!(
                "the sheet's cells are scattered over a table more than {} times their number; copy the data to a \
                 sheet of their own",
                limits::SPARSENESS
            ),
            Self::Uncalculated => "the formulas have no stored values; open the workbook in a spreadsheet \
                                   program and save it, so that they are calculated"
                .into(),
            Self::Workbook(cause) => format!(
                "cannot be read as a workbook ({cause}); if it is cut short, zipped or has a password, save it \
                 again as plain xlsx or CSV"
            ),
            Self::UnknownSheet { wanted, sheets } => {
                format!("there is no sheet `{wanted}`; give {sheet} one of {}", listed(sheets))
            }
            Self::NoSheets => format!("this is not a workbook, so it has no sheets; leave out {sheet}"),
            Self::Separator => {
                format!("{separator} must be a tab, a space or ASCII punctuation other than \" . + and -")
            }
            Self::Empty => {
                "there are no rows of data; the file needs a line of column names and rows below it".into()
            }
            Self::NoHeader => {
                "the data start here, with no column names above them; add a line that names each column"
                    .into()
            }
            Self::OpenQuote => {
                "a quotation mark opens a field that is not closed; close or remove it, and check \
                                that the file is complete"
                    .into()
            }
            Self::RowLength { found, expected } => format!(
                "this row has {found} field(s) but the header has {expected}; correct or remove the line (is it \
                 cut short, or is a separator unquoted?), or give {separator}"
            ),
            Self::RowTooLong => format!(
                "this row is longer than the limit of {} MiB; look for an unclosed quotation mark or missing \
                 line ends",
                limits::ROW_BYTES >> 20
            ),
            Self::TooManyColumns => format!(
                "there are more than {} columns, which is the limit; save fewer, with one row per observation",
                limits::COLUMNS
            ),
            Self::NotANumber(cell) => format!(
                "`{cell}` is not a number; correct the cell, or give {na} if it marks a missing value, or use \
                 factor() in {formula} if the column holds categories"
            ),
            Self::SecondHeader(cell) => format!(
                "`{cell}` is not a number, and the line looks like a second header or a row of units; remove \
                 the line"
            ),
            Self::Infinite(cell) => {
                format!(
                    "`{cell}` is not a finite number; correct the cell, or give {na} to treat it as missing"
                )
            }
            Self::AmbiguousNumber(cell) => {
                format!("`{cell}` could have a decimal mark or a thousands separator; give {decimal}")
            }
            Self::MixedNotation(cell) => format!(
                "`{cell}` does not have the decimal mark of the other numbers; correct the cell, or give {decimal}"
            ),
            Self::MixedPercentages(cell) => {
                format!(
                    "`{cell}` {} that the column's other numbers {}; write them all alike",
                    sign(cell),
                    do_they(cell)
                )
            }
            Self::UnlikeTraining(cell) => format!(
                "`{cell}` {} that the numbers in the model's own data {}; write it as they are written",
                sign(cell),
                do_they(cell)
            ),
            Self::OtherType(name) => format!(
                "the column holds {name}, and only numbers, text and dates can be used; convert it or leave it out"
            ),
            Self::NotTime(cell) => format!(
                "dates, periods or numbers are needed to put the rows in order, but the column holds `{cell}`; \
                 write dates as 2024-01-31"
            ),
            Self::NotPartOfDate(cell) => format!(
                "`{cell}` does not fit its place in a date; correct the cell, or name the year first and then its \
                 quarter, its week, or its month and perhaps day, as in {joined_time}"
            ),
            Self::AmbiguousDate(cell) => {
                format!("`{cell}` could have the day or the month first; write dates as 2024-01-31")
            }
            Self::NoTimeOrder => format!(
                "lag() and diff() need the rows' order; name the column of dates or periods with {}, or two \
                 columns as in {joined_time}",
                dialect.name("time")
            ),
            Self::RepeatedPeriod => format!(
                "an earlier row has the same period, so lag() and diff() are undefined; remove one, name the \
                 column that tells the series apart with {}, or give a time in two columns as in {joined_time}",
                dialect.name("group")
            ),
            Self::NoPast => {
                "no complete row has the earlier periods that lag() and diff() need; go back fewer".into()
            }
            Self::NoResponse => "the saved model does not name its response; fit and save it again".into(),
            Self::UnknownColumn { name, nearest } => match nearest.as_slice() {
                [] => format!("there is no column `{name}`; check the header"),
                [_] => format!("there is no column `{name}`; did you mean {}?", listed(nearest)),
                _ => format!("there is no column `{name}`; the columns are {}", listed(nearest)),
            },
            Self::DuplicateColumn => "more than one column has this name; rename or remove the others".into(),
            Self::EmptyColumn => "the column has no values; leave it out of the model".into(),
            Self::Dates => {
                "the column holds dates or times; convert them to numbers, or use factor() to make \
                            each a category"
                    .into()
            }
            Self::NotNumeric(cell) => format!(
                "numbers are needed for a response or a calculation, but the column holds text such as \
                 `{cell}`; choose another column or code it as numbers"
            ),
            Self::StoredAsCategories(cell) => format!(
                "numbers are needed for a response or a calculation, but the column is stored as categories, such \
                 as `{cell}`; convert it to numbers{}",
                if dialect == Dialect::Python { " with astype(float)" } else { "" }
            ),
            Self::TooManyLevels => format!(
                "there are more than {} categories, which is the limit; group them, or leave the column out \
                 with {formula}",
                limits::LEVELS
            ),
            Self::OneLevel => {
                "the rows used have only one category; leave the column out of the model".into()
            }
            Self::SimilarLevels(one, other) => format!(
                "the categories `{one}` and `{other}` differ only in letter case, width or a final stop; spell \
                 them alike, or use factor() in {formula} to keep them apart"
            ),
            Self::Undefined => {
                "the term is undefined or infinite here (as for the log of 0); change the formula \
                                or remove the row"
                    .into()
            }
            Self::NoCompleteRows(columns) => format!(
                "every row has a missing value; give {}, or leave out the emptiest of {} with {formula}",
                dialect.flag("fill_missing"),
                listed(columns)
            ),
            Self::NoPredictors => format!(
                "the model has no predictors; name some with {formula}, or give {separator} if the columns were \
                 not told apart"
            ),
            Self::ResponseAsPredictor => {
                "the response is also a predictor; remove it from the right of the ~".into()
            }
            Self::ModelTooLarge => format!(
                "the model expands past the limit of {} columns, {} products or {} added cells; use fewer \
                 interactions or categories",
                limits::COLUMNS,
                limits::EXPANSION,
                limits::ADDED_CELLS
            ),
        }
    }
}

fn sign(cell: &str) -> &'static str {
    if cell.contains('%') { "has a % sign" } else { "lacks the % sign" }
}

fn do_they(cell: &str) -> &'static str {
    if cell.contains('%') { "lack" } else { "have" }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message(Dialect::Library))
    }
}

impl std::error::Error for Problem {}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::Io(error),
        }
    }
}
