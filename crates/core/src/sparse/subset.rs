//! Some of the rows, centred and scaled afresh, as a view of all of Z.

use crate::lasso::{Gram, Wide, cross};
use crate::numeric::vectors::dot;
use crate::rows::{Convention, Rescaling};

/// Z and y, each row multiplied by the root of its weight.
pub(super) struct Table<'z> {
    pub z: std::borrow::Cow<'z, [f64]>,
    pub y: Vec<f64>,
    pub roots: Vec<f64>,
    pub convention: Convention,
}

impl Table<'_> {
    fn column(&self, j: usize) -> &[f64] {
        &self.z[j * self.y.len()..][..self.y.len()]
    }
}

pub(super) struct Subset<'t> {
    table: &'t Table<'t>,
    rows: Vec<usize>,
    /// The roots of those rows' weights, and the sum of the weights.
    roots: Vec<f64>,
    weight: f64,
    rescalings: Vec<Rescaling>,
    mean: f64,
    response: Vec<f64>,
}

impl<'t> Subset<'t> {
    pub fn new(table: &'t Table<'t>, rows: Vec<usize>) -> Self {
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        let (roots, mut y) = (pick(&table.roots), pick(&table.y));
        let weight = dot(&roots, &roots);
        let mean = if table.convention.intercept { dot(&roots, &y) / weight } else { 0.0 };
        y.iter_mut().zip(&roots).for_each(|(y, root)| *y = (*y - mean * root) / weight.sqrt());
        let (share, mut picked) = (weight / dot(&table.roots, &table.roots), y.clone());
        let summarise = |column: &[f64]| {
            picked.iter_mut().zip(&rows).for_each(|(value, &row)| *value = column[row]);
            let sums = [weight, dot(&picked, &roots), dot(&picked, &picked)];
            let rescaling = Rescaling::new(table.convention, sums, share);
            (rescaling, dot(&picked, &y) * rescaling.factor)
        };
        let (rescalings, response) = table.z.chunks_exact(table.y.len()).map(summarise).unzip();
        Self { table, rows, roots, weight, rescalings, mean, response }
    }

    /// G.
    pub fn matrix(&self) -> Vec<f64> {
        let (mut columns, mut matrix) = (Vec::new(), Vec::new());
        (0..self.response.len()).for_each(|j| self.append(j, &mut columns));
        cross(&columns, &columns, self.rows.len(), &mut matrix);
        matrix
    }

    /// Other rows' X and y, as these were standardised, and their total weight.
    pub fn standardize(&self, rows: &[usize]) -> (Vec<f64>, Vec<f64>, f64) {
        let (Table { y, roots, .. }, unit) = (self.table, self.weight.sqrt());
        let mut x = Vec::with_capacity(rows.len() * self.rescalings.len());
        for (j, Rescaling { shift, factor }) in self.rescalings.iter().enumerate() {
            let column = self.table.column(j);
            x.extend(rows.iter().map(|&row| (column[row] - shift * roots[row]) * (factor * unit)));
        }
        let y = rows.iter().map(|&row| y[row] - self.mean * roots[row]).collect();
        (x, y, rows.iter().map(|&row| roots[row] * roots[row]).sum())
    }
}

impl Wide for Subset<'_> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn append(&self, column: usize, values: &mut Vec<f64>) {
        let (Rescaling { shift, factor }, column) = (self.rescalings[column], self.table.column(column));
        values.extend(
            self.rows.iter().zip(&self.roots).map(|(&row, root)| (column[row] - shift * root) * factor),
        );
    }

    fn transpose_times(&self, u: &[f64], products: &mut Vec<f64>) {
        let (all, columns) = (self.table.y.len(), u.chunks_exact(self.rows.len()));
        let mut padded = vec![0.0; all * columns.len()];
        for (padded, u) in padded.chunks_exact_mut(all).zip(columns.clone()) {
            self.rows.iter().zip(u).for_each(|(&row, &u)| padded[row] = u);
        }
        cross(&self.table.z, &padded, all, products);
        for (products, u) in products.chunks_exact_mut(self.rescalings.len()).zip(columns) {
            let total = dot(u, &self.roots);
            for (product, Rescaling { shift, factor }) in products.iter_mut().zip(&self.rescalings) {
                *product = (*product - shift * total) * factor;
            }
        }
    }
}

impl Gram for Subset<'_> {
    fn response(&self) -> &[f64] {
        &self.response
    }

    fn column(&self, column: usize, rows: &[usize], entries: &mut [f64]) {
        let (mut own, mut other) = (Vec::new(), Vec::new());
        self.append(column, &mut own);
        for (entry, &row) in entries.iter_mut().zip(rows) {
            other.clear();
            self.append(row, &mut other);
            *entry = dot(&own, &other);
        }
    }

    fn wide(&self) -> Option<&dyn Wide> {
        Some(self)
    }
}
