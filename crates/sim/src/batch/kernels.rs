//! Vector operations on packs.

use collinear_core::spectral::{Pack, Real};

/// What stands in a lane whose value is undefined.
pub(crate) const UNDEFINED: Pack = Pack([f64::NAN; Pack::LANES]);

/// `target` += `weight`·`source`.
#[inline(always)]
pub(crate) fn add_scaled(target: &mut [Pack], weight: Pack, source: &[Pack]) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target = weight.mul_add(source, *target);
    }
}

/// Σ aᵢbᵢ by fused steps, for use inside `simd!`.
#[inline(always)]
pub(crate) fn fused_dot(a: &[Pack], b: &[Pack]) -> Pack {
    let mut sum = Pack::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum = a.mul_add(b, sum);
    }
    sum
}

/// Subtracts the mean, and returns it.
#[inline(always)]
pub(crate) fn centre(values: &mut [Pack]) -> Pack {
    let mut mean = Pack::ZERO;
    for &value in &*values {
        mean += value;
    }
    mean = mean / values.len() as f64;
    for value in values {
        *value -= mean;
    }
    mean
}
