//! The sums over all of a cell's blocks, or over those of one of its matrices.

use serde::{Deserialize, Serialize};

use super::bias::ErrorSums;
use super::{Block, Histogram, Moments, packed};
use crate::model::Risk;
use crate::study::{Layout, Series};
use crate::{Cell, Quantity};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The number of components.
    pub rank: usize,
    /// For each estimator.
    pub exact: Vec<Option<Risk>>,
    #[serde(with = "packed")]
    pub moments: Vec<Moments>,
    pub histograms: Vec<Histogram>,
    pub errors: Vec<ErrorSums>,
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

    /// Keeps only the series of `to`, which must be among those of `from`.
    pub fn thin(&mut self, from: &Layout<'_>, to: &Layout<'_>) {
        let positions = to.series.iter().filter_map(|&series| from.position(series));
        self.moments = positions.map(|position| std::mem::take(&mut self.moments[position])).collect();
    }

    /// Forgets the paired differences that results will not show. `matrices` are the tallies of one
    /// cell, and hold all of its `replications`.
    pub fn settle(matrices: &mut [&mut Self], layout: &Layout<'_>, replications: u64) {
        if layout.keeps_all_pairs() {
            return;
        }
        let mean = |a: usize, loss: Quantity| {
            let (position, mut all) = (layout.position(Series::Value(a, loss))?, Moments::default());
            matrices.iter().for_each(|tally| all.merge(&tally.moments[position]));
            Some((a, all.mean().filter(|_| all.count() == replications && layout.is_ranked(a))?))
        };
        let best = Quantity::ALL.map(|loss| {
            let entrants = (0..layout.estimators()).filter_map(|a| mean(a, loss));
            entrants.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(a, _)| a)
        });
        for (position, series) in layout.series.iter().enumerate() {
            if let Series::Difference(a, b @ 1.., loss) = *series
                && a < layout.estimators()
                && best[loss as usize].is_none_or(|best| best != a && best != b)
            {
                matrices.iter_mut().for_each(|tally| tally.moments[position] = Moments::default());
            }
        }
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
