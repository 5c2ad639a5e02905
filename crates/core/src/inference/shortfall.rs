//! How far the cosine estimator falls short where predictors trend, or mark a spell of periods.
//!
//! A slowly moving predictor fits the slow part of the errors, so the residuals lack just the part
//! that its standard error needs. Suppose that the periods' means are AR(1) with covariance Σ, and that
//! rows vary independently about them. With M = I − QQ', both the true variance and the estimator's
//! expected value then have closed forms, and so has their ratio.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::basis::{Basis, members};
use crate::numeric::linalg::{apply, product};
use crate::numeric::vectors::dot;

/// The estimator is left as published while it falls short by less than this, as it does for any series.
const TOLERATED: f64 = 1.2;
/// Beyond this, what it sees is rounding.
const HOPELESS: f64 = 1e9;
const MOST_CORRELATION: f64 = 0.99;

/// The factor by which to raise the variance of each coefficient, or NaN if none will do. Each row of
/// `directions` is a coefficient's row of W. `waves` has a column for each of the rows' `periods`.
pub(super) fn shortfalls(
    basis: &Basis<'_, '_>,
    (periods, residuals): (&[u32], &[f64]),
    waves: MatRef<'_, f64>,
    directions: MatRef<'_, f64>,
) -> Vec<f64> {
    let ((cosines, count), width) = (waves.shape(), basis.width());
    let members = members(periods, count, |_| true);
    // A period's sum over the root of its size has the variance of one independent row.
    let scales: Vec<f64> =
        periods.iter().map(|&it| (members[it as usize].len() as f64).sqrt().recip()).collect();
    let q = basis.sums(periods, count, &scales);
    let means: Vec<f64> =
        members.iter().map(|rows| rows.iter().map(|&row| residuals[row] * scales[row]).sum()).collect();
    let errors = Errors::like(&q, &means, dot(residuals, residuals), basis.residual_df());

    // Each period's Σ qq' as a column, and then the sums of those under each wave and under their squares.
    let mut products = Mat::zeros(width * width, count);
    let columns: Vec<_> = products.col_iter_mut().zip(&members).collect();
    columns.into_par_iter().with_min_len(1 + count * 1000 / periods.len()).for_each(|(column, rows)| {
        let own = basis.products(rows);
        column.iter_mut().zip(own.col_iter().flat_map(|it| it.iter())).for_each(|(cell, own)| *cell = *own);
    });
    let waved = product(products.as_ref(), waves.transpose());
    let squares: Vec<f64> = waves.col_iter().map(|column| column.squared_norm_l2()).collect();
    let squared = apply(products.as_ref(), &squares);
    let times = |matrix: &[f64], w: &[f64]| apply(MatRef::from_column_major_slice(matrix, width, width), w);

    let shortfall = |j: usize| {
        let w: Vec<f64> = directions.row(j).iter().copied().collect();
        let influence = apply(q.as_ref(), &w);
        // The estimator squares v'Me, where v is the rows' influence Qw times a wave.
        let mut expected = errors.within * dot(&w, &times(&squared, &w));
        for wave in 0..cosines {
            let fitted = times(waved.col_as_slice(wave), &w);
            let mut left = apply(q.as_ref(), &fitted);
            (0..count).for_each(|t| left[t] = influence[t] * waves[(wave, t)] - left[t]);
            expected += errors.shared(&left) - errors.within * dot(&fitted, &fitted);
        }
        let (expected, actual) =
            (2.0 * expected / cosines as f64, errors.within * dot(&w, &w) + errors.shared(&influence));
        if actual > HOPELESS * expected { f64::NAN } else { (actual / expected / TOLERATED).max(1.0) }
    };
    (0..directions.nrows()).map(shortfall).collect()
}

/// The variance of rows about their period's mean, and that of the means, with their correlation.
struct Errors {
    within: f64,
    between: f64,
    rho: f64,
}

impl Errors {
    /// Those that would be expected to leave residuals with these `means` and this sum of `squares`. The
    /// correlation of each mean with the next would be tr(AMΣM)/tr(MΣM), where A averages two neighbours.
    fn like(q: &Mat<f64>, means: &[f64], squares: f64, residual_df: f64) -> Self {
        let n = q.nrows();
        let at = |t: usize, k: usize| if t < n { q[(t, k)] } else { 0.0 };
        let neighbours = Mat::from_fn(n, q.ncols(), |t, k| (at(t.wrapping_sub(1), k) + at(t + 1, k)) / 2.0);
        // tr(BMΣM) = tr(BΣ) + tr(CΣQ), where C = Q'BQQ' − 2Q'B.
        let [lagged, plain] = [&neighbours, q]
            .map(|moved| product(q.as_ref(), product(q.transpose(), moved.as_ref()).as_ref()) - 2.0 * moved);
        let traces = |rho: f64| {
            (0..q.ncols()).fold(((n - 1) as f64 * rho, n as f64), |(above, below), k| {
                let spread = covary(rho, q.col_as_slice(k));
                (above + dot(lagged.col_as_slice(k), &spread), below + dot(plain.col_as_slice(k), &spread))
            })
        };
        let between_df = n as f64 - q.squared_norm_l2();
        let within_df = residual_df - between_df;
        let within = if within_df > 0.5 { (squares - dot(means, means)).max(0.0) / within_df } else { 0.0 };
        if between_df < 0.5 {
            // Each period has a level of its own.
            return Self { within, between: within, rho: 0.0 };
        }
        let observed = dot(means, &means[1..]) / dot(means, means);
        let (mut low, mut high) = (0.0, MOST_CORRELATION);
        for _ in 0..12 {
            let middle = f64::midpoint(low, high);
            let (above, below) = traces(middle);
            *(if above / below < observed { &mut low } else { &mut high }) = middle;
        }
        Self { within, between: (dot(means, means) / traces(low).1).max(within), rho: low }
    }

    /// What the periods add to the variance of v'e, given the `means` of v.
    fn shared(&self, means: &[f64]) -> f64 {
        self.between * dot(means, &covary(self.rho, means)) - self.within * dot(means, means)
    }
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
