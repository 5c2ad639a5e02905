//! How often the search for bad rows names one in clean data, and how often it finds planted faults.

use anyhow::Result;
use collinear_core::{Outlier, OutlierSearch, Variable};
use rayon::prelude::*;

use super::population::{Draw, Population, Slopes};
use super::print_header;

const SHAPES: [(usize, usize); 12] = [
    (10, 2),
    (13, 4),
    (20, 3),
    (30, 25),
    (60, 3),
    (100, 10),
    (506, 13),
    (30, 500),
    (60, 400),
    (2000, 100),
    (20_000, 5),
    (100_000, 50),
];
const CORRELATION: f64 = 0.99;
const POPULATION: Population = Population { correlation: CORRELATION, slopes: Slopes::Random, r2: 0.95 };
const UNRELATED: Population = Population { correlation: 0.0, slopes: Slopes::Equal, r2: 0.2 };

/// Changes a draw, and returns the cells that it spoiled.
type Change = fn(&mut Draw) -> Vec<(usize, Variable)>;

const HONEST: [(&str, Population, Change); 5] = [
    ("normal, collinear", POPULATION, |_| Vec::new()),
    ("normal, unrelated", UNRELATED, |_| Vec::new()),
    ("in triplicate", POPULATION, triplicate),
    ("uneven spread", POPULATION, uneven_spread),
    ("a log-normal column", UNRELATED, log_normal),
];
const FAULTS: [(&str, Change); 5] = [
    ("a cell off by 20 SD", |draw| shift_predictor(draw, &[3], 20.0)),
    ("−999 in a tenth of rows", codes),
    ("a cell off by 3 SD", |draw| shift_predictor(draw, &[3], 3.0)),
    ("three such cells", |draw| shift_predictor(draw, &[3, 5, 8], 3.0)),
    ("a response off by 10σ", shift_response),
];

pub fn print() -> Result<()> {
    println!("Clean tables that name a row, %\n");
    print_header(&[&["n × p"][..], &HONEST.map(|(name, ..)| name)].concat());
    for (n, p) in SHAPES {
        let cells =
            HONEST.map(|(_, population, change)| share(population, n, p, change, |_, it| !it.is_empty()));
        println!("| {n} × {p} | {} |", cells.into_iter().collect::<Result<Vec<_>>>()?.join(" | "));
    }
    println!("\nSpoiled tables in which every spoiled row is named, with its column, %\n");
    print_header(&[&["n × p"][..], &FAULTS.map(|(name, _)| name)].concat());
    for (n, p) in SHAPES {
        let cells = FAULTS.map(|(_, change)| share(POPULATION, n, p, change, finds_all));
        println!("| {n} × {p} | {} |", cells.into_iter().collect::<Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

fn share(
    population: Population,
    n: usize,
    p: usize,
    change: Change,
    counts: impl Fn(&[(usize, Variable)], &[Outlier]) -> bool + Sync,
) -> Result<String> {
    let replications = (5_000_000 / (n * p) as u64).clamp(10, 1000);
    let one = |seed: u64| {
        let mut draw = population.draw(n, p, seed);
        let spoiled = change(&mut draw);
        Ok(u64::from(counts(&spoiled, &OutlierSearch::new(draw.x.as_ref()).response(&draw.y).run()?)))
    };
    let count: Result<u64> = (0..replications).into_par_iter().map(one).sum();
    Ok(format!("{:.1}", 100.0 * count? as f64 / replications as f64))
}

fn finds_all(spoiled: &[(usize, Variable)], found: &[Outlier]) -> bool {
    spoiled.iter().all(|(row, variable)| {
        let place = found.binary_search_by_key(row, |outlier| outlier.row);
        place.is_ok_and(|place| found[place].variable == *variable || found[place].others.contains(variable))
    })
}

fn triplicate(draw: &mut Draw) -> Vec<(usize, Variable)> {
    for row in (0..draw.y.len()).filter(|row| row % 3 > 0) {
        let first = row - row % 3;
        draw.y[row] = draw.y[first];
        (0..draw.x.ncols()).for_each(|j| draw.x[(row, j)] = draw.x[(first, j)] + 0.01 * draw.x[(row, j)]);
    }
    Vec::new()
}

/// The errors' standard deviation grows sevenfold across the usual range of the first predictor.
fn uneven_spread(draw: &mut Draw) -> Vec<(usize, Variable)> {
    for (y, x) in draw.y.iter_mut().zip(draw.x.row_iter()) {
        let mean: f64 = x.iter().zip(&draw.beta).map(|(x, beta)| x * beta).sum();
        *y = mean + (*y - mean) * (x[0] / 2.0).exp();
    }
    Vec::new()
}

fn log_normal(draw: &mut Draw) -> Vec<(usize, Variable)> {
    draw.x.col_as_slice_mut(0).iter_mut().for_each(|x| *x = (0.7 * *x).exp());
    Vec::new()
}

/// Moves cells through the column's centre, so that a small shift leaves them ordinary in it.
fn shift_predictor(draw: &mut Draw, rows: &[usize], size: f64) -> Vec<(usize, Variable)> {
    rows.iter().for_each(|&row| draw.x[(row, 1)] -= size.copysign(draw.x[(row, 1)]));
    rows.iter().map(|&row| (row, Variable::Predictor(1))).collect()
}

fn codes(draw: &mut Draw) -> Vec<(usize, Variable)> {
    let rows = (0..draw.y.len()).step_by(10);
    rows.clone().for_each(|row| draw.x[(row, 1)] = -999.0);
    rows.map(|row| (row, Variable::Predictor(1))).collect()
}

fn shift_response(draw: &mut Draw) -> Vec<(usize, Variable)> {
    draw.y[3] += 10.0 * draw.noise_variance.sqrt();
    vec![(3, Variable::Response)]
}
