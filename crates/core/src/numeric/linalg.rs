//! faer's decompositions, with their known failures guarded. Its threads would change the last bits,
//! so they run on one.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::linalg::svd::{self, ComputeSvdVectors, SvdParams};
use faer::perm::swap_cols_idx;
use faer::{Accum, Auto, ColRef, Conj, Mat, MatMut, MatRef, Par};

use super::double::power_of_two;
use super::symmetric::tridiagonalise;
use super::tiled::{for_each_band, multiply};
use super::vectors::irregular;
use crate::error::Error;

pub(crate) fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    multiply(result.as_mut(), Accum::Replace, a, b, 1.0);
    result
}

/// A·v.
pub(crate) fn apply(a: MatRef<'_, f64>, v: &[f64]) -> Vec<f64> {
    product(a, column(v)).col_as_slice(0).to_vec()
}

pub(crate) fn column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

/// A·diag(`scale`).
pub(crate) fn scale_columns(a: MatRef<'_, f64>, scale: impl Fn(usize) -> f64) -> Mat<f64> {
    let mut scaled = a.to_owned();
    for j in 0..a.ncols() {
        let scale = scale(j);
        scaled.col_as_slice_mut(j).iter_mut().for_each(|value| *value *= scale);
    }
    scaled
}

/// The square of each entry.
pub(crate) fn squares(a: &Mat<f64>) -> Mat<f64> {
    let mut squares = a.clone();
    for j in 0..a.ncols() {
        squares.col_as_slice_mut(j).iter_mut().for_each(|value| *value *= *value);
    }
    squares
}

/// A = U·diag(d)·V', with d falling.
pub(crate) struct Svd {
    pub u: Mat<f64>,
    pub d: Vec<f64>,
    pub v: Mat<f64>,
}

/// The thin singular value decomposition of a finite matrix.
pub(crate) fn svd(a: MatRef<'_, f64>) -> Result<Svd, Error> {
    // faer's divide and conquer can be wrong on clustered values and still return `Ok`. So its
    // answer is checked, and plain QR iteration takes over if it fails.
    let divide_from = <SvdParams as Auto<f64>>::auto().recursion_threshold;
    match svd_with(a, divide_from) {
        Ok(svd) if svd.d.len() < divide_from || reproduces(&svd, a) => Ok(svd),
        _ => svd_with(a, usize::MAX),
    }
}

fn svd_with(a: MatRef<'_, f64>, recursion_threshold: usize) -> Result<Svd, Error> {
    let (rows, columns) = a.shape();
    let size = rows.min(columns);
    if size == 0 {
        return Ok(Svd { u: Mat::zeros(rows, 0), d: Vec::new(), v: Mat::zeros(columns, 0) });
    }
    let unit = unit_of(a);
    // A preliminary QR would silently skip nearly dependent columns.
    let params = SvdParams { recursion_threshold, qr_ratio_threshold: f64::INFINITY, ..Auto::<f64>::auto() };
    let (mut u, mut d, mut v) = (Mat::zeros(rows, size), Diag::zeros(size), Mat::zeros(columns, size));
    let thin = ComputeSvdVectors::Thin;
    let mut scratch =
        MemBuffer::new(svd::svd_scratch::<f64>(rows, columns, thin, thin, Par::Seq, params.into()));
    let scaled = scale_columns(a, |_| unit.recip());
    svd::svd(
        scaled.as_ref(),
        d.as_mut(),
        Some(u.as_mut()),
        Some(v.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        params.into(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok(Svd { u, d: d.column_vector().iter().map(|d| d * unit).collect(), v })
}

fn unit_of(a: MatRef<'_, f64>) -> f64 {
    power_of_two(a.norm_max().max(f64::MIN_POSITIVE))
}

/// Tests A·V = U·D and the orthogonality of U and V along one irregular direction.
fn reproduces(Svd { u, d, v }: &Svd, a: MatRef<'_, f64>) -> bool {
    let probe = irregular(d.len());
    let tolerance = 8.0 * f64::EPSILON * d.len() as f64;
    let close = |a: &[f64], b: &[f64], scale: f64| (column(a) - column(b)).norm_l2() <= tolerance * scale;
    let stretched: Vec<f64> = probe.iter().zip(d).map(|(probe, d)| probe * d).collect();
    let (left, right) = (apply(u.as_ref(), &probe), apply(v.as_ref(), &probe));
    close(&apply(a, &right), &apply(u.as_ref(), &stretched), d[0])
        && close(&apply(u.transpose(), &left), &probe, 4.0)
        && close(&apply(v.transpose(), &right), &probe, 4.0)
}

/// The side from which a symmetric matrix has outgrown one core's cache.
const LARGE: usize = 600;

/// A symmetric matrix as Q·T·Q'.
struct Tridiagonal {
    diagonal: Vec<f64>,
    beside: Vec<f64>,
    /// Q's reflections, and the triangular factors of their blocks.
    reduced: Mat<f64>,
    reflectors: Mat<f64>,
}

impl Tridiagonal {
    /// From a lower triangle that is not empty.
    fn new(a: MatRef<'_, f64>) -> Self {
        let (size, unit) = (a.nrows(), unit_of(a));
        let mut reduced = scale_columns(a, |_| unit.recip());
        let mut reflectors = Mat::zeros(recommended_block_size::<f64>(size, size).min(32), size - 1);
        if size >= LARGE {
            tridiagonalise(reduced.as_mut(), reflectors.as_mut());
        } else {
            let mut scratch =
                MemBuffer::new(tridiag_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
            tridiag_in_place(
                reduced.as_mut(),
                reflectors.as_mut(),
                Par::Seq,
                MemStack::new(&mut scratch),
                Default::default(),
            );
        }
        let diagonal = (0..size).map(|i| reduced[(i, i)] * unit).collect();
        let beside = (1..size).map(|i| reduced[(i, i - 1)] * unit).collect();
        Self { diagonal, beside, reduced, reflectors }
    }
}

/// The eigenvalues of a symmetric matrix that is not empty, from its lower triangle, in falling order.
pub(crate) fn eigenvalues(a: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
    let Tridiagonal { diagonal, beside, .. } = Tridiagonal::new(a);
    tridiagonal_values(&diagonal, &beside, None)
}

/// The same with their vectors.
pub(crate) fn eigen(a: MatRef<'_, f64>) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let size = a.nrows();
    if size == 0 {
        return Ok((Vec::new(), Mat::new()));
    }
    let Tridiagonal { diagonal, beside, reduced, reflectors } = Tridiagonal::new(a);
    let (values, mut vectors) = tridiagonal_eigen(&diagonal, &beside)?;
    let basis = reduced.get(1.., ..size - 1);
    for_each_band(vectors.get_mut(1.., ..), size * size, &|_, band| {
        let mut scratch = MemBuffer::new(reflect_scratch::<f64>(size - 1, reflectors.nrows(), band.ncols()));
        reflect(basis, reflectors.as_ref(), Conj::No, band, Par::Seq, MemStack::new(&mut scratch));
    });
    Ok((values, vectors))
}

/// The same of a tridiagonal matrix.
pub(crate) fn tridiagonal_eigen(diagonal: &[f64], beside: &[f64]) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let mut vectors = Mat::zeros(diagonal.len(), diagonal.len());
    let values = tridiagonal_values(diagonal, beside, Some(vectors.as_mut()))?;
    // A study on fixed predictors draws its errors along these vectors, so their signs must stay as they are.
    (0..values.len() / 2).for_each(|j| swap_cols_idx(vectors.as_mut(), j, values.len() - 1 - j));
    Ok((values, vectors))
}

/// The values fall, and the vectors are written in the opposite order.
fn tridiagonal_values(
    diagonal: &[f64],
    beside: &[f64],
    vectors: Option<MatMut<'_, f64>>,
) -> Result<Vec<f64>, Error> {
    // faer's deflation tolerance is absolute, so the matrix is brought to unit scale.
    let (size, unit) = (diagonal.len(), unit_of(column(diagonal)).max(unit_of(column(beside))));
    let [diagonal, beside] =
        [diagonal, beside].map(|values| values.iter().map(|it| it / unit).collect::<Vec<_>>());
    let (mut values, wanted) =
        (Diag::zeros(size), vectors.as_ref().map_or(ComputeEigenvectors::No, |_| ComputeEigenvectors::Yes));
    let params = evd::SelfAdjointEvdParams { recursion_threshold: 32, ..Auto::<f64>::auto() };
    let needed = evd::self_adjoint_evd_scratch::<f64>(size, wanted, Par::Seq, params.into());
    evd::tridiagonal_self_adjoint_evd(
        ColRef::from_slice(&diagonal).as_diagonal(),
        ColRef::from_slice(&beside).as_diagonal(),
        values.as_mut(),
        vectors,
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(needed)),
        params.into(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok(values.column_vector().iter().rev().map(|value| value * unit).collect())
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn orthogonal(size: usize, seed: u64) -> Mat<f64> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        Mat::from_fn(size, size, |_, _| rng.random::<f64>() - 0.5).qr().compute_Q()
    }

    #[test]
    fn svd_is_right_when_half_the_singular_values_are_one_and_half_zero() {
        for (size, seed) in [150, 260].into_iter().flat_map(|size| (0..6).map(move |seed| (size, seed))) {
            let a = scale_columns(orthogonal(size, seed).as_ref(), |j| f64::from(j < size / 2))
                * orthogonal(size, seed + 50);
            let error =
                |Svd { u, d, v }| (scale_columns(u.as_ref(), |j| d[j]) * v.transpose() - &a).norm_max();
            assert!(error(svd(a.as_ref()).unwrap()) < 1e-13);
        }
    }

    #[test]
    fn tall_svd_keeps_a_nearly_dependent_column() {
        let rows = 100_000;
        let a = Mat::from_fn(rows, 2, |i, j| 1.0 + j as f64 * if i % 2 == 0 { 1e-10 } else { -1e-10 });
        let expected = 1e-10 * (rows as f64 / 2.0).sqrt();
        assert!((svd(a.as_ref()).unwrap().d[1] / expected - 1.0).abs() < 1e-3);
    }

    #[test]
    fn a_large_matrix_is_reproduced_with_its_repeated_values_and_its_zeros() {
        let (size, q) = (LARGE + 11, orthogonal(LARGE - 9, 2));
        let expected: Vec<f64> = (0..size).map(|j| ((size - j) / 3) as f64).collect();
        let mut a = Mat::from_fn(size, size, |i, j| if i == j { expected[i] } else { 0.0 });
        a.get_mut(20.., 20..).copy_from(scale_columns(q.as_ref(), |j| expected[20 + j]) * q.transpose());
        let (values, vectors) = eigen(a.as_ref()).unwrap();
        for found in [&values, &eigenvalues(a.as_ref()).unwrap()] {
            assert!((column(found) - column(&expected)).norm_max() < 1e-10);
        }
        assert!(
            (scale_columns(vectors.as_ref(), |j| values[j]) * vectors.transpose() - a).norm_max() < 1e-10
        );
    }

    #[test]
    fn eigenvalues_are_accurate_far_from_unit_scale() {
        let q = orthogonal(200, 1);
        for scale in [1e-18, 1e-9, 1e12] {
            let a = scale_columns(q.as_ref(), |j| scale * (200 - j) as f64) * q.transpose();
            let (values, vectors) = eigen(a.as_ref()).unwrap();
            let residual = &a * &vectors - scale_columns(vectors.as_ref(), |j| values[j]);
            assert!(residual.norm_max() < 1e-11 * scale, "at scale {scale}");
        }
    }
}
