//! A diagnosis in words.

use collinear_core::{Dependency, Diagnostics, Inflation, Severity};

use crate::analysis::counterpart::Brief;
use crate::analysis::largest::largest;
use crate::analysis::subject::{ModelTerm, Subject};
use crate::analysis::words::{EQUATION_TERMS, counted, equation, listed};
use crate::number::{fixed, significant};

/// The share of the variance that defines the effective rank.
pub const EFFECTIVE_SHARE: f64 = 0.99;
/// The rows that are enough to tell which terms of a long equation matter.
const SAMPLED_ROWS: usize = 1000;

/// The terms that are at least this seriously inflated, worst first.
fn culprits<'a>(
    subject: &'a Subject,
    diagnostics: &Diagnostics,
    severity: Severity,
) -> Vec<(&'a str, Inflation)> {
    let terms =
        subject.model_terms.iter().map(|term| term.name.as_str()).zip(diagnostics.terms.iter().copied());
    let mut culprits: Vec<_> = terms.filter(|(_, it)| it.df > 0 && it.severity() >= severity).collect();
    culprits.sort_by(|a, b| b.1.per_column.total_cmp(&a.1.per_column));
    culprits
}

impl Brief for Diagnostics {
    const VERB: &str = "diagnose";
    const NOUN: &str = "diagnosis";

    fn in_brief(&self, is_misled: bool) -> String {
        let degree = match self.severity {
            Severity::Wide => {
                format!("that of {}", counted(self.effective_rank(EFFECTIVE_SHARE), "main dimension"))
            }
            Severity::Exact => "exact".into(),
            severity => format!("{severity}, with a largest VIF of {}", significant(self.largest_vif(), 3)),
        };
        format!("collinearity {} {degree}", if is_misled { "would seem" } else { "is" })
    }
}

pub fn verdict(subject: &Subject, diagnostics: &Diagnostics) -> String {
    let (severity, rank) = (diagnostics.severity, diagnostics.rank);
    let culprits = culprits(subject, diagnostics, severity);
    let names = listed(&culprits.iter().map(|culprit| culprit.0).collect::<Vec<_>>());
    let (vif, predictors) = (diagnostics.largest_vif(), counted(subject.x.ncols(), "predictor"));
    let (effective, nearly_all) =
        (diagnostics.effective_rank(EFFECTIVE_SHARE), diagnostics.effective_rank(0.9999));
    let harm = culprits.first().map_or(String::new(), |(worst, inflation)| {
        let (vif, times) = (significant(vif, 3), significant(vif.sqrt(), 2));
        let (size, errors) = match inflation.df {
            1 => (format!("a VIF of {vif}"), format!("its standard error is {times} times what it")),
            _ => (
                format!("a VIF of {vif} per column"),
                format!("its standard errors are about {times} times what they"),
            ),
        };
        format!("The worst is {worst}, with {size}: {errors} would be among uncorrelated predictors.")
    });
    match severity {
        _ if rank == 0 => "No predictor varies, so there is nothing to fit.".into(),
        _ if diagnostics.is_spectral => format!(
            "Each of the {predictors} is nearly the same as its neighbour, as in a spectrum. Their effective rank is \
             {effective}: that many components hold 99% of their variance, and {nearly_all} hold 99.99%. Least squares {}.",
            if severity == Severity::Wide { "has no unique answer" } else { "is unstable on them" },
        ),
        Severity::Negligible => {
            format!(
                "Collinearity is not a problem here: the largest VIF is {}, below 5.",
                significant(vif, 3)
            )
        }
        Severity::Moderate | Severity::Severe => {
            format!("Collinearity is {severity}, and affects {names}. {harm}")
        }
        Severity::Exact => format!(
            "Some predictors are exact combinations of others, so no method can separate the effects of {names}."
        ),
        Severity::Wide => format!(
            "There are more predictors than the rows can separate: {predictors} span only {}, with 99% of their \
             variance in {effective}. Least squares has no unique answer, but ridge, PCR and PLS do.",
            counted(rank, "dimension"),
        ),
    }
}

/// The next step, and the verb that takes it.
pub fn advice(diagnostics: &Diagnostics) -> (&'static str, &'static str) {
    match diagnostics.severity {
        _ if diagnostics.is_spectral => (
            "Keep all the predictors, and use PLS or ridge, which pool them. To see which predicts best, and how well:",
            "compare",
        ),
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
    }
}

/// The terms whose part of an equation varies most: up to three, and none that is far behind.
fn chief_terms<'a>(subject: &'a Subject, dependency: &Dependency) -> Vec<&'a str> {
    let rows = (0..subject.x.nrows()).step_by(1 + subject.x.nrows() / SAMPLED_ROWS);
    let variation = |term: &ModelTerm| {
        let own: Vec<_> = dependency.terms.iter().filter(|(j, _)| term.columns.contains(j)).collect();
        if let Some(summarised) = subject.summarised {
            return own.iter().map(|&&(j, b)| (b * summarised.deviations[j]).powi(2)).sum::<f64>();
        }
        let parts: Vec<f64> =
            rows.clone().map(|i| own.iter().map(|&&(j, b)| b * subject.x[(i, j)]).sum()).collect();
        let mean = parts.iter().sum::<f64>() / parts.len() as f64;
        parts.iter().map(|part| (part - mean).powi(2)).sum()
    };
    let sizes: Vec<f64> = subject.model_terms.iter().map(variation).collect();
    let most = sizes.iter().copied().fold(0.0, f64::max);
    let chief = largest(&sizes, 3).into_iter().filter(|&term| sizes[term] >= most / 10.0);
    chief.map(|term| subject.model_terms[term].name.as_str()).collect()
}

/// A relation with how well it holds. A long one names only the terms that weigh most in it.
pub fn relation(subject: &Subject, dependency: &Dependency) -> String {
    let mut equation = equation(dependency, subject.terms);
    if dependency.terms.len() > EQUATION_TERMS {
        equation += &format!(", above all {}", listed(&chief_terms(subject, dependency)));
    }
    match dependency.unexplained {
        0.0 => format!("{equation} (exact)"),
        left @ ..1e-6 => format!("{equation} (1 − R² = {})", significant(left, 2)),
        left => format!("{equation} (R² = {})", fixed(1.0 - left, (2.0 - left.log10()) as usize)),
    }
}
