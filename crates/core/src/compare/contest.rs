//! Running every method on the same splits, each tuned inside its training rows.

use super::record::Record;
use super::verdict::{Comparison, Contender, judge};
use crate::error::Error;
use crate::fit::Fit;
use crate::fitting;
use crate::method::Method;
use crate::problem::{Need, Problem};
use crate::progress::{Counter, Stage, Watcher};
use crate::rows::Scales;
use crate::splits::{Cut, Plan, Splits, renumbered};

/// Runs of periods that count as independent, for standard errors and for the jackknife.
const TIME_BLOCKS: usize = 10;

/// Repeats average out the luck of the deal, which matters less the more rows there are, and they
/// cost the cube of the predictors.
fn usual_repeats(rows: usize, predictors: usize) -> usize {
    match (rows, rows.min(predictors)) {
        (100_000.., _) | (_, 300..) => 1,
        (2000.., _) => 2,
        _ => 5,
    }
}

/// A method's usual share of the work on one training set. Ridge decomposes it for all the filters,
/// and PCR does the same for its folds.
fn effort(method: Method, scales: &Scales) -> usize {
    match method {
        Method::ElasticNet if scales.rows < 2 * scales.width() => 60,
        Method::ElasticNet => 12,
        Method::Pcr => 10,
        Method::Ridge | Method::Lasso => 2,
        Method::Ols => 1,
        _ => 0,
    }
}

pub(crate) fn compare(
    problem: &Problem<'_>,
    repeats: Option<usize>,
    watcher: Option<&Watcher<'_>>,
) -> Result<Comparison, Error> {
    let (rows, scales) = (problem.data.rows()?, &problem.data.scales);
    let repeats = repeats.unwrap_or(usual_repeats(scales.rows, scales.width()));
    if problem.loss.is_some() {
        return Err(Error::NoRobustForm { what: "a comparison of methods" });
    } else if scales.rows < 6 {
        return Err(Error::TooFewRows { rows: scales.rows, needed: 6 });
    } else if !(1..=1000).contains(&repeats) {
        return Err(Error::Parameter { name: "repeats", value: repeats as f64, allowed: "from 1 to 1000" });
    }
    let methods: Vec<Method> = Method::ALL.iter().copied().filter(|method| method.is_compared()).collect();
    let estimators: Vec<_> =
        methods.iter().map(|method| fitting::resolved(problem, method.estimator())).collect();
    let need = estimators.iter().map(fitting::need).max().unwrap_or(Need::Moments);

    // Forward splits are nested, so they measure the error, and blocks of time the slopes' movement.
    let mut plans: Vec<_> = problem.plans(repeats)?.into_iter().map(|plan| (plan, Use::Both)).collect();
    let (folds, repeats) = (plans[0].0.cuts.len(), plans.len());
    let (unit_of, units) = match problem.splits() {
        Splits::Groups(groups) => match renumbered(groups.iter().copied()) {
            (_, ..3) => return Err(Error::Splits("a comparison needs at least three groups")),
            numbered => numbered,
        },
        Splits::Time { periods, .. } => {
            let blocks = Plan::time_blocks(periods, 2 * TIME_BLOCKS);
            plans[0].1 = Use::Errors;
            plans.push((Plan::time_blocks(periods, TIME_BLOCKS), Use::Slopes));
            match blocks.parts {
                ..3 => return Err(Error::Splits("a comparison needs at least three periods")),
                // One period is held out, and one unit has no standard error.
                3 => ((0..scales.rows as u32).collect(), scales.rows),
                _ => (blocks.part_of, 2 * TIME_BLOCKS),
            }
        }
        _ => ((0..scales.rows as u32).collect(), scales.rows),
    };
    let (tss, spreads) = (scales.tss(problem.response), scales.standard_deviations());
    let unit = if tss > 0.0 { (tss / scales.total_weight).sqrt() } else { 1.0 };

    let (cuts, steps): (usize, usize) = (
        plans.iter().map(|(plan, _)| plan.cuts.len()).sum(),
        methods.iter().map(|&method| effort(method, scales)).sum(),
    );
    let counter = Counter::start(watcher, Stage::Comparing, cuts * (1 + steps))?;
    let mut records = vec![Ok(Record::new(units)); methods.len()];
    for (plan, purpose) in plans {
        let partition = problem.partition_by(plan)?;
        let run = |cut: &Cut| {
            let (training, held_rows) =
                (problem.training(&partition, cut, need)?, partition.plan.rows(&cut.held_out));
            let held_out = problem.pick(&held_rows)?;
            let outcome = |estimator| {
                let fit = fitting::fit(&training, estimator)?;
                let slopes: Vec<f64> =
                    fit.slopes().iter().zip(&spreads).map(|(slope, sd)| slope * sd / unit).collect();
                Ok((fit.predict(held_out.x())?, (slopes, to_new_sample(&fit, scales.rows))))
            };
            let mut outcomes: Vec<Result<_, Error>> = Vec::new();
            for estimator in &estimators {
                outcomes.push(outcome(estimator));
                counter.count(effort(estimator.method(), scales))?;
            }
            Ok((outcomes, held_rows))
        };
        for (outcomes, held_rows) in problem.map_training_sets(
            &partition.plan.cuts,
            Problem::copies_rows(&partition, need),
            &counter,
            run,
        )? {
            for (record, outcome) in records.iter_mut().zip(outcomes) {
                match (record.as_mut(), outcome) {
                    (Ok(record), Ok((predictions, slopes))) => {
                        record.slopes.extend((purpose != Use::Errors).then_some(slopes));
                        for (&row, prediction) in
                            held_rows.iter().zip(predictions).filter(|_| purpose != Use::Slopes)
                        {
                            let (place, weight) =
                                (unit_of[row] as usize, rows.weight(row) / scales.mean_weight());
                            record.losses[place] +=
                                weight * ((rows.y(problem.response)[row] - prediction) / unit).powi(2);
                            record.weights[place] += weight;
                        }
                    }
                    (Ok(_), Err(error)) => *record = Err(error),
                    (Err(_), _) => {}
                }
            }
        }
        records.iter_mut().flatten().filter(|_| purpose != Use::Slopes).for_each(Record::end_repeat);
    }

    let best = records.iter().flatten().min_by(|a, b| a.rmse().total_cmp(&b.rmse()));
    let contender = |(&method, record): (&Method, &Result<Record, Error>)| {
        let score = record.as_ref().map_err(Clone::clone).map(|record| {
            let mut score = record.score(best.unwrap_or(record), unit);
            if method == Method::Baseline {
                score.tied_with_best = !record.is_beaten_by(best.unwrap_or(record));
            }
            score
        });
        Contender { method, score }
    };
    let contenders: Vec<_> = methods.iter().zip(&records).map(contender).collect();
    Ok(Comparison {
        verdict: judge(&contenders),
        contenders,
        validation: problem.splits().validation(),
        folds,
        repeats,
    })
}

/// What turns the variance of training sets' slopes into a new sample's. They overlap: leaving out
/// d of n rows shows d/(n − d) of it. And a row that is left out moves the fit 1/(1 − h) times as
/// far as it pulled, which overstates it by that factor where the mean leverage h is large.
fn to_new_sample(training: &Fit, rows: usize) -> f64 {
    let kept = training.rows() as f64;
    kept / (rows as f64 - kept) * (1.0 - (training.df() + 1.0) / kept).max(0.2)
}

/// What a plan's training sets are asked for.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Errors,
    Slopes,
    Both,
}
