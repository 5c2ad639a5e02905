//! The simulations behind the default ridge rule and the prediction intervals.

mod coverage;
mod outliers;
mod population;
mod rules;

use std::path::Path;

use anyhow::Result;

pub fn run(reference: Option<&Path>) -> Result<()> {
    rules::print(reference)?;
    println!();
    coverage::print()?;
    println!();
    outliers::print()
}

fn print_header(cells: &[&str]) {
    println!("| {} |\n|{}", cells.join(" | "), "---|".repeat(cells.len()));
}
