//! Refusing rows so far out that the others are lost in their rounding.

use faer::ColRef;

use super::column::Column;
use super::data::Rows;
use super::scales::Scales;
use crate::error::Error;
use crate::numeric::vectors::{evenly, quantile};

/// A value this many times further out than the usual one leaves the others under seven digits.
const SWAMPING: f64 = 1e9;

/// One swamped column is harmless, since it acts as an indicator of its far rows. Two that the
/// same rows swamp look alike to within rounding, and would be called dependent or an exact fit.
pub(crate) fn check_swamping(rows: &Rows<'_>, scales: &Scales) -> Result<(), Error> {
    let (p, mut swamped) = (scales.predictors(), Vec::<(Vec<usize>, usize)>::new());
    for column in scales.columns.iter().chain(&scales.responses) {
        let values = if column.index < p {
            rows.x().col(column.index)
        } else {
            rows.responses().col(column.index - p)
        };
        let Some(far) = far_rows(values, column) else { continue };
        if let Some(&(_, first)) = swamped.iter().find(|(others, first)| *others == far && *first < p) {
            return Err(Error::Swamped { row: far[0], column: first, value: rows.x()[(far[0], first)] });
        }
        swamped.push((far, column.index));
    }
    Ok(())
}

fn far_rows(values: ColRef<'_, f64>, column: &Column) -> Option<Vec<usize>> {
    // In a swamped column most rows are as good as equal, so a few steps between rows let the others go.
    let small = (column.greatest - column.least) * (100.0 / SWAMPING);
    let step = |row: usize| (values[row + 1] - values[row]).abs();
    let mut steps = (0..values.nrows().min(5) - 1).map(step);
    if steps.all(|step| step >= small)
        || !evenly(values.nrows() - 1, 16).map(step).any(|step| 0.0 < step && step < small)
    {
        return None;
    }

    let mut deviations: Vec<f64> = values.iter().copied().collect();
    let median = quantile(&mut deviations, 0.5);
    deviations.iter_mut().for_each(|value| *value = (*value - median).abs());
    let limit = SWAMPING * quantile(&mut deviations, 0.75);
    let far: Vec<usize> = (0..values.nrows()).filter(|&row| (values[row] - median).abs() > limit).collect();
    // A long tail, such as a high power's, has values all the way out.
    let stands_apart = deviations.iter().all(|&deviation| deviation > limit || deviation < 1e-4 * limit);
    (limit > 0.0 && stands_apart && !far.is_empty()).then_some(far)
}
