//! The commands that run simulation studies.

mod choices;
mod file;
mod folder;
mod meter;
mod replay;
mod reproduce;
mod simulate;
mod slurm;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Subcommand;
use collinear_syntax::Dialect;

use crate::output;
pub use file::study_data;
pub use slurm::PROGRAM;

#[derive(Subcommand)]
pub enum Command {
    /// Run the 2019 paper's study again, and judge its claims
    Reproduce(reproduce::Reproduce),
    /// Write a commented study file to start from
    Init {
        /// The file to create
        #[arg(default_value = "study.toml")]
        file: PathBuf,
    },
    /// Run a study file, or resume it
    Simulate(simulate::Simulate),
    /// Join the shards of a study into its results
    Merge(simulate::Merge),
    /// Write the Slurm jobs that run a study in shards and merge them
    Slurm(slurm::Slurm),
    /// Print one replication's data as CSV
    Replay(replay::Replay),
}

impl Command {
    pub fn threads(&self) -> Option<u16> {
        if let Self::Simulate(command) = self { command.threads } else { None }
    }

    pub fn run(self) -> Result<()> {
        match self {
            Self::Reproduce(command) => command.run(),
            Self::Init { file } => init(&file),
            Self::Simulate(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Slurm(command) => command.run(),
            Self::Replay(command) => command.run(),
        }
    }
}

fn init(file: &Path) -> Result<()> {
    let name = file.display();
    ensure!(!file.is_file(), "{name} already exists; give another name");
    output::guard(&[])?.output("the study", file)?.write(include_str!("starter.toml"))?;
    // A name that cannot be printed cannot be in a command that runs as printed.
    let advice = file.to_str().filter(|name| !name.contains(char::is_control)).map(|name| {
        let command =
            Dialect::Shell.command("simulate", Some(name), &[("out".into(), Some("results".into()))]);
        format!(" Run it with: {command}")
    });
    output::tell(format_args!("Wrote {name}.{}", advice.unwrap_or_default()));
    Ok(())
}
