//! Filling a matrix from the variables' values, and freeing each after its last use.

use faer::{ColRef, Mat};

use super::recipe::Part;
use crate::{
    Error, Problem, limits,
    resources::{discard, expect_to_fill, filled},
};

/// The matrix whose `columns` are products of the variables' `values`, each of length `rows`.
///
/// A category's value is the position of its level. Where a product overflows, it is NaN, and
/// `on_overflow` is told its row and column.
pub fn build(
    columns: &[Vec<Part>],
    mut values: Vec<Vec<f64>>,
    rows: usize,
    mut on_overflow: impl FnMut(usize, usize) -> Result<(), Error>,
) -> Result<Mat<f64>, Error> {
    if columns.len().saturating_sub(values.len()).saturating_mul(rows) > limits::ADDED_CELLS {
        return Err(Problem::ModelTooLarge.into());
    }
    let mut uses_left = vec![0_usize; values.len()];
    columns.iter().flatten().for_each(|part| uses_left[part.variable] += 1);

    // Memory reserved but not yet written costs nothing, so the matrix grows as the values shrink.
    let mut x = Mat::new();
    x.try_reserve(rows, columns.len()).map_err(|_| Problem::OutOfMemory)?;
    x.resize_with(rows, 0, |_, _| 0.0);
    expect_to_fill(x.as_ptr(), rows * columns.len());
    let mut product = Vec::new();
    for (position, parts) in columns.iter().enumerate() {
        if let [Part { variable, level: None }] = parts[..] {
            x.push_col(ColRef::from_slice(&values[variable]));
        } else {
            if product.is_empty() {
                product = filled(1.0, rows)?;
            }
            multiply(parts, &values, &mut product);
            for (row, value) in product.iter_mut().enumerate().filter(|(_, value)| !value.is_finite()) {
                *value = f64::NAN;
                on_overflow(row, position)?;
            }
            x.push_col(ColRef::from_slice(&product));
        }
        for part in parts {
            uses_left[part.variable] -= 1;
            if uses_left[part.variable] == 0 {
                discard(std::mem::take(&mut values[part.variable]));
            }
        }
    }
    Ok(x)
}

fn multiply(parts: &[Part], values: &[Vec<f64>], product: &mut [f64]) {
    product.fill(1.0);
    for part in parts {
        let pairs = product.iter_mut().zip(&values[part.variable]);
        match part.level.map(|level| level as f64) {
            None => pairs.for_each(|(product, value)| *product *= value),
            Some(level) => pairs.for_each(|(product, &code)| *product *= f64::from(code == level)),
        }
    }
}

/// Clears `is_complete` in the rows where `values` is not finite, and counts them.
pub fn mark_gaps(values: &[f64], is_complete: &mut [bool]) -> usize {
    let gaps = values.iter().zip(is_complete).filter(|(value, _)| !value.is_finite());
    gaps.map(|(_, is_complete)| *is_complete = false).count()
}
