//! Principal component regression: f = 1 for the first r components, else 0.

use super::definition::{About, Definition, Response};
use super::stepwise;
use crate::setting::{Components, Setting};
use crate::simd;
use crate::spectral::{Principal, Real, Spectrum, Validator, dot};

pub(super) struct Pcr;

impl Definition for Pcr {
    const ABOUT: About = About {
        names: &["pcr"],
        label: "PCR",
        title: "Principal component regression",
        default: Setting::Components(Components::Cv),
        is_compared: true,
        response: Response::Projection,
    };

    fn choose<T: Real>(
        setting: Setting,
        spectrum: &Spectrum<T>,
        validator: &mut dyn Validator<T>,
        _: &mut [T],
    ) -> T {
        match setting {
            Setting::Components(Components::Kaiser) => simd!(kaiser(spectrum)),
            Setting::Components(Components::Variance(share)) => simd!(holding(spectrum, share)),
            _ => stepwise::choose::<Principal, T>(setting, spectrum, validator),
        }
    }

    #[inline(always)]
    fn fill<T: Real>(count: T, spectrum: &Spectrum<T>, factors: &mut [T]) {
        let undefined = stepwise::undefined_past_rank(count, spectrum);
        for (j, f) in factors.iter_mut().enumerate() {
            *f = T::splat(j as f64).if_below(count, T::ONE, T::ZERO) + undefined;
        }
    }

    fn curve(
        setting: Setting,
        spectrum: &Spectrum,
        validator: &mut dyn Validator<f64>,
    ) -> Vec<(f64, f64, Option<f64>)> {
        stepwise::curve::<Principal>(setting, spectrum, validator)
    }
}

/// How many eigenvalues exceed their mean by more than rounding.
#[inline(always)]
fn kaiser<T: Real>(spectrum: &Spectrum<T>) -> T {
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
fn holding<T: Real>(spectrum: &Spectrum<T>, share: f64) -> T {
    let d = spectrum.singular_values();
    let spare = dot(d, d) * ((1.0 - share) * (1.0 + 1e-12));
    let (mut tail, mut count) = (T::ZERO, T::ZERO);
    for &lambda in spectrum.eigenvalues().iter().rev() {
        tail += lambda;
        count += spare.if_below(tail, T::ONE, T::ZERO);
    }
    count
}
