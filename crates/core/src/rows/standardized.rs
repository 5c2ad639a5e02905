//! Passes over Z in working precision, with no copy of X.

use std::borrow::Cow;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::data::Rows;
use super::panels::{Observations, Reading, gather, gather_transposed};
use super::scales::Scales;
use crate::numeric::chunks::{GRAIN, blocks, map_chunks};
use crate::numeric::sums::{Gram, Sums};
use crate::numeric::vectors::{add_vectors, contiguous, mapped_dot, subtract_multiple, warm};
use crate::simd;

/// Z and y: the caller's rows centred, scaled, and multiplied by the roots of their weights.
#[derive(Clone, Copy)]
pub(crate) struct Standardized<'r, 'a> {
    pub rows: &'r Rows<'a>,
    pub scales: &'r Scales,
}

impl<'r> Standardized<'r, '_> {
    pub fn height(&self) -> usize {
        self.scales.rows
    }

    pub fn width(&self) -> usize {
        self.scales.width()
    }

    /// These rows of a response, centred and weighted; exactly 0 if it is constant.
    pub fn response(&self, response: usize, rows: Range<usize>) -> Vec<f64> {
        let column = &self.scales.responses[response];
        let varies = f64::from(column.length > 0.0);
        let mut values: Vec<f64> =
            self.rows.y(response)[rows.clone()].iter().map(|&y| column.centre(y) * varies).collect();
        self.weigh(rows, &mut values);
        values
    }

    /// These rows and columns of Z, written into `buffer`.
    pub fn block<'b>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        buffer: &'b mut Mat<f64>,
    ) -> MatRef<'b, f64> {
        if buffer.nrows() < rows.len() || buffer.ncols() < columns.len() {
            *buffer = Mat::zeros(rows.len(), columns.len());
        }
        if columns.len() == self.width() {
            warm(self.rows.x().subrows(rows.start, rows.len()));
        }
        let mut scratch = Vec::new();
        simd!(for (slot, j) in columns.clone().enumerate() {
            let (column, out) = (self.scales.columns[j], buffer.col_as_slice_mut(slot));
            for (z, &value) in out.iter_mut().zip(self.raw(j, rows.clone(), &mut scratch)) {
                *z = column.centre(value) * column.scale;
            }
            self.weigh(rows.clone(), out);
        });
        buffer.submatrix(0, 0, rows.len(), columns.len())
    }

    /// Calls `visit(rows, block, results)` on cache-sized blocks of Z's rows. Consecutive blocks
    /// share their `results`, since many small vectors among large ones would fragment the heap.
    pub fn fold_blocks(
        &self,
        visit: impl Fn(Range<usize>, MatRef<'_, f64>, &mut Vec<f64>) + Sync,
    ) -> Vec<Vec<f64>> {
        let block_rows = ((1 << 15) / self.width().max(1)).clamp(256, 2048) / 16 * 16;
        map_chunks(self.height(), 8 * self.work(), |rows| {
            let (mut buffer, mut results) = (Mat::new(), Vec::new());
            for rows in blocks(rows, block_rows) {
                visit(rows.clone(), self.block(rows, 0..self.width(), &mut buffer), &mut results);
            }
            results
        })
    }

    /// Z·v.
    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let part = |rows: Range<usize>, columns: Range<usize>| {
            let mut sums = vec![0.0; rows.len()];
            match self.row_major() {
                Some(x) => {
                    let [means, rests, multiples] = self.side_by_side(columns.clone(), |j| v[j]);
                    let mut centred = vec![0.0; columns.len()];
                    simd!(for (sum, row) in sums.iter_mut().zip(rows) {
                        let values =
                            x.row(row).as_slice()[columns.clone()].iter().zip(means.iter().zip(&rests));
                        centred
                            .iter_mut()
                            .zip(values)
                            .for_each(|(out, (x, (mean, rest)))| *out = (x - mean) - rest);
                        *sum = mapped_dot(&centred, &multiples, |x| x);
                    });
                }
                None => {
                    let mut scratch = Vec::new();
                    simd!(for block in blocks(rows.clone(), 1024) {
                        for j in columns.clone() {
                            let (column, sums) =
                                (self.scales.columns[j], &mut sums[block.start - rows.start..]);
                            let multiple = v[j] * column.scale;
                            for (sum, &x) in sums.iter_mut().zip(self.raw(j, block.clone(), &mut scratch)) {
                                *sum += column.centre(x) * multiple;
                            }
                        }
                    });
                }
            }
            sums
        };
        let mut sums = match self.splits_by_column() {
            true => add_vectors(map_chunks(self.width(), self.work(), |j| part(0..self.height(), j))),
            false => map_chunks(self.height(), self.work(), |i| part(i, 0..self.width())).concat(),
        };
        self.weigh(0..self.height(), &mut sums);
        sums
    }

    /// y − Z·`slopes`.
    pub fn residuals(&self, response: usize, slopes: &[f64]) -> Vec<f64> {
        let mut residuals = self.response(response, 0..self.height());
        subtract_multiple(&mut residuals, 1.0, &self.times(slopes));
        residuals
    }

    /// Z'·u.
    pub fn transpose_times(&self, u: &[f64]) -> Vec<f64> {
        let mut u = Cow::from(u);
        if self.rows.roots().is_some() {
            self.weigh(0..self.height(), u.to_mut());
        }
        let part = |rows: Range<usize>, columns: Range<usize>| {
            let mut sums = vec![0.0; columns.len()];
            match self.row_major() {
                Some(x) => {
                    let [means, rests, scales] = self.side_by_side(columns.clone(), |_| 1.0);
                    let (mut partial, count) = (sums.clone(), sums.len());
                    // Summing a block at a time keeps the error that of a short sum.
                    for block in blocks(rows, 256) {
                        simd!(for row in block {
                            let (values, u) = (&x.row(row).as_slice()[columns.start..][..count], u[row]);
                            let (means, rests, scales, partial) =
                                (&means[..count], &rests[..count], &scales[..count], &mut partial[..count]);
                            for j in 0..count {
                                partial[j] += ((values[j] - means[j]) - rests[j]) * scales[j] * u;
                            }
                        });
                        subtract_multiple(&mut sums, -1.0, &partial);
                        partial.fill(0.0);
                    }
                }
                None => {
                    let mut scratch = Vec::new();
                    simd!(for block in blocks(rows, 1024) {
                        for (sum, j) in sums.iter_mut().zip(columns.clone()) {
                            let (column, x) =
                                (self.scales.columns[j], self.raw(j, block.clone(), &mut scratch));
                            *sum += mapped_dot(x, &u[block.clone()], |x| column.centre(x) * column.scale);
                        }
                    });
                }
            }
            sums
        };
        match self.splits_by_column() {
            true => map_chunks(self.width(), self.work(), |j| part(0..self.height(), j)).concat(),
            false => add_vectors(map_chunks(self.height(), self.work(), |i| part(i, 0..self.width()))),
        }
    }

    /// `rows`·Z', for wide data.
    pub fn overlaps(&self, rows: MatRef<'_, f64>) -> Mat<f64> {
        let (mut sums, mut buffer) = (Mat::zeros(rows.nrows(), self.height()), Mat::new());
        for columns in blocks(0..self.width(), 256) {
            let block = self.block(0..self.height(), columns.clone(), &mut buffer);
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
        let grain = GRAIN.div_ceil(16 * self.height() * a.ncols().max(1));
        bands.into_par_iter().with_min_len(grain).for_each_init(Mat::new, |buffer, (columns, band)| {
            matmul(
                band,
                Accum::Replace,
                self.block(0..self.height(), columns, buffer).transpose(),
                a,
                1.0,
                Par::Seq,
            );
        });
        result
    }

    /// The cross-products of Z's columns and then of the responses, in working precision.
    pub fn column_products(&self) -> Gram {
        let readings: Vec<_> =
            self.scales.columns.iter().chain(&self.scales.responses).map(Reading::standardized).collect();
        Gram::over(readings.len(), self.height(), None, |first, rows, panel| {
            gather(self.rows, self.rows.roots(), &readings, first, &Observations::Run(rows), panel);
        })
    }

    /// ZZ'.
    pub fn row_products<const EXACT: bool>(&self) -> Sums<EXACT> {
        Sums::over(self.height(), self.width(), None, |first, columns, panel| {
            gather_transposed(self.rows, first, &self.scales.columns[columns], panel);
        })
    }

    /// Multiplies values that belong to these rows by the roots of their weights.
    #[inline(always)]
    fn weigh(&self, rows: Range<usize>, values: &mut [f64]) {
        if let Some(roots) = self.rows.roots() {
            values.iter_mut().zip(&roots[rows]).for_each(|(value, root)| *value *= root);
        }
    }

    /// Part of the stored column behind Z's column `j`.
    #[inline(always)]
    fn raw<'s>(&'s self, j: usize, rows: Range<usize>, scratch: &'s mut Vec<f64>) -> &'s [f64] {
        contiguous(self.rows.x().col(self.scales.columns[j].index).subrows(rows.start, rows.len()), scratch)
    }

    /// X, if its rows are contiguous, long enough to read one at a time, and all in Z.
    fn row_major(&self) -> Option<MatRef<'r, f64, usize, usize, isize, faer::ContiguousFwd>> {
        self.rows.x().try_as_row_major().filter(|_| self.scales.constants.is_empty() && self.width() >= 48)
    }

    /// These columns' means, the rests of those, and their scales times `factor(j)`.
    fn side_by_side(&self, columns: Range<usize>, factor: impl Fn(usize) -> f64) -> [Vec<f64>; 3] {
        let all = &self.scales.columns;
        [
            columns.clone().map(|j| all[j].mean).collect(),
            columns.clone().map(|j| all[j].mean_rest).collect(),
            columns.map(|j| all[j].scale * factor(j)).collect(),
        ]
    }

    fn work(&self) -> usize {
        self.height() * self.width()
    }

    fn splits_by_column(&self) -> bool {
        self.height() < 8 * self.width() && (self.row_major().is_none() || self.height() < 64)
    }
}
