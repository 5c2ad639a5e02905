//! Counts and lists in sentences.

use collinear_core::Dependency;

use crate::{Cell, number};

/// How many names a sentence lists.
const LISTED: usize = 8;
/// The most terms of an equation that a reader can take in.
pub(super) const EQUATION_TERMS: usize = 12;

/// `1 row`, `1,200 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number::count(count as u64), if count == 1 { "" } else { "s" })
}

/// `a, b and c`, or the first few and how many others.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    listed_with(names, "and")
}

/// The same with another word before the last name, such as `or`.
pub fn listed_with(names: &[impl AsRef<str>], conjunction: &str) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names[..] {
        [] => String::new(),
        [only] => only.to_owned(),
        _ if names.len() > LISTED + 1 => {
            format!("{} {conjunction} {} others", names[..LISTED].join(", "), names.len() - LISTED)
        }
        [ref most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// A dependency's equation, or a summary of a long one.
pub(super) fn equation(dependency: &Dependency, terms: &[String]) -> String {
    match dependency.terms.len() {
        ..=EQUATION_TERMS => dependency.equation(terms),
        count => format!("{} is a combination of {count} other predictors", terms[dependency.column]),
    }
}

/// The level of an interval, which must not be rounded to a whole number: `95%`, `99.9%`.
pub(super) fn level(share: f64) -> String {
    number::compact(100.0 * share, 8) + "%"
}

/// A p-value, to three digits.
pub(super) fn p_value(p: f64) -> String {
    if p < 2e-16 { "<2e-16".into() } else { number::significant(p, 3) }
}

/// The same in a table, with its significance code.
pub(super) fn starred(p: f64) -> Cell {
    let stars = [0.05, 0.01, 0.001].into_iter().filter(|&limit| p < limit).count();
    Cell::shown_as(p, p_value(p)).mark("*".repeat(stars))
}
