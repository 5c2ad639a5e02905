//! From an estimator and a spectrum to filter factors, and what follows from those.

use super::components::{self, Family, cv_curve};
use super::{Criterion, HeldOut, Real, Shrinkage, Spectrum, dot, minimise, score};
use crate::{Components, Estimator, LiuD, Penalty, simd};

/// What a few rules need beyond the spectrum. Each method is called only by those rules.
pub trait Rows<T> {
    /// Writes the mean squared leave-one-out residual of each candidate.
    fn leave_one_out(&mut self, candidates: &[Shrinkage<T>], errors: &mut [T]);
    /// The cross-validation folds.
    fn held_out(&mut self) -> &[HeldOut<T>];
    /// The largest variance inflation factor.
    fn largest_vif(&mut self) -> T;
}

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

    /// Tunes `estimator` on `spectrum`. Lanes in which its rule is undefined become NaN.
    pub fn tune(&mut self, estimator: &Estimator, spectrum: &Spectrum<T>, rows: &mut dyn Rows<T>) {
        self.factors.resize(spectrum.rank(), T::ZERO);
        self.nominal_df = matches!(estimator, Estimator::Pls(_));
        match *estimator {
            Estimator::Ols => self.shrink(spectrum, T::ZERO, Shrinkage::ridge),
            Estimator::Ridge(penalty) | Estimator::KibriaLukman(penalty) => {
                let k = self.penalty(estimator, penalty, spectrum, rows);
                self.penalise(estimator, spectrum, k);
            }
            Estimator::Liu(rule) => {
                let d = match rule {
                    LiuD::Fixed(d) => T::splat(d),
                    LiuD::Gcv => search_liu(Criterion::Gcv, spectrum, rows),
                    LiuD::Loo => search_liu(Criterion::Loo, spectrum, rows),
                };
                self.shrink(spectrum, d, Shrinkage::liu);
            }
            Estimator::Pcr(rule) => self.truncate(Family::Pcr, rule, spectrum, rows),
            Estimator::Pls(rule) => self.truncate(Family::Pls, rule, spectrum, rows),
        }
    }

    /// Sets `estimator`'s parameter lane by lane: d for Liu, and otherwise k. A negative k, or a
    /// d above 1, counts as undefined.
    pub fn penalise(&mut self, estimator: &Estimator, spectrum: &Spectrum<T>, k: T) {
        self.factors.resize(spectrum.rank(), T::ZERO);
        self.nominal_df = false;
        let (undefined, liu) = (T::splat(f64::NAN), matches!(estimator, Estimator::Liu(_)));
        simd!({
            let k = if liu { T::ONE.if_below(k, undefined, k) } else { k.if_below(T::ZERO, undefined, k) };
            self.fill(spectrum, k, family(estimator, k));
        });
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

    fn shrink(&mut self, spectrum: &Spectrum<T>, parameter: T, family: impl Fn(T) -> Shrinkage<T>) {
        simd!(self.fill(spectrum, parameter, family(parameter)));
    }

    #[inline(always)]
    fn fill(&mut self, spectrum: &Spectrum<T>, parameter: T, shrinkage: Shrinkage<T>) {
        self.parameter = parameter;
        for (f, &lambda) in self.factors.iter_mut().zip(spectrum.eigenvalues()) {
            *f = shrinkage.factor(lambda);
        }
    }

    fn penalty(
        &mut self,
        estimator: &Estimator,
        penalty: Penalty,
        spectrum: &Spectrum<T>,
        rows: &mut dyn Rows<T>,
    ) -> T {
        match penalty {
            Penalty::Fixed(k) => T::splat(k),
            Penalty::Rule(rule) => match rule.criterion() {
                Some(criterion) => search(criterion, spectrum, rows, |k| family(estimator, k)),
                None => simd!(rule.closed_form(spectrum, rows, &mut self.factors)),
            },
        }
    }

    fn truncate(&mut self, family: Family, rule: Components, spectrum: &Spectrum<T>, rows: &mut dyn Rows<T>) {
        let mut validated = |std_errors| {
            let curve = cv_curve(family, rows.held_out(), spectrum.rank());
            components::fewest_near_minimum(&curve, std_errors)
        };
        self.parameter = match rule {
            Components::Count(count) if count > spectrum.rank() => {
                self.parameter = T::splat(f64::NAN);
                return self.factors.fill(self.parameter);
            }
            Components::Count(count) => T::splat(count as f64),
            Components::Kaiser => simd!(components::kaiser(spectrum)),
            Components::Variance(share) => simd!(components::holding(spectrum, share)),
            Components::Cv => validated(0.0),
            Components::Cv1se => validated(1.0),
        };
        simd!(components::fill(family, spectrum, self.parameter, &mut self.factors));
    }
}

#[inline(always)]
fn family<T: Real>(estimator: &Estimator, k: T) -> Shrinkage<T> {
    match estimator {
        Estimator::KibriaLukman(_) => Shrinkage::kibria_lukman(k),
        Estimator::Liu(_) => Shrinkage::liu(k),
        _ => Shrinkage::ridge(k),
    }
}

fn search<T: Real>(
    criterion: Criterion,
    spectrum: &Spectrum<T>,
    rows: &mut dyn Rows<T>,
    family: impl Fn(T) -> Shrinkage<T>,
) -> T {
    minimise(spectrum, &mut |ks, scores| {
        let candidates: Vec<_> = ks.iter().map(|&k| family(k)).collect();
        score(criterion, spectrum, rows, &candidates, scores);
    })
}

/// Searches for d through the ridge penalty that would shrink the last component as much.
fn search_liu<T: Real>(criterion: Criterion, spectrum: &Spectrum<T>, rows: &mut dyn Rows<T>) -> T {
    let last = spectrum.eigenvalues().last().copied().unwrap_or(T::ONE);
    let one_minus_d = |k: T| (last + 1.0) / (last / k + 1.0);
    let k = search(criterion, spectrum, rows, |k| Shrinkage { k: T::ONE, weight: one_minus_d(k) });
    k.if_below(T::splat(f64::INFINITY), T::ONE - one_minus_d(k), -last)
}
