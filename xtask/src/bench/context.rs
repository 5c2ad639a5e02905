//! Library calls against R's packages and linfa, and the lasso's path against scikit-learn.

use std::process::Command;

use anyhow::{Context, Result};

use super::call::{Call, Sample};
use super::table::{Row, Table};
use super::{fits, process};
use crate::in_repository;

pub fn run(table: &mut Table) -> Result<()> {
    let remedy = "install R with glmnet and pls (on Debian: `apt install r-cran-glmnet r-cran-pls`)";
    process::require(
        Command::new("Rscript").args(["-e", "library(glmnet); library(pls)"]),
        "fits.R",
        remedy,
    )?;
    for sample in &fits::STANDARD.map(|sample| Sample { by_rows: false, ..sample }) {
        let mut r = Command::new("Rscript");
        r.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE").arg(in_repository("peers/fits.R"));
        against(table, r, sample, None)?;
        let mut linfa = Command::new(env!("CARGO"));
        linfa.current_dir(in_repository("peers/linfa")).args(["run", "--release", "--quiet", "--"]);
        against(table, linfa, sample, None)?;
    }
    Ok(())
}

pub fn run_lasso_path(table: &mut Table) -> Result<()> {
    for sample in [Sample::by_rows(200_000, 100), Sample::by_rows(5000, 1000), Sample::by_rows(200, 5000)] {
        against(table, process::python("lasso_sklearn.py", &["scikit-learn"])?, &sample, Some(2.0))?;
    }
    Ok(())
}

/// Adds a row for each line `work,peer,seconds` that `peer` prints.
fn against(table: &mut Table, mut peer: Command, sample: &Sample, target: Option<f64>) -> Result<()> {
    for line in process::run(peer.args(sample.arguments()))?.0.lines() {
        let fields: Vec<&str> = line.split(',').collect();
        let [name, peer, seconds] =
            fields.try_into().ok().with_context(|| format!("a peer printed {line:?}"))?;
        let work = clap::ValueEnum::from_str(name, false).map_err(anyhow::Error::msg)?;
        let ours = Call { work, sample: *sample, file: None }.time()?;
        table.add(Row {
            work: &format!("Rust {work} {sample}"),
            ours,
            peer,
            peer_seconds: seconds.parse()?,
            target,
        });
    }
    Ok(())
}
