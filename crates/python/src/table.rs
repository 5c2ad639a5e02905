//! From a path or a data frame's columns to a table.

use std::path::PathBuf;

use collinear_analysis::Source;
use collinear_frame::{Column, ReadOptions, Reader, Table};
use collinear_syntax::Dialect;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::Result;
use crate::job::Watch;

/// A path, or a data frame's name and columns.
#[derive(FromPyObject)]
pub enum Input {
    File(PathBuf),
    Frame(String, Vec<FrameColumn>),
}

/// From `(kind, name, values, labels)`. Text and categories are positions among the labels, or −1.
pub struct FrameColumn(Column);

impl<'py> FromPyObject<'_, 'py> for FrameColumn {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (kind, name, values, labels): (String, String, Bound<'py, PyAny>, Vec<String>) =
            object.extract()?;
        let numbers = || PyResult::Ok(values.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec());
        let codes = || {
            let codes = values.extract::<PyReadonlyArray1<i64>>()?;
            PyResult::Ok(codes.as_array().iter().map(|&code| u32::try_from(code).ok()).collect::<Vec<_>>())
        };
        let label = |code: Option<u32>| labels.get(code? as usize).map(String::as_str);
        Ok(Self(match kind.as_str() {
            "numbers" => Column::numbers(&name, numbers()?),
            "dates" => Column::dates(&name, numbers()?),
            "categories" => Column::categories(&name, &codes()?, labels),
            "text" => Column::text(&name, codes()?.into_iter().map(label)),
            _ => return Err(PyValueError::new_err(format!("there is no kind of column `{kind}`"))),
        }))
    }
}

impl Input {
    pub fn source(&self, reading: ReadOptions) -> Source {
        let mut source = Source::default();
        (source.name, source.file) = match self {
            Self::File(path) => (path.display().to_string(), Some(path.display().to_string())),
            Self::Frame(name, _) => (name.clone(), None),
        };
        (source.reading, source.dialect) = (reading, Dialect::Python);
        source
    }

    pub fn read(self, options: &ReadOptions, watch: &Watch) -> Result<Table> {
        Ok(match self {
            Self::File(path) => {
                watch.meter().count(0.0, path.metadata().map_or(0, |metadata| metadata.len()) as f64);
                let watcher = |bytes| {
                    watch.meter().reach(bytes as f64);
                    watch.verdict()
                };
                Reader::new(options).watch(&watcher).open(&path)?
            }
            Self::Frame(name, columns) => {
                Table::from_columns(&name, columns.into_iter().map(|column| column.0).collect(), options)?
            }
        })
    }
}
