//! PCR and PLS, one component at a time, and the choice of where to stop.

use super::{Real, Spectrum, dot};
use crate::simd;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    Pcr,
    Pls,
}

/// One cross-validation fold: the spectrum of the other rows, and the fold's own rows as that
/// spectrum sees them. Any rows with the same cross-products may stand in for the real ones.
#[derive(Clone, Debug)]
pub struct HeldOut<T> {
    /// The spectrum of the training rows, centred and scaled by themselves.
    pub training: Spectrum<T>,
    /// Z·V for the held-out rows, component after component.
    pub scores: Vec<T>,
    /// The held-out responses, less the training mean.
    pub response: Vec<T>,
    /// How many rows were held out.
    pub rows: usize,
}

/// Calls `step(r, first, gain)` for r = 1 to `count`: component r adds `gain[j]` to the fitted
/// value's coordinate `first + j` in U. It stops early once nothing is left to fit.
#[inline(always)]
fn walk<T: Real>(
    family: Family,
    spectrum: &Spectrum<T>,
    count: usize,
    mut step: impl FnMut(usize, usize, &[T]),
) {
    let (lambda, c, rank) = (spectrum.eigenvalues(), spectrum.projections(), spectrum.rank());
    let (mut basis, mut residual, mut direction) = (Vec::new(), c.to_vec(), c.to_vec());
    let negligible = dot(c, c) * 1e-32;
    for r in 1..=count.min(rank) {
        if family == Family::Pcr {
            direction[0] = c[r - 1];
        } else {
            let left = dot(&residual, &residual);
            if !(left - negligible).any_positive() {
                return;
            }
            // The next PLS score is ZZ' times the residual, made orthogonal to the earlier ones.
            let unit = left.if_positive(T::ONE / left.sqrt(), T::ZERO);
            for j in 0..rank {
                direction[j] = lambda[j] / lambda[0] * residual[j] * unit;
            }
            orthonormalise(&mut direction, &basis);
            basis.extend_from_slice(&direction);
            let along = dot(&direction, &residual);
            for j in 0..rank {
                direction[j] = if r == rank { residual[j] } else { direction[j] * along };
                residual[j] -= direction[j];
            }
        }
        let (first, length) = if family == Family::Pcr { (r - 1, 1) } else { (0, rank) };
        step(r, first, &direction[..length]);
    }
}

/// Gram–Schmidt twice, which is enough to reach working precision.
#[inline(always)]
fn orthonormalise<T: Real>(vector: &mut [T], basis: &[T]) {
    for _ in 0..2 {
        for earlier in basis.chunks_exact(vector.len()) {
            let overlap = dot(earlier, vector);
            for (value, &e) in vector.iter_mut().zip(earlier) {
                *value -= e * overlap;
            }
        }
    }
    let length = dot(vector, vector).sqrt();
    let unit = length.if_positive(T::ONE / length, T::ZERO);
    for value in vector {
        *value = *value * unit;
    }
}

/// Fills `factors` for `count` components, which may differ between lanes.
#[inline(always)]
pub(super) fn fill<T: Real>(family: Family, spectrum: &Spectrum<T>, count: T, factors: &mut [T]) {
    if family == Family::Pcr {
        for (j, f) in factors.iter_mut().enumerate() {
            *f = T::splat(j as f64).if_below(count, T::ONE, T::ZERO);
        }
        return;
    }
    factors.fill(T::ZERO);
    let most = (0..T::LANES).map(|i| count.lane(i)).fold(0.0, f64::max) as usize;
    walk(
        family,
        spectrum,
        most,
        #[inline(always)]
        |r, _, gain| {
            for (f, &gain) in factors.iter_mut().zip(gain) {
                *f += count.if_below(T::splat(r as f64), T::ZERO, gain);
            }
        },
    );
    let rank = T::splat(spectrum.rank() as f64);
    for (f, &c) in factors.iter_mut().zip(spectrum.projections()) {
        *f = count.if_below(rank, c.abs().if_positive(*f / c, T::ZERO), T::ONE);
    }
}

/// How many eigenvalues exceed their mean by more than rounding.
#[inline(always)]
pub(super) fn kaiser<T: Real>(spectrum: &Spectrum<T>) -> T {
    let d = spectrum.singular_values();
    let mean = dot(d, d) * ((1.0 + 1e-12) / spectrum.predictors() as f64);
    let mut count = T::ZERO;
    for &lambda in spectrum.eigenvalues() {
        count += mean.if_below(lambda, T::ONE, T::ZERO);
    }
    count
}

/// The fewest components that hold `share` of the variance.
#[inline(always)]
pub(super) fn holding<T: Real>(spectrum: &Spectrum<T>, share: f64) -> T {
    let d = spectrum.singular_values();
    let spare = dot(d, d) * ((1.0 - share) * (1.0 + 1e-12));
    let (mut tail, mut count) = (T::ZERO, T::ZERO);
    for &lambda in spectrum.eigenvalues().iter().rev() {
        tail += lambda;
        count += spare.if_below(tail, T::ONE, T::ZERO);
    }
    count
}

/// For 0 to `rank` components, the mean squared error pooled over the held-out rows, and its
/// standard error across folds. A fold of lower rank repeats its last fit.
pub(crate) fn cv_curve<T: Real>(family: Family, folds: &[HeldOut<T>], rank: usize) -> Vec<(T, T)> {
    let errors: Vec<_> = folds.iter().map(|fold| simd!(fold_errors(family, fold, rank))).collect();
    let rows: f64 = folds.iter().map(|fold| fold.rows as f64).sum();
    let at = |r: usize| {
        let mean = errors.iter().fold(T::ZERO, |sum, fold| sum + fold[r]) / rows;
        let spread = errors.iter().zip(folds).fold(T::ZERO, |sum, (errors, fold)| {
            sum + (errors[r] / mean / fold.rows as f64 - 1.0).squared() * fold.rows as f64
        });
        let std_error = mean * (spread / (rows * (folds.len() as f64 - 1.0))).sqrt();
        (mean, mean.if_positive(std_error, T::ZERO))
    };
    (0..=rank).map(at).collect()
}

#[inline(always)]
fn fold_errors<T: Real>(family: Family, fold: &HeldOut<T>, rank: usize) -> Vec<T> {
    let mut residuals = fold.response.clone();
    let (length, d) = (residuals.len(), fold.training.singular_values());
    let mut errors = vec![dot(&residuals, &residuals)];
    walk(
        family,
        &fold.training,
        rank,
        #[inline(always)]
        |_, first, gains| {
            for (j, &gain) in (first..).zip(gains) {
                let coefficient = gain / d[j];
                for (residual, &score) in residuals.iter_mut().zip(&fold.scores[j * length..]) {
                    *residual -= score * coefficient;
                }
            }
            errors.push(dot(&residuals, &residuals));
        },
    );
    errors.resize(rank + 1, errors[errors.len() - 1]);
    errors
}

/// The fewest components whose error is within `std_errors` of the minimum.
pub(super) fn fewest_near_minimum<T: Real>(curve: &[(T, T)], std_errors: f64) -> T {
    let (mut least, mut margin) = curve[0];
    for &(error, std_error) in curve {
        margin = error.if_below(least, std_error, margin);
        least = least.at_most(error);
    }
    // Errors that differ only by rounding are ties, which the simpler model wins.
    let limit = least * (1.0 + 1e-9) + curve[0].0 * 1e-24 + margin * std_errors;
    let from_the_end = curve.iter().enumerate().rev();
    from_the_end.fold(T::ZERO, |count, (r, &(error, _))| limit.if_below(error, count, T::splat(r as f64)))
}
