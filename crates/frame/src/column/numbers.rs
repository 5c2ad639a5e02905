//! Reading a column as numbers.

use super::{Column, Context};
use crate::{
    DecimalMark, Error, Problem,
    cell::{Notation, Spelling, Votes},
    error::abridged,
};

impl Column {
    /// Moves the cells that are styled numbers in among the plain ones, and makes missing values NaN.
    ///
    /// Any other cell is an error.
    pub fn settle_numbers(&mut self, context: Context) -> Result<(), Error> {
        let markers = context.markers;
        let words = self.words.iter().filter(|(_, word)| !markers.is_missing_number(word));
        if words.clone().next().is_some() {
            let spellings = words.clone().filter_map(|(_, word)| Spelling::of(word));
            let mark = self.decimal_mark(spellings.clone(), context.notation);
            // Beside 15%, a bare 20 could be either 20% or 2000%.
            let has_bare_number =
                self.numbers.iter().any(|value| value.abs() > 0.0 && !markers.numbers().contains(value))
                    || spellings.clone().any(|spelling| !spelling.is_percentage);

            for (row, word) in words.clone() {
                let value = match Spelling::of(word) {
                    None if self.is_header_cell(row, word) => Err(Problem::SecondHeader as fn(_) -> _),
                    None => Err(Problem::NotANumber as _),
                    Some(spelling) if spelling.is_percentage && has_bare_number => {
                        Err(Problem::MixedNotation as _)
                    }
                    Some(spelling) => value_of(spelling, mark),
                };
                self.numbers[row] =
                    value.map_err(|problem| self.error_at(row, problem(abridged(word)), context))?;
            }
        }
        drop(words);
        self.words = Default::default();
        for marker in markers.numbers() {
            self.may_have_gaps = true;
            self.numbers.iter_mut().filter(|value| *value == marker).for_each(|value| *value = f64::NAN);
        }
        Ok(())
    }

    /// Settles the numbers unless some cell is a word.
    pub fn settle_numbers_if_possible(&mut self, context: Context) -> Result<(), Error> {
        let is_word = |word| !context.markers.is_missing_number(word) && Spelling::of(word).is_none();
        if self.words.iter().any(|(_, word)| is_word(word)) {
            return Ok(());
        }
        self.settle_numbers(context)
    }

    /// The mark for this column's styled numbers, if anything shows it.
    fn decimal_mark(
        &self,
        spellings: impl Iterator<Item = Spelling>,
        notation: Notation,
    ) -> Option<DecimalMark> {
        let (mut votes, mut any_ambiguous) = (Votes::default(), false);
        for spelling in spellings {
            votes.add(spelling);
            any_ambiguous |= spelling.is_ambiguous();
        }
        let has_plain_fraction = self.numbers.iter().any(|value| value.fract().abs() > 0.0);
        match notation {
            Notation::Stated(mark) => Some(mark),
            Notation::Observed(mark) if has_plain_fraction || any_ambiguous => Some(mark),
            // A column may differ from its file, so long as it agrees with itself.
            Notation::Observed(mark) => votes.winner().or(Some(mark)),
            Notation::PointByCustom if has_plain_fraction => Some(DecimalMark::Point),
            Notation::PointByCustom | Notation::Unknown => votes.winner(),
        }
    }

    fn is_header_cell(&self, row: usize, word: &str) -> bool {
        word == self.name || row == 0 && word.starts_with(['(', '['])
    }
}

/// The cell's value, or the problem to report with its text.
fn value_of(spelling: Spelling, mark: Option<DecimalMark>) -> Result<f64, fn(String) -> Problem> {
    if mark.is_none() && spelling.is_ambiguous() {
        return Err(Problem::AmbiguousNumber);
    }
    match spelling.value(mark.unwrap_or(DecimalMark::Point)) {
        Some(value) if value.is_finite() => Ok(value),
        Some(_) => Err(Problem::Infinite),
        None => Err(Problem::MixedNotation),
    }
}
