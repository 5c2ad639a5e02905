//! The folder that holds one study's progress and results.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};
use collinear_files::{Guard, Output, remove_leftovers};
use collinear_report::{Markup, study};
use collinear_sim::{Results, Run};
use rayon::prelude::*;
use serde::Deserialize;

use crate::output::{self, Folder, Named};
use crate::progress;

pub const STATE: &str = "run.json";
const MANIFEST: &str = "manifest.json";
const FIGURES: &str = "figures/";
type Writer = fn(&Results) -> String;
const TIDY: [(&str, Writer); 2] =
    [("results.csv", study::results_csv), ("comparisons.csv", study::comparisons_csv)];
const DOCUMENTS: [(&str, Markup); 4] = [
    ("report.html", Markup::Html),
    ("tables.txt", Markup::Text),
    ("tables.md", Markup::Markdown),
    ("tables.tex", Markup::Latex),
];

pub struct StudyFolder {
    folder: Folder,
    state: Output,
    /// Whether it still holds what is to be replaced.
    stale: bool,
}

/// The run stored in a folder, if there is one.
pub fn stored_run(folder: &Path) -> Result<Option<Run>> {
    let path = folder.join(STATE);
    let run = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(anyhow::Error::from).and_then(|text| Ok(Run::from_json(&text)?)),
    };
    run.map(Some).with_context(|| format!("cannot read {}", path.display()))
}

/// The results that every study has.
fn result_names() -> impl Iterator<Item = &'static str> {
    TIDY.map(|(name, _)| name).into_iter().chain(DOCUMENTS.map(|(name, _)| name)).chain([MANIFEST])
}

/// The files of a study that kept no ledger, by its manifest.
fn listed_in_manifest(folder: &Folder) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    struct Manifest {
        figures: Vec<String>,
    }
    let Manifest { figures } = serde_json::from_slice(&folder.read(MANIFEST)?).ok()?;
    let figures =
        figures.iter().flat_map(|name| ["png", "svg"].map(|kind| format!("{FIGURES}{name}.{kind}")));
    Some(result_names().map(String::from).chain(figures).collect())
}

impl StudyFolder {
    /// Creates the folder, and gives `run` the progress that an earlier attempt left in it. With
    /// `force`, anything else that a study left there is removed, once there is something to store.
    pub fn claim(path: &Path, guard: Guard, run: &mut Run, force: bool) -> Result<Self> {
        let mut folder = Folder::open(path, "study", guard, force)?;
        folder.adopt(listed_in_manifest(&folder).unwrap_or_default());
        let state = folder.output(STATE)?;
        // What even `force` does not allow is reported first.
        result_names().try_for_each(|name| folder.output(name).map(drop))?;
        let obstacle = match stored_run(path) {
            Ok(Some(stored)) => run.resume(stored).err().map(|error| format!("{}: {error}", path.display())),
            Ok(None) => result_names()
                .map(|name| path.join(name))
                .find(|file| file.exists())
                .map(|file| format!("{} already exists", file.display())),
            Err(error) => Some(format!("{error:#}")),
        };
        if let Some(obstacle) = obstacle.as_ref().filter(|_| !force) {
            bail!("{obstacle}; choose another folder, or add --force to replace it");
        }
        result_names().try_for_each(|name| folder.reserve(name).map(drop))?;
        remove_leftovers(&path.join(FIGURES));
        Ok(Self { folder, state, stale: obstacle.is_some() })
    }

    pub fn store(&mut self, run: &Run) -> Result<()> {
        if std::mem::take(&mut self.stale) {
            self.folder.publish(&[])?;
            for name in result_names() {
                self.folder.output(name)?.remove()?;
            }
        }
        Ok(self.state.write(run.to_json())?)
    }

    /// Writes every result, and prints the summary.
    pub fn publish(&mut self, run: &Run, choices: &study::Choices) -> Result<()> {
        let summary = progress::during("Writing the results", || -> Result<_> {
            let results = &run.results()?;
            let report = study::report_with(results, choices);
            let named = |name: &str, text: String| -> Named { (name.into(), text.into_bytes()) };
            let mut files = output::figure_files(FIGURES, report.figures());
            files.par_extend(TIDY.par_iter().map(|(name, tidy)| named(name, tidy(results))));
            files.par_extend(DOCUMENTS.par_iter().map(|(name, markup)| named(name, report.render(*markup))));
            files.push(named(MANIFEST, study::manifest(results, &report)));
            self.folder.publish(&files)?;
            Ok(study::summary_with(results, choices))
        })?;
        output::print(summary.render(Markup::Text))?;
        let place = self.folder.path().display();
        output::tell(format_args!("\nThe results are in {place}: start with report.html."));
        Ok(())
    }
}
