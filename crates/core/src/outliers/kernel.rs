//! Ridge regression of the response, for when the rows are too few for least squares.
//!
//! It takes y to have the covariance ZZ' + k/w, with k chosen by likelihood. With Q the inverse of
//! that, row i has the leave-one-out error (Qy)ᵢ/Qᵢᵢ, whose variance is 1/Qᵢᵢ.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Col, Mat, MatRef, Par};

use super::unmask::{Model, Residuals};
use crate::numeric::linalg::apply;
use crate::numeric::tiled::cholesky;
use crate::numeric::vectors::dot;

/// The variance allowed to the intercept, where a row of Z has a mean square length of 1.
const INTERCEPT: f64 = 10.0;
/// The powers of ten that are tried for k.
const PENALTIES: std::ops::RangeInclusive<i32> = -8..=2;

pub(super) struct Kernel {
    products: Mat<f64>,
    column: usize,
    y: Vec<f64>,
    noise: Vec<f64>,
}

impl Kernel {
    /// From `values` whose last column is the response.
    pub fn new(values: MatRef<'_, f64>, weights: Vec<f64>) -> Self {
        let (rows, column) = (values.nrows(), values.ncols() - 1);
        let (z, mut lower) = (values.subcols(0, column), Mat::zeros(rows, rows));
        let (full, triangle) = (BlockStructure::Rectangular, BlockStructure::TriangularLower);
        triangular::matmul(&mut lower, triangle, Accum::Replace, z, full, z.transpose(), full, 1.0, Par::Seq);
        let usual = (lower.diagonal().column_vector().sum() / rows as f64).max(f64::MIN_POSITIVE);
        Self {
            products: Mat::from_fn(rows, rows, |a, b| lower[(a.max(b), a.min(b))] / usual + INTERCEPT),
            column,
            y: values.col(column).iter().copied().collect(),
            noise: weights.into_iter().map(f64::recip).collect(),
        }
    }

    /// −2·log-likelihood of the `kept` rows, and the Cholesky factor of their covariance.
    fn factor(&self, kept: &[usize], y: &Col<f64>, k: f64) -> Option<(f64, f64, Mat<f64>)> {
        let mut root = Mat::from_fn(kept.len(), kept.len(), |a, b| self.products[(kept[a], kept[b])]);
        kept.iter().enumerate().for_each(|(a, &row)| root[(a, a)] += k * self.noise[row]);
        let mut white = y.clone();
        solve_lower_triangular_in_place(cholesky(root.as_mut())?, white.as_mat_mut(), Par::Seq);
        let determinant: f64 = (0..kept.len()).map(|a| 2.0 * root[(a, a)].ln()).sum();
        Some(((kept.len() - 1) as f64 * white.squared_norm_l2().ln() + determinant, k, root))
    }
}

impl Model for Kernel {
    fn coefficients(&self) -> usize {
        2
    }

    fn residuals(&self, aside: &[bool]) -> Vec<Residuals> {
        let rows = self.y.len();
        let kept: Vec<usize> = (0..rows).filter(|&row| !aside[row]).collect();
        let mean = kept.iter().map(|&row| self.y[row]).sum::<f64>() / kept.len() as f64;
        let y = Col::from_fn(kept.len(), |a| self.y[kept[a]] - mean);
        let fits = PENALTIES.filter_map(|power| self.factor(&kept, &y, 10f64.powi(power)));
        let Some((_, k, root)) = fits.min_by(|a, b| a.0.total_cmp(&b.0)) else { return Vec::new() };
        let mut inverse = Mat::zeros(kept.len(), kept.len());
        invert_lower_triangular(inverse.as_mut(), root.as_ref(), Par::Seq);
        let white: Vec<f64> = apply(inverse.as_ref(), &y.iter().copied().collect::<Vec<_>>());
        let (mut errors, mut scores) = (vec![0.0; rows], vec![0.0; rows]);
        for row in 0..rows {
            let (error, variance) = match kept.binary_search(&row) {
                Ok(a) => {
                    let variance = inverse.col(a).squared_norm_l2().recip();
                    (dot(inverse.col_as_slice(a), &white) * variance, variance)
                }
                Err(_) => {
                    let overlaps: Vec<f64> = kept.iter().map(|&other| self.products[(other, row)]).collect();
                    let overlaps = apply(inverse.as_ref(), &overlaps);
                    let unknown = (self.products[(row, row)] - dot(&overlaps, &overlaps)).max(0.0);
                    (self.y[row] - mean - dot(&overlaps, &white), unknown + k * self.noise[row])
                }
            };
            (errors[row], scores[row]) = (error, error / variance.sqrt());
        }
        vec![Residuals {
            column: self.column,
            errors,
            scores,
            odds: vec![0.0; rows],
            floor: 1e-3,
            is_predictable: true,
            ..Residuals::default()
        }]
    }
}
