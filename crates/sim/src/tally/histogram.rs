//! Medians in constant memory, from counts in fixed logarithmic bins.

use serde::{Deserialize, Serialize};

use crate::Mean;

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

    /// The median, with an SE from the order statistics that bound its 95% interval. `whole` says
    /// that the values are whole numbers.
    pub fn median(&self, whole: bool) -> Option<Mean> {
        let last = self.count().checked_sub(1)?;
        let at = |rank| self.order_statistic(rank, whole);
        let reach = ((0.98 * (self.count() as f64).sqrt()).round() as u64).min(last / 2);
        let (lower, upper) = (last / 2 - reach, last.div_ceil(2) + reach);
        // The median's rank has standard deviation √R/2.
        let mcse = (at(upper) - at(lower)) / (upper - lower) as f64 * (self.count() as f64).sqrt() / 2.0;
        let value = at(last / 2).midpoint(at(last.div_ceil(2)));
        value.is_finite().then_some(Mean { value, mcse: mcse.is_finite().then_some(mcse) })
    }

    /// Takes the values in a bin as evenly spread over it.
    fn order_statistic(&self, mut rank: u64, whole: bool) -> f64 {
        for &(bin, count) in &self.bins {
            if rank >= count {
                rank -= count;
                continue;
            }
            let (near, far) = (edge(bin), edge(bin + bin.signum()));
            let Some((least, greatest)) = self.range.filter(|_| !whole && near.is_finite()) else {
                return near;
            };
            let (low, high) = (near.min(far).max(least), near.max(far).min(greatest));
            return low + (high - low) * (rank as f64 + 0.5) / count as f64;
        }
        f64::NAN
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
                assert!((histogram.median(false).unwrap().value / expected - 1.0).abs() < 0.005);
            }
        }
    }

    #[test]
    fn the_standard_error_is_that_of_a_uniform_median() {
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        let values: Vec<f64> = (0..1_000_000).map(|_| rng.random()).collect();
        assert!((Histogram::of(&values).median(false).unwrap().mcse.unwrap() / 0.0005 - 1.0).abs() < 0.1);
    }

    #[test]
    fn constants_zeros_counts_and_infinities_are_exact() {
        let median = |values: &[f64], whole| Histogram::of(values).median(whole).map(|median| median.value);
        assert_eq!(median(&[0.3, f64::NAN, 0.3, 0.3], false), Some(0.3));
        assert_eq!(median(&[0.0, 0.0, 5.0], false), Some(0.0));
        assert_eq!(median(&[1.0, 3.0, 3.0, 7.0], true), Some(3.0));
        assert_eq!(median(&[1.0, f64::INFINITY, f64::INFINITY], false), None);
    }
}
