//! What a method's file supplies.

use crate::error::Error;
use crate::setting::Setting;
use crate::simd;
use crate::spectral::{Filter, Real, Spectrum, Trial, Validator, criterion_at, search};

/// A method's names and default.
pub(crate) struct About {
    /// In commands, study files and JSON. The first is the usual one.
    pub names: &'static [&'static str],
    /// Within a sentence or a table.
    pub label: &'static str,
    /// As a heading.
    pub title: &'static str,
    /// Its setting for independent rows, unless the user gives one.
    pub default: Setting,
    /// Whether a comparison of methods includes it.
    pub is_compared: bool,
    pub response: Response,
}

/// How a fit at a fixed parameter depends on y, which decides what its variance is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Response {
    /// Linearly, with each f either 0 or 1.
    Projection,
    /// Linearly, with f → 0 as λ → 0.
    Smoother,
    /// Linearly, and it keeps part of least squares' noise however small λ is.
    PartlyUnshrunk,
    /// Not linearly. Its degrees of freedom are nominal.
    Nonlinear,
}

/// A method whose coefficients are V·diag(f)·α for a filter f on the spectrum.
pub(crate) trait Definition {
    const ABOUT: About;

    /// Refuses a setting that is sound in itself but makes no sense for this method.
    fn validate(_: Setting) -> Result<(), Error> {
        Ok(())
    }

    /// The parameter that a rule gives; NaN where it is undefined. `scratch` has a value per component.
    fn choose<T: Real>(_: Setting, _: &Spectrum<T>, _: &mut dyn Validator<T>, _scratch: &mut [T]) -> T {
        T::ZERO
    }

    /// Writes the factors at a parameter.
    fn fill<T: Real>(parameter: T, spectrum: &Spectrum<T>, factors: &mut [T]);

    /// The parameters at which a search ends with no shrinkage, and with the most.
    fn ends(spectrum: &Spectrum) -> (f64, f64) {
        (spectrum.rank() as f64, 0.0)
    }

    /// Pairs of a parameter and what its rule minimises, as a mean squared error with any standard error.
    fn curve(_: Setting, _: &Spectrum, _: &mut dyn Validator<f64>) -> Vec<(f64, f64, Option<f64>)> {
        Vec::new()
    }

    /// Sets `filter` to this method at a parameter.
    fn set<T: Real>(parameter: T, spectrum: &Spectrum<T>, filter: &mut Filter<T>) {
        let is_nominal = Self::ABOUT.response == Response::Nonlinear;
        let factors = filter.reset(parameter, spectrum.rank(), is_nominal);
        simd!(Self::fill(parameter, spectrum, factors));
    }
}

/// A filter whose factors depend on λ and one continuous parameter. [`factor`](Self::factor) is all
/// that it needs, and every rule for k then tunes it.
pub(crate) trait Shrinker {
    const ABOUT: About;

    /// f.
    fn factor<T: Real>(lambda: T, parameter: T) -> T;

    /// The parameter, or NaN where it is out of range.
    #[inline(always)]
    fn checked<T: Real>(k: T) -> T {
        k.if_below(T::ZERO, T::splat(f64::NAN), k)
    }

    /// The parameter at the point 0 ≤ t ≤ ∞ of a search. It must keep every factor within 0 to 1,
    /// since a negative one would count as a negative degree of freedom and win.
    #[inline(always)]
    fn searched<T: Real>(t: T, _smallest_eigenvalue: T) -> T {
        t
    }

    /// 1 − f at that point, as a weight times the 1 − f of a smoother. Leave-one-out is exact for a
    /// filter that names ridge as this smoother, and the usual e/(1 − h) for any other.
    #[inline(always)]
    fn complement<T: Real>(lambda: T, t: T, smallest_eigenvalue: T) -> T {
        T::ONE - Self::factor(lambda, Self::searched(t, smallest_eigenvalue))
    }

    /// That weight.
    #[inline(always)]
    fn weight<T: Real>(_t: T, _smallest_eigenvalue: T) -> T {
        T::ONE
    }
}

/// A [`Shrinker`] as a search sees it.
struct Searched<S, T> {
    smallest: T,
    shrinker: std::marker::PhantomData<S>,
}

impl<S, T: Real> Searched<S, T> {
    fn on(spectrum: &Spectrum<T>) -> Self {
        let smallest = spectrum.eigenvalues().last().copied().unwrap_or(T::ONE);
        Self { smallest, shrinker: std::marker::PhantomData }
    }
}

impl<S: Shrinker, T: Real> Trial<T> for Searched<S, T> {
    #[inline(always)]
    fn complements(&mut self, spectrum: &Spectrum<T>, t: T, complements: &mut [T]) -> T {
        for (complement, &lambda) in complements.iter_mut().zip(spectrum.eigenvalues()) {
            *complement = S::complement(lambda, t, self.smallest);
        }
        S::weight(t, self.smallest)
    }
}

impl<S: Shrinker> Definition for S {
    const ABOUT: About = <S as Shrinker>::ABOUT;

    fn choose<T: Real>(
        setting: Setting,
        spectrum: &Spectrum<T>,
        validator: &mut dyn Validator<T>,
        scratch: &mut [T],
    ) -> T {
        let Some(rule) = setting.ridge_rule() else { return T::splat(f64::NAN) };
        let Some(criterion) = rule.criterion() else {
            return simd!(rule.closed_form(spectrum, &mut || validator.largest_vif(), scratch));
        };
        let mut trial = Searched::<S, T>::on(spectrum);
        S::searched(search(criterion, spectrum, validator, &mut trial), trial.smallest)
    }

    #[inline(always)]
    fn fill<T: Real>(parameter: T, spectrum: &Spectrum<T>, factors: &mut [T]) {
        for (f, &lambda) in factors.iter_mut().zip(spectrum.eigenvalues()) {
            *f = S::factor(lambda, parameter);
        }
    }

    fn set<T: Real>(parameter: T, spectrum: &Spectrum<T>, filter: &mut Filter<T>) {
        simd!({
            let parameter = S::checked(parameter);
            Self::fill(parameter, spectrum, filter.reset(parameter, spectrum.rank(), false));
        });
    }

    fn ends(spectrum: &Spectrum) -> (f64, f64) {
        let smallest = Searched::<S, f64>::on(spectrum).smallest;
        (S::searched(0.0, smallest), S::searched(f64::INFINITY, smallest))
    }

    fn curve(
        setting: Setting,
        spectrum: &Spectrum,
        validator: &mut dyn Validator<f64>,
    ) -> Vec<(f64, f64, Option<f64>)> {
        let Some(criterion) = setting.ridge_rule().and_then(|rule| rule.criterion()) else {
            return Vec::new();
        };
        let mut trial = Searched::<S, f64>::on(spectrum);
        let curve = criterion_at(criterion, spectrum, validator, &mut trial);
        curve.into_iter().map(|(t, error)| (S::searched(t, trial.smallest), error, None)).collect()
    }
}
