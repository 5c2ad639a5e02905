//! The analyst's verbs.

use std::path::PathBuf;
use std::sync::Arc;

use collinear_analysis::{Data, DataOptions, Predictor};
use collinear_frame::{ApplyOptions, ReadOptions};
use collinear_syntax::Dialect;
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::error::{Error, Result};
use crate::job::{self, Watch};
use crate::keywords::Keywords;
use crate::matrix::stacked;
use crate::report::{self, Report};
use crate::table::Input;

fn load(input: Input, reading: ReadOptions, options: DataOptions, watch: &Watch) -> Result<Data> {
    let source = input.source(reading);
    let (table, watch) = (input.read(&source.reading, watch)?, watch.clone());
    Ok(Data::new_watched(table, source, options, move |_| watch.verdict())?)
}

#[pyfunction]
pub fn diagnose(py: Python<'_>, input: Input, keywords: Bound<'_, PyDict>) -> Result<Report> {
    let mut keywords = Keywords::new(keywords);
    let (options, reading) = (keywords.data()?, keywords.reading()?);
    keywords.finish("diagnose")?;
    job::run(py, move |watch| Ok(Report::new(load(input, reading, options, watch)?.diagnose()?)))
}

#[pyfunction]
pub fn fit(py: Python<'_>, input: Input, keywords: Bound<'_, PyDict>) -> Result<Report> {
    let mut keywords = Keywords::new(keywords);
    let (options, reading, fitting) =
        (keywords.data_for_fitting()?, keywords.reading()?, keywords.fitting()?);
    keywords.finish("fit")?;
    job::run(py, move |watch| Ok(Report::of_fit(load(input, reading, options, watch)?.fit(&fitting)?)))
}

#[pyfunction]
pub fn compare(input: Input, keywords: Bound<'_, PyDict>, progress: &Bound<'_, PyAny>) -> Result<Report> {
    let mut keywords = Keywords::new(keywords);
    let (options, reading) = (keywords.data_for_fitting()?, keywords.reading()?);
    let repeats = keywords.count("repeats", 1, 1000)?;
    keywords.finish("compare")?;
    job::run_shown(progress.py(), Some(progress), move |watch| {
        let (data, watch) = (load(input, reading, options, watch)?, watch.clone());
        Ok(Report::new(data.compare_watched(repeats, move |step| watch.advance(1.0 / step.total as f64))?))
    })
}

/// What predicting new rows needs.
#[pyclass(frozen, module = "pycollinear._native")]
pub struct SavedFit(Arc<collinear_analysis::SavedFit>);

/// The columns that were kept, the headings of the numbers, a row of numbers for each heading and a last
/// one that is 1 for an unusual row, and the warnings.
type Predictions<'py> = (Vec<(String, Vec<String>)>, Vec<String>, Bound<'py, PyArray2<f64>>, Vec<String>);

#[pymethods]
impl SavedFit {
    #[staticmethod]
    fn of(py: Python<'_>, report: &Report) -> Result<Self> {
        let fitted = report.fitted()?;
        job::run(py, move |_| Ok(Self(Arc::new(fitted.saved()?))))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        job::run(py, move |_| match collinear_analysis::SavedFit::from_json(&report::read(&path)?) {
            Ok(fit) => Ok(Self(Arc::new(fit))),
            Err(error) => Err(Error::value(format!("{}: {error}", path.display()))),
        })
    }

    #[new]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self(Arc::new(collinear_analysis::SavedFit::from_json(text.as_bytes())?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.to_json(),))
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn summary(&self) -> String {
        self.0.summary().to_string()
    }

    fn score(&self, py: Python<'_>, input: Input, keywords: Bound<'_, PyDict>) -> Result<Report> {
        let (fit, mut keywords) = (self.0.clone(), Keywords::new(keywords));
        let (source, level) =
            (input.source(fit.recipe().read_options(&keywords.reading()?, &[])), keywords.level()?);
        keywords.finish("score")?;
        job::run(py, move |watch| {
            let table = input.read(&source.reading, watch)?;
            Ok(Report::new(collinear_analysis::score(&fit, table, &source.name, level, Dialect::Python)?))
        })
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        input: Input,
        keywords: Bound<'_, PyDict>,
    ) -> Result<Predictions<'py>> {
        let (fit, mut keywords, mut options) =
            (self.0.clone(), Keywords::new(keywords), ApplyOptions::default());
        options.keep = keywords.texts("keep")?;
        let (reading, level) =
            (fit.recipe().read_options(&keywords.reading()?, &options.keep), keywords.level()?);
        keywords.finish("predict")?;
        let (kept, headings, columns, warnings) = job::run(py, move |watch| {
            let predictor = Predictor::new(&fit, input.read(&reading, watch)?, &options, Dialect::Python)?;
            let (predicted, headings) =
                (predictor.predict(0..predictor.rows().x.nrows(), level)?, predictor.headings());
            let mut columns = vec![Vec::new(); headings.len() + 1];
            for &prediction in &predicted.0 {
                let unusual = prediction.map_or(f64::NAN, |it| f64::from(it.unusual));
                let numbers = predictor.numbers(prediction).chain([unusual]);
                columns.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number));
            }
            let warnings = predictor.warnings(predicted.unusual(), predicted.lacks_interval());
            Ok((predictor.rows().kept.clone(), headings, columns, warnings))
        })?;
        Ok((kept, headings, stacked(py, columns)?, warnings))
    }
}
