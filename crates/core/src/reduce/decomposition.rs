//! A spectrum together with the vectors that lead back to rows and columns.

use std::ops::Range;
use std::sync::OnceLock;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use super::linalg::{self, Svd, apply, product, scale_columns};
use super::{Factor, Standardized};
use crate::Error;
use crate::regression::once;
use crate::spectral::Spectrum;

/// Z = UDV'. Tall data keeps V, and wide data keeps U; the other comes from Z on demand.
pub(crate) struct Decomposition {
    pub spectrum: Spectrum,
    u: Option<Mat<f64>>,
    v: OnceLock<Mat<f64>>,
}

impl Decomposition {
    pub fn with_v(spectrum: Spectrum, v: Mat<f64>) -> Self {
        Self { spectrum, u: None, v: v.into() }
    }

    pub fn with_u(spectrum: Spectrum, u: Mat<f64>) -> Self {
        Self { spectrum, u: Some(u), v: OnceLock::new() }
    }

    pub fn of_factor(factor: &Factor, rows: usize, intercept: bool) -> Result<Self, Error> {
        let Svd { u, d, v } = linalg::svd(factor.r.as_ref())?;
        let projections = apply(u.transpose(), &factor.projections);
        // Unscaled columns of very different sizes can push a singular value out of range.
        let rank = d.iter().take_while(|&&value| value > d[0] * 1e-60).count();
        let rss = factor.rss + super::dot(&projections[rank..], &projections[rank..]);
        let predictors = factor.columns.iter().filter(|column| column.length > 0.0).count();
        let mut spectrum = Spectrum::new(rows, intercept, predictors, rank);
        spectrum.set(&d, &projections, rss);
        Ok(Self::with_v(spectrum, v.subcols(0, rank).to_owned()))
    }

    /// V.
    pub fn loadings(&self, z: &Standardized<'_>) -> MatRef<'_, f64> {
        let from_rows = || {
            let (rank, u) = (self.spectrum.rank(), self.u.as_ref().expect("one of U and V is kept"));
            let mut v = self.rotate_by_rows(z, u, Mat::identity(rank, rank).as_ref());
            // A column of Z'UD⁻¹ leans towards the earlier ones by ε·d₁/d, which matters where
            // their d is far larger. Taking them out changes Z by no more than ε·d₁.
            let mut start = self.end_of_tier(0);
            while start < rank {
                let end = self.end_of_tier(start);
                let (earlier, tier) = v.subcols_mut(0, end).split_at_col_mut(start);
                let overlaps = product(earlier.as_ref().transpose(), tier.as_ref());
                matmul(tier, Accum::Add, earlier, overlaps, -1.0, Par::Seq);
                start = end;
            }
            v
        };
        once(&self.v, from_rows).as_ref()
    }

    /// V·`coordinates`.
    pub fn rotate(&self, z: &Standardized<'_>, coordinates: MatRef<'_, f64>) -> Mat<f64> {
        match self.stand_in_for_v() {
            Some(u) => self.rotate_by_rows(z, u, coordinates),
            None => product(self.loadings(z), coordinates),
        }
    }

    /// `rows`·V, for rows that are centred and scaled as Z's are.
    pub fn scores(&self, z: &Standardized<'_>, rows: MatRef<'_, f64>) -> Mat<f64> {
        let d = self.spectrum.singular_values();
        match self.stand_in_for_v() {
            Some(u) => {
                scale_columns(product(z.overlaps(rows).as_ref(), u.as_ref()).as_ref(), |j| d[j].recip())
            }
            None => product(rows, self.loadings(z)),
        }
    }

    /// U, if it is kept and Z'UD⁻¹ is as good as V.
    fn stand_in_for_v(&self) -> Option<&Mat<f64>> {
        self.u.as_ref().filter(|_| self.end_of_tier(0) == self.spectrum.rank())
    }

    /// Z'UD⁻¹·`coordinates`.
    fn rotate_by_rows(&self, z: &Standardized<'_>, u: &Mat<f64>, coordinates: MatRef<'_, f64>) -> Mat<f64> {
        let d = self.spectrum.singular_values();
        let weights = scale_columns(coordinates.transpose(), |j| d[j].recip());
        z.transpose_times_matrix(product(u.as_ref(), weights.transpose()).as_ref())
    }

    /// The end of the run of components from `start` that are well conditioned among themselves.
    fn end_of_tier(&self, start: usize) -> usize {
        let lambda = self.spectrum.eigenvalues();
        lambda.partition_point(|&value| value * Self::GRAM_CONDITION >= lambda[start])
    }

    /// As [`Standardized::fold_blocks`], on blocks of U's rows.
    pub fn fold_u(
        &self,
        z: &Standardized<'_>,
        visit: impl Fn(Range<usize>, &Mat<f64>, &mut Vec<f64>) + Sync,
    ) -> Vec<Vec<f64>> {
        if let Some(u) = &self.u {
            let mut results = Vec::new();
            visit(0..z.rows(), u, &mut results);
            return vec![results];
        }
        let d = self.spectrum.singular_values();
        let whiten = scale_columns(self.loadings(z), |j| d[j].recip());
        z.fold_blocks(|rows, block, results| visit(rows, &product(block, whiten.as_ref()), results))
    }
}
