//! Held-out error as a function of the penalty.

use super::knots::locate;

/// A sum of squared errors along a path. It is quadratic between knots, so its minimum needs no grid.
#[derive(Clone, Debug, Default)]
pub struct Curve {
    penalties: Vec<f64>,
    errors: Vec<f64>,
    /// The squared distance between the predictions at a knot and at the one before.
    bends: Vec<f64>,
}

impl Curve {
    /// The penalties at which the pieces meet, from the largest.
    pub fn knots(&self) -> &[f64] {
        &self.penalties
    }

    /// The error at a penalty. Beyond the knots it is that of the nearest.
    pub fn at(&self, penalty: f64) -> f64 {
        let (above, below, gone) = locate(&self.penalties, penalty);
        self.between(above, below, gone)
    }

    fn between(&self, above: usize, below: usize, gone: f64) -> f64 {
        let chord = (1.0 - gone) * self.errors[above] + gone * self.errors[below];
        (chord - gone * (1.0 - gone) * self.bends[below]).max(0.0)
    }

    pub(super) fn clear(&mut self) {
        self.penalties.clear();
        self.errors.clear();
        self.bends.clear();
    }

    pub(super) fn push(&mut self, penalty: f64, error: f64, bend: f64) {
        self.penalties.push(penalty);
        self.errors.push(error.max(0.0));
        self.bends.push(bend.max(0.0));
    }

    /// Becomes the sum of `parts`, for penalties down to `lowest`.
    pub(super) fn pool<'a>(&mut self, parts: impl Iterator<Item = &'a Self> + Clone, lowest: f64) {
        self.clear();
        self.penalties.extend(parts.clone().flat_map(|part| &part.penalties).filter(|&&knot| knot > lowest));
        self.penalties.push(lowest);
        self.penalties.sort_unstable_by(|a, b| b.total_cmp(a));
        self.penalties.dedup();
        self.errors.resize(self.penalties.len(), 0.0);
        self.bends.resize(self.penalties.len(), 0.0);
        for part in parts {
            let (knots, mut below) = (&part.penalties, 0);
            for (i, &penalty) in self.penalties.iter().enumerate() {
                while below < knots.len() && knots[below] > penalty {
                    below += 1;
                }
                if below == 0 || below == knots.len() {
                    self.errors[i] += part.errors[below.saturating_sub(1)];
                } else {
                    let per_unit = (knots[below - 1] - knots[below]).recip();
                    self.errors[i] += part.between(below - 1, below, (knots[below - 1] - penalty) * per_unit);
                    self.bends[i] +=
                        part.bends[below] * ((self.penalties[i - 1] - penalty) * per_unit).powi(2);
                }
            }
        }
    }

    /// How far along the piece that ends at `knot` its error is least.
    fn lowest_point(&self, knot: usize) -> f64 {
        let (fall, bend) = (self.errors[knot - 1] - self.errors[knot], self.bends[knot]);
        if fall.abs() < bend { 0.5 + 0.5 * fall / bend } else { f64::from(fall > 0.0) }
    }

    fn penalty_along(&self, knot: usize, gone: f64) -> f64 {
        (1.0 - gone) * self.penalties[knot - 1] + gone * self.penalties[knot]
    }

    /// The penalty with the least error, and that error. Of equals, the largest penalty.
    pub(super) fn minimum(&self) -> (f64, f64) {
        (1..self.penalties.len()).fold((self.penalties[0], self.errors[0]), |best, knot| {
            let gone = self.lowest_point(knot);
            let error = self.between(knot - 1, knot, gone);
            if error < best.1 { (self.penalty_along(knot, gone), error) } else { best }
        })
    }

    /// The largest penalty whose error is at most `bound`.
    pub(super) fn first_within(&self, bound: f64) -> Option<f64> {
        if self.errors[0] <= bound {
            return Some(self.penalties[0]);
        }
        let reaches = |&knot: &usize| self.between(knot - 1, knot, self.lowest_point(knot)) <= bound;
        let knot = (1..self.penalties.len()).find(reaches)?;
        // The smaller root of excess − descent·t + bend·t².
        let (excess, bend) = (self.errors[knot - 1] - bound, self.bends[knot]);
        let descent = self.errors[knot - 1] - self.errors[knot] + bend;
        let (excess, bend) = (excess / descent, bend / descent);
        let gone = 2.0 * excess / (1.0 + (1.0 - 4.0 * bend * excess).max(0.0).sqrt());
        Some(self.penalty_along(knot, gone.min(1.0)))
    }
}
