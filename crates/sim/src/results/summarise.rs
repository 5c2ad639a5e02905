//! From running sums to estimates, standard errors and standings.

use collinear_core::{Components, Estimator, RidgeRule};
use rayon::prelude::*;

use super::{CellResults, Estimate, Events, Mean, Note, Results, Standing};
use crate::tally::{Layout, Moments, Scale, Series, Tally};
use crate::{Beta, Cell, Errors, Measure, Method, Predictors, Quantity, Study};

/// A paired difference within this many standard errors is a tie.
const TIE: f64 = 2.0;

impl Results {
    pub(crate) fn new(study: &Study, replications: &[u64], tallies: &[&Tally]) -> Self {
        let layout = Layout::new(study);
        let cells = study.cells().par_iter().zip(replications).zip(tallies);
        let cells = cells.map(|((cell, &replications), tally)| {
            Summary { study, layout: &layout, medians: layout.medians(cell), cell, replications, tally }
                .results()
        });
        Self { study: study.clone(), cells: cells.collect() }
    }
}

struct Summary<'a> {
    study: &'a Study,
    layout: &'a Layout<'a>,
    medians: Vec<(usize, Quantity)>,
    cell: &'a Cell,
    replications: u64,
    tally: &'a Tally,
}

impl Summary<'_> {
    fn results(&self) -> CellResults {
        let (estimators, measures) =
            (self.study.estimators.iter().enumerate(), self.layout.measures(self.cell));
        let rows = estimators
            .clone()
            .flat_map(|(a, e)| measures.iter().filter(|&&m| e.has(m)).map(move |&m| (a, m)));
        let difference = |(series, moments): (&Series, &Moments)| match *series {
            Series::Difference(a, b, quantity) if a < self.layout.estimators() => {
                let exists = [a, b].iter().all(|&e| !self.has_infinite_mean(e, Measure::Mean(quantity)));
                Some((a, b, quantity, moments.summary().filter(|_| exists)?))
            }
            _ => None,
        };
        let mut results = CellResults {
            cell: self.cell.clone(),
            replications: self.replications,
            estimates: rows.map(|(a, measure)| self.estimate(a, measure)).collect(),
            events: estimators.map(|(a, _)| self.events(a)).collect(),
            differences: self.layout.series.iter().zip(&self.tally.moments).filter_map(difference).collect(),
        };
        if self.replications > 1 && !self.cell.has_infinite_risk() {
            self.rank(&mut results, Quantity::CoefMse);
            self.rank(&mut results, Quantity::PredictionMse);
        }
        results
    }

    fn moments(&self, series: Series) -> &Moments {
        &self.tally.moments[self.layout.position(series).expect("the layout keeps every measure's series")]
    }

    fn events(&self, a: usize) -> Events {
        let count = |series| self.layout.position(series).map_or(0, |i| self.tally.moments[i].sum() as u64);
        let [fallbacks, k_zero, k_infinite] =
            [Series::FellBack(a), Series::KIsZero(a), Series::KIsInfinite(a)].map(count);
        Events { fallbacks, k_zero, k_infinite }
    }

    fn estimate(&self, a: usize, measure: Measure) -> Estimate {
        let (quantity, ols) = (measure.quantity(), self.layout.estimators());
        let values = self.moments(Series::Value(a, quantity));
        let infinite = if quantity == Quantity::K { self.events(a).k_infinite } else { 0 };
        let (replications, mean) = match measure {
            Measure::Mean(_) => (values.count() + infinite, values.summary().filter(|_| infinite == 0)),
            Measure::Median(_) => {
                let histogram =
                    &self.tally.histograms[self.medians.iter().take_while(|&&m| m != (a, quantity)).count()];
                (histogram.count(), histogram.median(Scale::of(quantity, self.cell.sigma)))
            }
            Measure::Bias2 => (values.count(), self.tally.errors[a].split().map(|[bias2, _]| bias2)),
            Measure::Variance => (values.count(), self.tally.errors[a].split().map(|[_, variance]| variance)),
            Measure::Efficiency(_) => {
                let moments = Layout::ratio(a, ols, quantity).map(|series| self.moments(series));
                (moments[0].count(), ratio(moments))
            }
            Measure::BeatsOls(_) => {
                let wins = self.moments(Series::Below(a, ols, quantity));
                let mcse = |share: f64| {
                    (wins.count() > 1).then(|| (share * (1.0 - share) / wins.count() as f64).sqrt())
                };
                (wins.count(), wins.mean().map(|value| Mean { value, mcse: mcse(value) }))
            }
        };
        let undefined = self.replications.saturating_sub(replications);
        let note = if replications > 0 && self.has_infinite_mean(a, measure) {
            Some(Note::InfiniteMean)
        } else if infinite > 0 && mean.is_none() {
            Some(Note::InfiniteK)
        } else if undefined > 0 {
            Some(self.why_undefined(a, measure))
        } else if mean.is_none() {
            Some(Note::NoError)
        } else if measure == Measure::Mean(Quantity::K) && self.has_wild_penalty(a, values) {
            Some(Note::HeavyTailedK)
        } else {
            Note::on_tails(self.cell).filter(|_| averages_a_loss(measure))
        };
        let mean = mean.filter(|_| note != Some(Note::InfiniteMean));
        Estimate {
            estimator: a,
            measure,
            mean,
            replications,
            undefined,
            exact: self.exact(a, measure),
            note,
            standing: None,
        }
    }

    fn has_infinite_mean(&self, a: usize, measure: Measure) -> bool {
        let involves_ols =
            measure.needs_ols() || self.study.estimators[a].method.is_least_squares(self.cell.p);
        self.cell.has_infinite_risk() && averages_a_loss(measure) && involves_ols
    }

    /// 1/α² and 1/|α| have no mean. Other rules are judged by their spread.
    fn has_wild_penalty(&self, a: usize, k: &Moments) -> bool {
        let divides = |e: &Estimator| matches!(e.ridge_rule(), Some(RidgeRule::KibriaAm | RidgeRule::Km3));
        let spread = k.variance().zip(k.mean()).is_some_and(|(variance, mean)| variance > 25.0 * mean * mean);
        spread || self.study.estimators[a].uses(divides)
    }

    fn why_undefined(&self, a: usize, measure: Measure) -> Note {
        let (estimator, rank, quantity) = (&self.study.estimators[a], self.tally.rank, measure.quantity());
        let is_ols = estimator.method == Method::BuiltIn(Estimator::Ols);
        let saturated = rank + 1 >= self.cell.n;
        // Ridge at k = 0, and keeping every component, fit a saturated data set exactly.
        let fitted = estimator.fallback.is_some()
            || estimator.method.ignores_response()
            || estimator.uses(|e| e.ridge_rule().is_none_or(|rule| rule.is_search()));
        if rank < self.cell.p && (is_ols || measure.needs_ols()) {
            Note::RankDeficient
        } else if estimator.uses(|e| matches!(e.components(), Some(Components::Count(count)) if count > rank))
        {
            Note::PastRank
        } else if quantity == Quantity::SignErrors && self.beta_is_zero() {
            Note::ZeroBeta
        } else if saturated && fitted && quantity == Quantity::ResidualSe {
            Note::ExactFit
        } else if saturated {
            Note::NoResidualDf
        } else {
            Note::RuleUndefined
        }
    }

    fn beta_is_zero(&self) -> bool {
        let Cell { beta, population_r2, beta_norm, .. } = self.cell;
        population_r2.or(*beta_norm) == Some(0.0)
            || *beta == Beta::Zero
            || matches!(beta, Beta::Values(values) if values.iter().all(|&b| b == 0.0))
    }

    fn exact(&self, a: usize, measure: Measure) -> Option<f64> {
        let Cell { n, p, errors, predictors, .. } = self.cell;
        // Without signal, y's direction is uniform relative to X if either of them is normal.
        let spherical = *errors == Errors::Normal
            || *predictors == Predictors::Random && !matches!(errors, Errors::Heteroscedastic(_));
        let least_squares = self.study.estimators[a].method.is_least_squares(*p) && self.tally.rank == *p;
        match measure {
            Measure::Mean(Quantity::R2 | Quantity::R2Explained) => {
                (least_squares && spherical && self.beta_is_zero()).then(|| *p as f64 / (n - 1) as f64)
            }
            _ => self.tally.exact[a]?.of(measure),
        }
    }

    fn rank(&self, results: &mut CellResults, loss: Quantity) {
        let competes = |estimate: &Estimate| {
            let complete = estimate.undefined == 0 && !self.study.estimators[estimate.estimator].is_oracle();
            estimate
                .mean
                .filter(|_| complete && estimate.measure == Measure::Mean(loss))
                .map(|mean| mean.value)
        };
        let entrants: Vec<(usize, f64)> = results
            .estimates
            .iter()
            .enumerate()
            .filter_map(|(row, estimate)| Some((row, competes(estimate)?)))
            .collect();
        let Some(&(winner, _)) = entrants.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let best = results.estimates[winner].estimator;
        for (row, loss_of_row) in entrants {
            let excess = results.difference(results.estimates[row].estimator, best, loss);
            // Two routes to one estimator differ by rounding, which can be consistent in sign.
            let margin = |excess: Mean| TIE * excess.mcse.unwrap_or(f64::INFINITY) + 1e-12 * loss_of_row;
            results.estimates[row].standing = Some(match excess {
                None => Standing::Best,
                Some(excess) if excess.value <= margin(excess) => Standing::Tied(excess),
                Some(excess) => Standing::Worse(excess),
            });
        }
    }
}

fn averages_a_loss(measure: Measure) -> bool {
    measure.quantity().is_loss() && !matches!(measure, Measure::Median(_) | Measure::BeatsOls(_))
}

/// Q = mean A/mean B, with SE sd(A − QB)/(√R·mean B), from the moments of A, B and A − B.
fn ratio([a, b, difference]: [&Moments; 3]) -> Option<Mean> {
    let (q, scale) = (a.mean()? / b.mean()?, b.mean()? * (b.count() as f64).sqrt());
    let variance = || Some((1.0 - q) * (a.variance()? - q * b.variance()?) + q * difference.variance()?);
    q.is_finite()
        .then(|| Mean { value: q, mcse: variance().map(|variance| variance.max(0.0).sqrt() / scale) })
}
