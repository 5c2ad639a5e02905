//! Whether an estimator stays in bounds as X becomes singular, which decides if its errors have a mean.

use collinear_core::spectral::{Candidates, HeldOut, Holdout, Pack, Real, Spectrum, Validator};

use super::evidence::Evidence;
use super::{Tuned, Tuner};
use crate::batch::UNDEFINED;
use crate::rule::Target;
use crate::study::{NetPenalty, Selection};
use crate::{Cell, Contestant};

const TINY: f64 = 1e-12;

/// A filter that ignores the response is tried on a spectrum whose last two singular values d are
/// tiny. It is bounded if f/d is not large there. Nothing is claimed of any other.
pub(crate) fn is_bounded(estimator: &Contestant, cell: &Cell) -> bool {
    // Scaling divides by each column's length, which needs a few rows to have moments of its own.
    if cell.preparation.scale && cell.df() <= 4 {
        return false;
    } else if let Some(Selection::ElasticNet { penalty: NetPenalty::Fixed(penalty), .. }) =
        estimator.selection()
    {
        return penalty > 0.0;
    } else if !estimator.method.ignores_response() || estimator.is_robust() {
        return false;
    }
    let rank = cell.p.min(cell.df());
    let d: Vec<Pack> =
        (0..rank).map(|j| Pack::splat(if j > 0 && j + 2 >= rank { TINY } else { 1.0 })).collect();
    let (mut spectrum, mut tuned) =
        (Spectrum::new(cell.n, cell.preparation.intercept, cell.p, rank), Tuned::new(rank));
    spectrum.set(&d, &d, Pack::ONE);
    Tuner::new(cell.p).tune(&estimator.method, &spectrum, &mut NoRows, &mut tuned);
    rank > 1
        && tuned.filter.factors().iter().zip(&d).all(|(f, d)| f.0[0].abs() / d.0[0] < TINY.sqrt().recip())
}

/// A rule that ignores the response asks for none of this.
struct NoRows;

impl Evidence for NoRows {
    fn loss(&mut self, _: Target, _: &[Pack]) -> Pack {
        UNDEFINED
    }
}

impl Validator<Pack> for NoRows {
    fn leave_one_out(&mut self, _: &Candidates<Pack>, errors: &mut [Pack]) {
        errors.fill(UNDEFINED);
    }

    fn held_out(&mut self, _: Holdout) -> &[HeldOut<Pack>] {
        &[]
    }

    fn largest_vif(&mut self) -> Pack {
        UNDEFINED
    }
}
