//! Telling identifiers and times from measurements.
//!
//! A row number, a dose and a year can hold the same values, so the column's name has to speak too.

use foldhash::{HashMap, HashSet};

use super::calendar;

const DATES: &[&str] = &["date", "timestamp", "datetime", "datum", "fecha"];
/// Besides the [`DATES`].
const TIMES: &[&str] = &[
    "year", "yr", "time", "period", "quarter", "qtr", "month", "week", "day", "wave", "jahr", "année",
    "annee", "año", "ano", "anno",
];
const AMOUNTS: &[&str] = &["dose", "conc", "concentration", "level", "age", "temp", "temperature", "count"];
/// As a name's last word, these mean an identifier whatever its values.
const IDENTIFIERS: &[&str] = &["id", "uid", "uuid", "guid", "identifier"];
/// As a whole name, or before one of [`NUMBERINGS`], these mean an identifier if its values fit.
const THINGS: &[&str] = &[
    "order",
    "index",
    "idx",
    "row",
    "rownames",
    "obs",
    "observation",
    "record",
    "case",
    "serial",
    "key",
    "run",
    "plot",
    "label",
    "code",
    "s",
    "sl",
    "sr",
];
/// The same, and the number of one of these is no quantity even if there are few of them.
const SUBJECTS: &[&str] = &["sample", "specimen", "subject", "patient", "participant", "respondent"];
const NUMBERINGS: &[&str] =
    &["no", "nr", "num", "number", "code", "order", "index", "name", "names", "label"];

/// The response may well be constant within fewer groups than this, as an ordinary effect.
const FEWEST_GROUPS: usize = 6;
/// With this many different values, a column that is named like a label is one.
const MANY_LABELS: usize = 12;

/// A name's words in lower case, as split by symbols and by a capital after a small letter.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_small) = (String::new(), false);
    for c in name.chars() {
        if after_small && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        after_small = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn mentions(name: &str, known: &[&str]) -> bool {
    words(name).iter().any(|word| known.contains(&word.as_str()))
}

pub fn is_named_like_time(name: &str) -> bool {
    name.eq_ignore_ascii_case("t") || mentions(name, TIMES) || mentions(name, DATES)
}

/// Whether `numbers` are dates in a spreadsheet's days, in seconds since 1970 or as `20201231`, by their name and size.
pub fn are_dates(name: &str, mut numbers: impl Iterator<Item = f64> + Clone) -> bool {
    let is_named = match words(name).as_slice() {
        // Sales to date are an amount.
        [.., before, _] if before == "to" => false,
        [.., last] => DATES.contains(&last.as_str()),
        [] => false,
    };
    // From 1954 to 2064, and from 1985 to 2065.
    let spans = [2e4..6e4, 5e8..3e9];
    is_named
        && (spans.iter().any(|span| numbers.clone().all(|number| span.contains(&number)))
            || numbers.all(|number| calendar::days(number).is_some()))
}

/// How surely a name means an identifier.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Naming {
    No,
    /// As `lipid` and `custid` do.
    EndsInId,
    /// As `Order`, `sample no` and `PID` do.
    Likely,
    /// As `ID` and `patient_id` do.
    Surely,
}

pub fn naming(name: &str) -> Naming {
    let words = words(name);
    let is_thing = |word| THINGS.contains(&word) || SUBJECTS.contains(&word);
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [.., last] | [last, _] if IDENTIFIERS.contains(&last) => Naming::Surely,
        [] if name == "#" => Naming::Likely,
        [word] if word.len() > 1 && (is_thing(word) || ["no", "nr"].contains(&word)) => Naming::Likely,
        [thing, number] if is_thing(thing) && NUMBERINGS.contains(&number) => Naming::Likely,
        [word] if word.len() == 3 && word.ends_with("id") && !["bid", "aid", "mid"].contains(&word) => {
            Naming::Likely
        }
        [word] if word.ends_with("id") => Naming::EndsInId,
        _ => Naming::No,
    }
}

/// Unlike `fract`, this needs no call to the maths library.
pub fn is_whole(value: f64) -> bool {
    value as i64 as f64 == value
}

/// Whether a column of `numbers`, whose first are whole, identifies rows or samples.
pub fn numbers_identify(name: &str, numbers: &[f64], response: Option<&[f64]>) -> bool {
    let naming = naming(name);
    let present = || numbers.iter().copied().filter(|value| !value.is_nan());
    let span = |count| {
        present().take(count).fold(0.0, f64::max) - present().take(count).fold(f64::INFINITY, f64::min)
    };
    let distinct = |most| {
        let mut seen = HashSet::default();
        present().filter(|value| seen.insert(value.to_bits())).take(most).count()
    };
    let is_distinct = || present().is_sorted_by(|a, b| a < b) || distinct(usize::MAX) == present().count();
    let labels_samples = |is_dense: bool| {
        let groups = response.and_then(|response| groups_of_one_response(numbers.iter().copied(), response));
        groups.is_some_and(|groups| {
            !is_dense || span(numbers.len()) < 1.25 * groups.len() as f64 && !is_line(&groups)
        })
    };
    let identifies = match naming {
        Naming::Surely => true,
        _ if is_named_like_time(name) || mentions(name, AMOUNTS) => false,
        Naming::Likely => {
            let many = if mentions(name, SUBJECTS) { FEWEST_GROUPS } else { MANY_LABELS };
            distinct(many) == many || is_distinct() || labels_samples(false)
        }
        Naming::EndsInId if span(numbers.len()) + 1.0 == numbers.len() as f64 && is_distinct() => true,
        // With no name to go by, labels show by counting through the samples, and by repeating.
        _ => span(64) < numbers.len() as f64 && !present().is_sorted_by(|a, b| a < b) && labels_samples(true),
    };
    identifies && present().all(is_whole)
}

/// Whether a column of categories, with these `codes` and so many `levels`, identifies rows or samples.
pub fn categories_identify(
    name: &str,
    codes: &[Option<u32>],
    levels: usize,
    response: Option<&[f64]>,
) -> bool {
    let rows = codes.iter().flatten().count();
    let labels = codes.iter().map(|code| code.map_or(f64::NAN, f64::from));
    let rows_in_a_level = rows as f64 / levels as f64;
    levels >= MANY_LABELS && rows_in_a_level < if naming(name) >= Naming::Likely { 10.0 } else { 1.5 }
        || response.is_some_and(|response| groups_of_one_response(labels, response).is_some())
}

/// Each label with its response, if there are many groups and the response varies only between them.
fn groups_of_one_response(labels: impl Iterator<Item = f64>, response: &[f64]) -> Option<Vec<(f64, f64)>> {
    let (mut groups, mut repeats, mut misfits) = (HashMap::default(), 0, 0);
    for (label, &y) in labels.zip(response).filter(|(label, y)| !label.is_nan() && !y.is_nan()) {
        let count = groups.len();
        misfits += usize::from(*groups.entry(label.to_bits()).or_insert(y) != y);
        repeats += usize::from(groups.len() == count);
        // A few rows may be mistyped. Leaving early keeps ordinary columns cheap.
        if misfits > 3 + repeats / 20 {
            return None;
        }
    }
    // A response that is nearly always the same is constant within any groups.
    let mut counts: HashMap<u64, usize> = HashMap::default();
    groups.values().for_each(|y| *counts.entry(y.to_bits()).or_default() += 1);
    let varies = counts.into_values().all(|count| 4 * count <= 3 * groups.len());
    let holds =
        varies && groups.len() >= FEWEST_GROUPS && 2 * repeats >= groups.len() && 20 * misfits <= repeats;
    let mut groups: Vec<_> = groups.into_iter().map(|(label, y)| (f64::from_bits(label), y)).collect();
    groups.sort_by(|a, b| a.0.total_cmp(&b.0));
    holds.then_some(groups)
}

/// Whether the response is a straight line in the label, as a standard's is in its step of dilution.
fn is_line(groups: &[(f64, f64)]) -> bool {
    let slope = |pair: &[(f64, f64)]| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0);
    groups.windows(2).all(|pair| (slope(pair) - slope(groups)).abs() <= 1e-6 * slope(groups).abs())
}
