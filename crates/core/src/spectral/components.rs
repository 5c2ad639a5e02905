//! Validating a method that adds one component at a time, and the choice of where to stop.

use super::lanes::{Real, dot};
use super::spectrum::Spectrum;
use super::validator::HeldOut;
use crate::simd;

/// A method that builds its fit up one component at a time.
pub(crate) trait Stepwise {
    /// Whether a late component costs much more than an early one.
    const GROWS_COSTLY: bool = false;

    /// Calls `step(r, first, gain)` for r = 1 to `count`: component r adds `gain[j]` to the fitted
    /// value's coordinate `first + j` in U. It stops early once nothing is left to fit.
    fn walk<T: Real>(spectrum: &Spectrum<T>, count: usize, step: impl FnMut(usize, usize, &[T]));
}

/// The components that a costly search tries first. It doubles them until its curve has settled.
pub(crate) const FIRST_LOOK: usize = 24;

/// For 0 to `rank` components, the mean squared error pooled over the held-out rows, and its
/// standard error across folds. A fold of lower rank repeats its last fit. One data set's costly
/// curve stops once it [has settled](has_settled).
pub(crate) fn cv_curve<S: Stepwise, T: Real>(folds: &[HeldOut<T>], rank: usize) -> Vec<(T, T)> {
    if !S::GROWS_COSTLY || T::LANES > 1 || rank <= 64 {
        return curve_up_to::<S, T>(folds, rank);
    }
    let (mut most, least_squares) = (FIRST_LOOK, curve_up_to::<Principal, T>(folds, rank)[rank].0.lane(0));
    loop {
        let curve = curve_up_to::<S, T>(folds, most.min(rank));
        let plain: Vec<_> =
            curve.iter().map(|(error, std_error)| (error.lane(0), std_error.lane(0))).collect();
        if most >= rank || has_settled(&plain, Some(least_squares)) {
            return curve;
        }
        most *= 2;
    }
}

/// Whether more components are not worth trying: the minimum lies far back, the error is not falling
/// again, and `least_squares`, where every search ends, would not be clearly better.
pub(crate) fn has_settled(curve: &[(f64, f64)], least_squares: Option<f64>) -> bool {
    let (most, best) = (curve.len() - 1, fewest_near_minimum(curve, 0.0) as usize);
    2 * best + 16 <= most
        && curve[most].0 >= 0.99 * curve[most - 8].0
        && least_squares.is_none_or(|error| error >= curve[best].0 - curve[best].1)
}

/// The principal components, in their order.
pub(crate) struct Principal;

impl Stepwise for Principal {
    #[inline(always)]
    fn walk<T: Real>(spectrum: &Spectrum<T>, count: usize, mut step: impl FnMut(usize, usize, &[T])) {
        for (j, &c) in spectrum.projections().iter().enumerate().take(count) {
            step(j + 1, j, &[c]);
        }
    }
}

/// The same with no stop before `rank`.
pub(crate) fn curve_up_to<S: Stepwise, T: Real>(folds: &[HeldOut<T>], rank: usize) -> Vec<(T, T)> {
    let errors: Vec<_> = folds.iter().map(|fold| simd!(fold_errors::<S, T>(fold, rank))).collect();
    let rows: f64 = folds.iter().map(|fold| fold.rows as f64).sum();
    let at = |r: usize| {
        let mean = errors.iter().fold(T::ZERO, |sum, fold| sum + fold[r]) / rows;
        let spread = errors.iter().zip(folds).fold(T::ZERO, |sum, (errors, fold)| {
            sum + (errors[r] / mean / fold.rows as f64 - 1.0).squared() * fold.rows as f64
        });
        let std_error = mean * (spread / (rows * (folds.len() as f64 - 1.0).max(1.0))).sqrt();
        (mean, mean.if_positive(std_error, T::ZERO))
    };
    (0..=rank).map(at).collect()
}

#[inline(always)]
fn fold_errors<S: Stepwise, T: Real>(fold: &HeldOut<T>, rank: usize) -> Vec<T> {
    let mut residuals = fold.response.clone();
    let (length, d) = (residuals.len(), fold.training.singular_values());
    let mut errors = vec![dot(&residuals, &residuals)];
    S::walk(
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
pub(crate) fn fewest_near_minimum<T: Real>(curve: &[(T, T)], std_errors: f64) -> T {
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
