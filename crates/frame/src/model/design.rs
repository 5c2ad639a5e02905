//! What a model is, and the design matrix that it is fitted on.

use faer::Mat;

use super::{Recipe, draft::Draft};
use crate::{
    Error, Note, Table,
    formula::{Expression, Formula, Node},
};

/// Which columns explain which.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Model {
    /// This column is the response, and every other usable column predicts it.
    Response(String),
    /// A formula in R's notation, such as `y ~ a * b + log(c)`. With nothing before the `~`, there
    /// is no response.
    Formula(String),
    /// Every usable column is a predictor, and there is no response.
    AllColumns,
}

/// A model's data, ready to fit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Design {
    /// The predictors in the complete rows: all finite, at least one column, and none for the intercept.
    pub x: Mat<f64>,
    /// The response in the same rows, if the model has one.
    pub y: Option<Vec<f64>>,
    /// The response's name, such as `y` or `log(y)`.
    pub response: Option<String>,
    /// The name of each column of `x`, as R would give it.
    pub terms: Vec<String>,
    /// Each categorical variable with the level that its others are compared with.
    pub references: Vec<(String, String)>,
    /// Whether the model has an intercept.
    pub intercept: bool,
    /// How many rows were dropped for a missing value in a column that the model uses.
    pub rows_dropped: usize,
    /// What the user should be told.
    pub notes: Vec<Note>,
    /// How to build the same columns from new rows.
    pub recipe: Recipe,
}

impl Model {
    fn formula(&self) -> Result<Formula, Error> {
        let response = match self {
            Self::Formula(text) => return Formula::parse(text),
            Self::Response(name) => Some(Expression::Column(name.clone())),
            Self::AllColumns => None,
        };
        Ok(Formula { response, predictors: Node::OtherColumns })
    }
}

impl Table {
    /// Builds the design matrix of `model`, reusing the table's memory as it goes.
    pub fn design(mut self, model: &Model) -> Result<Design, Error> {
        let formula = model.formula()?;
        let design = Draft::new(&mut self, formula).and_then(Draft::finish);
        design.map_err(|error| error.in_file(&self.file))
    }
}
