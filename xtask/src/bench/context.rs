//! Library fits against R's packages and linfa.

use std::process::Command;

use anyhow::Result;

use super::table::Table;
use super::{fits, process};
use crate::in_repository;

pub fn run(table: &mut Table) -> Result<()> {
    let remedy = "install R with glmnet and pls (on Debian: `apt install r-cran-glmnet r-cran-pls`)";
    process::require(
        Command::new("Rscript").args(["-e", "library(glmnet); library(pls)"]),
        "fits.R",
        remedy,
    )?;
    for sample in &fits::STANDARD {
        let mut r = Command::new("Rscript");
        r.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE").arg(in_repository("peers/fits.R"));
        fits::against(table, r, sample, None)?;
        let mut linfa = Command::new(env!("CARGO"));
        linfa.current_dir(in_repository("peers/linfa")).args(["run", "--release", "--quiet", "--"]);
        fits::against(table, linfa, sample, None)?;
    }
    Ok(())
}
