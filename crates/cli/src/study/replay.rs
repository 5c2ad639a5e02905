//! `replay`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use clap::Args;
use collinear_report::study;
use collinear_sim::{Cell, Key, Study};
use collinear_syntax::Dialect;

use super::file::StudyFile;
use crate::output;

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    study: StudyFile,
    /// The cell, as levels such as `n=20,sigma=5`, or as its number in results.csv's order
    #[arg(long, value_name = "CELL", default_value = "")]
    cell: String,
    /// The replication's number, counting from 1
    #[arg(long, value_name = "R", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    replication: u64,
    /// Print the true β and each estimator's coefficients and measures, in place of the data
    #[arg(long)]
    fits: bool,
}

impl Replay {
    pub fn run(self) -> Result<()> {
        let study = self.study.read(None, &mut output::guard(&[])?)?;
        let replay = study.replay(&find_cell(&study, &self.cell)?, self.replication - 1)?;
        output::print(if self.fits {
            study::replayed_fits_csv(&study, &replay)
        } else {
            study::replayed_data_csv(&replay)
        })
    }
}

fn find_cell(study: &Study, choice: &str) -> Result<Cell> {
    let (mut cells, keys) = (study.cells().to_vec(), study.keys());
    if let Ok(number) = choice.parse::<usize>() {
        match number.checked_sub(1).and_then(|index| cells.get(index)) {
            Some(cell) => return Ok(cell.clone()),
            None => bail!("--cell {number}: the study's cells are numbered from 1 to {}", cells.len()),
        }
    }
    for condition in choice.split(',').filter(|condition| !condition.trim().is_empty()) {
        let (name, level) =
            condition.split_once('=').map_or(("", ""), |(name, level)| (name.trim(), level.trim()));
        let Some(&key) = keys.iter().find(|key| key.name() == name) else {
            let names: Vec<&str> = keys.iter().map(|key| key.name()).collect();
            bail!("--cell {condition}: write KEY=LEVEL, where KEY is one of {}", names.join(", "));
        };
        let levels: BTreeSet<String> = cells.iter().map(|cell| cell.label(key)).collect();
        let same = |label: String| {
            label == level || label.parse::<f64>().is_ok_and(|number| level.parse() == Ok(number))
        };
        cells.retain(|cell| same(cell.label(key)));
        if cells.is_empty() {
            let levels = levels.into_iter().take(20).collect::<Vec<_>>().join(", ");
            bail!("--cell {condition}: no cell has that level; the levels are {levels}");
        }
    }
    let varies = |&key: &Key| cells.iter().any(|cell| cell.label(key) != cells[0].label(key));
    let open: Vec<String> = keys
        .into_iter()
        .filter(varies)
        .map(|key| format!("{}={}", key.name(), cells[0].label(key)))
        .collect();
    match open.is_empty() {
        true => Ok(cells.swap_remove(0)),
        false => bail!(
            "{} cells match; choose one by giving more levels, such as {}",
            cells.len(),
            Dialect::Shell.option("cell", format!("{choice},{}", open.join(",")).trim_start_matches(','))
        ),
    }
}
