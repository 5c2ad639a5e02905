//! The kernel that sums cross-products, in working precision or to about 30 digits.
//!
//! An exact sum starts from a constant σ that is larger than anything added to it. Then the step
//! s' = s + a·b has the exact increment s' − s, and one more fused multiply-add recovers what the
//! step rounded away: four operations a product, all in vector registers.

use std::ops::Range;

use faer::MatMut;
use pulp::{Arch, Simd, WithSimd, bytemuck};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chunks::{GRAIN, MAX_CHUNKS, blocks, split};
use super::double::Double;
use super::stored::packed;
use crate::simd;

/// Variables per panel.
pub const PANEL: usize = 8;
/// Observations per block. The error of a block's sum grows with its length.
pub const BLOCK: usize = 256;
/// From this many variables, one block is work enough for several threads.
const SHARED: usize = 192;

/// One observation of a panel's variables.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [f64; PANEL]);

/// Cross-products to about 30 digits.
pub type CrossProducts = Sums<true>;
/// Cross-products in working precision, which take two fifths of the time.
pub type Gram = Sums<false>;

/// Splits `0..length` among tasks that each fill some `side` × `side` `matrices`.
pub fn map_square_chunks<R: Send>(
    length: usize,
    side: usize,
    matrices: usize,
    task: impl Fn(Range<usize>) -> R + Sync,
) -> Vec<R> {
    let affordable =
        (length / (8 * side * matrices).max(1)).clamp(1 + usize::from(side < SHARED), MAX_CHUNKS);
    split(length, (length * side * side.max(8) / (8 * GRAIN)).min(affordable), task)
}

/// A symmetric matrix of cross-products. Column j starts at j·`stride`, and is kept from row j down.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sums<const EXACT: bool> {
    side: usize,
    stride: usize,
    #[serde(with = "packed")]
    hi: Vec<f64>,
    /// What `hi` leaves out; empty in working precision.
    #[serde(with = "packed")]
    lo: Vec<f64>,
}

impl Gram {
    /// The matrix, of which only the lower triangle is valid.
    pub fn lower(&mut self) -> MatMut<'_, f64> {
        let whole = MatMut::from_column_major_slice_mut(&mut self.hi, self.stride, self.stride);
        whole.submatrix_mut(0, 0, self.side, self.side)
    }
}

impl CrossProducts {
    pub fn from_fn(side: usize, entry: impl Fn(usize, usize) -> Double) -> Self {
        let mut sums = Self::zeros(side);
        for (i, j) in (0..side).flat_map(|j| (j..side).map(move |i| (i, j))) {
            let at = j * sums.stride + i;
            Double { hi: sums.hi[at], lo: sums.lo[at] } = entry(i, j);
        }
        sums
    }

    #[inline(always)]
    pub fn get(&self, i: usize, j: usize) -> Double {
        let at = i.min(j) * self.stride + i.max(j);
        Double { hi: self.hi[at], lo: self.lo[at] }
    }

    pub fn side(&self) -> usize {
        self.side
    }

    /// Whether a stored value is a finite matrix of this side.
    pub fn is_sound(&self, side: usize) -> bool {
        let stride = side.next_multiple_of(PANEL);
        [self.side, self.stride, self.hi.len(), self.lo.len()]
            == [side, stride, stride * stride, stride * stride]
            && self.hi.iter().chain(&self.lo).all(|value| value.is_finite())
    }
}

impl<const EXACT: bool> Sums<EXACT> {
    pub fn zeros(side: usize) -> Self {
        let stride = side.next_multiple_of(PANEL);
        let size = stride * stride;
        Self { side, stride, hi: vec![0.0; size], lo: vec![0.0; if EXACT { size } else { 0 }] }
    }

    /// The cross-products of `side` variables over `length` observations.
    /// `fill(first, observations, panel)` supplies the panel that starts at variable `first`.
    /// Only exact sums take `weights`, one for each observation.
    pub fn over(
        side: usize,
        length: usize,
        weights: Option<&[f64]>,
        fill: impl Fn(usize, Range<usize>, &mut [Row]) + Sync,
    ) -> Self {
        let parts = map_square_chunks(length, side, 1, |observations| {
            let (mut sums, mut panels) = (Self::zeros(side), Vec::new());
            for block in blocks(observations, BLOCK) {
                let weights = weights.map(|weights| &weights[block.clone()]);
                sums.add_block(block.len(), weights, &mut panels, |first, panel| {
                    fill(first, block.clone(), panel)
                });
            }
            sums
        });
        parts.into_iter().reduce(|total, part| total.plus(&part)).unwrap_or_else(|| Self::zeros(side))
    }

    /// The sum of two matrices of the same size.
    pub fn plus(mut self, other: &Self) -> Self {
        simd!(for j in 0..self.side {
            let kept = j * self.stride + j..(j + 1) * self.stride;
            let more_lo = other.lo.get(kept.clone()).unwrap_or_default();
            accumulate::<EXACT>(&mut self.hi, &mut self.lo, kept.start, &other.hi[kept], more_lo);
        });
        self
    }

    /// Adds `length` observations. `panels` is scratch.
    pub fn add_block(
        &mut self,
        length: usize,
        weights: Option<&[f64]>,
        panels: &mut Vec<Row>,
        fill: impl Fn(usize, &mut [Row]) + Sync,
    ) {
        // Each panel ends with a row for its variables' lengths, which exact sums need.
        panels.resize(self.stride / PANEL * (length + 1), Row::default());
        let pack = |(index, panel): (usize, &mut [Row])| {
            fill(index * PANEL, &mut panel[..length]);
            if EXACT {
                panel[length] = simd!(lengths(&panel[..length]));
            }
        };
        let shared = self.side >= SHARED;
        match shared {
            true => panels.par_chunks_mut(length + 1).enumerate().for_each(pack),
            false => panels.chunks_mut(length + 1).enumerate().for_each(pack),
        }
        let (panels, size) = (&panels[..], PANEL * self.stride);
        let mut lo = self.lo.chunks_mut(size);
        let bands = self.hi.chunks_mut(size).enumerate().map(|(index, hi)| Band::<EXACT> {
            panels,
            length,
            weights,
            index,
            hi,
            lo: lo.next().unwrap_or_default(),
        });
        let add = |band| Arch::new().dispatch(band);
        match shared {
            true => bands.collect::<Vec<_>>().into_par_iter().with_max_len(1).for_each(add),
            false => bands.for_each(add),
        }
    }
}

#[inline(always)]
fn lengths(panel: &[Row]) -> Row {
    let mut squares = [0.0; PANEL];
    for row in panel {
        for v in 0..PANEL {
            squares[v] += row.0[v] * row.0[v];
        }
    }
    Row(squares.map(f64::sqrt))
}

#[inline(always)]
fn accumulate<const EXACT: bool>(
    hi: &mut [f64],
    lo: &mut [f64],
    at: usize,
    more_hi: &[f64],
    more_lo: &[f64],
) {
    let hi = &mut hi[at..][..more_hi.len()];
    if !EXACT {
        return hi.iter_mut().zip(more_hi).for_each(|(hi, more)| *hi += more);
    }
    let lo = &mut lo[at..][..more_hi.len()];
    for ((hi, lo), (&more_hi, &more_lo)) in hi.iter_mut().zip(lo).zip(more_hi.iter().zip(more_lo)) {
        let sum = Double { hi: *hi, lo: *lo } + Double::sum(more_hi, more_lo);
        (*hi, *lo) = (sum.hi, sum.lo);
    }
}

/// The products of one panel with itself and every later one.
struct Band<'a, const EXACT: bool> {
    panels: &'a [Row],
    length: usize,
    weights: Option<&'a [f64]>,
    index: usize,
    hi: &'a mut [f64],
    lo: &'a mut [f64],
}

impl<const EXACT: bool> WithSimd for Band<'_, EXACT> {
    type Output = ();

    /// Keeps as many sums going at once as there are registers for.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if EXACT && self.weights.is_some() {
            match S::F64_LANES {
                PANEL => self.add::<S, 8, 1, true>(simd),
                _ => self.add::<S, 2, 2, true>(simd),
            }
        } else if S::F64_LANES == PANEL {
            self.add::<S, 8, 1, false>(simd);
        } else if EXACT && S::REGISTER_COUNT < 32 {
            self.add::<S, 2, 2, false>(simd);
        } else {
            self.add::<S, 4, 2, false>(simd);
        }
    }
}

impl<const EXACT: bool> Band<'_, EXACT> {
    /// Works in tiles of `A` of the panel's own variables by `B` vectors of the other's.
    #[inline(always)]
    fn add<S: Simd, const A: usize, const B: usize, const WEIGHTED: bool>(self, simd: S) {
        let (stride, length, zero) = (self.hi.len() / PANEL, self.length, simd.splat_f64s(0.0));
        let panel = |index: usize| self.panels[index * (length + 1)..][..length + 1].split_at(length);
        let (mut own, mut own_lengths) = panel(self.index);
        // A weight times a value is the sum of two numbers, of which the small one needs no care.
        let (mut weighted, mut rests) = (Vec::new(), Vec::new());
        if WEIGHTED {
            for (row, &weight) in own.iter().zip(self.weights.unwrap_or_default()) {
                let (mut hi, mut lo) = (Row::default(), Row::default());
                for v in 0..PANEL {
                    Double { hi: hi.0[v], lo: lo.0[v] } = Double::product(row.0[v], weight);
                }
                weighted.push(hi);
                rests.push(lo);
            }
            weighted.push(lengths(&weighted));
            (own, own_lengths) = weighted.split_at(length);
        }
        for other in self.index..stride / PANEL {
            let (others, other_lengths) = panel(other);
            for part in 0..PANEL / (B * S::F64_LANES) {
                let load = |row: &Row, b: usize| bytemuck::cast_slice::<f64, S::f64s>(&row.0)[part * B + b];
                for first in (0..PANEL / A).map(|tile| tile * A) {
                    let (mut starts, mut errors) = ([[zero; B]; A], [[zero; B]; A]);
                    for a in 0..if EXACT { A } else { 0 } {
                        // σ = 4‖a‖‖b‖ keeps every partial sum within a factor of two of the last.
                        let size = simd.splat_f64s(4.0 * own_lengths[0].0[first + a]);
                        for b in 0..B {
                            starts[a][b] = simd.mul_f64s(size, load(&other_lengths[0], b));
                        }
                    }
                    let mut sums = starts;
                    for (row, (own, others)) in own.iter().zip(others).enumerate() {
                        for a in 0..A {
                            let left = simd.splat_f64s(own.0[first + a]);
                            for b in 0..B {
                                let (right, sum) = (load(others, b), sums[a][b]);
                                if EXACT {
                                    sums[a][b] = simd.mul_add_f64s(left, right, sum);
                                    let lost = simd.mul_add_f64s(left, right, simd.sub_f64s(sum, sums[a][b]));
                                    errors[a][b] = simd.add_f64s(errors[a][b], lost);
                                    if WEIGHTED {
                                        let rest = simd.splat_f64s(rests[row].0[first + a]);
                                        errors[a][b] = simd.mul_add_f64s(rest, right, errors[a][b]);
                                    }
                                } else {
                                    sums[a][b] = simd.mul_add_e_f64s(left, right, sum);
                                }
                            }
                        }
                    }
                    for a in 0..A {
                        let (mut hi, lo) = (sums[a], errors[a]);
                        for b in 0..B {
                            hi[b] = simd.sub_f64s(hi[b], starts[a][b]);
                        }
                        let at = (first + a) * stride + other * PANEL + part * B * S::F64_LANES;
                        let (hi, lo) = (bytemuck::cast_slice(&hi), bytemuck::cast_slice(&lo));
                        accumulate::<EXACT>(self.hi, self.lo, at, hi, lo);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Sums products of 40-bit integers with one vector width, and checks them in integer arithmetic.
    fn check<const EXACT: bool>(simd: impl Simd, weights: Option<&[f64]>, tolerance: f64) {
        let (length, mut rng) = (BLOCK - 3, ChaCha8Rng::seed_from_u64(1));
        let mut panels = Vec::new();
        for _ in 0..2 {
            let mut draw = |_| rng.random_range(-1i64 << 39..1 << 40) as f64;
            let panel: Vec<Row> = (0..length).map(|_| Row(std::array::from_fn(&mut draw))).collect();
            panels.extend(panel.iter().copied().chain([lengths(&panel)]));
        }
        let Sums { mut hi, mut lo, stride, .. } = Sums::<true>::zeros(2 * PANEL);
        let size = PANEL * stride;
        Band::<EXACT> {
            panels: &panels,
            length,
            weights,
            index: 0,
            hi: &mut hi[..size],
            lo: &mut lo[..size],
        }
        .with_simd(simd);
        let value = |row: usize, j: usize| panels[j / PANEL * (length + 1) + row].0[j % PANEL] as i128;
        let weight = |row: usize| weights.map_or(1, |weights| weights[row] as i128);
        for at in 0..size {
            let expected: i128 =
                (0..length).map(|row| weight(row) * value(row, at / stride) * value(row, at % stride)).sum();
            let error = (hi[at] as i128 + lo[at] as i128 - expected) as f64;
            assert!(error.abs() <= tolerance * 2f64.powi(86), "entry {at} is off by {error}");
        }
    }

    #[test]
    fn every_vector_width_gives_the_sums_of_integer_arithmetic() {
        fn both(simd: impl Simd) {
            check::<true>(simd, None, 0.0);
            // Products of 61 bits, which one number cannot hold, in sums of 108.
            let weights: Vec<f64> = (0..BLOCK).map(|row| (1_000_003 + 2 * row) as f64).collect();
            check::<true>(simd, Some(&weights), 1e-22);
            check::<false>(simd, None, 1e-14);
        }
        both(pulp::Scalar);
        both(pulp::Scalar128b);
        both(pulp::Scalar256b);
        both(pulp::Scalar512b);
    }
}
