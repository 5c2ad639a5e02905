//! The one rule that says which of a variable's deviations are too large to be its own tail.
//!
//! Being improbable under a normal law is necessary, but honest data are seldom normal. So the
//! deviations must also stand apart from the next largest, or hold much of the variance.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::numeric::vectors::quantile;
use crate::simd;

/// The chance that one kind of check finds anything improbable in a normal table.
const LEVEL: f64 = 0.008;
/// A deviation this many times the next is apart from the rest, however skewed they are.
const GROSS_GAP: f64 = 3.0;
/// Across a gap this wide, even a large cluster is a fault, such as a batch in other units.
const CHASM: f64 = 30.0;
/// The normal quantile at 0.9.
const DECILE: f64 = 1.281_551_565_544_600_4;

/// The size that one normal deviate in 1/`chance` exceeds.
pub(super) fn normal_limit(chance: f64) -> f64 {
    -Normal::standard().inverse_cdf(chance.clamp(1e-300, 1.0) / 2.0)
}

/// The size that is improbable among so many normal deviates.
pub(super) fn improbable_among(cells: usize) -> f64 {
    normal_limit(LEVEL / cells.max(1) as f64)
}

/// Whether Student's `t` is beyond a normal `limit`, by Wallace's approximation.
pub(super) fn exceeds(t: f64, df: f64, limit: f64) -> bool {
    (df * (t * t / df).ln_1p()).sqrt() * (8.0 * df + 1.0) / (8.0 * df + 3.0) > limit
}

/// Σf(v), in lanes that the compiler can vectorise.
#[inline(always)]
pub(super) fn sum_of(values: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    let ((packs, rest), mut sums) = (values.as_chunks::<8>(), [0.0; 8]);
    simd!(for pack in packs {
        for lane in 0..8 {
            sums[lane] += f(pack[lane]);
        }
    });
    sums.iter().sum::<f64>() + rest.iter().map(|&value| f(value)).sum::<f64>()
}

/// How many values pass the test.
#[inline(always)]
pub(super) fn count_of(values: &[f64], test: impl Fn(f64) -> bool) -> usize {
    simd!({
        let mut count = 0;
        for &value in values {
            count += usize::from(test(value));
        }
        count
    })
}

/// A standard deviation about `centre` that needs no sorting and ignores gross values: the mean of
/// the distances that are under twice the mean distance, which is 0.646σ for normal data.
pub(super) fn quick_spread(values: &[f64], centre: f64) -> f64 {
    let limit = 2.0 * sum_of(values, |value| (value - centre).abs()) / values.len() as f64;
    let inside = |value: f64| (value - centre).abs() < limit;
    let total = sum_of(values, |value| if inside(value) { (value - centre).abs() } else { 0.0 });
    total / count_of(values, inside).max(1) as f64 / 0.646
}

/// How the rows at hand stand for the table.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// This many rows come first, and are a fair sample. Any others are there for being suspect.
    pub bulk: usize,
    /// The rows of the table.
    pub population: usize,
}

/// What it takes for an improbable deviation to be named.
#[derive(Clone, Copy)]
pub(super) struct Standard {
    /// It is this many times the next largest,
    pub gap: f64,
    /// or its square is this share of all the smaller squares together.
    pub share: f64,
}

/// The test that a variable's deviations face.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub standard: Standard,
    pub frame: Frame,
    /// The normal deviate that is improbable among all the cells tested.
    pub limit: f64,
    /// The coefficients that were fitted to get the deviations.
    pub fitted: usize,
    /// A spread below this is rounding.
    pub floor: f64,
}

/// A variable's deviations from its centre or its fit. Zeros say nothing of the spread, and are
/// left out: they are the common value of a sparse column, or rows that a fit passes through.
pub(super) struct Tail {
    test: Test,
    /// The large deviations with their places, largest first, in units of `unit`.
    large: Vec<(usize, f64)>,
    /// For each k, the sum of squares and the count in the whole table without the k largest.
    rest: Vec<(f64, f64)>,
    /// The largest size that is not among the `large`.
    next: f64,
    unit: f64,
    /// How many deviations at hand are not 0.
    count: usize,
    /// The first, fifth and ninth deciles.
    deciles: [f64; 3],
}

impl Tail {
    /// `None` if there are too few deviations to judge.
    pub fn new(deviations: &[f64], test: Test) -> Option<Self> {
        let Frame { bulk, population } = test.frame;
        let nonzero = |values: &[f64]| values.iter().copied().filter(|&it| it != 0.0).collect::<Vec<_>>();
        let mut fair = nonzero(&deviations[..bulk]);
        if fair.len() < 20 {
            fair = nonzero(deviations);
        }
        if fair.len() < 3 {
            return None;
        }
        let deciles = [0.1, 0.5, 0.9].map(|share| quantile(&mut fair, share));
        fair.iter_mut().for_each(|deviation| *deviation = deviation.abs());
        let unit = (quantile(&mut fair, 0.5) / 0.6745).max(test.floor);
        let stands_for = |place: usize| if place < bulk { population as f64 / bulk as f64 } else { 1.0 };
        let (mut large, mut small, mut next, mut count) = (Vec::new(), (0.0, 0.0), 0.0, 0);
        for (place, deviation) in deviations.iter().enumerate().filter(|(_, it)| **it != 0.0) {
            let size = (deviation / unit).abs();
            count += 1;
            if size > 2.0 {
                large.push((place, deviation / unit));
            } else {
                small = (small.0 + stands_for(place) * size * size, small.1 + stands_for(place));
                next = size.max(next);
            }
        }
        large.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let mut rest = vec![small; large.len() + 1];
        for (k, &(place, size)) in large.iter().enumerate().rev() {
            rest[k] = (rest[k + 1].0 + stands_for(place) * size * size, rest[k + 1].1 + stands_for(place));
        }
        Some(Self { test, large, rest, next, unit, count, deciles: deciles.map(|decile| decile / unit) })
    }

    /// The places of the large deviations, largest first.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.large.iter().map(|&(place, _)| place)
    }

    /// The standard deviation without the `k` largest.
    pub fn spread(&self, k: usize) -> f64 {
        let (squares, count) = self.rest[k];
        ((squares / count).sqrt() * self.unit).max(self.test.floor)
    }

    fn size(&self, rank: usize) -> f64 {
        self.large.get(rank).map_or(self.next, |(_, deviation)| deviation.abs())
    }

    /// Whether the deviation of this `rank` is improbable, once the `k` largest are set aside.
    pub fn is_improbable(&self, rank: usize, k: usize) -> bool {
        let df = self.count.saturating_sub(k + self.test.fitted) as f64;
        // Setting several rows aside makes the rest look tighter than they are.
        let df = if k > 1 { df * 0.7 } else { df };
        df >= 2.0 && exceeds(self.size(rank) * self.unit / self.spread(k), df, self.test.limit)
    }

    /// Whether it is also beyond the long tail of a log-normal law with the same deciles.
    pub fn is_beyond_skew(&self, rank: usize) -> bool {
        let ([low, middle, high], deviation) = (self.deciles, self.large[rank].1);
        let (near, far) =
            if deviation > middle { (high - middle, middle - low) } else { (middle - low, high - middle) };
        // The skewness is Tukey's g, less its standard error so that symmetric data keep their power.
        let g = ((near / far).ln() / DECILE - 1.3 / (self.count as f64).sqrt()).min(1.0);
        g.is_nan()
            || g <= 0.0
            || (deviation - middle).abs() > near * (g * self.test.limit).exp_m1() / (g * DECILE).exp_m1()
    }

    /// How many of the largest deviations are outliers. They are set aside together, so they cannot
    /// mask each other. `is_code(k)` says that the k-th may be one of many, being a missing-value code.
    pub fn outliers(&self, is_code: impl Fn(usize) -> bool) -> usize {
        let Test { standard, frame, .. } = self.test;
        let few = (frame.population / 5).min((frame.population / 20).max(15)).max(1);
        // In a sample, the largest ordinary deviation may be missing.
        let usual_largest = normal_limit(1.0 / self.rest[0].1.max(2.0));
        let passes = |&k: &usize| {
            let size = self.size(k - 1);
            let gap = size / self.size(k).max(usual_largest * self.spread(k) / self.unit);
            let stands_out = gap >= standard.gap || size * size >= standard.share * self.rest[k].0;
            size > self.size(k)
                && self.is_improbable(k - 1, k)
                && match k <= few {
                    true => gap >= GROSS_GAP || (stands_out && self.is_beyond_skew(k - 1)),
                    false => {
                        (gap >= CHASM && k <= frame.population / 3) || (gap >= standard.gap && is_code(k))
                    }
                }
        };
        (1..=self.large.len()).rev().find(passes).unwrap_or(0)
    }
}
