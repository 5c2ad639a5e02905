//! How far the cosine estimator falls short where predictors trend.
//!
//! A slowly moving predictor fits the slow part of the errors, so the residuals lack just the part
//! that its standard error needs. Under AR(1) errors with covariance Σ, and with M = I − QQ', both the
//! true variance and the estimator's expected value have closed forms, and so has their ratio.

use faer::{Mat, MatRef};

use crate::numeric::linalg::product;
use crate::numeric::vectors::dot;

/// The estimator is left as published while it falls short by less than this, as it does for any series.
const TOLERATED: f64 = 1.2;
const MOST_CORRELATION: f64 = 0.99;

/// The factor by which to raise the variance of each coefficient. The rows of `q`, `residuals` and the
/// columns of `waves` are in time order, and each row of `directions` is a coefficient's row of W.
pub(super) fn shortfalls(
    q: MatRef<'_, f64>,
    residuals: &[f64],
    waves: MatRef<'_, f64>,
    directions: MatRef<'_, f64>,
) -> Vec<f64> {
    let rho = correlation(q, residuals);
    let influences = product(q, directions.transpose());
    let shortfall = |j: usize| {
        let influence = influences.col_as_slice(j);
        let probes = Mat::from_fn(q.nrows(), waves.nrows(), |t, wave| influence[t] * waves[(wave, t)]);
        let left = &probes - product(q, product(q.transpose(), probes.as_ref()).as_ref());
        let variance = |v: &[f64]| dot(v, &covary(rho, v));
        let expected = 2.0 * (0..waves.nrows()).map(|wave| variance(left.col_as_slice(wave))).sum::<f64>()
            / waves.nrows() as f64;
        if expected > 0.0 { (variance(influence) / expected / TOLERATED).max(1.0) } else { 1.0 }
    };
    (0..directions.nrows()).map(shortfall).collect()
}

/// The ρ under which residuals would be expected to have their observed correlation with the next:
/// tr(AMΣM)/tr(MΣ), where A averages each period's two neighbours.
fn correlation(q: MatRef<'_, f64>, residuals: &[f64]) -> f64 {
    let (n, q) = (q.nrows(), q.to_owned());
    let observed = dot(residuals, &residuals[1..]) / dot(residuals, residuals);
    let at = |t: usize, k: usize| if t < n { q[(t, k)] } else { 0.0 };
    let neighbours = Mat::from_fn(n, q.ncols(), |t, k| (at(t.wrapping_sub(1), k) + at(t + 1, k)) / 2.0);
    let inner = product(q.transpose(), neighbours.as_ref());
    let expected = |rho: f64| {
        let (mut above, mut below) = ((n - 1) as f64 * rho, n as f64);
        for k in 0..q.ncols() {
            let spread = covary(rho, q.col_as_slice(k));
            above -= 2.0 * dot(neighbours.col_as_slice(k), &spread);
            above += (0..q.ncols()).map(|l| inner[(k, l)] * dot(q.col_as_slice(l), &spread)).sum::<f64>();
            below -= dot(q.col_as_slice(k), &spread);
        }
        above / below
    };
    let (mut low, mut high) = (0.0, MOST_CORRELATION);
    for _ in 0..12 {
        let middle = f64::midpoint(low, high);
        *(if expected(middle) < observed { &mut low } else { &mut high }) = middle;
    }
    low
}

/// Σv, where Σ has ρ^|s − t| in row s and column t.
fn covary(rho: f64, v: &[f64]) -> Vec<f64> {
    let (mut result, mut earlier, mut later) = (v.to_vec(), 0.0, 0.0);
    for (t, back) in (0..v.len()).zip((0..v.len()).rev()) {
        result[t] += earlier;
        result[back] += later;
        (earlier, later) = (rho * (earlier + v[t]), rho * (later + v[back]));
    }
    result
}
