//! Cross-products of stored values, summed to about 30 digits.
//!
//! Each sum starts from a constant σ that is larger than anything added to it. Then the step
//! s' = s + a·b has the exact increment s' − s, and one more fused multiply-add recovers what the
//! step rounded away: four operations a product, all in vector registers.

use faer::Mat;
use pulp::{Arch, Simd, WithSimd, bytemuck};
use rayon::prelude::*;

use super::Standardized;
use super::columns::{Column, power_of_two};
use super::double::Double;
use super::passes::{blocks, map_square_chunks};
use crate::simd;

/// Variables per panel. A panel holds a block of rows, row after row.
const PANEL: usize = 8;
/// Rows per block. The error of a block's sum grows with its length.
const BLOCK: usize = 256;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row([f64; PANEL]);

/// A symmetric matrix of cross-products, of which the upper triangle is kept.
#[derive(Clone)]
pub(crate) struct CrossProducts {
    side: usize,
    stride: usize,
    hi: Vec<f64>,
    lo: Vec<f64>,
}

/// The power of two by which a variable is multiplied to bring it near unit length.
pub(super) fn gain(column: &Column) -> f64 {
    if column.length > 0.0 { power_of_two(column.length).recip() } else { 0.0 }
}

impl CrossProducts {
    fn zeros(side: usize) -> Self {
        let stride = side.next_multiple_of(PANEL);
        Self { side, stride, hi: vec![0.0; stride * stride], lo: vec![0.0; stride * stride] }
    }

    /// The cross-products of the variables 1, x₁ … xₚ, y, each shifted by its `exact_shift` and
    /// multiplied by its [`gain`]. There is one matrix for each of the `groups` of rows.
    pub fn by_group(
        z: &Standardized<'_>,
        groups: usize,
        group_of: impl Fn(usize) -> usize + Sync,
    ) -> Vec<Self> {
        let side = z.width() + 2;
        let parts = map_square_chunks(z.rows(), side, |rows| {
            let (mut sums, mut panels) = (vec![Self::zeros(side); groups], Vec::new());
            let mut members = vec![Vec::new(); groups];
            for rows in blocks(rows, (BLOCK * groups).min(1 << 14)) {
                members.iter_mut().for_each(Vec::clear);
                for (position, row) in rows.clone().enumerate() {
                    members[group_of(row)].push(position);
                }
                for (sum, members) in sums.iter_mut().zip(&members).filter(|(_, m)| !m.is_empty()) {
                    sum.add_block(members.len(), &mut panels, |variable, out, scratch| {
                        let (column, values) = match variable {
                            0 => return out.fill(1.0),
                            v if v == side - 1 => (&z.response, &z.y[rows.clone()]),
                            v => (&z.columns[v - 1], z.raw(v - 1, rows.clone(), scratch)),
                        };
                        let (shift, gain) = (column.exact_shift, gain(column));
                        if members.len() == values.len() {
                            simd!(for (out, &value) in out.iter_mut().zip(values) {
                                *out = (value - shift) * gain;
                            });
                        } else {
                            for (out, &position) in out.iter_mut().zip(members) {
                                *out = (values[position] - shift) * gain;
                            }
                        }
                    });
                }
            }
            sums
        });
        (0..groups).map(|group| Self::sum(parts.iter().map(|part| &part[group]))).collect()
    }

    /// ZZ'.
    pub fn of_rows(z: &Standardized<'_>) -> Self {
        let parts = map_square_chunks(z.width(), z.rows(), |columns| {
            let (mut sum, mut panels, mut buffer) = (Self::zeros(z.rows()), Vec::new(), Mat::new());
            for columns in blocks(columns, BLOCK) {
                let block = z.block(0..z.rows(), columns, &mut buffer);
                sum.add_block(block.ncols(), &mut panels, |row, out, _| {
                    out.iter_mut().zip(block.row(row).iter()).for_each(|(out, &z)| *out = z);
                });
            }
            sum
        });
        Self::sum(parts.iter())
    }

    /// The sum of one or more matrices of the same size.
    pub fn sum<'s>(mut parts: impl Iterator<Item = &'s Self>) -> Self {
        let mut total = parts.next().cloned().unwrap_or_else(|| Self::zeros(0));
        for part in parts {
            simd!(accumulate(&mut total.hi, &mut total.lo, &part.hi, &part.lo));
        }
        total
    }

    pub fn side(&self) -> usize {
        self.side
    }

    #[inline(always)]
    pub(super) fn get(&self, i: usize, j: usize) -> Double {
        let at = i.min(j) * self.stride + i.max(j);
        Double { hi: self.hi[at], lo: self.lo[at] }
    }

    /// Adds `length` observations; `fill(variable, values, scratch)` supplies one variable's.
    fn add_block(
        &mut self,
        length: usize,
        panels: &mut Vec<Row>,
        fill: impl Fn(usize, &mut [f64], &mut Vec<f64>),
    ) {
        let (side, stride) = (self.side, self.stride);
        // Each panel ends with a row that holds its variables' lengths.
        panels.resize(stride / PANEL * (length + 1), Row::default());
        let (mut values, mut scratch) = (vec![0.0; PANEL * length], Vec::new());
        for (first, panel) in (0..).step_by(PANEL).zip(panels.chunks_exact_mut(length + 1)) {
            for (variable, values) in (first..).zip(values.chunks_exact_mut(length)) {
                if variable < side { fill(variable, values, &mut scratch) } else { values.fill(0.0) }
            }
            simd!({
                let columns: [&[f64]; PANEL] = std::array::from_fn(|v| &values[v * length..][..length]);
                for (i, row) in panel[..length].iter_mut().enumerate() {
                    for v in 0..PANEL {
                        row.0[v] = columns[v][i];
                    }
                }
            });
            for (v, values) in values.chunks_exact(length).enumerate() {
                panel[length].0[v] = super::dot(values, values).sqrt();
            }
        }
        let band = |(index, (hi, lo)): (usize, (&mut [f64], &mut [f64]))| {
            Arch::new().dispatch(Band { panels, length, index, hi, lo });
        };
        let size = PANEL * stride;
        if side < 512 {
            self.hi.chunks_mut(size).zip(self.lo.chunks_mut(size)).enumerate().for_each(band);
        } else {
            self.hi.par_chunks_mut(size).zip(self.lo.par_chunks_mut(size)).enumerate().for_each(band);
        }
    }
}

#[inline(always)]
fn accumulate(hi: &mut [f64], lo: &mut [f64], more_hi: &[f64], more_lo: &[f64]) {
    for ((hi, lo), (&more_hi, &more_lo)) in hi.iter_mut().zip(lo).zip(more_hi.iter().zip(more_lo)) {
        let sum = Double { hi: *hi, lo: *lo } + Double::sum(more_hi, more_lo);
        (*hi, *lo) = (sum.hi, sum.lo);
    }
}

/// The products of one panel with itself and every later one.
struct Band<'a> {
    panels: &'a [Row],
    length: usize,
    index: usize,
    hi: &'a mut [f64],
    lo: &'a mut [f64],
}

impl WithSimd for Band<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let stride = self.hi.len() / PANEL;
        let panel = |index: usize| &self.panels[index * (self.length + 1)..][..self.length + 1];
        for other in self.index..stride / PANEL {
            // As many sums at once as there are registers for.
            let (hi, lo) = match S::REGISTER_COUNT >= 32 {
                true => tile::<S, 8>(simd, panel(self.index), panel(other)),
                false => tile::<S, 4>(simd, panel(self.index), panel(other)),
            };
            for i in 0..PANEL {
                let at = i * stride + other * PANEL;
                accumulate(&mut self.hi[at..][..PANEL], &mut self.lo[at..][..PANEL], &hi[i].0, &lo[i].0);
            }
        }
    }
}

#[inline(always)]
fn tile<S: Simd, const SUMS: usize>(simd: S, a: &[Row], b: &[Row]) -> ([Row; PANEL], [Row; PANEL]) {
    let (mut hi, mut lo) = ([Row::default(); PANEL], [Row::default(); PANEL]);
    let length = a.len() - 1;
    for part in 0..PANEL / S::F64_LANES {
        let load = |row: &Row| bytemuck::cast_slice::<f64, S::f64s>(&row.0)[part];
        for first in (0..PANEL).step_by(SUMS) {
            // σ = 4‖a‖‖b‖ keeps every partial sum within a factor of two of the last.
            let start =
                |i: usize| simd.mul_f64s(simd.splat_f64s(4.0 * a[length].0[first + i]), load(&b[length]));
            let (mut sums, mut errors) = ([simd.splat_f64s(0.0); SUMS], [simd.splat_f64s(0.0); SUMS]);
            for i in 0..SUMS {
                sums[i] = start(i);
            }
            for (a, b) in a[..length].iter().zip(b) {
                let b = load(b);
                for i in 0..SUMS {
                    let a = simd.splat_f64s(a.0[first + i]);
                    let next = simd.mul_add_f64s(a, b, sums[i]);
                    let lost = simd.mul_add_f64s(a, b, simd.sub_f64s(sums[i], next));
                    (sums[i], errors[i]) = (next, simd.add_f64s(errors[i], lost));
                }
            }
            for i in 0..SUMS {
                bytemuck::cast_slice_mut(&mut hi[first + i].0)[part] = simd.sub_f64s(sums[i], start(i));
                bytemuck::cast_slice_mut(&mut lo[first + i].0)[part] = errors[i];
            }
        }
    }
    (hi, lo)
}
