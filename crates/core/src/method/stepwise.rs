//! What the methods that add one component at a time have in common.

use crate::setting::{Components, Setting};
use crate::spectral::{Holdout, Real, Spectrum, Stepwise, Validator, cv_curve, fewest_near_minimum};

/// The count that validation chooses.
pub(super) fn choose<S: Stepwise, T: Real>(
    setting: Setting,
    spectrum: &Spectrum<T>,
    validator: &mut dyn Validator<T>,
) -> T {
    let Some(holdout) = setting.holdout() else { return T::splat(f64::NAN) };
    count_on(&cv_curve::<S, T>(validator.held_out(holdout), spectrum.rank()), setting)
}

/// The count that a rule reads off a curve of errors and their standard errors.
pub(crate) fn count_on<T: Real>(curve: &[(T, T)], setting: Setting) -> T {
    fewest_near_minimum(curve, f64::from(setting == Setting::Components(Components::Cv1se)))
}

pub(super) fn curve<S: Stepwise>(
    setting: Setting,
    spectrum: &Spectrum,
    validator: &mut dyn Validator<f64>,
) -> Vec<(f64, f64, Option<f64>)> {
    let folds = validator.held_out(setting.holdout().unwrap_or(Holdout::Splits));
    let errors = cv_curve::<S, f64>(folds, spectrum.rank()).into_iter().zip(0..);
    errors.map(|((error, std_error), count)| (f64::from(count), error, Some(std_error))).collect()
}

/// 0 in the lanes that have `count` components, and NaN elsewhere.
#[inline(always)]
pub(super) fn undefined_past_rank<T: Real>(count: T, spectrum: &Spectrum<T>) -> T {
    count.if_below(T::splat(spectrum.rank() as f64 + 0.5), T::ZERO, T::splat(f64::NAN))
}
