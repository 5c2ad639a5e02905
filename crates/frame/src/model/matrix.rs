//! Filling a matrix from the variables' values, and freeing each after its last use.

use std::{collections::BTreeSet, mem::MaybeUninit, slice};

use faer::Mat;

use super::recipe::Part;
use crate::{
    Error, Problem,
    column::all_finite,
    limits,
    resources::{expect_to_fill, map_each},
};

/// Values are freed after each batch of columns, which bounds the memory held twice.
const BATCHES: usize = 6;
/// A long column is shared among threads in stretches of so many rows.
const STRETCH: usize = 1 << 18;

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
    let (mut x, overflowing) = filled_in_parallel(columns, values, rows)?;
    for position in overflowing {
        for (row, value) in x.col_as_slice_mut(position).iter_mut().enumerate() {
            if !value.is_finite() {
                *value = f64::NAN;
                on_overflow(row, position)?;
            }
        }
    }
    Ok(x)
}

/// The matrix, and the positions of the columns in which a product is not finite.
///
/// Memory reserved but not yet written costs nothing, so the matrix grows as the values shrink.
#[allow(unsafe_code, reason = "faer initialises a matrix on one thread, which doubles the time")]
fn filled_in_parallel(
    columns: &[Vec<Part>],
    mut values: Vec<Vec<f64>>,
    rows: usize,
) -> Result<(Mat<f64>, BTreeSet<usize>), Error> {
    let mut overflowing = BTreeSet::new();
    if rows == 0 || columns.is_empty() {
        return Ok((Mat::zeros(rows, columns.len()), overflowing));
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

    let width = columns.len().div_ceil(BATCHES);
    for (number, (batch, room)) in columns.chunks(width).zip(spare.chunks_mut(width * stride)).enumerate() {
        let stretches = (number * width..).zip(room.chunks_mut(stride)).flat_map(|(position, room)| {
            (0..).step_by(STRETCH).zip(room[..rows].chunks_mut(STRETCH)).map(move |it| (position, it))
        });
        let failures = map_each(stretches.collect(), rows * batch.len(), |(position, (start, room))| {
            let parts = &columns[position];
            let product = multiply(parts, |part| &values[part.variable][start..], room);
            (parts.len() > 1 && !all_finite(product)).then_some(position)
        });
        overflowing.extend(failures.into_iter().flatten());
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
    Ok((x, overflowing))
}

/// Fills `room` with the product of the `parts`, given the `values` of each.
fn multiply<'a, 'b>(
    parts: &[Part],
    values: impl Fn(&Part) -> &'a [f64],
    room: &'b mut [MaybeUninit<f64>],
) -> &'b [f64] {
    let product = room.write_copy_of_slice(&values(&parts[0])[..room.len()]);
    if let Some(level) = parts[0].level.map(|level| level as f64) {
        product.iter_mut().for_each(|code| *code = f64::from(*code == level));
    }
    for part in &parts[1..] {
        let pairs = product.iter_mut().zip(values(part));
        match part.level.map(|level| level as f64) {
            None => pairs.for_each(|(product, value)| *product *= value),
            Some(level) => pairs.for_each(|(product, &code)| *product *= f64::from(code == level)),
        }
    }
    product
}

/// Clears `is_complete` in the rows where `values` is not finite, and counts them.
pub fn mark_gaps(values: &[f64], is_complete: &mut [bool]) -> usize {
    let gaps = values.iter().zip(is_complete).filter(|(value, _)| !value.is_finite());
    gaps.map(|(_, is_complete)| *is_complete = false).count()
}
