//! A data set and the reductions of it that fits share, each made when first needed.

use std::sync::OnceLock;

use faer::Mat;

use super::decomposition::Decomposition;
use super::factor::Factor;
use crate::error::Error;
use crate::moments::Moments;
use crate::numeric::chunks::{once, try_once};
use crate::numeric::linalg::column;
use crate::numeric::sums::Gram;
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::numeric::vectors::dot;
use crate::rows::{Column, Convention, Rows, Scales, Standardized, check_swamping, summarise};

/// Predictors from which the eigenvalues of a Gram matrix cost much less than the exact route.
const GRAM_FROM: usize = 24;

/// What a data set's fits are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The user reads their coefficients, so every digit counts.
    Result,
    /// Only their error on held-out rows is used, for which eight digits are plenty.
    Validation,
}

/// Rows, or only their moments.
pub(crate) struct Reduction<'a> {
    pub scales: Scales,
    pub purpose: Purpose,
    rows: Option<Rows<'a>>,
    moments: OnceLock<Moments>,
    products: OnceLock<Gram>,
    factor: OnceLock<Factor>,
    decomposition: OnceLock<Decomposition>,
    rough: OnceLock<Option<Decomposition>>,
}

impl<'a> Reduction<'a> {
    pub fn of_rows(rows: Rows<'a>, convention: Convention, purpose: Purpose) -> Result<Self, Error> {
        Scales::check_shape(rows.count(), rows.x().ncols())?;
        let (columns, responses) = summarise(&rows, convention.intercept)?;
        let scales = Scales::new(convention, (rows.count(), rows.total_weight()), columns, responses)?;
        if purpose == Purpose::Result {
            check_swamping(&rows, &scales)?;
        }
        Ok(Self::new(scales, purpose, Some(rows), OnceLock::new()))
    }

    /// Of moments whose last variable is the one response. `constants` are the predictors that they lack.
    pub fn of_moments(
        moments: Moments,
        constants: &[Column],
        convention: Convention,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        Scales::check_shape(moments.rows, moments.variables.len() - 2 + constants.len())?;
        let (scales, moments) = moments.summarised(convention, constants, 1)?;
        Ok(Self::new(scales, purpose, None, moments.into()))
    }

    fn new(scales: Scales, purpose: Purpose, rows: Option<Rows<'a>>, moments: OnceLock<Moments>) -> Self {
        let (products, factor, decomposition, rough) = Default::default();
        Self { scales, purpose, rows, moments, products, factor, decomposition, rough }
    }

    pub fn rows(&self) -> Result<&Rows<'a>, Error> {
        self.rows.as_ref().ok_or(Error::NeedsRows)
    }

    pub fn is_weighted(&self) -> bool {
        self.rows.as_ref().is_some_and(|rows| rows.weights().is_some())
    }

    pub fn z(&self) -> Result<Standardized<'_, 'a>, Error> {
        Ok(Standardized { rows: self.rows()?, scales: &self.scales })
    }

    /// Offers the moments of all the rows, which a caller got by adding those of their parts.
    pub fn offer_moments(&self, moments: impl FnOnce() -> Moments) {
        if self.scales.responses.len() == 1 {
            once(&self.moments, moments);
        }
    }

    /// Offers the same in working precision.
    pub fn offer_products(&self, products: impl FnOnce() -> Gram) {
        if self.scales.responses.len() == 1 {
            once(&self.products, products);
        }
    }

    /// The cross-products of Z's columns and then of the responses, in working precision.
    pub fn column_products(&self) -> &Gram {
        once(&self.products, || match self.z() {
            // Exact sums are not centred, so they skip zeros.
            Ok(z) if self.moments.get().is_none() && !self.scales.is_mostly_zero() => z.column_products(),
            _ => self.moments().column_products(&self.scales),
        })
    }

    /// Z'y.
    pub fn response_products(&self, response: usize) -> Vec<f64> {
        let (products, p) = (self.column_products(), self.scales.width());
        products.lower().row(p + response).iter().take(p).copied().collect()
    }

    /// Least squares' residual variance to a few digits, which tells a search how well any model can do.
    pub fn noise_variance(&self, response: usize) -> Option<f64> {
        let (scales, p) = (&self.scales, self.scales.width());
        let df = scales.total_df().checked_sub(p).filter(|&df| df > 0)?;
        let (mut gram, moments) = (self.column_products().leading(p), self.response_products(response));
        gram.lower_mut()
            .diagonal_mut()
            .column_vector_mut()
            .iter_mut()
            .for_each(|entry| *entry *= 1.0 + 1e-12);
        let mut slopes = column(&moments).to_owned();
        solve_cholesky(cholesky(gram.lower_mut())?, slopes.as_mut());
        Some((scales.tss(response) - dot(slopes.col_as_slice(0), &moments)).max(0.0) / df as f64)
    }

    pub fn factor(&self) -> Result<&Factor, Error> {
        if self.scales.is_wide() {
            return Err(Error::Wide { rows: self.scales.rows, predictors: self.scales.width() });
        }
        Ok(once(&self.factor, || Factor::new(self.moments(), &self.scales)))
    }

    pub fn decomposition(&self) -> Result<&Decomposition, Error> {
        try_once(&self.decomposition, || {
            if self.scales.is_wide() {
                return Decomposition::of_wide(self.z()?);
            } else if self.purpose == Purpose::Validation
                && self.scales.width() >= GRAM_FROM
                && let Some(decomposition) = Decomposition::of_gram(self.column_products(), &self.scales)?
            {
                return Ok(decomposition);
            }
            Decomposition::of_factor(self.factor()?, &self.scales)
        })
    }

    /// The decomposition to eight digits, which is enough to tune on, if that is much quicker to get.
    pub fn rough_decomposition(&self) -> Result<Option<&Decomposition>, Error> {
        if self.purpose == Purpose::Validation || self.scales.is_wide() || self.has_spectrum() {
            return Ok(None);
        }
        try_once(&self.rough, || Decomposition::of_gram(self.column_products(), &self.scales))
            .map(Option::as_ref)
    }

    /// The matrix whose column j turns a coefficient on component j into slopes in the caller's units.
    pub fn loadings(&self) -> Result<Mat<f64>, Error> {
        let v = self.decomposition()?.loadings(self.z().ok());
        let mut loadings = Mat::zeros(self.scales.predictors(), v.ncols());
        for k in 0..v.ncols() {
            for (j, column) in self.scales.columns.iter().enumerate() {
                loadings[(column.index, k)] = v[(j, k)] * column.scale;
            }
        }
        Ok(loadings)
    }

    pub fn rank(&self) -> Result<usize, Error> {
        match self.decomposition.get() {
            Some(decomposition) if self.factor.get().is_none() => Ok(decomposition.rank()),
            _ if self.scales.is_wide() => Ok(self.decomposition()?.rank()),
            _ if self.factor.get().is_none() && self.is_plainly_of_full_rank() => Ok(self.scales.width()),
            _ => Ok(self.factor()?.kept.len()),
        }
    }

    /// Whether the costly part of the full route is done.
    pub fn has_spectrum(&self) -> bool {
        self.decomposition.get().is_some()
    }

    pub(super) fn has_moments(&self) -> bool {
        self.moments.get().is_some()
    }

    /// A hash that tells these data from others.
    pub fn fingerprint(&self, response: usize) -> u64 {
        self.scales.fingerprint(response) ^ self.rows.as_ref().map_or(0, |rows| rows.fingerprint(response))
    }

    fn moments(&self) -> &Moments {
        once(&self.moments, || {
            let rows = self.rows.as_ref().expect("a reduction has rows or moments");
            Moments::of(rows, self.scales.columns.iter().chain(&self.scales.responses))
        })
    }

    /// Whether a Gram matrix that is at hand shows every eigenvalue to be far above rounding.
    fn is_plainly_of_full_rank(&self) -> bool {
        self.products.get().is_some() && {
            let mut gram = self.column_products().leading(self.scales.width());
            let mut gram = gram.lower_mut();
            let doubt =
                1e-10 * gram.as_ref().diagonal().column_vector().sum() + 1e6 * self.scales.rounding().powi(2);
            (0..gram.nrows()).for_each(|j| gram[(j, j)] -= doubt);
            cholesky(gram).is_some()
        }
    }
}
