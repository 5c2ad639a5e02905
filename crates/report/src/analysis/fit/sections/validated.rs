//! How a fit predicts rows that it has not seen.

use collinear_core::{Error, Fit, HeldOutPredictions, Regression, Validation};
use serde_json::{Value, json};

use crate::Document;
use crate::analysis::charts;
use crate::analysis::subject::Subject;
use crate::analysis::view::Figures;
use crate::number::significant;

/// Up to these many rows, and multiplications in their cross-products, refitting costs too little to ask.
const FEW_ROWS: usize = 100_000;
const QUICK: usize = 300_000_000;

#[derive(Clone, Debug)]
pub struct Validated {
    predictions: HeldOutPredictions,
    validation: Validation,
}

impl Validated {
    /// `None` if no rows can be held out.
    pub fn new(regression: &Regression<'_>, fit: &Fit) -> Result<Option<Self>, Error> {
        let validation = regression.splits_in_force()?.validation();
        match regression.held_out_predictions(fit) {
            Ok(predictions) => Ok(predictions.rmse.is_finite().then_some(Self { predictions, validation })),
            Err(Error::NeedsRows | Error::Splits(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether a summary without figures can afford it. A search is run again inside every split.
    pub fn is_quick(fit: &Fit) -> bool {
        let (rows, predictors) = (fit.rows(), fit.slopes().len());
        let refits = if fit.estimator().cross_validates() || fit.loss().is_some() { 10 } else { 1 };
        rows <= FEW_ROWS && rows * predictors * rows.min(predictors) * refits <= QUICK
    }

    pub fn rmse(&self) -> f64 {
        self.predictions.rmse
    }

    pub fn show(&self, subject: &Subject, fit: &Fit, figures: Figures, document: &mut Document) {
        let unseen = match self.validation {
            Validation::Grouped => "held-out groups",
            Validation::Time => "later periods",
            _ => "held-out rows",
        };
        let outliers = if fit.loss().is_some() { ", outliers included" } else { "" };
        document.verdict(format!(
            "The fit's error on {unseen} is {} (RMSE{outliers}).",
            significant(self.rmse(), 3)
        ));
        if figures == Figures::Draw {
            let HeldOutPredictions { rows, predicted, .. } = &self.predictions;
            let pairs: Vec<_> =
                rows.iter().zip(predicted).map(|(&row, &it)| (subject.y()[row], it)).collect();
            let caption =
                format!("Predictions of {unseen}, each from a fit that was tuned and made without it.");
            document.figure(charts::predicted(subject.response_name(), &pairs, caption));
        }
    }
}

/// What the fit's rule minimised, if it is a search.
pub fn curve_json(regression: &Regression<'_>, fit: &Fit) -> Option<Value> {
    let estimator = fit.estimator();
    let searches = estimator.cross_validates() || estimator.ridge_rule().is_some_and(|rule| rule.is_search());
    let (judge, points) = searches.then(|| regression.curve(&estimator).ok())??;
    let parameter = match judge.setting().keys() {
        [key] => key,
        _ => "penalty_times_l1_ratio",
    };
    let points =
        points.iter().map(|it| json!({ "value": it.parameter, "mse": it.error, "std_error": it.std_error }));
    Some(
        json!({ "rule": judge.setting().rule_name(), "parameter": parameter, "points": points.collect::<Value>() }),
    )
}
