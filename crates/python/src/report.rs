//! A result in each of its forms, and files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use collinear_analysis::{Figures, Fitted, View};
use collinear_files::Guard;
use collinear_report::Markup;
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::job;
use crate::matrix::stacked;

/// A diagnosis, a fit, a comparison or a study's results.
#[pyclass(frozen, module = "pycollinear._native")]
pub struct Report {
    view: Arc<dyn View + Send + Sync>,
    fitted: Option<Arc<Fitted>>,
}

impl Report {
    pub fn new(view: impl View + Send + Sync + 'static) -> Self {
        Self { view: Arc::new(view), fitted: None }
    }

    pub fn fitted(&self) -> Result<Arc<Fitted>> {
        self.fitted.clone().ok_or_else(|| Error::value("this result is not a fit"))
    }

    pub fn of_fit(fitted: Fitted) -> Self {
        let fitted = Arc::new(fitted);
        Self { view: fitted.clone(), fitted: Some(fitted) }
    }
}

#[pymethods]
impl Report {
    fn render(&self, py: Python<'_>, form: String) -> Result<String> {
        let view = self.view.clone();
        job::run(py, "Writing", move |_| {
            Ok(match form.as_str() {
                "text" => view.document(Figures::Omit)?.render(Markup::Text),
                "json" => view.json().to_string(),
                "brief json" => view.brief_json().to_string(),
                "markdown" => view.annotated(Figures::Omit)?.render(Markup::Markdown),
                "latex" => view.annotated(Figures::Omit)?.render(Markup::Latex),
                "page" => view.annotated(Figures::Draw)?.render(Markup::Html),
                "fragment" => view.annotated(Figures::Draw)?.html_fragment(),
                _ => return Err(Error::value(format!("there is no form `{form}`"))),
            })
        })
    }

    /// A fit's lines, fitted values, residuals, leverages, influences and marks of outliers, as the rows of an array.
    fn rows<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArray2<f64>>> {
        let fitted = self.fitted()?;
        let rows = job::run(py, "Measuring each row's influence", move |_| Ok(fitted.rows()?))?;
        let lines = rows.lines.iter().map(|&line| line as f64).collect();
        let marks = rows.is_outlier.into_iter().map(f64::from).collect();
        Ok(stacked(py, vec![lines, rows.fitted, rows.residuals, rows.leverages, rows.influences, marks])?)
    }

    fn warnings(&self, py: Python<'_>) -> Result<Vec<String>> {
        let view = self.view.clone();
        job::run(py, "Writing", move |_| Ok(view.warnings()))
    }
}

/// Writes a file whole or not at all, and never over the `source` that its contents came from.
#[pyfunction]
pub fn write(py: Python<'_>, path: PathBuf, role: &str, text: String, source: Option<PathBuf>) -> Result<()> {
    py.detach(|| {
        let mut guard = Guard::new();
        source
            .iter()
            .filter(|source| source.exists())
            .try_for_each(|source| guard.input("the data file", source))?;
        Ok(guard.output(role, &path)?.write(text)?)
    })
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|cause| Error::system(&cause, format!("{}: cannot be read: {cause}", path.display())))
}
