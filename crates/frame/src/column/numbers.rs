//! Reading a column as numbers.

use super::cells::{Column, Context, Stored};
use crate::{
    DecimalMark, Error, Problem,
    cell::{Notation, Spelling, Votes},
    wording::abridged,
};

/// How many of a column's numbers have a percent sign and how many do not, and the row of the first of each.
///
/// Beside 15%, a bare 20 could be either 20% or 2000%. Zero is the same both ways, and is not counted.
#[derive(Clone, Copy, Default)]
pub struct Percentages {
    pub signed: Option<(usize, usize)>,
    pub bare: Option<(usize, usize)>,
}

impl Column {
    /// Moves the cells that are styled numbers in among the plain ones, and makes missing values NaN.
    ///
    /// Any other cell is an error. Returns whether the numbers were percentages.
    pub(crate) fn settle_numbers(&mut self, context: Context) -> Result<bool, Error> {
        self.check_readable(context)?;
        if self.stored != Stored::Numbers
            && let Some(row) = self.numbers.iter().position(|value| !value.is_nan())
        {
            return Err(self.error_at(row, self.not_numeric(&self.written(row)), context));
        }
        let markers = context.markers;
        let words = self.words.iter().filter(|(_, word)| !markers.is_missing_number(word));
        let mut is_percentages = false;
        if words.clone().next().is_some() {
            if words.clone().any(|(_, word)| word.contains(['%', '％'])) {
                let Percentages { signed, bare } = self.percentages(context);
                if let Some((_, row)) = signed.zip(bare).map(|(signed, bare)| signed.min(bare)) {
                    return Err(self.error_at(
                        row,
                        Problem::MixedPercentages(abridged(&self.written(row))),
                        context,
                    ));
                }
                is_percentages = signed.is_some();
            }
            let mark =
                self.decimal_mark(words.clone().filter_map(|(_, word)| Spelling::of(word)), context.notation);
            for (row, word) in words.clone() {
                let value = match Spelling::of(word) {
                    None if self.is_header_cell(row, word) => Err(Problem::SecondHeader as fn(_) -> _),
                    None => Err(Problem::NotANumber as _),
                    Some(spelling) => value_of(spelling, mark),
                };
                self.numbers[row] =
                    value.map_err(|problem| self.error_at(row, problem(abridged(word)), context))?;
            }
        }
        drop(words);
        (self.words, self.spellings) = Default::default();
        for marker in markers.numbers() {
            self.may_have_gaps = true;
            self.numbers.iter_mut().filter(|value| *value == marker).for_each(|value| *value = f64::NAN);
        }
        // Only typed cells can be infinite by now.
        if self.may_have_gaps
            && let Some(row) = self.numbers.iter().position(|value| value.is_infinite())
        {
            return Err(self.error_at(row, Problem::Infinite(self.written(row)), context));
        }
        Ok(is_percentages)
    }

    /// Why a column that has this `cell` cannot serve as numbers.
    pub(crate) fn not_numeric(&self, cell: &str) -> Problem {
        match self.stored {
            Stored::Codes { .. } if Spelling::of(cell).is_some() => {
                Problem::StoredAsCategories(abridged(cell))
            }
            _ => Problem::NotNumeric(abridged(cell)),
        }
    }

    pub(crate) fn percentages(&self, context: Context) -> Percentages {
        let markers = context.markers;
        let plain = self.numbers.iter().enumerate().map(|(row, &value)| (row, value, false));
        let styled = self.words.iter().filter(|(_, word)| !markers.is_missing_number(word)).filter_map(
            |(row, word)| {
                let spelling = Spelling::of(word)?;
                Some((row, spelling.value_preferring(DecimalMark::Point)?, spelling.is_percentage))
            },
        );
        let mut found = Percentages::default();
        for (row, value, has_sign) in plain.chain(styled) {
            if value.abs() > 0.0 && !markers.numbers().contains(&value) {
                let (count, first) =
                    if has_sign { &mut found.signed } else { &mut found.bare }.get_or_insert((0, row));
                (*count, *first) = (*count + 1, row.min(*first));
            }
        }
        found
    }

    /// Whether some cell is text that is neither a number nor a marker.
    pub(crate) fn has_text(&self, context: Context) -> bool {
        self.words
            .iter()
            .any(|(_, word)| !context.markers.is_missing_number(word) && Spelling::of(word).is_none())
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
            Notation::Typed => votes.winner().or_else(|| {
                let could_have_thousands = self.words.iter().any(|(_, word)| word.contains(','))
                    || self
                        .numbers
                        .iter()
                        .any(|value| value.fract() == 0.0 && (10.0..1000.0).contains(&value.abs()));
                (!could_have_thousands).then_some(DecimalMark::Point)
            }),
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
