//! The verb `fit`.

use std::ops::Range;
use std::sync::Arc;

use collinear_core::{Error as FitError, Estimator, Fit, Loss, Method, Regression};
use collinear_report::analysis::words::listed_with;
use collinear_report::analysis::{FitDetails, FitSummary, View, Viewed};

use crate::error::Error;
use crate::influence::RowMeasures;
use crate::prepared::Prepared;
use crate::review::{lone_rows, review};
use crate::saved::SavedFit;
use crate::structure::StandardErrorKind;

/// What to fit, and how to report it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitOptions {
    /// The method and its tuning; least squares at first.
    pub estimator: Estimator,
    /// A robust loss, for least squares and the ridge family.
    pub loss: Option<Loss>,
    /// Least squares' standard errors; at first, those that suit the rows.
    pub se: Option<StandardErrorKind>,
    /// The level of its confidence intervals.
    pub level: f64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { estimator: Estimator::Ols, loss: None, se: None, level: 0.95 }
    }
}

/// A fit of a table.
pub struct Fitted {
    data: Arc<Prepared>,
    /// The data's regression under a robust loss, if there is one.
    robust: Option<Regression<'static>>,
    fit: Fit,
    details: FitDetails,
    /// Those that least squares shows.
    errors: Option<StandardErrorKind>,
    /// Whether the user asked for `lm`'s assumptions.
    assumes_even_spread: bool,
}

impl Fitted {
    pub(crate) fn new(data: Arc<Prepared>, options: &FitOptions) -> Result<Self, Error> {
        data.require_response()?;
        let (regression, dialect) = (data.regression(), data.source.dialect);
        if options.loss.is_some() && !options.estimator.method().has_robust_form() {
            let able =
                Method::ALL.iter().filter(|method| method.has_robust_form()).map(|method| method.name());
            return Err(Error::Usage(format!(
                "{} has no robust form; {} goes with {} {}",
                options.estimator.method().label(),
                dialect.name("loss"),
                dialect.name("method"),
                listed_with(&able.collect::<Vec<_>>(), "or"),
            )));
        }
        let robust = options.loss.map(|loss| regression.response(0).loss(loss));
        let regression = robust.as_ref().unwrap_or(regression);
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
            data.structure.standard_errors(errors.unwrap_or(StandardErrorKind::Classical), dialect)?;
        let terms: Vec<Range<usize>> =
            data.design.model_terms.iter().map(|term| term.columns.clone()).collect();
        let summarised = || {
            let fit = regression.fit(&options.estimator)?;
            Ok::<_, FitError>((
                FitDetails::new(regression, &fit, options.level, &standard_errors, &terms)?,
                fit,
            ))
        };
        let (mut details, fit) = summarised().map_err(|error| data.explain(error))?;
        details.review = review(&data, &fit, options.loss).map_err(|error| data.explain(error))?;
        let assumes_even_spread =
            options.se.map_or(data.options.independent, |kind| kind == StandardErrorKind::Classical);
        Ok(Self { data, robust, fit, details, errors, assumes_even_spread })
    }

    /// The fit itself.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// Each row's fitted value, residual, leverage and influence.
    pub fn rows(&self) -> Result<RowMeasures, Error> {
        RowMeasures::new(&self.data, self.regression(), &self.fit)
    }

    fn regression(&self) -> &Regression<'static> {
        self.robust.as_ref().unwrap_or(self.data.regression())
    }

    /// What predicting new rows needs. For a shrunken fit, this measures its error on held-out rows.
    pub fn saved(&self) -> Result<SavedFit, Error> {
        let regression = self.regression();
        let forecaster = match self.assumes_even_spread {
            true => regression.response(0).assuming_even_spread().forecaster(&self.fit),
            false => regression.forecaster(&self.fit),
        };
        let forecaster = forecaster.map_err(|error| self.data.explain(error))?;
        // A saved fit is passed on, so it holds no cell of the data.
        let mut summary = self.brief_json();
        for outlier in
            summary["outliers"].as_array_mut().into_iter().flatten().filter_map(|it| it.as_object_mut())
        {
            outlier.retain(|key, _| ["line", "column", "fault"].contains(&key.as_str()));
        }
        Ok(SavedFit::new(
            summary,
            self.data.design.recipe.clone(),
            forecaster,
            self.data.options.weights.clone(),
        ))
    }
}

impl Viewed for Fitted {
    fn with_view<R>(&self, show: impl FnOnce(&dyn View) -> R) -> R {
        let mut subject = self.data.subject(self.data.structure.sentence(self.errors));
        if let Some((kind, inference)) = self.errors.zip(self.details.inference()) {
            subject.notes.extend(self.data.structure.cautions(kind, inference, &self.data.design));
        }
        subject.notes.extend(lone_rows(&self.data));
        show(&FitSummary::of(&subject, self.regression(), &self.fit, &self.details))
    }
}
