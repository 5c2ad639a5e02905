//! Filter factors, and what follows from them.

use super::lanes::{Real, dot};
use super::spectrum::Spectrum;

/// A tuned estimator: its coefficients on the components are f·α.
#[derive(Clone, Debug)]
pub struct Filter<T = f64> {
    factors: Vec<T>,
    parameter: T,
    /// PLS's factors depend on y, so its degrees of freedom are its component count.
    nominal_df: bool,
}

impl<T: Real> Filter<T> {
    /// The least-squares filter on `rank` components.
    pub fn new(rank: usize) -> Self {
        Self { factors: vec![T::ONE; rank], parameter: T::ZERO, nominal_df: false }
    }

    /// Starts again at a parameter, and gives the `rank` factors to be filled.
    #[inline(always)]
    pub(crate) fn reset(&mut self, parameter: T, rank: usize, nominal_df: bool) -> &mut [T] {
        (self.parameter, self.nominal_df) = (parameter, nominal_df);
        self.factors.resize(rank, T::ZERO);
        &mut self.factors
    }

    /// The factors, for an estimator that computes its own.
    pub fn factors_mut(&mut self) -> &mut [T] {
        self.nominal_df = false;
        &mut self.factors
    }

    /// Takes `other`'s values in the lanes where this filter is undefined.
    pub fn fall_back_on(&mut self, other: &Self) {
        let own = self.defined();
        self.parameter = own.if_defined(self.parameter, other.parameter);
        for (f, &replacement) in self.factors.iter_mut().zip(&other.factors) {
            *f = own.if_defined(*f, replacement);
        }
    }

    /// 0 in the lanes where every factor is finite, and NaN elsewhere.
    #[inline(always)]
    pub fn defined(&self) -> T {
        dot(&self.factors, &self.factors) * 0.0
    }

    /// f, one factor per component.
    pub fn factors(&self) -> &[T] {
        &self.factors
    }

    /// The chosen k, d or number of components.
    #[inline(always)]
    pub fn parameter(&self) -> T {
        self.parameter
    }

    /// RSS = RSS₀ + Σ((1−f)c)².
    #[inline(always)]
    pub fn rss(&self, spectrum: &Spectrum<T>) -> T {
        // Summed as TSS is, so that the intercept alone has an R² of exactly 0.
        let mut rss = T::ZERO;
        for (&f, &c) in self.factors.iter().zip(spectrum.projections()) {
            rss += ((T::ONE - f) * c).squared();
        }
        spectrum.ols_rss() + rss
    }

    /// Σ(fitted − ȳ)² = Σ(fc)².
    #[inline(always)]
    pub fn explained(&self, spectrum: &Spectrum<T>) -> T {
        let mut explained = T::ZERO;
        for (&f, &c) in self.factors.iter().zip(spectrum.projections()) {
            explained += (f * c).squared();
        }
        explained
    }

    /// The effective degrees of freedom Σf, not counting the intercept.
    pub fn df(&self) -> T {
        match self.nominal_df {
            true => self.parameter,
            false => self.factors.iter().fold(T::ZERO, |sum, &f| sum + f),
        }
    }

    /// n − 1 − Σ(2f − f²).
    #[inline(always)]
    pub fn residual_df(&self, spectrum: &Spectrum<T>) -> T {
        if self.nominal_df {
            return T::splat(spectrum.total_df() as f64) - self.parameter;
        }
        let mut df = T::splat(spectrum.ols_df() as f64);
        for &f in &self.factors {
            df += (T::ONE - f).squared();
        }
        df
    }
}
