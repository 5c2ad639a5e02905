//! A spectrum together with the vectors that lead back to rows and columns.

use std::ops::Range;
use std::sync::OnceLock;

use faer::{Accum, Mat, MatRef};

use super::factor::Factor;
use super::solution::{Route, Solution};
use crate::error::Error;
use crate::numeric::cholesky::{Cholesky, RESOLUTION};
use crate::numeric::chunks::once;
use crate::numeric::linalg::{self, Svd, apply, product, scale_columns, squares};
use crate::numeric::sums::Gram;
use crate::numeric::tiled::multiply;
use crate::numeric::vectors::{dot, subtract_multiple};
use crate::rows::{Scales, Standardized};
use crate::spectral::{Filter, Real, Spectrum};

/// Z = UDV'. Tall data keep V, and wide data keep U; the other comes from Z on demand. So a method
/// that takes an optional Z needs it only for wide data, which always have their rows.
pub(crate) struct Decomposition {
    /// One for each response.
    pub spectra: Vec<Spectrum>,
    u: Option<Mat<f64>>,
    v: OnceLock<Mat<f64>>,
}

impl Decomposition {
    /// The largest λ₁/λ at which an eigenvalue of a working-precision Gram matrix is used in a
    /// result. It then has eleven correct digits or more.
    pub const GRAM_CONDITION: f64 = 1e5;
    /// The same where eight digits will do.
    const VALIDATION_CONDITION: f64 = 1e8;

    pub fn with_v(spectra: Vec<Spectrum>, v: Mat<f64>) -> Self {
        Self { spectra, u: None, v: v.into() }
    }

    /// From left singular vectors, on which the responses are projected.
    pub fn with_u(z: Standardized<'_, '_>, d: &[f64], u: Mat<f64>) -> Self {
        let spectrum = |response: usize| {
            let mut residuals = z.response(response, 0..z.height());
            let projections = apply(u.transpose(), &residuals);
            subtract_multiple(&mut residuals, 1.0, &apply(u.as_ref(), &projections));
            let rss = dot(&residuals, &residuals);
            z.scales.spectrum(
                d,
                &projections,
                if rss > RESOLUTION.squared() * z.scales.tss(response) { rss } else { 0.0 },
            )
        };
        Self {
            spectra: (0..z.scales.responses.len()).map(spectrum).collect(),
            u: Some(u),
            v: OnceLock::new(),
        }
    }

    pub fn of_factor(factor: &Factor, scales: &Scales) -> Result<Self, Error> {
        let Svd { u, d, v } = linalg::svd(factor.r.as_ref())?;
        // Unscaled columns of very different sizes can push a singular value out of range.
        let rank = d.iter().take_while(|&&value| value > d[0] * 1e-60).count();
        let spectra = factor.responses.iter().map(|fit| {
            let projections = apply(u.transpose(), &fit.projections);
            scales.spectrum(
                &d[..rank],
                &projections,
                fit.rss + dot(&projections[rank..], &projections[rank..]),
            )
        });
        Ok(Self::with_v(spectra.collect(), v.subcols(0, rank).to_owned()))
    }

    /// From the cross-products of Z's columns and the responses, if that leaves eight digits.
    pub fn of_gram(products: &Gram, scales: &Scales) -> Result<Option<Self>, Error> {
        let (products, p) = (products.lower(), scales.width());
        let (values, v) = linalg::eigen(products.submatrix(0, 0, p, p))?;
        let d: Vec<f64> = values.iter().map(|value| value.sqrt()).collect();
        let spectrum = |response: usize| {
            let moments: Vec<f64> = products.row(p + response).iter().take(p).copied().collect();
            let c: Vec<f64> =
                apply(v.transpose(), &moments).iter().zip(&d).map(|(moment, d)| moment / d).collect();
            let (tss, rss) = (scales.tss(response), scales.tss(response) - dot(&c, &c));
            Self::leaves_eight_digits(&values, rss / tss, scales).then(|| scales.spectrum(&d, &c, rss))
        };
        let spectra: Option<Vec<_>> = (0..scales.responses.len()).map(spectrum).collect();
        Ok(spectra.map(|spectra| Self::with_v(spectra, v)))
    }

    /// Whether these falling eigenvalues of a Gram matrix, and the `unexplained` share of the response
    /// that follows from them, are well above its rounding.
    pub fn leaves_eight_digits(values: &[f64], unexplained: f64, scales: &Scales) -> bool {
        let (least, condition) = (values[values.len() - 1], values[0] / values[values.len() - 1]);
        least > 1e4 * scales.rounding().squared()
            && condition < Self::VALIDATION_CONDITION
            && unexplained > 1e-11 * condition
    }

    /// Of more predictors than rows, through ZZ'.
    pub fn of_wide(z: Standardized<'_, '_>) -> Result<Self, Error> {
        let (values, vectors) = linalg::eigen(z.row_products::<false>().lower())?;
        let (rank, noise) = (z.scales.total_df(), z.scales.rounding());
        if values[rank - 1] > (values[0] / Self::GRAM_CONDITION).max(noise.squared()) {
            let d: Vec<f64> = values[..rank].iter().map(|value| value.sqrt()).collect();
            return Ok(Self::with_u(z, &d, vectors.subcols(0, rank).to_owned()));
        }

        let products = z.row_products::<true>();
        let mut cholesky = Cholesky::new(&products);
        let floor = RESOLUTION * (0..z.height()).map(|i| cholesky.length(i)).fold(0.0, f64::max);
        cholesky.eliminate_largest(z.height(), rank, |_| floor);
        let Svd { d, v: u, .. } =
            linalg::svd(cholesky.rounded(0..cholesky.pivots.len(), 0..z.height(), |_| 1.0).as_ref())?;
        let rank = d.iter().take_while(|&&value| value > noise.max(RESOLUTION * d[0])).count();
        Ok(Self::with_u(z, &d[..rank], u.subcols(0, rank).to_owned()))
    }

    pub fn rank(&self) -> usize {
        self.spectra[0].rank()
    }

    /// The slopes V·diag(f)·α of each filter.
    pub fn solutions(
        &self,
        z: Option<Standardized<'_, '_>>,
        route: Route,
        response: usize,
        filters: &[Filter],
    ) -> Vec<Solution> {
        let spectrum = &self.spectra[response];
        let coordinates =
            Mat::from_fn(self.rank(), filters.len(), |j, i| filters[i].factors()[j] * spectrum.alpha()[j]);
        let slopes = match self.stand_in_for_v().zip(z) {
            Some((u, z)) => self.rotate_by_rows(z, u, coordinates.as_ref()),
            None => product(self.loadings(z), coordinates.as_ref()),
        };
        let solution =
            |(i, filter)| Solution::of_filter(route, slopes.col_as_slice(i).to_vec(), filter, spectrum);
        filters.iter().enumerate().map(solution).collect()
    }

    /// V.
    pub fn loadings(&self, z: Option<Standardized<'_, '_>>) -> MatRef<'_, f64> {
        let from_rows = || {
            let (rank, (u, z)) =
                (self.rank(), self.u.as_ref().zip(z).expect("either V is kept, or U and the rows"));
            let mut v = self.rotate_by_rows(z, u, Mat::identity(rank, rank).as_ref());
            // A column of Z'UD⁻¹ leans towards the earlier ones by ε·d₁/d, which matters where
            // their d is far larger. Taking them out changes Z by no more than ε·d₁.
            let mut start = self.end_of_tier(0);
            while start < rank {
                let end = self.end_of_tier(start);
                let (earlier, tier) = v.subcols_mut(0, end).split_at_col_mut(start);
                let overlaps = product(earlier.as_ref().transpose(), tier.as_ref());
                multiply(tier, Accum::Add, earlier.as_ref(), overlaps.as_ref(), -1.0);
                start = end;
            }
            v
        };
        once(&self.v, from_rows).as_ref()
    }

    /// `rows`·V, for rows that are centred and scaled as Z's are.
    pub fn scores(&self, z: Option<Standardized<'_, '_>>, rows: MatRef<'_, f64>) -> Mat<f64> {
        let d = self.spectra[0].singular_values();
        match self.stand_in_for_v().zip(z) {
            Some((u, z)) => {
                scale_columns(product(z.overlaps(rows).as_ref(), u.as_ref()).as_ref(), |j| d[j].recip())
            }
            None => product(rows, self.loadings(z)),
        }
    }

    /// As [`Standardized::fold_blocks`], on blocks of U's rows.
    pub fn fold_u(
        &self,
        z: Standardized<'_, '_>,
        visit: impl Fn(Range<usize>, &Mat<f64>, &mut Vec<f64>) + Sync,
    ) -> Vec<Vec<f64>> {
        if let Some(u) = &self.u {
            let mut results = Vec::new();
            visit(0..z.height(), u, &mut results);
            return vec![results];
        }
        let d = self.spectra[0].singular_values();
        let whiten = scale_columns(self.loadings(Some(z)), |j| d[j].recip());
        z.fold_blocks(|rows, block, results| visit(rows, &product(block, whiten.as_ref()), results))
    }

    /// Σfⱼuᵢⱼ² for each row.
    pub fn leverage(&self, z: Standardized<'_, '_>, factors: &[f64]) -> Vec<f64> {
        self.fold_u(z, |_, u, sums| sums.extend(apply(squares(u).as_ref(), factors))).concat()
    }

    /// Σvⱼₖ²/λₖ for each of Z's columns, on the correlation scale; ∞ for one that reaches outside the span of V.
    pub fn vifs(&self, z: Option<Standardized<'_, '_>>, scales: &Scales) -> Vec<f64> {
        let v2 = squares(&self.loadings(z).to_owned());
        let inverses: Vec<f64> = self.spectra[0].eigenvalues().iter().map(|lambda| lambda.recip()).collect();
        let inside = apply(v2.as_ref(), &vec![1.0; inverses.len()]);
        let vif = |(j, variance): (usize, f64)| match inside[j] > 1.0 - 1e-10 {
            true => variance * (scales.columns[j].length * scales.columns[j].scale).powi(2),
            false => f64::INFINITY,
        };
        apply(v2.as_ref(), &inverses).into_iter().enumerate().map(vif).collect()
    }

    /// U, if it is kept and Z'UD⁻¹ is as good as V.
    fn stand_in_for_v(&self) -> Option<&Mat<f64>> {
        self.u.as_ref().filter(|_| self.end_of_tier(0) == self.rank())
    }

    /// Z'UD⁻¹·`coordinates`.
    fn rotate_by_rows(
        &self,
        z: Standardized<'_, '_>,
        u: &Mat<f64>,
        coordinates: MatRef<'_, f64>,
    ) -> Mat<f64> {
        let d = self.spectra[0].singular_values();
        let divided = scale_columns(coordinates.transpose(), |j| d[j].recip());
        z.transpose_times_matrix(product(u.as_ref(), divided.transpose()).as_ref())
    }

    /// The end of the run of components from `start` that are well conditioned among themselves.
    fn end_of_tier(&self, start: usize) -> usize {
        let lambda = self.spectra[0].eigenvalues();
        lambda.partition_point(|&value| value * Self::GRAM_CONDITION >= lambda[start])
    }
}
