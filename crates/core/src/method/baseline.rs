//! The intercept alone: f = 0.

use super::definition::{About, Definition, Response};
use crate::setting::Setting;
use crate::spectral::{Real, Spectrum};

pub(super) struct Baseline;

impl Definition for Baseline {
    const ABOUT: About = About {
        names: &["baseline"],
        label: "baseline",
        title: "The intercept alone",
        default: Setting::None,
        is_compared: true,
        response: Response::Projection,
    };

    #[inline(always)]
    fn fill<T: Real>(_: T, _: &Spectrum<T>, factors: &mut [T]) {
        factors.fill(T::ZERO);
    }
}
