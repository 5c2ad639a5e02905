//! A diagnosis as a document, a table and JSON.

use std::borrow::Cow;

use collinear_core::{Belsley, Dependency, Diagnostics, Error, Inflation, Severity};
use serde_json::{Value, json};

use super::tables::Tables;
use super::verdict::{EFFECTIVE_SHARE, advice, relation, verdict};
use crate::analysis::bad_rows::BadRows;
use crate::analysis::centring::Centring;
use crate::analysis::counterpart::Counterpart;
use crate::analysis::subject::{ModelTerm, Subject};
use crate::analysis::view::{Figures, View};
use crate::analysis::words::equation;
use crate::analysis::{charts, method};
use crate::{Cell, Document, Table};

const EQUATIONS_SHOWN: usize = 15;

/// A diagnosis of collinearity.
pub struct Diagnosis<'a> {
    subject: &'a Subject<'a>,
    diagnostics: Cow<'a, Diagnostics>,
    other: Counterpart<'a, Diagnostics>,
    centring: Option<&'a Centring>,
}

impl<'a> Diagnosis<'a> {
    /// Diagnoses the subject's predictors, each as a term of its own.
    pub fn new(subject: &'a Subject<'a>) -> Result<Self, Error> {
        Ok(Self::with(subject, Cow::Owned(Diagnostics::new(subject.x, subject.intercept)?)))
    }

    /// Presents the `diagnostics` of the subject's terms.
    pub fn of(subject: &'a Subject<'a>, diagnostics: &'a Diagnostics) -> Self {
        Self::with(subject, Cow::Borrowed(diagnostics))
    }

    /// Sets these diagnostics, of all the rows, beside those `without` the subject's bad rows.
    pub fn beside(self, without: &'a Diagnostics) -> Self {
        Self { other: Counterpart::WithoutBadRows(without), ..self }
    }

    /// Says that these diagnostics lack the subject's bad rows, which would give a verdict of their own.
    pub fn in_place_of(self, with_bad_rows: &'a Diagnostics) -> Self {
        Self { other: Counterpart::WithBadRows(with_bad_rows), ..self }
    }

    /// Adds the advice to centre.
    pub fn centring(self, centring: Option<&'a Centring>) -> Self {
        Self { centring, ..self }
    }

    fn with(subject: &'a Subject<'a>, diagnostics: Cow<'a, Diagnostics>) -> Self {
        Self { subject, diagnostics, other: Counterpart::None, centring: None }
    }

    fn verdict(&self) -> String {
        let centre = self.centring.map_or(String::new(), |centring| format!(" {}", centring.advice()));
        self.other.verdict(self.subject, verdict(self.subject, &self.diagnostics) + &centre)
    }

    fn relations(&self, document: &mut Document) {
        let Diagnostics { dependencies, unlisted, is_spectral, .. } = &*self.diagnostics;
        if dependencies.is_empty() || *is_spectral || self.centring.is_some() {
            return;
        }
        let count = dependencies.len() + unlisted;
        document.paragraph(match count {
            1 => "This relation among the predictors causes it:".into(),
            _ => format!("These {count} relations cause it. A predictor that one of them explains is left out of the later ones:"),
        });
        let listed =
            if *unlisted == 0 { "them all".into() } else { format!("the first {}", dependencies.len()) };
        let rest = (count > EQUATIONS_SHOWN)
            .then(|| format!("and {} more; the JSON lists {listed}", count - EQUATIONS_SHOWN));
        document.bullets(
            dependencies.iter().take(EQUATIONS_SHOWN).map(|it| relation(self.subject, it)).chain(rest),
        );
    }
}

impl View for Diagnosis<'_> {
    fn document(&self, figures: Figures) -> Result<Document, Error> {
        let (subject, diagnostics) = (self.subject, &*self.diagnostics);
        let (mut document, tables) =
            (subject.titled("Collinearity diagnosis"), Tables { subject, diagnostics });
        document.verdict(self.verdict());
        self.relations(&mut document);
        // It bears on the next steps, and not on the verdict.
        if let Some(note) = &subject.shape_note {
            document.paragraph(note);
        }
        self.other.describe(subject, figures, &mut document);
        if diagnostics.rank == 0 {
            return Ok(document);
        }
        if self.centring.is_none() {
            let (advice, verb) = advice(diagnostics);
            let command = self.other.command(subject, verb, &[]);
            document.heading("What to do next").paragraph(advice).code(command);
        }
        let draws = figures == Figures::Draw;
        let judges_terms = diagnostics.severity != Severity::Wide && !diagnostics.is_spectral;
        if judges_terms {
            document.heading("Predictors").table(tables.vif_table());
            if draws {
                document.figure(charts::vifs(subject, &diagnostics.terms));
            }
        }
        if draws && subject.has_rows() {
            document
                .heading("Correlations")
                .figure(charts::correlations(subject, &self.other.omitted(subject))?);
        }
        document.heading("Components").table(tables.eigenvalue_table());
        if draws {
            document.figure(charts::scree(&diagnostics.eigenvalues[..diagnostics.rank]));
        }
        match &diagnostics.belsley {
            _ if !judges_terms => &mut document,
            Some(belsley) => document.table(tables.proportion_table(belsley)),
            None => document.paragraph(format!(
                "Belsley's table is not made for over {} predictors.",
                Diagnostics::MOST_FOR_BELSLEY
            )),
        };
        Ok(document)
    }

    fn table(&self) -> Table {
        let mut table = Table::new("", ["term", "vif"]);
        for (term, vif) in self.subject.terms.iter().zip(&self.diagnostics.vifs) {
            table.row([term.into(), Cell::number(vif.unwrap_or(f64::NAN), 7)]);
        }
        table
    }

    fn json(&self) -> Value {
        let (terms, diagnostics) = (self.subject.terms, &self.diagnostics);
        let tables = Tables { subject: self.subject, diagnostics };
        let dependency = |it: &Dependency| {
            let columns = [it.column].into_iter().chain(it.terms.iter().map(|term| term.0));
            json!({
                "equation": it.equation(terms),
                "terms": columns.map(|j| terms[j].as_str()).collect::<Value>(),
                "exact": it.unexplained == 0.0,
                "r2": 1.0 - it.unexplained,
            })
        };
        let belsley = |it: &Belsley| {
            json!({
                "condition_number": it.condition_indices.last(),
                "condition_indices": it.condition_indices,
                "terms": it.variables.iter().map(|&variable| tables.variable(variable)).collect::<Value>(),
                "proportions": it.proportions.row_iter().map(|row| row.iter().copied().collect::<Value>()).collect::<Value>(),
            })
        };
        let term = |(term, it): (&ModelTerm, &Inflation)| json!({ "term": term.name, "gvif": it.gvif, "df": it.df, "per_column": it.per_column });
        let other = |it: &Diagnostics| json!({ "severity": it.severity.to_string(), "largest_vif": it.largest_vif() });
        json!({
            "severity": diagnostics.severity.to_string(),
            "verdict": self.verdict(),
            "rows_used": self.subject.rows() - self.other.omitted(self.subject).len(),
            "rows_dropped": self.subject.rows_dropped,
            "rank": diagnostics.rank,
            "predictors": terms.iter().zip(&diagnostics.vifs).map(|(term, vif)| json!({ "term": term, "vif": vif })).collect::<Value>(),
            "terms": self.subject.model_terms.iter().zip(&diagnostics.terms).map(term).collect::<Value>(),
            "effective_rank": diagnostics.effective_rank(EFFECTIVE_SHARE),
            "spectral": diagnostics.is_spectral,
            "advice": self.centring.map_or_else(|| advice(diagnostics).0.trim_end_matches(':').into(), Centring::advice),
            "centring": self.centring.map(Centring::json),
            "eigenvalues": diagnostics.eigenvalues,
            "condition_number": diagnostics.condition_number,
            "dependencies": diagnostics.dependencies.iter().map(dependency).collect::<Value>(),
            "dependencies_unlisted": diagnostics.unlisted,
            "outliers": BadRows::of(self.subject).json(),
            "without_outliers": self.other.without().map(other),
            "with_outliers": self.other.with().map(other),
            "belsley": diagnostics.belsley.as_ref().map(belsley),
            "warnings": self.warnings(),
        })
    }

    fn warnings(&self) -> Vec<String> {
        let pairs = self.subject.terms.iter().zip(&self.diagnostics.vifs);
        let constants: Vec<_> = pairs.filter(|(_, vif)| vif.is_none()).map(|(term, _)| term).collect();
        let exact =
            self.diagnostics.dependencies.iter().filter(|it| it.unexplained == 0.0).take(EQUATIONS_SHOWN);
        let infinite = exact
            .map(|it| format!("VIFs are infinite, because {} exactly.", equation(it, self.subject.terms)));
        self.subject
            .notes
            .iter()
            .cloned()
            .chain(method::constant_warning(&constants))
            .chain(infinite)
            .chain(self.other.warning(self.subject))
            .collect()
    }
}
