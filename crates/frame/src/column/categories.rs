//! Reading a column as categories.

use std::hash::Hash;

use foldhash::HashMap;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{Column, Context};
use crate::{
    DecimalMark, Error, Problem,
    cell::Spelling,
    error::abridged,
    limits,
    names::{Match, NameIndex, suggestions, tidy},
    resources::filled,
};

/// A column as positions in a list of labels.
pub struct Categories {
    pub labels: Vec<String>,
    /// For each row, the position of its label, or NaN if it is missing.
    pub codes: Vec<f64>,
}

impl Column {
    /// The column's categories. A plain number is labelled by its shortest spelling.
    pub fn categories(&self, context: Context) -> Result<Categories, Error> {
        let mut codes = filled(f64::NAN, self.numbers.len())?;
        let mut labels = HashMap::default();
        let mut code_of = |row, label: String| {
            if label.contains(char::REPLACEMENT_CHARACTER) {
                // Different categories may have been decoded to the same text.
                return Err(self.error_at(row, Problem::Encoding, context));
            }
            let next = labels.len();
            match *labels.entry(label).or_insert(next) {
                limits::LEVELS => Err(Problem::TooManyLevels.in_column(&self.name)),
                code => Ok(code as f64),
            }
        };
        let is_present = |value: &f64| !value.is_nan() && !context.markers.numbers().contains(value);
        let numbers = self.numbers.iter().enumerate().filter(|(_, value)| is_present(value));
        // Adding zero makes −0 into 0.
        let numbers = numbers.map(|(row, value)| (row, (value + 0.0).to_bits()));
        encode(numbers, &mut codes, |row, bits| code_of(row, f64::from_bits(bits).to_string()))?;
        encode(self.words.iter(), &mut codes, |row, word| {
            if context.markers.is_missing(word) { Ok(f64::NAN) } else { code_of(row, tidy(word)) }
        })?;

        let mut labels: Vec<_> = labels.into_iter().collect();
        labels.sort_unstable_by_key(|&(_, code)| code);
        let labels = labels.into_iter().map(|(label, _)| label).collect();
        Ok(Categories { labels, codes })
    }

    /// For each row, the position of its category among `levels`, or NaN if it is missing.
    pub fn codes_among(&self, levels: &[String], context: Context) -> Result<Vec<f64>, Error> {
        let by_name = NameIndex::new(levels.iter().map(String::as_str));
        // A spreadsheet turns 01 into 1, and another file may have the other decimal mark.
        let mark = context.notation.mark().unwrap_or(DecimalMark::Point);
        let value_key = |label, mark| value_of(label, mark).map_or(String::new(), |value| value.to_string());
        let values: Vec<_> = levels.iter().map(|level| value_key(level, DecimalMark::Point)).collect();
        let by_value = NameIndex::new(values.iter().map(String::as_str));

        let Categories { labels, mut codes } = self.categories(context)?;
        let known = labels.iter().enumerate().map(|(code, label)| {
            match (by_name.find(label), by_value.find(&value_key(label, mark))) {
                (Match::One(level), _) | (_, Match::One(level)) => Ok(level as f64),
                _ if context.markers.is_missing_number(label)
                    && values.iter().all(|value| !value.is_empty()) =>
                {
                    Ok(f64::NAN)
                }
                _ => Err(code),
            }
        });
        let known: Vec<_> = known.collect();
        for (row, code) in codes.iter_mut().enumerate().filter(|(_, code)| !code.is_nan()) {
            *code = known[*code as usize].map_err(|unseen| {
                let level = abridged(&labels[unseen]);
                let nearest = suggestions(&level, levels.iter().map(String::as_str));
                self.error_at(row, Problem::UnseenLevel { level, nearest }, context)
            })?;
        }
        Ok(codes)
    }
}

impl Categories {
    /// Keeps the labels that the `kept` rows have, in sorted order.
    pub fn sort_and_prune(&mut self, kept: &[bool]) {
        let mut is_used = vec![false; self.labels.len()];
        for (&code, _) in self.codes.iter().zip(kept).filter(|&(_, &kept)| kept) {
            is_used[code as usize] = true;
        }
        let mut order: Vec<_> = (0..self.labels.len()).filter(|&code| is_used[code]).collect();
        let values: Vec<_> = self.labels.iter().map(|label| value_of(label, DecimalMark::Point)).collect();
        order.sort_by_cached_key(|&code| alphabetical(&self.labels[code]));
        if order.iter().all(|&code| values[code].is_some()) {
            let value = |code: usize| values[code].unwrap_or_default();
            order.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        }
        let mut new_codes = vec![f64::NAN; self.labels.len()];
        for (position, &code) in order.iter().enumerate() {
            new_codes[code] = position as f64;
        }
        for code in self.codes.iter_mut().filter(|code| !code.is_nan()) {
            *code = new_codes[*code as usize];
        }
        self.labels = order.iter().map(|&code| self.labels[code].clone()).collect();
    }

    /// Refuses labels such as `Yes`, `yes` and `Yes.`, which may be one category or several.
    pub fn check_spelling(&self) -> Result<(), Problem> {
        let mut seen = HashMap::default();
        for label in &self.labels {
            let key = label.trim_end_matches(['.', ',', ';']).nfkc().collect::<String>().to_lowercase();
            if let Some(earlier) = seen.insert(key, label) {
                return Err(Problem::SimilarLevels(abridged(earlier), abridged(label)));
            }
        }
        Ok(())
    }
}

/// Sets the code of each cell's row, asking `code_of` once for each different cell.
fn encode<T: Copy + Eq + Hash>(
    cells: impl Iterator<Item = (usize, T)>,
    codes: &mut [f64],
    mut code_of: impl FnMut(usize, T) -> Result<f64, Error>,
) -> Result<(), Error> {
    let mut known = HashMap::default();
    for (row, cell) in cells {
        codes[row] = match known.get(&cell) {
            Some(&code) => code,
            None => *known.entry(cell).or_insert(code_of(row, cell)?),
        };
    }
    Ok(())
}

fn value_of(label: &str, mark: DecimalMark) -> Option<f64> {
    Spelling::of(label)?.value_preferring(mark)
}

/// Dictionary order, as in R under an English locale: accents and then case only break ties.
fn alphabetical(label: &str) -> impl Ord + use<> {
    let lower = label.to_lowercase();
    let letters: String = lower.nfd().filter(|&c| !is_combining_mark(c)).collect();
    (letters, lower, std::cmp::Reverse(label.to_owned()))
}
