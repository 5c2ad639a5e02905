//! Where the cross-products come from.

use crate::reduce::dot;

/// The cross-products G and c. Only the columns of G that enter a fit are ever asked for.
pub trait Gram: Sync {
    /// c: each predictor's product with the response.
    fn response(&self) -> &[f64];

    /// Writes G\[`rows[i]`, `column`\] to `entries[i]`.
    fn column(&self, column: usize, rows: &[usize], entries: &mut [f64]);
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
        let rows = self.values.len() / self.response.len();
        &self.values[column * rows..][..rows]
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
}
