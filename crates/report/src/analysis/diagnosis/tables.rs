//! A diagnosis in tables.

use collinear_core::{Belsley, Diagnostics, Severity};

use crate::analysis::largest::largest;
use crate::analysis::subject::Subject;
use crate::number::{compact, percent, significant};
use crate::{Cell, Table};

/// The most rows of a table in a document. JSON has them all.
const ROWS_SHOWN: usize = 50;
const COMPONENTS_SHOWN: usize = 15;
/// The most of Belsley's condition indices that fit across a page.
const INDICES_SHOWN: usize = 8;
/// Belsley's sign of harm: an index of 30 with two or more proportions of a half.
const HARMFUL: (f64, f64) = (30.0, 0.5);

pub struct Tables<'a> {
    pub subject: &'a Subject<'a>,
    pub diagnostics: &'a Diagnostics,
}

impl Tables<'_> {
    pub fn vif_table(&self) -> Table {
        let terms = &self.diagnostics.terms;
        let is_general = terms.iter().any(|it| it.df > 1);
        let header = match is_general {
            true => vec!["Term", "VIF", "SE inflation", "Columns", "GVIF"],
            false => vec!["Predictor", "VIF", "SE inflation", "R² on the others"],
        };
        let mut table = Table::new("Variance inflation factors", header);
        for j in largest(&terms.iter().map(|it| it.per_column.max(0.0)).collect::<Vec<_>>(), ROWS_SHOWN) {
            let (name, vif, severity) =
                (Cell::from(&self.subject.model_terms[j].name), terms[j].per_column, terms[j].severity());
            if terms[j].df == 0 {
                table.row([name, "constant".into()]);
                continue;
            }
            let mark = &"**"
                [..usize::from(severity >= Severity::Moderate) + usize::from(severity >= Severity::Severe)];
            let shown = Cell::number(vif, 4).mark(mark).strong(severity >= Severity::Severe);
            let rest = match is_general {
                true => vec![terms[j].df.into(), Cell::number(terms[j].gvif, 4)],
                false => vec![Cell::fixed(1.0 - vif.recip(), 4)],
            };
            table.row([name, shown, Cell::number(vif.sqrt(), 3)].into_iter().chain(rest));
        }
        if self.diagnostics.severity > Severity::Negligible {
            table.note("* Moderate: 5 or more. ** Severe: 10 or more.");
        }
        if is_general {
            table.note(
                "A term of several columns is judged by GVIF^(1/columns), which no reference level changes.",
            );
        }
        if self.subject.model_terms.iter().any(|term| term.has_margins) {
            table.note("The VIF leaves out the overlap of an interaction of a category with the terms that it is made of.");
        }
        if terms.len() > ROWS_SHOWN {
            table.note(format!("These are the {ROWS_SHOWN} largest of {}; the JSON lists all.", terms.len()));
        }
        table
    }

    pub fn eigenvalue_table(&self) -> Table {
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

    pub fn variable(&self, variable: Option<usize>) -> &str {
        variable.map_or("(Intercept)", |j| &self.subject.terms[j])
    }

    pub fn proportion_table(&self, belsley: &Belsley) -> Table {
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
                "These are the {INDICES_SHOWN} largest indices of {}; the JSON has all.",
                indices.len()
            ));
        }
        table
    }
}
