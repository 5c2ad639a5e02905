//! Kibria–Lukman: f = (λ−k)/(λ+k), which is 2·ridge(k) − OLS.

use super::definition::{About, Response, Shrinker};
use crate::setting::{Penalty, Setting};
use crate::spectral::{Real, RidgeRule};

pub(super) struct KibriaLukman;

impl Shrinker for KibriaLukman {
    const ABOUT: About = About {
        names: &["kl", "kibria_lukman"],
        label: "Kibria–Lukman",
        title: "Kibria–Lukman regression",
        default: Setting::K(Penalty::Rule(RidgeRule::Gcv)),
        is_compared: false,
        response: Response::PartlyUnshrunk,
    };

    #[inline(always)]
    fn factor<T: Real>(lambda: T, k: T) -> T {
        lambda * 2.0 / (lambda + k) - 1.0
    }

    /// The k that shrinks the last component as much as the ridge penalty t would. It stops at the
    /// smallest eigenvalue, past which that component's sign would turn.
    #[inline(always)]
    fn searched<T: Real>(t: T, smallest: T) -> T {
        smallest / (smallest * 2.0 / t + 1.0)
    }

    #[inline(always)]
    fn complement<T: Real>(lambda: T, t: T, smallest: T) -> T {
        let k = Self::searched(t, smallest);
        k / (lambda + k)
    }

    #[inline(always)]
    fn weight<T: Real>(_: T, _: T) -> T {
        T::splat(2.0)
    }
}
