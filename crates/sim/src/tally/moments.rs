//! The mean and spread of a series.

use collinear_core::spectral::{Pack, Real};
use serde::Deserialize;

use super::exact::ExactSum;
use crate::Mean;

/// Larger values count as undefined, since sums of their squares would overflow.
const LARGEST: f64 = 1e140;

/// `then` in the lanes where `value` can be counted, and zero elsewhere.
#[inline(always)]
pub(super) fn where_counted(value: Pack, then: Pack) -> Pack {
    value.abs().if_below(Pack::splat(LARGEST), then, Pack::ZERO)
}

/// One block's sums, lane by lane, about one of its values so that a small spread is not lost.
#[derive(Clone, Copy, Default)]
pub(super) struct LaneMoments {
    origin: Option<f64>,
    count: Pack,
    sum: Pack,
    squares: Pack,
}

impl LaneMoments {
    #[inline(always)]
    pub fn add(&mut self, value: Pack) {
        if self.origin.is_none() {
            self.origin = value.0.iter().copied().find(|value| value.abs() < LARGEST);
        }
        let deviation = where_counted(value, value - self.origin.unwrap_or(0.0));
        self.count += where_counted(value, Pack::ONE);
        self.sum += deviation;
        self.squares += deviation.squared();
    }
}

/// The count, Σx and Σx².
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Moments(u64, ExactSum, ExactSum);

impl Moments {
    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.0.to_le_bytes());
        self.1.write(bytes);
        self.2.write(bytes);
    }

    pub(super) fn read(bytes: &mut &[u8]) -> Option<Self> {
        let count = u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?);
        Some(Self(count, ExactSum::read(bytes)?, ExactSum::read(bytes)?))
    }

    /// Whether values from `least` to `greatest` can have these sums, but for rounding.
    pub(super) fn can_lie_within(&self, least: f64, greatest: f64) -> bool {
        let (sum, squares) = (self.sum(), self.2.value());
        let Some(mean) = self.mean() else { return sum == 0.0 && squares == 0.0 };
        let slack = 1e-6 * self.root_mean_square();
        self.1.is_well_formed()
            && self.2.is_well_formed()
            && squares >= mean * sum * (1.0 - 1e-9) - f64::MIN_POSITIVE
            && (least - slack..=greatest + slack).contains(&mean)
    }

    pub(super) fn root_mean_square(&self) -> f64 {
        (self.2.value() / self.0 as f64).sqrt()
    }

    pub(super) fn add_block(&mut self, block: &LaneMoments) {
        let Some(origin) = block.origin else { return };
        let [count, sum, squares] =
            [block.count, block.sum, block.squares].map(|lanes| lanes.0.iter().sum::<f64>());
        let Self(total, sums, all_squares) = self;
        *total += count as u64;
        sums.add_product(count, origin);
        sums.add(sum);
        all_squares.add_multiple(&ExactSum::of_product(origin, origin), count);
        all_squares.add_product(2.0 * origin, sum);
        all_squares.add(squares);
    }

    pub fn merge(&mut self, other: &Self) {
        self.0 += other.0;
        self.1.merge(&other.1);
        self.2.merge(&other.2);
    }

    pub fn count(&self) -> u64 {
        self.0
    }

    pub fn sum(&self) -> f64 {
        self.1.value()
    }

    /// With divisor count − 1.
    pub fn variance(&self) -> Option<f64> {
        let (count, mean) = (self.0 as f64, self.mean()?);
        let mut spread = self.2.clone();
        spread.add_multiple(&self.1, -2.0 * mean);
        spread.add_multiple(&ExactSum::of_product(mean, mean), count);
        (self.0 > 1).then(|| spread.value().max(0.0) / (count - 1.0))
    }

    pub fn mean(&self) -> Option<f64> {
        let count = (self.0 > 0).then_some(self.0 as f64)?;
        // One correction makes the mean of equal values that value.
        let (rough, mut remainder) = (self.sum() / count, self.1.clone());
        remainder.add_product(-rough, count);
        Some(rough + remainder.value() / count)
    }

    pub fn summary(&self) -> Option<Mean> {
        Some(Mean {
            value: self.mean()?,
            mcse: self.variance().map(|variance| (variance / self.0 as f64).sqrt()),
        })
    }
}
