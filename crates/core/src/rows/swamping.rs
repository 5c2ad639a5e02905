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
    // Ordinary columns are let go at their first pair of unequal neighbours but two.
    let small = (column.greatest - column.least) / SWAMPING * 100.0;
    let steps = evenly(values.nrows() - 1, 16).map(|row| (values[row + 1] - values[row]).abs());
    steps.filter(|&step| step > 0.0).take(5).find(|&step| step < small)?;

    let mut deviations: Vec<f64> = values.iter().copied().collect();
    let median = quantile(&mut deviations, 0.5);
    deviations.iter_mut().for_each(|value| *value = (*value - median).abs());
    let limit = SWAMPING * quantile(&mut deviations, 0.75);
    let far: Vec<usize> = (0..values.nrows()).filter(|&row| (values[row] - median).abs() > limit).collect();
    // A long tail, such as a high power's, has values all the way out.
    let stands_apart = deviations.iter().all(|&deviation| deviation > limit || deviation < 1e-4 * limit);
    (limit > 0.0 && stands_apart && !far.is_empty()).then_some(far)
}
