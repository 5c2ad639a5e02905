//! What a robust fit did with the rows.

use collinear_core::{Error, Loss, Regression, Robustness};
use serde_json::{Value, json};

use crate::analysis::subject::Subject;
use crate::analysis::words::{capitalised, counted};
use crate::number::significant;
use crate::{Cell, Document, Table};

const SHOWN: usize = 10;
/// The bisquare weighs every row down a little, so its rows are named only below this weight.
const BISQUARE_NAMED: f64 = 0.75;

#[derive(Clone, Debug)]
pub struct Robust(Robustness);

impl Robust {
    pub fn new(regression: &Regression<'_>) -> Result<Option<Self>, Error> {
        Ok(regression.robustness()?.map(Self))
    }

    fn threshold(&self) -> f64 {
        if self.0.loss == Loss::Huber { 1.0 } else { BISQUARE_NAMED }
    }

    /// The lightest first.
    fn weighted_down(&self) -> Vec<usize> {
        let weights = &self.0.weights;
        let mut rows: Vec<usize> =
            (0..weights.len()).filter(|&row| weights[row] < self.threshold()).collect();
        rows.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        rows
    }

    pub fn sentence(&self) -> String {
        let name = if self.0.loss == Loss::Huber { "Huber's M-estimate" } else { "the bisquare MM-estimate" };
        format!(
            "This fit is robust: it rests on {name}, with a residual scale of {}. Its residual standard error and \
             R-squared count each residual only as far as the loss does.",
            significant(self.0.scale, 4)
        )
    }

    pub fn show(&self, subject: &Subject, fitted: &[f64], document: &mut Document) {
        let (rows, below) = (self.weighted_down(), self.threshold());
        if rows.is_empty() {
            document.paragraph(format!("No row has a robustness weight below {below}."));
            return;
        }
        let header =
            [&capitalised(&subject.numbering), subject.response_name(), "Fitted", "Residual", "Weight"];
        let mut table = Table::new("Rows weighted down", header);
        for &row in rows.iter().take(SHOWN) {
            let numbers =
                [subject.y()[row], fitted[row], subject.y()[row] - fitted[row]].map(|it| Cell::number(it, 4));
            let line = Cell::from(subject.line(row).to_string());
            table.row([line].into_iter().chain(numbers).chain([Cell::fixed(self.0.weights[row], 3)]));
        }
        let rest = if rows.len() > SHOWN {
            format!(" These are the {SHOWN} lightest; the JSON has all.")
        } else {
            String::new()
        };
        table.note(format!(
            "Weights below {below}: {} of {}.{rest}",
            rows.len(),
            counted(fitted.len(), "row")
        ));
        document.table(table);
    }

    pub fn json(&self, subject: &Subject) -> Value {
        let rows = self
            .weighted_down()
            .into_iter()
            .map(|row| json!({ "line": subject.line(row), "weight": self.0.weights[row] }));
        json!({ "scale": self.0.scale, "converged": self.0.converged, "weighted_down": rows.collect::<Value>() })
    }

    pub fn warning(&self) -> Option<String> {
        match (self.0.scale, self.0.converged) {
            (0.0, _) => Some(
                "The robust scale is 0: most rows are fitted exactly, and the others are ignored.".into(),
            ),
            (_, false) => Some(
                "The robust fit did not settle, so its last digits are unsure; use fewer predictors.".into(),
            ),
            _ => None,
        }
    }
}
