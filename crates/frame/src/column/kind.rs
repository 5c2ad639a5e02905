//! Deciding what a column holds.

use std::borrow::Cow;

use foldhash::HashSet;

use super::cells::{Column, Context, Stored};
use crate::{
    cell::{Moment, Spelling, has_unit, is_date},
    names::tidy,
};

/// How many of a column's first words speak for it.
const EXAMINED: usize = 2_000;
/// Past this many different values, `12 kg` is a measurement and no longer a dose group.
const MOST_GROUPS_WITH_UNITS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Empty,
    /// Mostly numbers, so that any other text is a mistake.
    Numbers,
    Dates,
    /// Quarters or weeks, such as `1959Q1`, which a formula may also take as categories.
    Periods,
    Text,
}

impl Column {
    pub(crate) fn kind(&self, context: Context) -> Kind {
        let plain = |rows: usize| self.numbers[..rows].iter().filter(|value| !value.is_nan());
        let all_rows = self.numbers.len();
        match &self.stored {
            Stored::Numbers => {}
            _ if plain(all_rows).next().is_none() => return Kind::Empty,
            Stored::Codes { labels, .. } => {
                return kind_of_text(&labels.iter().take(EXAMINED).map(String::as_str).collect::<Vec<_>>());
            }
            _ => return Kind::Dates,
        }
        let present = self.words.iter().filter(|(_, word)| !context.markers.is_missing_number(word));
        let examined: Vec<_> = present.take(EXAMINED).collect();
        let rows_examined = match examined.get(EXAMINED - 1) {
            Some(&(row, _)) => row,
            None if !examined.is_empty() => all_rows,
            None if plain(all_rows).all(|value| context.markers.numbers().contains(value)) => {
                return Kind::Empty;
            }
            None => return Kind::Numbers,
        };
        let words = examined.into_iter().map(|(_, word)| word);
        let (styled, text): (Vec<_>, Vec<_>) = words.partition(|word| Spelling::of(word).is_some());

        let distinct_text: HashSet<_> = text.iter().collect();
        let distinct_plain: HashSet<_> =
            plain(all_rows).take(EXAMINED).map(|value| value.to_bits()).collect();
        let distinct_numbers = distinct_plain.len() + styled.iter().collect::<HashSet<_>>().len();

        // The second test catches measurements that are mostly one remark, such as "below limit".
        if plain(rows_examined).count() + styled.len() >= text.len()
            || distinct_numbers > 2 * distinct_text.len()
        {
            return Kind::Numbers;
        }
        match kind_of_text(&text) {
            Kind::Text if distinct_text.len() > MOST_GROUPS_WITH_UNITS && most(&text, is_measurement) => {
                Kind::Numbers
            }
            kind => kind,
        }
    }

    /// The cells that are text, with their rows.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        let (codes, labels) = match &self.stored {
            Stored::Codes { labels, .. } => (self.numbers.as_slice(), labels.as_slice()),
            _ => Default::default(),
        };
        let coded = codes.iter().enumerate().filter(|(_, code)| !code.is_nan());
        self.words.iter().chain(coded.map(|(row, &code)| (row, labels[code as usize].as_str())))
    }

    /// Whether the text never repeats, as with names. In a long column, only the first cells are looked for.
    pub(crate) fn is_all_distinct(&self, context: Context) -> bool {
        let present = self.texts().filter(|(_, word)| !context.markers.is_missing(word));
        let mut words =
            present.map(|(_, word)| if word.is_ascii() { Cow::from(word) } else { tidy(word).into() });
        let mut seen = HashSet::default();
        words.by_ref().take(EXAMINED).all(|word| seen.insert(word)) && words.all(|word| !seen.contains(&word))
    }
}

fn kind_of_text(text: &[&str]) -> Kind {
    // Fewer cells tell dates from other text, and each is slow to judge.
    let text = &text[..text.len().min(EXAMINED / 10)];
    if most(text, is_date) {
        Kind::Dates
    } else if most(text, |word| !word.contains(':') && Moment::of(word).is_some_and(|it| it.year > 100)) {
        Kind::Periods
    } else {
        Kind::Text
    }
}

fn most(text: &[&str], test: fn(&str) -> bool) -> bool {
    2 * text.iter().filter(|word| test(word)).count() > text.len()
}

/// A unit set off by a space, or decimals, tells a measurement from a code such as `12B`.
fn is_measurement(word: &str) -> bool {
    word.contains([' ', '.', ',']) && has_unit(word)
}
