//! Markers of a missing value.

use super::styled::Spelling;
use crate::{DecimalMark, ReadOptions};

/// Missing in any column. Case matters, since `Na` and `Nan` are names.
const ANYWHERE: &[&str] =
    &["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "?", ".", "#N/A", "#GETTING_DATA"];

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
    /// Usual markers that are categories here.
    excepted: Vec<String>,
}

impl Markers {
    pub fn new(options: &ReadOptions) -> Self {
        let mut markers = Self { excepted: options.not_missing.clone(), ..Self::default() };
        markers.add(&options.missing, options.decimal);
        markers
    }

    /// The same markers, except for those among `levels`.
    pub fn without(&self, levels: &[String]) -> Self {
        let known = levels.iter().filter(|level| is_usual(level));
        Self { excepted: known.chain(&self.excepted).cloned().collect(), ..self.clone() }
    }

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

    pub fn is_added(&self, text: &str) -> bool {
        self.added.iter().any(|marker| marker == text)
    }

    pub fn is_missing(&self, text: &str) -> bool {
        is_usual(text) && !self.excepted.iter().any(|level| level == text) || self.is_added(text)
    }

    pub fn is_missing_number(&self, text: &str) -> bool {
        is_usual(text)
            || self.is_added(text)
            || AMONG_NUMBERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
    }
}

fn is_usual(text: &str) -> bool {
    ANYWHERE.contains(&text) || is_spreadsheet_error(text)
}

/// In any language these are capitals between `#` and `!` or `?`, as in `#DIV/0!`, `#SPILL!` and `#NOMBRE?`.
fn is_spreadsheet_error(text: &str) -> bool {
    let inside = text.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    inside.is_some_and(|inside| inside.contains(char::is_uppercase) && !inside.contains(char::is_lowercase))
}
