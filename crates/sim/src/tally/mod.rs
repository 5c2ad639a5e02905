//! What is kept of a cell's replications: sums that do not grow with their number.
//!
//! A block of replications is summed in a fixed order, and blocks are then added exactly. So the
//! result does not depend on which thread, shard or restart ran which block.

mod bias;
mod exact;
mod histogram;
mod layout;
mod moments;

use std::ops::Range;

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};
use serde::{Deserialize, Serialize};

use crate::evaluate::Evaluator;
use crate::model::Risk;
use crate::{Cell, Quantity};
use bias::ErrorSums;
use histogram::Histogram;
pub(crate) use histogram::Scale;
pub(crate) use layout::{Layout, Series};
use moments::LaneMoments;
pub(crate) use moments::Moments;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The number of components.
    pub rank: usize,
    /// For each estimator.
    pub exact: Vec<Option<Risk>>,
    pub moments: Vec<Moments>,
    pub histograms: Vec<Histogram>,
    pub errors: Vec<ErrorSums>,
}

/// One thread's sums over the block that it is running.
pub(crate) struct Block<'a> {
    layout: &'a Layout<'a>,
    medians: Vec<(usize, Quantity)>,
    sigma: f64,
    moments: Vec<LaneMoments>,
    samples: Vec<Vec<f64>>,
    histograms: Vec<Histogram>,
    errors: Vec<Vec<Pack>>,
}

impl<'a> Block<'a> {
    pub fn new(layout: &'a Layout<'a>, cell: &Cell) -> Self {
        let (medians, splits) =
            (layout.medians(cell), if layout.splits_bias { layout.estimators() } else { 0 });
        Self {
            layout,
            moments: vec![LaneMoments::default(); layout.series.len()],
            samples: vec![Vec::new(); medians.len()],
            histograms: Vec::new(),
            errors: vec![vec![Pack::ZERO; cell.p + 2]; splits],
            medians,
            sigma: cell.sigma,
        }
    }

    /// Runs these replications, which start at a batch's first.
    pub fn run(&mut self, evaluator: &mut Evaluator<'_>, replications: Range<u64>) {
        self.moments.fill(LaneMoments::default());
        self.samples.iter_mut().for_each(Vec::clear);
        self.errors.iter_mut().for_each(|sums| sums.fill(Pack::ZERO));
        for first in replications.clone().step_by(Pack::LANES) {
            evaluator.evaluate(first / Pack::LANES as u64);
            let active = (replications.end - first).min(Pack::LANES as u64) as usize;
            simd!(self.add(evaluator, Pack::from_fn(|lane| if lane < active { 0.0 } else { f64::NAN })));
        }
        self.histograms = self.samples.iter().map(|values| Histogram::of(values)).collect();
    }

    /// `inactive` is NaN in the lanes past the last replication.
    #[inline(always)]
    fn add(&mut self, evaluator: &Evaluator<'_>, inactive: Pack) {
        for (moments, series) in self.moments.iter_mut().zip(&self.layout.series) {
            moments.add(series.of(&evaluator.outcomes) + inactive);
        }
        for (values, &(estimator, quantity)) in self.samples.iter_mut().zip(&self.medians) {
            let scores = evaluator.outcomes[estimator].score(quantity) + inactive;
            values.extend_from_slice(&Scale::of(quantity, self.sigma).forward(scores).0);
        }
        let predictors = evaluator.errors.len() / evaluator.outcomes.len();
        for (sums, errors) in self.errors.iter_mut().zip(evaluator.errors.chunks_exact(predictors)) {
            bias::add_batch(sums, errors, inactive);
        }
    }
}

impl Tally {
    pub fn new(layout: &Layout<'_>, cell: &Cell, rank: usize, exact: Vec<Option<Risk>>) -> Self {
        Self {
            rank,
            exact,
            moments: vec![Moments::default(); layout.series.len()],
            histograms: vec![Histogram::default(); layout.medians(cell).len()],
            errors: vec![ErrorSums::new(cell.p); if layout.splits_bias { layout.estimators() } else { 0 }],
        }
    }

    /// Whether a tally that was read from storage has the shape of a new one.
    pub fn fits(&self, layout: &Layout<'_>, cell: &Cell) -> bool {
        let shape = |tally: &Self| {
            let errors: Vec<usize> = tally.errors.iter().map(ErrorSums::len).collect();
            (tally.exact.len(), tally.moments.len(), tally.histograms.len(), errors)
        };
        shape(self) == shape(&Self::new(layout, cell, 0, vec![None; layout.estimators()]))
    }

    pub fn add_block(&mut self, block: &Block<'_>) {
        self.moments.iter_mut().zip(&block.moments).for_each(|(total, block)| total.add_block(block));
        self.histograms.iter_mut().zip(&block.histograms).for_each(|(total, block)| total.merge(block));
        self.errors.iter_mut().zip(&block.errors).for_each(|(total, block)| total.add_block(block));
    }

    pub fn merge(&mut self, other: &Self) {
        self.moments.iter_mut().zip(&other.moments).for_each(|(total, other)| total.merge(other));
        self.histograms.iter_mut().zip(&other.histograms).for_each(|(total, other)| total.merge(other));
        self.errors.iter_mut().zip(&other.errors).for_each(|(total, other)| total.merge(other));
    }
}
