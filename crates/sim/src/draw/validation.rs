//! What tuning rules ask of a batch's rows, worked out at the first request.

use collinear_core::simd;
use collinear_core::spectral::{HeldOut, Pack, Real, Rows, Shrinkage, Spectrum, dot, least_squares_row};

use super::Sampler;

/// The pairs of packs that stay in the first-level cache while every candidate passes over them.
const CACHED_TERMS: usize = 80;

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

impl Rows<Pack> for OnDemand<'_> {
    fn leave_one_out(&mut self, candidates: &[Shrinkage<Pack>], errors: &mut [Pack]) {
        let (spectrum, rows) = (self.sampler.spectrum(), &mut self.workspace.leave_one_out);
        if !std::mem::replace(&mut self.has_leave_one_out, true) {
            self.sampler.rotate_rows(&mut self.workspace.rows);
            rows.prepare(&self.workspace.rows, spectrum);
        }
        errors.fill(Pack::ZERO);
        simd!({
            rows.each_residual(
                candidates,
                spectrum,
                #[inline(always)]
                |row, i, ridge| errors[i] += candidates[i].blend(ridge, rows.least_squares[row]).squared(),
            );
            for error in errors {
                *error = *error * (spectrum.rows() as f64).recip();
            }
        });
    }

    fn held_out(&mut self) -> &[HeldOut<Pack>] {
        if !std::mem::replace(&mut self.has_folds, true) {
            self.sampler.hold_out(&mut self.workspace.folds, &mut self.workspace.rows);
        }
        &self.workspace.folds
    }

    fn largest_vif(&mut self) -> Pack {
        self.sampler.largest_vif()
    }
}

/// A row's leave-one-out residual under ridge is (e + Σuⱼcⱼ(1−fⱼ))/(1 − h + Σuⱼ²(1−fⱼ)), where e
/// and h are its residual and leverage under least squares.
#[derive(Default)]
struct LeaveOneOut {
    /// For each row, (e, 1 − h) and then each (uⱼcⱼ, uⱼ²).
    terms: Vec<(Pack, Pack)>,
    least_squares: Vec<Pack>,
}

impl LeaveOneOut {
    fn prepare(&mut self, rotated_rows: &[Pack], spectrum: &Spectrum<Pack>) {
        let (c, unshrunk) = (spectrum.projections(), spectrum.total_df() as f64 / spectrum.rows() as f64);
        self.terms.clear();
        let mut least_squares = Vec::with_capacity(spectrum.rows());
        simd!({
            for row in rotated_rows.chunks_exact(c.len() + 1) {
                let (u, y) = (&row[..c.len()], row[c.len()]);
                self.terms.push(least_squares_row(spectrum, y - dot(u, c), -dot(u, u) + unshrunk));
                for (&u, &c) in u.iter().zip(c) {
                    self.terms.push((u * c, u * u));
                }
            }
            let limit = [Shrinkage::least_squares(spectrum)];
            self.each_residual(&limit, spectrum, |_, _, residual| least_squares.push(residual));
        });
        self.least_squares = least_squares;
    }

    /// Calls `visit(row, candidate, residual)` with the residuals of each candidate's ridge part.
    #[inline(always)]
    fn each_residual(
        &self,
        candidates: &[Shrinkage<Pack>],
        spectrum: &Spectrum<Pack>,
        mut visit: impl FnMut(usize, usize, Pack),
    ) {
        let rank = spectrum.rank();
        let mut complements = Vec::with_capacity(candidates.len() * rank);
        for candidate in candidates {
            for &lambda in spectrum.eigenvalues() {
                complements.push(candidate.ridge_complement(lambda));
            }
        }
        let tile = (CACHED_TERMS / (rank + 1)).max(1);
        for (first, rows) in (0..).step_by(tile).zip(self.terms.chunks(tile * (rank + 1))) {
            for i in 0..candidates.len() {
                let complements = &complements[i * rank..][..rank];
                for row in 0..tile.min(spectrum.rows() - first) {
                    let terms = &rows[row * (rank + 1)..][..=rank];
                    let (mut residual, mut slack) = terms[0];
                    for (&(fitted, leverage), &complement) in terms[1..].iter().zip(complements) {
                        residual = fitted.mul_add(complement, residual);
                        slack = leverage.mul_add(complement, slack);
                    }
                    visit(first + row, i, residual / slack);
                }
            }
        }
    }
}
