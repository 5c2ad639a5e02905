//! What a user can say about a file.

/// How to read a file. The default works everything out from its contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A workbook's sheet, by name or by position from 1. The default is the first visible one with numbers.
    pub sheet: Option<String>,
    /// Further markers of a missing value. One that is a number matches any spelling of that number.
    pub missing: Vec<String>,
    /// Usual markers of a missing value, such as `NA`, that are categories in this file.
    pub not_missing: Vec<String>,
    /// The encoding of a text file, by a name such as `windows-1250`. A byte-order mark overrules it.
    pub encoding: Option<String>,
    /// The ASCII character between fields. A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// The mark between a number's whole part and its fraction.
    pub decimal: Option<DecimalMark>,
    /// Whether a row of empty cells above the last row of data is a row, so that predictions line
    /// up with their file. A line with no separators never is.
    pub keep_empty_rows: bool,
    /// Columns of a text file whose numbers must also keep their spelling, such as `1.50`.
    pub(crate) verbatim: Vec<String>,
}

impl ReadOptions {
    /// The separator that a user typed: one ASCII character, `tab` or `space`.
    pub fn separator_named(text: &str) -> Option<u8> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Some(b'\t'),
            b"space" => Some(b' '),
            &[byte] => Some(byte),
            _ => None,
        }
    }

    /// The options as a user would type them again, for `collinear_syntax::Dialect::command`.
    pub fn as_typed(&self) -> Vec<(String, Option<String>)> {
        let separator = self.separator.map(|byte| match byte {
            b'\t' => "tab".into(),
            b' ' => "space".into(),
            _ => char::from(byte).into(),
        });
        let decimal =
            self.decimal.map(|mark| if mark == DecimalMark::Point { "point" } else { "comma" }.into());
        let options = [
            ("na", self.missing.as_slice()),
            ("not_na", &self.not_missing),
            ("sheet", self.sheet.as_slice()),
            ("separator", separator.as_slice()),
            ("decimal", decimal.as_slice()),
            ("encoding", self.encoding.as_slice()),
        ];
        let each =
            options.into_iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)));
        each.map(|(name, value)| (name.into(), Some(value.clone()))).collect()
    }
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
