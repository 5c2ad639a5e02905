//! Lanczos's method: a symmetric matrix as seen from a growing Krylov space.

use faer::{Mat, MatRef};

use super::chunks::{GRAIN, blocks, split};
use super::linalg::{product, tridiagonal_eigen};
use super::sums::Gram;
use super::vectors::{Basis, Combine, add_vectors};
use crate::simd;
use crate::spectral::{Pack, Real};

/// An orthonormal W, for which W'AW is tridiagonal.
pub(crate) struct Lanczos {
    /// W, and the vector that would join it next.
    basis: Basis,
    diagonal: Vec<f64>,
    beside: Vec<f64>,
}

/// The eigenpairs of W'AW, falling.
pub(crate) struct Ritz {
    pub values: Vec<f64>,
    /// In the coordinates of W.
    pub vectors: Mat<f64>,
}

impl Lanczos {
    pub fn new(start: Vec<f64>) -> Self {
        let mut basis = Basis::new(start.len());
        basis.push(start);
        Self { basis, diagonal: Vec::new(), beside: Vec::new() }
    }

    pub fn dimension(&self) -> usize {
        self.diagonal.len()
    }

    /// Whether A keeps the space within itself, to rounding.
    pub fn is_complete(&self) -> bool {
        let size = self.diagonal.iter().fold(0.0, |size, value| value.abs().max(size));
        self.dimension() == self.basis.length()
            || self.beside.last().is_some_and(|&last| last <= 1e-14 * size)
    }

    /// Grows to this `dimension`, or until it is complete. `apply` multiplies by A.
    pub fn extend(&mut self, dimension: usize, apply: impl Fn(&[f64]) -> Vec<f64>) {
        while self.dimension() < dimension && !self.is_complete() {
            let last = self.dimension();
            let (length, overlaps) = self.basis.push(apply(self.basis.get(last)));
            self.diagonal.push(overlaps[last]);
            self.beside.push(length);
        }
    }

    /// What the best solution of Ax = start within the space leaves of the start's length.
    pub fn unsolved(&self) -> f64 {
        let (mut left, mut carried) = (1.0, 0.0);
        for (diagonal, beside) in self.diagonal.iter().zip(&self.beside) {
            let ratio = beside / (diagonal - carried);
            (left, carried) = (left * ratio.abs(), ratio * beside);
        }
        left
    }

    pub fn ritz(&self) -> Option<Ritz> {
        let (values, vectors) =
            tridiagonal_eigen(&self.diagonal, &self.beside[..self.dimension() - 1]).ok()?;
        Some(Ritz { values, vectors })
    }

    /// ‖Av − θv‖ of a pair.
    pub fn misfit(&self, ritz: &Ritz, pair: usize) -> f64 {
        (self.beside[self.dimension() - 1] * ritz.vectors[(self.dimension() - 1, pair)]).abs()
    }

    /// W·`coordinates`.
    pub fn expand(&self, coordinates: MatRef<'_, f64>) -> Mat<f64> {
        product(self.basis.matrix().subcols(0, self.dimension()), coordinates)
    }
}

/// The leading block of a symmetric matrix, times a vector of its size. It reads one triangle once.
pub(crate) fn symmetric_times(matrix: &Gram, v: &[f64]) -> Vec<f64> {
    const COLUMNS: usize = 4;
    let (size, tasks) = (v.len(), (v.len() * v.len() / (2 * GRAIN)).clamp(1, 8));
    // Each task takes an equal area of the triangle.
    let edge = |share: usize| size - (size as f64 * (1.0 - share as f64 / 8.0).sqrt()) as usize;
    add_vectors(split(8, tasks, |shares| {
        let mut sums = vec![0.0; size];
        simd!(for group in blocks(edge(shares.start)..edge(shares.end), COLUMNS) {
            let packed =
                if group.len() == COLUMNS { (size - group.end) / Pack::LANES * Pack::LANES } else { 0 };
            let below = size - packed;
            for j in group.clone() {
                let column = matrix.column(j);
                let mut sum = column[0] * v[j];
                for i in j + 1..below {
                    sum += column[i - j] * v[i];
                    sums[i] += column[i - j] * v[j];
                }
                sums[j] += sum;
            }
            if packed == 0 {
                continue;
            }
            let (others, mut dots) = (v[below..].as_chunks().0, [Pack::ZERO; COLUMNS]);
            let (mut columns, mut own) = ([others; COLUMNS], dots);
            for (c, j) in group.clone().enumerate().take(COLUMNS) {
                (columns[c], own[c]) =
                    (&matrix.column(j)[below - j..].as_chunks().0[..others.len()], Pack::splat(v[j]));
            }
            for (i, sums) in sums[below..].as_chunks_mut().0.iter_mut().enumerate().take(others.len()) {
                let mut sum = Pack(*sums);
                for c in 0..COLUMNS {
                    dots[c] += Pack(columns[c][i]) * Pack(others[i]);
                    sum += Pack(columns[c][i]) * own[c];
                }
                *sums = sum.0;
            }
            for c in 0..COLUMNS {
                sums[group.start + c] += Combine::Sum.across(dots[c]);
            }
        });
        sums
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_triangle_gives_the_whole_product() {
        let entry = |i: usize, j: usize| ((i * j + i + j) % 17) as f64 - 8.0;
        for size in [1, 5, 20, 37, 1100] {
            let matrix = Gram::from_columns(size + 2, |j, column| {
                column.iter_mut().zip(j..).for_each(|(value, i)| *value = entry(i, j));
            });
            let v: Vec<f64> = (0..size).map(|i| (i % 7) as f64).collect();
            let expected: Vec<f64> = (0..size).map(|i| (0..size).map(|j| entry(i, j) * v[j]).sum()).collect();
            assert_eq!(symmetric_times(&matrix, &v), expected);
        }
    }
}
