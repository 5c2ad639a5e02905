//! Whether there is a problem, which columns cause it, and what to run next.

use std::borrow::Cow;

use collinear_core::{Belsley, Dependency, Diagnostics, Error, Severity};
use serde_json::{Value, json};

use super::subject::Subject;
use super::view::{Figures, View};
use super::words::{counted, equation, largest, listed};
use super::{charts, method};
use crate::number::{compact, percent, significant};
use crate::{Cell, Document, Table};

/// The most rows of a table in a document. JSON has them all.
const ROWS_SHOWN: usize = 50;
const COMPONENTS_SHOWN: usize = 15;
/// The most of Belsley's condition indices that fit across a page.
const INDICES_SHOWN: usize = 8;
const EQUATIONS_SHOWN: usize = 15;
/// Belsley's sign of harm: an index of 30 with two or more proportions of a half.
const HARMFUL: (f64, f64) = (30.0, 0.5);

/// A diagnosis of collinearity.
pub struct Diagnosis<'a> {
    subject: &'a Subject<'a>,
    diagnostics: Cow<'a, Diagnostics>,
}

impl<'a> Diagnosis<'a> {
    /// Diagnoses the subject's predictors.
    pub fn new(subject: &'a Subject<'a>) -> Result<Self, Error> {
        Ok(Self { subject, diagnostics: Cow::Owned(Diagnostics::new(subject.x, subject.intercept)?) })
    }

    /// Presents the subject's `diagnostics`.
    pub fn of(subject: &'a Subject<'a>, diagnostics: &'a Diagnostics) -> Self {
        Self { subject, diagnostics: Cow::Borrowed(diagnostics) }
    }

    /// The predictors whose VIF is at least this serious, worst first.
    fn culprits(&self, severity: Severity) -> Vec<(&str, f64)> {
        let pairs = self.subject.terms.iter().zip(&self.diagnostics.vifs);
        let mut culprits: Vec<_> = pairs.filter_map(|(term, vif)| Some((term.as_str(), (*vif)?))).collect();
        culprits.retain(|&(_, vif)| Severity::of_vif(vif) >= severity);
        culprits.sort_by(|a, b| b.1.total_cmp(&a.1));
        culprits
    }

    fn verdict(&self) -> String {
        let (severity, rank) = (self.diagnostics.severity, self.diagnostics.rank);
        let culprits = self.culprits(severity);
        let names = listed(&culprits.iter().map(|culprit| culprit.0).collect::<Vec<_>>());
        let (worst, vif) = culprits.first().copied().unwrap_or(("", 1.0));
        let harm = format!(
            "The worst is {worst}, with a VIF of {}: its standard error is {} times what it would be among \
             uncorrelated predictors.",
            significant(vif, 3),
            significant(vif.sqrt(), 2)
        );
        match severity {
            _ if rank == 0 => "No predictor varies, so there is nothing to fit.".into(),
            Severity::Negligible => {
                format!(
                    "Collinearity is not a problem here: the largest VIF is {}, below 5.",
                    significant(vif, 3)
                )
            }
            Severity::Moderate => format!("Collinearity is moderate, and affects {names}. {harm}"),
            Severity::Severe => format!("Collinearity is severe, and affects {names}. {harm}"),
            Severity::Exact => format!(
                "Some predictors are exact combinations of others, so no method can separate the effects of {names}."
            ),
            Severity::Wide => format!(
                "There are more predictors than the rows can separate: {} span only {}, with 99% of their \
                 variance in {}. Least squares has no unique \
                 answer, but ridge, PCR and PLS do.",
                counted(self.subject.x.ncols(), "predictor"),
                counted(rank, "dimension"),
                self.components_holding(0.99),
            ),
        }
    }

    fn components_holding(&self, share: f64) -> usize {
        let eigenvalues = &self.diagnostics.eigenvalues;
        let mut left = share * eigenvalues.len() as f64;
        1 + eigenvalues
            .iter()
            .take_while(|&eigenvalue| {
                left -= eigenvalue;
                left > 0.0
            })
            .count()
    }

    fn equation(&self, dependency: &Dependency) -> String {
        let equation = equation(dependency, self.subject.terms);
        match dependency.unexplained {
            0.0 => format!("{equation} (exact)"),
            ..1e-6 => format!("{equation} (1 − R² = {})", significant(dependency.unexplained, 2)),
            left => format!(
                "{equation} (R² = {})",
                crate::number::fixed(1.0 - left, (2.0 - left.log10()) as usize)
            ),
        }
    }

    fn next_steps(&self, document: &mut Document) {
        let (advice, command) = match self.diagnostics.severity {
            _ if self.diagnostics.rank == 0 => return,
            Severity::Negligible => ("Least squares will do:", "fit"),
            Severity::Moderate | Severity::Severe => (
                "To interpret coefficients, drop or combine the predictors in each relation, or accept wide intervals. \
                 To predict, see whether shrinkage beats least squares:",
                "compare",
            ),
            Severity::Exact => (
                "Leave one predictor of each exact relation out of the model. Least squares does so itself, and says which:",
                "fit",
            ),
            Severity::Wide => ("See which method predicts best:", "compare"),
        };
        document
            .heading("What to do next")
            .paragraph(advice)
            .code(self.subject.invocation.command(command, &[]));
    }

    fn vif_table(&self) -> Table {
        let vifs = &self.diagnostics.vifs;
        let mut table = Table::new(
            "Variance inflation factors",
            ["Predictor", "VIF", "SE inflation", "R² on the others"],
        );
        for j in largest(&vifs.iter().map(|vif| vif.unwrap_or(0.0)).collect::<Vec<_>>(), ROWS_SHOWN) {
            let term = Cell::from(&self.subject.terms[j]);
            let Some(vif) = vifs[j] else {
                table.row([term, "constant".into()]);
                continue;
            };
            let severity = Severity::of_vif(vif);
            let mark = &"**"
                [..usize::from(severity >= Severity::Moderate) + usize::from(severity >= Severity::Severe)];
            let shown = Cell::number(vif, 4).mark(mark).strong(severity >= Severity::Severe);
            table.row([term, shown, Cell::number(vif.sqrt(), 3), Cell::fixed(1.0 - vif.recip(), 4)]);
        }
        if self.diagnostics.severity > Severity::Negligible {
            table.note("* Moderate: 5 or more. ** Severe: 10 or more.");
        }
        if vifs.len() > ROWS_SHOWN {
            table.note(format!(
                "These are the {ROWS_SHOWN} largest of {}; --format csv lists all.",
                vifs.len()
            ));
        }
        table
    }

    fn eigenvalue_table(&self) -> Table {
        let eigenvalues = &self.diagnostics.eigenvalues;
        let matrix =
            if self.subject.intercept { "correlation matrix" } else { "scaled, uncentred cross-products" };
        let header = ["Component", "Eigenvalue", "Cumulative share", "Condition index"];
        let mut table = Table::new(format!("Eigenvalues of the {matrix}"), header);
        let (count, mut sum) = (eigenvalues.len(), 0.0);
        for (j, &eigenvalue) in eigenvalues.iter().enumerate() {
            sum += eigenvalue / count as f64;
            if j + 1 < COMPONENTS_SHOWN || j + 1 == count {
                let index = Cell::number((eigenvalues[0] / eigenvalue).sqrt(), 4);
                table.row([
                    (j + 1).into(),
                    Cell::number(eigenvalue, 4),
                    Cell::shown_as(sum, percent(sum, 2)),
                    index,
                ]);
            } else if j + 1 == COMPONENTS_SHOWN {
                table.row(["…"]);
            }
        }
        if let Some(number) = self.diagnostics.condition_number {
            let number = if number.is_finite() { compact(number, 5) } else { "infinite".into() };
            table.note(format!("The condition number on this scale, √(λ₁/λₚ), is {number}."));
        }
        table
    }

    fn variable(&self, variable: Option<usize>) -> &str {
        variable.map_or("(Intercept)", |j| &self.subject.terms[j])
    }

    fn proportion_table(&self, belsley: &Belsley) -> Table {
        let (indices, shares) = (&belsley.condition_indices, &belsley.proportions);
        let shown = indices.len().saturating_sub(INDICES_SHOWN)..indices.len();
        let header =
            ["Condition index".into()].into_iter().chain(shown.clone().map(|k| significant(indices[k], 3)));
        let mut table = Table::new("Belsley's variance proportions", header);
        let is_harmful = |k: usize| {
            indices[k] >= HARMFUL.0 && shares.row(k).iter().filter(|&&it| it >= HARMFUL.1).count() > 1
        };
        let weights: Vec<f64> =
            shares.col_iter().map(|shares| shown.clone().map(|k| shares[k]).sum()).collect();
        for j in largest(&weights, ROWS_SHOWN) {
            let cell = |k: usize| {
                let marked = shares[(k, j)] >= HARMFUL.1 && is_harmful(k);
                Cell::fixed(shares[(k, j)], 3).strong(marked).mark(if marked { "*" } else { "" })
            };
            table
                .row([self.variable(belsley.variables[j]).into()].into_iter().chain(shown.clone().map(cell)));
        }
        if shown.clone().any(is_harmful) {
            table.note(
                "* An index of 30 or more holds at least half of the variance of several coefficients.",
            );
        }
        table.note(format!(
            "Columns are scaled but not centred here, so a large mean counts as collinearity with the intercept. \
             Belsley's condition number is {}.",
            compact(indices[indices.len() - 1], 5)
        ));
        if shown.start > 0 {
            table.note(format!(
                "These are the {INDICES_SHOWN} largest indices of {}; --format json has all.",
                indices.len()
            ));
        }
        table
    }
}

impl View for Diagnosis<'_> {
    fn document(&self, figures: Figures) -> Result<Document, Error> {
        let (subject, diagnostics) = (self.subject, &self.diagnostics);
        let mut document = subject.document("Collinearity diagnosis");
        document.verdict(self.verdict());
        if !diagnostics.dependencies.is_empty() {
            let equations = diagnostics.dependencies.iter().take(EQUATIONS_SHOWN).map(|it| self.equation(it));
            let others =
                diagnostics.dependencies.len().checked_sub(EQUATIONS_SHOWN).filter(|&count| count > 0);
            document.paragraph("These relations among the predictors cause it:");
            document.bullets(
                equations.chain(others.map(|count| format!("and {count} more, which --format json lists"))),
            );
        }
        self.next_steps(&mut document);
        if diagnostics.rank == 0 {
            return Ok(document);
        }
        let draws = figures == Figures::Draw;
        if diagnostics.severity != Severity::Wide {
            document.heading("Predictors").table(self.vif_table());
            if draws {
                document.figure(charts::vifs(subject, &diagnostics.vifs));
            }
        }
        if draws {
            document.heading("Correlations").figure(charts::correlations(subject)?);
        }
        document.heading("Components").table(self.eigenvalue_table());
        if draws {
            document.figure(charts::scree(&diagnostics.eigenvalues[..diagnostics.rank]));
        }
        if let Some(belsley) = &diagnostics.belsley {
            document.table(self.proportion_table(belsley));
        }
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
                "terms": it.variables.iter().map(|&variable| self.variable(variable)).collect::<Value>(),
                "proportions": it.proportions.row_iter().map(|row| row.iter().copied().collect::<Value>()).collect::<Value>(),
            })
        };
        json!({
            "severity": format!("{:?}", diagnostics.severity).to_lowercase(),
            "verdict": self.verdict(),
            "rows_used": self.subject.x.nrows(),
            "rows_dropped": self.subject.rows_dropped,
            "rank": diagnostics.rank,
            "predictors": terms.iter().zip(&diagnostics.vifs).map(|(term, vif)| json!({ "term": term, "vif": vif })).collect::<Value>(),
            "eigenvalues": diagnostics.eigenvalues,
            "condition_number": diagnostics.condition_number,
            "dependencies": diagnostics.dependencies.iter().map(dependency).collect::<Value>(),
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
            .collect()
    }
}
