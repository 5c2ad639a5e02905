//! The tuning criteria that go back to the rows, and the curves that show a search.

use faer::Mat;

use crate::reduce::linalg::{apply, product, squares};
use crate::reduce::{Decomposition, Standardized, dot};
use crate::spectral::{
    Criterion, Family, HeldOut, Rows, Shrinkage, cv_curve, least_squares_row, scan, score,
};
use crate::{Error, Regression, RidgeRule, simd};

/// A data set's answers to the tuning rules.
pub(crate) struct Validation<'a> {
    z: &'a Standardized<'a>,
    decomposition: &'a Decomposition,
    held_out: &'a [HeldOut<f64>],
}

impl<'a> Validation<'a> {
    pub fn new(
        z: &'a Standardized<'a>,
        decomposition: &'a Decomposition,
        held_out: &'a [HeldOut<f64>],
    ) -> Self {
        Self { z, decomposition, held_out }
    }
}

impl Rows<f64> for Validation<'_> {
    fn leave_one_out(&mut self, candidates: &[Shrinkage<f64>], errors: &mut [f64]) {
        let (z, spectrum) = (self.z, &self.decomposition.spectrum);
        let (lambda, c, rank) = (spectrum.eigenvalues(), spectrum.projections(), spectrum.rank());
        // Column 0 is least squares, as the limit of ridge.
        let all = [&[Shrinkage::least_squares(spectrum)], candidates].concat();
        let complements = Mat::from_fn(rank, all.len(), |j, i| all[i].ridge_complement(lambda[j]));
        let unfitted = Mat::from_fn(rank, all.len(), |j, i| complements[(j, i)] * c[j]);
        let unshrunk = z.total_df() as f64 / z.rows() as f64;

        let parts = self.decomposition.fold_u(z, |rows, u, sums| {
            let u2 = squares(u);
            let (mut residuals, mut slacks) = (apply(u.as_ref(), c), apply(u2.as_ref(), &vec![1.0; rank]));
            for ((residual, slack), y) in residuals.iter_mut().zip(&mut slacks).zip(z.centred_response(rows))
            {
                (*residual, *slack) = least_squares_row(spectrum, y - *residual, unshrunk - *slack);
            }
            let (mut left_out, gained) =
                (product(u.as_ref(), unfitted.as_ref()), product(u2.as_ref(), complements.as_ref()));
            let mut limit = vec![0.0; residuals.len()];
            sums.resize(all.len(), 0.0);
            for (i, candidate) in all.iter().enumerate() {
                let (values, gained, count) =
                    (left_out.col_as_slice_mut(i), gained.col_as_slice(i), limit.len());
                simd!({
                    let (residuals, slacks, gained, limit) =
                        (&residuals[..count], &slacks[..count], &gained[..count], &limit[..]);
                    for (row, value) in values[..count].iter_mut().enumerate() {
                        *value = candidate
                            .blend((residuals[row] + *value) / (slacks[row] + gained[row]), limit[row]);
                    }
                });
                if i == 0 {
                    limit.copy_from_slice(values);
                }
                sums[i] += dot(values, values);
            }
        });
        for (i, error) in errors.iter_mut().enumerate() {
            *error = parts.iter().map(|sums| sums[i + 1]).sum::<f64>() / z.rows() as f64;
        }
    }

    fn held_out(&mut self) -> &[HeldOut<f64>] {
        self.held_out
    }

    fn largest_vif(&mut self) -> f64 {
        crate::diagnostics::spectral_vifs(self.z, self.decomposition).into_iter().fold(1.0, f64::max)
    }
}

impl Regression<'_> {
    /// Pairs of k and a search rule's criterion, as a mean squared error, over the range where k
    /// makes a difference. A rule that is a formula gets the leave-one-out error.
    pub fn penalty_curve(&self, rule: RidgeRule) -> Result<Vec<(f64, f64)>, Error> {
        let (z, decomposition) = (self.standardized()?, self.decomposition()?);
        let ks = scan(&decomposition.spectrum);
        let candidates: Vec<_> = ks.iter().map(|&k| Shrinkage::ridge(k)).collect();
        let (criterion, mut errors) = (rule.criterion().unwrap_or(Criterion::Loo), vec![0.0; ks.len()]);
        score(
            criterion,
            &decomposition.spectrum,
            &mut Validation::new(z, decomposition, &[]),
            &candidates,
            &mut errors,
        );
        Ok(ks.into_iter().zip(errors).collect())
    }

    /// PCR's cross-validated mean squared error and its standard error, from 0 components to the rank.
    pub fn pcr_curve(&self) -> Result<Vec<(f64, f64)>, Error> {
        Ok(cv_curve(Family::Pcr, self.held_out()?, self.spectrum()?.rank()))
    }

    /// The same for PLS.
    pub fn pls_curve(&self) -> Result<Vec<(f64, f64)>, Error> {
        Ok(cv_curve(Family::Pls, self.held_out()?, self.spectrum()?.rank()))
    }
}
