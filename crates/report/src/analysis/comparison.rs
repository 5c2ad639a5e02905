//! Which method predicts best, and how sure that is.

use collinear_core::{Comparison, Contender, Error, Method, Regression, Score, Tuning, Validation, Verdict};
use collinear_syntax::Dialect;
use serde_json::{Value, json};

use super::bad_rows::BadRows;
use super::charts;
use super::counterpart::{Brief, Counterpart};
use super::subject::Subject;
use super::view::{Figures, View};
use super::words::{capitalised, counted, listed};
use crate::number::{percent, significant};
use crate::{Cell, Document, Table};

/// The summary of a comparison of methods.
pub struct ComparisonSummary<'a, 'r> {
    subject: &'a Subject<'a>,
    regression: &'a Regression<'r>,
    comparison: &'a Comparison,
    other: Counterpart<'a, Comparison>,
}

impl<'a, 'r> ComparisonSummary<'a, 'r> {
    /// Summarises a `comparison` on `regression`.
    pub fn new(subject: &'a Subject<'a>, regression: &'a Regression<'r>, comparison: &'a Comparison) -> Self {
        Self { subject, regression, comparison, other: Counterpart::None }
    }

    /// Sets this comparison, of all the rows, beside the one `without` the subject's bad rows.
    pub fn beside(self, without: &'a Comparison) -> Self {
        Self { other: Counterpart::WithoutBadRows(without), ..self }
    }

    /// Says that this comparison lacks the subject's bad rows, which would give a verdict of their own.
    pub fn in_place_of(self, with_bad_rows: &'a Comparison) -> Self {
        Self { other: Counterpart::WithBadRows(with_bad_rows), ..self }
    }

    fn verdict(&self) -> String {
        self.other.verdict(self.subject, self.own_verdict())
    }

    fn scores(&self) -> impl Iterator<Item = (Method, &Score)> {
        self.comparison.contenders.iter().filter_map(|it| Some((it.method, it.score.as_ref().ok()?)))
    }

    fn rmse(&self, method: Method) -> Option<f64> {
        self.comparison.score(method).map(|score| score.rmse)
    }

    fn own_verdict(&self) -> String {
        let recommended = self.comparison.recommended();
        let error = self.rmse(recommended).unwrap_or(f64::NAN);
        let gain = |other: Method| {
            let theirs = self.rmse(other).filter(|&theirs| theirs > error)?;
            Some(format!(
                "{} below that of {}",
                percent(1.0 - error / theirs, 0),
                match other {
                    Method::Baseline => "the baseline",
                    _ => other.label(),
                }
            ))
        };
        let gains: Vec<String> = [Method::Ols, Method::Baseline].into_iter().filter_map(gain).collect();
        let margin = if gains.is_empty() { String::new() } else { format!(", which is {}", listed(&gains)) };
        let unseen = match self.comparison.validation {
            Validation::Grouped => "new groups",
            Validation::Time => "later periods",
            _ => "new rows",
        };
        let (all, kept) =
            (self.subject.terms.len(), self.comparison.score(recommended).map(|it| it.predictors_kept));
        let kept = match kept.map(|kept| kept.round() as usize) {
            Some(kept) if kept < all => {
                format!(" It keeps about {kept} of the {}.", counted(all, "predictor"))
            }
            _ if all > 1 && recommended.estimator().components().is_some() => {
                format!(" Its components draw on all {}.", counted(all, "predictor"))
            }
            _ if all > 1 => format!(" It keeps all {}.", counted(all, "predictor")),
            _ => String::new(),
        };
        let outcome = format!("Its error on {unseen} is about {}{margin}.{kept}", significant(error, 3));
        match &self.comparison.verdict {
            Verdict::NothingPredicts => format!(
                "Nothing here predicts {}: no method is reliably better than the baseline, which ignores the predictors.",
                self.subject.response_name()
            ),
            Verdict::OlsIsFine => format!(
                "OLS is fine for prediction: no other method does reliably better. {outcome} Before you \
                 interpret its coefficients, see how stable they are below."
            ),
            Verdict::Tied(methods) => format!(
                "{} are tied: the data cannot tell them apart. Use {}, which did best by a little. {outcome}",
                capitalised(&listed(&methods.iter().map(|&method| method.label()).collect::<Vec<_>>())),
                recommended.label(),
            ),
            Verdict::Winner(method) => {
                format!("Use {}: it predicts better than every other method. {outcome}", method.label())
            }
        }
    }

    fn score_table(&self) -> Table {
        let Comparison { folds, repeats, contenders, validation, .. } = self.comparison;
        let (repeats, splits) = (counted(*repeats, "repeat"), counted(*folds, "split"));
        let caption = match validation {
            Validation::Random => {
                format!("Error on held-out rows: {folds} folds, {repeats}, tuned inside each fold")
            }
            Validation::Grouped => {
                format!("Error on held-out groups: {folds} folds, {repeats}, tuned inside each fold")
            }
            Validation::Time => {
                format!("Error on later periods: {splits}, each tuned and fitted on the periods before")
            }
            _ => format!("Error on held-out rows: {splits}, tuned inside each"),
        };
        let header = ["Method", "RMSE (SE)", "Above the best (SE)", "Instability", "Unsure signs"];
        let mut table = Table::new(caption, header);
        for Contender { method, score } in contenders {
            let label = Cell::from(method.label()).strong(*method == self.comparison.recommended());
            let Ok(score) = score else {
                table.row([label, "not fitted".into()]);
                continue;
            };
            let rmse = Cell::with_error(score.rmse, score.std_error).mark(if score.tied_with_best {
                "*"
            } else {
                ""
            });
            let excess = match score.excess {
                0.0 => "best".into(),
                excess => Cell::with_error(excess, score.excess_std_error),
            };
            let stability = score.instability.map(|share| {
                let changes = format!("{} of {}", score.sign_changes, self.subject.terms.len());
                [Cell::shown_as(share, percent(share, 0)), changes.into()]
            });
            table.row([label, rmse, excess].into_iter().chain(stability.into_iter().flatten()));
        }
        let baseline = if self.subject.intercept { "the mean" } else { "zero" };
        table.note(format!("* Tied with the best: within two paired standard errors and 25%, or within 1%. The baseline predicts {baseline}, and is tied unless the best reliably beats it."));
        table.note(
            "Instability is how far the standardised slopes would move in a new sample, relative to their size. \
             Unsure signs counts the slopes that could change sign there.",
        );
        table
    }

    fn draw(&self, document: &mut Document) -> Result<(), Error> {
        let scores: Vec<_> = self.scores().map(|(method, score)| (method.label(), score)).collect();
        document.figure(charts::errors(self.subject, &scores));

        let methods = self.scores().map(|it| it.0).filter(|&method| method != Method::Baseline);
        let fits: Vec<_> =
            methods.filter_map(|it| Some((it, self.regression.fit(&it.estimator()).ok()?))).collect();
        let spreads = self.regression.standard_deviations()?;
        let effects = fits.iter().map(|(method, fit)| {
            (
                method.label(),
                fit.slopes().iter().zip(&spreads).map(|(slope, sd)| (slope * sd).into()).collect(),
            )
        });
        document.heading("Coefficients").figure(charts::coefficients(
            self.subject,
            &effects.collect::<Vec<_>>(),
            None,
        ));
        if let Some(curves) =
            charts::validation(self.regression, &fits.iter().map(|it| &it.1).collect::<Vec<_>>())
        {
            document.heading("Tuning on all the rows").figure(curves);
        }
        for (_, fit) in &fits {
            if let Tuning::K(k) = fit.tuning() {
                document.figure(charts::ridge_trace(self.subject, self.regression, k)?);
            }
        }
        Ok(())
    }
}

impl View for ComparisonSummary<'_, '_> {
    fn document(&self, figures: Figures) -> Result<Document, Error> {
        let mut document =
            self.subject.document(format!("Methods for predicting {}", self.subject.response_name()));
        document.verdict(self.verdict());
        let (method, invocation) = (self.comparison.recommended(), &self.subject.invocation);
        if method != Method::Baseline {
            let options = [("method", method.name()), ("save", "fit.json")];
            let options = &options[..if invocation.dialect == Dialect::Python { 1 } else { 2 }];
            document.code(self.other.command(self.subject, "fit", options));
        }
        document.table(self.score_table());
        self.other.describe(self.subject, figures, &mut document);
        if figures == Figures::Draw {
            self.draw(&mut document)?;
        }
        Ok(document)
    }

    fn table(&self) -> Table {
        let header = [
            "name",
            "cv_rmse",
            "std_error",
            "excess",
            "excess_std_error",
            "instability",
            "sign_changes",
            "recommended",
        ];
        let mut table = Table::new("", header);
        for Contender { method, score } in &self.comparison.contenders {
            let numbers = score.as_ref().map_or([f64::NAN; 6], |it| {
                let instability = it.instability.unwrap_or(f64::NAN);
                [it.rmse, it.std_error, it.excess, it.excess_std_error, instability, it.sign_changes as f64]
            });
            let recommended = (*method == self.comparison.recommended()).to_string();
            let numbers = numbers.map(|number| Cell::number(number, 7));
            table.row([method.to_string().into()].into_iter().chain(numbers).chain([recommended.into()]));
        }
        table
    }

    fn json(&self) -> Value {
        let method = |Contender { method, score }: &Contender| {
            let score = score.as_ref().ok();
            json!({
                "name": method.to_string(),
                "cv_rmse": score.map(|it| it.rmse),
                "std_error": score.map(|it| it.std_error),
                "excess": score.map(|it| it.excess),
                "excess_std_error": score.map(|it| it.excess_std_error),
                "tied_with_best": score.map(|it| it.tied_with_best),
                "instability": score.and_then(|it| it.instability),
                "sign_changes": score.map(|it| it.sign_changes),
                "predictors_kept": score.map(|it| it.predictors_kept),
            })
        };
        let other = |other: &Comparison| {
            let methods: Value = other.contenders.iter().map(method).collect();
            json!({ "recommended": other.recommended().to_string(), "outcome": outcome(other), "methods": methods })
        };
        json!({
            "recommended": self.comparison.recommended().to_string(),
            "outcome": outcome(self.comparison),
            "verdict": self.verdict(),
            "rows_used": self.subject.rows() - self.other.omitted(self.subject).len(),
            "rows_dropped": self.subject.rows_dropped,
            "validation": self.comparison.validation.to_string(),
            "shape": self.subject.shape,
            "shape_note": self.subject.shape_note,
            "folds": self.comparison.folds,
            "repeats": self.comparison.repeats,
            "methods": self.comparison.contenders.iter().map(method).collect::<Value>(),
            "outliers": BadRows::of(self.subject).json(),
            "without_outliers": self.other.without().map(other),
            "with_outliers": self.other.with().map(other),
            "warnings": self.warnings(),
        })
    }

    fn warnings(&self) -> Vec<String> {
        let failures = self.comparison.contenders.iter().filter_map(|Contender { method, score }| {
            let reason = match score.as_ref().err()? {
                Error::Wide { rows, predictors } => {
                    format!("{rows} training rows are too few for {predictors} predictors")
                }
                error => error.to_string(),
            };
            Some(format!("{} was not fitted: {reason}.", capitalised(method.label())))
        });
        self.subject.notes.iter().cloned().chain(failures).chain(self.other.warning(self.subject)).collect()
    }
}

fn outcome(comparison: &Comparison) -> &'static str {
    match comparison.verdict {
        Verdict::NothingPredicts => "nothing_predicts",
        Verdict::OlsIsFine => "ols_is_fine",
        Verdict::Tied(_) => "tied",
        Verdict::Winner(_) => "winner",
    }
}

impl Brief for Comparison {
    const VERB: &str = "compare";
    const NOUN: &str = "comparison";

    fn in_brief(&self, _: bool) -> String {
        let method = self.recommended();
        let error = significant(self.score(method).map_or(f64::NAN, |score| score.rmse), 3);
        match method {
            Method::Baseline => format!("no method reliably beats the baseline's error of {error}"),
            _ => format!("the method to use is {}, with an error of {error}", method.label()),
        }
    }
}
