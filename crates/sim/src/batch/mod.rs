//! Sixteen small regressions decomposed at once, one per SIMD lane.
//!
//! A matrix is a row-major slice of packs whose last column is the response.

mod bidiagonal;
mod householder;
mod reduction;

pub(crate) use householder::Reflector;
pub(crate) use reduction::{Reduction, uncentre};

use collinear_core::spectral::Pack;

/// `target` += `weight`·`source`.
#[inline(always)]
pub(crate) fn add_scaled(target: &mut [Pack], weight: Pack, source: &[Pack]) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target += weight * source;
    }
}
