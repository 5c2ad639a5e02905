//! Least squares of each of some columns on the others, all from one Cholesky factor.
//!
//! With P the inverse of the cross-products and u = Pz for a row z, column j has the residual
//! uⱼ/Pⱼⱼ, and the row has the leverage z'u − uⱼ²/Pⱼⱼ among the other columns.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, Par};

use super::tail::sum_of;
use super::unmask::{Model, Residuals};
use crate::numeric::linalg::apply;
use crate::numeric::tiled::cholesky;
use crate::numeric::vectors::dot;
use crate::simd;

/// Added to the correlations' diagonal, so that exact relations and empty levels need no care.
const RIDGE: f64 = 1e-10;
/// A predictor is judged by the others only if they explain half of its variance.
const LEAST_VIF: f64 = 2.0;
/// Among so few rows, the bad ones can hide that they do.
const FEW_ROWS: usize = 100;
/// The shares of a standard deviation below which residuals are rounding.
const PREDICTOR_FLOOR: f64 = 1e-3;
const RESPONSE_FLOOR: f64 = 1e-6;

pub(super) struct Block<'a> {
    /// The sheet's columns, near unit scale.
    pub values: &'a Mat<f64>,
    /// The columns of the model.
    pub columns: Vec<usize>,
    /// The places among them of those that are judged.
    pub judged: Vec<usize>,
    pub response: Option<usize>,
    pub weights: Option<&'a [f64]>,
}

/// The block's columns, and the matrix that makes them uncorrelated.
pub(super) struct Whitening {
    pub means: Vec<f64>,
    /// The lengths of the centred columns.
    pub lengths: Vec<f64>,
    /// L⁻¹, where LL' is their correlation matrix.
    pub inverse_root: Mat<f64>,
    /// The columns, centred, weighted and divided by their lengths.
    z: Mat<f64>,
    /// Each row's leverage from the intercept.
    shares: Vec<f64>,
}

impl Block<'_> {
    /// Whether it has a column to judge, and another to judge it by.
    pub fn has_pattern(&self) -> bool {
        self.columns.len() > 1 && !self.judged.is_empty()
    }

    pub fn whiten(&self, aside: &[bool]) -> Option<Whitening> {
        let (rows, width) = (self.values.nrows(), self.columns.len());
        let weights = self.weights.map_or_else(|| vec![1.0; rows], <[f64]>::to_vec);
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let kept: Vec<f64> =
            weights.iter().zip(aside).map(|(&it, &aside)| if aside { 0.0 } else { it }).collect();
        let total = sum_of(&kept, |weight| weight);
        let (mut z, mut means, mut lengths) = (Mat::zeros(rows, width), Vec::new(), Vec::new());
        for (place, &j) in self.columns.iter().enumerate() {
            let (column, values) = (z.col_as_slice_mut(place), self.values.col_as_slice(j));
            let mean = dot(values, &kept) / total;
            simd!(for ((cell, value), root) in column.iter_mut().zip(values).zip(&roots) {
                *cell = (value - mean) * root;
            });
            means.push(mean);
        }
        // The rows aside are lifted out while the cross-products are summed.
        let absent: Vec<usize> = (0..rows).filter(|&row| aside[row]).collect();
        let lifted = Mat::from_fn(absent.len(), width, |i, j| std::mem::take(&mut z[(absent[i], j)]));
        let mut gram = Mat::zeros(width, width);
        let (full, lower) = (BlockStructure::Rectangular, BlockStructure::TriangularLower);
        triangular::matmul(&mut gram, lower, Accum::Replace, z.transpose(), full, &z, full, 1.0, Par::Seq);
        absent.iter().zip(lifted.row_iter()).for_each(|(&row, values)| z.row_mut(row).copy_from(values));
        for j in 0..width {
            let length = if gram[(j, j)] > 1e-20 * total { gram[(j, j)].sqrt() } else { total.sqrt() };
            let scale = length.recip();
            simd!(z.col_as_slice_mut(j).iter_mut().for_each(|value| *value *= scale));
            lengths.push(length);
        }
        for j in 0..width {
            (j..width).for_each(|i| gram[(i, j)] /= lengths[i] * lengths[j]);
            gram[(j, j)] += RIDGE;
        }
        let mut inverse_root = Mat::zeros(width, width);
        invert_lower_triangular(inverse_root.as_mut(), cholesky(gram.as_mut())?, Par::Seq);
        Some(Whitening {
            means,
            lengths,
            inverse_root,
            z,
            shares: weights.iter().map(|it| it / total).collect(),
        })
    }
}

impl Model for Block<'_> {
    fn coefficients(&self) -> usize {
        self.columns.len()
    }

    fn residuals(&self, aside: &[bool]) -> Vec<Residuals> {
        let Some(Whitening { means, lengths, inverse_root, z, shares }) = self.whiten(aside) else {
            return Vec::new();
        };
        let precision = |place: usize| inverse_root.col(place).squared_norm_l2();
        let is_response = |place: usize| Some(self.columns[place]) == self.response;
        let is_predictable = |place: usize| is_response(place) || precision(place) >= LEAST_VIF;
        let judged: Vec<usize> =
            self.judged.iter().copied().filter(|&it| z.nrows() <= FEW_ROWS || is_predictable(it)).collect();
        if judged.is_empty() {
            return Vec::new();
        }
        let (rows, width) = z.shape();
        let (full, upper) = (BlockStructure::Rectangular, BlockStructure::TriangularUpper);
        let (mut white, mut u) = (Mat::zeros(rows, width), Mat::zeros(rows, judged.len()));
        triangular::matmul(
            &mut white,
            full,
            Accum::Replace,
            &z,
            full,
            inverse_root.transpose(),
            upper,
            1.0,
            Par::Seq,
        );
        let chosen = Mat::from_fn(width, judged.len(), |i, k| inverse_root[(i, judged[k])]);
        matmul(&mut u, Accum::Replace, &white, &chosen, 1.0, Par::Seq);
        let mut distances = shares;
        for j in 0..width {
            simd!(for (sum, value) in distances.iter_mut().zip(white.col_as_slice(j)) {
                *sum += value * value;
            });
        }
        let of_column = |(k, &place): (usize, &usize)| {
            let (variance, u) = (precision(place).recip(), u.col_as_slice(k));
            let (mut errors, mut scores, mut odds) = (vec![0.0; rows], vec![0.0; rows], vec![0.0; rows]);
            let (u, distances, aside, length) =
                (&u[..rows], &distances[..rows], &aside[..rows], lengths[place]);
            let outputs = (&mut errors[..rows], &mut scores[..rows], &mut odds[..rows]);
            simd!(for i in 0..rows {
                let leverage = (distances[i] - u[i] * u[i] * variance).max(0.0);
                let stretch = if aside[i] { 1.0 } else { (1.0 - leverage).max(1e-12).recip() };
                let (error, odds) = (u[i] * variance * stretch * length, leverage * stretch);
                (outputs.0[i], outputs.2[i]) = (error, odds);
                outputs.1[i] = if odds < 1e6 { error / (1.0 + odds).sqrt() } else { 0.0 };
            });
            let (mut slopes, mut intercept) = (Vec::new(), 0.0);
            if is_response(place) {
                slopes = apply(inverse_root.transpose(), inverse_root.col_as_slice(place));
                slopes.iter_mut().zip(&lengths).for_each(|(slope, own)| *slope *= -variance * length / own);
                intercept = -dot(&slopes, &means);
            }
            errors
                .iter_mut()
                .zip(self.weights.unwrap_or_default())
                .for_each(|(it, weight)| *it /= weight.sqrt());
            let floor = if is_response(place) { RESPONSE_FLOOR } else { PREDICTOR_FLOOR } * lengths[place]
                / (rows as f64).sqrt();
            Residuals {
                column: self.columns[place],
                errors,
                scores,
                odds,
                slopes,
                intercept,
                floor,
                is_predictable: is_predictable(place),
            }
        };
        judged.iter().enumerate().map(of_column).collect()
    }
}
