//! The analyst's figures.

mod bad_rows;
mod fits;
mod predictors;
mod tuning;

pub use bad_rows::bad_rows;
pub use fits::{Effect, coefficients, errors, residuals};
pub use predictors::{correlations, scree, vifs};
pub use tuning::{ridge_trace, validation};

/// With more predictors than this, a figure shows them along a line and not by name.
const NAMED: usize = 30;

/// Up to `most` positions out of `count`, evenly spread, with both ends.
fn spread(count: usize, most: usize) -> Vec<usize> {
    if count <= most {
        (0..count).collect()
    } else {
        (0..most).map(|i| i * (count - 1) / (most - 1)).collect()
    }
}

/// An axis label and a place on it for each term: its wavelength or the like, if the names are one
/// prefix and a rising or falling number, and otherwise its position.
fn along_spectrum(terms: &[String]) -> (String, Vec<f64>) {
    let prefix =
        terms.first().map_or("", |term| &term[..term.find(|c: char| c.is_ascii_digit()).unwrap_or(0)]);
    let numbers: Option<Vec<f64>> =
        terms.iter().map(|term| term.strip_prefix(prefix)?.parse().ok()).collect();
    match numbers.filter(|it| it.is_sorted_by(|a, b| a < b) || it.is_sorted_by(|a, b| a > b)) {
        Some(numbers) => (format!("Predictor, {} to {}", terms[0], terms[terms.len() - 1]), numbers),
        None => ("Predictor, by position".into(), (1..=terms.len()).map(|j| j as f64).collect()),
    }
}
