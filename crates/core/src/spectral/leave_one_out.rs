//! Leave-one-out residuals, sixteen at a time: those of one row in sixteen replications, or of
//! sixteen rows in one data set.
//!
//! A row's residual under ridge is (e + Σuⱼcⱼ(1−fⱼ))/(1 − h + Σuⱼ²(1−fⱼ)), where e and h are its
//! residual and leverage under least squares.

use super::lanes::{Pack, Real};
use super::search::LIMIT;
use super::spectrum::Spectrum;
use super::validator::Candidates;

/// The pairs of packs that stay in the first-level cache while every candidate passes over them.
const CACHED_TERMS: usize = 80;

/// Some rows, prepared for any number of candidates.
#[derive(Default)]
pub struct LeaveOneOut {
    /// For each row, (e, 1 − h) and then each (uⱼcⱼ, uⱼ²).
    terms: Vec<(Pack, Pack)>,
    least_squares: Vec<Pack>,
}

impl LeaveOneOut {
    /// Forgets the rows, and keeps the memory.
    pub fn clear(&mut self) {
        self.terms.clear();
        self.least_squares.clear();
    }

    /// Adds a row with the entries `u(j)` of U and the centred response `y`. `unshrunk` is 1 less
    /// the intercept's share of its leverage.
    #[inline(always)]
    pub fn push<T: Real>(
        &mut self,
        spectrum: &Spectrum<T>,
        u: impl Fn(usize) -> Pack,
        y: Pack,
        unshrunk: Pack,
    ) {
        let (first, mut fitted, mut leverage) = (self.terms.len(), Pack::ZERO, Pack::ZERO);
        self.terms.push(Default::default());
        for (j, c) in spectrum.projections().iter().enumerate() {
            let u = u(j);
            let term = (u * c.widened(), u * u);
            (fitted, leverage) = (fitted + term.0, leverage + term.1);
            self.terms.push(term);
        }
        // Both are exactly 0 where the row is fitted exactly, so that the ratio has its proper limit as k → 0.
        let floor = Pack::splat(if spectrum.ols_df() == 0 { f64::INFINITY } else { 1e-11 });
        let (residual, slack) =
            (spectrum.ols_rss().widened().if_positive(y - fitted, Pack::ZERO), -leverage + unshrunk);
        self.terms[first] =
            (slack.if_below(floor, Pack::ZERO, residual), slack.if_below(floor, Pack::ZERO, slack));
    }

    /// Adds each candidate's squared residuals to its place in `sums`.
    #[inline(always)]
    pub fn add_squares<T: Real>(
        &mut self,
        spectrum: &Spectrum<T>,
        candidates: &Candidates<T>,
        sums: &mut [Pack],
    ) {
        let rank = spectrum.rank();
        if self.least_squares.is_empty() {
            // Least squares as the limit of ridge, which stays defined where a row has leverage 1.
            let k = spectrum.extremes().map_or(T::ONE, |(smallest, _)| smallest / LIMIT);
            let limit: Vec<T> = spectrum.eigenvalues().iter().map(|&lambda| k / (lambda + k)).collect();
            for terms in self.terms.chunks_exact(rank + 1) {
                let (residual, slack) = accumulate(terms[0], &terms[1..], &limit);
                self.least_squares.push(residual / slack);
            }
        }
        if T::LANES == 1 && rank >= CACHED_TERMS {
            return self.add_squares_by_band(rank, candidates, sums);
        }
        let tile = (CACHED_TERMS / (rank + 1)).max(1);
        for (rows, least_squares) in self.terms.chunks(tile * (rank + 1)).zip(self.least_squares.chunks(tile))
        {
            for (i, sum) in sums.iter_mut().enumerate() {
                let (complements, weight) =
                    (&candidates.complements[i * rank..][..rank], candidates.weights[i].widened());
                for (row, &least_squares) in least_squares.iter().enumerate() {
                    let terms = &rows[row * (rank + 1)..][..=rank];
                    *sum += blended(accumulate(terms[0], &terms[1..], complements), weight, least_squares)
                        .squared();
                }
            }
        }
    }

    /// The same sums where one row's terms outgrow the cache: every candidate takes a band of them at a time.
    #[inline(always)]
    fn add_squares_by_band<T: Real>(&self, rank: usize, candidates: &Candidates<T>, sums: &mut [Pack]) {
        for (terms, &least_squares) in self.terms.chunks_exact(rank + 1).zip(&self.least_squares) {
            let mut partial = vec![terms[0]; sums.len()];
            for (first, band) in (0..).step_by(CACHED_TERMS).zip(terms[1..].chunks(CACHED_TERMS)) {
                for (i, partial) in partial.iter_mut().enumerate() {
                    *partial = accumulate(*partial, band, &candidates.complements[i * rank + first..]);
                }
            }
            for ((sum, partial), weight) in sums.iter_mut().zip(partial).zip(&candidates.weights) {
                *sum += blended(partial, weight.widened(), least_squares).squared();
            }
        }
    }
}

/// The residual of a weighted mean of a smoother and least squares.
#[inline(always)]
fn blended((residual, slack): (Pack, Pack), weight: Pack, least_squares: Pack) -> Pack {
    weight * (residual / slack) + (Pack::ONE - weight) * least_squares
}

#[inline(always)]
fn accumulate<T: Real>(
    (mut residual, mut slack): (Pack, Pack),
    terms: &[(Pack, Pack)],
    complements: &[T],
) -> (Pack, Pack) {
    for (&(fitted, leverage), complement) in terms.iter().zip(complements) {
        residual = fitted.mul_add(complement.widened(), residual);
        slack = leverage.mul_add(complement.widened(), slack);
    }
    (residual, slack)
}
