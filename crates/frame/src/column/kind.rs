//! Deciding what a column holds.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{Column, Context};
use crate::{
    Error, Problem,
    cell::{Spelling, has_unit, is_date},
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
    Text,
}

impl Column {
    pub fn kind(&self, context: Context) -> Kind {
        let plain = |rows: usize| self.numbers[..rows].iter().filter(|value| !value.is_nan());
        let present = self.words.iter().filter(|(_, word)| !context.markers.is_missing_number(word));
        let examined: Vec<_> = present.take(EXAMINED).collect();
        let all_rows = self.numbers.len();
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
        let most_text =
            |test: fn(&str) -> bool| 2 * text.iter().filter(|word| test(word)).count() > text.len();

        // The second test catches measurements that are mostly one remark, such as "below limit".
        if plain(rows_examined).count() + styled.len() >= text.len()
            || distinct_numbers > 2 * distinct_text.len()
        {
            Kind::Numbers
        } else if most_text(is_date) {
            Kind::Dates
        } else if distinct_text.len() > MOST_GROUPS_WITH_UNITS && most_text(is_measurement) {
            Kind::Numbers
        } else {
            Kind::Text
        }
    }

    /// Whether no text occurs twice, as with names and identifiers.
    pub fn is_all_distinct(&self, context: Context) -> Result<bool, Error> {
        let mut seen = HashSet::default();
        for (_, word) in self.words.iter().filter(|(_, word)| !context.markers.is_missing(word)) {
            if seen.len() == EXAMINED {
                seen.try_reserve(self.words.iter().len()).map_err(|_| Problem::OutOfMemory)?;
            }
            if !seen.insert(if word.is_ascii() { Cow::from(word) } else { tidy(word).into() }) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A unit set off by a space, or decimals, tells a measurement from a code such as `12B`.
fn is_measurement(word: &str) -> bool {
    word.contains([' ', '.', ',']) && has_unit(word)
}
