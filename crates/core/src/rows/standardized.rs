//! Z in working precision, with no copy of X: its blocks and its cross-products.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::column::Column;
use super::data::Rows;
use super::panels::{Observations, Reading, gather, gather_transposed};
use super::scales::Scales;
use crate::numeric::cache::warm;
use crate::numeric::chunks::{GRAIN, blocks, map_chunks};
use crate::numeric::sums::{Gram, Sums};
use crate::numeric::vectors::contiguous;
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
        Gram::over(readings.len(), self.height(), self.rows.x(), None, |first, rows, panel| {
            gather(self.rows, self.rows.roots(), &readings, first, &Observations::Run(rows), panel);
        })
    }

    /// The cross-products of Z's columns, a response and 1, for each of some parts of the rows.
    pub fn products_by_part(&self, response: usize, parts: usize, part_of: &[u32]) -> Vec<Gram> {
        let y =
            Column { scale: f64::from(self.scales.tss(response) > 0.0), ..self.scales.responses[response] };
        let columns = self.scales.columns.iter().chain([&y]);
        let readings: Vec<_> = columns.map(Reading::standardized).chain([Reading::ONE]).collect();
        Gram::by_part(readings.len(), (parts, part_of), None, |first, rows, panel| {
            gather(self.rows, self.rows.roots(), &readings, first, &Observations::Listed(rows), panel);
        })
    }

    /// ZZ'.
    pub fn row_products<const EXACT: bool>(&self) -> Sums<EXACT> {
        Sums::over(self.height(), self.width(), self.rows.x().get(..0, ..), None, |first, columns, panel| {
            gather_transposed(self.rows, first, &self.scales.columns[columns], panel);
        })
    }

    /// Multiplies values that belong to these rows by the roots of their weights.
    #[inline(always)]
    pub(super) fn weigh(&self, rows: Range<usize>, values: &mut [f64]) {
        if let Some(roots) = self.rows.roots() {
            values.iter_mut().zip(&roots[rows]).for_each(|(value, root)| *value *= root);
        }
    }

    /// Part of the stored column behind Z's column `j`.
    #[inline(always)]
    pub(super) fn raw<'s>(&'s self, j: usize, rows: Range<usize>, scratch: &'s mut Vec<f64>) -> &'s [f64] {
        contiguous(self.rows.x().col(self.scales.columns[j].index).subrows(rows.start, rows.len()), scratch)
    }

    pub(super) fn work(&self) -> usize {
        self.height() * self.width()
    }
}
