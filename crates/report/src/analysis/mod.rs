//! What an analyst reads: a diagnosis, a fit's summary and a comparison of methods.
//!
//! ```
//! use collinear_core::{Estimator, Regression, faer::mat};
//! use collinear_report::analysis::{Figures, FitSummary, Subject, View};
//! use collinear_report::Markup;
//!
//! let x = mat![[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0], [6.0, 5.0]];
//! let y = [3.0, 5.0, 4.0, 9.0, 8.0, 12.0];
//! let terms = ["dose".to_owned(), "age".to_owned()];
//! let subject = Subject::new("trial.csv", x.as_ref(), &terms).response("gain", &y);
//!
//! let regression = Regression::new(x.as_ref(), &y);
//! let fit = regression.fit(&Estimator::Ols)?;
//! let summary = FitSummary::new(&subject, &regression, &fit, 0.95)?;
//! assert!(summary.document(Figures::Omit)?.render(Markup::Text).contains("Pr(>|t|)"));
//! # Ok::<(), collinear_core::Error>(())
//! ```

mod charts;
mod comparison;
mod diagnosis;
mod fit;
mod method;
mod rules;
mod words;

use collinear_core::Error;
use collinear_core::faer::MatRef;

pub use comparison::ComparisonSummary;
pub use diagnosis::Diagnosis;
pub use fit::FitSummary;
pub use rules::Rules;

use crate::{Document, Table};

/// A result, in each form that it can be shown.
pub trait View {
    /// For a person. It leaves out the [`warnings`](Self::warnings).
    fn document(&self, figures: Figures) -> Result<Document, Error>;
    /// The main table in full, with the column names of the JSON.
    fn table(&self) -> Table;
    /// For a program. Undefined and infinite values are `null`.
    fn json(&self) -> serde_json::Value;
    /// What was skipped, left out or found undefined.
    fn warnings(&self) -> Vec<String>;
}

/// Whether a document has figures, which can take longer to compute than the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figures {
    /// Text and tables alone.
    Omit,
    /// With figures.
    Draw,
}

/// The data that a view describes, with their names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject<'a> {
    source: &'a str,
    x: MatRef<'a, f64>,
    terms: &'a [String],
    response: Option<(&'a str, &'a [f64])>,
    /// Whether the model has an intercept, as it does at first.
    pub intercept: bool,
    /// How many rows were dropped for missing values.
    pub rows_dropped: usize,
    /// The file's columns that are not among the predictors, though the model would have had them.
    pub left_out: Vec<String>,
    /// Each categorical variable with its reference level.
    pub references: Vec<(String, String)>,
    /// What reading the data gave rise to.
    pub notes: Vec<String>,
    /// The file and model as a command line gives them, for suggesting what to run next.
    pub arguments: String,
}

impl<'a> Subject<'a> {
    /// Predictors from `source`, with a name in `terms` for each column.
    ///
    /// # Panics
    /// If the names and the columns differ in number.
    pub fn new(source: &'a str, x: MatRef<'a, f64>, terms: &'a [String]) -> Self {
        assert_eq!(x.ncols(), terms.len(), "each column needs a name");
        Self {
            source,
            x,
            terms,
            response: None,
            intercept: true,
            rows_dropped: 0,
            left_out: Vec::new(),
            references: Vec::new(),
            notes: Vec::new(),
            arguments: "FILE -y COLUMN".into(),
        }
    }

    /// Adds the response.
    pub fn response(self, name: &'a str, values: &'a [f64]) -> Self {
        Self { response: Some((name, values)), ..self }
    }

    fn response_name(&self) -> &str {
        self.response.map_or("the response", |(name, _)| name)
    }

    fn y(&self) -> &[f64] {
        self.response.map_or(&[], |(_, values)| values)
    }

    /// The size of the data, and what is not in them.
    fn description(&self) -> String {
        let (rows, predictors) =
            (words::counted(self.x.nrows(), "row"), words::counted(self.x.ncols(), "predictor"));
        let mut text = format!("{}: {rows}, {predictors}", self.source);
        if !self.intercept {
            text += ", no intercept";
        }
        if self.rows_dropped > 0 {
            text += &format!(". Dropped {} with missing values", words::counted(self.rows_dropped, "row"));
        }
        if !self.left_out.is_empty() {
            text += &format!(". Left out {}", words::listed(&self.left_out));
        }
        text + "."
    }
}
