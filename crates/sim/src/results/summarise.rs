//! From running sums to estimates, standard errors and standings.

use rayon::prelude::*;

use super::pooled::Pooled;
use super::{CellResults, Estimate, Events, Note, Results, Standing};
use crate::study::{Edition, Layout, Series};
use crate::tally::{Moments, Scale, Tally};
use crate::tune::is_bounded;
use crate::{Beta, Cell, Errors, Mean, Measure, Predictors, Quantity, Study};

/// A paired difference within this many standard errors is a tie.
const TIE: f64 = 2.0;

/// `tallies` has those of each cell's matrices.
pub(crate) fn summarise(study: &Study, replications: &[u64], tallies: &[Vec<&Tally>]) -> Results {
    let layout = &Layout::new(study);
    let cells =
        study.cells().par_iter().zip(replications).zip(tallies).map(|((cell, &replications), tallies)| {
            let tails = study.estimators.iter().map(|estimator| {
                let bounded = || study.edition > Edition::First && is_bounded(estimator, cell);
                let note = |bounded| Note::on_tails(cell, bounded, estimator.is_robust());
                note(false).and_then(|_| note(bounded()))
            });
            let (medians, sums) = (layout.medians(cell), Pooled::new(layout, tallies));
            Summary { study, layout, medians, cell, replications, sums, tails: tails.collect() }.results()
        });
    Results { study: study.clone(), cells: cells.collect() }
}

struct Summary<'a> {
    study: &'a Study,
    layout: &'a Layout<'a>,
    medians: Vec<(usize, Quantity)>,
    cell: &'a Cell,
    replications: u64,
    sums: Pooled<'a>,
    /// What is known of the tails of each estimator's losses.
    tails: Vec<Option<Note>>,
}

impl Summary<'_> {
    fn results(&self) -> CellResults {
        let (estimators, measures) =
            (self.study.estimators.iter().enumerate(), self.layout.measures(self.cell));
        let rows = estimators
            .clone()
            .flat_map(|(a, e)| measures.iter().filter(|&&m| e.has(m)).map(move |&m| (a, m)));
        let difference = |series: &Series| match *series {
            Series::Difference(a, b, quantity) if a < self.layout.estimators() => {
                let exists = [a, b].iter().all(|&e| self.infinite_mean(e, Measure::Mean(quantity)).is_none());
                Some((a, b, quantity, self.sums.mean(*series).filter(|_| exists)?))
            }
            _ => None,
        };
        let mut results = CellResults {
            cell: self.cell.clone(),
            replications: self.replications,
            estimates: rows.map(|(a, measure)| self.estimate(a, measure)).collect(),
            events: estimators.map(|(a, _)| self.events(a)).collect(),
            differences: self.layout.series.iter().filter_map(difference).collect(),
        };
        let may_lack_mean =
            |a: usize| matches!(self.tails[a], Some(Note::MeanMayBeInfinite | Note::CauchyErrors));
        let mut rivals = (0..self.layout.estimators()).filter(|&a| self.layout.is_ranked(a));
        if self.replications > 1 && !rivals.any(may_lack_mean) {
            Quantity::ALL
                .into_iter()
                .filter(|it| it.is_loss())
                .for_each(|loss| self.rank(&mut results, loss));
        }
        results
    }

    fn events(&self, a: usize) -> Events {
        let count =
            |series| self.layout.position(series).map_or(0, |i| self.sums.total.moments[i].sum() as u64);
        let [fallbacks, k_zero, k_infinite] =
            [Series::FellBack(a), Series::KIsZero(a), Series::KIsInfinite(a)].map(count);
        Events { fallbacks, k_zero, k_infinite }
    }

    fn estimate(&self, a: usize, measure: Measure) -> Estimate {
        let (quantity, ols) = (measure.quantity(), self.layout.estimators());
        let values = self.sums.moments(Series::Value(a, quantity));
        let infinite = if quantity == Quantity::K { self.events(a).k_infinite } else { 0 };
        let (replications, mean) = match measure {
            Measure::Mean(_) => (
                values.count() + infinite,
                self.sums.mean(Series::Value(a, quantity)).filter(|_| infinite == 0),
            ),
            Measure::Median(_) => {
                let position = self.medians.iter().take_while(|&&m| m != (a, quantity)).count();
                let count = self.sums.total.histograms[position].count();
                (count, self.sums.median(position, Scale::of(quantity, self.cell.sigma)))
            }
            Measure::Bias2 | Measure::Variance => {
                let split = self.sums.split(a, self.study.edition);
                (values.count(), split.map(|parts| parts[usize::from(measure == Measure::Variance)]))
            }
            Measure::Efficiency(_) => {
                let series = Layout::ratio(a, ols, quantity);
                (self.sums.moments(series[0]).count(), self.sums.ratio(series))
            }
            Measure::BeatsOls(_) => {
                let wins = Series::Below(a, ols, quantity);
                (self.sums.moments(wins).count(), self.sums.share(wins))
            }
        };
        let undefined = self.replications.saturating_sub(replications);
        let withheld = self.infinite_mean(a, measure).filter(|_| replications > 0);
        let note = if withheld.is_some() {
            withheld
        } else if infinite > 0 && mean.is_none() {
            Some(Note::InfiniteK)
        } else if undefined > 0 {
            Some(self.why_undefined(a, measure))
        } else if mean.is_none() && matches!(measure, Measure::Bias2 | Measure::Variance) {
            Some(Note::OneReplication)
        } else if mean.is_none() {
            Some(Note::NoError)
        } else if measure == Measure::Mean(Quantity::K) && self.has_wild_penalty(a, values) {
            Some(Note::HeavyTailedK)
        } else {
            // A ratio has the tails of least squares.
            let tails =
                if measure.needs_ols() { Note::on_tails(self.cell, false, false) } else { self.tails[a] };
            let has_one_matrix = self.cell.predictors == Predictors::Fixed && self.cell.matrices.is_none();
            let one_matrix =
                (has_one_matrix && self.study.edition > Edition::First).then_some(Note::OneMatrix);
            tails.filter(|_| averages_a_loss(measure)).or(one_matrix)
        };
        let mean = mean.filter(|_| withheld.is_none());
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

    /// Why the measure is known to have no finite value, if it is.
    fn infinite_mean(&self, a: usize, measure: Measure) -> Option<Note> {
        let involves_ols = measure.needs_ols() || self.study.estimators[a].is_least_squares(self.cell.p);
        let (is_cauchy, quantity) = (self.cell.errors == Errors::Cauchy, measure.quantity());
        if is_cauchy && quantity == Quantity::PredictionMse && !matches!(measure, Measure::BeatsOls(_)) {
            Some(Note::CauchyPrediction)
        } else if !averages_a_loss(measure) || !involves_ols {
            None
        } else if is_cauchy {
            Some(Note::CauchyErrors)
        } else {
            // The absolute error has a mean with one row fewer than the squared errors need.
            let has_mean = quantity == Quantity::AbsoluteError && self.cell.df() > self.cell.p;
            (self.cell.is_nearly_square() && !has_mean).then_some(Note::InfiniteMean)
        }
    }

    /// 1/α² and 1/|α| have no mean. Other rules are judged by their spread.
    fn has_wild_penalty(&self, a: usize, k: &Moments) -> bool {
        let spread = k.variance().zip(k.mean()).is_some_and(|(variance, mean)| variance > 25.0 * mean * mean);
        spread || self.study.estimators[a].divides_by_alpha()
    }

    fn why_undefined(&self, a: usize, measure: Measure) -> Note {
        let (estimator, rank, quantity) =
            (&self.study.estimators[a], self.sums.total.rank, measure.quantity());
        let saturated = rank >= self.cell.df();
        // Ridge at k = 0, and keeping every component, fit a saturated data set exactly.
        let fitted = estimator.fallback.is_some() || !estimator.needs_sigma2();
        if rank < self.cell.p && (estimator.needs_full_rank() || measure.needs_ols()) {
            Note::RankDeficient
        } else if estimator.fixed_count().is_some_and(|count| count > rank) {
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
        let Cell { p, errors, predictors, .. } = self.cell;
        // Without signal, y's direction is uniform relative to X if either of them is normal.
        let spherical = *errors == Errors::Normal
            || *predictors == Predictors::Random && !matches!(errors, Errors::Heteroscedastic(_));
        let is_noise = spherical && self.beta_is_zero() && self.cell.contamination().is_none();
        let least_squares = self.study.estimators[a].is_least_squares(*p) && self.sums.total.rank == *p;
        match measure {
            Measure::Mean(Quantity::R2 | Quantity::R2Explained) => {
                (least_squares && is_noise).then(|| *p as f64 / self.cell.df() as f64)
            }
            _ => self.sums.exact(a, measure),
        }
    }

    fn rank(&self, results: &mut CellResults, loss: Quantity) {
        let competes = |estimate: &Estimate| {
            let complete = estimate.undefined == 0 && self.layout.is_ranked(estimate.estimator);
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
