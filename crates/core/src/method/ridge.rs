//! Ridge: f = λ/(λ+k).

use super::definition::{About, Response, Shrinker};
use crate::setting::{Penalty, Setting};
use crate::spectral::{Real, RidgeRule};

pub(super) struct Ridge;

impl Shrinker for Ridge {
    const ABOUT: About = About {
        names: &["ridge"],
        label: "ridge",
        title: "Ridge regression",
        default: Setting::K(Penalty::Rule(RidgeRule::RemlGcv)),
        is_compared: true,
        response: Response::Smoother,
    };

    #[inline(always)]
    fn factor<T: Real>(lambda: T, k: T) -> T {
        lambda / (lambda + k)
    }

    #[inline(always)]
    fn complement<T: Real>(lambda: T, k: T, _: T) -> T {
        k / (lambda + k)
    }
}
