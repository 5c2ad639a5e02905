use crate::spectral::RidgeRule;

/// The most that the smaller of the row and predictor counts may be.
pub const MAX_RANK: usize = 10_000;

/// Why a fit, a diagnosis or a prediction could not be made. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("there are too few rows: {rows}, where at least {needed} are needed")]
    TooFewRows { rows: usize, needed: usize },
    #[error("there are no predictors; give at least one")]
    NoPredictors,
    #[error("{what} has length {found} where {expected} is needed; make the shapes agree")]
    Shape { what: &'static str, found: usize, expected: usize },
    #[error("x[{row}, {column}] is {value}; drop the row or supply a finite value")]
    NonFinitePredictor { row: usize, column: usize, value: f64 },
    #[error("y[{row}] is {value}; drop the row or supply a finite value")]
    NonFiniteResponse { row: usize, value: f64 },
    #[error(
        "predictor {column} (counting from 0) has a size of {size:e}, too extreme to compute with; change its units"
    )]
    PredictorOutOfRange { column: usize, size: f64 },
    #[error("the response has a size of {size:e}, too extreme to compute with; change its units")]
    ResponseOutOfRange { size: f64 },
    #[error("the weight of row {row} is {value}; give a finite number, zero or more")]
    Weight { row: usize, value: f64 },
    #[error(
        "predictor {column} (counting from 0) and the response differ so much in size that its slope is out of range; change their units"
    )]
    SlopeOutOfRange { column: usize },
    #[error(
        "x[{row}, {column}] is {value:e}, and that row is so far out in several columns that the other rows are lost in its rounding; correct or drop it"
    )]
    Swamped { row: usize, column: usize, value: f64 },
    #[error(
        "this needs the rows themselves, and only their moments were kept; use another rule, or fit the rows"
    )]
    NeedsRows,
    #[error("the rows cannot be split for validation: {0}")]
    Splits(&'static str),
    #[error("this fit was made on other data or settings; fit these data again")]
    ForeignFit,
    #[error("the work was cancelled")]
    Cancelled,
    #[error("{rows} rows by {predictors} predictors is too large: the smaller may be at most {MAX_RANK}")]
    TooLarge { rows: usize, predictors: usize },
    #[error(
        "least squares has no unique answer with {predictors} predictors and {rows} rows; use ridge, PCR or PLS"
    )]
    Wide { rows: usize, predictors: usize },
    #[error("{requested} components were asked for, but the rank is {rank}; ask for {rank} or fewer")]
    ComponentsPastRank { requested: usize, rank: usize },
    #[error("{name} = {value} is not allowed; it must be {allowed}")]
    Parameter { name: &'static str, value: f64, allowed: &'static str },
    #[error("{name} = {text} is not allowed; it must be {allowed}")]
    Unreadable { name: &'static str, text: String, allowed: &'static str },
    #[error("`{name}` does not apply to the method {method}; leave it out, or choose another method")]
    StrayOption { name: String, method: &'static str },
    #[error("PLS components are not ordered by variance; give a count, `cv`, `cv_1se` or `loo`")]
    VarianceRuleForPls,
    #[error("the rule `{rule}` is undefined here: {reason}; use the default rule, `gcv`, `loo` or a number")]
    RuleUndefined { rule: RidgeRule, reason: Undefined },
    #[error("the result is undefined: {0}")]
    Undefined(#[from] Undefined),
    #[error("the decomposition did not converge; remove duplicated or extreme columns")]
    NoConvergence,
    #[error("this method has no components; fit PCR or PLS")]
    NoComponents,
    #[error(transparent)]
    Stalled(#[from] Stalled),
    #[error(transparent)]
    Robust(#[from] Failure),
    #[error("{what} has no robust form; a robust loss goes with least squares, ridge, Liu or Kibria–Lukman")]
    NoRobustForm { what: &'static str },
    #[error("the stored fit is inconsistent; fit and save it again")]
    Inconsistent,
}

impl Error {
    /// The same error with its row renumbered, where only the rows `used` were looked at.
    pub(crate) fn at_rows(mut self, used: Option<&[usize]>) -> Self {
        if let Self::NonFinitePredictor { row, .. }
        | Self::NonFiniteResponse { row, .. }
        | Self::Swamped { row, .. } = &mut self
        {
            *row = used.map_or(*row, |used| used[*row]);
        }
        self
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Shape { what, found, expected }) }
}

/// Why a quantity has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Undefined {
    #[error("there are no residual degrees of freedom")]
    NoResidualDf,
    #[error("the response is constant")]
    ConstantResponse,
    #[error("the fit is exact, so there is no error to test against")]
    ExactFit,
    #[error("there are too few groups or periods for so many coefficients")]
    TooFewClusters,
    #[error("the coefficients' covariance is singular")]
    Singular,
    #[error("the method is not linear in y, so its covariance has no closed form")]
    Nonlinear,
    #[error("no predictor varies")]
    NoVariation,
    #[error("its formula gives no non-negative number on these data")]
    Formula,
}

/// The active set changed far more often than any real path needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the lasso's path did not end; remove predictors that nearly repeat others")]
pub struct Stalled;

/// Why there is no robust fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Failure {
    #[error(
        "a robust fit needs more rows than its {coefficients} coefficients, and has {rows}; use fewer predictors"
    )]
    TooFewRows { rows: usize, coefficients: usize },
    #[error("some values are too far from the rest to compute a robust fit with; correct or remove them")]
    OutOfRange,
}
