//! From a problem and an estimator to a fit: tune, solve, and return to the caller's units.

use crate::error::{Error, Undefined};
use crate::fit::{Fit, Warning};
use crate::held_out::{Answers, held_out};
use crate::method::{Estimator, Method, count_on};
use crate::problem::{Need, Problem};
use crate::setting::{Components, LassoPenalty, Setting, Tuning};
use crate::solver::{Route, Solution, intercept_alone, least_squares, quick_solution};
use crate::spectral::{Filter, HeldOut, Holdout, RidgeRule, Spectrum};
use crate::{krylov_folds, sparse, taming};

/// From this many rows a criterion is so flat that rounding moves its minimum. A searched parameter is
/// then cut to four digits, so that the same rows in another order, or in batches, give the same fit.
const FLAT_FROM: usize = 500;
/// Predictors from which a search on a rough spectrum, and then a quick route, save time.
const ROUGH_FROM: usize = 64;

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
    if problem.loss.is_some() {
        return Ok(fit_all(problem, &[*estimator])?.remove(0));
    }
    let estimator = resolved(problem, *estimator);
    let quick = |estimator: &Estimator| quick_solution(&problem.data, problem.response, estimator);
    match quick_tuning(problem, &estimator)? {
        Some((tuning, warnings)) => {
            let fixed = estimator.at(tuning);
            let by_spectrum = || Ok::<_, Error>(filtered(problem, &[filter(problem, &fixed)?])?.remove(0));
            Ok(finish(problem, estimator, quick(&fixed).map_or_else(by_spectrum, Ok)?, warnings))
        }
        None => match quick(&estimator) {
            Some(solution) => Ok(finish(problem, estimator, solution, Vec::new())),
            None => Ok(fit_all(problem, &[estimator])?.remove(0)),
        },
    }
}

/// What a search chooses, with its warnings, if it can do without the exact spectrum of all the rows.
fn quick_tuning(
    problem: &Problem<'_>,
    estimator: &Estimator,
) -> Result<Option<(Tuning, Vec<Warning>)>, Error> {
    if let Some(curve) = krylov_curve(problem, estimator)? {
        let count = count_on(curve, estimator.setting()) as usize;
        return Ok(Some((
            Tuning::Components(count),
            Vec::from_iter((count == 0).then_some(Warning::FullShrinkage)),
        )));
    }
    let (scales, rule) = (&problem.data.scales, estimator.ridge_rule());
    let has_quick_route = match estimator.method() {
        Method::Ridge => rule.is_some_and(RidgeRule::is_search),
        Method::Pcr => estimator.cross_validates(),
        _ => false,
    };
    if !has_quick_route || scales.rows < FLAT_FROM || scales.width() < ROUGH_FROM || problem.data.z().is_err()
    {
        return Ok(None);
    }
    let held_out = held_out_for(problem, estimator)?;
    let Some(decomposition) = problem.data.rough_decomposition()? else { return Ok(None) };
    let parameter =
        tune(Answers { problem, decomposition, held_out, rotated: Vec::new() }, estimator)?.parameter();
    let spectrum = &decomposition.spectra[problem.response];
    let tuning = match rule {
        // As k nears 0, a row of leverage 1 has a ratio of two rounding errors for its residual.
        Some(RidgeRule::Loo) if parameter < 1e-3 * spectrum.eigenvalues()[spectrum.rank() - 1] => {
            return Ok(None);
        }
        Some(_) => Tuning::K(parameter),
        None => Tuning::Components(parameter as usize),
    };
    Ok(Some((tuning, tuning_warnings(estimator, parameter, spectrum))))
}

fn krylov_curve<'p>(
    problem: &'p Problem<'_>,
    estimator: &Estimator,
) -> Result<Option<&'p [(f64, f64)]>, Error> {
    match (estimator.method(), estimator.setting().holdout()) {
        (Method::Pls, Some(Holdout::Splits)) => krylov_folds::curve(problem),
        _ => Ok(None),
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
    let (mut fits, mut filters, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for estimator in estimators {
        estimator.validate()?;
        let estimator = resolved(problem, *estimator);
        let solution = match estimator.method() {
            Method::Ols => Some(least_squares(data, response)?),
            Method::Baseline => Some(intercept_alone(&data.scales, response)),
            _ if let Some(net) = estimator.setting().net() => Some(sparse::solve(problem, net)?),
            _ => {
                filters.push(filter(problem, &estimator)?);
                places.push((fits.len(), estimator));
                None
            }
        };
        fits.push(solution.map(|solution| finish(problem, estimator, solution, Vec::new())));
    }
    if !filters.is_empty() {
        let spectrum = &data.decomposition()?.spectra[response];
        for ((place, estimator), solution) in places.into_iter().zip(filtered(problem, &filters)?) {
            let warnings = tuning_warnings(&estimator, solution.parameter, spectrum);
            fits[place] = Some(finish(problem, estimator, solution, warnings));
        }
    }
    Ok(fits.into_iter().flatten().collect())
}

fn filtered(problem: &Problem<'_>, filters: &[Filter]) -> Result<Vec<Solution>, Error> {
    Ok(problem.data.decomposition()?.solutions(
        problem.data.z().ok(),
        Route::Spectrum,
        problem.response,
        filters,
    ))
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
    let unit = problem.data.scales.mean_weight();
    let point = |(parameter, error, std_error): (f64, f64, Option<f64>)| CurvePoint {
        parameter,
        error: error / unit,
        std_error: std_error.map(|std_error| std_error / unit),
    };
    let points = match krylov_curve(problem, &estimator)? {
        Some(curve) => {
            curve.iter().zip(0..).map(|(it, count)| (f64::from(count), it.0, Some(it.1))).collect()
        }
        None => {
            let mut answers = answers(problem, &estimator)?;
            estimator.curve(&answers.decomposition.spectra[problem.response], &mut answers)
        }
    };
    Ok((estimator, points.into_iter().map(point).collect()))
}

/// The splits that a rule needs. They come before any decomposition, since their moments add up to
/// those of all the rows.
fn held_out_for<'p>(problem: &'p Problem<'_>, estimator: &Estimator) -> Result<&'p [HeldOut<f64>], Error> {
    if need(estimator) == Need::Rows {
        problem.data.rows()?;
    }
    estimator.setting().holdout().map_or(Ok(&[]), |holdout| held_out(problem, holdout))
}

fn answers<'p, 'a>(problem: &'p Problem<'a>, estimator: &Estimator) -> Result<Answers<'p, 'a>, Error> {
    let held_out = held_out_for(problem, estimator)?;
    Ok(Answers { problem, decomposition: problem.data.decomposition()?, held_out, rotated: Vec::new() })
}

fn filter(problem: &Problem<'_>, estimator: &Estimator) -> Result<Filter, Error> {
    tune(answers(problem, estimator)?, estimator)
}

fn tune(mut answers: Answers<'_, '_>, estimator: &Estimator) -> Result<Filter, Error> {
    let spectrum = &answers.decomposition.spectra[answers.problem.response];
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
        // What counts is the distance from no shrinkage, which for Liu's d is 1 − d.
        estimator.method().set(none + four_digits(filter.parameter() - none), spectrum, &mut filter);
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
    mut warnings: Vec<Warning>,
) -> Fit {
    let is_tuned = is_tuned(&estimator);
    if estimator.setting().net().is_some() && estimator.setting().value().is_none() {
        if solution.slopes.iter().all(|&slope| slope == 0.0) {
            warnings.push(Warning::FullShrinkage);
        } else if solution.parameter == 0.0 {
            warnings.push(Warning::NoShrinkage);
        }
    }
    let validation = is_tuned.then(|| problem.splits().validation());
    let follows_splits = estimator.setting().holdout() == Some(Holdout::Splits);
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

fn is_tuned(estimator: &Estimator) -> bool {
    estimator.cross_validates() || estimator.ridge_rule().is_some()
}

fn tuning_warnings(estimator: &Estimator, parameter: f64, spectrum: &Spectrum) -> Vec<Warning> {
    let (none, most) = estimator.method().ends(spectrum);
    let is_tuned = is_tuned(estimator);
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
