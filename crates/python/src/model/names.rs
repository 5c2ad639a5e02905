//! An estimator's errors and warnings, in terms of the caller's columns.

use collinear_core::faer::MatRef;
use collinear_core::{Error as FitError, Fit};
use collinear_report::analysis::fit_warnings;
use collinear_report::analysis::words::listed;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// From `(predictors, responses)`: the names of the columns of X and of y, where those have any.
#[derive(Clone, FromPyObject, Serialize, Deserialize)]
pub struct Names(Option<Vec<String>>, Option<Vec<String>>);

impl Names {
    /// The error's message, with the name of any predictor that it points to.
    pub fn message(&self, error: &FitError) -> String {
        let name = match *error {
            FitError::NonFinitePredictor { column, .. }
            | FitError::PredictorOutOfRange { column, .. }
            | FitError::SlopeOutOfRange { column }
            | FitError::Swamped { column, .. } => self.0.as_ref().and_then(|names| names.get(column)),
            _ => None,
        };
        name.map_or_else(|| error.to_string(), |name| format!("column `{name}`: {error}"))
    }

    pub fn explain(&self, error: FitError) -> Error {
        Error::value(self.message(&error))
    }

    /// The same for an error in fitting the responses `y`.
    pub fn explain_fit(&self, error: FitError, y: MatRef<'_, f64>) -> Error {
        if let FitError::NonFiniteResponse { row, value } = error
            && (y.ncols() > 1 || self.1.is_some())
            && let Some(column) = y.row(row).iter().position(|it| it.to_bits() == value.to_bits())
        {
            return Error::value(format!("column `{}`: {error}", self.response(column)));
        }
        self.explain(error)
    }

    /// The warnings of a fit for each response. One that holds for only some responses names them.
    pub fn warnings(&self, fits: &[Fit]) -> Vec<String> {
        let Some(warned) = fits.iter().find(|fit| !fit.warnings().is_empty()) else { return Vec::new() };
        let numbered = || (0..warned.slopes().len()).map(|column| format!("x{column}")).collect();
        let predictors: Vec<String> = self.0.clone().unwrap_or_else(numbered);
        let mut found: Vec<(String, Vec<String>)> = Vec::new();
        for (response, fit) in fits.iter().enumerate() {
            for warning in fit_warnings(fit, &predictors) {
                match found.iter_mut().find(|(known, _)| *known == warning) {
                    Some((_, responses)) => responses.push(self.response(response)),
                    None => found.push((warning, vec![self.response(response)])),
                }
            }
        }
        let worded = |(warning, responses): (String, Vec<String>)| match responses.len() < fits.len() {
            true => format!("For {}: {warning}", listed(&responses)),
            false => warning,
        };
        found.into_iter().map(worded).collect()
    }

    fn response(&self, column: usize) -> String {
        let name = self.1.as_ref().and_then(|names| names.get(column));
        name.cloned().unwrap_or_else(|| format!("y[:, {column}]"))
    }
}
