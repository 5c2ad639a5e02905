//! Columns that equal an earlier one, up to their sign and rounding.
//!
//! The lasso fits the same whichever of them it takes, but new rows may tell them apart. So rounding
//! must not be what chooses.

use super::gram::Gram;

/// The rounding in a cross-product, as a share of the largest of its kind.
const ROUNDING: f64 = 5e-14;

/// Writes whether each predictor is such a copy. `order` is scratch.
pub(super) fn find_copies(gram: &impl Gram, order: &mut [usize], is_copy: &mut Vec<bool>) {
    is_copy.clear();
    is_copy.resize(order.len(), false);
    // Wide data compute each product from the rows, and may have thousands of equal responses.
    if gram.wide().is_some() {
        return;
    }
    let size = |j: usize| gram.response()[j].abs();
    order.sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)));
    let tolerance = ROUNDING * order.first().map_or(0.0, |&j| size(j));
    let count = order.len();
    let agree = |i: usize, j: usize, rows: &[usize]| {
        let (mut square, mut own, mut other) = ([0.0], vec![0.0; rows.len()], vec![0.0; rows.len()]);
        gram.column(i, &[i], &mut square);
        gram.column(i, rows, &mut own);
        gram.column(j, rows, &mut other);
        own.iter().zip(other).all(|(own, other)| (own.abs() - other.abs()).abs() <= ROUNDING * square[0])
    };
    // Their own products are quick to compare, but would miss a difference below 10⁻⁷.
    let are_equal = |i: usize, j: usize| agree(i, j, &[i, j]) && agree(i, j, &Vec::from_iter(0..count));
    // Only columns that have the same product with the response can be equal.
    for alike in order.chunk_by_mut(|&a, &b| size(a) - size(b) <= tolerance) {
        alike.sort_unstable();
        for (place, &j) in alike.iter().enumerate().skip(1) {
            is_copy[j] = alike[..place].iter().any(|&i| !is_copy[i] && are_equal(i, j));
        }
    }
}
