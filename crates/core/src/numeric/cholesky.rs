//! Cholesky factorisation in twice the working precision, one chosen variable at a time.

use std::ops::Range;

use faer::Mat;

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
            simd!(for first in (0..WIDTH).step_by(TOGETHER) {
                let mut sums = [band.start(0.0); TOGETHER];
                for i in 0..TOGETHER {
                    sums[i] = band.start(own.lengths.0[first + i]);
                }
                for (weights, strip) in own.strips.iter().zip(&band.strips) {
                    for i in 0..TOGETHER {
                        let lane = (first + i) % WIDTH;
                        sums[i].add(Double { hi: weights.hi.0[lane], lo: weights.lo.0[lane] }, strip);
                    }
                }
                band.foreseen.extend(sums);
            });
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
            simd!({
                let start = band.start(length);
                let mut explained = if done > 0 { band.foreseen[lane] } else { start };
                for (&weight, strip) in above.iter().zip(&band.strips[done..]) {
                    explained.add(weight, strip);
                }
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

impl Strip {
    /// Adds `weight`·`strip` to a sum that began at σ, and what that rounds away to `lo`.
    #[inline(always)]
    fn add(&mut self, weight: Double, strip: &Self) {
        #[inline(always)]
        fn fused(a: f64, b: Pack, c: Pack) -> Pack {
            Pack::from_fn(
                #[inline(always)]
                |i| a.mul_add(b.0[i], c.0[i]),
            )
        }
        let next = fused(weight.hi, strip.hi, self.hi);
        let lost = fused(weight.hi, strip.hi, self.hi - next);
        self.lo += fused(weight.lo, strip.hi, fused(weight.hi, strip.lo, lost));
        self.hi = next;
    }
}
