//! Cholesky factorisation in twice the working precision, one chosen variable at a time.

use faer::Mat;

use super::double::Double;
use super::sums::CrossProducts;
use crate::simd;
use crate::spectral::{Pack, Real};

/// The share of a variable's length below which the arithmetic cannot tell a remainder from zero.
/// It also covers values that were written out with 15 significant digits.
pub(crate) const RESOLUTION: f64 = 1e-14;

const WIDTH: usize = Pack::LANES;

/// Sixteen neighbouring entries of a row of R.
#[derive(Clone, Copy)]
struct Strip {
    hi: Pack,
    lo: Pack,
}

/// The rows of R, where R'R is the part of the cross-products that the pivots explain.
pub(crate) struct Cholesky<'a> {
    products: &'a CrossProducts,
    /// R by bands of columns. A band stops growing once all of its variables are closed.
    bands: Vec<Vec<Strip>>,
    open: Vec<bool>,
    remainders: Vec<Double>,
    pub pivots: Vec<usize>,
}

impl<'a> Cholesky<'a> {
    pub fn new(products: &'a CrossProducts) -> Self {
        let side = products.side();
        Self {
            products,
            bands: vec![Vec::new(); side.div_ceil(WIDTH)],
            open: vec![true; side],
            remainders: (0..side).map(|j| products.get(j, j)).collect(),
            pivots: Vec::new(),
        }
    }

    pub fn length(&self, variable: usize) -> f64 {
        self.products.get(variable, variable).hi.sqrt()
    }

    /// The length of what the pivots so far leave of a variable.
    pub fn remainder(&self, variable: usize) -> f64 {
        self.remainders[variable].hi.max(0.0).sqrt()
    }

    #[inline(always)]
    pub fn get(&self, row: usize, variable: usize) -> Double {
        self.bands[variable / WIDTH].get(row).map_or_else(Double::default, |strip| Double {
            hi: strip.hi.0[variable % WIDTH],
            lo: strip.lo.0[variable % WIDTH],
        })
    }

    /// R in working precision.
    pub fn rounded(&self) -> Mat<f64> {
        Mat::from_fn(self.pivots.len(), self.open.len(), |row, variable| self.get(row, variable).hi)
    }

    /// Treats a variable as wholly explained by the pivots so far.
    pub fn close(&mut self, variable: usize) {
        self.open[variable] = false;
    }

    /// Adds the row of R that takes `pivot` out of every open variable.
    pub fn eliminate(&mut self, pivot: usize) {
        let above: Vec<Double> = (0..self.pivots.len()).map(|row| self.get(row, pivot)).collect();
        let scale = Double::from(1.0) / self.remainders[pivot].sqrt();
        let (products, pivot_length) = (self.products, self.length(pivot));
        let bands = self.bands.iter_mut().zip(self.open.chunks(WIDTH).zip(self.remainders.chunks_mut(WIDTH)));
        simd!(for (first, (band, (open, remainders))) in (0..).step_by(WIDTH).zip(bands) {
            if !open.contains(&true) {
                continue;
            }
            let (mut lengths, mut strip) = (Pack::ZERO, Strip { hi: Pack::ZERO, lo: Pack::ZERO });
            for i in 0..open.len() {
                let product = products.get(pivot, first + i);
                (strip.hi.0[i], strip.lo.0[i]) = (product.hi, product.lo);
                lengths.0[i] = products.get(first + i, first + i).hi;
            }
            let explained = weighted_sum(&above, band, lengths.sqrt() * (4.0 * pivot_length));
            for i in 0..open.len() {
                let left = Double { hi: strip.hi.0[i], lo: strip.lo.0[i] }
                    - Double::sum(explained.hi.0[i], explained.lo.0[i]);
                let entry = if open[i] { left * scale } else { Double::default() };
                (strip.hi.0[i], strip.lo.0[i]) = (entry.hi, entry.lo);
                remainders[i] = remainders[i] - entry * entry;
            }
            band.push(strip);
        });
        self.open[pivot] = false;
        self.pivots.push(pivot);
    }

    /// Eliminates up to `count` of the first `variables`, each time the one with most left
    /// relative to its `rounding`, and stops when nothing is left above that.
    pub fn eliminate_largest(&mut self, variables: usize, count: usize, rounding: impl Fn(usize) -> f64) {
        for _ in 0..count {
            let left = (0..variables).filter(|&j| self.open[j]).map(|j| (self.remainder(j) / rounding(j), j));
            match left.filter(|&(ratio, _)| ratio > 1.0).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, pivot)) => self.eliminate(pivot),
                None => return,
            }
        }
    }
}

/// Σ weightᵢ·stripᵢ, summed from `start` as the cross-products are.
#[inline(always)]
fn weighted_sum(weights: &[Double], strips: &[Strip], start: Pack) -> Strip {
    let fused = |a: f64, b: Pack, c: Pack| {
        Pack::from_fn(
            #[inline(always)]
            |i| a.mul_add(b.0[i], c.0[i]),
        )
    };
    let (mut sum, mut error) = (start, Pack::ZERO);
    for (weight, strip) in weights.iter().zip(strips) {
        let next = fused(weight.hi, strip.hi, sum);
        let lost = fused(weight.hi, strip.hi, sum - next);
        error += fused(weight.lo, strip.hi, fused(weight.hi, strip.lo, lost));
        sum = next;
    }
    Strip { hi: sum - start, lo: error }
}
