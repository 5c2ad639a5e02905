//! Library fits, from a matrix in memory to coefficients, against scikit-learn.

use std::process::Command;

use anyhow::{Context, Result};

use super::call::{Call, Sample};
use super::process;
use super::table::{Row, Table};

pub const STANDARD: [Sample; 5] = [
    Sample::new(100, 5),
    Sample::new(1_000_000, 20),
    Sample::new(200_000, 100),
    Sample::new(20_000, 500),
    Sample::new(200, 5000),
];

const BETWEEN: [Sample; 6] = [
    Sample::new(3000, 30),
    Sample::new(5000, 250),
    Sample::new(1000, 800),
    Sample::new(500, 2000),
    Sample::new(60, 400),
    Sample { by_rows: true, ..Sample::new(100_000, 50) },
];

const ILL_CONDITIONED: [Sample; 2] =
    [Sample { own: 1e-10, ..Sample::new(100_000, 50) }, Sample { own: 1e-10, ..Sample::new(200, 5000) }];

const LARGE: [Sample; 4] = [
    Sample::new(10_000_000, 20),
    Sample::new(2_000_000, 100),
    Sample::new(200_000, 500),
    Sample::new(200, 50_000),
];

pub fn run(table: &mut Table) -> Result<()> {
    against_scikit_learn(table, "the standard shapes", &STANDARD)?;
    against_scikit_learn(table, "the shapes between", &BETWEEN)?;
    against_scikit_learn(table, "the ill-conditioned fits", &ILL_CONDITIONED)
}

pub fn run_large(table: &mut Table) -> Result<()> {
    against_scikit_learn(table, "the large fits", &LARGE)
}

fn against_scikit_learn(table: &mut Table, name: &str, samples: &[Sample]) -> Result<()> {
    let mut ratios = Vec::new();
    for sample in samples {
        let peer = process::python("fits_sklearn.py", &["scikit-learn"])?;
        ratios.extend(against(table, peer, sample, Some(2.0))?);
    }
    table.add_mean(name, &ratios, 5.0);
    Ok(())
}

/// Adds a row for each line `work,peer,seconds` that `peer` prints, and returns their ratios.
pub fn against(
    table: &mut Table,
    mut peer: Command,
    sample: &Sample,
    target: Option<f64>,
) -> Result<Vec<f64>> {
    let (output, _) = process::run(peer.args(sample.arguments()))?;
    let row = |line: &str| {
        let fields: Vec<&str> = line.split(',').collect();
        let [name, peer, seconds] =
            fields.try_into().ok().with_context(|| format!("a peer printed {line:?}"))?;
        let work = clap::ValueEnum::from_str(name, false).map_err(anyhow::Error::msg)?;
        let ours = Call { work, sample: *sample, file: None }.time()?;
        Ok(table.add(Row {
            work: &format!("{work} {sample}"),
            ours,
            peer,
            peer_seconds: seconds.parse()?,
            target,
        }))
    };
    output.lines().map(row).collect()
}
