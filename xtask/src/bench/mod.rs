//! Our time beside a peer's for the same work, on the same cores in the same run.
//!
//! A group is a module with a function `run(&mut Table)` that times its work through
//! [`process`] and adds a [`Row`](table::Row) for each.

mod call;
mod compare;
mod context;
mod files;
mod fits;
mod process;
mod studies;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

pub use call::Call;
use table::Table;

#[derive(Args)]
pub struct Options {
    /// What to time [default: all but `between`, `large` and `context`]
    groups: Vec<Group>,
    /// The gasoline spectra of R's pls package as CSV, with the response `octane`, for `compare`
    /// [default: simulated spectra of the same shape]
    #[arg(long, value_name = "FILE")]
    gasoline: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// Simulation studies, against batched NumPy
    Studies,
    /// Fits from Python and from Rust, against the fastest of four peers; run `pip install .` first
    Fits,
    /// The same at other shapes, in the other layout, and on ill-conditioned data
    Between,
    /// The lasso's path, against scikit-learn
    Lasso,
    /// Nested cross-validation of every method, against scikit-learn
    Compare,
    /// The program from a 200 MB CSV file, against pandas or polars with scikit-learn
    Files,
    /// Fits at ten times the size; slow, and the peers need many gigabytes
    Large,
    /// Library fits, against R's lm.fit, glmnet and pls, and against linfa; slow
    Context,
}

const DEFAULT: &[Group] = &[Group::Studies, Group::Fits, Group::Lasso, Group::Compare, Group::Files];

pub fn run(options: &Options) -> Result<()> {
    let mut table = Table::start();
    for group in if options.groups.is_empty() { DEFAULT } else { &options.groups } {
        match group {
            Group::Studies => studies::run(&mut table)?,
            Group::Fits => fits::run(&mut table)?,
            Group::Between => fits::run_between(&mut table)?,
            Group::Lasso => context::run_lasso_path(&mut table)?,
            Group::Compare => compare::run(&mut table, options.gasoline.as_deref())?,
            Group::Files => files::run(&mut table)?,
            Group::Large => fits::run_large(&mut table)?,
            Group::Context => context::run(&mut table)?,
        }
    }
    table.finish();
    Ok(())
}
