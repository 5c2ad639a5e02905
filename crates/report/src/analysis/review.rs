//! What a result says about its data: the bad rows, and for a fit the collinearity of each term.

use collinear_core::{Error, Estimator, Fit, Inflation, Severity};
use serde_json::{Value, json};

use super::bad_rows::BadRows;
use super::centring::Centring;
use super::largest::largest;
use super::subject::Subject;
use super::words::{capitalised, counted, listed};
use crate::number::significant;
use crate::{Document, Table};

/// The change in the residual standard error at which the bad rows decide a fit.
const DECISIVE_RATIO: f64 = 1.5;

/// What a fit's summary says about its data.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Review {
    /// The same method's fit without the bad rows.
    pub refit: Option<Refit>,
    /// For least squares, the inflation of each of the subject's terms.
    pub inflation: Vec<Inflation>,
    /// What centring would do to that.
    pub centring: Option<Centring>,
    /// Whether to suggest a robust fit, which the method and the data's shape must allow.
    pub suggests_robust: bool,
}

/// A fit without the bad rows.
#[derive(Clone, Debug)]
pub struct Refit {
    fit: Fit,
    /// The predictors whose slopes move most, per standard deviation.
    movers: Vec<usize>,
    decides: bool,
}

impl Refit {
    /// Sets the fit `without` the subject's bad rows, whose predictors have these `spreads`, against the one `with` them.
    pub fn new(subject: &Subject<'_>, with: &Fit, without: Fit, spreads: &[f64]) -> Result<Self, Error> {
        let (mut before, after) = (with.predict(subject.x)?, without.predict(subject.x)?);
        // A robust fit does not follow the bad rows, so where it passes them says nothing.
        if with.loss().is_some() {
            subject.outliers.iter().for_each(|it| before[it.row] = after[it.row]);
        }
        let shift: f64 =
            (0..before.len()).map(|row| subject.weight(row) * (before[row] - after[row]).powi(2)).sum();
        let (error, was) = (without.residual_se().unwrap_or(0.0), with.residual_se().unwrap_or(0.0));
        // Cook's distance of the rows together is above 1.
        let decides = shift > (without.df() + 1.0) * error * error || was > DECISIVE_RATIO * error;
        let slopes = with.slopes().iter().zip(without.slopes());
        let moves: Vec<f64> =
            slopes.zip(spreads).map(|((was, is), spread)| ((was - is) * spread).abs()).collect();
        let most = moves.iter().copied().fold(0.0, f64::max);
        let movers = largest(&moves, 3).into_iter().filter(|&j| moves[j] > most / 3.0).collect();
        Ok(Self { fit: without, movers, decides })
    }

    fn changes(&self, subject: &Subject<'_>, with: &Fit) -> String {
        let change = |name: &str, is: f64, was: f64| {
            let [is, was] = [is, was].map(|value| significant(value, 3));
            if is == was { format!("{name} stays {is}") } else { format!("{name} goes from {was} to {is}") }
        };
        let slope = |&j: &usize| {
            change(&format!("the slope of {}", subject.terms[j]), self.fit.slopes()[j], with.slopes()[j])
        };
        let pairs = [
            ("the residual SE", self.fit.residual_se(), with.residual_se()),
            ("R²", self.fit.r2(), with.r2()),
        ];
        let summary = pairs.into_iter().filter_map(|(name, is, was)| Some(change(name, is.ok()?, was.ok()?)));
        let changes: Vec<String> = self.movers.iter().map(slope).chain(summary).collect();
        format!("Without {}, {}.", BadRows::of(subject).agreeing("it", "them"), listed(&changes))
    }
}

impl Review {
    /// The section on the bad rows, which leads a summary.
    pub(super) fn bad_rows(&self, subject: &Subject<'_>, fit: &Fit, document: &mut Document) {
        let rows = BadRows::of(subject);
        if rows.outliers.is_empty() {
            return;
        }
        let changes = self.refit.as_ref().map(|refit| refit.changes(subject, fit));
        let included = format!("The fit below includes {}.", rows.agreeing("it", "them"));
        let effect = if self.refit.as_ref().is_some_and(|refit| refit.decides) {
            document.verdict(format!(
                "{}. {} {included}",
                rows.decide("this fit"),
                changes.unwrap_or_default()
            ));
            None
        } else {
            document.paragraph(format!(
                "{} {} far out. {included}",
                capitalised(&rows.named()),
                rows.agreeing("is", "are")
            ));
            changes
        };
        let (estimator, tuning) = (fit.estimator(), fit.estimator().setting().typed());
        let method = (estimator != Estimator::Ols).then(|| ("method", estimator.method().name()));
        let options = method.into_iter().chain(tuning.iter().map(|(key, text)| (*key, text.as_str())));
        let options: Vec<_> = options.chain(fit.loss().map(|loss| ("loss", loss.name()))).collect();
        rows.describe(document, effect, "fit", &options);
        if self.suggests_robust {
            let robust = subject.invocation.dialect.option("loss", "mm");
            document.paragraph(format!("To weight such rows down instead, add {robust}."));
        }
    }

    /// The JSON's `without_outliers`.
    pub(super) fn without_outliers(&self, subject: &Subject<'_>) -> Value {
        let Some(Refit { fit, decides, .. }) = &self.refit else { return Value::Null };
        let intercept = subject.intercept.then(|| ("(Intercept)", fit.intercept()));
        let slopes = subject.terms.iter().map(String::as_str).zip(fit.slopes().iter().copied());
        let coefficients =
            intercept.into_iter().chain(slopes).map(|(term, it)| json!({ "term": term, "estimate": it }));
        json!({
            "decisive": decides,
            "r2": fit.r2().ok(),
            "residual_se": fit.residual_se().ok(),
            "coefficients": coefficients.collect::<Value>(),
        })
    }

    /// What the VIF column shows for a predictor: its term's inflation per column, or else its `own`.
    pub(super) fn vif(&self, subject: &Subject<'_>, predictor: usize, own: f64) -> f64 {
        let term = subject.model_terms.partition_point(|term| term.columns.end <= predictor);
        self.inflation.get(term).filter(|_| !own.is_nan()).map_or(own, |it| it.per_column)
    }

    /// Says what the VIF column holds, where that is not each column's own.
    pub(super) fn explain_vifs(&self, table: &mut Table) {
        if self.inflation.iter().any(|it| it.per_column != it.gvif && it.df > 0) {
            table.note(
                "A term of several columns has one VIF, its GVIF^(1/df), which no reference level changes.",
            );
        }
    }

    /// Advises on severe collinearity, if the coefficients' `vifs` show any, and says whether it did.
    pub(super) fn advise(
        &self,
        subject: &Subject<'_>,
        vifs: impl Iterator<Item = f64>,
        document: &mut Document,
    ) -> bool {
        let count = vifs.filter(|&vif| vif.is_finite() && Severity::of_vif(vif) >= Severity::Severe).count();
        let harm = format!(
            "Collinearity inflates the variance of {} tenfold or more.",
            counted(count, "coefficient")
        );
        let command = |verb| subject.invocation.command(verb, &[]);
        match &self.centring {
            _ if count == 0 => return false,
            Some(centring) => document.paragraph(format!("{harm} {}", centring.advice())),
            None => document
                .paragraph(format!("{harm} To see why, and whether shrinkage helps:"))
                .code(format!("{}\n{}", command("diagnose"), command("compare"))),
        };
        true
    }
}
