//! Solutions at falling penalties, stored over the predictors that have entered so far.

const ABSENT: usize = usize::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Knots {
    pub penalties: Vec<f64>,
    /// The predictors, in the order in which they first entered.
    pub entrants: Vec<usize>,
    /// Each predictor's place among the entrants.
    places: Vec<usize>,
    slopes: Vec<f64>,
    ends: Vec<usize>,
}

impl Knots {
    pub fn clear(&mut self, predictors: usize) {
        self.penalties.clear();
        self.entrants.clear();
        self.places.clear();
        self.places.resize(predictors, ABSENT);
        self.slopes.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, penalty: f64, active: impl Iterator<Item = (usize, f64)>) {
        let start = self.slopes.len();
        self.slopes.resize(start + self.entrants.len(), 0.0);
        for (j, slope) in active {
            if self.places[j] == ABSENT {
                self.places[j] = self.entrants.len();
                self.entrants.push(j);
                self.slopes.push(slope);
            } else {
                self.slopes[start + self.places[j]] = slope;
            }
        }
        self.penalties.push(penalty);
        self.ends.push(self.slopes.len());
    }

    /// The slopes of those that had entered by a knot.
    pub fn slopes(&self, knot: usize) -> &[f64] {
        &self.slopes[knot.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[knot]]
    }

    /// The predictors in the fit at the last knot, each with its slope.
    pub fn last(&self) -> impl Iterator<Item = (usize, f64)> {
        let slopes = self.slopes(self.penalties.len() - 1).iter().copied();
        self.entrants.iter().copied().zip(slopes).filter(|&(_, slope)| slope != 0.0)
    }

    pub fn last_penalty(&self) -> f64 {
        self.penalties.last().copied().unwrap_or(0.0)
    }

    /// How many slopes are not zero at the first knot that is at or below `penalty`.
    pub fn kept_at(&self, penalty: f64) -> usize {
        self.slopes(locate(&self.penalties, penalty).1).iter().filter(|&&slope| slope != 0.0).count()
    }
}

/// The knots on either side of `penalty`, and how far it is from the first to the second. Beyond the
/// ends, both are the nearest knot.
pub(super) fn locate(knots: &[f64], penalty: f64) -> (usize, usize, f64) {
    match knots.partition_point(|&knot| knot > penalty) {
        0 => (0, 0, 0.0),
        below if below == knots.len() => (below - 1, below - 1, 0.0),
        below => (below - 1, below, (knots[below - 1] - penalty) / (knots[below - 1] - knots[below])),
    }
}
