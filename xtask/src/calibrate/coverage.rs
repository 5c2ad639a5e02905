//! How often nominal 95% prediction intervals hold a new row's response.

use anyhow::Result;
use collinear_core::{Components, Estimator, LiuD, Penalty, Regression, RidgeRule};
use rayon::prelude::*;

use super::population::{Population, Slopes};
use super::print_header;

const ESTIMATORS: [(&str, Estimator); 9] = [
    ("OLS", Estimator::Ols),
    ("ridge", Estimator::Ridge(Penalty::Auto)),
    ("ridge, `gcv`", Estimator::Ridge(Penalty::Rule(RidgeRule::Gcv))),
    ("ridge, k = 10⁻⁴", Estimator::Ridge(Penalty::Fixed(1e-4))),
    ("ridge, k = 5", Estimator::Ridge(Penalty::Fixed(5.0))),
    ("PCR", Estimator::Pcr(Components::Cv)),
    ("PLS", Estimator::Pls(Components::Cv)),
    ("Liu", Estimator::Liu(LiuD::Auto)),
    ("Kibria–Lukman", Estimator::KibriaLukman(Penalty::Auto)),
];
const POPULATIONS: [Population; 5] = [
    Population { correlation: 0.95, slopes: Slopes::Equal, r2: 0.8 },
    Population { correlation: 0.95, slopes: Slopes::Random, r2: 0.99 },
    Population { correlation: 0.5, slopes: Slopes::Random, r2: 0.9 },
    Population { correlation: 0.95, slopes: Slopes::Alternating, r2: 0.9 },
    Population { correlation: 0.9, slopes: Slopes::Equal, r2: 1e-6 },
];
const SHAPES: [(usize, usize); 9] =
    [(8, 3), (13, 4), (30, 5), (150, 10), (30, 25), (30, 28), (30, 29), (20, 60), (40, 150)];
const REPLICATIONS: u64 = 200;
const NEW_ROWS: usize = 100;

/// Prints the lowest and the highest coverage among the populations.
pub fn print() -> Result<()> {
    print_header(&[&["n × p"][..], &ESTIMATORS.map(|(name, _)| name)].concat());
    for (n, p) in SHAPES {
        let cell = |&(_, estimator): &(&str, Estimator)| {
            if estimator == Estimator::Ols && n <= p + 1 {
                return Ok(String::new());
            }
            let (mut low, mut high) = (f64::MAX, 0.0);
            for (index, population) in (0..).zip(POPULATIONS) {
                let seeds = (index * REPLICATIONS..(index + 1) * REPLICATIONS).into_par_iter();
                let covered: Result<usize> =
                    seeds.map(|seed| covered(&estimator, population, n, p, seed)).sum();
                let share = 100.0 * covered? as f64 / (REPLICATIONS as usize * NEW_ROWS) as f64;
                (low, high) = (share.min(low), share.max(high));
            }
            Ok(format!("{low:.1}–{high:.1}"))
        };
        println!("| {n} × {p} | {} |", ESTIMATORS.iter().map(cell).collect::<Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

fn covered(estimator: &Estimator, population: Population, n: usize, p: usize, seed: u64) -> Result<usize> {
    let draw = population.draw(n + NEW_ROWS, p, seed);
    let data = Regression::new(draw.x.subrows(0, n), &draw.y[..n]);
    let predictions = data.forecaster(&data.fit(estimator)?)?.predict(draw.x.subrows(n, NEW_ROWS), 0.95)?;
    let intervals = predictions.into_iter().map(|prediction| prediction?.interval);
    Ok(intervals
        .zip(&draw.y[n..])
        .filter(|(ends, y)| ends.is_some_and(|(low, high)| (low..high).contains(y)))
        .count())
}
