//! A fit's summary, after R's `summary(lm(…))`.

use std::borrow::Cow;
use std::ops::Range;

use collinear_core::{
    Coefficient, Error, Estimator, Fit, Inference, Regression, StandardErrors, Tuning, Undefined, Validation,
    t_critical,
};
use collinear_syntax::Dialect;
use serde_json::{Value, json};

use super::bad_rows::BadRows;
use super::review::Review;
use super::sections::{self, Components, Robust, Sparse, Validated};
use super::subject::Subject;
use super::view::{Figures, View};
use super::words::{largest, listed, p_value, stars};
use super::{charts, method};
use crate::number::{compact, percent, significant};
use crate::{Cell, Document, Table};

/// A document lists this many of a shrunken fit's slopes, when there are over twice as many.
const SLOPES_SHOWN: usize = 25;

/// The summary of a fit by any method. Only least squares gets standard errors, tests and
/// intervals, since those of a biased estimator do not hold their level.
pub struct FitSummary<'a, 'r> {
    subject: &'a Subject<'a>,
    regression: &'a Regression<'r>,
    fit: &'a Fit,
    details: Cow<'a, FitDetails>,
    lines: Vec<Line<'a>>,
}

/// What a summary needs beyond the fit, and takes work to get.
#[derive(Clone, Debug)]
pub struct FitDetails {
    level: f64,
    /// The t of that level.
    critical: f64,
    rank: usize,
    spreads: Vec<f64>,
    validation: Validation,
    inference: Option<Inference>,
    /// The name of the standard errors in `inference`.
    errors: String,
    validated: Option<Validated>,
    sparse: Option<Sparse>,
    robust: Option<Robust>,
    components: Option<Components>,
    /// What it says of bad rows and of collinearity; nothing at first.
    pub review: Review,
}

impl FitDetails {
    /// For a `fit` of `regression`. Least squares gets these standard `errors`, intervals at `level`,
    /// and a test of each of `terms`.
    pub fn new(
        regression: &Regression<'_>,
        fit: &Fit,
        level: f64,
        errors: &StandardErrors,
        terms: &[Range<usize>],
    ) -> Result<Self, Error> {
        let has_tests = fit.estimator() == Estimator::Ols && fit.residual_se().is_ok();
        let inference = has_tests.then(|| regression.inference_with(errors, terms)).transpose()?;
        Ok(Self {
            level,
            critical: t_critical(level, inference.as_ref().map_or(1.0, |inference| inference.df))?,
            rank: regression.rank()?,
            spreads: regression.standard_deviations()?,
            validation: regression.splits_in_force()?.validation(),
            inference,
            errors: errors.to_string(),
            validated: if Validated::is_quick(fit) { Validated::new(regression, fit)? } else { None },
            sparse: Sparse::new(regression, fit)?,
            robust: Robust::new(regression)?,
            components: Components::new(regression, fit)?,
            review: Review::default(),
        })
    }
}

/// One coefficient. What it lacks is NaN.
struct Line<'a> {
    term: &'a str,
    estimate: f64,
    /// The change in the response for one standard deviation of the predictor.
    per_sd: f64,
    std_error: f64,
    t: f64,
    p_value: f64,
    interval: (f64, f64),
    vif: f64,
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
        Ok(Self::with(subject, regression, fit, Cow::Owned(details)))
    }

    /// The same with `details` that are at hand.
    pub fn of(
        subject: &'a Subject<'a>,
        regression: &'a Regression<'r>,
        fit: &'a Fit,
        details: &'a FitDetails,
    ) -> Self {
        Self::with(subject, regression, fit, Cow::Borrowed(details))
    }

    fn with(
        subject: &'a Subject<'a>,
        regression: &'a Regression<'r>,
        fit: &'a Fit,
        details: Cow<'a, FitDetails>,
    ) -> Self {
        let line = |term, estimate: f64, sd: f64, test: Option<Coefficient>| {
            let std_error = test.map_or(f64::NAN, |test| test.std_error);
            Line {
                term,
                estimate,
                per_sd: estimate * sd,
                std_error,
                t: test.and_then(|test| test.t().ok()).unwrap_or(f64::NAN),
                p_value: test.and_then(|test| test.p_value().ok()).unwrap_or(f64::NAN),
                interval: (estimate - details.critical * std_error, estimate + details.critical * std_error),
                vif: test.and_then(|test| test.vif).unwrap_or(f64::NAN),
            }
        };
        let inference = details.inference.as_ref();
        let intercept = subject
            .intercept
            .then(|| line("(Intercept)", fit.intercept(), f64::NAN, inference.and_then(|it| it.intercept)));
        let slopes = subject.terms.iter().zip(fit.slopes()).enumerate().map(|(j, (term, &slope))| {
            let estimate = if slope == 0.0 && fit.left_out(j) { f64::NAN } else { slope };
            let line = line(term, estimate, details.spreads[j], inference.and_then(|it| it.slopes[j]));
            Line { vif: details.review.vif(subject, j, line.vif), ..line }
        });
        Self { lines: intercept.into_iter().chain(slopes).collect(), subject, regression, fit, details }
    }

    fn tested_coefficients(&self) -> Table {
        let [lower, upper] =
            [-0.5, 0.5].map(|side| format!("{}%", compact(100.0 * (0.5 + side * self.details.level), 6)));
        let header = ["", "Estimate", "Std. Error", "t value", "Pr(>|t|)", &lower, &upper, "VIF"];
        let mut table = Table::new("Coefficients", header);
        for line in &self.lines {
            let p_value = match line.p_value {
                p if p.is_nan() => Cell::default(),
                p => Cell::shown_as(p, p_value(p)).mark(stars(p)),
            };
            table.row([
                line.term.into(),
                estimate(line.estimate),
                or_blank(line.std_error, 4),
                or_blank(line.t, 4),
                p_value,
                or_blank(line.interval.0, 4),
                or_blank(line.interval.1, 4),
                or_blank(line.vif, 3),
            ]);
        }
        table.note("Signif. codes: *** p < 0.001, ** p < 0.01, * p < 0.05.");
        self.details.review.explain_vifs(&mut table);
        table
    }

    fn plain_coefficients(&self) -> Table {
        let (intercept, slopes) = self.lines.split_at(usize::from(self.subject.intercept));
        let is_sparse = self.fit.tuning().net().is_some() && slopes.len() > SLOPES_SHOWN;
        let listed = if is_sparse { self.fit.predictors_kept() } else { slopes.len() };
        let count = if listed > 2 * SLOPES_SHOWN { SLOPES_SHOWN } else { listed };
        // `max` also sends a slope that was left out to the end.
        let sizes: Vec<f64> = slopes.iter().map(|line| line.per_sd.abs().max(0.0)).collect();
        let mut table = Table::new("Coefficients", ["", "Estimate", "Per SD"]);
        for line in intercept.iter().chain(largest(&sizes, count).into_iter().map(|j| &slopes[j])) {
            table.row([line.term.into(), estimate(line.estimate), or_blank(line.per_sd, 4)]);
        }
        if count == listed && count < slopes.len() {
            table.note(format!("The other {} are zero.", slopes.len() - count));
        } else if count < listed {
            let whole = match self.subject.invocation.dialect {
                Dialect::Python => "the result's `coefficients`",
                _ => "--format csv",
            };
            table.note(format!(
                "These are the {count} largest per SD, of {}; {whole} lists all.",
                slopes.len()
            ));
        }
        let response = self.subject.response_name();
        table
            .note(format!("Per SD is the change in {response} for one standard deviation of the predictor."));
        if self.fit.estimator() != Estimator::Ols {
            table.note(
                "Shrunken coefficients are biased, so p-values and intervals would not hold their level.",
            );
        }
        table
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
        let command = |verb| self.subject.invocation.command(verb, &[]);
        let is_inflated =
            self.details.review.advise(self.subject, self.lines.iter().map(|line| line.vif), document);
        if !is_inflated
            && self.fit.estimator() != Estimator::Ols
            && self.details.validated.is_none()
            && 2 * self.details.rank >= self.subject.rows()
        {
            document
                .paragraph("With so many predictors for the rows, these figures flatter the fit. For its error on new rows:")
                .code(command("compare"));
        }
    }
}

impl View for FitSummary<'_, '_> {
    fn document(&self, figures: Figures) -> Result<Document, Error> {
        let (subject, fit) = (self.subject, self.fit);
        let (fitted, details) = (fit.predict(subject.x)?, &*self.details);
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
        let mut table = if self.details.inference.is_some() {
            self.tested_coefficients()
        } else {
            self.plain_coefficients()
        };
        if !subject.references.is_empty() {
            let levels: Vec<_> =
                subject.references.iter().map(|(name, level)| format!("{name} = {level}")).collect();
            table.note(format!("Categories are compared with {}.", listed(&levels)));
        }
        document.table(table);
        if let Some(table) = details.inference.as_ref().and_then(|it| sections::term_tests(subject, it)) {
            document.table(table);
        }
        document.bullets(self.goodness());
        details.sparse.iter().for_each(|sparse| sparse.show(subject, fit, &mut document));
        details.robust.iter().for_each(|robust| robust.show(subject, &fitted, &mut document));
        details.components.iter().for_each(|components| components.show(subject, &mut document));
        self.advice(&mut document);
        if figures == Figures::Draw {
            let slopes = &self.lines[usize::from(subject.intercept)..];
            let effects = slopes.iter().map(|line| {
                let sd = line.per_sd / line.estimate;
                charts::Effect { value: line.per_sd, interval: (line.interval.0 * sd, line.interval.1 * sd) }
            });
            let bars = self.details.inference.as_ref().map(|_| percent(self.details.level, 0));
            document.heading("Coefficients").figure(charts::coefficients(
                subject,
                &[("", effects.collect())],
                bars,
            ));
            if let Some(curve) = charts::validation(self.regression, &[fit]) {
                document.heading("Tuning").figure(curve);
            }
            if let (Estimator::Ridge(_), Tuning::K(k)) = (fit.estimator(), fit.tuning()) {
                document.figure(charts::ridge_trace(subject, self.regression, k)?);
            }
            if let Some(path) = charts::lasso_path(subject, self.regression, fit)? {
                document.figure(path);
            }
            details.components.iter().try_for_each(|components| components.draw(subject, &mut document))?;
            if subject.has_rows() {
                document.heading("Residuals").figure(charts::residuals(subject, &fitted));
            }
            if let Some(figure) = charts::bad_rows(subject) {
                document.figure(figure);
            }
        }
        Ok(document)
    }

    fn table(&self) -> Table {
        let mut table = Table::new("", ["term", "estimate", "std_error", "t", "p_value", "lower", "upper"]);
        for line in &self.lines {
            let numbers =
                [line.estimate, line.std_error, line.t, line.p_value, line.interval.0, line.interval.1];
            table.row([line.term.into()].into_iter().chain(numbers.map(|number| Cell::number(number, 7))));
        }
        table
    }

    fn json(&self) -> Value {
        let (fit, inference) = (self.fit, self.details.inference.as_ref());
        let (k, d, components) = match fit.tuning() {
            Tuning::None | Tuning::Lasso(_) | Tuning::Net { .. } => (None, None, None),
            Tuning::K(k) => (Some(k), None, None),
            Tuning::D(d) => (None, Some(d), None),
            Tuning::Components(count) => (None, None, Some(count)),
        };
        let coefficient = |line: &Line| {
            json!({
                "term": line.term, "estimate": line.estimate, "std_error": line.std_error, "t": line.t,
                "p_value": line.p_value, "lower": line.interval.0, "upper": line.interval.1,
            })
        };
        let details = &*self.details;
        let mut json = json!({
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
            "coefficients": self.lines.iter().map(coefficient).collect::<Value>(),
            "outliers": BadRows::of(self.subject).json(),
            "without_outliers": self.details.review.without_outliers(self.subject),
        });
        let in_other_units = fit.tuning().net().and(fit.penalty_units()).map(|units| {
            json!({ "glmnet": units.glmnet, "glmnet_alpha": units.glmnet_alpha, "scikit_learn": units.scikit_learn })
        });
        for (key, value) in [
            ("cv_rmse", details.validated.as_ref().map(|it| it.rmse().into())),
            ("validation_curve", sections::curve_json(self.regression, fit)),
            ("term_tests", inference.map(|it| sections::term_tests_json(self.subject, it))),
            ("penalty_elsewhere", in_other_units),
            ("selection", details.sparse.as_ref().and_then(|it| it.json(self.subject))),
            ("loss", fit.loss().map(|loss| loss.name().into())),
            ("robust", details.robust.as_ref().map(|it| it.json(self.subject))),
            ("projection", details.components.as_ref().map(|it| it.json(self.subject))),
            ("warnings", Some(self.warnings().into())),
        ] {
            json[key] = value.unwrap_or_default();
        }
        json
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings =
            [self.subject.notes.clone(), method::warnings(self.fit, self.subject.terms)].concat();
        warnings.extend(BadRows::of(self.subject).warning(false));
        warnings.extend(self.details.sparse.as_ref().and_then(Sparse::warning));
        warnings.extend(self.details.robust.as_ref().and_then(Robust::warning));
        warnings.extend(self.fit.r2().err().map(|reason| format!("R² is undefined: {reason}.")));
        warnings.extend(
            self.fit.residual_se().err().map(|reason| format!("Standard errors are undefined: {reason}.")),
        );
        if !self.subject.intercept {
            warnings.push("The model has no intercept, so R² is uncentred.".into());
        }
        warnings
    }
}

fn estimate(value: f64) -> Cell {
    if value.is_nan() { "left out".into() } else { Cell::number(value, 6) }
}

fn or_blank(value: f64, digits: usize) -> Cell {
    if value.is_nan() { Cell::default() } else { Cell::number(value, digits) }
}
