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

/// For 0 to `rank` components, the mean squared error pooled over the held-out rows, and its
/// standard error across folds. A fold of lower rank repeats its last fit. One data set's costly
/// curve stops early if its minimum lies in the first half of at least 64 components.
pub(crate) fn cv_curve<S: Stepwise, T: Real>(folds: &[HeldOut<T>], rank: usize) -> Vec<(T, T)> {
    let mut most = if S::GROWS_COSTLY && T::LANES == 1 { 64 } else { rank };
    loop {
        let curve = curve_up_to::<S, T>(folds, most.min(rank));
        if most >= rank || 2.0 * fewest_near_minimum(&curve, 0.0).lane(0) < most as f64 {
            return curve;
        }
        most *= 2;
    }
}

fn curve_up_to<S: Stepwise, T: Real>(folds: &[HeldOut<T>], rank: usize) -> Vec<(T, T)> {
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
