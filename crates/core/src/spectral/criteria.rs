//! What a search for a filter's parameter minimises. Each criterion is on the scale of a mean
//! squared error, and judges the filter that it is given.

use super::lanes::{Real, dot};
use super::search::{minimise, scan};
use super::spectrum::Spectrum;
use super::validator::{Candidates, HeldOut, Holdout, Validator};
use crate::simd;

/// A measure of a filter's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// n·RSS/(n − 1 − Σf)².
    Gcv,
    /// The mean squared leave-one-out residual.
    Loo,
    /// The restricted likelihood of random slopes.
    Reml,
    /// The geometric mean of `Reml` and `Gcv`.
    RemlGcv,
    /// The mean squared error on the held-out rows of the splits.
    Cv,
}

/// A family of filters, indexed by 0 < t < ∞.
pub trait Trial<T> {
    /// Writes a value per component and returns a weight, whose product is 1 − f at `t`.
    fn complements(&mut self, spectrum: &Spectrum<T>, t: T, complements: &mut [T]) -> T;
}

/// The t at which `criterion` is least, which may be 0 or ∞.
pub fn search<T: Real>(
    criterion: Criterion,
    spectrum: &Spectrum<T>,
    validator: &mut dyn Validator<T>,
    trial: &mut impl Trial<T>,
) -> T {
    minimise(spectrum, &mut |ts, scores| score(criterion, spectrum, validator, trial, ts, scores))
}

/// Pairs of t and the criterion, over the range where t makes a difference.
pub(crate) fn criterion_at(
    criterion: Criterion,
    spectrum: &Spectrum,
    validator: &mut dyn Validator<f64>,
    trial: &mut impl Trial<f64>,
) -> Vec<(f64, f64)> {
    let ts = scan(spectrum);
    let mut scores = vec![0.0; ts.len()];
    score(criterion, spectrum, validator, trial, &ts, &mut scores);
    ts.into_iter().zip(scores).collect()
}

/// Writes the criterion at each of `ts`.
pub fn score<T: Real>(
    criterion: Criterion,
    spectrum: &Spectrum<T>,
    validator: &mut dyn Validator<T>,
    trial: &mut impl Trial<T>,
    ts: &[T],
    scores: &mut [T],
) {
    let rank = spectrum.rank();
    match criterion {
        Criterion::Loo => {
            let mut all = Candidates { complements: vec![T::ZERO; ts.len() * rank], weights: ts.to_vec() };
            simd!(for (i, &t) in ts.iter().enumerate() {
                all.weights[i] = trial.complements(spectrum, t, &mut all.complements[i * rank..][..rank]);
            });
            validator.leave_one_out(&all, scores);
        }
        Criterion::Cv => {
            let folds = validator.held_out(Holdout::Splits);
            simd!(held_out_errors(folds, trial, ts, scores));
        }
        Criterion::Gcv | Criterion::Reml | Criterion::RemlGcv => {
            let mut complements = vec![T::ZERO; rank];
            simd!(for (&t, score) in ts.iter().zip(scores) {
                let weight = trial.complements(spectrum, t, &mut complements);
                *score = match criterion {
                    Criterion::Gcv => gcv(spectrum, weight, &complements),
                    Criterion::Reml => reml(spectrum, weight, &complements),
                    _ => {
                        reml(spectrum, weight, &complements).sqrt()
                            * gcv(spectrum, weight, &complements).sqrt()
                    }
                };
            });
        }
    }
}

/// n·RSS/(n − 1 − Σf)².
#[inline(always)]
fn gcv<T: Real>(spectrum: &Spectrum<T>, weight: T, complements: &[T]) -> T {
    let (mut rss, mut df) = (spectrum.ols_rss(), T::splat(spectrum.ols_df() as f64));
    for (&complement, &c) in complements.iter().zip(spectrum.projections()) {
        let complement = weight * complement;
        rss += (complement * c).squared();
        df += complement;
    }
    rss / df.squared() * spectrum.rows() as f64
}

/// (RSS₀ + Σ(1−f)c²)·Π(1−f)^(−1/(n−1))/(n−1), which rises and falls with the REML deviance.
#[inline(always)]
fn reml<T: Real>(spectrum: &Spectrum<T>, weight: T, complements: &[T]) -> T {
    // The product is kept in range by moving powers of 2⁵⁰⁰ into `spills`: one logarithm serves all.
    let spill = 2f64.powi(500);
    let (mut penalised, mut product, mut spills) = (spectrum.ols_rss(), T::ONE, T::ZERO);
    for (&complement, &c) in complements.iter().zip(spectrum.projections()) {
        let complement = weight * complement;
        penalised += complement * c.squared();
        product = product * complement;
        spills += product.if_below(T::splat(spill.recip()), T::ONE, T::ZERO);
        product = product.if_below(T::splat(spill.recip()), product * spill, product);
    }
    let df = spectrum.total_df() as f64;
    penalised * ((spills * spill.ln() - product.ln()) / df).map(f64::exp) / df
}

#[inline(always)]
fn held_out_errors<T: Real>(folds: &[HeldOut<T>], trial: &mut impl Trial<T>, ts: &[T], errors: &mut [T]) {
    let rows: f64 = folds.iter().map(|fold| fold.rows as f64).sum();
    let (mut complements, mut residuals) = (Vec::new(), Vec::new());
    errors.fill(T::ZERO);
    for fold in folds {
        complements.resize(fold.training.rank(), T::ZERO);
        for (&t, error) in ts.iter().zip(errors.iter_mut()) {
            let weight = trial.complements(&fold.training, t, &mut complements);
            residuals.clone_from(&fold.response);
            for (j, (&complement, &alpha)) in complements.iter().zip(fold.training.alpha()).enumerate() {
                let coefficient = (T::ONE - weight * complement) * alpha;
                for (residual, &score) in residuals.iter_mut().zip(&fold.scores[j * fold.response.len()..]) {
                    *residual -= score * coefficient;
                }
            }
            *error += dot(&residuals, &residuals) / rows;
        }
    }
}
