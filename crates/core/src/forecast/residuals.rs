//! A fit's errors on rows that it has not seen.

use super::pattern::{Pattern, Position};
use crate::error::Error;
use crate::fit::Fit;
use crate::fitting;
use crate::method::Estimator;
use crate::numeric::vectors::evenly;
use crate::problem::{Need, Problem};
use crate::progress::Stage;
use crate::setting::Tuning;
use crate::splits::Cut;

/// Residuals that fix the error's size to about 1%. Further folds are skipped.
const ENOUGH_RESIDUALS: usize = 5000;

/// Rows as they were predicted when they were held out, with tuning redone without them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeldOutPredictions {
    /// The rows. Under a time order only the later ones are held out, and of very many rows only some folds.
    pub rows: Vec<usize>,
    /// A prediction for each.
    pub predicted: Vec<f64>,
    /// The root of their weighted mean squared error.
    pub rmse: f64,
}

/// One row's error. A weighted row's is scaled to that of a row of the mean weight.
#[derive(Clone)]
pub(super) struct Residual {
    pub row: usize,
    pub predicted: f64,
    pub error: f64,
    /// The variance of the prediction, over that of the row's own noise.
    pub variance: f64,
    pub distance: f64,
}

/// What is wanted of each residual.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Errors,
    /// Its variance and distance too, which need the training set's components.
    Positions,
}

pub(crate) fn held_out_predictions(problem: &Problem<'_>, fit: &Fit) -> Result<HeldOutPredictions, Error> {
    let residuals = held_out_residuals(problem, fit, Detail::Errors)?;
    let (rows, predicted): (Vec<_>, _) = residuals.iter().map(|it| (it.row, it.predicted)).unzip();
    let data = problem.data.rows()?;
    let weight = rows.iter().map(|&row| data.weight(row)).sum::<f64>() / problem.data.scales.mean_weight();
    Ok(HeldOutPredictions {
        rows,
        predicted,
        rmse: (residuals.iter().map(|it| it.error * it.error).sum::<f64>() / weight).sqrt(),
    })
}

/// Least squares' leave-one-out residuals e/(1 − h), which need no refit.
pub(super) fn own_residuals(
    problem: &Problem<'_>,
    fit: &Fit,
    pattern: &Pattern,
) -> Result<Vec<Residual>, Error> {
    let rows: Vec<usize> = evenly(problem.data.scales.rows, 4 * ENOUGH_RESIDUALS).collect();
    let mut residuals = residuals_of(problem, &rows, fit, Some(pattern))?;
    residuals.retain(|it| it.variance < 1.0 - 1e-8);
    for it in &mut residuals {
        (it.error, it.variance) = (it.error / (1.0 - it.variance), it.variance / (1.0 - it.variance));
    }
    Ok(residuals)
}

pub(super) fn held_out_residuals(
    problem: &Problem<'_>,
    fit: &Fit,
    detail: Detail,
) -> Result<Vec<Residual>, Error> {
    let partition = match problem.data.rows().and_then(|_| problem.partition()) {
        Err(Error::TooFewRows { .. }) => return Ok(Vec::new()),
        other => other?,
    };
    let (plan, need) = (&partition.plan, fit.loss().map_or(fitting::need(&fit.estimator()), |_| Need::Rows));
    let needed = match problem.has_independent_rows() {
        true => (ENOUGH_RESIDUALS * plan.cuts.len()).div_ceil(problem.data.scales.rows).min(plan.cuts.len()),
        false => plan.cuts.len(),
    };
    let judge = |cut: &Cut| {
        let training = problem.training(partition, cut, need)?;
        // A rule may be undefined on fewer rows; the value that it chose on all of them is not.
        let refit = fitting::fit(&training, &fit.estimator())
            .or_else(|_| fitting::fit(&training, &within_rank(&training, fit)?))?;
        let pattern = || Pattern::new(&training, &refit, Pattern::components_kept(problem, fit));
        let pattern = (detail == Detail::Positions).then(pattern).transpose()?;
        residuals_of(problem, &plan.rows(&cut.held_out), &refit, pattern.as_ref())
    };
    // A training set too small for the method has nothing to say of its error.
    let task = |cut: &Cut| Ok(judge(cut).unwrap_or_default());
    let folds = problem.map_training_sets(
        &plan.cuts[..needed],
        Problem::copies_rows(partition, need),
        &problem.counter(Stage::Validating, needed)?,
        task,
    )?;
    Ok(folds.into_iter().flatten().collect())
}

fn within_rank(training: &Problem<'_>, fit: &Fit) -> Result<Estimator, Error> {
    Ok(match fit.tuning() {
        Tuning::Components(count) => fit.estimator().at(Tuning::Components(count.min(training.data.rank()?))),
        _ => fit.frozen(),
    })
}

fn residuals_of(
    problem: &Problem<'_>,
    rows: &[usize],
    fit: &Fit,
    pattern: Option<&Pattern>,
) -> Result<Vec<Residual>, Error> {
    let picked = problem.pick(rows)?;
    let predictions = fit.plane.at(picked.x())?;
    let unknown = || vec![Position::default(); rows.len()];
    let positions = pattern.map_or_else(unknown, |pattern| pattern.positions(&fit.plane.origins, picked.x()));
    let residual = |i: usize| {
        let weight = picked.weight(i) / problem.data.scales.mean_weight();
        Residual {
            row: rows[i],
            predicted: predictions[i],
            error: (picked.y(0)[i] - predictions[i]) * weight.sqrt(),
            variance: positions[i].variance * weight,
            distance: positions[i].distance,
        }
    };
    Ok((0..rows.len()).map(residual).collect())
}
