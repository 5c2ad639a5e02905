//! The components of PCR and PLS.

use collinear_core::faer::MatRef;
use collinear_core::{Error, Fit, Projection, Regression, Tuning};
use serde_json::{Value, json};

use crate::analysis::charts;
use crate::analysis::largest::largest;
use crate::analysis::subject::Subject;
use crate::number::percent;
use crate::{Cell, Document, Table};

const COMPONENTS_SHOWN: usize = 20;
const LOADINGS_SHOWN: usize = 4;
const PREDICTORS_SHOWN: usize = 10;

#[derive(Clone, Debug)]
pub struct Components(Projection);

impl Components {
    pub fn new(regression: &Regression<'_>, fit: &Fit) -> Result<Option<Self>, Error> {
        matches!(fit.tuning(), Tuning::Components(1..))
            .then(|| regression.projection(fit).map(Self))
            .transpose()
    }

    pub fn show(&self, subject: &Subject, document: &mut Document) {
        let (explained, response) = (self.0.explained(), subject.response_name());
        let mut table =
            Table::new("Explained variance", ["Component", "Predictors", "In all", response, "In all"]);
        let mut totals = (0.0, 0.0);
        for (a, &(of_x, of_y)) in explained.iter().enumerate() {
            totals = (totals.0 + of_x, totals.1 + of_y);
            if a + 1 < COMPONENTS_SHOWN || a + 1 == explained.len() {
                let shares =
                    [of_x, totals.0, of_y, totals.1].map(|share| Cell::shown_as(share, percent(share, 1)));
                table.row([Cell::from((a + 1).to_string())].into_iter().chain(shares));
            }
        }
        document.table(table).table(self.loadings(subject));
    }

    fn loadings(&self, subject: &Subject) -> Table {
        let (loadings, vip) = (self.0.loadings(), self.0.vip());
        let loadings = loadings.subcols(0, loadings.ncols().min(LOADINGS_SHOWN));
        let names = (1..=loadings.ncols()).map(|a| format!("Component {a}"));
        let mut table =
            Table::new("Loadings", [String::new()].into_iter().chain(names).chain(vip.map(|_| "VIP".into())));
        let sizes =
            vip.map_or_else(|| loadings.row_iter().map(|row| row.norm_l2()).collect(), <[f64]>::to_vec);
        let count = if sizes.len() > 2 * PREDICTORS_SHOWN { PREDICTORS_SHOWN } else { sizes.len() };
        for j in largest(&sizes, count) {
            let numbers =
                loadings.row(j).iter().chain(vip.map(|vip| &vip[j])).map(|&value| Cell::fixed(value, 3));
            table.row([Cell::from(subject.terms[j].as_str())].into_iter().chain(numbers));
        }
        if vip.is_some() {
            table.note(
                "VIP is a predictor's importance over all the components; above 1 is more than average.",
            );
        }
        if count < sizes.len() || loadings.ncols() < self.0.explained().len() {
            table.note(format!(
                "These are the leading components for the top {count} of {} predictors; the JSON has all.",
                sizes.len()
            ));
        }
        table
    }

    pub fn draw(&self, subject: &Subject, document: &mut Document) -> Result<(), Error> {
        let scores = self.0.scores(subject.x)?;
        document.heading("Components").figure(charts::components(subject, &self.0, scores.as_ref()));
        document.figure(charts::loadings(subject, &self.0));
        if let Some(vip) = self.0.vip() {
            document.figure(charts::importance(subject, vip));
        }
        Ok(())
    }

    /// Loadings have a list for each predictor, and scores one for each row.
    pub fn json(&self, subject: &Subject) -> Value {
        let lists = |matrix: MatRef<'_, f64>| {
            matrix.row_iter().map(|row| row.iter().copied().collect::<Value>()).collect::<Value>()
        };
        let (of_x, of_y): (Vec<f64>, Vec<f64>) = self.0.explained().iter().copied().unzip();
        json!({
            "explained_predictors": of_x, "explained_response": of_y, "loadings": lists(self.0.loadings()), "vip": self.0.vip(),
            "scores": self.0.scores(subject.x).ok().filter(|_| subject.has_rows()).map(|scores| lists(scores.as_ref())),
        })
    }
}
