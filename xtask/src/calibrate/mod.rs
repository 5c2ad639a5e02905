//! The simulations behind the defaults and the claims that results make.

mod coverage;
mod outliers;
mod population;
mod rules;
mod shapes;
mod worlds;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Options {
    /// The folder that `verify` takes, to try the ridge searches on its classic data sets too
    dir: Option<PathBuf>,
    /// Print only this table; may be repeated
    #[arg(long, value_enum)]
    only: Vec<Part>,
    /// Training sets for each population of the table `shapes`
    #[arg(long, default_value_t = 400)]
    replications: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Rules,
    Coverage,
    Shapes,
    Outliers,
}

pub fn run(options: &Options) -> Result<()> {
    for part in
        Part::value_variants().iter().filter(|part| options.only.is_empty() || options.only.contains(part))
    {
        match part {
            Part::Rules => rules::print(options.dir.as_deref()),
            Part::Coverage => coverage::print(),
            Part::Shapes => shapes::print(options.replications),
            Part::Outliers => outliers::print(),
        }?;
        println!();
    }
    Ok(())
}

fn print_header(cells: &[&str]) {
    println!("| {} |\n|{}", cells.join(" | "), "---|".repeat(cells.len()));
}
