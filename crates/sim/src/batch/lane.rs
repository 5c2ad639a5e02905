//! One large replication, reduced to a bidiagonal B.
//!
//! The tridiagonal form Z'Z = QTQ' takes half the arithmetic of reducing Z itself, and the Cholesky
//! factor of T = B'B is the bidiagonal form of Z. Wide data go through ZZ' = QBB'Q'. Cross-products
//! square the condition number, so that way measures what it would lose, and if that is too much, Z is
//! reduced directly.
//!
//! Data come as [Z y]', so that a row of data is a column.

use collinear_core::faer::dyn_stack::{MemBuffer, MemStack};
use collinear_core::faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use collinear_core::faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflection_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as reflect_back,
};
use collinear_core::faer::linalg::matmul::matmul;
use collinear_core::faer::linalg::svd::bidiag::{bidiag_in_place, bidiag_in_place_scratch};
use collinear_core::faer::{Accum, Conj, Mat, MatMut, MatRef, Par};
use collinear_core::spectral::dot;

use super::singular::Band;

/// The least λₘᵢₙ/Σλ, and the least RSS/TSS, with which cross-products leave about nine digits.
const LEAST_EIGENVALUE: f64 = 1e-7;
const LEAST_RSS: f64 = 1e-4;
/// The columns of the cross-products that are summed together.
const PANEL: usize = 48;

/// Z = UBW', where U and W have orthonormal columns.
pub(super) struct Lane {
    pub band: Band,
    /// U'y.
    pub response: Vec<f64>,
    pub rss: f64,
    pub basis: Basis,
}

/// W, which leads from B's columns to the predictors.
pub(super) enum Basis {
    /// W = Q.
    Tall(Reflections),
    /// W = Z'QB⁻ᵀ, with this Z' and B.
    WideByProducts(Mat<f64>, Reflections, Band),
    /// W is the first columns of Q, in reverse.
    WideDirectly(Reflections),
}

/// A product Q of reflections, as faer leaves them below the diagonal of a matrix.
pub(super) struct Reflections {
    matrix: Mat<f64>,
    /// A triangle for each block of reflections that is applied together.
    factors: Mat<f64>,
    /// The coordinates that Q leaves alone, which come first.
    skipped: usize,
}

impl Lane {
    /// `rows` has more rows of data than `rank` only if that is p.
    pub fn new(rows: MatRef<'_, f64>, rank: usize) -> Self {
        match rank + 1 == rows.nrows() {
            true => Self::tall_by_products(rows).unwrap_or_else(|| Self::tall_directly(rows)),
            false => Self::wide_by_products(rows).unwrap_or_else(|| Self::wide_directly(rows)),
        }
    }

    pub fn tall_by_products(rows: MatRef<'_, f64>) -> Option<Self> {
        let (width, count) = rows.shape();
        let is_triangular = (0..count).all(|i| rows.col(i).iter().take(i).all(|&z| z == 0.0));
        // No eigenvalue is above the square of a pivot, so a small one saves the attempt.
        let least_pivot = || (0..width - 1).map(|j| rows[(j, j)].powi(2)).fold(f64::INFINITY, f64::min);
        if is_triangular && least_pivot() < LEAST_EIGENVALUE * rows.subrows(0, width - 1).squared_norm_l2() {
            return None;
        }
        let mut products = Mat::zeros(width, width);
        add_products(products.as_mut(), rows, 1.0, is_triangular);
        Self::of_products(products)
    }

    /// From the lower triangle of [Z y]'[Z y].
    pub fn of_products(products: Mat<f64>) -> Option<Self> {
        let p = products.nrows() - 1;
        let (mut c, total) = (products.submatrix(p, 0, 1, p).transpose().to_owned(), products[(p, p)]);
        let (mut band, q) = tridiagonalise(products, p)?;

        // T = B'B, from the top down.
        for j in 0..p {
            let above = if j > 0 { band.beside[j - 1] } else { 0.0 };
            band.diagonal[j] = (band.diagonal[j] - above * above).sqrt();
            band.beside[j] /= band.diagonal[j];
        }
        q.apply_transpose(c.as_mut());
        let mut response = c.col_as_slice(0).to_vec();
        band.solve_transposed(&mut response);
        let rss = total - dot(&response, &response);
        (rss > LEAST_RSS * total).then_some(Self { band, response, rss, basis: Basis::Tall(q) })
    }

    pub fn wide_by_products(rows: MatRef<'_, f64>) -> Option<Self> {
        let (p, rank) = (rows.nrows() - 1, rows.ncols());
        let (z, mut products) = (rows.subrows(0, p), Mat::zeros(rank, rank));
        add_products(products.as_mut(), z.transpose(), 1.0, false);
        let (mut band, q) = tridiagonalise(products, rank)?;

        // T = BB', from the bottom up.
        for j in (0..rank).rev() {
            band.beside[j] /= band.diagonal.get(j + 1).unwrap_or(&1.0);
            band.diagonal[j] = (band.diagonal[j] - band.beside[j].powi(2)).sqrt();
        }
        let mut c = rows.subrows(p, 1).transpose().to_owned();
        q.apply_transpose(c.as_mut());
        let basis = Basis::WideByProducts(z.to_owned(), q, band.clone());
        Some(Self { band, response: c.col_as_slice(0).to_vec(), rss: 0.0, basis })
    }

    fn tall_directly(rows: MatRef<'_, f64>) -> Self {
        let p = rows.nrows() - 1;
        let (u, band, w) = bidiagonalise(rows.subrows(0, p).transpose().to_owned());
        let mut c = rows.subrows(p, 1).transpose().to_owned();
        u.apply_transpose(c.as_mut());
        let (c, outside) = c.col_as_slice(0).split_at(p);
        Self { band, response: c.to_vec(), rss: dot(outside, outside), basis: Basis::Tall(w) }
    }

    /// Z' = WBU', and B' is upper bidiagonal once its rows and columns are reversed.
    fn wide_directly(rows: MatRef<'_, f64>) -> Self {
        let (p, rank) = (rows.nrows() - 1, rows.ncols());
        let (w, mut band, u) = bidiagonalise(rows.subrows(0, p).to_owned());
        band.diagonal.reverse();
        band.beside[..rank - 1].reverse();
        let mut c = rows.subrows(p, 1).transpose().to_owned();
        u.apply_transpose(c.as_mut());
        Self {
            band,
            response: c.col(0).iter().rev().copied().collect(),
            rss: 0.0,
            basis: Basis::WideDirectly(w),
        }
    }
}

impl Basis {
    /// W·`vectors`.
    pub fn expand(&self, mut vectors: Mat<f64>) -> Mat<f64> {
        match self {
            Self::Tall(q) => q.apply(vectors.as_mut()),
            Self::WideByProducts(z, q, band) => {
                (0..vectors.ncols()).for_each(|k| band.solve_transposed(vectors.col_as_slice_mut(k)));
                q.apply(vectors.as_mut());
                vectors = product(z.as_ref(), vectors.as_ref());
            }
            Self::WideDirectly(q) => {
                (0..vectors.ncols()).for_each(|k| vectors.col_as_slice_mut(k).reverse());
                vectors.resize_with(q.matrix.nrows(), vectors.ncols(), |_, _| 0.0);
                q.apply(vectors.as_mut());
            }
        }
        vectors
    }

    /// W'·`vectors`.
    pub fn project(&self, vectors: MatRef<'_, f64>) -> Mat<f64> {
        let (mut vectors, q) = match self {
            Self::Tall(q) | Self::WideDirectly(q) => (vectors.to_owned(), q),
            Self::WideByProducts(z, q, _) => (product(z.transpose(), vectors), q),
        };
        q.apply_transpose(vectors.as_mut());
        match self {
            Self::Tall(_) => vectors,
            Self::WideByProducts(.., band) => {
                (0..vectors.ncols()).for_each(|k| band.solve(vectors.col_as_slice_mut(k)));
                vectors
            }
            Self::WideDirectly(_) => vectors.subrows(0, q.factors.ncols()).reverse_rows().to_owned(),
        }
    }
}

impl Reflections {
    /// Larger blocks are quicker to apply to many vectors, but take longer to prepare.
    fn factors(count: usize) -> Mat<f64> {
        Mat::zeros(if count < 256 { 16 } else { 32 }, count)
    }

    fn apply(&self, vectors: MatMut<'_, f64>) {
        self.multiply(false, vectors);
    }

    fn apply_transpose(&self, vectors: MatMut<'_, f64>) {
        self.multiply(true, vectors);
    }

    fn multiply(&self, transposed: bool, vectors: MatMut<'_, f64>) {
        let (length, (block, count)) = (vectors.nrows() - self.skipped, self.factors.shape());
        let mut memory = MemBuffer::new(reflection_scratch::<f64>(length, block, vectors.ncols()));
        let (reflections, vectors) = (
            self.matrix.submatrix(self.skipped, 0, length, count),
            vectors.subrows_mut(self.skipped, length),
        );
        let apply = if transposed { reflect_back } else { reflect };
        apply(reflections, self.factors.as_ref(), Conj::No, vectors, Par::Seq, MemStack::new(&mut memory));
    }
}

impl Band {
    /// Replaces v by B⁻¹v.
    fn solve(&self, vector: &mut [f64]) {
        let mut next = 0.0;
        for ((value, diagonal), beside) in vector.iter_mut().zip(&self.diagonal).zip(&self.beside).rev() {
            *value = (*value - beside * next) / diagonal;
            next = *value;
        }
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

pub(super) fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    matmul(&mut product, Accum::Replace, left, right, 1.0, Par::Seq);
    product
}

/// Adds `sign`·AA' to the lower triangle of `sums`. A lower triangular A has zeros that can be skipped.
pub(super) fn add_products(mut sums: MatMut<'_, f64>, a: MatRef<'_, f64>, sign: f64, is_triangular: bool) {
    for first in (0..a.nrows()).step_by(PANEL) {
        let end = a.nrows().min(first + PANEL);
        let a = a.get(first.., ..if is_triangular { end.min(a.ncols()) } else { a.ncols() });
        let panel = sums.as_mut().get_mut(first.., first..end);
        matmul(panel, Accum::Add, a, a.subrows(0, end - first).transpose(), sign, Par::Seq);
    }
}

/// The upper half of T, and Q, for the first `size` rows and columns of some cross-products, if those
/// are well conditioned.
fn tridiagonalise(mut matrix: Mat<f64>, size: usize) -> Option<(Band, Reflections)> {
    let mut factors = Reflections::factors(size - 1);
    let mut memory = MemBuffer::new(tridiag_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
    let (corner, stack) = (matrix.submatrix_mut(0, 0, size, size), MemStack::new(&mut memory));
    tridiag_in_place(corner, factors.as_mut(), Par::Seq, stack, Default::default());
    let diagonal: Vec<f64> = (0..size).map(|j| matrix[(j, j)]).collect();
    let beside: Vec<f64> = (1..size).map(|j| matrix[(j, j - 1)]).chain([0.0]).collect();

    // T − floor·I has positive pivots only if λₘᵢₙ is above the floor.
    let floor = LEAST_EIGENVALUE * diagonal.iter().sum::<f64>();
    diagonal.iter().zip(&beside).try_fold(0.0, |taken, (diagonal, beside)| {
        let pivot = diagonal - floor - taken;
        (pivot > 0.0).then(|| beside * beside / pivot)
    })?;
    Some((Band { diagonal, beside }, Reflections { matrix, factors, skipped: 1 }))
}

/// A tall matrix as U, B and V, where it is UBV'.
fn bidiagonalise(mut matrix: Mat<f64>) -> (Reflections, Band, Reflections) {
    let (rows, size) = matrix.shape();
    let (mut left, mut right) = (Reflections::factors(size), Reflections::factors(size - 1));
    let mut memory = MemBuffer::new(bidiag_in_place_scratch::<f64>(rows, size, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut memory);
    bidiag_in_place(matrix.as_mut(), left.as_mut(), right.as_mut(), Par::Seq, stack, Default::default());
    let beside = (1..size).map(|j| matrix[(j - 1, j)]).chain([0.0]).collect();
    let band = Band { diagonal: (0..size).map(|j| matrix[(j, j)]).collect(), beside };
    let v =
        Reflections { matrix: matrix.subrows(0, size).transpose().to_owned(), factors: right, skipped: 1 };
    (Reflections { matrix, factors: left, skipped: 0 }, band, v)
}
