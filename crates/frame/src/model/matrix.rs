//! Filling a matrix from the variables' values, and freeing each after its last use.

use std::{mem::MaybeUninit, slice};

use faer::Mat;

use super::recipe::Part;
use crate::{
    Error, Problem, limits,
    resources::{expect_to_fill, map_each},
};

/// Values are freed after each batch of columns, which bounds the memory held twice.
const BATCHES: usize = 6;

/// The matrix whose `columns` are products of the variables' `values`, each of length `rows`.
///
/// A category's value is the position of its level. Where a product overflows, it is NaN, and
/// `on_overflow` is told its row and column.
pub fn build(
    columns: &[Vec<Part>],
    values: Vec<Vec<f64>>,
    rows: usize,
    mut on_overflow: impl FnMut(usize, usize) -> Result<(), Error>,
) -> Result<Mat<f64>, Error> {
    if columns.len().saturating_sub(values.len()).saturating_mul(rows) > limits::ADDED_CELLS {
        return Err(Problem::ModelTooLarge.into());
    }
    let mut x = filled_in_parallel(columns, values, rows)?;
    for position in (0..columns.len()).filter(|&position| !is_bare(&columns[position])) {
        for (row, value) in x.col_as_slice_mut(position).iter_mut().enumerate() {
            if !value.is_finite() {
                *value = f64::NAN;
                on_overflow(row, position)?;
            }
        }
    }
    Ok(x)
}

/// Memory reserved but not yet written costs nothing, so the matrix grows as the values shrink.
#[allow(unsafe_code, reason = "faer initialises a matrix on one thread, which doubles the time")]
fn filled_in_parallel(
    columns: &[Vec<Part>],
    mut values: Vec<Vec<f64>>,
    rows: usize,
) -> Result<Mat<f64>, Error> {
    if rows == 0 || columns.is_empty() {
        return Ok(Mat::zeros(rows, columns.len()));
    }
    let mut uses_left = vec![0_usize; values.len()];
    columns.iter().flatten().for_each(|part| uses_left[part.variable] += 1);

    let mut x = Mat::<f64>::new();
    x.try_reserve(rows, columns.len()).map_err(|_| Problem::OutOfMemory)?;
    let stride = x.col_stride() as usize;
    expect_to_fill(x.as_ptr(), stride * columns.len());
    // SAFETY: `x` has reserved this many columns, `stride` apart, and is not used while they are borrowed.
    let spare = unsafe {
        slice::from_raw_parts_mut(x.as_ptr_mut().cast::<MaybeUninit<f64>>(), stride * columns.len())
    };

    let width = columns.len().div_ceil(BATCHES).next_multiple_of(2);
    for (batch, room) in columns.chunks(width).zip(spare.chunks_mut(width * stride)) {
        map_each(batch.iter().zip(room.chunks_mut(stride)).collect(), rows * batch.len(), |(parts, room)| {
            let column = room[..rows].write_copy_of_slice(&values[parts[0].variable]);
            if !is_bare(parts) {
                multiply(parts, &values, column);
            }
        });
        let mut spent = Vec::new();
        for part in batch.iter().flatten() {
            uses_left[part.variable] -= 1;
            if uses_left[part.variable] == 0 {
                spent.push(std::mem::take(&mut values[part.variable]));
            }
        }
        map_each(spent, rows * batch.len(), drop);
    }
    // SAFETY: the first `rows` entries of every column were written above.
    unsafe { x.set_dims(rows, columns.len()) };
    Ok(x)
}

fn is_bare(parts: &[Part]) -> bool {
    matches!(parts, [Part { level: None, .. }])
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
