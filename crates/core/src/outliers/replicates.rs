//! Rows that repeat each other. They go astray together, and would pass for independent evidence.

use super::search::{Search, unit};

/// Among more rows than this, the degrees of freedom are ample with or without the copies.
const MOST_ROWS: usize = 400;
/// The squared distance within which two rows are copies, as a share of the usual one,
const CLOSE: f64 = 0.005;
/// and the same if they share their response.
const CLOSE_IF_TIED: f64 = 0.1;

/// For each row of the sheet, the first row that it repeats, or itself. `None` if few are copies.
pub(super) fn originals(search: &Search) -> Option<Vec<usize>> {
    let (sheet, profiles) = (&search.sheet, &search.profiles);
    if sheet.rows() > MOST_ROWS || profiles.is_empty() {
        return None;
    }
    let square = |j: usize, a: usize, b: usize| {
        ((sheet.column(j)[a] - sheet.column(j)[b]) / unit(&profiles[j])).powi(2)
    };
    let is_copy = |a: usize, b: usize| {
        let share = match sheet.response().map(|j| square(j, a, b)) {
            Some(0.0) => CLOSE_IF_TIED,
            Some(square) if square > CLOSE => return false,
            _ => CLOSE,
        };
        let mut left = 2.0 * share * sheet.predictors as f64;
        (0..sheet.predictors).all(|j| {
            left -= square(j, a, b);
            left > 0.0
        })
    };
    let (mut firsts, mut originals) = (Vec::new(), Vec::new());
    for row in 0..sheet.rows() {
        let original = firsts.iter().copied().find(|&first| is_copy(first, row)).unwrap_or(row);
        firsts.extend((original == row).then_some(row));
        originals.push(original);
    }
    (firsts.len() > 3 && 4 * firsts.len() <= 3 * sheet.rows()).then_some(originals)
}
