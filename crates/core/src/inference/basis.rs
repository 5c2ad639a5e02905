//! Sums over the rows of Q, the orthonormal basis of the model's columns, which is never stored.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::numeric::linalg::product;
use crate::numeric::vectors::{add_vectors, subtract_multiple};
use crate::rows::Standardized;
use crate::solver::Factor;

/// The rows of Q that are made at a time, when they are picked from all over the table.
pub(super) const BATCH: usize = 512;

/// Q = Z·`from_z`, plus the roots of the weights times `from_one` in its first column.
pub(super) struct Basis<'r, 'a> {
    z: Standardized<'r, 'a>,
    from_z: Mat<f64>,
    from_one: f64,
}

impl<'r, 'a> Basis<'r, 'a> {
    pub fn new(z: Standardized<'r, 'a>, factor: &Factor) -> Self {
        let from_z = Mat::from_fn(z.width(), factor.root.ncols(), |j, k| {
            factor.root[(j + 1, k)] / z.scales.columns[j].scale
        });
        Self { z, from_z, from_one: z.scales.intercept_leverage().sqrt() }
    }

    pub fn width(&self) -> usize {
        self.from_z.ncols()
    }

    pub fn residual_df(&self) -> f64 {
        (self.z.height() - self.width()) as f64
    }

    /// Each row's leverage, h = q'q.
    pub fn leverages(&self) -> Vec<f64> {
        self.z.fold_blocks(|rows, block, all| all.extend(leverages(&self.of_block(rows, block)))).concat()
    }

    /// These rows of Q.
    pub fn rows(&self, rows: &[usize]) -> Mat<f64> {
        let (x, columns) = (self.z.rows.x(), &self.z.scales.columns);
        let block = Mat::from_fn(rows.len(), columns.len(), |i, j| {
            columns[j].centre(x[(rows[i], columns[j].index)]) * columns[j].scale * self.root(rows[i])
        });
        self.of_block(rows.iter().copied(), block.as_ref())
    }

    /// Σ qq' over these rows.
    pub fn products(&self, rows: &[usize]) -> Mat<f64> {
        let batches = rows.chunks(BATCH).map(|rows| self.rows(rows));
        batches
            .fold(Mat::zeros(self.width(), self.width()), |sum, q| sum + product(q.transpose(), q.as_ref()))
    }

    /// Σ qq'·`weight(row, h)` over all the rows.
    pub fn weighted_products(&self, weight: impl Fn(usize, f64) -> f64 + Sync) -> Mat<f64> {
        let size = self.width();
        let sums = add_vectors(self.z.fold_blocks(|rows, block, sums| {
            let q = self.of_block(rows.clone(), block);
            let weights: Vec<f64> = rows.zip(leverages(&q)).map(|(row, h)| weight(row, h)).collect();
            let mut weighted = q.clone();
            (0..size).for_each(|k| {
                weighted.col_as_slice_mut(k).iter_mut().zip(&weights).for_each(|(q, weight)| *q *= weight)
            });
            let products = product(q.transpose(), weighted.as_ref());
            sums.resize(size * size, 0.0);
            (0..size).for_each(|k| subtract_multiple(&mut sums[k * size..], -1.0, products.col_as_slice(k)));
        }));
        Mat::from_fn(size, size, |i, k| sums[k * size + i])
    }

    /// Σ q·e over each group's rows.
    pub fn sums(&self, groups: &[u32], count: usize, residuals: &[f64]) -> Mat<f64> {
        let mut by_group = Mat::<f64>::zeros(count, self.z.width());
        let columns: Vec<_> = by_group.col_iter_mut().enumerate().collect();
        columns.into_par_iter().with_min_len(1 + 20_000 / residuals.len()).for_each_init(
            Mat::new,
            |buffer, (j, mut sums)| {
                let column = self.z.block(0..residuals.len(), j..j + 1, buffer).col(0);
                groups
                    .iter()
                    .zip(column.iter().zip(residuals))
                    .for_each(|(&group, (z, e))| sums[group as usize] += z * e);
            },
        );
        let mut sums = product(by_group.as_ref(), self.from_z.as_ref());
        for (row, &group) in groups.iter().enumerate().filter(|_| self.from_one > 0.0) {
            sums[(group as usize, 0)] += self.from_one * self.root(row) * residuals[row];
        }
        sums
    }

    /// Q, from the `block` of Z that has these `rows`.
    fn of_block(&self, rows: impl Iterator<Item = usize>, block: MatRef<'_, f64>) -> Mat<f64> {
        let mut q = product(block, self.from_z.as_ref());
        if self.from_one > 0.0 {
            q.col_as_slice_mut(0)
                .iter_mut()
                .zip(rows)
                .for_each(|(q, row)| *q += self.from_one * self.root(row));
        }
        q
    }

    fn root(&self, row: usize) -> f64 {
        self.z.rows.roots().map_or(1.0, |roots| roots[row])
    }
}

/// The rows of each group. Groups count from 0.
pub(super) fn members(groups: &[u32], count: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); count];
    for (row, group) in groups.iter().map(|&group| group as usize).enumerate().filter(|it| is_wanted(it.1)) {
        members[group].push(row);
    }
    members
}

fn leverages(q: &Mat<f64>) -> Vec<f64> {
    let mut leverages = vec![0.0; q.nrows()];
    for k in 0..q.ncols() {
        leverages.iter_mut().zip(q.col_as_slice(k)).for_each(|(h, q)| *h += q * q);
    }
    leverages
}
