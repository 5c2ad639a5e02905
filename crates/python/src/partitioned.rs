//! The steps that Dask's tasks take.

use std::sync::Arc;

use collinear_analysis::FitOptions;
use collinear_frame::ReadOptions;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::error::{Error, Result};
use crate::job;
use crate::keywords::Keywords;
use crate::report::Report;
use crate::table::Input;

/// A call of `fit` or `diagnose`, with the columns that a sample of the rows has settled.
#[pyclass(frozen, module = "pycollinear._native")]
pub struct Partitioned {
    table: Arc<collinear_analysis::Partitioned>,
    reading: ReadOptions,
    /// `None` for a diagnosis.
    fitting: Option<FitOptions>,
}

/// The moments of some partitions.
#[pyclass(frozen, module = "pycollinear._native")]
pub struct Summary(Arc<collinear_analysis::Summary>);

#[pymethods]
impl Partitioned {
    #[new]
    fn new(py: Python<'_>, verb: &str, sample: Input, keywords: Bound<'_, PyDict>) -> Result<Self> {
        let mut keywords = Keywords::new(keywords);
        let (options, fitting) = match verb {
            "fit" => (keywords.data_for_fitting()?, Some(keywords.fitting()?)),
            _ => (keywords.data()?, None),
        };
        let mut reading = keywords.reading()?;
        // Dask has its own ways to show progress.
        keywords.flag("progress")?;
        keywords.finish(verb)?;
        job::run(py, "Reading", move |watch| {
            let source = sample.source(reading.clone());
            let table = collinear_analysis::Partitioned::new(sample.read(&reading, watch)?, source, options)?;
            reading.keep_empty_rows = true;
            Ok(Self { table: Arc::new(table), reading, fitting })
        })
    }

    fn has_columns_of(&self, other: &Self) -> bool {
        self.table.has_columns_of(&other.table)
    }

    fn summarise(&self, py: Python<'_>, partition: Input) -> Result<(Summary, Vec<usize>)> {
        let (table, reading) = (self.table.clone(), self.reading.clone());
        let (summary, left_out) =
            job::run(py, "Reading", move |watch| Ok(table.summarise(partition.read(&reading, watch)?)?))?;
        Ok((Summary(Arc::new(summary)), left_out))
    }

    fn misfits(&self, py: Python<'_>, joined: Input, left_out: Vec<usize>) -> Result<Vec<usize>> {
        let (table, source) = (self.table.clone(), joined.source(self.reading.clone()));
        job::run(py, "Reading", move |watch| {
            Ok(table.misfits(joined.read(&source.reading, watch)?, &source.name, &left_out)?)
        })
    }

    fn finish(&self, py: Python<'_>, summary: &Summary) -> Result<Report> {
        let (table, summary, fitting) = (self.table.clone(), summary.0.clone(), self.fitting.clone());
        job::run(py, "Solving", move |_| match fitting {
            Some(options) => Ok(Report::of_fit(table.data(&summary).fit(&options)?)),
            None => Ok(Report::new(table.data(&summary).diagnose()?)),
        })
    }
}

#[pymethods]
impl Summary {
    fn merged(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        let (own, other) = (self.0.clone(), other.0.clone());
        job::run(py, "Merging", move |_| {
            let mut sum = Arc::unwrap_or_clone(own);
            sum.merge(&other)?;
            Ok(Self(Arc::new(sum)))
        })
    }

    #[new]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self(serde_json::from_str(text).map_err(Error::value)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (String,))> {
        Ok((py.get_type::<Self>(), (py.detach(|| serde_json::to_string(&self.0)).map_err(Error::value)?,)))
    }
}
