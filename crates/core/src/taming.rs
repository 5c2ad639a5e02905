//! Robust fits of a data set, as ordinary fits of a tamed response.
//!
//! Least squares on the tamed response is the robust fit, and its s² is the robust variance. So every
//! filter, rule and standard error carries over unchanged (Silvapulle 1991).

use std::sync::Arc;

use faer::{Mat, MatRef};

use crate::error::Error;
use crate::fit::Fit;
use crate::method::Estimator;
use crate::numeric::chunks::try_once;
use crate::numeric::linalg::column;
use crate::problem::{Problem, Tamed};
use crate::robust::{self, Estimate, Loss, Robust};
use crate::rows::Rows;
use crate::solver::{Purpose, Reduction, least_squares};

/// How a robust fit treated the rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Robustness {
    /// The loss.
    pub loss: Loss,
    /// The robust scale of the residuals, which is 0 if most rows are fitted exactly.
    pub scale: f64,
    /// Each row's robustness weight, from 0 to 1. A row that was given no weight has NaN.
    pub weights: Vec<f64>,
    /// Whether the reweighting settled.
    pub converged: bool,
}

/// Refuses a method that has no robust form.
pub(crate) fn check(estimator: &Estimator) -> Result<(), Error> {
    let method = estimator.method();
    if method.has_robust_form() { Ok(()) } else { Err(Error::NoRobustForm { what: method.label() }) }
}

/// The problem that filters see: the tamed one if there is a loss, and otherwise the problem itself.
pub(crate) fn seen<'p, 'a>(problem: &'p Problem<'a>) -> Result<&'p Problem<'a>, Error> {
    Ok(tamed(problem)?.map_or(problem, |tamed| &tamed.problem))
}

pub(crate) fn tamed<'p, 'a>(problem: &'p Problem<'a>) -> Result<Option<&'p Tamed<'a>>, Error> {
    let Some(loss) = problem.loss else { return Ok(None) };
    let tamed = try_once(&problem.tamed, || {
        let estimate = estimate(problem, loss)?;
        let (problem, rows) = with_response(problem, &estimate, 1.0)?;
        Ok::<_, Error>(Box::new(Tamed { problem, rows, estimate }))
    });
    Ok(Some(tamed?))
}

/// The tamed problem with Huber's correction in its residuals, whose standard errors are `MASS::rlm`'s.
pub(crate) fn corrected<'a>(problem: &Problem<'a>, tamed: &Tamed<'a>) -> Result<Problem<'a>, Error> {
    Ok(with_response(problem, &tamed.estimate, tamed.estimate.correction)?.0)
}

/// ψ′ over its mean, for each of the tamed problem's rows.
pub(crate) fn curvatures(loss: Loss, tamed: &Tamed<'_>) -> Vec<f64> {
    let all: Vec<f64> = tamed.estimate.weights.iter().map(|&weight| loss.curvature(weight)).collect();
    let kept =
        tamed.rows.as_ref().map_or_else(|| all.clone(), |rows| rows.iter().map(|&row| all[row]).collect());
    let mean = kept.iter().sum::<f64>() / kept.len() as f64;
    kept.iter().map(|curvature| curvature / mean).collect()
}

fn estimate(problem: &Problem<'_>, loss: Loss) -> Result<Estimate, Error> {
    let (data, scales, rows) = (&problem.data, &problem.data.scales, problem.data.rows()?);
    if scales.width() >= scales.total_df() {
        let coefficients = scales.width() + usize::from(scales.has_intercept());
        return Err(robust::Failure::TooFewRows { rows: scales.rows, coefficients }.into());
    }
    let kept: Vec<usize> = data.factor()?.kept.iter().map(|&j| scales.columns[j].index).collect();
    let copy = (kept.len() < scales.predictors())
        .then(|| Mat::from_fn(scales.rows, kept.len(), |i, j| rows.x()[(i, kept[j])]));
    let (x, y) = (copy.as_ref().map_or(rows.x(), Mat::as_ref), rows.y(problem.response));
    let mut request = robust::Problem::new(x, y);
    (request.weights, request.intercept, request.seed) =
        (rows.weights(), scales.has_intercept(), problem.folds.seed);

    let mut robust = Robust::default();
    let mut estimate = match data.purpose {
        Purpose::Result if !kept.is_empty() => {
            robust.fit_with(loss, &request, |weights, residuals| exactly(problem, x, weights, residuals))?
        }
        _ => robust.fit(loss, &request)?,
    }
    .clone();
    let mut slopes = vec![0.0; scales.predictors()];
    kept.iter().zip(&estimate.slopes).for_each(|(&j, &slope)| slopes[j] = slope);
    estimate.slopes = slopes;
    Ok(estimate)
}

/// Weighted least squares from exact cross-products.
fn exactly(
    problem: &Problem<'_>,
    x: MatRef<'_, f64>,
    weights: &[f64],
    residuals: &mut [f64],
) -> Result<(f64, Vec<f64>), Error> {
    let y = problem.data.rows()?.y(problem.response);
    let rows = Rows::new(x, column(y), Some(weights))?.0;
    let data = Reduction::of_rows(rows, problem.data.scales.convention, Purpose::Result)?;
    let fit = Fit::new(&data, 0, Estimator::Ols, least_squares(&data, 0)?, None, Vec::new());
    residuals
        .iter_mut()
        .zip(y)
        .zip(fit.plane.at(x)?)
        .for_each(|((residual, y), fitted)| *residual = y - fitted);
    Ok((fit.intercept(), fit.slopes().to_vec()))
}

/// The problem with the pseudo-response, its residuals stretched by a `factor`, and the rows that it
/// has if any are missing. A rejected row far out among the predictors would set their scale and
/// shrink their standard errors, so it goes.
fn with_response<'a>(
    problem: &Problem<'a>,
    estimate: &Estimate,
    factor: f64,
) -> Result<(Problem<'a>, Option<Vec<usize>>), Error> {
    let (rows, all) = (problem.data.rows()?, problem.data.scales.rows);
    // Those rows have ψ′ = 0, so without them its mean is larger.
    let stretch = factor * (all - estimate.remote.len()) as f64 / all as f64 - 1.0;
    let y = estimate.pseudo_response.iter().zip(&estimate.pseudo_residuals).map(|(y, e)| y + stretch * e);
    let rows = rows.with_values(&y.collect::<Vec<_>>());
    let kept: Option<Vec<usize>> = (!estimate.remote.is_empty())
        .then(|| (0..all).filter(|row| estimate.remote.binary_search(row).is_err()).collect());
    let (rows, splits) = match &kept {
        Some(kept) => (rows.pick(kept), problem.splits().among(kept, all)),
        None => (rows, problem.splits().clone()),
    };
    let data = Reduction::of_rows(rows, problem.data.scales.convention, problem.data.purpose)?;
    let mut tamed = Problem::new(Arc::new(data), 0, splits, problem.folds);
    tamed.watcher = problem.watcher.clone();
    Ok((tamed, kept))
}
