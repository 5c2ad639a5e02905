//! Partial least squares: least squares within the Krylov space of (Z'Z, Z'y).

use super::definition::{About, Definition, Response};
use super::stepwise;
use crate::error::Error;
use crate::setting::{Components, Setting};
use crate::spectral::{Real, Spectrum, Stepwise, Validator, dot};

pub(crate) struct Pls;

impl Definition for Pls {
    const ABOUT: About = About {
        names: &["pls"],
        label: "PLS",
        title: "Partial least squares",
        default: Setting::Components(Components::Cv),
        is_compared: true,
        response: Response::Nonlinear,
    };

    fn validate(setting: Setting) -> Result<(), Error> {
        match setting {
            Setting::Components(Components::Kaiser | Components::Variance(_)) => {
                Err(Error::VarianceRuleForPls)
            }
            _ => Ok(()),
        }
    }

    fn choose<T: Real>(
        setting: Setting,
        spectrum: &Spectrum<T>,
        validator: &mut dyn Validator<T>,
        _: &mut [T],
    ) -> T {
        stepwise::choose::<Self, T>(setting, spectrum, validator)
    }

    #[inline(always)]
    fn fill<T: Real>(count: T, spectrum: &Spectrum<T>, factors: &mut [T]) {
        factors.fill(T::ZERO);
        let most = (0..T::LANES).map(|i| count.lane(i)).fold(0.0, f64::max) as usize;
        Self::walk(
            spectrum,
            most,
            #[inline(always)]
            |r, _, gain| {
                for (f, &gain) in factors.iter_mut().zip(gain) {
                    *f += count.if_below(T::splat(r as f64), T::ZERO, gain);
                }
            },
        );
        let (rank, undefined) =
            (T::splat(spectrum.rank() as f64), stepwise::undefined_past_rank(count, spectrum));
        for (f, &c) in factors.iter_mut().zip(spectrum.projections()) {
            *f = count.if_below(rank, c.abs().if_positive(*f / c, T::ZERO), T::ONE) + undefined;
        }
    }

    fn curve(
        setting: Setting,
        spectrum: &Spectrum,
        validator: &mut dyn Validator<f64>,
    ) -> Vec<(f64, f64, Option<f64>)> {
        stepwise::curve::<Self>(setting, spectrum, validator)
    }
}

impl Stepwise for Pls {
    const GROWS_COSTLY: bool = true;

    #[inline(always)]
    fn walk<T: Real>(spectrum: &Spectrum<T>, count: usize, mut step: impl FnMut(usize, usize, &[T])) {
        let (lambda, c, rank) = (spectrum.eigenvalues(), spectrum.projections(), spectrum.rank());
        let (mut basis, mut residual, mut direction) = (Vec::new(), c.to_vec(), c.to_vec());
        let negligible = dot(c, c) * 1e-32;
        for r in 1..=count.min(rank) {
            let left = dot(&residual, &residual);
            if !(left - negligible).any_positive() {
                return;
            }
            // The next score is ZZ' times the residual, made orthogonal to the earlier ones.
            let unit = left.if_positive(T::ONE / left.sqrt(), T::ZERO);
            for j in 0..rank {
                direction[j] = lambda[j] / lambda[0] * residual[j] * unit;
            }
            orthonormalise(&mut direction, &basis);
            basis.extend_from_slice(&direction);
            let along = dot(&direction, &residual);
            for j in 0..rank {
                direction[j] = if r == rank { residual[j] } else { direction[j] * along };
                residual[j] -= direction[j];
            }
            step(r, 0, &direction);
        }
    }
}

/// Each component's score and weights. Those after an exact fit are zero.
pub(super) fn steps(spectrum: &Spectrum, count: usize) -> Vec<(Vec<f64>, Vec<f64>)> {
    let (mut steps, mut residual) = (Vec::new(), spectrum.projections().to_vec());
    Pls::walk(spectrum, count, |_, _, gain: &[f64]| {
        let mut score = gain.to_vec();
        let mut weights: Vec<f64> =
            residual.iter().zip(spectrum.singular_values()).map(|(e, d)| e * d).collect();
        orthonormalise(&mut score, &[]);
        orthonormalise(&mut weights, &[]);
        residual.iter_mut().zip(gain).for_each(|(e, gain)| *e -= gain);
        steps.push((score, weights));
    });
    steps.resize(count, (vec![0.0; spectrum.rank()], vec![0.0; spectrum.rank()]));
    steps
}

/// Gram–Schmidt twice, which is enough to reach working precision.
#[inline(always)]
fn orthonormalise<T: Real>(vector: &mut [T], basis: &[T]) {
    for _ in 0..2 {
        for earlier in basis.chunks_exact(vector.len()) {
            let overlap = dot(earlier, vector);
            for (value, &e) in vector.iter_mut().zip(earlier) {
                *value -= e * overlap;
            }
        }
    }
    let length = dot(vector, vector).sqrt();
    let unit = length.if_positive(T::ONE / length, T::ZERO);
    for value in vector {
        *value = *value * unit;
    }
}
