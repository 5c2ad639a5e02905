//! Passes over Z in working precision. Work is split by size alone and merged in order, so no
//! result depends on the number of threads.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::Standardized;
use super::summary::Combine;
use super::sums::SHARED;
use crate::simd;
use crate::spectral::{Pack, Real};

/// Operations below which a second thread costs more than it saves.
const GRAIN: usize = 1 << 17;
const MAX_CHUNKS: usize = 32;

/// Applies `task` to consecutive parts of `0..length`, in parallel if `work` warrants it.
pub(crate) fn map_chunks<R: Send>(
    length: usize,
    work: usize,
    task: impl Fn(Range<usize>) -> R + Sync,
) -> Vec<R> {
    split(length, (work / GRAIN).min(MAX_CHUNKS), task)
}

/// As [`map_chunks`], for tasks that each fill some `side` × `side` `matrices`.
pub(super) fn map_square_chunks<R: Send>(
    length: usize,
    side: usize,
    matrices: usize,
    task: impl Fn(Range<usize>) -> R + Sync,
) -> Vec<R> {
    let affordable =
        (length / (8 * side * matrices).max(1)).clamp(1 + usize::from(side < SHARED), MAX_CHUNKS);
    split(length, (length * side * side.max(8) / (8 * GRAIN)).min(affordable), task)
}

fn split<R: Send>(length: usize, chunks: usize, task: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    let chunks = 1 << chunks.min(length).max(1).ilog2();
    if chunks == 1 {
        return vec![task(0..length)];
    }
    (0..chunks).into_par_iter().map(|i| task(i * length / chunks..(i + 1) * length / chunks)).collect()
}

/// Consecutive parts of `range`, each at most `size` long.
pub(super) fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// Brings a row-major block into cache in the order that it is stored, which memory serves
/// several times faster than the strides in which it is then read.
pub(super) fn warm(block: MatRef<'_, f64>) {
    const PER_LINE: usize = 8;
    if let Some(block) = block.try_as_row_major() {
        let lines = block.row_iter().flat_map(|row| row.as_slice().iter().step_by(PER_LINE));
        std::hint::black_box(lines.fold(0, |bits, value| bits | value.to_bits()));
    }
}

/// Σ f(aᵢ)·bᵢ, summed in sixteen lanes.
#[inline(always)]
fn mapped_dot(a: &[f64], b: &[f64], f: impl Fn(f64) -> f64 + Copy) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks(), b[..length].as_chunks());
    let mut sums = Pack::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sums += Pack(a).map(f) * Pack(b);
    }
    let mut sum = Combine::Sum.across(sums);
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum += f(a) * b;
    }
    sum
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    simd!(mapped_dot(a, b, |a| a))
}

/// target −= multiple·source.
pub(crate) fn subtract_multiple(target: &mut [f64], multiple: f64, source: &[f64]) {
    simd!(for (target, &source) in target.iter_mut().zip(source) {
        *target -= multiple * source;
    });
}

fn add_vectors(parts: Vec<Vec<f64>>) -> Vec<f64> {
    let add = |mut sum: Vec<f64>, part: Vec<f64>| {
        subtract_multiple(&mut sum, -1.0, &part);
        sum
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

impl Standardized<'_> {
    /// Rows per block, so that a block of Z stays in cache.
    fn block_rows(&self) -> usize {
        ((1 << 15) / self.width().max(1)).clamp(256, 2048) / 8 * 8
    }

    fn work(&self) -> usize {
        self.rows() * self.width()
    }

    /// Calls `visit(rows, block, results)` on cache-sized blocks of Z's rows. Consecutive blocks
    /// share their `results`, since many small vectors among large ones would fragment the heap.
    pub fn fold_blocks(
        &self,
        visit: impl Fn(Range<usize>, MatRef<'_, f64>, &mut Vec<f64>) + Sync,
    ) -> Vec<Vec<f64>> {
        map_chunks(self.rows(), 8 * self.work(), |rows| {
            let (mut buffer, mut results) = (Mat::new(), Vec::new());
            for rows in blocks(rows, self.block_rows()) {
                visit(rows.clone(), self.block(rows, 0..self.width(), &mut buffer), &mut results);
            }
            results
        })
    }

    /// Z·v.
    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let part = |rows: Range<usize>, columns: Range<usize>| {
            let (mut sums, mut scratch) = (vec![0.0; rows.len()], Vec::new());
            simd!(for block in blocks(rows.clone(), 1024) {
                for j in columns.clone() {
                    let (column, sums) = (self.columns[j], &mut sums[block.start - rows.start..]);
                    let multiple = v[j] * column.weight;
                    for (sum, &x) in sums.iter_mut().zip(self.raw(j, block.clone(), &mut scratch)) {
                        *sum += column.centre(x) * multiple;
                    }
                }
            });
            sums
        };
        match self.splits_by_column() {
            true => add_vectors(map_chunks(self.width(), self.work(), |j| part(0..self.rows(), j))),
            false => map_chunks(self.rows(), self.work(), |i| part(i, 0..self.width())).concat(),
        }
    }

    /// y − Z·`slopes`.
    pub fn residuals(&self, slopes: &[f64]) -> Vec<f64> {
        let mut residuals = self.centred_response(0..self.rows());
        subtract_multiple(&mut residuals, 1.0, &self.times(slopes));
        residuals
    }

    /// Z'·u.
    pub fn transpose_times(&self, u: &[f64]) -> Vec<f64> {
        let part = |rows: Range<usize>, columns: Range<usize>| {
            let (mut sums, mut scratch) = (vec![0.0; columns.len()], Vec::new());
            simd!(for block in blocks(rows, 1024) {
                for (sum, j) in sums.iter_mut().zip(columns.clone()) {
                    let (column, x) = (self.columns[j], self.raw(j, block.clone(), &mut scratch));
                    *sum += mapped_dot(x, &u[block.clone()], |x| column.centre(x) * column.weight);
                }
            });
            sums
        };
        match self.splits_by_column() {
            true => map_chunks(self.width(), self.work(), |j| part(0..self.rows(), j)).concat(),
            false => add_vectors(map_chunks(self.rows(), self.work(), |i| part(i, 0..self.width()))),
        }
    }

    fn splits_by_column(&self) -> bool {
        self.rows() < 8 * self.width()
    }

    /// `rows`·Z', for wide data.
    pub fn overlaps(&self, rows: MatRef<'_, f64>) -> Mat<f64> {
        let (mut sums, mut buffer) = (Mat::zeros(rows.nrows(), self.rows()), Mat::new());
        for columns in blocks(0..self.width(), 256) {
            let block = self.block(0..self.rows(), columns.clone(), &mut buffer);
            matmul(&mut sums, Accum::Add, rows.get(.., columns), block.transpose(), 1.0, Par::Seq);
        }
        sums
    }

    /// Z'·A, for wide data.
    pub fn transpose_times_matrix(&self, a: MatRef<'_, f64>) -> Mat<f64> {
        if a.ncols() == 1 {
            let column = self.transpose_times(&a.col(0).iter().copied().collect::<Vec<_>>());
            return Mat::from_fn(self.width(), 1, |j, _| column[j]);
        }
        let mut result = Mat::zeros(self.width(), a.ncols());
        let (mut rest, mut bands) = (result.as_mut(), Vec::new());
        for columns in blocks(0..self.width(), 256) {
            let band;
            (band, rest) = rest.split_at_row_mut(columns.len());
            bands.push((columns, band));
        }
        let grain = GRAIN.div_ceil(16 * self.rows() * a.ncols().max(1));
        bands.into_par_iter().with_min_len(grain).for_each_init(Mat::new, |buffer, (columns, band)| {
            matmul(
                band,
                Accum::Replace,
                self.block(0..self.rows(), columns, buffer).transpose(),
                a,
                1.0,
                Par::Seq,
            );
        });
        result
    }
}
