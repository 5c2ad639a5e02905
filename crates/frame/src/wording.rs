//! Pieces of messages.

use std::fmt;

/// How many names a message lists.
pub const LISTED: usize = 12;

/// What the numbers that identify a table's rows count. Both count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Numbering {
    /// The lines of a text file or a sheet, with the header among them.
    #[default]
    Line,
    /// The rows of data in memory or in a Parquet file.
    Row,
}

/// `line` or `row`.
impl fmt::Display for Numbering {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Line => "line",
            Self::Row => "row",
        })
    }
}

/// `text`, cut to a length fit for a message and safe to print on a terminal.
pub fn abridged(text: &str) -> String {
    let mut rest = text.chars().map(|c| if c.is_control() { '·' } else { c });
    let mut start: String = rest.by_ref().take(60).collect();
    start.extend(rest.next().map(|_| '…'));
    start
}

pub fn quoted(name: &str) -> String {
    format!("`{}`", abridged(name))
}

/// The first few `items`.
pub fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > LISTED).then(|| "…".to_owned());
    items.take(LISTED).chain(more).collect::<Vec<_>>().join(", ")
}

/// The first few `names`, quoted.
pub fn listed(names: &[String]) -> String {
    first_few(names.iter().map(|name| quoted(name)))
}

/// `1 row` or `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
