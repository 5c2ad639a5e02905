//! Ridge, Liu and Kibria–Lukman as one family, and the criteria that tune them.

use super::search::LIMIT;
use super::{Real, Rows, Spectrum};
use crate::simd;

/// The estimator `weight`·ridge(`k`) + (1 − `weight`)·OLS.
#[derive(Clone, Copy, Debug)]
pub struct Shrinkage<T> {
    /// The ridge penalty.
    pub k: T,
    /// The ridge fit's weight.
    pub weight: T,
}

impl<T: Real> Shrinkage<T> {
    /// f = λ/(λ+k).
    #[inline(always)]
    pub fn ridge(k: T) -> Self {
        Self { k, weight: T::ONE }
    }

    /// Least squares as the limit of ridge, which stays defined where a row has leverage 1.
    pub fn least_squares(spectrum: &Spectrum<T>) -> Self {
        Self::ridge(spectrum.extremes().map_or(T::ONE, |(smallest, _)| smallest / LIMIT))
    }

    /// f = (λ+d)/(λ+1).
    #[inline(always)]
    pub(crate) fn liu(d: T) -> Self {
        Self { k: T::ONE, weight: T::ONE - d }
    }

    /// f = (λ−k)/(λ+k).
    #[inline(always)]
    pub(crate) fn kibria_lukman(k: T) -> Self {
        Self { k, weight: T::splat(2.0) }
    }

    /// The filter factor f at an eigenvalue.
    #[inline(always)]
    pub fn factor(&self, lambda: T) -> T {
        self.weight * lambda / (lambda + self.k) + (T::ONE - self.weight)
    }

    /// 1 − f of the ridge part alone, without cancellation, for a finite k.
    #[inline(always)]
    pub fn ridge_complement(&self, lambda: T) -> T {
        self.k / (lambda + self.k)
    }

    /// A row's leave-one-out residual, from those of ridge and of least squares.
    #[inline(always)]
    pub fn blend(&self, ridge: T, least_squares: T) -> T {
        self.weight * ridge + (T::ONE - self.weight) * least_squares
    }
}

/// A row's least-squares residual and 1 − leverage, with both exactly 0 where the row is fitted
/// exactly, so that the leave-one-out residual has its proper limit as k → 0.
#[inline(always)]
pub fn least_squares_row<T: Real>(spectrum: &Spectrum<T>, residual: T, slack: T) -> (T, T) {
    let floor = T::splat(if spectrum.ols_df() == 0 { f64::INFINITY } else { 1e-11 });
    let residual = spectrum.ols_rss().if_positive(residual, T::ZERO);
    (slack.if_below(floor, T::ZERO, residual), slack.if_below(floor, T::ZERO, slack))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Criterion {
    Gcv,
    Loo,
    Reml,
}

/// The criterion at each candidate, on the scale of a mean squared error.
pub(crate) fn score<T: Real>(
    criterion: Criterion,
    spectrum: &Spectrum<T>,
    rows: &mut dyn Rows<T>,
    candidates: &[Shrinkage<T>],
    scores: &mut [T],
) {
    if criterion == Criterion::Loo {
        return rows.leave_one_out(candidates, scores);
    }
    simd!(for (candidate, score) in candidates.iter().zip(scores) {
        *score = match criterion {
            Criterion::Reml => reml(spectrum, candidate),
            _ => gcv(spectrum, candidate),
        };
    });
}

/// n·RSS/(n − 1 − Σf)².
#[inline(always)]
fn gcv<T: Real>(spectrum: &Spectrum<T>, candidate: &Shrinkage<T>) -> T {
    let (mut rss, mut df) = (spectrum.ols_rss(), T::splat(spectrum.ols_df() as f64));
    for (&lambda, &c) in spectrum.eigenvalues().iter().zip(spectrum.projections()) {
        let complement = candidate.weight * candidate.ridge_complement(lambda);
        rss += (complement * c).squared();
        df += complement;
    }
    rss / df.squared() * spectrum.rows() as f64
}

/// (RSS₀ + Σ(1−f)c²)·Π(1+λ/k)^(1/(n−1))/(n−1), which rises and falls with the REML deviance.
#[inline(always)]
fn reml<T: Real>(spectrum: &Spectrum<T>, candidate: &Shrinkage<T>) -> T {
    // The product is kept in range by moving powers of 2⁵⁰⁰ into `spills`: one logarithm serves all.
    let spill = 2f64.powi(500);
    let (mut penalised, mut product, mut spills) = (spectrum.ols_rss(), T::ONE, T::ZERO);
    for (&lambda, &c) in spectrum.eigenvalues().iter().zip(spectrum.projections()) {
        let complement = candidate.ridge_complement(lambda);
        penalised += complement * c.squared();
        product = product * complement;
        spills += product.if_below(T::splat(spill.recip()), T::ONE, T::ZERO);
        product = product.if_below(T::splat(spill.recip()), product * spill, product);
    }
    let df = spectrum.total_df() as f64;
    penalised * ((spills * spill.ln() - product.ln()) / df).map(f64::exp) / df
}
