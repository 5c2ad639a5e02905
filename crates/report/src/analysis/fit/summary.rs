//! A fit's summary, after R's `summary(lm(…))`.

use std::borrow::Cow;

use collinear_core::{Error, Estimator, Fit, Regression, StandardErrors, Tuning, Undefined};
use serde_json::{Value, json};

use super::coefficients::Coefficients;
use super::details::FitDetails;
use super::sections::{self, Robust, Sparse, Validated};
use crate::analysis::bad_rows::BadRows;
use crate::analysis::subject::Subject;
use crate::analysis::view::{Figures, View};
use crate::analysis::words::p_value;
use crate::analysis::{charts, method};
use crate::number::{compact, significant};
use crate::{Document, Table};

/// The summary of a fit by any method. Only least squares gets standard errors, tests and
/// intervals, since those of a biased estimator do not hold their level.
pub struct FitSummary<'a, 'r> {
    subject: &'a Subject<'a>,
    regression: &'a Regression<'r>,
    fit: &'a Fit,
    details: Cow<'a, FitDetails>,
}

impl<'a, 'r> FitSummary<'a, 'r> {
    /// Summarises a `fit` of `regression`, with any intervals at `level`.
    pub fn new(
        subject: &'a Subject<'a>,
        regression: &'a Regression<'r>,
        fit: &'a Fit,
        level: f64,
    ) -> Result<Self, Error> {
        let details = FitDetails::new(regression, fit, level, &StandardErrors::Classical, &[])?;
        Ok(Self { subject, regression, fit, details: Cow::Owned(details) })
    }

    /// The same with `details` that are at hand.
    pub fn of(
        subject: &'a Subject<'a>,
        regression: &'a Regression<'r>,
        fit: &'a Fit,
        details: &'a FitDetails,
    ) -> Self {
        Self { subject, regression, fit, details: Cow::Borrowed(details) }
    }

    fn coefficients(&self) -> Coefficients<'_> {
        Coefficients::new(self.subject, self.fit, &self.details)
    }

    fn goodness(&self) -> Vec<String> {
        let shown = |value: Result<f64, Undefined>| match value {
            Ok(value) => significant(value, if value > 0.9999 && value < 1.0 { 7 } else { 4 }),
            Err(reason) => format!("undefined, as {reason}"),
        };
        let (fit, uncentred) = (self.fit, if self.subject.intercept { "" } else { " (uncentred)" });
        let mut error = format!("Residual standard error: {}", shown(fit.residual_se()));
        if fit.residual_se().is_ok() {
            error += &format!(" on {} degrees of freedom", compact(fit.residual_df(), 4));
        }
        let mut lines = vec![error, format!("R-squared{uncentred}: {}", shown(fit.r2()))];
        if let Some(inference) = self.details.inference.as_ref().filter(|_| fit.r2().is_ok()) {
            lines[1] += &format!(", adjusted R-squared: {}", shown(inference.adjusted_r2));
            lines.push(match inference.f_test {
                Ok(test) => {
                    let (f, (above, below)) = (significant(test.statistic, 4), test.df);
                    format!("F-statistic: {f} on {above} and {below} DF, p-value: {}", p_value(test.p_value))
                }
                Err(reason) => format!("F-statistic: {}", shown(Err(reason))),
            });
        } else if fit.estimator() != Estimator::Ols {
            let kind = if fit.estimator().method().is_linear() { "Effective" } else { "Nominal" };
            lines.push(format!(
                "{kind} degrees of freedom: {}, of a rank of {}",
                compact(fit.df(), 4),
                self.details.rank
            ));
        }
        lines
    }

    fn advice(&self, document: &mut Document) {
        let is_inflated = self.details.review.advise(self.subject, self.coefficients().vifs(), document);
        if !is_inflated
            && self.fit.estimator() != Estimator::Ols
            && self.details.validated.is_none()
            && 2 * self.details.rank >= self.subject.rows()
        {
            document
                .paragraph("With so many predictors for the rows, these figures flatter the fit. For its error on new rows:")
                .code(self.subject.invocation.command("compare", &[]));
        }
    }

    fn draw(&self, document: &mut Document) -> Result<(), Error> {
        let (subject, regression, fit) = (self.subject, self.regression, self.fit);
        document.heading("Coefficients").figure(self.coefficients().figure());
        if let Some(curve) = charts::validation(regression, &[fit]) {
            document.heading("Tuning").figure(curve);
        }
        if let (Estimator::Ridge(_), Tuning::K(k)) = (fit.estimator(), fit.tuning()) {
            document.figure(charts::ridge_trace(subject, regression, k)?);
        }
        if let Some(path) = charts::lasso_path(subject, regression, fit)? {
            document.figure(path);
        }
        if let Some(components) = &self.details.components {
            components.draw(subject, document)?;
        }
        if subject.has_rows() {
            document.heading("Residuals").figure(charts::residuals(subject, &fit.predict(subject.x)?));
        }
        if let Some(figure) = charts::bad_rows(subject) {
            document.figure(figure);
        }
        Ok(())
    }
}

impl View for FitSummary<'_, '_> {
    fn document(&self, figures: Figures) -> Result<Document, Error> {
        let (subject, fit, details) = (self.subject, self.fit, &*self.details);
        let loss =
            fit.loss().map_or(String::new(), |loss| format!(", made robust by the {} loss", loss.name()));
        let mut document = subject.document(format!(
            "{} of {}{loss}",
            fit.estimator().method().title(),
            subject.response_name()
        ));
        let is_due = figures == Figures::Draw && !Validated::is_quick(fit);
        let late = if is_due { Validated::new(self.regression, fit)? } else { None };
        if let Some(validated) = details.validated.as_ref().or(late.as_ref()) {
            validated.show(subject, fit, figures, &mut document);
        }
        self.details.review.bad_rows(subject, fit, &mut document);
        for sentence in method::tuning(fit).into_iter().chain(method::penalty_elsewhere(fit)) {
            document.paragraph(sentence);
        }
        if let Some(robust) = &details.robust {
            document.paragraph(robust.sentence());
        }
        document.table(self.coefficients().table());
        if let Some(table) = details.inference.as_ref().and_then(|it| sections::term_tests(subject, it)) {
            document.table(table);
        }
        document.bullets(self.goodness());
        details.sparse.iter().for_each(|sparse| sparse.show(subject, fit, &mut document));
        if let Some(robust) = &details.robust {
            robust.show(subject, &fit.predict(subject.x)?, &mut document);
        }
        details.components.iter().for_each(|components| components.show(subject, &mut document));
        self.advice(&mut document);
        if figures == Figures::Draw {
            self.draw(&mut document)?;
        }
        Ok(document)
    }

    fn table(&self) -> Table {
        self.coefficients().in_full()
    }

    fn json(&self) -> Value {
        let (mut json, FitDetails { sparse, components, .. }) = (self.brief_json(), &*self.details);
        json["validation_curve"] = sections::curve_json(self.regression, self.fit).into();
        json["selection"] = sparse.as_ref().and_then(|it| it.json(self.subject)).into();
        json["projection"] = components.as_ref().map(|it| it.json(self.subject)).into();
        json
    }

    fn brief_json(&self) -> Value {
        let (fit, inference) = (self.fit, self.details.inference.as_ref());
        let (k, d, components) = match fit.tuning() {
            Tuning::None | Tuning::Lasso(_) | Tuning::Net { .. } => (None, None, None),
            Tuning::K(k) => (Some(k), None, None),
            Tuning::D(d) => (None, Some(d), None),
            Tuning::Components(count) => (None, None, Some(count)),
        };
        let details = &*self.details;
        let in_other_units = fit.tuning().net().and(fit.penalty_units()).map(|units| {
            json!({ "glmnet": units.glmnet, "glmnet_alpha": units.glmnet_alpha, "scikit_learn": units.scikit_learn })
        });
        json!({
            "response": self.subject.response_name(),
            "method": fit.estimator().method().name(),
            "rule": fit.estimator().setting().rule_name(),
            "rows_used": self.subject.rows(),
            "rows_dropped": self.subject.rows_dropped,
            "rank": self.details.rank,
            "k": k,
            "d": d,
            "components": components,
            "penalty": fit.tuning().net().map(|net| net.0),
            "l1_ratio": fit.tuning().net().map(|net| net.1),
            "k_elsewhere": k.and(fit.penalty_units()).map(|units| {
                json!({ "mass": units.mass, "glmnet": units.glmnet, "scikit_learn": units.scikit_learn })
            }),
            "df": fit.df(),
            "residual_df": fit.residual_df(),
            "r2": fit.r2().ok(),
            "adjusted_r2": inference.and_then(|it| it.adjusted_r2.ok()),
            "residual_se": fit.residual_se().ok(),
            "f_test": inference.and_then(|it| it.f_test.ok()).map(|test| {
                json!({ "statistic": test.statistic, "df": test.df, "p_value": test.p_value })
            }),
            "se": inference.map(|_| &self.details.errors),
            "validation": self.details.validation.to_string(),
            "shape": self.subject.shape,
            "shape_note": self.subject.shape_note,
            "weights": self.subject.weights.map(|(name, _)| name),
            "level": inference.map(|_| self.details.level),
            "coefficients": self.coefficients().json(),
            "outliers": BadRows::of(self.subject).json(),
            "without_outliers": self.details.review.without_outliers(self.subject),
            "cv_rmse": details.validated.as_ref().map(Validated::rmse),
            "term_tests": inference.map(|it| sections::term_tests_json(self.subject, it)),
            "penalty_elsewhere": in_other_units,
            "loss": fit.loss().map(|loss| loss.name()),
            "robust": details.robust.as_ref().map(|it| it.json(self.subject)),
            "warnings": self.warnings(),
        })
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings =
            [self.subject.notes.clone(), method::warnings(self.fit, self.subject.terms)].concat();
        warnings.extend(BadRows::of(self.subject).warning(false));
        warnings.extend(self.details.sparse.as_ref().and_then(Sparse::warning));
        warnings.extend(self.details.robust.as_ref().and_then(Robust::warning));
        let among = if self.fit.loss().is_some() { " in the rows that are fitted" } else { "" };
        warnings.extend(self.fit.r2().err().map(|reason| format!("R² is undefined: {reason}{among}.")));
        warnings.extend(
            self.fit.residual_se().err().map(|reason| format!("Standard errors are undefined: {reason}.")),
        );
        if !self.subject.intercept {
            warnings.push("The model has no intercept, so R² is uncentred.".into());
        }
        warnings
    }
}
