//! The lasso and the elastic net. They are no filters, so `crate::sparse` fits them.

use super::definition::{About, Definition, Response};
use crate::setting::{LassoPenalty, Net, Setting};
use crate::spectral::{Real, Spectrum};

pub(super) struct Lasso;
pub(super) struct ElasticNet;

impl Definition for Lasso {
    const ABOUT: About = About {
        names: &["lasso"],
        label: "lasso",
        title: "Lasso regression",
        default: Setting::Lasso(LassoPenalty::Cv),
        is_compared: true,
        response: Response::Nonlinear,
    };

    fn fill<T: Real>(_: T, _: &Spectrum<T>, factors: &mut [T]) {
        factors.fill(T::splat(f64::NAN));
    }
}

impl Definition for ElasticNet {
    const ABOUT: About = About {
        names: &["elastic_net", "elastic-net", "enet"],
        label: "elastic net",
        title: "Elastic net regression",
        default: Setting::Net(Net { penalty: LassoPenalty::Cv, l1_ratio: None }),
        ..Lasso::ABOUT
    };

    fn fill<T: Real>(parameter: T, spectrum: &Spectrum<T>, factors: &mut [T]) {
        Lasso::fill(parameter, spectrum, factors);
    }
}
