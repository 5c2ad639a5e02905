//! The first few principal components, without the cost of the others. faer can only find all
//! the eigenvectors of a matrix, which takes four times as long.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::{Conj, Mat, MatMut, Par};

use super::decomposition::Decomposition;
use super::reduction::Reduction;
use crate::numeric::linalg::apply;
use crate::numeric::vectors::{dot, subtract_multiple};
use crate::rows::Standardized;
use crate::simd;
use crate::spectral::{Pack, Real};

/// Eigenvalues closer than this share of the largest are left to the full decomposition.
const SEPARATION: f64 = 1e-8;

/// The decomposition of Z's projection on its first `count` components.
pub(super) fn decompose(
    data: &Reduction<'_>,
    z: Standardized<'_, '_>,
    count: usize,
) -> Option<Decomposition> {
    if z.scales.is_wide() {
        let (d, u) = leading_pairs(z.row_products::<false>().lower(), count)?;
        return Some(Decomposition::with_u(z, &d, u));
    }
    let ((gram, moments), tss) = (data.gram(0), z.scales.tss(0));
    let (d, v) = leading_pairs(gram.to_owned().as_mut(), count)?;
    let projections: Vec<f64> = apply(v.transpose(), &moments).iter().zip(&d).map(|(m, d)| m / d).collect();
    let mut spectrum = z.scales.spectrum(&d, &projections, tss - dot(&projections, &projections));
    if spectrum.ols_rss() < 1e-3 * tss {
        let residuals = z.residuals(0, &apply(v.as_ref(), spectrum.alpha()));
        spectrum.set(&d, &projections, dot(&residuals, &residuals));
    }
    Some(Decomposition::with_v(vec![spectrum], v))
}

/// The roots of a Gram matrix's largest eigenvalues, and their vectors.
fn leading_pairs(mut gram: MatMut<'_, f64>, count: usize) -> Option<(Vec<f64>, Mat<f64>)> {
    const BLOCK: usize = 8;
    let (size, trace) = (gram.nrows(), gram.as_ref().diagonal().column_vector().sum());
    let mut reflectors = Mat::zeros(BLOCK, size - 1);
    let needed = tridiag_in_place_scratch::<f64>(size, Par::Seq, Default::default())
        .or(reflect_scratch::<f64>(size - 1, BLOCK, count));
    let mut scratch = MemBuffer::new(needed);
    tridiag_in_place(
        gram.as_mut(),
        reflectors.as_mut(),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    );
    let matrix = Tridiagonal {
        diagonal: (0..size).map(|i| gram[(i, i)] / trace).collect(),
        beside: (1..size).map(|i| gram[(i, i - 1)] / trace).collect(),
    };

    let values: Vec<f64> =
        (0..=count).step_by(Pack::LANES).flat_map(|first| simd!(matrix.eigenvalues(first)).0).collect();
    let separate = values[..=count].windows(2).all(|pair| pair[0] - pair[1] > SEPARATION * values[0]);
    if !(separate && values[count - 1] * Decomposition::GRAM_CONDITION > values[0]) {
        return None;
    }
    let mut vectors = Mat::zeros(size, count);
    for j in 0..count {
        let mut vector = matrix.eigenvector(values[j]);
        for earlier in (0..j).map(|i| vectors.col_as_slice(i)) {
            let overlap = dot(earlier, &vector);
            subtract_multiple(&mut vector, overlap, earlier);
        }
        let length = dot(&vector, &vector).sqrt();
        subtract_multiple(vectors.col_as_slice_mut(j), -length.recip(), &vector);
    }
    let basis = gram.as_ref().submatrix(1, 0, size - 1, size - 1);
    reflect(
        basis,
        reflectors.as_ref(),
        Conj::No,
        vectors.subrows_mut(1, size - 1),
        Par::Seq,
        MemStack::new(&mut scratch),
    );
    vectors
        .is_all_finite()
        .then(|| (values[..count].iter().map(|value| (value * trace).sqrt()).collect(), vectors))
}

/// A symmetric tridiagonal matrix whose eigenvalues lie in 0 to 1.
struct Tridiagonal {
    diagonal: Vec<f64>,
    beside: Vec<f64>,
}

/// Stands in for a pivot of exactly zero.
const TINY: f64 = 1e-100;

#[inline(always)]
fn nonzero<T: Real>(pivot: T) -> T {
    pivot.abs().if_below(T::splat(TINY), T::splat(-TINY), pivot)
}

impl Tridiagonal {
    /// Sixteen eigenvalues from the `first` largest down, by bisection on Sturm counts.
    #[inline(always)]
    fn eigenvalues(&self, first: usize) -> Pack {
        let place = Pack::from_fn(|i| (first + i) as f64);
        let (mut low, mut high) = (Pack::ZERO, Pack::splat(2.0));
        for _ in 0..72 {
            let middle = (low + high) * 0.5;
            let mut pivot = nonzero(-middle + self.diagonal[0]);
            let mut above = pivot.if_positive(Pack::ONE, Pack::ZERO);
            for (&diagonal, &beside) in self.diagonal[1..].iter().zip(&self.beside) {
                pivot = nonzero(-middle + diagonal - Pack::splat(beside * beside) / pivot);
                above += pivot.if_positive(Pack::ONE, Pack::ZERO);
            }
            (low, high) = (place.if_below(above, middle, low), place.if_below(above, high, middle));
        }
        (low + high) * 0.5
    }

    /// The eigenvector, unnormalised, from the twisted factorisation of T − λI.
    fn eigenvector(&self, value: f64) -> Vec<f64> {
        let (size, beside) = (self.diagonal.len(), &self.beside);
        let shifted: Vec<f64> = self.diagonal.iter().map(|diagonal| nonzero(diagonal - value)).collect();
        let (mut down, mut up) = (shifted.clone(), shifted.clone());
        for i in 1..size {
            down[i] = nonzero(shifted[i] - beside[i - 1].squared() / down[i - 1]);
            let j = size - 1 - i;
            up[j] = nonzero(shifted[j] - beside[j].squared() / up[j + 1]);
        }
        let misfit = |&i: &usize| (down[i] + up[i] - shifted[i]).abs();
        let twist = (0..size).min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(0);
        let mut vector = vec![1.0; size];
        for i in (0..twist).rev() {
            vector[i] = -beside[i] / down[i] * vector[i + 1];
        }
        for i in twist + 1..size {
            vector[i] = -beside[i - 1] / up[i] * vector[i - 1];
        }
        vector
    }
}
