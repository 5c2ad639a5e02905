//! Where in a text something stands.

use std::fmt;

/// A position, counted from the text's end. It therefore means the same to a parser that saw only
/// the end of a text as to the caller who has all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    bytes_left: usize,
}

impl Place {
    /// The place of the first thing in `rest`, which is the end of a text.
    pub fn of(rest: &str) -> Self {
        Self { bytes_left: rest.trim_start().len() }
    }

    /// What `text` holds from here on.
    pub fn rest(self, text: &str) -> &str {
        &text[text.floor_char_boundary(text.len().saturating_sub(self.bytes_left))..]
    }

    /// The number of the character of `text` that stands here, from 1.
    pub fn character(self, text: &str) -> usize {
        text.chars().count() - self.rest(text).chars().count() + 1
    }

    /// An error at this place.
    pub fn error(self, cause: impl Into<String>) -> SyntaxError {
        SyntaxError { place: self, cause: cause.into() }
    }
}

/// Why a text could not be read, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// Where reading stopped.
    pub place: Place,
    /// What is wrong there, such as "expected a closing bracket".
    pub cause: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for SyntaxError {}
