//! Choosing a route to one fit whose tuning is given.

use super::decomposition::Decomposition;
use super::reduction::{Purpose, Reduction};
use super::solution::{Route, Solution};
use super::{gram, krylov, leading};
use crate::error::Error;
use crate::method::Estimator;
use crate::setting::{Components, Penalty};
use crate::spectral::Filter;

/// Multiplications in a Gram matrix below which the full spectrum is quick enough.
const WORTHWHILE: usize = 1 << 20;
/// Predictors from which exact cross-products cost much more than a Gram matrix and a refinement.
const MANY_COLUMNS: usize = 128;

/// The fit by a route that is quicker than the whole spectrum, if there is one, it is as accurate on
/// these data, and the spectrum is not at hand already.
pub(crate) fn quick_solution(
    data: &Reduction<'_>,
    response: usize,
    estimator: &Estimator,
) -> Option<Solution> {
    let (scales, z) = (&data.scales, data.z().ok()?);
    let side = scales.width().min(scales.total_df());
    let is_small = scales.rows * scales.width() * side < WORTHWHILE;
    if is_small || data.is_factored() || scales.responses.len() > 1 || scales.tss(response) == 0.0 {
        return None;
    }
    let filtered = |route, count: usize, part: Decomposition| {
        let mut filter = Filter::new(count);
        estimator.method().set(count as f64, &part.spectra[0], &mut filter);
        part.solutions(Some(z), route, 0, &[filter]).pop()
    };
    match *estimator {
        Estimator::Ols if side >= MANY_COLUMNS && !scales.is_wide() => gram::solve(data, z, 0.0),
        Estimator::Ridge(Penalty::Fixed(k)) if k > 0.0 && k < 1e100 => gram::solve(data, z, k),
        Estimator::Pls(Components::Count(count)) if count > 0 && count < side / 16 => {
            filtered(Route::Krylov, count, krylov::decompose(z, count)?)
        }
        Estimator::Pcr(Components::Count(count)) if count > 0 && count < side / 4 => {
            filtered(Route::LeadingComponents, count, leading::decompose(data, z, count)?)
        }
        _ => None,
    }
}

/// Least squares, which leaves out a predictor that earlier ones determine.
pub(crate) fn least_squares(data: &Reduction<'_>, response: usize) -> Result<Solution, Error> {
    let scales = &data.scales;
    if data.purpose == Purpose::Validation && !scales.is_wide() && !data.is_small() {
        // Other methods will need the spectrum of these training rows anyway.
        let decomposition = data.decomposition()?;
        if decomposition.rank() == scales.width() {
            let filters = [Filter::new(scales.width())];
            return Ok(decomposition.solutions(None, Route::Spectrum, response, &filters).remove(0));
        }
    }
    let factor = data.factor()?;
    let (fit, rank) = (&factor.responses[response], factor.kept.len());
    let slopes = scales
        .columns
        .iter()
        .zip(&fit.coefficients[1..])
        .map(|(column, slope)| slope / column.scale)
        .collect();
    let df = (rank as f64, (scales.total_df() - rank) as f64);
    Ok(Solution {
        exact: Some(fit.coefficients.clone()),
        aliased: factor.dependencies.clone(),
        ..Solution::new(Route::CrossProducts, slopes, 0.0, fit.rss, df)
    })
}
