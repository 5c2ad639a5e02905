//! The user's own predictors.

use collinear_core::faer::Mat;
use collinear_core::{Estimator, Regression};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::digest::digest;

/// The file that a study asks for with `predictors = { file = … }`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DataSource {
    /// The path, as the study file has it.
    pub file: String,
    /// The response column, which is then no predictor.
    pub y: Option<String>,
    /// An R-style formula that picks the columns.
    pub formula: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Further markers of a missing value.
    pub na: Vec<String>,
}

/// What a [`DataSource`] holds.
#[derive(Clone, Debug)]
pub struct DataSet {
    /// The predictors, a row per observation.
    pub x: Mat<f64>,
    /// A name for each column.
    pub names: Vec<String>,
    /// The response, if the source names one.
    pub y: Option<Vec<f64>>,
}

/// Fetches the data that a study names.
pub(crate) type Loader<'a> = &'a mut dyn FnMut(&DataSource) -> Result<DataSet, String>;

/// A data set inside a study. It is stored as its shape and digest, without its values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UserData {
    pub(crate) source: DataSource,
    pub(crate) rows: usize,
    pub(crate) names: Vec<String>,
    digest: String,
    pub(crate) fitted: Option<Fitted>,
    #[serde(skip)]
    x: Option<Mat<f64>>,
}

/// The least-squares fit of the file's own response.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fitted {
    pub slopes: Vec<f64>,
    pub sigma: f64,
}

impl UserData {
    pub(super) fn new(source: DataSource, DataSet { x, names, y }: DataSet) -> Result<Self, String> {
        let zeros = vec![0.0; x.nrows()];
        let data = Regression::new(x.as_ref(), y.as_ref().unwrap_or(&zeros));
        if names.len() != x.ncols() {
            return Err(format!("it has {} columns but {} names", x.ncols(), names.len()));
        } else if data.rank().map_err(|error| error.to_string())? == 0 {
            return Err("none of its predictors varies".into());
        }
        let fitted = data.fit(&Estimator::Ols).ok().and_then(|fit| {
            Some(Fitted {
                slopes: fit.slopes().to_vec(),
                sigma: fit.residual_se().ok().filter(|&s| s > 0.0)?,
            })
        });
        let values = x.col_iter().flat_map(|column| column.iter()).chain(y.iter().flatten());
        let digest = format!("{:032x}", digest(values.flat_map(|value| value.to_le_bytes())));
        Ok(Self { source, rows: x.nrows(), names, digest, fitted, x: Some(x) })
    }

    pub(crate) fn matrix(&self) -> Result<&Mat<f64>, Error> {
        self.x.as_ref().ok_or(Error::Stored)
    }
}

impl PartialEq for UserData {
    fn eq(&self, other: &Self) -> bool {
        (&self.source, &self.digest) == (&other.source, &other.digest)
    }
}
