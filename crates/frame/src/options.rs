//! What a user can say about a file.

/// How to read a file. The default works everything out from its contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// A workbook's sheet, by name or by position from 1. The default is the first with numbers.
    pub sheet: Option<String>,
    /// Further markers of a missing value. One that is a number matches any spelling of that number.
    pub missing: Vec<String>,
    /// The ASCII character between fields. A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// The mark between a number's whole part and its fraction.
    pub decimal: Option<DecimalMark>,
    /// Whether a row of empty cells above the last row of data is a row, so that predictions line
    /// up with their file. A line with no separators never is.
    pub keep_empty_rows: bool,
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

impl DecimalMark {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}
