//! Sums without rounding, which therefore do not depend on the order of their terms.

use serde::{Deserialize, Serialize};

/// Shewchuk's expansion: parts that do not overlap, in rising size, and add up to the sum.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Vec<f64>")]
pub(crate) struct ExactSum(Vec<f64>);

/// The nearest double, then the nearest to what is left, and so on: equal sums are stored alike.
impl From<ExactSum> for Vec<f64> {
    fn from(mut sum: ExactSum) -> Self {
        let mut parts = Self::new();
        while let Some(part) = Some(sum.value()).filter(|part| part.is_normal()) {
            parts.insert(0, part);
            sum.add(-part);
        }
        sum.0.append(&mut parts);
        sum.0
    }
}

impl ExactSum {
    /// Writes the number of parts, of which 2,098 bits have room for at most 40, and then each.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let parts = Vec::from(self.clone());
        bytes.push(parts.len() as u8);
        bytes.extend(parts.iter().flat_map(|part| part.to_le_bytes()));
    }

    pub fn read(bytes: &mut &[u8]) -> Option<Self> {
        let count = usize::from(*bytes.split_off_first()?);
        let parts = bytes.split_off(..8 * count)?.as_chunks().0;
        Some(Self(parts.iter().map(|&part| f64::from_le_bytes(part)).collect()))
    }

    /// Whether the parts are finite and in rising size, as addition leaves them.
    pub fn is_well_formed(&self) -> bool {
        self.0.iter().all(|part| part.abs() < 1e300) && self.0.is_sorted_by(|a, b| a.abs() < b.abs())
    }

    pub fn add(&mut self, mut term: f64) {
        if term == 0.0 {
            return;
        }
        self.0.retain_mut(|part| {
            (term, *part) = two_sum(term, *part);
            *part != 0.0
        });
        if term != 0.0 {
            self.0.push(term);
        }
    }

    pub fn add_product(&mut self, a: f64, b: f64) {
        self.add(a.mul_add(b, -(a * b)));
        self.add(a * b);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|&part| self.add(part));
    }

    pub fn add_multiple(&mut self, other: &Self, factor: f64) {
        other.0.iter().for_each(|&part| self.add_product(part, factor));
    }

    pub fn of_product(a: f64, b: f64) -> Self {
        let mut product = Self::default();
        product.add_product(a, b);
        product
    }

    /// The nearest double, so equal sums give equal bits however their parts are split.
    pub fn value(&self) -> f64 {
        let (mut parts, mut sum, mut lost) = (self.0.iter().rev(), 0.0, 0.0);
        while lost == 0.0
            && let Some(&part) = parts.next()
        {
            (sum, lost) = two_sum(sum, part);
        }
        // What looked like a tie is not one if a further part lies on the same side.
        let beyond = sum + 2.0 * lost;
        match parts.next() {
            Some(part) if part.signum() == lost.signum() && beyond - sum == 2.0 * lost => beyond,
            _ => sum,
        }
    }
}

/// The rounded sum, and what the rounding lost.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn a_sum_in_any_order_is_the_rounded_integer_sum() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..5000 {
            // Few bits in each term make ties common.
            let mut terms: Vec<i128> = (0..6)
                .map(|_| rng.random_range(-3..4) << (rng.random_range(0..5) * 26 + rng.random_range(0..3)))
                .collect();
            terms.shuffle(&mut rng);
            let mut halves = [ExactSum::default(), ExactSum::default()];
            terms.iter().for_each(|&term| halves[rng.random_range(0..2)].add(term as f64));
            let [mut sum, other] = halves;
            sum.merge(&other);
            assert_eq!(sum.value(), terms.iter().sum::<i128>() as f64, "{terms:?}");
        }
    }
}
