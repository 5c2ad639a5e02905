//! How the size of the errors moves with the fitted value.

use serde::{Deserialize, Serialize};

/// The chance of calling an even spread uneven.
const FALSE_ALARM: f64 = 0.01;

/// The errors' standard deviation relative to their overall one, as a broken line through pairs of
/// a fitted value and that ratio. With no pairs, it is 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Spread(Vec<(f64, f64)>);

impl Spread {
    /// From pairs of a fitted value and a residual, of which `per_independent` count as one.
    pub fn estimate(mut pairs: Vec<(f64, f64)>, per_independent: f64) -> Self {
        if chance_of_even_spread(&mut pairs).powf(per_independent.recip()) >= FALSE_ALARM {
            return Self::default();
        }
        let (count, bins) =
            (pairs.len(), ((pairs.len() as f64 / per_independent).sqrt() / 3.0).clamp(2.0, 16.0) as usize);
        let rms = |pairs: &[(f64, f64)]| {
            (pairs.iter().map(|pair| pair.1 * pair.1).sum::<f64>() / pairs.len() as f64).sqrt()
        };
        let knot = |bin: usize| {
            let inside = &pairs[bin * count / bins..(bin + 1) * count / bins];
            (
                inside.iter().map(|pair| pair.0).sum::<f64>() / inside.len() as f64,
                (rms(inside) / rms(&pairs)).max(0.01),
            )
        };
        let mut knots: Vec<_> = (0..bins).map(knot).collect();
        knots.dedup_by(|later, earlier| later.0 <= earlier.0);
        Self(if knots.len() > 1 { knots } else { Vec::new() })
    }

    /// Beyond the last knots the line goes on if it rises, and stays level if it falls.
    pub fn at(&self, fitted: f64) -> f64 {
        if self.is_even() {
            return 1.0;
        }
        let next = self.0.partition_point(|knot| knot.0 < fitted).clamp(1, self.0.len() - 1);
        let (left, right) = (self.0[next - 1], self.0[next]);
        let along = (fitted - left.0) / (right.0 - left.0);
        let floor = if along < 0.0 {
            left.1
        } else if along > 1.0 {
            right.1
        } else {
            0.0
        };
        (left.1 + along * (right.1 - left.1)).max(floor)
    }

    pub fn is_even(&self) -> bool {
        self.0.is_empty()
    }

    /// How many separate variances were estimated.
    pub fn variances(&self) -> f64 {
        self.0.len().max(1) as f64
    }

    pub fn is_sound(&self) -> bool {
        self.0.len() != 1 && self.0.is_sorted_by(|a, b| a.0 < b.0) && self.0.iter().all(|knot| knot.1 > 0.0)
    }
}

/// Koenker's test of |residual| against a line and a parabola in the fitted value's rank. It sorts
/// the `pairs` by fitted value.
pub(crate) fn chance_of_even_spread(pairs: &mut [(f64, f64)]) -> f64 {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let count = pairs.len() as f64;
    let mean = pairs.iter().map(|pair| pair.1.abs()).sum::<f64>() / count;
    let (mut first, mut sums, mut squares) = (0.0, [0.0; 2], 0.0);
    for tied in pairs.chunk_by(|a, b| a.0 == b.0) {
        let rank = (2.0 * first + tied.len() as f64) / count - 1.0;
        first += tied.len() as f64;
        for size in tied.iter().map(|pair| pair.1.abs() / mean - 1.0) {
            // Legendre's polynomials, scaled to a mean square of 1.
            sums[0] += size * 3f64.sqrt() * rank;
            sums[1] += size * 1.25f64.sqrt() * (3.0 * rank * rank - 1.0);
            squares += size * size;
        }
    }
    let chi_squared = (sums[0] * sums[0] + sums[1] * sums[1]) / squares;
    if chi_squared.is_finite() { (-chi_squared / 2.0).exp() } else { 1.0 }
}
