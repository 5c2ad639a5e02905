//! From a problem and an estimator to a fit: tune, solve, and return to the caller's units.

use crate::error::{Error, Undefined};
use crate::fit::{Fit, Warning};
use crate::held_out::{Answers, held_out};
use crate::method::{Estimator, Method};
use crate::problem::{Need, Problem};
use crate::setting::{Components, LassoPenalty, Setting};
use crate::solver::{Route, Solution, least_squares, quick_solution};
use crate::spectral::{Filter, RidgeRule, Spectrum};
use crate::{sparse, taming};

/// From this many rows a criterion is so flat that rounding moves its minimum. A searched parameter is
/// then cut to four digits, so that the same rows in another order, or in batches, give the same fit.
const FLAT_FROM: usize = 500;

/// One value of a tuning parameter, and what its rule makes of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// k, d, the number of components, or a penalty times its l1 ratio.
    pub parameter: f64,
    /// What the rule minimises, on the scale of a mean squared error.
    pub error: f64,
    /// Its standard error across splits, where the rule has one.
    pub std_error: Option<f64>,
}

pub(crate) fn fit(problem: &Problem<'_>, estimator: &Estimator) -> Result<Fit, Error> {
    estimator.validate()?;
    match problem.loss.map_or_else(|| quick_solution(&problem.data, problem.response, estimator), |_| None) {
        Some(solution) => Ok(finish(problem, *estimator, solution, None)),
        None => Ok(fit_all(problem, &[*estimator])?.remove(0)),
    }
}

/// Fits several estimators, with one rotation for all the filters among them.
pub(crate) fn fit_all(problem: &Problem<'_>, estimators: &[Estimator]) -> Result<Vec<Fit>, Error> {
    let (data, response) = (&problem.data, problem.response);
    if problem.loss.is_some() {
        estimators.iter().try_for_each(taming::check)?;
        let fits = fit_all(taming::seen(problem)?, estimators)?;
        return Ok(fits.into_iter().map(|fit| fit.made_robust(problem.loss, data, response)).collect());
    }
    let (mut fits, mut filters, mut filtered) = (Vec::new(), Vec::new(), Vec::new());
    for estimator in estimators {
        estimator.validate()?;
        let estimator = resolved(problem, *estimator);
        let solution = match estimator.method() {
            Method::Ols => Some(least_squares(data, response)?),
            Method::Baseline => {
                let (slopes, df) = (vec![0.0; data.scales.width()], (0.0, data.scales.total_df() as f64));
                Some(Solution::new(Route::CrossProducts, slopes, 0.0, data.scales.tss(response), df))
            }
            _ if let Some(net) = estimator.setting().net() => Some(sparse::solve(problem, net)?),
            _ => {
                filters.push(filter(problem, &estimator)?);
                filtered.push((fits.len(), estimator));
                None
            }
        };
        fits.push(solution.map(|solution| finish(problem, estimator, solution, None)));
    }
    if !filters.is_empty() {
        let decomposition = data.decomposition()?;
        let solutions = decomposition.solutions(data.z().ok(), Route::Spectrum, response, &filters);
        for ((place, estimator), solution) in filtered.into_iter().zip(solutions) {
            fits[place] = Some(finish(problem, estimator, solution, Some(&decomposition.spectra[response])));
        }
    }
    Ok(fits.into_iter().flatten().collect())
}

/// The estimator with its default rule spelled out. Only such a default looks for replicates.
pub(crate) fn resolved(problem: &Problem<'_>, estimator: Estimator) -> Estimator {
    if estimator.resolved(true) == estimator {
        estimator
    } else {
        estimator.resolved(problem.has_independent_rows())
    }
}

/// What a training set must be able to do for an estimator to be tuned on it.
pub(crate) fn need(estimator: &Estimator) -> Need {
    match estimator.setting() {
        Setting::Components(Components::Loo) => Need::Rows,
        setting if setting.ridge_rule() == Some(RidgeRule::Loo) => Need::Rows,
        setting if setting.holdout().is_some() => Need::Splits,
        _ => Need::Moments,
    }
}

/// The factors of a fit of this problem, on its whole spectrum.
pub(crate) fn factors(problem: &Problem<'_>, fit: &Fit) -> Result<Vec<f64>, Error> {
    if fit.tuning().net().is_some() {
        let spectrum = &problem.data.decomposition()?.spectra[problem.response];
        return Ok(sparse::ridge_like_factors(spectrum.eigenvalues(), fit.df()));
    }
    Ok(filter(problem, &fit.frozen())?.factors().to_vec())
}

/// What the estimator's rule minimises. One that is not a search is judged by the default search.
pub(crate) fn curve(
    problem: &Problem<'_>,
    estimator: &Estimator,
) -> Result<(Estimator, Vec<CurvePoint>), Error> {
    let problem = taming::seen(problem)?;
    if let (Some(net), setting) = (estimator.setting().net(), estimator.setting()) {
        let searched = setting.value().map_or(setting, |_| setting.with_penalty(LassoPenalty::Cv));
        let judge = estimator.method().with(searched).unwrap_or(*estimator);
        judge.validate()?;
        let point =
            |(parameter, error, std_error)| CurvePoint { parameter, error, std_error: Some(std_error) };
        return Ok((judge, sparse::curve(problem, net)?.into_iter().map(point).collect()));
    }
    let searches = |it: &Estimator| it.cross_validates() || it.ridge_rule().is_some_and(RidgeRule::is_search);
    let estimator = Some(resolved(problem, *estimator))
        .filter(searches)
        .unwrap_or_else(|| resolved(problem, estimator.method().estimator()));
    let mut answers = answers(problem, &estimator)?;
    let (spectrum, unit) =
        (&answers.decomposition.spectra[problem.response], problem.data.scales.mean_weight());
    let point = |(parameter, error, std_error): (f64, f64, Option<f64>)| CurvePoint {
        parameter,
        error: error / unit,
        std_error: std_error.map(|std_error| std_error / unit),
    };
    Ok((estimator, estimator.curve(spectrum, &mut answers).into_iter().map(point).collect()))
}

fn answers<'p, 'a>(problem: &'p Problem<'a>, estimator: &Estimator) -> Result<Answers<'p, 'a>, Error> {
    if need(estimator) == Need::Rows {
        problem.data.rows()?;
    }
    // The splits come first, since their moments add up to those of all the rows.
    let held_out = estimator.setting().holdout().map_or(Ok(&[][..]), |holdout| held_out(problem, holdout))?;
    Ok(Answers { problem, decomposition: problem.data.decomposition()?, held_out, rotated: Vec::new() })
}

fn filter(problem: &Problem<'_>, estimator: &Estimator) -> Result<Filter, Error> {
    let mut answers = answers(problem, estimator)?;
    let spectrum = &answers.decomposition.spectra[problem.response];
    if let Some(Components::Count(requested)) = estimator.components()
        && requested > spectrum.rank()
    {
        return Err(Error::ComponentsPastRank { requested, rank: spectrum.rank() });
    }
    let mut filter = Filter::new(spectrum.rank());
    estimator.tune(spectrum, &mut answers, &mut filter);
    let (none, most) = estimator.method().ends(spectrum);
    if spectrum.rows() >= FLAT_FROM
        && estimator.ridge_rule().is_some_and(RidgeRule::is_search)
        && ![none, most].contains(&filter.parameter())
    {
        estimator.method().set(four_digits(filter.parameter()), spectrum, &mut filter);
    }
    match estimator.ridge_rule() {
        Some(rule) if filter.parameter().is_nan() => {
            let reason = match () {
                _ if spectrum.rank() == 0 => Undefined::NoVariation,
                _ if spectrum.ols_df() == 0 => Undefined::NoResidualDf,
                _ if spectrum.tss() == 0.0 => Undefined::ConstantResponse,
                _ => Undefined::Formula,
            };
            Err(Error::RuleUndefined { rule, reason })
        }
        _ => Ok(filter),
    }
}

/// Rounded towards zero, which keeps a parameter within its search's range.
fn four_digits(value: f64) -> f64 {
    let text = format!("{value:.12e}");
    let cut =
        text.split_once('e').map(|(digits, exponent)| format!("{}e{exponent}", &digits[..digits.len() - 9]));
    cut.and_then(|text| text.parse().ok()).unwrap_or(value)
}

fn finish(
    problem: &Problem<'_>,
    estimator: Estimator,
    solution: Solution,
    spectrum: Option<&Spectrum>,
) -> Fit {
    let mut warnings =
        spectrum.map_or(Vec::new(), |spectrum| tuning_warnings(&estimator, solution.parameter, spectrum));
    let is_tuned = estimator.cross_validates() || estimator.ridge_rule().is_some();
    if estimator.setting().net().is_some() && estimator.setting().value().is_none() {
        if solution.slopes.iter().all(|&slope| slope == 0.0) {
            warnings.push(Warning::FullShrinkage);
        } else if solution.parameter == 0.0 {
            warnings.push(Warning::NoShrinkage);
        }
    }
    let validation = is_tuned.then(|| problem.splits().validation());
    let follows_splits = estimator.setting().holdout() == Some(crate::spectral::Holdout::Splits);
    if is_tuned && !follows_splits && !problem.has_independent_rows() {
        warnings.push(Warning::RuleIgnoresSplits);
    }
    Fit::new(
        &problem.data,
        problem.response,
        estimator,
        solution,
        validation.filter(|_| follows_splits),
        warnings,
    )
}

fn tuning_warnings(estimator: &Estimator, parameter: f64, spectrum: &Spectrum) -> Vec<Warning> {
    let (none, most) = estimator.method().ends(spectrum);
    let is_tuned = estimator.cross_validates() || estimator.ridge_rule().is_some();
    let (lambda, count) = (spectrum.eigenvalues(), parameter as usize);
    let splits_a_tie =
        || count > 0 && lambda.get(count).is_some_and(|&next| next > lambda[count - 1] * (1.0 - 1e-8));
    let warnings = [
        (is_tuned && parameter == most).then_some(Warning::FullShrinkage),
        (is_tuned && parameter == none && none != most).then_some(Warning::NoShrinkage),
        (estimator.method() == Method::Pcr && splits_a_tie()).then_some(Warning::TiedEigenvalues),
    ];
    warnings.into_iter().flatten().collect()
}
