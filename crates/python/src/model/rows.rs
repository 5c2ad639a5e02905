//! The rows that an estimator is given.

use std::sync::Arc;

use collinear_core::{Folds, Moments, Split, Splits};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::names::Names;
use crate::error::{Error, Result};
use crate::matrix::{Matrix, columns};

/// From `(X, Y, weights, groups, splits)`, of which the last three may be `None`.
#[derive(Clone)]
pub struct Rows {
    pub x: Matrix,
    pub y: Matrix,
    pub weights: Option<Arc<[f64]>>,
    pub splits: Splits,
}

type Positions<'py> = PyReadonlyArray1<'py, i64>;

impl<'py> FromPyObject<'_, 'py> for Rows {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (x, y, weights, groups, given) = object.extract::<(
            Matrix,
            Matrix,
            Option<PyReadonlyArray1<f64>>,
            Option<Positions>,
            Option<Vec<(Positions, Positions)>>,
        )>()?;
        let rows = |positions: &Positions| positions.as_array().iter().map(|&row| row as usize).collect();
        let split = |(training, held_out): &_| Split { training: rows(training), held_out: rows(held_out) };
        let splits = match (given, groups) {
            (Some(given), _) => Splits::Given(given.iter().map(split).collect()),
            (_, Some(groups)) => Splits::Groups(groups.as_array().iter().map(|&code| code as u32).collect()),
            _ => Splits::Auto,
        };
        Ok(Self {
            x,
            y,
            weights: weights.map(|weights| weights.as_array().iter().copied().collect()),
            splits,
        })
    }
}

impl Rows {
    /// About how many operations a fit takes.
    pub fn work(&self) -> usize {
        let (rows, predictors) = self.x.view().shape();
        [rows, predictors, rows.min(predictors), self.y.view().ncols()]
            .into_iter()
            .fold(1, usize::saturating_mul)
    }

    /// The moments of each response, with these rows added. `earlier` is empty at first.
    pub fn added_to(&self, earlier: &[Moments], folds: Folds, names: &Names) -> Result<Vec<Moments>> {
        let (x, y) = (self.x.view(), self.y.view());
        let mut all = earlier.to_vec();
        if all.is_empty() {
            all.resize(y.ncols(), Moments::with_folds(x.ncols(), folds));
        }
        if all.len() != y.ncols() {
            return Err(Error::value(format!(
                "y has {} columns, but earlier batches had {}",
                y.ncols(),
                all.len()
            )));
        } else if self.splits != Splits::Auto {
            return Err(Error::value(
                "partial_fit takes the rows as independent, so it cannot follow a fit with groups or a splitter",
            ));
        }
        for (moments, y) in all.iter_mut().zip(columns(y)) {
            moments
                .add(x, &y, self.weights.as_deref())
                .map_err(|error| names.explain_fit(error, self.y.view()))?;
        }
        Ok(all)
    }
}
