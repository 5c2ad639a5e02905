//! Whether the residuals' size moves with the fit or with a predictor.

use crate::forecast::chance_of_even_spread;
use crate::numeric::distributions::normal_tail;
use crate::numeric::vectors::{dot, evenly};
use crate::rows::Standardized;
use crate::splits::ranks;

/// The chance that each of the two tests calls an even spread uneven.
const FALSE_ALARM: f64 = 0.01;
/// An unevenness that this many rows do not show changes no standard error by much.
const ROWS: usize = 5000;
const COLUMNS: usize = 100;

pub(super) fn has_uneven_spread(z: Standardized<'_, '_>, fitted: &[f64], residuals: &[f64]) -> bool {
    let rows: Vec<usize> = evenly(z.height(), ROWS).collect();
    let mut pairs: Vec<_> = rows.iter().map(|&row| (fitted[row], residuals[row])).collect();
    if chance_of_even_spread(&mut pairs) < FALSE_ALARM {
        return true;
    }
    // Ranks have no long tail, so the correlations are close to normal even for a skewed predictor.
    let (sizes, _) = ranks(&rows.iter().map(|&row| residuals[row].abs()).collect::<Vec<_>>());
    let sizes = standardised(sizes.into_iter().map(|rank| f64::from(rank).powi(2)).collect());
    let columns = evenly(z.width(), COLUMNS);
    let tests = 2.0 * columns.len() as f64;
    columns.map(|j| z.scales.columns[j]).any(|column| {
        let values = standardised(
            rows.iter().map(|&row| column.centre(z.rows.x()[(row, column.index)]) / column.length).collect(),
        );
        let distances = standardised(values.iter().map(|value| value.abs()).collect());
        let largest = dot(&values, &sizes).abs().max(dot(&distances, &sizes).abs());
        2.0 * normal_tail(largest * (rows.len() as f64).sqrt()) * tests < FALSE_ALARM
    })
}

/// With a mean of 0 and a length of 1; all 0 if they are constant.
fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    let length = dot(&values, &values).sqrt();
    let scale = if length > 1e-9 * mean.abs() * (values.len() as f64).sqrt() { length.recip() } else { 0.0 };
    values.iter_mut().for_each(|value| *value *= scale);
    values
}
