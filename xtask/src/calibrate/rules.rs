//! How well each ridge search predicts.

use std::path::Path;

use anyhow::Result;
use collinear_core::faer::Mat;
use collinear_core::{Error, Estimator, Fit, Folds, Regression, RidgeRule};
use rayon::prelude::*;

use super::population::{Population, Slopes};
use super::print_header;
use crate::verify::{Data, classic_models};

/// The default, and then the three that it is judged against.
const RULES: [RidgeRule; 4] = [RidgeRule::RemlGcv, RidgeRule::Reml, RidgeRule::Gcv, RidgeRule::Loo];
const SHAPES: [(usize, usize); 6] = [(15, 5), (30, 5), (30, 25), (100, 20), (20, 60), (50, 200)];
const REPLICATIONS: u64 = 400;
const DEALS: u64 = 20;

/// Each rule's mean squared error of prediction, up to a common factor.
type Errors = [f64; RULES.len()];

pub fn print(reference: Option<&Path>) -> Result<()> {
    let mut cells = Vec::new();
    for slopes in [Slopes::Equal, Slopes::Random, Slopes::OnlyFirst, Slopes::Alternating, Slopes::Trailing] {
        for (correlation, r2) in [0.5, 0.95].into_iter().flat_map(|c| [0.3, 0.9, 0.99].map(|r2| (c, r2))) {
            cells.extend(SHAPES.map(|shape| (Population { correlation, slopes, r2 }, shape)));
        }
    }
    print_header(&["data", "rule", "best in", "median excess", "mean excess", "worst excess"]);
    summarise("simulated designs", &cells.par_iter().map(simulate).collect::<Result<Vec<_>>>()?);
    if let Some(reference) = reference {
        let validate = |(name, formula)| {
            cross_validate(&Data::read(&reference.join("data").join(name).with_extension("csv"), formula)?)
        };
        summarise("classic data sets", &classic_models().map(validate).collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}

fn add_errors(errors: &mut Errors, data: &Regression<'_>, error: impl Fn(Fit) -> f64) -> Result<(), Error> {
    for (sum, rule) in errors.iter_mut().zip(RULES) {
        *sum += error(data.fit(&Estimator::Ridge(rule.into()))?);
    }
    Ok(())
}

fn simulate(&(population, (n, p)): &(Population, (usize, usize))) -> Result<Errors> {
    let mut errors = Errors::default();
    for seed in 0..REPLICATIONS {
        let draw = population.draw(n, p, seed);
        add_errors(&mut errors, &Regression::new(draw.x.as_ref(), &draw.y), |fit| {
            let misses: Vec<f64> = fit.slopes().iter().zip(&draw.beta).map(|(b, beta)| b - beta).collect();
            1.0 + (fit.intercept().powi(2) + population.variance_of(&misses)) / draw.noise_variance
        })?;
    }
    Ok(errors)
}

fn cross_validate(data: &Data) -> Result<Errors> {
    let (x, y, mut folds) = (&data.0.x, data.0.y.as_deref().unwrap_or_default(), Vec::new());
    for seed in 0..DEALS {
        for split in (Folds { count: 10, seed }).deal(y.len())? {
            let rows = Mat::from_fn(split.training.len(), x.ncols(), |i, j| x[(split.training[i], j)]);
            let responses: Vec<f64> = split.training.iter().map(|&row| y[row]).collect();
            let mut errors = Errors::default();
            add_errors(&mut errors, &Regression::new(&rows, &responses), |fit| {
                let miss = |i: usize| fit.predict(x.subrows(i, 1)).map_or(f64::NAN, |value| value[0] - y[i]);
                split.held_out.iter().map(|&i| miss(i).powi(2)).sum()
            })?;
            folds.push(errors);
        }
    }
    Ok(std::array::from_fn(|rule| folds.iter().map(|errors| errors[rule]).sum()))
}

/// A rule's excess is its error over that of the best of `reml`, `gcv` and `loo`, less 1.
fn summarise(name: &str, cases: &[Errors]) {
    for (index, rule) in RULES.into_iter().enumerate() {
        let excess = |errors: &Errors| {
            100.0 * (errors[index] / errors[1..].iter().fold(f64::MAX, |a, &b| a.min(b)) - 1.0)
        };
        let mut excesses: Vec<f64> = cases.iter().map(excess).collect();
        excesses.sort_by(f64::total_cmp);
        let (count, wins) = (excesses.len(), excesses.partition_point(|&excess| excess <= 0.0));
        let (median, mean) = (excesses[count / 2], excesses.iter().sum::<f64>() / count as f64);
        println!(
            "| {count} {name} | `{rule}` | {wins} | {median:.1}% | {mean:.1}% | {:.0}% |",
            excesses[count - 1]
        );
    }
}
