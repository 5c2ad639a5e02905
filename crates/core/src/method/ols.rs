//! Least squares: f = 1.

use super::definition::{About, Definition, Response};
use crate::setting::Setting;
use crate::spectral::{Real, Spectrum};

pub(super) struct Ols;

impl Definition for Ols {
    const ABOUT: About = About {
        names: &["ols", "lm"],
        label: "OLS",
        title: "Least squares",
        default: Setting::None,
        is_compared: true,
        response: Response::Projection,
    };

    #[inline(always)]
    fn fill<T: Real>(_: T, _: &Spectrum<T>, factors: &mut [T]) {
        factors.fill(T::ONE);
    }
}
