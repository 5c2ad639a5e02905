//! What the tests of a shape share.

use super::clues::{Clues, Shape};
use crate::correlation::{Correlation, within_groups};
use crate::numeric::distributions::normal_tail;
use crate::rows::Standardized;

/// The chance that the tests of one shape, together, find it among independent rows.
pub(super) const FALSE_ALARM: f64 = 0.01;
/// However many rows make it certain, a weaker correlation from one row to the next changes nothing.
pub(super) const SLIGHT: f64 = 0.05;
/// Fewer groups than this cannot be cross-validated or give clustered errors.
pub(super) const FEWEST_GROUPS: usize = 5;

/// Labels or periods that count from 0.
pub(super) struct Codes {
    pub of: Vec<u32>,
    pub count: usize,
}

impl Codes {
    pub fn new((of, count): (Vec<u32>, usize)) -> Self {
        Self { of, count }
    }

    pub fn rows_each(&self) -> f64 {
        self.of.len() as f64 / self.count as f64
    }
}

pub(super) struct Evidence<'a> {
    pub z: Standardized<'a, 'a>,
    pub y: &'a [f64],
    pub clues: &'a Clues,
    pub labels: &'a [Codes],
    pub periods: Vec<Codes>,
    pub fitted: &'a [f64],
    pub residuals: &'a [f64],
}

impl Evidence<'_> {
    /// The correlation within groups, unless its design effect is too small to matter.
    pub fn within(&self, groups: &Codes) -> Option<Correlation> {
        Some(within_groups(&groups.of, groups.count, self.residuals))
            .filter(|it| it.value * (groups.rows_each() - 1.0) >= 2.0 * SLIGHT)
    }

    /// Whether the values of any predictor pass the `test`.
    pub fn any_predictor(&self, test: impl Fn(faer::ColRef<'_, f64>) -> bool) -> bool {
        self.z.scales.columns.iter().any(|column| test(self.z.rows.x().col(column.index)))
    }
}

/// Whether a correlation is beyond doubt, though its cause may not be.
pub(super) fn is_certain(correlation: &Correlation) -> bool {
    normal_tail(correlation.z) < 0.1 * FALSE_ALARM
}

/// The shape with the strongest evidence, if it stands out from so many tests. A panel is preferred,
/// since its validation and errors also serve a series.
pub(super) fn strongest(
    false_alarm: f64,
    tests: Vec<(Shape, Option<Correlation>)>,
) -> Option<(Shape, Correlation)> {
    let count = tests.len() as f64;
    let found = tests
        .into_iter()
        .filter_map(|(shape, it)| Some((shape, it.filter(|it| normal_tail(it.z) * count < false_alarm)?)));
    let is_panel = |shape: &Shape| matches!(shape, Shape::Panel { .. });
    found.max_by(|a, b| is_panel(&a.0).cmp(&is_panel(&b.0)).then(a.1.z.total_cmp(&b.1.z)))
}
