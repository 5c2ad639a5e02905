//! Error distributions. All but Cauchy's have mean 0 and variance 1.

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};
use rand::RngExt;
use rand_distr::Gamma;

use crate::Errors;
use crate::random::Generator;

/// One batch's errors, row after row.
pub(crate) struct Noise {
    errors: Errors,
    /// The error of the row before, where rows are correlated.
    previous: Option<Pack>,
}

impl Noise {
    pub fn new(errors: Errors) -> Self {
        Self { errors, previous: None }
    }

    /// Heteroscedastic errors are normal here. The sampler then scales each by its row.
    pub fn fill(&mut self, errors: &mut [Pack], generator: &mut Generator) {
        if let Errors::Skewed(skewness) = self.errors {
            let shape = 4.0 / skewness.powi(2);
            let gamma = Gamma::new(shape, 1.0).expect("the study's reader checked the skewness");
            let mut scalar = generator.scalar();
            for error in errors.iter_mut().flat_map(|pack| &mut pack.0) {
                *error = (scalar.sample(gamma) - shape) * skewness / 2.0;
            }
            return;
        }
        generator.fill_normal(errors);
        if let Errors::Ar1(correlation) = self.errors {
            let fresh = (1.0 - correlation.powi(2)).sqrt();
            return simd!(for error in errors {
                if let Some(previous) = self.previous {
                    *error = previous * correlation + *error * fresh;
                }
                self.previous = Some(*error);
            });
        }
        // The others are normals of a random width.
        for errors in errors.chunks_mut(8) {
            let widths = &mut [Pack::ZERO; 8][..errors.len()];
            match self.errors {
                Errors::T(df) => {
                    generator.fill_normal(widths);
                    generator.make_chi_squared(widths, |_| df);
                    simd!(for (error, &chi_squared) in errors.iter_mut().zip(&*widths) {
                        *error = *error * (Pack::splat(df - 2.0) / chi_squared).sqrt();
                    });
                }
                Errors::Contaminated { share, scale } => {
                    generator.fill_uniform(widths);
                    let usual = Pack::splat((1.0 - share + share * scale.powi(2)).sqrt().recip());
                    simd!(for (error, uniform) in errors.iter_mut().zip(&*widths) {
                        *error = *error * uniform.if_below(Pack::splat(share), usual * scale, usual);
                    });
                }
                Errors::Cauchy => {
                    generator.fill_normal(widths);
                    simd!(for (error, &divisor) in errors.iter_mut().zip(&*widths) {
                        *error = *error / divisor;
                    });
                }
                _ => return,
            }
        }
    }
}
