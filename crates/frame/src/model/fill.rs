//! Filling missing values, so that they do not cost their rows.

use crate::{Note, column::Categories};

/// The level that stands for a missing category.
pub const MISSING_LEVEL: &str = "(missing)";

/// The median of the `values` that are present in the `kept` rows.
pub fn median(values: &[f64], kept: &[bool]) -> Option<f64> {
    let present = values.iter().zip(kept).filter(|&(value, &kept)| kept && !value.is_nan());
    let mut present: Vec<f64> = present.map(|(&value, _)| value).collect();
    let count = present.len();
    let (_, &mut lower, above) = present.select_nth_unstable_by(count.checked_sub(1)? / 2, f64::total_cmp);
    Some(if count % 2 == 1 { lower } else { lower.midpoint(above.iter().copied().reduce(f64::min)?) })
}

/// How many of the `kept` rows have no value.
pub fn count_gaps(values: &[f64], kept: &[bool]) -> usize {
    values.iter().zip(kept).filter(|&(value, &kept)| kept && value.is_nan()).count()
}

/// 1 where a value is missing, and 0 elsewhere.
pub fn marks(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| f64::from(value.is_nan())).collect()
}

pub fn fill(values: &mut [f64], with: f64) {
    values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = with);
}

/// Makes the missing cells a level, which is the last unless the data already have one of its name.
pub fn add_missing_level(categories: &mut Categories) {
    let level = categories.labels.iter().position(|label| label == MISSING_LEVEL).unwrap_or_else(|| {
        categories.labels.push(MISSING_LEVEL.into());
        categories.labels.len() - 1
    });
    fill(&mut categories.codes, level as f64);
}

/// The note for columns in which so many values were filled, if any were.
pub fn note(mut counts: Vec<(String, usize)>) -> Option<Note> {
    counts.retain(|&(_, count)| count > 0);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    (!counts.is_empty()).then_some(Note::Filled(counts))
}
