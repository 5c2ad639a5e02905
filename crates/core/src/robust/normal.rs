//! Weighted normal equations, for columns that are already well conditioned.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::numeric::vectors::{dot, subtract_multiple};
use crate::simd;

/// A pivot below this share of its diagonal entry is not trusted, and is raised to it.
pub(super) const LEAST_PIVOT: f64 = 1e-12;
/// Rows that are weighted at a time.
const BLOCK: usize = 256;
/// Operations from which the sums are split, always into the same parts.
const LARGE: usize = 1 << 22;
const PARTS: usize = 8;

/// L, where X'WX = LL'.
#[derive(Clone, Debug, Default)]
pub(super) struct Normal {
    size: usize,
    root: Vec<f64>,
    /// The share of each column's squared length that the earlier ones leave.
    pub pivots: Vec<f64>,
    block: Vec<f64>,
}

impl Normal {
    pub fn factor(&mut self, x: MatRef<'_, f64>, weights: &[f64]) {
        let (rows, size) = x.shape();
        self.size = size;
        self.root.clear();
        self.root.resize(size * size, 0.0);
        if rows * size * size < LARGE || rows < PARTS * size {
            add_products(x, weights, 0..rows, &mut self.block, &mut self.root);
        } else {
            let part = |part: usize| {
                let mut sums = vec![0.0; size * size];
                add_products(
                    x,
                    weights,
                    part * rows / PARTS..(part + 1) * rows / PARTS,
                    &mut Vec::new(),
                    &mut sums,
                );
                sums
            };
            let parts: Vec<_> = (0..PARTS).into_par_iter().map(part).collect();
            parts.iter().for_each(|part| subtract_multiple(&mut self.root, -1.0, part));
        }
        self.pivots.clear();
        simd!(for j in 0..size {
            let (earlier, column) = self.root[..(j + 1) * size].split_at_mut(j * size);
            column[..j].fill(0.0);
            let (diagonal, column) = (column[j], &mut column[j..]);
            for earlier in earlier.chunks_exact(size) {
                let multiple = earlier[j];
                column.iter_mut().zip(&earlier[j..]).for_each(|(value, other)| *value -= multiple * other);
            }
            column[0] = if diagonal == 0.0 { 1.0 } else { column[0].abs().max(LEAST_PIVOT * diagonal) };
            self.pivots.push(if diagonal == 0.0 { 0.0 } else { column[0] / diagonal });
            let scale = column[0].sqrt().recip();
            column.iter_mut().for_each(|value| *value *= scale);
        });
    }

    pub fn root(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.root, self.size, self.size)
    }

    /// Replaces v by (X'WX)⁻¹v.
    pub fn solve(&self, v: &mut [f64]) {
        let column = |j: usize| &self.root[j * self.size..][j..self.size];
        for j in 0..self.size {
            v[j] /= column(j)[0];
            let (done, rest) = v.split_at_mut(j + 1);
            subtract_multiple(rest, done[j], &column(j)[1..]);
        }
        for j in (0..self.size).rev() {
            v[j] = (v[j] - dot(&column(j)[1..], &v[j + 1..])) / column(j)[0];
        }
    }
}

fn add_products(
    x: MatRef<'_, f64>,
    weights: &[f64],
    rows: Range<usize>,
    block: &mut Vec<f64>,
    sums: &mut [f64],
) {
    let size = x.ncols();
    for start in rows.clone().step_by(BLOCK) {
        let rows = start..rows.end.min(start + BLOCK);
        let (x, weights) = (x.get(rows.clone(), ..), &weights[rows]);
        block.resize(weights.len() * size, 0.0);
        simd!(for (weighted, column) in block.chunks_exact_mut(weights.len()).zip(x.col_iter()) {
            let column = column.try_as_col_major().expect("the basis is stored by columns").as_slice();
            for ((weighted, x), weight) in weighted.iter_mut().zip(column).zip(weights) {
                *weighted = weight * x;
            }
        });
        let weighted = MatRef::from_column_major_slice(block, weights.len(), size);
        let sums = MatMut::from_column_major_slice_mut(sums, size, size);
        matmul(sums, Accum::Add, weighted.transpose(), x, 1.0, Par::Seq);
    }
}
