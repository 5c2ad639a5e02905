//! The tuning criteria that go back to the rows, and the curves that show a search.

use crate::reduce::{Decomposition, Standardized};
use crate::spectral::{Candidates, HeldOut, Holdout, LeaveOneOut, Pack, Real, Validator};
use crate::{Components, Error, Estimator, Regression, RidgeRule, simd};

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

impl Validator<f64> for Validation<'_> {
    fn leave_one_out(&mut self, candidates: &Candidates<f64>, errors: &mut [f64]) {
        let (z, spectrum) = (self.z, &self.decomposition.spectrum);
        let unshrunk = Pack::splat(z.total_df() as f64 / z.rows() as f64);
        let parts = self.decomposition.fold_u(z, |rows, u, totals| {
            let (y, mut sums, mut sixteen) =
                (z.centred_response(rows), vec![Pack::ZERO; errors.len()], LeaveOneOut::default());
            let pack = |values: &[f64]| Pack::from_fn(|i| values.get(i).copied().unwrap_or(0.0));
            simd!(for first in (0..y.len()).step_by(Pack::LANES) {
                sixteen.clear();
                sixteen.push(spectrum, |j| pack(&u.col_as_slice(j)[first..]), pack(&y[first..]), unshrunk);
                let mut own = vec![Pack::ZERO; sums.len()];
                sixteen.add_squares(spectrum, candidates, &mut own);
                let real = Pack::from_fn(|i| f64::from(first + i < y.len()));
                sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += real.if_positive(own, Pack::ZERO));
            });
            totals.resize(sums.len(), 0.0);
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum.0.iter().sum::<f64>());
        });
        for (i, error) in errors.iter_mut().enumerate() {
            *error = parts.iter().map(|sums| sums[i]).sum::<f64>() / z.rows() as f64;
        }
    }

    fn held_out(&mut self, _: Holdout) -> &[HeldOut<f64>] {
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
        let rule = if rule.is_search() { rule } else { RidgeRule::Loo };
        Ok(self.curve(Estimator::Ridge(rule.into()))?.into_iter().map(|it| (it.0, it.1)).collect())
    }

    fn curve(&self, estimator: Estimator) -> Result<Vec<(f64, f64, Option<f64>)>, Error> {
        let (z, decomposition) = (self.standardized()?, self.decomposition()?);
        let held_out = if estimator.cross_validates() { self.held_out()? } else { &[] };
        Ok(estimator.curve(&decomposition.spectrum, &mut Validation::new(z, decomposition, held_out)))
    }

    /// PCR's cross-validated mean squared error and its standard error, from 0 components to the rank.
    pub fn pcr_curve(&self) -> Result<Vec<(f64, f64)>, Error> {
        Ok(self
            .curve(Estimator::Pcr(Components::Cv))?
            .into_iter()
            .map(|it| (it.1, it.2.unwrap_or(0.0)))
            .collect())
    }

    /// The same for PLS.
    pub fn pls_curve(&self) -> Result<Vec<(f64, f64)>, Error> {
        Ok(self
            .curve(Estimator::Pls(Components::Cv))?
            .into_iter()
            .map(|it| (it.1, it.2.unwrap_or(0.0)))
            .collect())
    }
}
