//! A spectrum together with the vectors that lead back to rows and columns.

use std::sync::OnceLock;

use faer::{Mat, MatRef};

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
    /// Whether V·x may be computed as Z'UD⁻¹x, which needs a small condition number.
    v_from_rows: bool,
}

impl Decomposition {
    pub fn with_v(spectrum: Spectrum, u: Option<Mat<f64>>, v: Mat<f64>) -> Self {
        Self { spectrum, u, v: v.into(), v_from_rows: false }
    }

    pub fn with_u(spectrum: Spectrum, u: Mat<f64>) -> Self {
        Self { spectrum, u: Some(u), v: OnceLock::new(), v_from_rows: true }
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
        Ok(Self::with_v(spectrum, None, v.subcols(0, rank).to_owned()))
    }

    /// V.
    pub fn loadings(&self, z: &Standardized<'_>) -> MatRef<'_, f64> {
        let rank = self.spectrum.rank();
        once(&self.v, || self.rotate(z, Mat::identity(rank, rank).as_ref())).as_ref()
    }

    /// V·`coordinates`.
    pub fn rotate(&self, z: &Standardized<'_>, coordinates: MatRef<'_, f64>) -> Mat<f64> {
        match &self.u {
            Some(u) if self.v_from_rows => {
                let d = self.spectrum.singular_values();
                let weights = scale_columns(coordinates.transpose(), |j| d[j].recip());
                z.transpose_times_matrix(product(u.as_ref(), weights.transpose()).as_ref())
            }
            _ => product(self.loadings(z), coordinates),
        }
    }

    /// Calls `visit(rows, u)` on blocks of U's rows, and returns the results in order.
    pub fn map_u<R: Send>(
        &self,
        z: &Standardized<'_>,
        visit: impl Fn(std::ops::Range<usize>, &Mat<f64>) -> R + Sync,
    ) -> Vec<R> {
        if let Some(u) = &self.u {
            return vec![visit(0..z.rows(), u)];
        }
        let d = self.spectrum.singular_values();
        let whiten = scale_columns(self.loadings(z), |j| d[j].recip());
        z.map_blocks(|rows, block| visit(rows, &product(block, whiten.as_ref())))
    }
}
