//! One large replication, reduced to a bidiagonal B.
//!
//! The tridiagonal form Z'Z = QTQ' takes half the arithmetic of reducing Z itself, and the Cholesky
//! factor of T = B'B is the bidiagonal form of Z. Wide data go through ZZ' = QBB'Q'. Cross-products
//! square the condition number, so that way measures what it would lose, and if that is too much, Z is
//! reduced directly.

use collinear_core::faer::dyn_stack::{MemBuffer, MemStack};
use collinear_core::faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use collinear_core::faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflection_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as reflect_back,
};
use collinear_core::faer::linalg::matmul::matmul;
use collinear_core::faer::linalg::matmul::triangular::{self, BlockStructure::*};
use collinear_core::faer::linalg::svd::bidiag::{bidiag_in_place, bidiag_in_place_scratch};
use collinear_core::faer::{Accum, Conj, Mat, MatMut, MatRef, Par};
use collinear_core::spectral::dot;

/// The least λₘᵢₙ/Σλ, and the least RSS/TSS, with which cross-products leave about nine digits.
const LEAST_EIGENVALUE: f64 = 1e-7;
const LEAST_RSS: f64 = 1e-4;
/// Reflections that are applied together. Few vectors are reflected, so large blocks would not pay.
const BLOCK: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    ByProducts,
    Directly,
}

pub(super) struct Lane {
    pub way: Way,
    /// [Z y]', so that a row of data is a column. Tall data give it up once they are reduced.
    pub rows: Mat<f64>,
    /// What faer leaves: the reflections, around the bidiagonal or tridiagonal form.
    pub reduced: Mat<f64>,
    /// The block factors of the reflections that `undo` needs.
    factors: Mat<f64>,
    /// B's diagonal, and the entries to its right.
    pub diagonal: Vec<f64>,
    pub beside: Vec<f64>,
}

/// The response in B's rows, and the RSS.
type Response = (Vec<f64>, f64);

impl Lane {
    pub fn new() -> Self {
        Self {
            way: Way::Directly,
            rows: Mat::new(),
            reduced: Mat::new(),
            factors: Mat::new(),
            diagonal: Vec::new(),
            beside: Vec::new(),
        }
    }

    pub fn tall_by_products(&mut self) -> Option<Response> {
        let (p, rows) = (self.rows.nrows() - 1, self.rows.as_ref());
        let is_triangular = rows.ncols() == p + 1
            && (0..=p).all(|i| self.rows.col_as_slice(i)[..i].iter().all(|&z| z == 0.0));
        let (left, right) =
            if is_triangular { (TriangularLower, TriangularUpper) } else { (Rectangular, Rectangular) };
        self.reduced.resize_with(p + 1, p + 1, |_, _| 0.0);
        triangular::matmul(
            &mut self.reduced,
            TriangularLower,
            Accum::Replace,
            rows,
            left,
            rows.transpose(),
            right,
            1.0,
            Par::Seq,
        );
        let (mut c, total) =
            (self.reduced.submatrix(p, 0, 1, p).transpose().to_owned(), self.reduced[(p, p)]);
        self.tridiagonalise(p)?;

        // T = B'B, from the top down.
        for j in 0..p {
            let above = if j > 0 { self.beside[j - 1] } else { 0.0 };
            self.diagonal[j] = (self.diagonal[j] - above * above).sqrt();
            self.beside[j] /= self.diagonal[j];
        }
        multiply(self.below_diagonal(), &self.factors, true, c.subrows_mut(1, p - 1));
        let c = c.col_as_slice_mut(0);
        self.solve_transposed(c);
        let rss = total - dot(c, c);
        (rss > LEAST_RSS * total).then(|| (c.to_vec(), rss))
    }

    pub fn wide_by_products(&mut self) -> Option<Response> {
        let (p, rank) = (self.rows.nrows() - 1, self.rows.ncols());
        let z = self.rows.subrows(0, p).transpose();
        self.reduced.resize_with(rank, rank, |_, _| 0.0);
        triangular::matmul(
            &mut self.reduced,
            TriangularLower,
            Accum::Replace,
            z,
            Rectangular,
            z.transpose(),
            Rectangular,
            1.0,
            Par::Seq,
        );
        self.tridiagonalise(rank)?;

        // T = BB', from the bottom up.
        for j in (0..rank).rev() {
            self.beside[j] /= self.diagonal.get(j + 1).unwrap_or(&1.0);
            self.diagonal[j] = (self.diagonal[j] - self.beside[j].powi(2)).sqrt();
        }
        let mut c = self.rows.subrows(p, 1).transpose().to_owned();
        multiply(self.below_diagonal(), &self.factors, true, c.subrows_mut(1, rank - 1));
        Some((c.col_as_slice(0).to_vec(), 0.0))
    }

    /// Z = UBV'.
    pub fn tall_directly(&mut self) -> Response {
        let (p, count) = (self.rows.nrows() - 1, self.rows.ncols());
        self.reduced.resize_with(count, p, |_, _| 0.0);
        self.reduced.copy_from(self.rows.subrows(0, p).transpose());
        let mut c = self.rows.subrows(p, 1).transpose().to_owned();
        let Reduced { left, right, diagonal, beside } = reduce(self.reduced.as_mut());
        (self.factors, self.diagonal, self.beside) = (right, diagonal, beside);
        multiply(self.reduced.as_ref(), &left, true, c.as_mut());
        let (c, outside) = c.col_as_slice(0).split_at(p);
        (c.to_vec(), dot(outside, outside))
    }

    /// Z' = UBV', and B' is upper bidiagonal once its rows and columns are reversed.
    pub fn wide_directly(&mut self) -> Response {
        let (p, rank) = (self.rows.nrows() - 1, self.rows.ncols());
        let Reduced { left, right, diagonal, beside } = reduce(self.rows.subrows_mut(0, p));
        (self.factors, self.diagonal, self.beside) = (left, diagonal, beside);
        self.diagonal.reverse();
        self.beside[..rank - 1].reverse();
        let mut c = self.rows.subrows(p, 1).transpose().to_owned();
        multiply(
            self.rows.submatrix(0, 1, rank - 1, rank - 1).transpose(),
            &right,
            true,
            c.subrows_mut(1, rank - 1),
        );
        (c.col(0).iter().rev().copied().collect(), 0.0)
    }

    pub fn undo(&self, vectors: &mut Mat<f64>) {
        let (p, rank) = (vectors.nrows(), self.diagonal.len());
        match (self.way, rank == p) {
            (Way::ByProducts, true) => {
                multiply(self.below_diagonal(), &self.factors, false, vectors.subrows_mut(1, p - 1))
            }
            (Way::Directly, true) => {
                let above_diagonal = self.reduced.submatrix(0, 1, p - 1, p - 1).transpose();
                multiply(above_diagonal, &self.factors, false, vectors.subrows_mut(1, p - 1));
            }
            (Way::ByProducts, false) => {
                let mut weights = vectors.subrows(0, rank).to_owned();
                (0..weights.ncols()).for_each(|k| self.solve_transposed(weights.col_as_slice_mut(k)));
                multiply(self.below_diagonal(), &self.factors, false, weights.subrows_mut(1, rank - 1));
                matmul(vectors, Accum::Replace, self.rows.subrows(0, p), &weights, 1.0, Par::Seq);
            }
            (Way::Directly, false) => {
                (0..vectors.ncols()).for_each(|k| vectors.col_as_slice_mut(k)[..rank].reverse());
                multiply(self.rows.subrows(0, p), &self.factors, false, vectors.as_mut());
            }
        }
    }

    /// Reduces the first `size` rows and columns of the cross-products, and leaves T in B's place if it
    /// is well conditioned.
    fn tridiagonalise(&mut self, size: usize) -> Option<()> {
        self.factors = Mat::zeros(BLOCK, size - 1);
        let mut memory = MemBuffer::new(tridiag_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        let matrix = self.reduced.submatrix_mut(0, 0, size, size);
        tridiag_in_place(
            matrix,
            self.factors.as_mut(),
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        );
        self.diagonal = (0..size).map(|j| self.reduced[(j, j)]).collect();
        self.beside = (1..size).map(|j| self.reduced[(j, j - 1)]).chain([0.0]).collect();

        // T − floor·I has positive pivots only if λₘᵢₙ is above the floor.
        let floor = LEAST_EIGENVALUE * self.diagonal.iter().sum::<f64>();
        let taken = self.diagonal.iter().zip(&self.beside).try_fold(0.0, |taken, (diagonal, beside)| {
            let pivot = diagonal - floor - taken;
            (pivot > 0.0).then(|| beside * beside / pivot)
        });
        taken.map(drop)
    }

    /// The reflections that make up Q.
    fn below_diagonal(&self) -> MatRef<'_, f64> {
        self.reduced.submatrix(1, 0, self.diagonal.len() - 1, self.diagonal.len() - 1)
    }

    /// Replaces v by B⁻ᵀv.
    fn solve_transposed(&self, vector: &mut [f64]) {
        let mut carried = 0.0;
        for ((value, diagonal), beside) in vector.iter_mut().zip(&self.diagonal).zip(&self.beside) {
            *value = (*value - carried) / diagonal;
            carried = *value * beside;
        }
    }
}

/// A tall matrix as UBV'.
struct Reduced {
    /// The block factors of the reflections that make up U, and V.
    left: Mat<f64>,
    right: Mat<f64>,
    diagonal: Vec<f64>,
    beside: Vec<f64>,
}

/// Leaves U's reflections below the diagonal of `matrix`, and V's above it.
fn reduce(mut matrix: MatMut<'_, f64>) -> Reduced {
    let (rows, size) = matrix.shape();
    let (mut left, mut right) = (Mat::zeros(BLOCK, size), Mat::zeros(BLOCK, size - 1));
    let mut memory = MemBuffer::new(bidiag_in_place_scratch::<f64>(rows, size, Par::Seq, Default::default()));
    bidiag_in_place(
        matrix.as_mut(),
        left.as_mut(),
        right.as_mut(),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    );
    let beside = (1..size).map(|j| matrix[(j - 1, j)]).chain([0.0]).collect();
    Reduced { left, right, diagonal: (0..size).map(|j| matrix[(j, j)]).collect(), beside }
}

/// Multiplies `vectors` by the product of `reflections`, or by its transpose.
fn multiply(reflections: MatRef<'_, f64>, factors: &Mat<f64>, transposed: bool, vectors: MatMut<'_, f64>) {
    let mut memory = MemBuffer::new(reflection_scratch::<f64>(reflections.nrows(), BLOCK, vectors.ncols()));
    let apply = if transposed { reflect_back } else { reflect };
    apply(reflections, factors.as_ref(), Conj::No, vectors, Par::Seq, MemStack::new(&mut memory));
}
