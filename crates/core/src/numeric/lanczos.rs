//! Lanczos's method: a symmetric matrix as seen from a growing Krylov space.

use faer::{Mat, MatRef};

use super::linalg::{product, tridiagonal_eigen};
use super::vectors::Basis;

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
