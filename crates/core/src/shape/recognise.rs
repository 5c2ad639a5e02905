//! The tests that recognise replicates, a panel and a time series, in that order.

use std::collections::HashSet;

use super::clues::{Clues, Doubt, Finding, Label, Shape};
use super::uneven::has_uneven_spread;
use crate::correlation::{Correlation, along_units, between, between_periods, within_groups};
use crate::error::{Error, check_length};
use crate::fitting;
use crate::inference::leverage;
use crate::method::Method;
use crate::numeric::distributions::normal_tail;
use crate::numeric::vectors::{evenly, quantile};
use crate::problem::Problem;
use crate::splits::{Splits, ranks, renumbered};

/// The chance that the tests of one shape, together, find it among independent rows.
const FALSE_ALARM: f64 = 0.01;
/// The same for an identifier that repeats, which is itself a sign that its rows belong together.
const SAMPLES_ALARM: f64 = 0.1;
/// However many rows make it certain, a weaker correlation from one row to the next changes nothing.
const SLIGHT: f64 = 0.05;
/// Fewer groups than this cannot be cross-validated or give clustered errors.
const FEWEST_GROUPS: usize = 5;

/// Labels or periods that count from 0.
struct Codes {
    of: Vec<u32>,
    count: usize,
}

impl Codes {
    fn rows_each(&self) -> f64 {
        self.of.len() as f64 / self.count as f64
    }
}

pub(crate) fn recognise(problem: &Problem<'_>, clues: &Clues) -> Result<Finding, Error> {
    let z = problem.data.z()?;
    let y = z.rows.y(problem.response);
    let lengths = clues
        .labels
        .iter()
        .map(|label| label.codes.len())
        .chain(clues.periods.iter().map(|period| period.values.len()));
    lengths.into_iter().try_for_each(|length| check_length("each label and period", length, y.len()))?;
    let codes = |(of, count)| Codes { of, count };
    let labels: Vec<_> =
        clues.labels.iter().map(|label| codes(renumbered(label.codes.iter().copied()))).collect();
    let found =
        |shape, correlation| Ok(Finding { shape, correlation, has_uneven_spread: false, doubt: None });

    let samples = (0..labels.len()).filter(|&i| names_samples(&clues.labels[i], &labels[i], y));
    if let Some(label) = samples.min_by_key(|&i| (!clues.labels[i].is_identifier, labels[i].count)) {
        return found(Shape::Samples { label }, None);
    }
    let is_tall = z.height() >= 2 * z.width() + 4;
    let pilot = (is_tall || !labels.is_empty() || !clues.periods.is_empty())
        .then(|| Pilot::new(problem, is_tall))
        .flatten();
    let tests = pilot.as_ref().map(|pilot| Tests {
        clues,
        labels: &labels,
        periods: clues.periods.iter().map(|period| codes(ranks(&period.values))).collect(),
        residuals: &pilot.tamed,
    });
    // Neighbours in a series look like replicates, so time is asked first.
    if let Some((shape, correlation)) =
        tests.as_ref().and_then(|tests| tests.panel().or_else(|| tests.series()).or_else(|| tests.clusters()))
    {
        return found(shape, Some(correlation.value));
    } else if let Splits::Groups(groups) = problem.splits() {
        return found(Shape::Replicates(groups.clone()), None);
    }
    Ok(Finding {
        shape: Shape::Independent,
        correlation: None,
        has_uneven_spread: is_tall
            && pilot.as_ref().is_some_and(|pilot| has_uneven_spread(z, &pilot.fitted, &pilot.residuals)),
        doubt: tests.and_then(|tests| tests.doubt(y)),
    })
}

/// Whether a label has many small groups, within nearly all of which the response is constant.
fn names_samples(label: &Label, groups: &Codes, y: &[f64]) -> bool {
    let is_fine = label.is_identifier || (groups.count >= 2 * FEWEST_GROUPS && groups.rows_each() <= 30.0);
    if label.is_in_model || !is_fine || groups.count < 3 || groups.rows_each() < 1.05 {
        return false;
    }
    let (mut firsts, mut differing) = (vec![f64::NAN; groups.count], 0);
    for (&group, &y) in groups.of.iter().zip(y) {
        let first = &mut firsts[group as usize];
        differing += usize::from(!first.is_nan() && *first != y);
        *first = if first.is_nan() { y } else { *first };
    }
    // The response under another name has one group for each of its values, in their order.
    let is_the_response = || {
        let mut pairs: Vec<_> = label.codes.iter().zip(y).collect();
        pairs.sort_unstable_by_key(|pair| pair.0);
        pairs.is_sorted_by(|a, b| a.1 <= b.1) || pairs.is_sorted_by(|a, b| a.1 >= b.1)
    };
    // A response that is nearly always the same is constant within any groups.
    let beats_chance = || {
        let mut sorted = y.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let share = |tied: &[f64]| tied.len() as f64 / y.len() as f64;
        let chance = 1.0 - sorted.chunk_by(|a, b| a == b).map(|tied| share(tied).powi(2)).sum::<f64>();
        5.0 * differing as f64 <= chance * (y.len() - groups.count) as f64
    };
    20 * differing <= y.len() - groups.count && beats_chance() && (label.is_identifier || !is_the_response())
}

/// A first fit that takes the rows as independent: least squares, or with few rows, ridge.
struct Pilot {
    fitted: Vec<f64>,
    residuals: Vec<f64>,
    /// The residuals in units of their usual size, centred, and with the few largest drawn in, so
    /// that one bad cell neither hides a correlation nor makes one.
    tamed: Vec<f64>,
}

impl Pilot {
    fn new(problem: &Problem<'_>, is_tall: bool) -> Option<Self> {
        let (rows, method) = (problem.data.rows().ok()?, if is_tall { Method::Ols } else { Method::Ridge });
        let fit =
            fitting::fit(problem, &method.estimator().resolved(true)).ok().filter(|fit| fit.rss() > 0.0)?;
        let (fitted, y) = (fit.predict(rows.x()).ok()?, rows.y(problem.response));
        let mut residuals: Vec<f64> =
            (0..y.len()).map(|row| (y[row] - fitted[row]) * rows.weight(row).sqrt()).collect();
        if !is_tall {
            residuals
                .iter_mut()
                .zip(leverage(problem, &fit).ok()?)
                .for_each(|(e, h)| *e /= (1.0 - h).max(1e-12));
        }
        let mut sizes: Vec<f64> = evenly(y.len(), 2000).map(|row| residuals[row].abs()).collect();
        let unit = Some(quantile(&mut sizes, 0.8)).filter(|&unit| unit > 0.0)?;
        let mut tamed: Vec<f64> = residuals.iter().map(|e| (e / unit).clamp(-2.5, 2.5)).collect();
        let mean = tamed.iter().sum::<f64>() / y.len() as f64;
        tamed.iter_mut().for_each(|e| *e -= mean);
        Some(Self { fitted, residuals, tamed })
    }
}

struct Tests<'a> {
    clues: &'a Clues,
    labels: &'a [Codes],
    periods: Vec<Codes>,
    residuals: &'a [f64],
}

impl Tests<'_> {
    fn panel(&self) -> Option<(Shape, Correlation)> {
        let pairs = (0..self.labels.len())
            .flat_map(|label| (0..self.periods.len()).map(move |period| (label, period)));
        let tests = pairs
            .filter(|&(label, period)| name_each_row(&self.labels[label], &self.periods[period]))
            .flat_map(|(label, period)| {
                let (units, times) = (&self.labels[label], &self.periods[period]);
                let shape = if units.count >= FEWEST_GROUPS {
                    Shape::Panel { label, period }
                } else {
                    Shape::Series { period }
                };
                let serial =
                    Some(along_units(&units.of, &times.of, self.residuals)).filter(|it| it.value >= SLIGHT);
                let by_unit = self.within(units).filter(|_| units.count >= FEWEST_GROUPS);
                // Shocks that all the units share make it one series with several rows to a period.
                let shared = self.within(times).filter(|_| times.count >= 2 * FEWEST_GROUPS);
                [(shape.clone(), serial), (shape, by_unit), (Shape::Series { period }, shared)]
            });
        strongest(FALSE_ALARM, tests.collect())
    }

    fn series(&self) -> Option<(Shape, Correlation)> {
        let is_time = |&i: &usize| {
            self.periods[i].count >= 2 * FEWEST_GROUPS
                && (self.clues.periods[i].is_date || self.periods[i].rows_each() < 1.05)
        };
        let tests = (0..self.periods.len()).filter(is_time).flat_map(|period| {
            let times = &self.periods[period];
            let serial =
                Some(between_periods(&times.of, times.count, self.residuals)).filter(|it| it.value >= SLIGHT);
            let shared = (times.rows_each() >= 1.5).then(|| (Shape::Series { period }, self.within(times)));
            [(Shape::Series { period }, serial)].into_iter().chain(shared)
        });
        strongest(FALSE_ALARM, tests.collect())
    }

    fn clusters(&self) -> Option<(Shape, Correlation)> {
        let labels = self.unmodelled_labels().filter(|&label| self.clues.labels[label].is_identifier);
        strongest(
            SAMPLES_ALARM,
            labels.map(|label| (Shape::Clusters { label }, self.within(&self.labels[label]))).collect(),
        )
    }

    fn doubt(&self, y: &[f64]) -> Option<Doubt> {
        let is_plain = |it: &Correlation| it.value >= 0.2 && normal_tail(it.z) < 0.1 * FALSE_ALARM;
        let labels = self.unmodelled_labels().filter(|&label| {
            !self.clues.labels[label].could_be_quantity && self.labels[label].count >= 2 * FEWEST_GROUPS
        });
        let by_label =
            labels.filter_map(|label| Some((label, self.within(&self.labels[label]).filter(is_plain)?)));
        // Sorting by the response puts the residuals in order too.
        let is_sorted = y.is_sorted_by(|a, b| a <= b) || y.is_sorted_by(|a, b| a >= b);
        let by_order = Some(between(self.residuals.windows(2).map(|pair| (pair[0], pair[1]))))
            .filter(|it| is_plain(it) && !is_sorted);
        by_label
            .max_by(|a, b| a.1.z.total_cmp(&b.1.z))
            .map(|(label, _)| Doubt::Label(label))
            .or(by_order.map(|it| Doubt::RowOrder(it.value)))
    }

    fn unmodelled_labels(&self) -> impl Iterator<Item = usize> {
        let repeats = |groups: &Codes| groups.count >= FEWEST_GROUPS && groups.rows_each() >= 1.2;
        (0..self.labels.len())
            .filter(move |&label| !self.clues.labels[label].is_in_model && repeats(&self.labels[label]))
    }

    /// The correlation within groups, unless its design effect is too small to matter.
    fn within(&self, groups: &Codes) -> Option<Correlation> {
        Some(within_groups(&groups.of, groups.count, self.residuals))
            .filter(|it| it.value * (groups.rows_each() - 1.0) >= 2.0 * SLIGHT)
    }
}

/// The shape with the strongest evidence, if it stands out from so many tests. A panel is preferred,
/// since its validation and errors also serve a series.
fn strongest(false_alarm: f64, tests: Vec<(Shape, Option<Correlation>)>) -> Option<(Shape, Correlation)> {
    let count = tests.len() as f64;
    let found = tests
        .into_iter()
        .filter_map(|(shape, it)| Some((shape, it.filter(|it| normal_tail(it.z) * count < false_alarm)?)));
    let is_panel = |shape: &Shape| matches!(shape, Shape::Panel { .. });
    found.max_by(|a, b| is_panel(&a.0).cmp(&is_panel(&b.0)).then(a.1.z.total_cmp(&b.1.z)))
}

/// Whether hardly two rows share both a label and a period, where by chance many would.
fn name_each_row(labels: &Codes, periods: &Codes) -> bool {
    let rows = labels.of.len();
    if labels.rows_each() < 1.5
        || periods.rows_each() < 1.5
        || labels.count.saturating_mul(periods.count) < rows * 49 / 50
    {
        return false;
    }
    let by_chance = rows as f64 * (labels.rows_each() - 1.0) / periods.count as f64 / 2.0;
    let (mut seen, mut repeats) = (HashSet::new(), 0);
    by_chance >= 2.0
        && labels.of.iter().zip(&periods.of).all(|pair| {
            repeats += usize::from(!seen.insert(pair));
            (repeats as f64) <= (0.1 * by_chance).min(0.02 * rows as f64)
        })
}
