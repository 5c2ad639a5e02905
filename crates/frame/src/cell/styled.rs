//! Numbers as people and spreadsheets write them: `1.234,5`, `(12)`, `$3`, `−4`, `15%`.

use std::{borrow::Cow, cmp::Ordering};

use unicode_normalization::UnicodeNormalization;

use crate::DecimalMark;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', ' '];

/// What a cell is worth under each decimal mark.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    point: Option<f64>,
    comma: Option<f64>,
    pub is_percentage: bool,
}

impl Spelling {
    /// `None` if `text` is a number under neither mark.
    pub fn of(text: &str) -> Option<Self> {
        if text.starts_with(|c: char| c.is_ascii_alphabetic() && !"iIR".contains(c)) {
            return None;
        }
        let text = with_ascii_digits(text);
        let (sign, unsigned) = split_sign(without_currency(&text));
        let unsigned = without_currency(unsigned);
        let percentage = unsigned.strip_suffix('%').map(str::trim_end);
        let value = |mark| {
            let size = magnitude(percentage.unwrap_or(unsigned), mark, percentage.is_some());
            size.map(|size| sign * size)
        };
        let (point, comma) = (value(DecimalMark::Point), value(DecimalMark::Comma));
        point.or(comma).map(|_| Self { point, comma, is_percentage: percentage.is_some() })
    }

    pub fn value(self, mark: DecimalMark) -> Option<f64> {
        match mark {
            DecimalMark::Point => self.point,
            DecimalMark::Comma => self.comma,
        }
    }

    /// The value under `mark` if there is one, and otherwise under the other.
    pub fn value_preferring(self, mark: DecimalMark) -> Option<f64> {
        self.value(mark).or(self.value(mark.other()))
    }

    /// Whether the two marks give two different numbers, as for `1,234`.
    pub fn is_ambiguous(self) -> bool {
        self.point.zip(self.comma).is_some_and(|(a, b)| a != b)
    }
}

/// How many cells make sense under one decimal mark alone.
#[derive(Default)]
pub struct Votes {
    point: usize,
    comma: usize,
}

impl Votes {
    pub fn add(&mut self, spelling: Spelling) {
        self.point += usize::from(spelling.comma.is_none());
        self.comma += usize::from(spelling.point.is_none());
    }

    pub fn winner(&self) -> Option<DecimalMark> {
        match self.point.cmp(&self.comma) {
            Ordering::Less => Some(DecimalMark::Comma),
            _ => (self.point > 0).then_some(DecimalMark::Point),
        }
    }
}

/// What is known of a file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// The user named the mark.
    Stated(DecimalMark),
    /// The first rows show the mark.
    Observed(DecimalMark),
    /// Nothing shows it: `1.234` has a decimal point as usual, but `1,234` is ambiguous.
    PointByCustom,
    /// Nothing shows it, and semicolons, or 867 beside it, make `1.234` ambiguous too.
    Unknown,
    /// Numbers are stored as numbers, so those that are text show their mark column by column.
    Typed,
}

impl Notation {
    /// For a workbook or columns in memory, given any mark that the user `stated`.
    pub fn of_typed_cells(stated: Option<DecimalMark>) -> Self {
        stated.map_or(Self::Typed, Self::Stated)
    }

    /// The mark with which plain numbers are read.
    pub fn mark(self) -> Option<DecimalMark> {
        match self {
            Self::Stated(mark) | Self::Observed(mark) => Some(mark),
            Self::PointByCustom | Self::Typed => Some(DecimalMark::Point),
            Self::Unknown => None,
        }
    }
}

/// Whether `text` is a measurement with a unit or a bound, such as `12.5 kg` or `<0.1`.
pub fn has_unit(text: &str) -> bool {
    let bare = text.trim_start_matches(['<', '>', '~', '≤', '≥']);
    let bare = bare.trim_end_matches(|c: char| c.is_alphabetic() || " /°²³".contains(c));
    Spelling::of(bare).is_some()
}

/// Folds full-width digits, no-break spaces and typographic minus signs into ASCII.
fn with_ascii_digits(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut folded = String::new();
    for c in text.chars() {
        match c {
            '−' | '–' => folded.push('-'),
            '’' => folded.push('\''),
            '\u{ff01}'..='\u{ff5e}' => folded.extend(c.nfkc()),
            _ if c.is_whitespace() => folded.push(' '),
            // Folding everything would turn 10² into 102.
            _ => folded.push(c),
        }
    }
    folded.into()
}

fn without_currency(text: &str) -> &str {
    text.strip_prefix("R$").unwrap_or(text).trim_matches(CURRENCIES)
}

fn split_sign(text: &str) -> (f64, &str) {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match bracketed.or(text.strip_prefix('-')).or(text.strip_suffix('-')) {
        Some(unsigned) => (-1.0, unsigned),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn magnitude(text: &str, mark: DecimalMark, is_percentage: bool) -> Option<f64> {
    if text.eq_ignore_ascii_case("inf") || text.eq_ignore_ascii_case("infinity") || text == "∞" {
        return Some(f64::INFINITY);
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once(char::from(mark.byte())).unwrap_or((digits, ""));
    if !all_digits(fraction) || !(all_digits(whole) || is_grouped(whole, mark)) {
        return None;
    }
    // Shifting the exponent, unlike dividing by 100, rounds only once.
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 2 * i64::from(is_percentage);
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    fast_float2::parse(format!("{whole}.{fraction}e{exponent}")).ok()
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `whole` is grouped in threes, as `1,234,567`, or in the Indian way, as `12,34,567`.
fn is_grouped(whole: &str, mark: DecimalMark) -> bool {
    let grouped_by = |separator| {
        let mut groups = whole.split(separator);
        let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else {
            return false;
        };
        let middles_have = |len| groups.clone().all(|group| group.len() == len);
        whole.split(separator).all(all_digits)
            && (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && last.len() == 3
            && (middles_have(3) || separator == ',' && middles_have(2))
    };
    [char::from(mark.other().byte()), ' ', '\''].into_iter().any(grouped_by)
}
