//! From Python's keywords to the libraries' options.

use collinear_analysis::{DataOptions, FitOptions, StandardErrorKind};
use collinear_core::{Estimator, Loss, Method, Scaling};
use collinear_frame::{DecimalMark, Model, ReadOptions};
use collinear_report::analysis::words::listed_with;
use collinear_syntax::{Dialect, nearest};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyString};

use crate::error::Result;

/// A call's keywords. One whose value is `None` counts as left out.
pub struct Keywords<'py> {
    given: Bound<'py, PyDict>,
    /// Those that were looked for.
    known: Vec<&'static str>,
}

impl<'py> Keywords<'py> {
    pub fn new(given: Bound<'py, PyDict>) -> Self {
        Self { given, known: Vec::new() }
    }

    /// Refuses any keyword that nothing has looked for.
    pub fn finish(self, function: &str) -> PyResult<()> {
        let names = self.given.keys().extract::<Vec<String>>()?;
        let Some(name) = names.iter().find(|name| !self.known.contains(&name.as_str())) else {
            return Ok(());
        };
        let hint =
            nearest(name, self.known).map_or(String::new(), |near| format!("; did you mean '{near}'?"));
        Err(PyTypeError::new_err(format!("{function}() got an unexpected keyword argument '{name}'{hint}")))
    }

    /// Which columns explain which, and how the rows hang together.
    pub fn data(&mut self) -> PyResult<DataOptions> {
        let mut options = DataOptions::new(match (self.text("y")?, self.text("formula")?) {
            (Some(_), Some(_)) => return Err(PyValueError::new_err("give y= or formula=, but not both")),
            (Some(column), _) => Model::Response(column),
            (_, Some(formula)) => Model::Formula(formula),
            _ => Model::AllColumns,
        });
        (options.weights, options.group, options.time) =
            (self.text("weights")?, self.text("group")?, self.text("time")?);
        options.horizon = self.count("horizon", 1, u32::MAX as usize)?;
        options.independent = self.flag("independent")?.unwrap_or_default();
        options.fill_missing = self.flag("fill_missing")?.unwrap_or_default();
        let line = |item: &Bound<'_, PyAny>| item.extract().ok().filter(|&line: &usize| line > 0);
        options.skip_lines = self.list("skip_lines", "a whole number from 1, or a list of them", line)?;
        Ok(options)
    }

    /// The same with the options that only fits and comparisons take.
    pub fn data_for_fitting(&mut self) -> PyResult<DataOptions> {
        let mut options = self.data()?;
        if options.model == Model::AllColumns {
            return Err(PyTypeError::new_err("name the response with y=, or the model with formula="));
        }
        if self.flag("no_scale")? == Some(true) {
            options.scaling = Scaling::CentreOnly;
        }
        options.folds.count = self.count("folds", 2, 1000)?.unwrap_or(options.folds.count);
        options.folds.seed = self.whole("seed")?.unwrap_or(options.folds.seed);
        Ok(options)
    }

    pub fn reading(&mut self) -> PyResult<ReadOptions> {
        let mut options = ReadOptions::default();
        (options.missing, options.not_missing) = (self.texts("na")?, self.texts("not_na")?);
        (options.sheet, options.encoding) = (self.text("sheet")?, self.text("encoding")?);
        options.separator = self.read("separator", "one ASCII character, \"tab\" or \"space\"", |value| {
            ReadOptions::separator_named(&text(value)?)
        })?;
        let (point, comma) = (DecimalMark::Point, DecimalMark::Comma);
        options.decimal =
            self.choice("decimal", &[("point", point), ("comma", comma), (".", point), (",", comma)])?;
        Ok(options)
    }

    /// A method with its tuning. Every method's options are known, so that a stray one is explained.
    pub fn estimator(&mut self) -> Result<Estimator> {
        let method = self.text("method")?.unwrap_or_else(|| Method::Ols.name().into());
        let mut tuning = Vec::new();
        for &key in Method::ALL.iter().flat_map(|method| method.estimator().setting().keys()) {
            if !self.known.contains(&key) {
                tuning.extend(self.read(key, "a number or a rule's name", text)?.map(|value| (key, value)));
            }
        }
        Ok(collinear_analysis::estimator(&method, &tuning, Dialect::Python)?)
    }

    pub fn loss(&mut self) -> PyResult<Option<Loss>> {
        self.choice("loss", &Loss::ALL)
    }

    pub fn fitting(&mut self) -> Result<FitOptions> {
        let mut options = FitOptions::default();
        (options.estimator, options.se) = (self.estimator()?, self.choice("se", &StandardErrorKind::ALL)?);
        (options.loss, options.level) = (self.loss()?, self.level()?);
        Ok(options)
    }

    pub fn level(&mut self) -> PyResult<f64> {
        let share =
            |value: &Bound<'_, PyAny>| value.extract().ok().filter(|&level| level > 0.0 && level < 1.0);
        Ok(self.read("level", "between 0 and 1, such as 0.95", share)?.unwrap_or(FitOptions::default().level))
    }

    pub fn flag(&mut self, name: &'static str) -> PyResult<Option<bool>> {
        self.read(name, "True or False", |value| value.extract().ok())
    }

    pub fn whole(&mut self, name: &'static str) -> PyResult<Option<u64>> {
        self.read(name, "a whole number, 0 or more", |value| value.extract().ok())
    }

    pub fn count(&mut self, name: &'static str, least: usize, most: usize) -> PyResult<Option<usize>> {
        let within =
            |value: &Bound<'_, PyAny>| value.extract().ok().filter(|count| (least..=most).contains(count));
        self.read(name, &format!("a whole number from {least} to {most}"), within)
    }

    pub fn texts(&mut self, name: &'static str) -> PyResult<Vec<String>> {
        self.list(name, "a string, or a list of strings", text)
    }

    fn text(&mut self, name: &'static str) -> PyResult<Option<String>> {
        self.read(name, "a string, such as a column's name", text)
    }

    fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let Some(value) = self.get(name)? else { return Ok(None) };
        let typed = text(&value).unwrap_or_default();
        let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&typed));
        let names: Vec<_> = choices.iter().map(|choice| format!("\"{}\"", choice.0)).collect();
        chosen.map(|choice| Some(choice.1)).ok_or_else(|| refusal(name, &value, &listed_with(&names, "or")))
    }

    /// One item, or any iterable of them.
    fn list<T>(
        &mut self,
        name: &'static str,
        allowed: &str,
        item: impl Fn(&Bound<'py, PyAny>) -> Option<T>,
    ) -> PyResult<Vec<T>> {
        let items = |value: &Bound<'py, PyAny>| match item(value) {
            Some(one) => Some(vec![one]),
            None => value.try_iter().ok()?.map(|each| item(&each.ok()?)).collect(),
        };
        Ok(self.read(name, allowed, items)?.unwrap_or_default())
    }

    fn read<T>(
        &mut self,
        name: &'static str,
        allowed: &str,
        convert: impl Fn(&Bound<'py, PyAny>) -> Option<T>,
    ) -> PyResult<Option<T>> {
        self.get(name)?.map(|value| convert(&value).ok_or_else(|| refusal(name, &value, allowed))).transpose()
    }

    fn get(&mut self, name: &'static str) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.known.push(name);
        Ok(self.given.get_item(name)?.filter(|value| !value.is_none()))
    }
}

/// A string or a number, as it would be typed.
fn text(value: &Bound<'_, PyAny>) -> Option<String> {
    let is_scalar = value.is_instance_of::<PyString>()
        || value.is_exact_instance_of::<PyInt>()
        || value.is_instance_of::<PyFloat>()
        || value.getattr("ndim").is_ok_and(|dimensions| dimensions.eq(0).unwrap_or_default());
    is_scalar.then(|| value.str().ok()?.extract().ok())?
}

fn refusal(name: &str, value: &Bound<'_, PyAny>, allowed: &str) -> PyErr {
    let shown = value.repr().map(|shown| shown.to_string()).ok().filter(|shown| shown.len() <= 40);
    PyValueError::new_err(format!(
        "{name}={} is not allowed; it must be {allowed}",
        shown.as_deref().unwrap_or("...")
    ))
}
