//! Choosing the penalties by the splits in force.

use super::parts::Parts;
use super::whole::Whole;
use crate::error::Error;
use crate::lasso::{Choice, Fold, Mix, Penalties, Search};
use crate::problem::Problem;
use crate::progress::Stage;
use crate::setting::{LassoPenalty, Net};

/// The ratios that are tried where only the penalty is given.
const RATIOS: [f64; 12] = [1.0, 0.99, 0.95, 0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1, 0.05, 0.01];
/// About how many levels of l2 an elastic net tries.
const USUAL_LEVELS: usize = 10;
const CURVE_POINTS: usize = 100;

/// The penalty and the l1 ratio, with all the rows as the solver sees them.
pub(super) fn choose(problem: &Problem<'_>, net: Net) -> Result<(f64, f64, Whole), Error> {
    let search = |rule: fn(Choice) -> Penalties| {
        with_folds(problem, |folds, whole| {
            let chosen = whole.units.for_user(rule(run(problem, folds, whole, net)?.1));
            Ok((chosen.total(), net.l1_ratio.unwrap_or(chosen.l1_ratio())))
        })
    };
    let ((penalty, l1_ratio), whole) = match (net.penalty, net.l1_ratio) {
        (LassoPenalty::Fixed(penalty), Some(l1_ratio)) => ((penalty, l1_ratio), Whole::of(problem)?),
        (LassoPenalty::Fixed(penalty), None) => with_folds(problem, |folds, whole| {
            let mut best = (f64::INFINITY, 1.0);
            for ratio in RATIOS {
                let penalties = whole.units.for_solver(Penalties::mixed(penalty, ratio));
                let errors = folds.iter().map(|fold| fold.error_at(penalties));
                let error = errors.sum::<Result<f64, _>>()?;
                if error < best.0 {
                    best = (error, ratio);
                }
            }
            Ok((penalty, best.1))
        })?,
        (LassoPenalty::Cv, _) => search(|choice| choice.best)?,
        (LassoPenalty::Cv1se, _) => search(|choice| choice.within_one_se)?,
    };
    Ok((penalty, l1_ratio, whole))
}

/// Values of l1, each with the held-out mean squared error and its standard error.
pub(crate) fn curve(problem: &Problem<'_>, net: Net) -> Result<Vec<(f64, f64, f64)>, Error> {
    let points = with_folds(problem, |folds, whole| {
        let (search, choice) = run(problem, folds, whole, net)?;
        let knots = search.curve().knots();
        let (top, least_knot) = (knots[0], knots.iter().copied().rfind(|&knot| knot > 0.0).unwrap_or(0.0));
        let reach = if choice.best.l1 > 0.0 { choice.best.l1 / 30.0 } else { least_knot / 3.0 };
        let bottom = reach.min(top / 100.0).max(knots[knots.len() - 1]).max(1e-9 * top);
        let spaced =
            (0..CURVE_POINTS).map(|i| top * (bottom / top).powf(i as f64 / (CURVE_POINTS - 1) as f64));
        let mut places: Vec<f64> = spaced.chain([choice.best.l1]).filter(|&l1| l1 > 0.0).collect();
        places.sort_by(f64::total_cmp);
        let point = |l1: f64| {
            let (error, std_error) = search.error_at(folds, l1);
            (whole.units.for_user(Penalties { l1, l2: 0.0 }).l1, error, std_error)
        };
        Ok(places.into_iter().map(point).collect())
    });
    Ok(points?.0)
}

type Folds<'f> = [Fold<'f, &'f super::parts::Training<'f>>];

fn with_folds<R>(
    problem: &Problem<'_>,
    task: impl FnOnce(&Folds<'_>, &Whole) -> Result<R, Error>,
) -> Result<(R, Whole), Error> {
    // The parts come first, since their products add up to those of all the rows.
    let plan = problem.plan()?;
    let (products, whole) = (problem.part_products(plan)?, Whole::of(problem)?);
    let parts = Parts::of(problem, plan, &whole, products)?;
    let splits = problem.map_training_sets(
        &plan.cuts,
        false,
        &problem.counter(Stage::Tuning, plan.cuts.len())?,
        |cut| Ok(parts.split(&plan.training_parts(cut), &cut.held_out)),
    )?;
    let folds = splits.iter().map(|(training, judges, weight)| Fold {
        training,
        held_out: judges.view(),
        weight: *weight,
    });
    let result = task(&folds.collect::<Vec<_>>(), &whole)?;
    drop(splits);
    Ok((result, whole))
}

fn run(problem: &Problem<'_>, folds: &Folds<'_>, whole: &Whole, net: Net) -> Result<(Search, Choice), Error> {
    let mut search = Search::default();
    let scales = &problem.data.scales;
    search.noise =
        problem.data.noise_variance(problem.response).map(|it| (it / scales.mean_weight(), scales.rows));
    let mix = net.l1_ratio.map_or(Mix::Free, |ratio| Mix::Ratio(whole.units.ratio_for_solver(ratio)));
    let counter = problem.counter(Stage::Tuning, if mix == Mix::Free { USUAL_LEVELS } else { 1 })?;
    let choice = search.choose_watched(folds, mix, &|| counter.count(usize::from(counter.left() > 1)))?;
    counter.count(counter.left())?;
    Ok((search, choice))
}
