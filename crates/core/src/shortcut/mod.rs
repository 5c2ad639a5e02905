//! Cheaper ways to one large fit whose tuning is given. Each measures its own conditioning and
//! declines, leaving the fit to the full spectrum, unless it can match that accuracy.

mod krylov;
mod leading;
mod ridge;

use crate::fit::Solution;
use crate::reduce::Standardized;
use crate::reduce::linalg::cholesky;
use crate::spectral::Filter;
use crate::{Components, Estimator, Penalty};

/// Multiplications in a Gram matrix below which the full spectrum is quick enough.
const WORTHWHILE: usize = 1 << 20;
/// Predictors from which exact cross-products cost much more than a Gram matrix and a refinement.
const MANY_COLUMNS: usize = 128;

/// Whether a Gram matrix left by a shortcut shows every eigenvalue to be far above rounding.
pub(crate) fn has_full_rank(z: &Standardized<'_>) -> bool {
    z.gram.get().cloned().is_some_and(|mut gram| {
        let doubt = 1e-10 * gram.diagonal().column_vector().sum() + 1e6 * z.rounding().powi(2);
        (0..z.width()).for_each(|j| gram[(j, j)] -= doubt);
        cholesky(gram.as_mut()).is_some()
    })
}

pub(crate) fn solve(z: &Standardized<'_>, estimator: &Estimator) -> Option<Solution> {
    let side = z.width().min(z.total_df());
    if z.rows() * z.width() * side < WORTHWHILE || z.tss() == 0.0 {
        return None;
    }
    match *estimator {
        Estimator::Ols if side >= MANY_COLUMNS && !z.is_wide() => ridge::solve(z, 0.0),
        Estimator::Ridge(Penalty::Fixed(k)) if k > 0.0 && k < 1e100 => ridge::solve(z, k),
        Estimator::Pls(Components::Count(count)) if count > 0 && count < side / 16 => krylov::solve(z, count),
        Estimator::Pcr(Components::Count(count)) if count > 0 && count < side / 4 => {
            let leading = leading::decompose(z, count)?;
            let mut filter = Filter::new(count);
            estimator.method().set(count as f64, &leading.spectrum, &mut filter);
            Solution::of_filters(z, &leading, &[filter]).pop()
        }
        _ => None,
    }
}
