//! The tests for a panel and for a time series.

use std::collections::HashSet;

use super::clues::Shape;
use super::evidence::{Codes, Evidence, FALSE_ALARM, FEWEST_GROUPS, SLIGHT, strongest};
use crate::correlation::{Correlation, along_units, between_periods};

impl Evidence<'_> {
    pub fn panel(&self) -> Option<(Shape, Correlation)> {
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

    pub fn series(&self) -> Option<(Shape, Correlation)> {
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
