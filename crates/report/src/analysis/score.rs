//! How a saved fit does on rows whose response is known.

use collinear_core::{Error, Prediction};
use serde_json::{Value, json};

use super::charts;
use super::view::{Figures, View};
use super::words::{counted, level};
use crate::number::{percent, significant};
use crate::{Align, Cell, Document, Table};

/// Predictions set against what was observed.
#[derive(Clone, Debug)]
pub struct TestScore {
    source: String,
    response: String,
    level: f64,
    /// Observed and predicted.
    pairs: Vec<(f64, f64)>,
    rows_dropped: usize,
    rmse: f64,
    bias: f64,
    r2: Option<f64>,
    coverage: Option<f64>,
    /// What reading and predicting the rows gave rise to.
    pub notes: Vec<String>,
}

impl TestScore {
    /// Judges the rows that have a prediction, a response and a positive weight; `None` if none has.
    /// The intervals are at `level`.
    pub fn new(
        (source, response): (&str, &str),
        observed: &[f64],
        predictions: &[Option<Prediction>],
        weights: Option<&[f64]>,
        level: f64,
    ) -> Option<Self> {
        let row = |i: usize| Some((observed[i], predictions[i]?, weights.map_or(1.0, |weights| weights[i])));
        let rows: Vec<_> = (0..observed.len())
            .filter_map(row)
            .filter(|(y, _, weight)| y.is_finite() && *weight > 0.0)
            .collect();
        let (first, total) = (rows.first()?.0, rows.iter().map(|row| row.2).sum::<f64>());
        let mean = |value: &dyn Fn(f64, f64) -> f64| {
            rows.iter()
                .map(|(y, prediction, weight)| weight / total * value(*y, prediction.value))
                .sum::<f64>()
        };
        let (centre, squared) =
            (first + mean(&|y, _| y - first), mean(&|y, predicted| (predicted - y).powi(2)));
        let variance = mean(&|y, _| (y - centre).powi(2));
        let inside: Vec<bool> = rows
            .iter()
            .filter_map(|(y, prediction, _)| prediction.interval.map(|(low, high)| (low..=high).contains(y)))
            .collect();
        Some(Self {
            source: source.into(),
            response: response.into(),
            level,
            pairs: rows.iter().map(|(y, prediction, _)| (*y, prediction.value)).collect(),
            rows_dropped: observed.len() - rows.len(),
            rmse: squared.sqrt(),
            bias: mean(&|y, predicted| predicted - y),
            r2: (variance > 0.0).then(|| 1.0 - squared / variance),
            coverage: (!inside.is_empty())
                .then(|| inside.iter().filter(|&&it| it).count() as f64 / inside.len() as f64),
            notes: Vec::new(),
        })
    }
}

impl View for TestScore {
    fn document(&self, figures: Figures) -> Result<Document, Error> {
        let mut document = Document::new(format!("Predictions of {}", self.response));
        let dropped = match self.rows_dropped {
            0 => String::new(),
            count => format!(" Dropped {} with no prediction or no response.", counted(count, "row")),
        };
        document.paragraph(format!("{}: {}.{dropped}", self.source, counted(self.pairs.len(), "row")));
        let or_undefined = |text: Option<String>| text.unwrap_or("undefined".into());
        let intervals = format!("the share of rows inside their {} interval", level(self.level));
        let mut table = Table::new("", ["Measure", "Value", "Meaning"]).align([2], Align::Left);
        table
            .row(["RMSE", &significant(self.rmse, 4), "the root of the mean squared error"])
            .row(["Bias", &significant(self.bias, 4), "the mean of predicted less observed"])
            .row([
                "R-squared",
                &or_undefined(self.r2.map(|r2| significant(r2, 4))),
                "1 − squared error / variance, in these rows",
            ])
            .row(["Coverage", &or_undefined(self.coverage.map(|share| percent(share, 1))), &intervals]);
        document.table(table);
        if figures == Figures::Draw {
            document.figure(charts::predicted(
                &self.response,
                &self.pairs,
                format!("Predictions for {}.", self.source),
            ));
        }
        Ok(document)
    }

    fn table(&self) -> Table {
        let mut table = Table::new("", ["rows_used", "rmse", "bias", "r2", "coverage"]);
        let numbers = [Some(self.rmse), Some(self.bias), self.r2, self.coverage]
            .map(|it| Cell::number(it.unwrap_or(f64::NAN), 7));
        table.row([Cell::from(self.pairs.len().to_string())].into_iter().chain(numbers));
        table
    }

    fn json(&self) -> Value {
        json!({
            "response": self.response, "rows_used": self.pairs.len(), "rows_dropped": self.rows_dropped, "rmse": self.rmse,
            "bias": self.bias, "r2": self.r2, "coverage": self.coverage, "level": self.level, "warnings": self.warnings(),
        })
    }

    fn warnings(&self) -> Vec<String> {
        let constant = self.r2.is_none().then(|| "R² is undefined: the response is constant.".into());
        self.notes.iter().cloned().chain(constant).collect()
    }
}
