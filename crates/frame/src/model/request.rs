//! What a caller asks a design to be.

use crate::{
    Error,
    formula::{Formula, Node, Variable},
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

/// What a design takes into account besides its model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DesignOptions {
    /// Columns with another job, such as weights. They are predictors only if a formula names them, they are
    /// among the design's side columns, and a missing value in one drops its row.
    pub reserved: Vec<String>,
    /// The column of dates, periods or numbers that orders the rows for `lag()` and `diff()`. It is reserved.
    /// Several columns, as in `year,quarter` or `year,month,day`, are joined in one side column of that name.
    pub time: Option<String>,
    /// The column that tells series or samples apart. It is reserved.
    pub group: Option<String>,
    /// Lines of the file, or rows of data in memory, to leave out before any cell is judged. They count from 1.
    pub skip_lines: Vec<usize>,
    /// Whether a predictor's missing values are filled, and do not drop their rows. A category gets a level
    /// for them, and a number gets its median and a column that marks them.
    pub fill_missing: bool,
}

impl Model {
    pub(super) fn formula(&self) -> Result<Formula, Error> {
        let response = match self {
            Self::Formula(text) => return Formula::parse(text),
            Self::Response(name) => Some(Variable::Column(name.clone())),
            Self::AllColumns => None,
        };
        Ok(Formula { response, predictors: Node::OtherColumns })
    }
}
