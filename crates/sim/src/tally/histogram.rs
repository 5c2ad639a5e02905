//! Medians in constant memory, from counts in fixed logarithmic bins.

use collinear_core::spectral::Real;
use serde::{Deserialize, Serialize};

use crate::{Mean, Quantity};

/// A bin is a double's sign, exponent and first 8 bits, so it spans at most 0.4%, and a whole
/// number below 512 is the edge of its own bin.
const DROPPED_BITS: u32 = 44;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Histogram {
    /// Each occupied bin with its count, in rising order.
    bins: Vec<(i32, u64)>,
    /// The least and greatest finite values, which keep a constant's median exact.
    range: Option<(f64, f64)>,
}

/// The scale on which a quantity is binned. Where its values crowd against a bound, the bins are
/// logarithmic in the distance from that bound.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    Plain,
    Whole,
    Above(f64),
    Odds,
}

impl Scale {
    pub fn of(quantity: Quantity, sigma: f64) -> Self {
        match quantity {
            Quantity::Components | Quantity::Size => Self::Whole,
            Quantity::PredictionMse => Self::Above(sigma.powi(2)),
            Quantity::R2 => Self::Odds,
            _ => Self::Plain,
        }
    }

    #[inline(always)]
    pub fn forward<T: Real>(self, value: T) -> T {
        match self {
            Self::Plain | Self::Whole => value,
            Self::Above(bound) => value - bound,
            Self::Odds => value / (T::ONE - value),
        }
    }

    fn back(self, value: f64) -> f64 {
        match self {
            Self::Plain | Self::Whole => value,
            Self::Above(bound) => value + bound,
            Self::Odds => 1.0 / (1.0 + value.recip()),
        }
    }
}

fn bin_of(value: f64) -> i32 {
    let size = (value.abs().to_bits() >> DROPPED_BITS) as i32;
    if value < 0.0 { -size } else { size }
}

/// The bin's edge nearest to zero.
fn edge(bin: i32) -> f64 {
    f64::from_bits(u64::from(bin.unsigned_abs()) << DROPPED_BITS).copysign(bin.into())
}

impl Histogram {
    /// Leaves out NaN.
    pub fn of(values: &[f64]) -> Self {
        let mut bins: Vec<i32> =
            values.iter().filter(|value| !value.is_nan()).map(|&value| bin_of(value)).collect();
        bins.sort_unstable();
        let finite = values.iter().filter(|value| value.is_finite()).map(|&value| (value + 0.0, value + 0.0));
        let bins = bins.chunk_by(i32::eq).map(|run| (run[0], run.len() as u64)).collect();
        Self { bins, range: finite.reduce(span) }
    }

    pub fn merge(&mut self, other: &Self) {
        self.range = self.range.into_iter().chain(other.range).reduce(span);
        self.bins.extend(&other.bins);
        // The stable sort merges two sorted runs in one pass.
        self.bins.sort_by_key(|&(bin, _)| bin);
        self.bins.dedup_by(|later, kept| {
            kept.1 += if later.0 == kept.0 { later.1 } else { 0 };
            later.0 == kept.0
        });
        self.bins.shrink_to_fit();
    }

    pub fn count(&self) -> u64 {
        self.bins.iter().map(|&(_, count)| count).sum()
    }

    /// Whether it can hold up to `done` values of at least `least`.
    pub(super) fn makes_sense(&self, done: u64, scale: Scale, least: f64) -> bool {
        let total = self.bins.iter().try_fold(0u64, |total, &(_, count)| total.checked_add(count));
        let lowest =
            self.bins.first().map(|&(bin, _)| edge(bin)).into_iter().chain(self.range.map(|it| it.0));
        total.is_some_and(|total| total <= done)
            && self.bins.is_sorted_by(|a, b| a.0 < b.0)
            && self.bins.iter().all(|(bin, _)| bin.unsigned_abs() <= bin_of(f64::INFINITY) as u32)
            && self.range.is_none_or(|(low, high)| low <= high)
            && (least < 0.0 || lowest.into_iter().all(|value| scale.back(value) >= least))
    }

    /// How many of `part`'s values lie below this histogram's median, with its bin shared out evenly.
    pub fn below_median(&self, part: &Self) -> f64 {
        let mut wanted = self.count() as f64 / 2.0;
        let Some(&(middle, count)) = self.bins.iter().find(|&&(_, count)| {
            wanted -= count as f64;
            wanted <= 0.0
        }) else {
            return 0.0;
        };
        let weight =
            |bin: i32| if bin == middle { 1.0 + wanted / count as f64 } else { f64::from(bin < middle) };
        part.bins.iter().map(|&(bin, count)| weight(bin) * count as f64).sum()
    }

    /// The median of independent values, whose rank has standard deviation √R/2.
    pub fn median(&self, scale: Scale) -> Option<Mean> {
        self.median_within(scale, (self.count() as f64).sqrt() / 2.0)
    }

    /// The median, with an SE from the order statistics that bound its 95% interval.
    pub fn median_within(&self, scale: Scale, rank_sd: f64) -> Option<Mean> {
        let (last, count) = (self.count().checked_sub(1)?, self.count() as f64);
        let at = |rank| self.order_statistic(rank, scale).0;
        let reach = ((1.96 * rank_sd).round() as u64).min(last / 2);
        let (lower, upper) = (last / 2 - reach, last.div_ceil(2) + reach);
        let sampling = (at(upper) - at(lower)) / (upper - lower) as f64 * rank_sd;
        let mcse = sampling.hypot(self.order_statistic(last / 2, scale).1 / count);
        let value = at(last / 2).midpoint(at(last.div_ceil(2)));
        value.is_finite().then_some(Mean { value, mcse: mcse.is_finite().then_some(mcse) })
    }

    /// Takes the values in a bin as evenly spread over it. That is the less true the more of them
    /// the bin holds, so this also returns half its width times its count.
    fn order_statistic(&self, mut rank: u64, scale: Scale) -> (f64, f64) {
        for &(bin, count) in &self.bins {
            if rank >= count {
                rank -= count;
                continue;
            }
            let (near, far) = (edge(bin), edge(bin + bin.signum()));
            let Some((least, greatest)) = self.range.filter(|_| scale != Scale::Whole && near.is_finite())
            else {
                return (scale.back(near), 0.0);
            };
            let [low, high] =
                [near.min(far).max(least), near.max(far).min(greatest)].map(|it| scale.back(it));
            return (
                low + (high - low) * (rank as f64 + 0.5) / count as f64,
                (high - low) / 2.0 * count as f64,
            );
        }
        (f64::NAN, f64::NAN)
    }
}

fn span(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (a.0.min(b.0), a.1.max(b.1))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_median_is_within_half_a_percent_of_the_sorted_one() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for count in [1, 2, 3, 10, 501, 4000] {
            for sign in [1.0, -1.0] {
                let mut values: Vec<f64> = (0..count).map(|_| sign * rng.random::<f64>().powi(-3)).collect();
                let mut histogram = Histogram::of(&values[..count / 2]);
                histogram.merge(&Histogram::of(&values[count / 2..]));
                values.sort_by(f64::total_cmp);
                let expected = values[(count - 1) / 2].midpoint(values[count / 2]);
                assert!((histogram.median(Scale::Plain).unwrap().value / expected - 1.0).abs() < 0.005);
            }
        }
    }

    #[test]
    fn the_standard_error_is_that_of_a_uniform_median() {
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        let values: Vec<f64> = (0..1_000_000).map(|_| rng.random()).collect();
        assert!(
            (Histogram::of(&values).median(Scale::Plain).unwrap().mcse.unwrap() / 0.0005 - 1.0).abs() < 0.1
        );
    }

    #[test]
    fn the_standard_error_covers_a_distribution_narrower_than_a_bin() {
        for (offset, width) in [(0.999, -1e-4), (1.0, 1e-3), (1.0, 1e-2)] {
            let values = (1..=100_001).map(|i| offset - width * (f64::from(i) / 100_002.0).ln());
            let odds = (width < 0.0).then_some(Scale::Odds);
            for scale in [Scale::Plain, odds.unwrap_or(Scale::Above(1.0))] {
                let binned: Vec<f64> = values.clone().map(|value| scale.forward(value)).collect();
                let median = Histogram::of(&binned).median(scale).unwrap();
                let miss = (median.value - offset - width * 2f64.ln()).abs();
                assert!(miss < median.mcse.unwrap() && (scale == Scale::Plain || miss < 1e-3 * width.abs()));
            }
        }
    }

    #[test]
    fn constants_zeros_counts_and_infinities_are_exact() {
        let median = |values: &[f64], scale| Histogram::of(values).median(scale).map(|median| median.value);
        assert_eq!(median(&[0.3, f64::NAN, 0.3, 0.3], Scale::Plain), Some(0.3));
        assert_eq!(median(&[0.0, 0.0, 5.0], Scale::Plain), Some(0.0));
        assert_eq!(median(&[1.0, 3.0, 3.0, 7.0], Scale::Whole), Some(3.0));
        assert_eq!(median(&[1.0, f64::INFINITY, f64::INFINITY], Scale::Plain), None);
    }
}
