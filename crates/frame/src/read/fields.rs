//! Splitting text into rows and fields.
//!
//! The quoting is RFC 4180's. Beyond it, fields may be padded outside their quotes or aligned with spaces.
//! The `csv` crate takes nearly as long only to split a large file as this module takes to read its numbers too,
//! and it does not report an unclosed quote.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memrchr2};

use super::run::Runs;
use crate::{DecimalMark, Error, Problem};

/// What stands between fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Each line is one field.
    None,
}

impl Separator {
    fn is(self, byte: u8) -> bool {
        let [one, other] = self.bytes();
        (byte == one) | (byte == other)
    }

    fn bytes(self) -> [u8; 2] {
        match self {
            Self::Byte(separator) => [separator; 2],
            Self::Spaces => *b" \t",
            // This byte never occurs in UTF-8.
            Self::None => [u8::MAX; 2],
        }
    }

    fn pads(self, byte: u8) -> bool {
        is_space(byte) && self != Self::Byte(byte)
    }

    /// The length of the longest run of whole rows at the start of `text`.
    pub fn whole_rows(self, text: &[u8]) -> usize {
        // A final CR may be half of a CRLF.
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        let mut last_row_end = 0;
        let mut unquoted_from = 0;
        loop {
            let rest = &text[unquoted_from..];
            let quote = memchr(b'"', rest).map_or(text.len(), |at| unquoted_from + at);
            if let Some(at) = memrchr2(b'\n', b'\r', &text[unquoted_from..quote]) {
                last_row_end = unquoted_from + at + 1;
            }
            if quote == text.len() {
                return last_row_end;
            }
            unquoted_from = quote + 1;
            if self.starts_field(&text[..quote]) {
                match quoted(&text[quote..]) {
                    Some(inside) => unquoted_from += inside.len() + 1,
                    None => return last_row_end,
                }
            }
        }
    }

    /// Whether a field starts right after `before`. Elsewhere a quotation mark is just text.
    fn starts_field(self, before: &[u8]) -> bool {
        let mut backwards = before.iter().rev();
        let previous = backwards.find(|&&byte| self.is(byte) || !self.pads(byte));
        previous.is_none_or(|&byte| self.is(byte) || is_line_end(byte))
    }
}

/// A position in text, and the line that it is on.
pub struct Fields<'a> {
    whole: &'a [u8],
    pub rest: &'a [u8],
    pub line: usize,
    separator: Separator,
}

/// What follows a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Field,
    RowEnd,
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a [u8], separator: Separator, line: usize) -> Self {
        Self { whole: text, rest: text, line, separator }
    }

    /// A reader of the plain numbers in the same text, for [`Self::numbers`].
    pub fn runs(&self, mark: Option<DecimalMark>) -> Runs<'a> {
        Runs::new(self.whole, self.separator.bytes()[0], self.separator == Separator::Spaces, mark)
    }

    /// Reads plain numbers into `slots`, `stride` apart, for as long as it can, and returns how many.
    /// Whatever stops it within the row is left for [`Self::text`].
    pub fn numbers(&mut self, runs: &mut Runs, slots: &mut [f64], stride: usize) -> (usize, Then) {
        match runs.read(self.whole.len() - self.rest.len(), slots, stride) {
            (0, _) => (0, Then::Field),
            (count, end) => (count, self.leave_field(&self.whole[end..]).unwrap_or(Then::RowEnd)),
        }
    }

    /// Reads the next field, without its quotes and padding.
    pub fn text(&mut self) -> Result<(Cow<'a, str>, Then), Error> {
        let field = self.without_padding(self.rest);
        let mut quoted_len = 0;
        if field.first() == Some(&b'"') {
            let start_line = self.line;
            let unclosed = || Problem::OpenQuote.on_line(start_line);
            let inside = quoted(field).ok_or_else(unclosed)?;
            quoted_len = inside.len() + 2;
            let spans_lines = memchr2(b'\n', b'\r', inside).is_some();
            if let Some(then) = self.leave_field(&field[quoted_len..]) {
                if spans_lines {
                    self.line += count_line_ends(inside);
                }
                let text = cell_text(inside);
                let is_escaped = inside.contains(&b'"');
                return Ok((if is_escaped { text.replace("\"\"", "\"").into() } else { text }, then));
            }
            // Two stray marks on different lines would silently swallow the rows between them.
            if spans_lines {
                return Err(unclosed());
            }
        }
        let ends_field = |&byte: &u8| self.separator.is(byte) | is_line_end(byte);
        let len = field[quoted_len..].iter().position(ends_field);
        let (text, after) = field.split_at(len.map_or(field.len(), |len| quoted_len + len));
        Ok((cell_text(text), self.leave_field(after).unwrap_or(Then::RowEnd)))
    }

    /// Moves to the start of the next field or row, if `after` begins with the end of a field.
    fn leave_field(&mut self, after: &'a [u8]) -> Option<Then> {
        let unpadded = self.without_padding(after);
        let (rest, then) = match unpadded {
            [] => (unpadded, Then::RowEnd),
            [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => {
                self.line += 1;
                (rest, Then::RowEnd)
            }
            [byte, rest @ ..] if self.separator.is(*byte) => (rest, Then::Field),
            _ if self.separator.is(after[0]) => (unpadded, Then::Field),
            _ => return None,
        };
        self.rest = rest;
        Some(then)
    }

    fn without_padding(&self, text: &'a [u8]) -> &'a [u8] {
        let padding = text.iter().take_while(|&&byte| self.separator.pads(byte));
        &text[padding.count()..]
    }
}

/// What stands between the quotation mark that starts `text` and the one that closes it.
fn quoted(text: &[u8]) -> Option<&[u8]> {
    let mut end = 1;
    loop {
        end += memchr(b'"', &text[end..])?;
        // A doubled mark stands for itself.
        if text.get(end + 1) != Some(&b'"') {
            return Some(&text[1..end]);
        }
        end += 2;
    }
}

/// A cell without padding. Bare separators, left by saving a file under two locales, are nothing.
fn cell_text(bytes: &[u8]) -> Cow<'_, str> {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}');
    match str::from_utf8(bytes).map(|text| text.trim_matches(is_padding)) {
        Ok(text) if text.bytes().all(|byte| matches!(byte, b',' | b';')) => "".into(),
        Ok(text) => text.into(),
        Err(_) => String::from_utf8_lossy(bytes),
    }
}

pub fn count_line_ends(text: &[u8]) -> usize {
    let returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', text).count() + returns.count()
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_line_end(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}
