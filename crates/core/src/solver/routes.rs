//! Choosing a route to one fit whose tuning is given.

use super::decomposition::Decomposition;
use super::reduction::Reduction;
use super::solution::{Route, Solution};
use super::{gram, krylov, leading};
use crate::error::Error;
use crate::method::Estimator;
use crate::rows::Scales;
use crate::setting::{Components, Penalty};
use crate::spectral::Filter;

/// Multiplications in a Gram matrix below which the full spectrum is quick enough.
const WORTHWHILE: usize = 1 << 20;
/// Predictors from which exact cross-products cost much more than a Gram matrix and a refinement.
const MANY_COLUMNS: usize = 64;

/// The fit by a route that is quicker than the whole spectrum, if there is one, it is as accurate on
/// these data, and the spectrum is not at hand already.
pub(crate) fn quick_solution(
    data: &Reduction<'_>,
    response: usize,
    estimator: &Estimator,
) -> Option<Solution> {
    let (scales, z) = (&data.scales, data.z().ok()?);
    let side = scales.side();
    let is_small = scales.rows * scales.width() * side < WORTHWHILE;
    if is_small || data.has_spectrum() || scales.responses.len() > 1 || scales.tss(response) == 0.0 {
        return None;
    }
    let filtered = |route, count: usize, part: Decomposition| {
        let mut filter = Filter::new(count);
        estimator.method().set(count as f64, &part.spectra[0], &mut filter);
        part.solutions(Some(z), route, 0, &[filter]).pop()
    };
    // In passes over the rows, the spectrum costs its cross-products and then its decomposition.
    let passes = side / 16 + 2 * side * side / scales.rows.max(scales.width());
    match *estimator {
        Estimator::Pls(Components::Count(0)) | Estimator::Pcr(Components::Count(0)) => {
            Some(intercept_alone(scales, response))
        }
        Estimator::Ridge(Penalty::Fixed(f64::INFINITY)) => {
            Some(Solution { parameter: f64::INFINITY, ..intercept_alone(scales, response) })
        }
        Estimator::Ols
            if side >= MANY_COLUMNS
                && !scales.is_wide()
                && !data.has_moments()
                && !scales.is_mostly_zero() =>
        {
            gram::solve(data, z, 0.0)
        }
        Estimator::Ridge(Penalty::Fixed(k)) if k > 0.0 && k < 1e100 => gram::solve(data, z, k),
        Estimator::Pls(Components::Count(count)) if count < passes.min(side / 4) => {
            filtered(Route::Krylov, count, krylov::decompose(z, count).filter(|part| part.rank() == count)?)
        }
        Estimator::Pcr(Components::Count(count)) if count < side / 4 => {
            filtered(Route::LeadingComponents, count, leading::decompose(data, z, count)?)
        }
        _ => None,
    }
}

/// The fit with no slopes.
pub(crate) fn intercept_alone(scales: &Scales, response: usize) -> Solution {
    let df = (0.0, scales.total_df() as f64);
    Solution::new(Route::CrossProducts, vec![0.0; scales.width()], 0.0, scales.tss(response), df)
}

/// Least squares, which leaves out a predictor that earlier ones determine.
pub(crate) fn least_squares(data: &Reduction<'_>, response: usize) -> Result<Solution, Error> {
    let scales = &data.scales;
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
