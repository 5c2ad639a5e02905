//! The folder that holds one study's progress and results.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use collinear_report::{Markup, study};
use collinear_sim::{Results, Run};
use rayon::prelude::*;
use serde_json::Value;

use crate::output;

const STATE: &str = "run.json";
const MANIFEST: &str = "manifest.json";
const FIGURES: &str = "figures";
type Writer = fn(&Results) -> String;
const TIDY: [(&str, Writer); 2] =
    [("results.csv", study::results_csv), ("comparisons.csv", study::comparisons_csv)];
const DOCUMENTS: [(&str, Markup); 4] = [
    ("report.html", Markup::Html),
    ("tables.txt", Markup::Text),
    ("tables.md", Markup::Markdown),
    ("tables.tex", Markup::Latex),
];

pub struct Folder {
    path: PathBuf,
    /// Whether it still holds what is to be replaced.
    stale: bool,
    /// Keeps a second process out for as long as this one lives.
    _lock: Option<File>,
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

pub fn holds_a_run(folder: &Path) -> bool {
    folder.join(STATE).exists()
}

impl Folder {
    /// Creates the folder, and gives `run` the progress that an earlier attempt left in it. With
    /// `force`, anything else that a study left there is removed, once there is something to store.
    pub fn claim(path: &Path, run: &mut Run, force: bool) -> Result<Self> {
        output::create_folder(path)?;
        let (name, lock) = (path.display(), File::open(path).ok());
        // Some cluster file systems have no locks, and there the run goes ahead without one.
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            bail!("another collinear process is using {name}; wait for it, or choose another folder");
        }
        let mut folder = Self { path: path.into(), stale: false, _lock: lock };
        let obstacle = match stored_run(path) {
            Ok(Some(stored)) => run.resume(stored).err().map(|error| format!("{name}: {error}")),
            Ok(None) => folder
                .own_files()
                .find(|file| file.exists())
                .map(|file| format!("{} already exists", file.display())),
            Err(error) => Some(format!("{error:#}")),
        };
        match obstacle {
            Some(obstacle) if !force => {
                bail!("{obstacle}; choose another folder, or add --force to replace it")
            }
            Some(_) => folder.stale = true,
            None => {}
        }
        output::remove_leftovers(path);
        output::remove_leftovers(&path.join(FIGURES));
        Ok(folder)
    }

    pub fn store(&mut self, run: &Run) -> Result<()> {
        if std::mem::take(&mut self.stale) {
            self.clear()?;
        }
        output::write_file(&self.path.join(STATE), run.to_json())
    }

    /// Writes every result, and prints the summary.
    pub fn publish(&self, results: &Results) -> Result<()> {
        let (report, figures) = (study::report(results), self.path.join(FIGURES));
        output::write_file(&self.path.join(MANIFEST), study::manifest(results, &report))?;
        output::create_folder(&figures)?;
        let write = |name, contents: String| output::write_file(&self.path.join(name), contents);
        let (texts, pictures) = rayon::join(
            || {
                TIDY.iter().try_for_each(|(name, tidy)| write(name, tidy(results)))?;
                DOCUMENTS.par_iter().try_for_each(|(name, markup)| write(name, report.render(*markup)))
            },
            || output::write_figures(&figures, report.figures()),
        );
        texts.and(pictures)?;
        output::print(study::summary(results).render(Markup::Text))?;
        output::tell(format_args!("\nThe results are in {}: start with report.html.", self.path.display()));
        Ok(())
    }

    fn own_files(&self) -> impl Iterator<Item = PathBuf> {
        let names = TIDY.map(|(name, _)| name).into_iter().chain(DOCUMENTS.map(|(name, _)| name));
        names.chain([MANIFEST, STATE]).map(|name| self.path.join(name))
    }

    /// Removes what a study wrote, and nothing else.
    fn clear(&self) -> Result<()> {
        let manifest =
            fs::read(self.path.join(MANIFEST)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let manifest: Value = manifest.unwrap_or_default();
        let is_listed = |file: &PathBuf| {
            let stem = file.file_stem().and_then(|stem| stem.to_str());
            file.extension().is_some_and(|kind| kind == "png" || kind == "svg")
                && manifest["figures"]
                    .as_array()
                    .is_some_and(|names| names.iter().any(|name| name.as_str() == stem))
        };
        let figures =
            fs::read_dir(self.path.join(FIGURES)).into_iter().flatten().flatten().map(|entry| entry.path());
        for file in figures.filter(is_listed).chain(self.own_files()).filter(|file| file.exists()) {
            fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
        }
        Ok(())
    }
}
