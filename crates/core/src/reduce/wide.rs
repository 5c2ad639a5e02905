//! The spectrum of data with more predictors than rows, through ZZ'.

use faer::Mat;

use super::cholesky::RESOLUTION;
use super::linalg::{self, Svd, apply};
use super::{Cholesky, CrossProducts, Decomposition, Gram, Standardized, dot, subtract_multiple};
use crate::Error;
use crate::spectral::{Real, Spectrum};

impl Decomposition {
    /// The largest λ₁/λ at which an eigenvalue of a working-precision Gram matrix is used.
    /// It then has eleven correct digits or more.
    pub const GRAM_CONDITION: f64 = 1e5;

    pub fn of_wide(z: &Standardized<'_>) -> Result<Self, Error> {
        let (values, vectors) = linalg::eigen(Gram::of_rows(z).lower().as_ref())?;
        let rank = z.total_df();
        let noise = z.rounding();
        if values[rank - 1] > (values[0] / Self::GRAM_CONDITION).max(noise.squared()) {
            let d: Vec<f64> = values[..rank].iter().map(|value| value.sqrt()).collect();
            let u = vectors.subcols(0, rank).to_owned();
            return Ok(Self::with_u(Self::project(z, &u, &d), u));
        }

        let products = CrossProducts::of_rows(z);
        let mut cholesky = Cholesky::new(&products);
        let floor = RESOLUTION * (0..z.rows()).map(|i| cholesky.length(i)).fold(0.0, f64::max);
        cholesky.eliminate_largest(z.rows(), rank, |_| floor);
        let Svd { d, v: u, .. } = linalg::svd(cholesky.rounded().as_ref())?;
        let rank = d.iter().take_while(|&&value| value > noise.max(RESOLUTION * d[0])).count();
        let (d, u) = (&d[..rank], u.subcols(0, rank).to_owned());
        Ok(Self::with_u(Self::project(z, &u, d), u))
    }

    /// The spectrum of y on these left singular vectors.
    pub fn project(z: &Standardized<'_>, u: &Mat<f64>, d: &[f64]) -> Spectrum {
        let mut residuals = z.centred_response(0..z.rows());
        let projections = apply(u.transpose(), &residuals);
        subtract_multiple(&mut residuals, 1.0, &apply(u.as_ref(), &projections));
        let rss = dot(&residuals, &residuals);
        let mut spectrum = Spectrum::new(z.rows(), z.intercept, z.width(), d.len());
        spectrum.set(d, &projections, if rss > RESOLUTION.squared() * z.tss() { rss } else { 0.0 });
        spectrum
    }
}
