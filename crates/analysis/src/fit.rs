//! The verb `fit`.

use std::ops::Range;
use std::sync::Arc;

use collinear_core::{Error as FitError, Estimator, Fit, Method};
use collinear_report::analysis::{FitDetails, FitSummary, View, Viewed};

use crate::error::Error;
use crate::prepared::Prepared;
use crate::saved::SavedFit;
use crate::structure::ErrorKind;

/// What to fit, and how to report it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitOptions {
    /// The method and its tuning; least squares at first.
    pub estimator: Estimator,
    /// Least squares' standard errors; at first, those that suit the rows.
    pub se: Option<ErrorKind>,
    /// The level of its confidence intervals.
    pub level: f64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { estimator: Estimator::Ols, se: None, level: 0.95 }
    }
}

/// A fit of a table.
pub struct Fitted {
    data: Arc<Prepared>,
    fit: Fit,
    details: FitDetails,
    /// Those that least squares shows.
    errors: Option<ErrorKind>,
    /// Whether the user asked for `lm`'s assumptions.
    assumes_even_spread: bool,
}

impl Fitted {
    pub(crate) fn new(data: Arc<Prepared>, options: &FitOptions) -> Result<Self, Error> {
        let (regression, dialect) = (data.regression()?, data.source.dialect);
        let errors = match (options.estimator.method(), options.se) {
            (Method::Ols, asked) => Some(asked.unwrap_or(data.structure.error_kind())),
            (_, None) => None,
            (_, Some(_)) => {
                let (se, ols) = (dialect.name("se"), dialect.option("method", "ols"));
                return Err(Error::Usage(format!(
                    "{se} needs {ols}, since a shrunken fit has no standard errors"
                )));
            }
        };
        let standard_errors =
            data.structure.standard_errors(errors.unwrap_or(ErrorKind::Classical), dialect)?;
        let terms: Vec<Range<usize>> =
            data.design.model_terms.iter().map(|term| term.columns.clone()).collect();
        let summarised = || {
            let fit = regression.fit(&options.estimator)?;
            Ok::<_, FitError>((
                FitDetails::new(regression, &fit, options.level, &standard_errors, &terms)?,
                fit,
            ))
        };
        let (details, fit) = summarised().map_err(|error| data.explain(error))?;
        let assumes_even_spread =
            options.se.map_or(data.options.independent, |kind| kind == ErrorKind::Classical);
        Ok(Self { data, fit, details, errors, assumes_even_spread })
    }

    /// The fit itself.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// What predicting new rows needs. For a shrunken fit, this measures its error on held-out rows.
    pub fn saved(&self) -> Result<SavedFit, Error> {
        let regression = self.data.regression()?;
        let forecaster = match self.assumes_even_spread {
            true => regression.response(0).assuming_even_spread().forecaster(&self.fit),
            false => regression.forecaster(&self.fit),
        };
        let forecaster = forecaster.map_err(|error| self.data.explain(error))?;
        Ok(SavedFit::new(
            self.json(),
            self.data.design.recipe.clone(),
            forecaster,
            self.data.options.weights.clone(),
        ))
    }
}

impl Viewed for Fitted {
    fn with_view<R>(&self, show: impl FnOnce(&dyn View) -> R) -> R {
        let subject = self.data.subject(self.data.structure.sentence(self.errors));
        show(&FitSummary::of(&subject, self.data.predictors(), &self.fit, &self.details))
    }
}
