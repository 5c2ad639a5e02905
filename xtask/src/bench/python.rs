//! Fits called from Python, against the fastest peer that pip installs.

use anyhow::{Context, Result};

use super::call::Sample;
use super::process;
use super::table::{Row, Table};

const PACKAGES: [&str; 5] = ["pycollinear", "scikit-learn", "scikit-learn-intelex", "ikpls", "fastridge"];
const WORKS: [&str; 7] = ["ols", "ridge", "tuned-ridge", "pcr", "pls", "tuned-pls", "tuned-lasso"];
const SHAPES: [Sample; 5] = [
    Sample::new(1_000_000, 20),
    Sample::new(200_000, 100),
    Sample::new(20_000, 500),
    Sample::new(3000, 1500),
    Sample::new(200, 5000),
];

pub fn run(table: &mut Table) -> Result<()> {
    let mut ratios = Vec::new();
    for sample in &SHAPES {
        for work in WORKS.into_iter().filter(|&work| work != "ols" || sample.rows > sample.columns) {
            ratios.push(add(table, work, sample, 1.2)?);
        }
    }
    table.add_mean("the fits from Python", &ratios, 4.0);
    add(table, "tuned-pls", &Sample::new(5000, 1000), 2.0).map(drop)
}

/// Each side has a process of its own, so that neither's idle threads spin during the other's time.
fn add(table: &mut Table, work: &str, sample: &Sample, target: f64) -> Result<f64> {
    let script = |who: &str| {
        let mut command = process::python("fits_python.py", &PACKAGES)?;
        command.args([who, work]).args(sample.arguments());
        anyhow::Ok(command)
    };
    let (ours, (fastest, _)) =
        (process::self_timed(&mut script("ours")?)?, process::run(&mut script("peers")?)?);
    let (peer, seconds) =
        fastest.trim().split_once(',').with_context(|| format!("a peer printed {fastest:?}"))?;
    let work = &format!("Python {work} {sample}");
    Ok(table.add(Row { work, ours, peer, peer_seconds: seconds.parse()?, target: Some(target) }))
}
