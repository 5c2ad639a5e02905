//! Fits from a matrix in memory to coefficients, called from Python and from Rust, against the fastest
//! peer that pip installs.

use anyhow::{Context, Result};

use super::call::{Call, Sample, Work};
use super::process;
use super::table::{Row, Table};

const PACKAGES: [&str; 5] = ["pycollinear", "scikit-learn", "scikit-learn-intelex", "ikpls", "fastridge"];

const UNTUNED: &[Work] = &[Work::Ols, Work::Ridge, Work::Pcr, Work::Pls];
const TUNED: &[Work] = &[Work::TunedRidge, Work::RidgeLoo, Work::TunedPls, Work::TunedLasso];

pub const STANDARD: [Sample; 5] = [
    Sample::by_rows(1_000_000, 20),
    Sample::by_rows(200_000, 100),
    Sample::by_rows(20_000, 500),
    Sample::by_rows(3000, 1500),
    Sample::by_rows(200, 5000),
];

const BETWEEN: [Sample; 6] = [
    Sample::new(300_000, 45),
    Sample::new(7000, 330),
    Sample::by_rows(1000, 800),
    Sample::new(500, 2000),
    Sample { own: 1e-10, ..Sample::by_rows(100_000, 50) },
    Sample { own: 1e-10, ..Sample::by_rows(200, 5000) },
];

const LARGE: [Sample; 4] = [
    Sample::by_rows(10_000_000, 20),
    Sample::by_rows(2_000_000, 100),
    Sample::by_rows(200_000, 500),
    Sample::by_rows(200, 50_000),
];

pub fn run(table: &mut Table) -> Result<()> {
    add_all(table, &STANDARD, &[UNTUNED, TUNED].concat())?;
    let sample = Sample::by_rows(5000, 1000);
    add(table, Work::TunedPls, sample, &fastest_peer(Work::TunedPls, sample)?, 2.0).map(drop)
}

pub fn run_between(table: &mut Table) -> Result<()> {
    add_all(table, &BETWEEN, &[UNTUNED, &[Work::TunedRidge, Work::TunedPls]].concat())
}

pub fn run_large(table: &mut Table) -> Result<()> {
    add_all(table, &LARGE, UNTUNED)
}

fn add_all(table: &mut Table, samples: &[Sample], works: &[Work]) -> Result<()> {
    let (mut ratios, mut peer) = (Vec::new(), Default::default());
    for &sample in samples {
        for &work in works.iter().filter(|&&work| work != Work::Ols || sample.rows > sample.columns) {
            // Leave-one-out follows our default rule, and has the same peers.
            if work != Work::RidgeLoo {
                peer = fastest_peer(work, sample)?;
            }
            ratios.push(add(table, work, sample, &peer, 1.2)?);
        }
    }
    table.add_mean("the fits from Python", &ratios, 4.0);
    Ok(())
}

/// Gives the ratio from Python. Each side has a process of its own, so that neither's idle threads
/// spin during the other's time.
fn add(table: &mut Table, work: Work, sample: Sample, peer: &(String, f64), target: f64) -> Result<f64> {
    let mut add = |interface: &str, ours| {
        let work = &format!("{interface} {work} {sample}");
        table.add(Row { work, ours, peer: &peer.0, peer_seconds: peer.1, target: Some(target) })
    };
    add("Rust", Call { work, sample, file: None }.time()?);
    Ok(add("Python", process::self_timed(&mut script("ours", work, sample)?)?))
}

fn fastest_peer(work: Work, sample: Sample) -> Result<(String, f64)> {
    let (line, _) = process::run(&mut script("peers", work, sample)?)?;
    let (peer, seconds) = line.trim().split_once(',').with_context(|| format!("a peer printed {line:?}"))?;
    Ok((peer.into(), seconds.parse()?))
}

fn script(who: &str, work: Work, sample: Sample) -> Result<std::process::Command> {
    let mut command = process::python("fits.py", &PACKAGES)?;
    command
        .args([who, &work.to_string()])
        .args(sample.arguments())
        .args(sample.by_rows.then_some("--by-rows"));
    Ok(command)
}
