//! The commands that run simulation studies.

mod folder;
mod replay;
mod reproduce;
mod simulate;
mod slurm;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use collinear_frame::{Model, ReadOptions, Table};
use collinear_sim::{DataSet, DataSource, Study};

use crate::output;

const LARGEST_STUDY_FILE: u64 = 64 << 20;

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
    output::write_file(file, include_str!("starter.toml"))?;
    output::tell(format_args!("Wrote {name}. Run it with: collinear simulate {name} --out results"));
    Ok(())
}

#[derive(Args)]
struct StudyFile {
    /// The study file
    #[arg(value_name = "STUDY.toml")]
    path: PathBuf,
    /// Replace the file's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl StudyFile {
    fn read(&self, replications: Option<u64>) -> Result<Study> {
        let (name, mut text) = (self.path.display(), String::new());
        File::open(&self.path)
            .and_then(|file| file.take(LARGEST_STUDY_FILE + 1).read_to_string(&mut text))
            .with_context(|| format!("cannot read {name} as a UTF-8 study file (`collinear init` writes one)"))?;
        ensure!(text.len() as u64 <= LARGEST_STUDY_FILE, "{name} is over 64 MB, so it is not a study file");

        let folder = self.path.parent().unwrap_or(Path::new(""));
        let load = |source: &DataSource| load(folder, source).map_err(|error| error.to_string());
        let mut study = Study::from_toml_with(&text, load).with_context(|| name.to_string())?;
        if let Some(seed) = self.seed {
            study = study.with_seed(seed);
        }
        match replications {
            Some(count) => study.with_replications(count).context("--replications"),
            None => Ok(study),
        }
    }
}

fn load(folder: &Path, source: &DataSource) -> Result<DataSet, collinear_frame::Error> {
    let options =
        ReadOptions { sheet: source.sheet.clone(), missing: source.na.clone(), ..ReadOptions::default() };
    let model = match (&source.formula, &source.y) {
        (Some(formula), _) => Model::Formula(formula.clone()),
        (_, Some(response)) => Model::Response(response.clone()),
        _ => Model::AllColumns,
    };
    let design = Table::open(&folder.join(&source.file), &options, &|_| {})?.design(&model)?;
    for note in &design.notes {
        output::warn(format_args!("{}: {note}", source.file));
    }
    Ok(DataSet { x: design.x, names: design.terms, y: design.y })
}
