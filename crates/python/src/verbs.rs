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

/// A call of `diagnose`, `fit` or `compare`, with the keywords that they all take.
struct Call {
    input: Input,
    options: DataOptions,
    reading: ReadOptions,
    progress: Option<bool>,
}

impl Call {
    /// Takes the last of the `keywords`, once the `verb` has taken its own.
    fn new(verb: &str, input: Input, options: DataOptions, mut keywords: Keywords<'_>) -> Result<Self> {
        let (reading, progress) = (keywords.reading()?, keywords.flag("progress")?);
        keywords.finish(verb)?;
        Ok(Self { input, options, reading, progress })
    }

    fn run(
        self,
        py: Python<'_>,
        label: &'static str,
        verb: impl FnOnce(Data, &Watch) -> Result<Report> + Send + 'static,
    ) -> Result<Report> {
        job::run_shown(py, "Reading", self.progress, move |watch| {
            let source = self.input.source(self.reading);
            let table = self.input.read(&source.reading, watch)?;
            watch.meter().begin("Checking the rows");
            let data = Data::new_watched(table, source, self.options, watch.watcher())?;
            if watch.verdict().is_break() {
                return Err(collinear_analysis::Error::Cancelled.into());
            }
            watch.meter().begin(label);
            verb(data, watch)
        })
    }
}

#[pyfunction]
pub fn diagnose(py: Python<'_>, input: Input, keywords: Bound<'_, PyDict>) -> Result<Report> {
    let mut keywords = Keywords::new(keywords);
    let call = Call::new("diagnose", input, keywords.data()?, keywords)?;
    call.run(py, "Diagnosing", |data, _| Ok(Report::new(data.diagnose()?)))
}

#[pyfunction]
pub fn fit(py: Python<'_>, input: Input, keywords: Bound<'_, PyDict>) -> Result<Report> {
    let mut keywords = Keywords::new(keywords);
    let (options, fitting) = (keywords.data_for_fitting()?, keywords.fitting()?);
    let call = Call::new("fit", input, options, keywords)?;
    call.run(py, "Fitting", move |data, _| Ok(Report::of_fit(data.fit(&fitting)?)))
}

#[pyfunction]
pub fn compare(py: Python<'_>, input: Input, keywords: Bound<'_, PyDict>) -> Result<Report> {
    let mut keywords = Keywords::new(keywords);
    let (options, repeats) = (keywords.data_for_fitting()?, keywords.count("repeats", 1, 1000)?);
    let call = Call::new("compare", input, options, keywords)?;
    call.run(py, "Comparing", move |data, watch| {
        Ok(Report::new(data.compare_watched(repeats, watch.watcher())?))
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
        job::run(py, "Measuring the prediction error", move |_| Ok(Self(Arc::new(fitted.saved()?))))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        job::run(py, "Reading", move |_| {
            match collinear_analysis::SavedFit::from_json(&report::read(&path)?) {
                Ok(fit) => Ok(Self(Arc::new(fit))),
                Err(error) => Err(Error::value(format!("{}: {error}", path.display()))),
            }
        })
    }

    #[new]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self(Arc::new(collinear_analysis::SavedFit::from_json(text.as_bytes())?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.to_json(py),))
    }

    fn to_json(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_json())
    }

    fn summary(&self) -> String {
        self.0.summary().to_string()
    }

    fn score(&self, py: Python<'_>, input: Input, keywords: Bound<'_, PyDict>) -> Result<Report> {
        let (fit, mut keywords) = (self.0.clone(), Keywords::new(keywords));
        let (source, level) =
            (input.source(fit.recipe().read_options(&keywords.reading()?, &[])), keywords.level()?);
        keywords.finish("score")?;
        job::run(py, "Predicting", move |watch| {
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
        let (kept, headings, columns, warnings) = job::run(py, "Predicting", move |watch| {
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
