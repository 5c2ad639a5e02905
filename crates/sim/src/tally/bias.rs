//! Coefficient error split into squared bias and variance.
//!
//! Both are functions of several means, so their SEs come from a jackknife. The sixteen lanes are
//! independent groups of replications, and serve as its groups.

use collinear_core::spectral::{Pack, Real, dot};
use serde::{Deserialize, Serialize};

use super::Moments;
use super::exact::ExactSum;
use super::moments::where_counted;
use crate::Mean;
use crate::study::Edition;

/// Adds a batch to one block's `sums`: the count, ‖b − β‖², and each entry of b − β.
#[inline(always)]
pub(super) fn add_batch(sums: &mut [Pack], errors: &[Pack], inactive: Pack) {
    let loss = dot(errors, errors) + inactive;
    sums[0] += where_counted(loss, Pack::ONE);
    sums[1] += where_counted(loss, loss);
    for (sum, &error) in sums[2..].iter_mut().zip(errors) {
        *sum += where_counted(loss, error);
    }
}

/// Those sums over all blocks, with each lane kept apart.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ErrorSums(Vec<[ExactSum; Pack::LANES]>);

impl ErrorSums {
    pub(super) fn new(predictors: usize) -> Self {
        Self(vec![Default::default(); predictors + 2])
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn add_block(&mut self, block: &[Pack]) {
        let terms = block.iter().flat_map(|lanes| lanes.0);
        self.0.as_flattened_mut().iter_mut().zip(terms).for_each(|(sum, term)| sum.add(term));
    }

    pub fn merge(&mut self, other: &Self) {
        self.0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
            .for_each(|(sum, other)| sum.merge(other));
    }

    /// Whether it holds the replications that gave `losses`, and their sum.
    pub(super) fn agrees_with(&self, losses: &Moments) -> bool {
        let totals: Vec<f64> = self.0.iter().map(|lanes| lanes.iter().map(ExactSum::value).sum()).collect();
        let (count, loss) = (totals[0], totals[1]);
        self.0.as_flattened().iter().all(ExactSum::is_well_formed)
            && count == losses.count() as f64
            && (loss - losses.sum()).abs() <= 1e-6 * loss
            && dot(&totals[2..], &totals[2..]) <= count * loss * (1.0 + 1e-6)
    }

    /// The squared bias and the variance, which add up to the mean of ‖b − β‖².
    pub fn split(&self, edition: Edition) -> Option<[Mean; 2]> {
        let sums: Vec<Pack> = self.0.iter().map(|lanes| Pack::from_fn(|i| lanes[i].value())).collect();
        let totals: Vec<f64> = sums.iter().map(|lanes| lanes.0.iter().sum()).collect();
        let without_lane: Vec<Pack> =
            sums.iter().zip(&totals).map(|(&lanes, &total)| -lanes + total).collect();
        let groups: Vec<usize> = (0..Pack::LANES).filter(|&lane| sums[0].0[lane] > 0.0).collect();
        let (whole, partial, count) =
            (parts(&totals, edition), parts(&without_lane, edition), groups.len() as f64);
        let jackknife = |part: usize| {
            let mean = groups.iter().map(|&lane| partial[part].0[lane]).sum::<f64>() / count;
            let spread: f64 = groups.iter().map(|&lane| (partial[part].0[lane] - mean).powi(2)).sum();
            let mcse = (spread * (count - 1.0) / count).sqrt();
            Mean { value: whole[part], mcse: mcse.is_finite().then_some(mcse) }
        };
        whole[0].is_finite().then(|| [0, 1].map(jackknife))
    }
}

/// ‖mean b − β‖² is too high by the variance of that mean, which is the variance over R.
fn parts<T: Real>(sums: &[T], edition: Edition) -> [T; 2] {
    let (count, squared_mean) = (sums[0], dot(&sums[2..], &sums[2..]) / sums[0].squared());
    let spread = (sums[1] / count - squared_mean).at_least(T::ZERO);
    let excess = if edition == Edition::First { T::ZERO } else { spread / (count - 1.0) };
    [squared_mean - excess, spread + excess]
}
