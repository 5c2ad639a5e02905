//! How steady the choice of a lasso or an elastic net is.

use collinear_core::{Error, Fit, Regression, Replaceable, Selection};
use serde_json::{Value, json};

use crate::analysis::largest::largest;
use crate::analysis::subject::Subject;
use crate::analysis::words::listed;
use crate::number::{fixed, percent};
use crate::{Align, Cell, Document, Table};

const SHOWN: usize = 20;

/// The selection, or why the rows cannot be resampled.
#[derive(Clone, Debug)]
pub struct Sparse(Result<Selection, Error>);

impl Sparse {
    pub fn new(regression: &Regression<'_>, fit: &Fit) -> Result<Option<Self>, Error> {
        match regression.selection(fit).transpose() {
            Some(Err(Error::Cancelled)) => Err(Error::Cancelled),
            selection => Ok(selection.map(Self)),
        }
    }

    pub fn show(&self, subject: &Subject, fit: &Fit, document: &mut Document) {
        let Ok(Selection { resamples, frequencies, replaceable, .. }) = &self.0 else { return };
        // The fit's own predictors come first, however seldom they are chosen.
        let claims: Vec<f64> =
            frequencies.iter().zip(fit.slopes()).map(|(it, &b)| it + f64::from(b != 0.0)).collect();
        let contenders = claims.iter().filter(|&&claim| claim > 0.0).count();
        let mut shown = largest(&claims, contenders.min(SHOWN));
        shown.sort_by(|&a, &b| frequencies[b].total_cmp(&frequencies[a]));
        let header = ["", "In this fit", "Chosen", "It or a stand-in", "Stand-ins (correlation)"];
        let columns =
            if shown.iter().any(|&j| replaceable.iter().any(|it| it.predictor == j)) { 5 } else { 3 };
        let mut table =
            Table::new("Selection", header[..columns].iter().copied()).align(4..columns, Align::Left);
        let share = |share: f64| Cell::shown_as(share, percent(share, 0));
        for &j in &shown {
            let others = replaceable.iter().find(|it| it.predictor == j).map(|it| {
                let names = it
                    .stand_ins
                    .iter()
                    .map(|&(other, r)| format!("{} ({})", subject.terms[other], fixed(r, 3)));
                [share(it.either), listed(&names.collect::<Vec<_>>()).into()]
            });
            let is_in = if fit.slopes()[j] == 0.0 { "no" } else { "yes" };
            let own = [subject.terms[j].as_str().into(), is_in.into(), share(frequencies[j])];
            table.row(own.into_iter().chain(others.into_iter().flatten()));
        }
        table.note(format!(
            "Chosen is the share of {resamples} refits, on half of the rows at this penalty, that keep it."
        ));
        if columns == 5 {
            table.note("A stand-in tends to be chosen when that predictor is not: the data do not say which one matters.");
        }
        if contenders > SHOWN {
            table.note(format!(
                "These are {SHOWN} of the {contenders} that were ever chosen; the JSON has all."
            ));
        }
        if contenders > 0 {
            document.table(table);
        }
    }

    pub fn json(&self, subject: &Subject) -> Option<Value> {
        let Selection { resamples, frequencies, replaceable, .. } = self.0.as_ref().ok()?;
        let stand_ins = |it: &Replaceable| {
            it.stand_ins
                .iter()
                .map(|&(j, r)| json!({ "term": subject.terms[j], "correlation": r }))
                .collect::<Vec<_>>()
        };
        let predictors = subject.terms.iter().zip(frequencies).enumerate().map(|(j, (term, frequency))| {
            let own = replaceable.iter().find(|it| it.predictor == j);
            json!({
                "term": term, "frequency": frequency, "stand_ins": own.map(stand_ins).unwrap_or_default(),
                "frequency_with_stand_ins": own.map_or(*frequency, |it| it.either),
            })
        });
        Some(json!({ "resamples": resamples, "predictors": predictors.collect::<Value>() }))
    }

    pub fn warning(&self) -> Option<String> {
        self.0
            .as_ref()
            .err()
            .map(|reason| format!("How often each predictor is chosen is undefined: {reason}."))
    }
}
