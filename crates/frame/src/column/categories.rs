//! Reading a column as categories.

use std::hash::Hash;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::{
    cells::{Column, Context, Stored},
    order::alphabetical,
};
use crate::{
    DecimalMark, Error, Problem,
    cell::Spelling,
    names::{Match, NameIndex, tidy},
    resources::filled,
    wording::abridged,
};

/// A column as positions in a list of labels.
#[derive(Clone)]
pub struct Categories {
    pub labels: Vec<String>,
    /// For each row, the position of its label, or NaN if it is missing.
    pub codes: Vec<f64>,
    /// Whether the labels' order was chosen, and so is kept.
    is_ordered: bool,
}

impl Column {
    /// The column's categories. A number is labelled as it was written, if that was kept.
    pub(crate) fn to_categories(&self, context: Context) -> Result<Categories, Error> {
        self.check_readable(context)?;
        let markers = context.markers;
        let mut codes = filled(f64::NAN, self.numbers.len())?;
        let mut labels = HashMap::default();
        let mut code_of = |row, label: &str| {
            if label.contains(char::REPLACEMENT_CHARACTER) {
                // Different categories may have been decoded to the same text.
                return Err(self.error_at(row, Problem::Encoding, context));
            }
            let (label, next) = (tidy(label), labels.len());
            let is_missing = label.is_empty() || markers.is_added(&label);
            Ok(if is_missing { f64::NAN } else { *labels.entry(label).or_insert(next) as f64 })
        };
        let is_ordered = matches!(self.stored, Stored::Codes { is_ordered: true, .. });
        if let Stored::Codes { labels, is_ordered: true } = &self.stored {
            labels.iter().try_for_each(|label| code_of(0, label).map(drop))?;
        }
        let is_marker = |value: &f64| self.stored == Stored::Numbers && markers.numbers().contains(value);
        let spelled = self.spellings.iter().filter(|&(row, _)| !is_marker(&self.numbers[row]));
        encode(spelled, &mut codes, &mut code_of)?;
        let numbers = self.numbers.iter().enumerate();
        let numbers = numbers.filter(|&(row, value)| {
            !value.is_nan() && !is_marker(value) && self.spellings.get(row).is_none()
        });
        // Adding zero makes −0 into 0.
        let numbers = numbers.map(|(row, value)| (row, (value + 0.0).to_bits()));
        encode(numbers, &mut codes, |row, bits| code_of(row, &self.label(f64::from_bits(bits))))?;
        encode(self.words.iter(), &mut codes, |row, word| {
            if markers.is_missing(word) { Ok(f64::NAN) } else { code_of(row, word) }
        })?;

        let mut labels: Vec<_> = labels.into_iter().collect();
        labels.sort_unstable_by_key(|&(_, code)| code);
        let labels = labels.into_iter().map(|(label, _)| label).collect();
        Ok(Categories { labels, codes, is_ordered })
    }

    /// For each row, the position of its category among `levels`: NaN if it is missing, and infinite if
    /// it is not among them.
    pub(crate) fn codes_among(&self, levels: &[String], context: Context) -> Result<Vec<f64>, Error> {
        let by_name = NameIndex::new(levels.iter().map(String::as_str));
        // A spreadsheet turns 01 into 1, and another file may have the other decimal mark.
        let mark = context.notation.mark().unwrap_or(DecimalMark::Point);
        let value_key = |label, mark| value_of(label, mark).map_or(String::new(), |value| value.to_string());
        let values: Vec<_> = levels.iter().map(|level| value_key(level, DecimalMark::Point)).collect();
        let by_value = NameIndex::new(values.iter().map(String::as_str));
        let are_numbers = values.iter().all(|value| !value.is_empty());

        let markers = &context.markers.without(levels);
        let Categories { labels, mut codes, .. } = self.to_categories(Context { markers, ..context })?;
        let known =
            labels.iter().map(|label| match (by_name.find(label), by_value.find(&value_key(label, mark))) {
                (Match::One(level), _) | (_, Match::One(level)) => level as f64,
                _ if are_numbers && markers.is_missing_number(label) => f64::NAN,
                _ => f64::INFINITY,
            });
        recode(&mut codes, &known.collect::<Vec<_>>());
        Ok(codes)
    }
}

impl Categories {
    /// The positions of the labels that the `kept` rows have.
    pub fn used(&self, kept: &[bool]) -> Vec<usize> {
        let mut is_used = vec![false; self.labels.len()];
        for (&code, _) in self.codes.iter().zip(kept).filter(|&(code, &kept)| kept && !code.is_nan()) {
            is_used[code as usize] = true;
        }
        (0..self.labels.len()).filter(|&code| is_used[code]).collect()
    }

    /// Keeps the labels that the `kept` rows have, in sorted order unless they came with an order.
    pub fn sort_and_prune(&mut self, kept: &[bool]) {
        let mut order = self.used(kept);
        if !self.is_ordered {
            let values: Vec<_> =
                self.labels.iter().map(|label| value_of(label, DecimalMark::Point)).collect();
            order.sort_by_cached_key(|&code| alphabetical(&self.labels[code]));
            if order.iter().all(|&code| values[code].is_some()) {
                let value = |code: usize| values[code].unwrap_or_default();
                order.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
            }
        }
        let mut new_codes = vec![f64::NAN; self.labels.len()];
        for (position, &code) in order.iter().enumerate() {
            new_codes[code] = position as f64;
        }
        recode(&mut self.codes, &new_codes);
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

fn recode(codes: &mut [f64], new_codes: &[f64]) {
    codes.iter_mut().filter(|code| !code.is_nan()).for_each(|code| *code = new_codes[*code as usize]);
}
