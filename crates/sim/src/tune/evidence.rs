//! What tuning rules ask of a batch beyond its spectrum, worked out at the first request.

use collinear_core::simd;
use collinear_core::spectral::{Candidates, HeldOut, Holdout, Pack, Real, Spectrum, Validator, dot};

use super::RobustBase;
use super::left_out::LeftOut;
use crate::Loss;
use crate::batch::{add_scaled, fused_dot};
use crate::draw::{Miss, Sampler};
use crate::effort::Done;
use crate::rule::Target;

pub(crate) trait Evidence: Validator<Pack> {
    /// What `target` makes of the filter with these factors.
    fn loss(&mut self, target: Target, factors: &[Pack]) -> Pack;
}

/// Memory that passes from batch to batch, since fresh pages would cost as much as the arithmetic.
#[derive(Default)]
pub(crate) struct Workspace {
    rows: Vec<Pack>,
    left_out: LeftOut,
    folds: Vec<HeldOut<Pack>>,
    single_rows: Vec<HeldOut<Pack>>,
    /// Each validation row's scores on the components, with its centred response in the last place.
    validation: Vec<Pack>,
    vector: Vec<Pack>,
}

#[derive(Default)]
struct Prepared {
    leave_one_out: bool,
    folds: bool,
    single_rows: bool,
    validation: bool,
}

pub(crate) struct OnDemand<'a> {
    sampler: &'a dyn Sampler,
    base: Option<&'a RobustBase>,
    pub spectrum: &'a Spectrum<Pack>,
    workspace: &'a mut Workspace,
    prepared: Prepared,
    done: Done<'a>,
}

impl<'a> OnDemand<'a> {
    /// `base` is the fit that is filtered, if that is not least squares.
    pub fn new(
        sampler: &'a dyn Sampler,
        base: Option<&'a RobustBase>,
        workspace: &'a mut Workspace,
        done: Done<'a>,
    ) -> Self {
        let spectrum = base.map_or(sampler.spectrum(), |base| &base.spectrum);
        Self { sampler, base, spectrum, workspace, prepared: Prepared::default(), done }
    }

    fn prepare_validation(&mut self) {
        let (rows, means) = (&mut self.workspace.validation, self.sampler.means());
        self.sampler.validation_rows(rows);
        simd!(for row in rows.chunks_exact_mut(means.len()) {
            add_scaled(row, -Pack::ONE, &means);
        });
        self.sampler.score(rows, self.done);
    }
}

impl Evidence for OnDemand<'_> {
    fn loss(&mut self, target: Target, factors: &[Pack]) -> Pack {
        if target == Target::Validation && !std::mem::replace(&mut self.prepared.validation, true) {
            self.prepare_validation();
        }
        let Workspace { vector, validation, .. } = &mut *self.workspace;
        let (rank, shift) = (factors.len(), self.base.map_or(Pack::ZERO, |base| base.shift));
        vector.resize(self.sampler.beta().len(), Pack::ZERO);
        simd!(for ((coefficient, &f), &alpha) in vector.iter_mut().zip(factors).zip(self.spectrum.alpha()) {
            *coefficient = f * alpha;
        });
        let Target::Oracle(loss) = target else {
            return simd!({
                let mut squares = Pack::ZERO;
                for row in validation.chunks_exact(vector.len() + 1) {
                    squares += (row[vector.len()] - shift - fused_dot(&row[..rank], vector)).squared();
                }
                squares
            });
        };
        let mut miss = [Miss::default()];
        self.sampler.fit(vector, &mut miss);
        match loss {
            Loss::Coefficients => simd!(dot(vector, vector)),
            Loss::Prediction => Miss { level: miss[0].level + shift, ..miss[0] }.squared(),
        }
    }
}

impl Validator<Pack> for OnDemand<'_> {
    fn leave_one_out(&mut self, candidates: &Candidates<Pack>, errors: &mut [Pack]) {
        if !std::mem::replace(&mut self.prepared.leave_one_out, true) {
            self.workspace.left_out.prepare(self.spectrum, |rows| {
                self.sampler.rotate_rows(rows, self.done);
                let (rank, response) =
                    (self.spectrum.rank(), self.base.map_or(&[][..], |base| &base.pseudo_response));
                rows.chunks_exact_mut(rank + 1).zip(response).for_each(|(row, &y)| row[rank] = y);
            });
        }
        self.workspace.left_out.errors(self.spectrum, candidates, errors);
    }

    fn held_out(&mut self, holdout: Holdout) -> &[HeldOut<Pack>] {
        let (is_prepared, folds) = match holdout {
            Holdout::EachRow => (&mut self.prepared.single_rows, &mut self.workspace.single_rows),
            Holdout::Splits => (&mut self.prepared.folds, &mut self.workspace.folds),
        };
        if !std::mem::replace(is_prepared, true) {
            let response = self.base.map(|base| &base.pseudo_response[..]);
            self.sampler.hold_out(holdout, response, folds, &mut self.workspace.rows, self.done);
        }
        folds
    }

    fn largest_vif(&mut self) -> Pack {
        self.sampler.largest_vif()
    }
}
