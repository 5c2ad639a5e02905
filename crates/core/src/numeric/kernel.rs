//! The kernel that sums a block's cross-products, in working precision or to about 30 digits.
//!
//! An exact sum starts from a constant σ that is larger than anything added to it. Then the step
//! s' = s + a·b has the exact increment s' − s, and one more fused multiply-add recovers what the
//! step rounded away: four operations a product, all in vector registers.

use pulp::{Simd, WithSimd, bytemuck};

use super::cache::Ahead;
use super::double::Double;

/// Variables per panel.
pub const PANEL: usize = 8;
/// Observations per block. The error of a block's sum grows with its length.
pub const BLOCK: usize = 256;

/// One observation of a panel's variables.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [f64; PANEL]);

/// A block's observations of eight variables.
#[derive(Clone, Default)]
pub struct Panel {
    pub rows: Vec<Row>,
    /// Each variable's length, which only exact sums need.
    lengths: Row,
    /// A bit for each row in which some value is not zero.
    occupied: [u64; BLOCK / 64],
}

impl Panel {
    /// Finds what exact sums need to know of the rows.
    #[inline(always)]
    pub fn measure(&mut self) {
        self.lengths = lengths(&self.rows);
        self.occupied = [u64::MAX; _];
    }

    /// Notes the rows that are all zero, as most of a large category's are.
    #[inline(always)]
    pub fn find_zeros(&mut self) {
        for (word, rows) in self.occupied.iter_mut().zip(self.rows.chunks(64)) {
            *word = 0;
            for (bit, row) in rows.iter().enumerate() {
                let bits = row.0.iter().fold(0, |bits, value| bits | value.to_bits());
                *word |= u64::from(bits << 1 != 0) << bit;
            }
        }
        self.occupied[self.rows.len().div_ceil(64)..].fill(0);
    }

    #[inline(always)]
    fn meets(&self, other: &Self) -> bool {
        self.occupied.iter().zip(&other.occupied).any(|(own, other)| own & other != 0)
    }
}

#[inline(always)]
fn lengths(rows: &[Row]) -> Row {
    let (mut squares, (fours, rest)) = ([[0.0; PANEL]; 4], rows.as_chunks::<4>());
    for four in fours {
        for i in 0..4 {
            for v in 0..PANEL {
                squares[i][v] += four[i].0[v] * four[i].0[v];
            }
        }
    }
    for row in rest {
        for v in 0..PANEL {
            squares[0][v] += row.0[v] * row.0[v];
        }
    }
    Row(std::array::from_fn(|v| ((squares[0][v] + squares[1][v]) + (squares[2][v] + squares[3][v])).sqrt()))
}

/// Adds to sums whose small parts are in `lo`, if they are exact.
#[inline(always)]
pub(super) fn accumulate<const EXACT: bool>(
    hi: &mut [f64],
    lo: &mut [f64],
    more_hi: &[f64],
    more_lo: &[f64],
) {
    if !EXACT {
        return hi.iter_mut().zip(more_hi).for_each(|(hi, more)| *hi += more);
    }
    for ((hi, lo), (&more_hi, &more_lo)) in hi.iter_mut().zip(lo).zip(more_hi.iter().zip(more_lo)) {
        let sum = Double { hi: *hi, lo: *lo } + Double::sum(more_hi, more_lo);
        (*hi, *lo) = (sum.hi, sum.lo);
    }
}

/// The products of some neighbouring panels with themselves and every later one.
pub(super) struct Band<'a, const EXACT: bool> {
    pub panels: &'a [Panel],
    pub weights: Option<&'a [f64]>,
    /// The first of its own panels.
    pub first: usize,
    /// A column of sums for each of its own variables.
    pub hi: &'a mut [f64],
    pub lo: &'a mut [f64],
    pub ahead: Ahead,
}

impl<const EXACT: bool> WithSimd for Band<'_, EXACT> {
    /// What is still to be fetched.
    type Output = Ahead;

    /// Keeps as many sums going at once as there are registers for.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Ahead {
        match (EXACT, S::F64_LANES == PANEL, self.weights.is_some()) {
            (false, true, _) => self.add_rounded::<S, 8>(simd),
            (false, false, _) => self.add_rounded::<S, 4>(simd),
            (true, true, false) => self.add_exact::<S, 8, 1, false>(simd),
            (true, true, true) => self.add_exact::<S, 8, 1, true>(simd),
            (true, false, false) => self.add_exact::<S, 2, 2, false>(simd),
            (true, false, true) => self.add_exact::<S, 2, 2, true>(simd),
        }
    }
}

/// The `part`th vector of a row, counting on through later panels.
#[inline(always)]
fn vector<S: Simd>(row: &Row, part: usize) -> S::f64s {
    bytemuck::cast_slice::<f64, S::f64s>(&row.0)[part % (PANEL / S::F64_LANES)]
}

impl<const EXACT: bool> Band<'_, EXACT> {
    #[inline(always)]
    fn stride(&self) -> usize {
        self.panels.len() * PANEL
    }

    #[inline(always)]
    fn own_panels(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.hi.len() / (PANEL * self.stride())
    }

    /// Three vectors of other variables meet each own panel in turn, while they are in cache.
    #[inline(always)]
    fn add_rounded<S: Simd, const A: usize>(mut self, simd: S) -> Ahead {
        let per_panel = PANEL / S::F64_LANES;
        let mut end = self.panels.len() * per_panel;
        while end > self.first * per_panel {
            for own in self.own_panels() {
                match end.saturating_sub(own * per_panel) {
                    0 => {}
                    1 => self.add_tiles::<S, A, 1>(simd, own, end - 1),
                    2 => self.add_tiles::<S, A, 2>(simd, own, end - 2),
                    _ => self.add_tiles::<S, A, 3>(simd, own, end - 3),
                }
            }
            end = end.saturating_sub(3);
        }
        self.ahead
    }

    /// One own panel by `B` vectors from the `part`th, in tiles of `A` own variables.
    #[inline(always)]
    fn add_tiles<S: Simd, const A: usize, const B: usize>(&mut self, simd: S, own: usize, part: usize) {
        let (rows, stride) = (&self.panels[own].rows[..], self.stride());
        let (mut others, mut ahead) = ([rows; B], self.ahead);
        for b in 0..B {
            others[b] = &self.panels[(part + b) * S::F64_LANES / PANEL].rows[..rows.len()];
        }
        for tile in 0..PANEL / A {
            let mut sums = [[simd.splat_f64s(0.0); B]; A];
            for i in 0..rows.len() {
                ahead.fetch();
                let mut right = sums[0];
                for b in 0..B {
                    right[b] = vector::<S>(&others[b][i], part + b);
                }
                for a in 0..A {
                    let left = simd.splat_f64s(rows[i].0[tile * A + a]);
                    for b in 0..B {
                        sums[a][b] = simd.mul_add_e_f64s(left, right[b], sums[a][b]);
                    }
                }
            }
            for a in 0..A {
                let at = ((own - self.first) * PANEL + tile * A + a) * stride + part * S::F64_LANES;
                let totals = S::as_mut_simd_f64s(&mut self.hi[at..][..B * S::F64_LANES]).0;
                for b in 0..B {
                    totals[b] = simd.add_f64s(totals[b], sums[a][b]);
                }
            }
        }
        self.ahead = ahead;
    }

    /// Works in tiles of `A` own variables by `B` vectors of another panel's.
    #[inline(always)]
    fn add_exact<S: Simd, const A: usize, const B: usize, const WEIGHTED: bool>(self, simd: S) -> Ahead {
        let (stride, zero, mut ahead) = (self.stride(), simd.splat_f64s(0.0), self.ahead);
        for index in self.own_panels() {
            let (mut own, mut own_lengths) = (&self.panels[index].rows[..], self.panels[index].lengths);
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
                (own, own_lengths) = (&weighted, lengths(&weighted));
            }
            let rests = if WEIGHTED { &rests[..own.len()] } else { own };
            for (place, other) in self.panels.iter().enumerate().skip(index) {
                if !other.meets(&self.panels[index]) {
                    continue;
                }
                let others = &other.rows[..own.len()];
                for tile in 0..PANEL / (B * S::F64_LANES) * (PANEL / A) {
                    let (part, first) = (tile / (PANEL / A) * B, tile % (PANEL / A) * A);
                    let mut starts = [[zero; B]; A];
                    for a in 0..A {
                        // σ = 4‖a‖‖b‖ keeps every partial sum within a factor of two of the last.
                        let size = simd.splat_f64s(4.0 * own_lengths.0[first + a]);
                        for b in 0..B {
                            starts[a][b] = simd.mul_f64s(size, vector::<S>(&other.lengths, part + b));
                        }
                    }
                    let mut tile =
                        Tile::<S, A, B> { simd, first, part, sums: starts, errors: [[zero; B]; A] };
                    // Two rows at a time spare the compiler a copy of each sum.
                    let pairs = own.as_chunks::<2>().0.iter().zip(rests.as_chunks::<2>().0);
                    for ((own, rests), others) in pairs.zip(others.as_chunks::<2>().0) {
                        ahead.fetch();
                        tile.add::<WEIGHTED>(&own[0], &rests[0], &others[0]);
                        tile.add::<WEIGHTED>(&own[1], &rests[1], &others[1]);
                    }
                    for last in own.len() / 2 * 2..own.len() {
                        tile.add::<WEIGHTED>(&own[last], &rests[last], &others[last]);
                    }
                    for a in 0..A {
                        let column = (index - self.first) * PANEL + first + a;
                        let at = column * stride + place * PANEL + part * S::F64_LANES;
                        let hi = S::as_mut_simd_f64s(&mut self.hi[at..][..B * S::F64_LANES]).0;
                        let lo = S::as_mut_simd_f64s(&mut self.lo[at..][..B * S::F64_LANES]).0;
                        for b in 0..B {
                            let sum = simd.sub_f64s(tile.sums[a][b], starts[a][b]);
                            let (more_hi, more_lo) = exact_sum(simd, sum, tile.errors[a][b]);
                            let (leading, rest) = exact_sum(simd, hi[b], more_hi);
                            let rest = simd.add_f64s(rest, simd.add_f64s(lo[b], more_lo));
                            (hi[b], lo[b]) = exact_sum(simd, leading, rest);
                        }
                    }
                }
            }
        }
        ahead
    }
}

/// [`Double::sum`] in each lane.
#[inline(always)]
fn exact_sum<S: Simd>(simd: S, a: S::f64s, b: S::f64s) -> (S::f64s, S::f64s) {
    let hi = simd.add_f64s(a, b);
    let from_b = simd.sub_f64s(hi, a);
    (hi, simd.add_f64s(simd.sub_f64s(a, simd.sub_f64s(hi, from_b)), simd.sub_f64s(b, from_b)))
}

/// Exact sums under way: own variables from the `first`, by vectors of others from the `part`th.
struct Tile<S: Simd, const A: usize, const B: usize> {
    simd: S,
    first: usize,
    part: usize,
    sums: [[S::f64s; B]; A],
    errors: [[S::f64s; B]; A],
}

impl<S: Simd, const A: usize, const B: usize> Tile<S, A, B> {
    #[inline(always)]
    fn add<const WEIGHTED: bool>(&mut self, own: &Row, rest: &Row, other: &Row) {
        let simd = self.simd;
        for a in 0..A {
            let left = simd.splat_f64s(own.0[self.first + a]);
            for b in 0..B {
                let (right, sum) = (vector::<S>(other, self.part + b), self.sums[a][b]);
                self.sums[a][b] = simd.mul_add_f64s(left, right, sum);
                let mut lost = simd.mul_add_f64s(left, right, simd.sub_f64s(sum, self.sums[a][b]));
                if WEIGHTED {
                    lost = simd.mul_add_f64s(simd.splat_f64s(rest.0[self.first + a]), right, lost);
                }
                self.errors[a][b] = simd.add_f64s(self.errors[a][b], lost);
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
    /// The last two panels have no row in common.
    fn check<const EXACT: bool>(simd: impl Simd, weights: Option<&[f64]>, tolerance: f64) {
        let (length, side, mut rng) = (BLOCK - 3, 5 * PANEL, ChaCha8Rng::seed_from_u64(1));
        let mut panels = vec![Panel::default(); side / PANEL];
        for (index, panel) in panels.iter_mut().enumerate() {
            let mut draw = |_| rng.random_range(-1i64 << 39..1 << 40) as f64;
            let row = |i: usize| match index < 3 || i % 2 == index % 2 {
                true => Row(std::array::from_fn(&mut draw)),
                false => Row::default(),
            };
            panel.rows = (0..length).map(row).collect();
            panel.measure();
            panel.find_zeros();
        }
        assert!(panels[2].meets(&panels[3]) && !panels[3].meets(&panels[4]));
        let (mut hi, mut lo) = (vec![0.0; side * side], vec![0.0; side * side]);
        Band::<EXACT> {
            panels: &panels,
            weights,
            first: 0,
            hi: &mut hi,
            lo: &mut lo,
            ahead: Ahead::default(),
        }
        .with_simd(simd);
        let value = |row: usize, j: usize| panels[j / PANEL].rows[row].0[j % PANEL] as i128;
        let weight = |row: usize| weights.map_or(1, |weights| weights[row] as i128);
        for at in (0..side * side).filter(|at| at % side >= at / side) {
            let expected: i128 =
                (0..length).map(|row| weight(row) * value(row, at / side) * value(row, at % side)).sum();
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
