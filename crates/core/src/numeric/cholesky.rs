//! Cholesky factorisation in twice the working precision, one chosen variable at a time.

use std::ops::Range;

use faer::Mat;
use pulp::{Arch, Simd, WithSimd, bytemuck};

use super::chunks::for_each_mut;
use super::double::Double;
use super::sums::CrossProducts;
use super::tiled::for_each_band;
use crate::simd;
use crate::spectral::{Pack, Real};

/// The share of a variable's length below which the arithmetic cannot tell a remainder from zero.
/// It also covers values that were written out with 15 significant digits.
pub(crate) const RESOLUTION: f64 = 1e-14;

/// The variables in a band.
pub(crate) const WIDTH: usize = Pack::LANES;

/// Sixteen neighbouring entries of a row of R.
#[derive(Clone, Copy)]
struct Strip {
    hi: Pack,
    lo: Pack,
}

/// Sixteen neighbouring columns of R. It stops growing once all of its variables are closed.
#[derive(Clone)]
struct Band {
    strips: Vec<Strip>,
    lengths: Pack,
    open: [bool; WIDTH],
    remainders: [Double; WIDTH],
    /// What the rows so far explain of its products with each variable of the band that is foreseen.
    foreseen: Vec<Strip>,
}

impl Band {
    /// σ for the products with a variable of this length, as the cross-product kernel has it.
    #[inline(always)]
    fn start(&self, length: f64) -> Strip {
        Strip { hi: self.lengths * (4.0 * length), lo: Pack::ZERO }
    }
}

/// The rows of R, where R'R is the part of the cross-products that the pivots explain.
pub(crate) struct Cholesky<'a> {
    products: &'a CrossProducts,
    bands: Vec<Band>,
    /// A band from which the next pivots will come, and the rows of R when that was said.
    foreseen: Option<(usize, usize)>,
    pub pivots: Vec<usize>,
}

impl<'a> Cholesky<'a> {
    pub fn new(products: &'a CrossProducts) -> Self {
        let side = products.side();
        let band = |first: usize| {
            let square =
                |i: usize| if first + i < side { products.get(first + i, first + i) } else { 0.0.into() };
            Band {
                strips: Vec::new(),
                lengths: Pack::from_fn(|i| square(i).hi.sqrt()),
                open: std::array::from_fn(|i| first + i < side),
                remainders: std::array::from_fn(square),
                foreseen: Vec::new(),
            }
        };
        Self {
            products,
            bands: (0..side).step_by(WIDTH).map(band).collect(),
            foreseen: None,
            pivots: Vec::new(),
        }
    }

    pub fn length(&self, variable: usize) -> f64 {
        self.bands[variable / WIDTH].lengths.0[variable % WIDTH]
    }

    /// The length of what the pivots so far leave of a variable.
    pub fn remainder(&self, variable: usize) -> f64 {
        self.bands[variable / WIDTH].remainders[variable % WIDTH].hi.max(0.0).sqrt()
    }

    #[inline(always)]
    pub fn get(&self, row: usize, variable: usize) -> Double {
        self.bands[variable / WIDTH].strips.get(row).map_or_else(Double::default, |strip| Double {
            hi: strip.hi.0[variable % WIDTH],
            lo: strip.lo.0[variable % WIDTH],
        })
    }

    /// These rows and columns of R in working precision, with each column times its `factor`.
    pub fn rounded(
        &self,
        rows: Range<usize>,
        variables: Range<usize>,
        factor: impl Fn(usize) -> f64 + Sync,
    ) -> Mat<f64> {
        let mut r = Mat::zeros(rows.len(), variables.len());
        for_each_band(r.as_mut(), 64 * rows.len(), &|first, mut band| {
            for (j, variable) in (variables.start + first..).take(band.ncols()).enumerate() {
                let (strips, factor) =
                    (self.bands[variable / WIDTH].strips.iter().skip(rows.start), factor(variable));
                let entries = band.as_mut().col_mut(j).iter_mut();
                entries.zip(strips).for_each(|(entry, strip)| *entry = strip.hi.0[variable % WIDTH] * factor);
            }
        });
        r
    }

    /// Treats a variable as wholly explained by the pivots so far.
    pub fn close(&mut self, variable: usize) {
        self.bands[variable / WIDTH].open[variable % WIDTH] = false;
    }

    /// Prepares for pivots from the band of this `variable`, so that R is read once for all sixteen.
    /// Every variable of the earlier bands must be closed.
    pub fn foresee(&mut self, variable: usize) {
        const TOGETHER: usize = 4;
        let (rows, own) = (self.pivots.len(), self.bands[variable / WIDTH].clone());
        let later = &mut self.bands[variable / WIDTH..];
        let work = later.len() * rows * WIDTH * WIDTH;
        for_each_mut(later, work, |_, band| {
            band.foreseen.clear();
            for first in (0..WIDTH).step_by(TOGETHER) {
                let sums: [Strip; TOGETHER] = std::array::from_fn(|i| band.start(own.lengths.0[first + i]));
                let weights = own.strips.iter().map(|strip| {
                    std::array::from_fn(|i| Double { hi: strip.hi.0[first + i], lo: strip.lo.0[first + i] })
                });
                band.foreseen.extend(Arch::new().dispatch(WeightedSums {
                    sums,
                    weights,
                    strips: &band.strips,
                }));
            }
        });
        self.foreseen = Some((variable / WIDTH, rows));
    }

    /// Adds the row of R that takes `pivot` out of every open variable.
    pub fn eliminate(&mut self, pivot: usize) {
        let (own, lane) = (pivot / WIDTH, pivot % WIDTH);
        let done = self.foreseen.filter(|&(band, _)| band == own).map_or(0, |(_, rows)| rows);
        let above: Vec<Double> = (done..self.pivots.len()).map(|row| self.get(row, pivot)).collect();
        let scale = Double::from(1.0) / self.bands[own].remainders[lane].sqrt();
        let (products, length, side) = (self.products, self.length(pivot), self.products.side());
        let work = self.bands.len() * WIDTH * (above.len() + WIDTH);
        for_each_mut(&mut self.bands, work, |index, band| {
            if !band.open.contains(&true) {
                return;
            }
            let start = band.start(length);
            let [explained] = Arch::new().dispatch(WeightedSums {
                sums: [if done > 0 { band.foreseen[lane] } else { start }],
                weights: above.iter().map(|&weight| [weight]),
                strips: &band.strips[done..],
            });
            simd!({
                let mut strip = Strip { hi: Pack::ZERO, lo: Pack::ZERO };
                for i in 0..WIDTH.min(side - index * WIDTH) {
                    Double { hi: strip.hi.0[i], lo: strip.lo.0[i] } = products.get(pivot, index * WIDTH + i);
                }
                for i in 0..WIDTH {
                    let left = Double { hi: strip.hi.0[i], lo: strip.lo.0[i] }
                        - Double::sum(explained.hi.0[i] - start.hi.0[i], explained.lo.0[i]);
                    let entry = if band.open[i] { left * scale } else { Double::default() };
                    (strip.hi.0[i], strip.lo.0[i]) = (entry.hi, entry.lo);
                    band.remainders[i] = band.remainders[i] - entry * entry;
                }
                band.strips.push(strip);
            });
        });
        self.close(pivot);
        self.pivots.push(pivot);
    }

    /// Eliminates up to `count` of the first `variables`, each time the one with most left
    /// relative to its `rounding`, and stops when nothing is left above that.
    pub fn eliminate_largest(&mut self, variables: usize, count: usize, rounding: impl Fn(usize) -> f64) {
        for _ in 0..count {
            let left = (0..variables)
                .filter(|&j| self.bands[j / WIDTH].open[j % WIDTH])
                .map(|j| (self.remainder(j) / rounding(j), j));
            match left.filter(|&(ratio, _)| ratio > 1.0).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, pivot)) => self.eliminate(pivot),
                None => return,
            }
        }
    }
}

/// Adds Σ weightᵢ·stripᵢ to each of `N` sums that began at σ, and what that rounds away to their `lo`.
struct WeightedSums<'a, W, const N: usize> {
    sums: [Strip; N],
    weights: W,
    strips: &'a [Strip],
}

impl<W: Iterator<Item = [Double; N]>, const N: usize> WithSimd for WeightedSums<'_, W, N> {
    type Output = [Strip; N];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [Strip; N] {
        let mut sums = self.sums;
        for (weights, strip) in self.weights.zip(self.strips) {
            let [hi, lo] =
                [&strip.hi.0, &strip.lo.0].map(|lanes| bytemuck::cast_slice::<f64, S::f64s>(lanes));
            for (sum, weight) in sums.iter_mut().zip(weights) {
                let (sums, errors) =
                    (bytemuck::cast_slice_mut(&mut sum.hi.0), bytemuck::cast_slice_mut(&mut sum.lo.0));
                let (large, small) = (simd.splat_f64s(weight.hi), simd.splat_f64s(weight.lo));
                for part in 0..WIDTH / S::F64_LANES {
                    let next = simd.mul_add_f64s(large, hi[part], sums[part]);
                    let lost = simd.mul_add_f64s(large, hi[part], simd.sub_f64s(sums[part], next));
                    let rest = simd.mul_add_f64s(small, hi[part], simd.mul_add_f64s(large, lo[part], lost));
                    (sums[part], errors[part]) = (next, simd.add_f64s(errors[part], rest));
                }
            }
        }
        sums
    }
}
