//! Measuring a fit's error on new rows, for its prediction intervals.

use super::forecaster::{ErrorModel, Forecaster};
use super::pattern::Pattern;
use super::residuals::{Detail, Residual, held_out_residuals, own_residuals};
use super::spread::Spread;
use crate::correlation::rows_per_independent;
use crate::error::Error;
use crate::fit::Fit;
use crate::method::{Method, Response};
use crate::numeric::vectors::quantile;
use crate::problem::Problem;
use crate::splits::Splits;
use crate::taming;

/// With this many rows all above zero, a new one below it is too rare to leave room for.
const SURELY_POSITIVE: usize = 100;

pub(crate) fn calibrate(problem: &Problem<'_>, fit: &Fit, may_be_uneven: bool) -> Result<Forecaster, Error> {
    let (scales, pattern) =
        (&problem.data.scales, Pattern::new(problem, fit, Pattern::components_kept(problem, fit))?);
    let mean_weight = scales.mean_weight();
    let plain = |sigma: f64, df: f64| ErrorModel {
        sigma,
        df,
        mean_weight,
        inflation: 1.0,
        least_deviation: 0.0,
        spread: Spread::default(),
        is_positive: false,
    };
    let from_fit = fit.residual_se().ok().map(|sigma| plain(sigma / mean_weight.sqrt(), fit.residual_df()));
    let Ok(rows) = problem.data.rows() else {
        // Moments come from so many rows that the fit's own error will do, and normal theory's furthest row.
        let (rank, log_rows) = (problem.data.rank()? as f64, (scales.rows as f64).ln());
        let distance_limit =
            1.5 * (rank + 2.0 * (rank * log_rows).sqrt() + 2.0 * log_rows) / scales.rows as f64;
        return Ok(Forecaster { plane: fit.plane.clone(), pattern, distance_limit, error: from_fit });
    };

    let is_exact =
        fit.estimator().method() == Method::Ols && fit.loss().is_none() && problem.has_independent_rows();
    let mut residuals = if is_exact {
        own_residuals(problem, fit, &pattern)?
    } else {
        held_out_residuals(problem, fit, Detail::Positions)?
    };
    if let (Some(loss), Some(tamed)) = (fit.loss(), taming::tamed(problem)?) {
        // A robust fit's intervals are for rows like those that it believed.
        residuals.retain(|it| !loss.rejects(tamed.estimate.weights[it.row]));
    }
    let errors: Vec<_> = residuals.iter().map(|it| (it.row, it.error)).collect();
    let inflation = rows_per_independent(problem.splits(), &errors);
    let pairs = residuals.iter().map(|it| (it.predicted, it.error / (1.0 + inflation * it.variance).sqrt()));
    let spread = if may_be_uneven { Spread::estimate(pairs.collect(), inflation) } else { Spread::default() };

    let error = if is_exact && spread.is_even() {
        from_fit
    } else if residuals.len() < 2 {
        None
    } else {
        let count = residuals.len() as f64;
        let variance =
            |it: &Residual| it.error * it.error / (spread.at(it.predicted).powi(2) + inflation * it.variance);
        let mean_square = |some: &[Residual]| some.iter().map(variance).sum::<f64>() / some.len() as f64;
        let relative = |it: &Residual| (it.error / spread.at(it.predicted)).powi(2);
        let is_series = matches!(problem.splits(), Splits::Time { .. });
        let independent = (count / inflation / spread.variances()).max(3.0);
        let df = noise_df(problem, fit, &residuals)?.min(independent).min(count - 1.0);
        let y = rows.y(problem.response);
        Some(ErrorModel {
            inflation,
            // h may not be why a series' errors were large, so no interval is narrower than they were.
            least_deviation: if is_series {
                (residuals.iter().map(relative).sum::<f64>() / count).sqrt()
            } else {
                0.0
            },
            is_positive: !spread.is_even() && y.len() >= SURELY_POSITIVE && y.iter().all(|&y| y > 0.0),
            spread: spread.clone(),
            ..plain(
                mean_square(&residuals).max(mean_square(&latest(problem.splits(), &residuals))).sqrt(),
                df,
            )
        })
    };
    // Leaving out one row measures nothing where its twins or neighbours stay in.
    // A row whose own level was held out with it is infinitely far, which sets no limit.
    let held_out: Vec<f64> = residuals.iter().map(|it| it.distance).filter(|far| far.is_finite()).collect();
    let distances = match (pattern.rest.is_some() || !problem.has_independent_rows()) && !held_out.is_empty()
    {
        true => held_out,
        false => left_out_distances(problem, &pattern)?,
    };
    Ok(Forecaster { plane: fit.plane.clone(), distance_limit: distance_limit(distances), pattern, error })
}

/// The last fifth of a series' held-out residuals, which are nearest to what will be predicted. A
/// series' errors change size over time, so its intervals are never narrower than these call for.
fn latest(splits: &Splits, residuals: &[Residual]) -> Vec<Residual> {
    let Splits::Time { periods, .. } = splits else { return residuals.to_vec() };
    let mut times: Vec<f64> = residuals.iter().map(|it| periods[it.row]).collect();
    let (_, &mut first, _) = times.select_nth_unstable_by(residuals.len() * 4 / 5, f64::total_cmp);
    residuals.iter().filter(|it| periods[it.row] >= first).cloned().collect()
}

/// How many independent terms the mean square of held-out residuals has, by Satterthwaite's rule:
/// (Σa)²/Σa² for a sum of squares with weights a.
///
/// A smoother's residuals have a = 1 on least squares' residual directions, and a = 1 − f on each
/// component. A filter that keeps part of least squares' noise passes it on to the held-out rows,
/// where it is the share h/(1 + h) of their variance and has only least squares' own df.
fn noise_df(problem: &Problem<'_>, fit: &Fit, residuals: &[Residual]) -> Result<f64, Error> {
    let ols_df = problem.data.decomposition()?.spectra[problem.response].ols_df() as f64;
    let count = residuals.len() as f64;
    let smoothed = || (problem.data.scales.total_df() as f64 - fit.df()).powi(2) / fit.residual_df();
    let noise = match fit.estimator().method().response() {
        Response::Projection | Response::Nonlinear => fit.residual_df(),
        Response::Smoother => smoothed(),
        Response::PartlyUnshrunk => {
            let passed_on = residuals.iter().map(|it| it.variance / (1.0 + it.variance)).sum::<f64>() / count;
            (passed_on.powi(2) / ols_df + (1.0 - passed_on.powi(2)) / smoothed()).recip()
        }
    };
    // A fold with more rows than least squares has df is not spanned by the others. That share of
    // its residuals is mostly bias, which differs from row to row, so each of those counts in full.
    let folds = if let Splits::Time { .. } = problem.splits() {
        2
    } else {
        problem.folds.count.min(problem.data.scales.rows)
    };
    Ok(noise.max(count * (1.0 - ols_df * folds as f64 / problem.data.scales.rows as f64)).max(1.0))
}

/// Each training row's distance from the others: its leverage h, as h/(1 − h) without the intercept.
fn left_out_distances(problem: &Problem<'_>, pattern: &Pattern) -> Result<Vec<f64>, Error> {
    let (z, decomposition) = (problem.data.z()?, problem.data.decomposition()?);
    let floor = pattern.floor * z.scales.mean_weight();
    let factors: Vec<f64> =
        decomposition.spectra[0].eigenvalues().iter().map(|lambda| lambda / (lambda + floor)).collect();
    let distance = |(row, h): (usize, f64)| {
        let weight = z.rows.weight(row) / z.scales.mean_weight();
        let unshrunk = 1.0 - pattern.mean_variance * weight;
        h / weight / (unshrunk * (unshrunk - h)).max(1e-12)
    };
    Ok(decomposition.leverage(z, &factors).into_iter().enumerate().map(distance).collect())
}

/// Half as far again as the furthest training row, leaving aside those five times beyond the ninth decile.
fn distance_limit(mut distances: Vec<f64>) -> f64 {
    let outlying = (5.0 * quantile(&mut distances, 0.9)).min(f64::MAX / 2.0);
    1.5 * distances.into_iter().filter(|&distance| distance <= outlying).fold(0.0, f64::max)
}
