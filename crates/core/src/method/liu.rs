//! Liu: f = (λ+d)/(λ+1), which is (1−d)·ridge(1) + d·OLS.

use super::definition::{About, Response, Shrinker};
use crate::setting::{LiuD, Setting};
use crate::spectral::Real;

pub(super) struct Liu;

impl Shrinker for Liu {
    const ABOUT: About = About {
        names: &["liu"],
        label: "Liu",
        title: "Liu regression",
        default: Setting::D(LiuD::Gcv),
        is_compared: false,
        response: Response::PartlyUnshrunk,
    };

    #[inline(always)]
    fn factor<T: Real>(lambda: T, d: T) -> T {
        let weight = T::ONE - d;
        weight * lambda / (lambda + T::ONE) + (T::ONE - weight)
    }

    #[inline(always)]
    fn checked<T: Real>(d: T) -> T {
        T::ONE.if_below(d, T::splat(f64::NAN), d)
    }

    /// The d that shrinks the last component as much as the ridge penalty t would.
    #[inline(always)]
    fn searched<T: Real>(t: T, smallest: T) -> T {
        t.if_below(T::splat(f64::INFINITY), T::ONE - Self::weight(t, smallest), -smallest)
    }

    #[inline(always)]
    fn complement<T: Real>(lambda: T, _: T, _: T) -> T {
        T::ONE / (lambda + T::ONE)
    }

    #[inline(always)]
    fn weight<T: Real>(t: T, smallest: T) -> T {
        (smallest + 1.0) / (smallest / t + 1.0)
    }
}
