//! Whether the default results hold on replicates, series, panels and an uneven spread.
//!
//! Each training set goes through the analysis library as a table, with no option given.

use anyhow::{Context, Result};
use collinear_analysis::{Data, DataOptions, FitOptions, Predictor, Source, View};
use collinear_core::Method;
use collinear_frame::{ApplyOptions, Column, ReadOptions, Table};
use rayon::prelude::*;

use super::print_header;
use super::worlds::{Population, Row, World};

const fn population(name: &'static str, world: World, predictors: usize, signal: f64) -> Population {
    Population { name, world, predictors, signal }
}

const fn replicates(samples: usize, copies: usize, noise: f64, has_label: bool) -> World {
    World::Replicates { samples, copies, noise, has_label }
}

const fn series(periods: usize, predictors_carry: f64, errors_carry: f64) -> World {
    World::Series { periods, predictors_carry, errors_carry }
}

const POPULATIONS: [Population; 15] = [
    population("40 rows, each twice", replicates(40, 2, 0.0, false), 5, 1.0),
    population("30 samples thrice, with a label", replicates(30, 3, 0.02, true), 4, 1.0),
    population("25 spectra thrice", replicates(25, 3, 0.1, false), 80, 1.0),
    population("20 spectra thrice, no signal", replicates(20, 3, 0.1, false), 80, 0.0),
    population("200 periods, AR 0.7", series(200, 0.7, 0.7), 4, 1.0),
    population("60 periods, AR 0.7", series(60, 0.7, 0.7), 3, 1.0),
    population("160 periods, random walks, errors AR 0.8", series(160, 1.0, 0.8), 6, 1.0),
    population("30 units, 12 periods", World::Panel { units: 30, periods: 12 }, 4, 1.0),
    population("50 units, 4 periods", World::Panel { units: 50, periods: 4 }, 4, 1.0),
    population("300 rows, spread as the mean", World::Uneven { rows: 300, follows_mean: true }, 4, 2.0),
    population("150 rows, spread as exp(x/2)", World::Uneven { rows: 150, follows_mean: false }, 4, 1.0),
    population("1,000 rows, spread as exp(x/2)", World::Uneven { rows: 1000, follows_mean: false }, 4, 1.0),
    population("30 independent rows", World::Independent { rows: 30 }, 3, 1.0),
    population("100 independent rows", World::Independent { rows: 100 }, 6, 1.0),
    population("500 independent rows", World::Independent { rows: 500 }, 2, 3.0),
];

/// Hits among trials.
#[derive(Clone, Copy, Default)]
struct Share(f64, f64);

impl Share {
    fn of(outcomes: impl IntoIterator<Item = bool>) -> Self {
        outcomes
            .into_iter()
            .fold(Self::default(), |share, is_hit| Self(share.0 + f64::from(is_hit), share.1 + 1.0))
    }
}

/// What one method did on one training set.
struct Trial {
    claimed: f64,
    real: f64,
    /// Each new row's prediction, and whether its interval held.
    predictions: Vec<(f64, bool)>,
    slopes: Share,
    shape: String,
}

pub fn print(replications: u64) -> Result<()> {
    print_header(&[
        "population",
        "shape found",
        "method",
        "claimed / real error",
        "predictions",
        "top tenth",
        "slopes",
    ]);
    for population in POPULATIONS {
        let methods = [Method::Ols, Method::Ridge, Method::Pls];
        let methods = &methods[usize::from(population.predictors > 20)..];
        let runs: Vec<Vec<Trial>> = (0..replications)
            .into_par_iter()
            .map(|seed| trials(&population, methods, seed))
            .collect::<Result<_>>()?;
        for (place, method) in methods.iter().enumerate() {
            let all = || runs.iter().map(|trials| &trials[place]);
            let percent = |Share(hits, trials)| {
                if trials > 0.0 { format!("{:.1}%", 100.0 * hits / trials) } else { String::new() }
            };
            let ratio = all().map(|it| it.claimed.powi(2)).sum::<f64>()
                / all().map(|it| it.real.powi(2)).sum::<f64>();
            let top =
                all().flat_map(|it| it.predictions.iter().rev().take(it.predictions.len().div_ceil(10)));
            let expected = expected_shape(population.world);
            let first = [
                population.name.into(),
                format!("`{expected}` {}", percent(Share::of(all().map(|it| it.shape == expected)))),
            ];
            let cells = [
                method.label().into(),
                format!("{:.2}", ratio.sqrt()),
                percent(Share::of(all().flat_map(|it| &it.predictions).map(|it| it.1))),
                percent(Share::of(top.map(|it| it.1))),
                percent(
                    all().fold(Share::default(), |sum, it| Share(sum.0 + it.slopes.0, sum.1 + it.slopes.1)),
                ),
            ];
            println!(
                "| {} | {} |",
                if place == 0 { first.join(" | ") } else { "|".into() },
                cells.join(" | ")
            );
        }
    }
    Ok(())
}

fn expected_shape(world: World) -> &'static str {
    match world {
        World::Replicates { .. } => "groups",
        World::Series { .. } => "series",
        World::Panel { .. } => "panel",
        World::Uneven { .. } => "uneven_spread",
        World::Independent { .. } => "independent",
    }
}

fn trials(population: &Population, methods: &[Method], seed: u64) -> Result<Vec<Trial>> {
    let draw = population.draw(seed);
    let data = Data::new(
        table(population.world, &draw.training)?,
        Source::named("drawn"),
        DataOptions::response("y"),
    )?;
    let compared = data.compare(Some(1))?;
    let trial = |&method: &Method| {
        let mut options = FitOptions::default();
        options.estimator = method.estimator();
        let fitted = data.fit(&options)?;
        let (saved, json) = (fitted.saved()?, fitted.json());
        let predictor = Predictor::new(
            &saved,
            table(population.world, &draw.new)?,
            &ApplyOptions::default(),
            Default::default(),
        )?;
        let predicted = predictor.predict(0..draw.new.len(), 0.95)?.0;
        let pairs =
            || predicted.iter().zip(&draw.new).filter_map(|(prediction, row)| Some(((*prediction)?, row.y)));
        let mut predictions: Vec<_> = pairs()
            .map(|(it, y)| (it.value, it.interval.is_some_and(|(low, high)| (low..=high).contains(&y))))
            .collect();
        predictions.sort_by(|a, b| a.0.total_cmp(&b.0));
        let holds = |(j, &beta): (usize, &f64)| {
            let line =
                json["coefficients"].as_array()?.iter().find(|line| line["term"] == format!("x{j}"))?;
            Some((line["lower"].as_f64()?..line["upper"].as_f64()?).contains(&beta))
        };
        Ok(Trial {
            claimed: compared.comparison().score(method).context("a method was not fitted")?.rmse,
            real: (pairs().map(|(it, y)| (it.value - y).powi(2)).sum::<f64>() / predictions.len() as f64)
                .sqrt(),
            predictions,
            slopes: Share::of(draw.beta.iter().enumerate().filter_map(holds)),
            shape: json["shape"].as_str().unwrap_or_default().into(),
        })
    };
    methods.iter().map(trial).collect()
}

/// The rows as a user's file would have them.
fn table(world: World, rows: &[Row]) -> Result<Table> {
    let numbers =
        |name: &str, value: &dyn Fn(&Row) -> f64| Column::numbers(name, rows.iter().map(value).collect());
    let text = |name: &str| {
        let cells: Vec<String> = rows.iter().map(|row| format!("{name} {}", row.label)).collect();
        Column::text(name, cells.iter().map(|cell| Some(cell.as_str())))
    };
    let date = || Column::dates("date", rows.iter().map(|row| 7.0 * row.period as f64).collect());
    let mut columns = match world {
        World::Replicates { has_label: true, .. } => vec![text("specimen")],
        World::Replicates { .. } | World::Uneven { .. } => Vec::new(),
        World::Series { .. } => vec![date()],
        World::Panel { .. } => vec![
            numbers("firm", &|row| 1.0 + row.label as f64),
            numbers("year", &|row| 2000.0 + row.period as f64),
        ],
        World::Independent { .. } => vec![date(), text("kind")],
    };
    columns.push(numbers("y", &|row| row.y));
    columns.extend((0..rows[0].x.len()).map(|j| numbers(&format!("x{j}"), &|row| row.x[j])));
    Ok(Table::from_columns("drawn", columns, &ReadOptions::default())?)
}
