//! Small operations on slices, on vector instructions.

use faer::{ColRef, MatRef};

use super::cache::Ahead;
use crate::simd;
use crate::spectral::{Pack, Real};

#[derive(Clone, Copy)]
pub enum Combine {
    Sum,
    Least,
    Greatest,
}

impl Combine {
    /// Combines the lanes pairwise. Inlined, it would lead the compiler to take the caller's lanes apart.
    #[inline(never)]
    pub fn across(self, Pack(lanes): Pack) -> f64 {
        match self {
            Self::Sum => pairwise(lanes, |a, b| a + b),
            Self::Least => pairwise(lanes, f64::at_most),
            Self::Greatest => pairwise(lanes, f64::at_least),
        }
    }
}

#[inline(always)]
fn pairwise(lanes: [f64; Pack::LANES], combine: impl Fn(f64, f64) -> f64) -> f64 {
    let eight: [f64; 8] = std::array::from_fn(|i| combine(lanes[i], lanes[i + 8]));
    let four: [f64; 4] = std::array::from_fn(|i| combine(eight[i], eight[i + 4]));
    combine(combine(four[0], four[2]), combine(four[1], four[3]))
}

/// Σ f(aᵢ)·bᵢ, summed in sixteen lanes.
#[inline(always)]
pub fn mapped_dot(a: &[f64], b: &[f64], f: impl Fn(f64) -> f64 + Copy) -> f64 {
    dot_fetching(a, b, f, Ahead::default())
}

/// The same, asking meanwhile for as many values `ahead`.
#[inline(always)]
pub fn dot_fetching(a: &[f64], b: &[f64], f: impl Fn(f64) -> f64 + Copy, ahead: Ahead) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks(), b[..length].as_chunks());
    let mut sums = Pack::ZERO;
    for (i, (&a, &b)) in a.iter().zip(b).enumerate() {
        ahead.fetch_pack(i);
        sums += Pack(a).map(f) * Pack(b);
    }
    let mut sum = Combine::Sum.across(sums);
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum += f(a) * b;
    }
    sum
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    simd!(mapped_dot(a, b, |a| a))
}

/// target −= multiple·source.
pub fn subtract_multiple(target: &mut [f64], multiple: f64, source: &[f64]) {
    simd!(for (target, &source) in target.iter_mut().zip(source) {
        *target -= multiple * source;
    });
}

/// The sum of some vectors of one length.
pub fn add_vectors(parts: Vec<Vec<f64>>) -> Vec<f64> {
    let add = |mut sum: Vec<f64>, part: Vec<f64>| {
        subtract_multiple(&mut sum, -1.0, &part);
        sum
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

/// Orthonormal vectors of one length.
pub struct Basis {
    length: usize,
    values: Vec<f64>,
}

impl Basis {
    pub fn new(length: usize) -> Self {
        Self { length, values: Vec::new() }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn get(&self, place: usize) -> &[f64] {
        &self.values[place * self.length..][..self.length]
    }

    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.length, self.values.len() / self.length)
    }

    /// Adds what is new in `vector`. Gives the length of that, and the overlaps with the earlier ones.
    pub fn push(&mut self, mut vector: Vec<f64>) -> (f64, Vec<f64>) {
        let mut overlaps = vec![0.0; self.values.len() / self.length];
        let mut take_out = |first: usize| {
            for (earlier, total) in self.values.chunks_exact(self.length).zip(&mut overlaps).skip(first) {
                let overlap = dot(earlier, &vector);
                subtract_multiple(&mut vector, overlap, earlier);
                *total += overlap;
            }
            dot(&vector, &vector).sqrt()
        };
        // A Krylov vector lies mostly along the last two. A round that then shortens it little
        // leaves it orthogonal to working precision, and otherwise a second does.
        let before = take_out((self.values.len() / self.length).saturating_sub(2));
        let length = Some(take_out(0)).filter(|&length| length > 0.7 * before).unwrap_or_else(|| take_out(0));
        self.values.extend(vector.iter().map(|value| value / length));
        (length, overlaps)
    }
}

/// A column, borrowed if it is contiguous and otherwise copied to `scratch`.
#[inline(always)]
pub fn contiguous<'s>(values: ColRef<'s, f64>, scratch: &'s mut Vec<f64>) -> &'s [f64] {
    match values.try_as_col_major() {
        Some(values) => values.as_slice(),
        None => {
            scratch.clear();
            scratch.extend((0..values.nrows()).map(|i| values[i]));
            scratch
        }
    }
}

/// The value that `share` of `values` lie below, which are left in another order.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    match values.len() {
        0 => f64::NAN,
        count => *values.select_nth_unstable_by(((count - 1) as f64 * share) as usize, f64::total_cmp).1,
    }
}

/// Up to `most` positions out of `count`, evenly spread.
pub fn evenly(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |i| (2 * i + 1) * count / (2 * taken))
}

/// A fixed direction that no structure in data is likely to be orthogonal to.
pub fn irregular(length: usize) -> Vec<f64> {
    (1..=length).map(|j| ((j * j) as f64).sin()).collect()
}

/// Bits that all depend on every bit of `value`: SplitMix64's last steps.
#[inline(always)]
pub fn scramble(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
