//! Simulation studies.

use std::path::{Path, PathBuf};

use collinear_analysis::{Figures, View};
use collinear_report::{Document, Table, study};
use collinear_sim::{DataSource, Progress, Results, Run, Shard, Study};
use collinear_syntax::Dialect;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use serde::{Serialize, Serializer};

use crate::error::{Error, Result};
use crate::job;
use crate::keywords::Keywords;
use crate::report::{self, Report};

/// No study is nested so deeply, but a dict that holds itself is.
const DEEPEST: usize = 16;

/// A value of a study file.
#[derive(Serialize)]
#[serde(untagged)]
enum Setting {
    Truth(bool),
    Whole(i64),
    Number(f64),
    Text(String),
    List(Vec<Setting>),
    #[serde(serialize_with = "in_order")]
    Table(Vec<(String, Setting)>),
}

fn in_order<S: Serializer>(
    entries: &[(String, Setting)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

impl Setting {
    fn of(value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Self> {
        let inner = |value: &Bound<'_, PyAny>| Self::of(value, depth + 1);
        if depth > DEEPEST {
            Err(Error::value("the study is nested too deeply").into())
        } else if let Ok(table) = value.cast::<PyDict>() {
            let given = table.iter().filter(|(_, value)| !value.is_none());
            Ok(Self::Table(
                given.map(|(key, value)| Ok((key.to_string(), inner(&value)?))).collect::<PyResult<_>>()?,
            ))
        } else if value.is_instance_of::<PyString>() || value.hasattr("__fspath__")? {
            Ok(Self::Text(value.to_string()))
        } else if let Ok(items) = value.try_iter() {
            Ok(Self::List(items.map(|item| inner(&item?)).collect::<PyResult<_>>()?))
        } else {
            let number = || value.extract().map(Self::Whole).or_else(|_| value.extract().map(Self::Number));
            value.extract().map(Self::Truth).or_else(|_| number()).map_err(|_| {
                PyTypeError::new_err(format!(
                    "a study holds numbers, strings, lists and dicts, but not {value:?}"
                ))
            })
        }
    }
}

enum Description {
    File(PathBuf),
    Dict(Setting),
}

impl Description {
    /// Adds what its data files give rise to, to `warnings`.
    fn read(&self, warnings: &mut Vec<String>) -> Result<Study> {
        let folder = if let Self::File(path) = self { path.parent() } else { None };
        let load = |source: &DataSource| {
            let (data, notes) = collinear::study_data(folder.unwrap_or(Path::new("")), source)
                .map_err(|error| error.message(Dialect::Python))?;
            warnings.extend(
                notes.iter().map(|note| format!("{}: {}", source.file, note.message(Dialect::Python))),
            );
            Ok(data)
        };
        match self {
            Self::Dict(table) => Study::from_value(table, load).map_err(Error::value),
            Self::File(path) => Study::from_toml_with(&String::from_utf8_lossy(&report::read(path)?), load)
                .map_err(|error| Error::value(format!("{}: {error}", path.display()))),
        }
    }
}

/// A study's results as a view, whose JSON holds the text of its two tidy files.
struct Simulated {
    results: Results,
    warnings: Vec<String>,
}

impl View for Simulated {
    fn document(&self, figures: Figures) -> std::result::Result<Document, collinear_core::Error> {
        Ok(if figures == Figures::Draw {
            study::report(&self.results)
        } else {
            study::summary(&self.results)
        })
    }

    fn table(&self) -> Table {
        Table::new("", [""; 0])
    }

    fn json(&self) -> serde_json::Value {
        serde_json::json!({
            "results": study::results_csv(&self.results),
            "comparisons": study::comparisons_csv(&self.results),
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

#[pyfunction]
pub fn simulate(study: &Bound<'_, PyAny>, keywords: Bound<'_, PyDict>) -> Result<Report> {
    let description = match study.is_instance_of::<PyDict>() {
        true => Description::Dict(Setting::of(study, 0)?),
        false => Description::File(study.extract()?),
    };
    let mut keywords = Keywords::new(keywords);
    let (seed, replications) = (keywords.whole("seed")?, keywords.whole("replications")?);
    job::run_shown(study.py(), "Simulating", keywords.flag("progress")?, move |watch| {
        let mut warnings = Vec::new();
        let mut study = description.read(&mut warnings)?;
        if let Some(seed) = seed {
            study = study.with_seed(seed);
        }
        if let Some(count) = replications {
            study = study.with_replications(count).map_err(Error::value)?;
        }
        let mut run = Run::new(study, Shard::WHOLE);
        // With a precision, the amount of work is known only after a pilot run, which pauses after each cell.
        let (done, total) = loop {
            match run.work() {
                Some(work) => break work,
                None => run.advance(Some(Default::default()), &|_| watch.verdict())?,
            }
        };
        watch.meter().count(done, total);
        run.advance(None, &|step: Progress| {
            watch.meter().advance(step.work);
            watch.verdict()
        })?;
        Ok(Report::new(Simulated { results: run.results()?, warnings }))
    })
}
