//! Markers of a missing value.

use super::Spelling;
use crate::DecimalMark;

/// Missing in any column. Case matters, since `Na` and `Nan` are names.
const ANYWHERE: &[&str] = &[
    "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "?", ".", "#N/A", "#DIV/0!", "#VALUE!",
    "#REF!", "#NUM!", "#NAME?", "#NULL!",
];

/// Missing among numbers, in any letter case. Among categories these could be real ones.
const AMONG_NUMBERS: &[&str] = &[
    "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "missing", "-", "--", "---", "–", "—", "..",
    "...", "*",
];

/// The usual markers, and those that the user added.
#[derive(Clone, Debug, Default)]
pub struct Markers {
    added: Vec<String>,
    numbers: Vec<f64>,
}

impl Markers {
    pub fn add(&mut self, markers: &[String], mark: Option<DecimalMark>) {
        for marker in markers.iter().map(|marker| marker.trim()) {
            let mark = mark.unwrap_or(DecimalMark::Point);
            let number = Spelling::of(marker).and_then(|spelling| spelling.value_preferring(mark));
            self.numbers.extend(number);
            self.added.push(marker.to_owned());
        }
    }

    pub fn added(&self) -> &[String] {
        &self.added
    }

    /// The added markers that are numbers.
    pub fn numbers(&self) -> &[f64] {
        &self.numbers
    }

    pub fn is_missing(&self, text: &str) -> bool {
        ANYWHERE.contains(&text) || self.added.iter().any(|marker| marker == text)
    }

    pub fn is_missing_number(&self, text: &str) -> bool {
        self.is_missing(text) || AMONG_NUMBERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
    }
}
