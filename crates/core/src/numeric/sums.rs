//! Symmetric matrices of cross-products, summed a block of observations at a time.

use std::ops::Range;

use faer::{MatMut, MatRef};
use pulp::Arch;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Ahead;
use super::chunks::{GRAIN, MAX_CHUNKS, blocks, for_each_mut, split};
use super::double::Double;
use super::kernel::{BLOCK, Band, PANEL, Panel, Row, accumulate};
use super::stored::packed;
use crate::simd;

/// From this many variables, one block is work enough for several threads.
const SHARED: usize = 192;
/// The panels whose sums one task adds to, since it reads every later panel once for all of them.
const BAND: usize = 3;

/// Cross-products to about 30 digits.
pub type CrossProducts = Sums<true>;
/// Cross-products in working precision, which take a third of the time.
pub type Gram = Sums<false>;

/// Splits `0..length` among tasks that each fill some `side` × `side` `matrices`.
fn map_square_chunks<R: Send>(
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
    pub fn lower(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.hi, self.stride, self.stride).get(..self.side, ..self.side)
    }

    pub fn lower_mut(&mut self) -> MatMut<'_, f64> {
        let whole = MatMut::from_column_major_slice_mut(&mut self.hi, self.stride, self.stride);
        whole.submatrix_mut(0, 0, self.side, self.side)
    }

    /// From `fill(j, entries)`, which writes column j from its diagonal down.
    pub fn from_columns(side: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> Self {
        let mut sums = Self::zeros(side);
        let mut columns: Vec<_> = sums.hi.chunks_mut(sums.stride.max(1)).take(side).collect();
        for_each_mut(&mut columns, side * side, |j, column| fill(j, &mut column[j..side]));
        sums
    }

    /// A copy of the first `side` variables' products.
    pub fn leading(&self, side: usize) -> Self {
        Self::from_columns(side, |j, column| column.copy_from_slice(&self.column(j)[..column.len()]))
    }

    /// The sum of one or more matrices of the same size.
    pub fn total(terms: &[&Self]) -> Self {
        Self::from_columns(terms[0].side, |j, column| {
            simd!(for term in terms {
                accumulate::<false>(column, &mut [], term.column(j), &[]);
            });
        })
    }

    pub fn less(&self, other: &Self) -> Self {
        Self::from_columns(self.side, |j, column| {
            simd!(for (entry, (a, b)) in column.iter_mut().zip(self.column(j).iter().zip(other.column(j))) {
                *entry = a - b;
            });
        })
    }

    /// Column j from its diagonal down.
    pub fn column(&self, j: usize) -> &[f64] {
        &self.hi[j * self.stride..][j..self.side]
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

    pub fn side(&self) -> usize {
        self.side
    }

    /// The cross-products of `side` variables over `length` observations, which are read from rows of
    /// `source` if it has any.
    /// `fill(first, observations, panel)` supplies the panel that starts at variable `first`.
    /// Only exact sums take `weights`, one for each observation.
    pub fn over(
        side: usize,
        length: usize,
        source: MatRef<'_, f64>,
        weights: Option<&[f64]>,
        fill: impl Fn(usize, Range<usize>, &mut [Row]) + Sync,
    ) -> Self {
        let parts = map_square_chunks(length, side, 1, |observations| {
            let (mut sums, mut panels) = (Self::zeros(side), Vec::new());
            for block in blocks(observations, BLOCK) {
                let weights = weights.map(|weights| &weights[block.clone()]);
                let ahead = Ahead::rows(source, block.end, BLOCK);
                sums.add_block(block.len(), weights, (&mut panels, ahead), |first, panel| {
                    fill(first, block.clone(), panel)
                });
            }
            sums
        });
        parts.into_iter().reduce(|total, part| total.plus(&part)).unwrap_or_else(|| Self::zeros(side))
    }

    /// The same for each of some `parts` of the observations, in one pass. `fill` is given a list of them.
    pub fn by_part(
        side: usize,
        (parts, part_of): (usize, &[u32]),
        weights: Option<&[f64]>,
        fill: impl Fn(usize, &[usize], &mut [Row]) + Sync,
    ) -> Vec<Self> {
        let chunks = map_square_chunks(part_of.len(), side, parts, |run| {
            let mut sums: Vec<_> = (0..parts).map(|_| (Self::zeros(side), Vec::new())).collect();
            let mut panels = Vec::new();
            let add = |(sums, members): &mut (Self, Vec<usize>), panels: &mut Vec<Panel>| {
                for listed in
                    members.chunks(members.len().div_ceil(members.len().div_ceil(BLOCK).max(1)).max(1))
                {
                    let weights: Option<Vec<f64>> =
                        weights.map(|all| listed.iter().map(|&row| all[row]).collect());
                    sums.add_block(
                        listed.len(),
                        weights.as_deref(),
                        (panels, Ahead::default()),
                        |first, panel| fill(first, listed, panel),
                    );
                }
                members.clear();
            };
            // Every part takes its share of a run of rows while that run is in cache.
            for run in blocks(run, (BLOCK / 2 * parts).min(1 << 14).max(side * 16)) {
                run.for_each(|row| sums[part_of[row] as usize].1.push(row));
                match side >= SHARED {
                    true => sums.par_iter_mut().for_each_init(Vec::new, |panels, part| add(part, panels)),
                    false => sums.iter_mut().for_each(|part| add(part, &mut panels)),
                }
            }
            sums.into_iter().map(|(sums, _)| sums).collect::<Vec<_>>()
        });
        let add = |totals: Vec<Self>, chunk: Vec<Self>| {
            totals.into_iter().zip(&chunk).map(|(a, b)| a.plus(b)).collect()
        };
        chunks.into_iter().reduce(add).unwrap_or_default()
    }

    /// The sum of two matrices of the same size.
    pub fn plus(mut self, other: &Self) -> Self {
        let (stride, mut lo) = (self.stride.max(1), self.lo.chunks_mut(self.stride.max(1)));
        let mut columns: Vec<_> =
            self.hi.chunks_mut(stride).map(|hi| (hi, lo.next().unwrap_or_default())).collect();
        for_each_mut(&mut columns, stride * stride, |j, (hi, lo)| {
            let kept = j * stride + j..(j + 1) * stride;
            let (lo, more_lo) =
                (lo.get_mut(j..).unwrap_or_default(), other.lo.get(kept.clone()).unwrap_or_default());
            simd!(accumulate::<EXACT>(&mut hi[j..], lo, &other.hi[kept], more_lo));
        });
        self
    }

    /// Adds `length` observations. `panels` is scratch.
    fn add_block(
        &mut self,
        length: usize,
        weights: Option<&[f64]>,
        (panels, ahead): (&mut Vec<Panel>, Ahead),
        fill: impl Fn(usize, &mut [Row]) + Sync,
    ) {
        let shared = self.side >= SHARED;
        panels.resize_with(self.stride / PANEL, Panel::default);
        let pack = |(index, panel): (usize, &mut Panel)| {
            panel.rows.resize(length, Row::default());
            fill(index * PANEL, &mut panel.rows);
            if EXACT {
                simd!(panel.measure());
            }
            if EXACT && shared {
                simd!(panel.find_zeros());
            }
        };
        match shared {
            true => panels.par_iter_mut().enumerate().for_each(pack),
            false => panels.iter_mut().enumerate().for_each(pack),
        }
        let (panels, size) = (&panels[..], BAND * PANEL * self.stride);
        let (mut lo, count) = (self.lo.chunks_mut(size), panels.len().div_ceil(BAND));
        let bands = self.hi.chunks_mut(size).enumerate().map(|(index, hi)| Band::<EXACT> {
            panels,
            weights,
            first: index * BAND,
            hi,
            lo: lo.next().unwrap_or_default(),
            ahead: ahead.share(index, count),
        });
        match shared {
            true => bands
                .collect::<Vec<_>>()
                .into_par_iter()
                .with_max_len(1)
                .for_each(|band| _ = Arch::new().dispatch(band)),
            false => _ = bands.fold(ahead, |ahead, band| Arch::new().dispatch(Band { ahead, ..band })),
        }
    }
}
