//! The first few principal components, without the cost of the others. faer can only find all
//! the eigenvectors of a matrix, which takes several times as long.

use faer::Mat;

use super::decomposition::Decomposition;
use super::reduction::Reduction;
use crate::numeric::lanczos::Lanczos;
use crate::numeric::linalg::{apply, scale_columns};
use crate::numeric::sums::Gram;
use crate::numeric::symmetric::symmetric_times;
use crate::numeric::tiled::{add_to_lower, cholesky};
use crate::numeric::vectors::{dot, irregular};
use crate::rows::Standardized;

/// Eigenvalues closer than this share of the largest are left to the full decomposition.
const SEPARATION: f64 = 1e-8;

/// The decomposition of Z's projection on its first `count` components.
pub(super) fn decompose(
    data: &Reduction<'_>,
    z: Standardized<'_, '_>,
    count: usize,
) -> Option<Decomposition> {
    if z.scales.is_wide() {
        let (d, u) = leading_pairs(&z.row_products(), z.height(), count)?;
        return Some(Decomposition::with_u(z, &d, u));
    }
    let (moments, tss) = (data.response_products(0), z.scales.tss(0));
    let (d, v) = leading_pairs(data.column_products(), z.width(), count)?;
    let projections: Vec<f64> = apply(v.transpose(), &moments).iter().zip(&d).map(|(m, d)| m / d).collect();
    let mut spectrum = z.scales.spectrum(&d, &projections, tss - dot(&projections, &projections));
    if spectrum.ols_rss() < 1e-3 * tss {
        let residuals = z.residuals(0, &apply(v.as_ref(), spectrum.alpha()));
        spectrum.set(&d, &projections, dot(&residuals, &residuals));
    }
    Some(Decomposition::with_v(vec![spectrum], v))
}

/// The roots of the largest eigenvalues of a Gram matrix's leading block of this `size`, and their vectors.
fn leading_pairs(gram: &Gram, size: usize, count: usize) -> Option<(Vec<f64>, Mat<f64>)> {
    // Unscaled columns can be of any size, so the matrix is seen at unit trace.
    let trace: f64 = (0..size).map(|j| gram.column(j)[0]).sum();
    let (mut lanczos, mut dimension) = (Lanczos::new(irregular(size)), 4 * count + 32);
    let ritz = loop {
        lanczos.extend(dimension, |v| {
            symmetric_times(gram.lower(), v).iter().map(|value| value / trace).collect()
        });
        let ritz = lanczos.ritz().filter(|ritz| ritz.values.len() >= count)?;
        // An error of this size is what the full decomposition leaves too.
        let is_found = |pair| lanczos.misfit(&ritz, pair) <= f64::EPSILON * ritz.values[0];
        if lanczos.is_complete() || (0..count).all(is_found) {
            break ritz;
        }
        dimension += dimension / 5;
    };
    let d: Vec<f64> = ritz.values[..count].iter().map(|value| (value * trace).sqrt()).collect();
    let (vectors, (first, last)) =
        (lanczos.expand(ritz.vectors.subcols(0, count)), (ritz.values[0], ritz.values[count - 1]));

    // A Krylov space sees a repeated eigenvalue once. None was missed, and none is too near the last,
    // if what these pairs leave of the matrix lies below that.
    let mut rest = Gram::from_columns(size, |j, column| {
        column.iter_mut().zip(gram.column(j)).for_each(|(entry, product)| *entry = -product);
        column[0] += (last - SEPARATION * first) * trace;
    });
    add_to_lower(
        rest.lower_mut(),
        scale_columns(vectors.as_ref(), |j| d[j] * d[j]).as_ref(),
        vectors.as_ref(),
        1.0,
    );
    (last * Decomposition::GRAM_CONDITION > first && cholesky(rest.lower_mut()).is_some())
        .then_some((d, vectors))
}
