//! Where the cross-products come from.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::numeric::vectors::dot;

/// The cross-products G and c. Only the columns of G that enter a fit are ever asked for.
pub trait Gram: Sync {
    /// c: each predictor's product with the response.
    fn response(&self) -> &[f64];

    /// Writes G\[`rows[i]`, `column`\] to `entries[i]`.
    fn column(&self, column: usize, rows: &[usize], entries: &mut [f64]);

    /// Z, where G = Z'Z, if there are so many more predictors than rows that it is quicker to work with.
    fn wide(&self) -> Option<&dyn Wide> {
        None
    }
}

/// A matrix Z with few rows and many columns.
pub trait Wide: Sync {
    /// The length of a column.
    fn rows(&self) -> usize;

    /// Adds a column to the end of `values`.
    fn append(&self, column: usize, values: &mut Vec<f64>);

    /// Z'U, with both matrices stored column after column.
    fn transpose_times(&self, u: &[f64], products: &mut Vec<f64>);
}

/// A'B, for matrices of `rows` rows that are stored column after column.
pub(crate) fn cross(a: &[f64], b: &[f64], rows: usize, products: &mut Vec<f64>) {
    const BAND: usize = 256;
    let [a, b] = [a, b].map(|values| MatRef::from_column_major_slice(values, rows, values.len() / rows));
    products.resize(a.ncols() * b.ncols(), 0.0);
    let whole = MatMut::from_column_major_slice_mut(products, a.ncols(), b.ncols());
    let (mut rest, mut bands) = (whole, Vec::new());
    for start in (0..a.ncols()).step_by(BAND) {
        let (size, band);
        size = rest.nrows().min(BAND);
        (band, rest) = rest.split_at_row_mut(size);
        bands.push((a.subcols(start, size), band));
    }
    let grain = (1usize << 20).div_ceil(BAND * rows * b.ncols().max(4));
    let multiply =
        |(a, band): (MatRef<'_, f64>, _)| matmul(band, Accum::Replace, a.transpose(), b, 1.0, Par::Seq);
    bands.into_par_iter().with_min_len(grain).for_each(multiply);
}

/// Whether a problem of this shape gains from [`Gram::wide`].
pub(crate) fn is_wide(rows: usize, predictors: usize) -> bool {
    predictors >= 128.max(rows + rows / 2)
}

/// Cross-products that are held in memory.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    /// Both triangles of G, column after column.
    pub matrix: &'a [f64],
    /// c.
    pub response: &'a [f64],
}

impl Gram for Stored<'_> {
    fn response(&self) -> &[f64] {
        self.response
    }

    fn column(&self, column: usize, rows: &[usize], entries: &mut [f64]) {
        let column = &self.matrix[column * self.response.len()..];
        for (entry, &row) in entries.iter_mut().zip(rows) {
            *entry = column[row];
        }
    }
}

/// G = Z'Z for wide data, computed as it is needed.
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a> {
    /// Z, column after column.
    pub values: &'a [f64],
    /// c.
    pub response: &'a [f64],
}

impl Columns<'_> {
    fn get(&self, column: usize) -> &[f64] {
        &self.values[column * self.rows()..][..self.rows()]
    }
}

impl Wide for Columns<'_> {
    fn rows(&self) -> usize {
        self.values.len() / self.response.len().max(1)
    }

    fn append(&self, column: usize, values: &mut Vec<f64>) {
        values.extend(self.get(column));
    }

    fn transpose_times(&self, u: &[f64], products: &mut Vec<f64>) {
        cross(self.values, u, self.rows(), products);
    }
}

impl Gram for Columns<'_> {
    fn response(&self) -> &[f64] {
        self.response
    }

    fn column(&self, column: usize, rows: &[usize], entries: &mut [f64]) {
        let column = self.get(column);
        for (entry, &row) in entries.iter_mut().zip(rows) {
            *entry = dot(self.get(row), column);
        }
    }

    fn wide(&self) -> Option<&dyn Wide> {
        is_wide(self.rows(), self.response.len()).then_some(self)
    }
}
