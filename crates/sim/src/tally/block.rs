//! The sums over one block of replications.

use std::ops::Range;

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};

use super::moments::LaneMoments;
use super::{Histogram, Scale, bias};
use crate::effort::Done;
use crate::evaluate::{Evaluator, Outcome};
use crate::study::{Layout, Series};
use crate::{Cell, Quantity};

/// One thread's sums over the block that it is running.
pub(crate) struct Block<'a> {
    layout: &'a Layout<'a>,
    medians: Vec<(usize, Quantity)>,
    sigma: f64,
    pub(super) moments: Vec<LaneMoments>,
    samples: Vec<Vec<f64>>,
    pub(super) histograms: Vec<Histogram>,
    pub(super) errors: Vec<Vec<Pack>>,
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

    /// Runs these replications, which start at a batch's first. `done` hears of their costly
    /// phases, and `reached` of how many have ended.
    pub fn run(
        &mut self,
        evaluator: &mut Evaluator,
        replications: Range<u64>,
        done: Done<'_>,
        reached: &dyn Fn(u64),
    ) {
        self.moments.fill(LaneMoments::default());
        self.samples.iter_mut().for_each(Vec::clear);
        self.errors.iter_mut().for_each(|sums| sums.fill(Pack::ZERO));
        for first in replications.clone().step_by(Pack::LANES) {
            evaluator.evaluate(first / Pack::LANES as u64, done);
            let active = (replications.end - first).min(Pack::LANES as u64) as usize;
            simd!(self.add(evaluator, Pack::from_fn(|lane| if lane < active { 0.0 } else { f64::NAN })));
            reached(first - replications.start + active as u64);
        }
        self.histograms = self.samples.iter().map(|values| Histogram::of(values)).collect();
    }

    /// `inactive` is NaN in the lanes past the last replication.
    #[inline(always)]
    fn add(&mut self, evaluator: &Evaluator, inactive: Pack) {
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

impl Series {
    #[inline(always)]
    fn of(self, outcomes: &[Outcome]) -> Pack {
        let (yes, no) = (Pack::ONE, Pack::ZERO);
        match self {
            Self::Value(a, quantity) => outcomes[a].score(quantity),
            Self::Difference(a, b, quantity) => outcomes[a].score(quantity) - outcomes[b].score(quantity),
            Self::Beside(a, b, quantity) => outcomes[a].score(quantity) + outcomes[b].score(quantity) * 0.0,
            Self::Below(a, b, quantity) => {
                let difference = outcomes[a].score(quantity) - outcomes[b].score(quantity);
                difference.if_below(Pack::ZERO, yes, no) + difference * 0.0
            }
            Self::FellBack(a) => outcomes[a].unaided.if_defined(no, yes + outcomes[a].defined),
            Self::KIsZero(a) => {
                outcomes[a].score(Quantity::K).if_below(Pack::splat(f64::MIN_POSITIVE), yes, no)
            }
            Self::KIsInfinite(a) => Pack::splat(f64::MAX).if_below(outcomes[a].score(Quantity::K), yes, no),
        }
    }
}
