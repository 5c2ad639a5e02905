//! Which running sums a study needs. Their order is part of the stored format.

use std::collections::HashMap;

use collinear_core::spectral::{Pack, Real};

use crate::evaluate::Outcome;
use crate::{Cell, Measure, Predictors, Quantity, Study};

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

impl Series {
    #[inline(always)]
    pub fn of(self, outcomes: &[Outcome]) -> Pack {
        let (yes, no) = (Pack::ONE, Pack::ZERO);
        match self {
            Self::Value(a, quantity) => outcomes[a].score(quantity),
            Self::Difference(a, b, quantity) => outcomes[a].score(quantity) - outcomes[b].score(quantity),
            Self::Beside(a, b, quantity) => outcomes[a].score(quantity) + outcomes[b].score(quantity) * 0.0,
            Self::Below(a, b, quantity) => {
                let difference = outcomes[a].score(quantity) - outcomes[b].score(quantity);
                difference.if_below(Pack::ZERO, yes, no) + difference * 0.0
            }
            Self::FellBack(a) => outcomes[a].unaided.if_defined(no, yes + outcomes[a].filter.defined()),
            Self::KIsZero(a) => {
                outcomes[a].score(Quantity::K).if_below(Pack::splat(f64::MIN_POSITIVE), yes, no)
            }
            Self::KIsInfinite(a) => Pack::splat(f64::MAX).if_below(outcomes[a].score(Quantity::K), yes, no),
        }
    }
}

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
                        layout.keep((0..a).map(|b| Series::Difference(a, b, q)))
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

impl Cell {
    /// Whether the errors of the unshrunk fit, of least norm if need be, have no finite mean.
    pub(crate) fn has_infinite_risk(&self) -> bool {
        self.predictors == Predictors::Random && (self.p..=self.p + 2).contains(&self.n)
    }
}
