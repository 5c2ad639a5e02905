//! Reading a study file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use collinear_files::Guard;
use collinear_frame::{Model, Note, ReadOptions, Table};
use collinear_sim::{DataSet, DataSource, Study};

use crate::output;

const LARGEST_STUDY_FILE: u64 = 64 << 20;

#[derive(Args)]
pub struct StudyFile {
    /// The study file
    #[arg(value_name = "STUDY.toml")]
    pub path: PathBuf,
    /// Replace the file's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl StudyFile {
    /// Also declares it to the guard, with the data files that it names.
    pub fn read(&self, replications: Option<u64>, guard: &mut Guard) -> Result<Study> {
        guard.input("the study file", &self.path)?;
        let (name, mut text) = (self.path.display(), String::new());
        File::open(&self.path)
            .and_then(|file| file.take(LARGEST_STUDY_FILE + 1).read_to_string(&mut text))
            .with_context(|| format!("cannot read {name} as a UTF-8 study file (`collinear init` writes one)"))?;
        ensure!(text.len() as u64 <= LARGEST_STUDY_FILE, "{name} is over 64 MB, so it is not a study file");

        let folder = self.path.parent().unwrap_or(Path::new(""));
        let load = |source: &DataSource| load(folder, source, guard).map_err(|error| error.to_string());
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

fn load(folder: &Path, source: &DataSource, guard: &mut Guard) -> Result<DataSet> {
    guard.input("the study's data file", &folder.join(&source.file))?;
    let (data, notes) = study_data(folder, source)?;
    for note in &notes {
        output::warn(format_args!("{}: {note}", source.file));
    }
    Ok(data)
}

/// Reads the data file that a study in `folder` names, with what the user should be told of it.
pub fn study_data(
    folder: &Path,
    source: &DataSource,
) -> Result<(DataSet, Vec<Note>), collinear_frame::Error> {
    let mut options = ReadOptions::default();
    (options.sheet, options.missing) = (source.sheet.clone(), source.na.clone());
    let model = match (&source.formula, &source.y) {
        (Some(formula), _) => Model::Formula(formula.clone()),
        (_, Some(response)) => Model::Response(response.clone()),
        _ => Model::AllColumns,
    };
    let design = Table::open(&folder.join(&source.file), &options, &|_| {})?.design(&model)?;
    Ok((DataSet { x: design.x, names: design.terms, y: design.y }, design.notes))
}
