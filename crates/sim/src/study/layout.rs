//! Which running sums a study needs. Their order is part of the stored format.

use std::collections::HashMap;

use collinear_core::spectral::{Pack, Real};

use super::Edition;
use crate::{Cell, Measure, Quantity, Study};

/// A number that each replication has. Estimators go by their position, and least squares, as the
/// reference, comes after the study's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Series {
    Value(usize, Quantity),
    /// The first estimator's value less the second's.
    Difference(usize, usize, Quantity),
    /// The first's value, where the second's is defined.
    Beside(usize, usize, Quantity),
    /// 1 where the first's value is below the second's.
    Below(usize, usize, Quantity),
    FellBack(usize),
    KIsZero(usize),
    KIsInfinite(usize),
}

/// Past this many estimators, their pairs would be nearly all of a run's size.
const ALL_PAIRS: usize = 32;

pub(crate) struct Layout<'a> {
    study: &'a Study,
    pub series: Vec<Series>,
    positions: HashMap<Series, usize>,
    pub splits_bias: bool,
}

impl<'a> Layout<'a> {
    pub fn new(study: &'a Study) -> Self {
        let splits_bias = study.measures.iter().any(|m| matches!(m, Measure::Bias2 | Measure::Variance));
        let mut layout = Self { study, series: Vec::new(), positions: HashMap::new(), splits_bias };
        let ols = study.estimators.len();
        for (a, estimator) in study.estimators.iter().enumerate() {
            for &measure in study.measures.iter().filter(|&&measure| estimator.has(measure)) {
                let q = measure.quantity();
                layout.keep([Series::Value(a, q)]);
                match measure {
                    Measure::Mean(_) if q.is_paired() => {
                        // Which loss is least is known only at the end.
                        let rivals = if layout.keeps_all_pairs() || q.is_loss() { a } else { a.min(1) };
                        layout.keep((0..rivals).map(|b| Series::Difference(a, b, q)));
                    }
                    Measure::Efficiency(_) => layout.keep(Self::ratio(a, ols, q)),
                    Measure::BeatsOls(_) => layout.keep([Series::Below(a, ols, q)]),
                    _ => {}
                }
            }
            layout.keep(estimator.fallback.as_ref().map(|_| Series::FellBack(a)));
            if estimator.reaches_boundaries() {
                layout.keep([Series::KIsZero(a), Series::KIsInfinite(a)]);
            }
        }
        layout
    }

    /// Whether results compare every estimator with every other, or only with the first and the best.
    pub fn keeps_all_pairs(&self) -> bool {
        self.estimators() <= ALL_PAIRS || self.study.edition == Edition::First
    }

    /// Whether an estimator can be the best of a cell.
    pub fn is_ranked(&self, estimator: usize) -> bool {
        !self.study.estimators[estimator].is_oracle()
    }

    /// The series that give the ratio of `b`'s mean to `a`'s, and its SE.
    pub fn ratio(a: usize, b: usize, quantity: Quantity) -> [Series; 3] {
        [Series::Beside(b, a, quantity), Series::Beside(a, b, quantity), Series::Difference(b, a, quantity)]
    }

    fn keep(&mut self, wanted: impl IntoIterator<Item = Series>) {
        for series in wanted {
            self.positions.entry(series).or_insert_with(|| {
                self.series.push(series);
                self.series.len() - 1
            });
        }
    }

    pub fn position(&self, series: Series) -> Option<usize> {
        self.positions.get(&series).copied()
    }

    /// The study's measures, and then the median of each loss whose mean may not exist in `cell`.
    pub fn measures(&self, cell: &Cell) -> Vec<Measure> {
        let mut measures = self.study.measures.clone();
        for measure in &self.study.measures {
            let median = Measure::Median(measure.quantity());
            if cell.has_infinite_risk() && measure.quantity().is_loss() && !measures.contains(&median) {
                measures.push(median);
            }
        }
        measures
    }

    /// The estimator and quantity of each histogram.
    pub fn medians(&self, cell: &Cell) -> Vec<(usize, Quantity)> {
        let medians = self.measures(cell).into_iter().filter(|measure| matches!(measure, Measure::Median(_)));
        let estimators = self.study.estimators.iter().enumerate();
        medians
            .flat_map(|m| {
                estimators.clone().filter(move |(_, e)| e.has(m)).map(move |(a, _)| (a, m.quantity()))
            })
            .collect()
    }

    pub fn estimators(&self) -> usize {
        self.study.estimators.len()
    }

    /// The memory of a cell's tally, counted in exact sums.
    pub fn size(&self, cell: &Cell) -> usize {
        const HISTOGRAM: usize = 500;
        let split = if self.splits_bias { self.estimators() * (cell.p + 2) * Pack::LANES } else { 0 };
        2 * self.series.len() + HISTOGRAM * self.medians(cell).len() + split
    }
}
