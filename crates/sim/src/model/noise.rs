//! Error distributions, each with mean 0 and variance 1.

use collinear_core::spectral::Pack;
use rand::{Rng, RngExt};
use rand_distr::{Distribution, Gamma, StandardNormal, StudentT};

use crate::Errors;
use crate::draw::{Generator, fill};

#[derive(Clone, Copy)]
pub(crate) enum Noise {
    Normal,
    T {
        student: StudentT<f64>,
        scale: f64,
    },
    Gamma {
        gamma: Gamma<f64>,
        mean: f64,
        scale: f64,
    },
    Contaminated {
        share: f64,
        usual: f64,
        wide: f64,
    },
    /// Normal here. The sampler then scales each error by its row.
    Heteroscedastic(f64),
}

impl Noise {
    pub fn new(errors: Errors) -> Self {
        const CHECKED: &str = "the study's reader checked the parameter";
        match errors {
            Errors::Normal => Self::Normal,
            Errors::T(df) => {
                Self::T { student: StudentT::new(df).expect(CHECKED), scale: (1.0 - 2.0 / df).sqrt() }
            }
            Errors::Skewed(skewness) => {
                let shape = 4.0 / skewness.powi(2);
                Self::Gamma {
                    gamma: Gamma::new(shape, 1.0).expect(CHECKED),
                    mean: shape,
                    scale: skewness / 2.0,
                }
            }
            Errors::Contaminated { share, scale } => {
                let usual = (1.0 - share + share * scale.powi(2)).sqrt().recip();
                Self::Contaminated { share, usual, wide: usual * scale }
            }
            Errors::Heteroscedastic(strength) => Self::Heteroscedastic(strength),
        }
    }

    pub fn fill(&self, packs: &mut [Pack], generator: &mut Generator) {
        fill(packs, self, generator);
    }
}

impl Distribution<f64> for Noise {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        match *self {
            Self::Normal | Self::Heteroscedastic(_) => rng.sample(StandardNormal),
            Self::T { student, scale } => rng.sample(student) * scale,
            Self::Gamma { gamma, mean, scale } => (rng.sample(gamma) - mean) * scale,
            Self::Contaminated { share, usual, wide } => {
                rng.sample::<f64, _>(StandardNormal) * if rng.random::<f64>() < share { wide } else { usual }
            }
        }
    }
}
