//! A fit's coefficients, as tables, a figure and JSON.

use collinear_core::{Coefficient, Estimator, Fit};
use collinear_syntax::Dialect;
use serde_json::{Value, json};

use super::details::FitDetails;
use crate::analysis::charts;
use crate::analysis::largest::largest;
use crate::analysis::subject::Subject;
use crate::analysis::words::{level, listed, starred};
use crate::{Cell, Figure, Table};

/// A document lists this many of a shrunken fit's slopes, when there are over twice as many.
const SLOPES_SHOWN: usize = 25;

/// The intercept, if there is one, and then the slopes.
pub struct Coefficients<'a> {
    subject: &'a Subject<'a>,
    fit: &'a Fit,
    details: &'a FitDetails,
    lines: Vec<Line<'a>>,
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

impl<'a> Coefficients<'a> {
    pub fn new(subject: &'a Subject<'a>, fit: &'a Fit, details: &'a FitDetails) -> Self {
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
        Self { lines: intercept.into_iter().chain(slopes).collect(), subject, fit, details }
    }

    pub fn vifs(&self) -> impl Iterator<Item = f64> {
        self.lines.iter().map(|line| line.vif)
    }

    /// For a person.
    pub fn table(&self) -> Table {
        let mut table = if self.details.inference.is_some() { self.tested() } else { self.plain() };
        let levels: Vec<_> =
            self.subject.references.iter().map(|(name, level)| format!("{name} = {level}")).collect();
        if !levels.is_empty() {
            table.note(format!("Categories are compared with {}.", listed(&levels)));
        }
        table
    }

    /// For a program.
    pub fn in_full(&self) -> Table {
        let mut table = Table::new("", ["term", "estimate", "std_error", "t", "p_value", "lower", "upper"]);
        for line in &self.lines {
            let numbers =
                [line.estimate, line.std_error, line.t, line.p_value, line.interval.0, line.interval.1];
            table.row([line.term.into()].into_iter().chain(numbers.map(|number| Cell::number(number, 7))));
        }
        table
    }

    pub fn json(&self) -> Value {
        let coefficient = |line: &Line| {
            json!({
                "term": line.term, "estimate": line.estimate, "std_error": line.std_error, "t": line.t,
                "p_value": line.p_value, "lower": line.interval.0, "upper": line.interval.1,
            })
        };
        self.lines.iter().map(coefficient).collect()
    }

    pub fn figure(&self) -> Figure {
        let slopes = &self.lines[usize::from(self.subject.intercept)..];
        let effects = slopes.iter().zip(&self.details.spreads).map(|(line, sd)| charts::Effect {
            value: line.per_sd,
            interval: (line.interval.0 * sd, line.interval.1 * sd),
        });
        let bars = self.details.inference.as_ref().map(|_| level(self.details.level));
        charts::coefficients(self.subject, &[("", effects.collect())], bars)
    }

    fn tested(&self) -> Table {
        let [lower, upper] = [-0.5, 0.5].map(|side| level(0.5 + side * self.details.level));
        let header = ["", "Estimate", "Std. Error", "t value", "Pr(>|t|)", &lower, &upper, "VIF"];
        let mut table = Table::new("Coefficients", header);
        for line in &self.lines {
            table.row([
                line.term.into(),
                estimate(line.estimate),
                or_blank(line.std_error, 4),
                or_blank(line.t, 4),
                if line.p_value.is_nan() { Cell::default() } else { starred(line.p_value) },
                or_blank(line.interval.0, 4),
                or_blank(line.interval.1, 4),
                or_blank(line.vif, 3),
            ]);
        }
        table.note("Signif. codes: *** p < 0.001, ** p < 0.01, * p < 0.05.");
        self.details.review.explain_vifs(&mut table);
        table
    }

    fn plain(&self) -> Table {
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
}

fn estimate(value: f64) -> Cell {
    if value.is_nan() { "left out".into() } else { Cell::number(value, 6) }
}

fn or_blank(value: f64, digits: usize) -> Cell {
    if value.is_nan() { Cell::default() } else { Cell::number(value, digits) }
}
