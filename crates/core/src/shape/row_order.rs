//! The test for a series that has no column of times, and so shows only in the order of its rows.

use faer::ColRef;

use super::evidence::{Codes, Evidence, is_certain};
use crate::correlation::{Correlation, between};

/// A correlation from row to row that deserves a word,
const PLAIN: f64 = 0.2;
/// and one that triples the variance of a mean.
const STRONG: f64 = 0.5;
/// Fewer rows leave errors that allow for it under three degrees of freedom.
const FEWEST_ROWS: usize = 21;

/// What to make of a correlation from each row's residual to the next's.
pub(super) enum RowOrder {
    Series(f64),
    /// It is weak, or sorting may have made it.
    Unclear(f64),
}

impl Evidence<'_> {
    pub fn row_order(&self) -> Option<RowOrder> {
        let found = serial(self.residuals);
        let by_response = Steps::of(ColRef::from_slice(self.y));
        // Sorting by the response puts the residuals in order too.
        if found.value < PLAIN || !is_certain(&found) || by_response.against == 0 {
            return None;
        }
        let is_in_order = |values: ColRef<'_, f64>| {
            let steps = Steps::of(values);
            steps.against == 0 && steps.along >= 4
        };
        // So does sorting by a predictor whose effect is curved, or by a category that was left out.
        let is_sorted = || {
            30 * by_response.against < by_response.along
                || (self.any_predictor(is_in_order) && !self.wanders())
                || self.labels.iter().any(|groups| self.explains_order(groups))
        };
        let is_series = found.value >= STRONG
            && self.y.len() >= FEWEST_ROWS
            && self.holds_throughout()
            && !is_sorted()
            && !self.follows_the_fit(found.value);
        Some(if is_series { RowOrder::Series(found.value) } else { RowOrder::Unclear(found.value) })
    }

    /// Whether each half of the rows shows it, which one run of bad rows does not make them do.
    fn holds_throughout(&self) -> bool {
        self.residuals.chunks(self.residuals.len().div_ceil(2)).all(|half| {
            let mean = half.iter().sum::<f64>() / half.len() as f64;
            serial(&half.iter().map(|e| e - mean).collect::<Vec<_>>()).value >= PLAIN
        })
    }

    /// Whether neighbours by fitted value are far more alike than those by row, as where one curve is
    /// measured again and again.
    fn follows_the_fit(&self, by_row: f64) -> bool {
        let mut pairs: Vec<_> = self.fitted.iter().zip(self.residuals).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(b.0));
        1.0 - serial(&pairs.iter().map(|pair| *pair.1).collect::<Vec<_>>()).value < (1.0 - by_row) / 2.0
    }

    /// Whether the residuals wander as a series does, and are not a smooth curve plus independent noise.
    /// The mean square of their second differences over k rows would be the noise's for every small k
    /// in the latter, until the curve made it grow as k⁴. In a series it grows about as k.
    fn wanders(&self) -> bool {
        let e = self.residuals;
        let bend = |k: usize| {
            let squares = (k..e.len() - k).map(|row| (e[row - k] - 2.0 * e[row] + e[row + k]).powi(2));
            squares.sum::<f64>() / (e.len() - 2 * k) as f64
        };
        let (first, second) = (bend(2) - bend(1), bend(4) - bend(2));
        first > 3.0 * bend(1) / (e.len() as f64).sqrt() && second < 5.0 * first
    }

    /// Whether little of the correlation is left within these `groups`.
    fn explains_order(&self, groups: &Codes) -> bool {
        let mut sums = vec![(0.0, 0.0); groups.count];
        for (&group, e) in groups.of.iter().zip(self.residuals) {
            sums[group as usize] = (sums[group as usize].0 + e, sums[group as usize].1 + 1.0);
        }
        let left = |row: usize| {
            let (sum, rows): (f64, f64) = sums[groups.of[row] as usize];
            self.residuals[row] - sum / rows
        };
        // Short runs of any series are nearly level.
        groups.rows_each() >= 8.0 && serial(&(0..groups.of.len()).map(left).collect::<Vec<_>>()).value < PLAIN
    }
}

/// From each value to the next.
fn serial(values: &[f64]) -> Correlation {
    between(values.windows(2).map(|pair| (pair[0], pair[1])))
}

/// How often values move in their more common direction from one row to the next, and in the other.
struct Steps {
    along: usize,
    against: usize,
}

impl Steps {
    fn of(values: ColRef<'_, f64>) -> Self {
        let pairs = values.iter().zip(values.iter().skip(1));
        let (up, down) =
            pairs.fold((0, 0), |(up, down), (a, b)| (up + usize::from(a < b), down + usize::from(a > b)));
        Self { along: up.max(down), against: up.min(down) }
    }
}
