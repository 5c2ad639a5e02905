//! What tuning rules ask of a batch's rows, worked out at the first request.

use collinear_core::simd;
use collinear_core::spectral::{Candidates, HeldOut, Holdout, LeaveOneOut, Pack, Real, Validator};

use super::Sampler;

/// Memory that passes from batch to batch, since fresh pages would cost as much as the arithmetic.
#[derive(Default)]
pub(crate) struct Workspace {
    rows: Vec<Pack>,
    leave_one_out: LeaveOneOut,
    folds: Vec<HeldOut<Pack>>,
}

pub(crate) struct OnDemand<'a> {
    pub sampler: &'a dyn Sampler,
    workspace: &'a mut Workspace,
    has_leave_one_out: bool,
    has_folds: bool,
}

impl<'a> OnDemand<'a> {
    pub fn new(sampler: &'a dyn Sampler, workspace: &'a mut Workspace) -> Self {
        Self { sampler, workspace, has_leave_one_out: false, has_folds: false }
    }
}

impl Validator<Pack> for OnDemand<'_> {
    fn leave_one_out(&mut self, candidates: &Candidates<Pack>, errors: &mut [Pack]) {
        let (spectrum, Workspace { rows, leave_one_out, .. }) =
            (self.sampler.spectrum(), &mut *self.workspace);
        if !std::mem::replace(&mut self.has_leave_one_out, true) {
            self.sampler.rotate_rows(rows);
            leave_one_out.clear();
            let (rank, unshrunk) = (spectrum.rank(), spectrum.total_df() as f64 / spectrum.rows() as f64);
            simd!(for row in rows.chunks_exact(rank + 1) {
                leave_one_out.push(spectrum, |j| row[j], row[rank], Pack::splat(unshrunk));
            });
        }
        errors.fill(Pack::ZERO);
        simd!({
            leave_one_out.add_squares(spectrum, candidates, errors);
            for error in errors {
                *error = *error * (spectrum.rows() as f64).recip();
            }
        });
    }

    fn held_out(&mut self, _: Holdout) -> &[HeldOut<Pack>] {
        if !std::mem::replace(&mut self.has_folds, true) {
            self.sampler.hold_out(&mut self.workspace.folds, &mut self.workspace.rows);
        }
        &self.workspace.folds
    }

    fn largest_vif(&mut self) -> Pack {
        self.sampler.largest_vif()
    }
}
