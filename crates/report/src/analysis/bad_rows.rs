//! The rows that are far out or decide the result, by their lines and columns.

use collinear_core::{Fault, Outlier, Variable};
use collinear_syntax::Dialect;
use serde_json::{Value, json};

use super::largest::largest;
use super::subject::Subject;
use super::words::{capitalised, counted, listed};
use crate::Document;
use crate::number::{compact, exact, significant};

/// The most rows that a document describes one by one, and that a command lists. JSON has them all.
const DESCRIBED: usize = 8;
const SKIPPED: usize = 100;

/// The bad rows of a [`Subject`], with what is needed to speak of them.
#[derive(Clone, Copy)]
pub(super) struct BadRows<'a> {
    subject: &'a Subject<'a>,
    pub outliers: &'a [Outlier],
}

impl<'a> BadRows<'a> {
    pub fn of(subject: &'a Subject<'a>) -> Self {
        Self { subject, outliers: subject.outliers }
    }

    fn line(&self, outlier: &Outlier) -> usize {
        self.subject.line(outlier.row)
    }

    /// `line 9`.
    fn label(&self, outlier: &Outlier) -> String {
        format!("{} {}", self.subject.numbering, self.line(outlier))
    }

    /// The worst rows' positions among the subject's, with their labels.
    pub fn labels(&self) -> Vec<(usize, String)> {
        self.worst(self.outliers.iter().collect()).into_iter().map(|it| (it.row, self.label(it))).collect()
    }

    pub fn name(&self, variable: Variable) -> &'a str {
        match variable {
            Variable::Predictor(j) => &self.subject.terms[j],
            Variable::Response => self.subject.response_name(),
            Variable::Weight => self.subject.weights.map_or("the weight", |(name, _)| name),
        }
    }

    /// `line 9`, `lines 9, 33 and 46`, or `366 rows (the first is line 9)`.
    pub fn named(&self) -> String {
        self.lines_of(&self.outliers.iter().collect::<Vec<_>>())
    }

    /// Of two words, the one that agrees with the number of rows.
    pub fn agreeing(&self, one: &'static str, several: &'static str) -> &'static str {
        if self.outliers.len() == 1 { one } else { several }
    }

    /// `Line 9 decides this`, and so on.
    pub fn decide(&self, what: &str) -> String {
        format!("{} {} {what}", capitalised(&self.named()), self.agreeing("decides", "decide"))
    }

    /// For standard error, where the output may be a table or JSON.
    pub fn warning(&self, are_left_out: bool) -> Option<String> {
        let [is, it] = [self.agreeing("is", "are"), self.agreeing("it", "them")];
        let fate =
            if are_left_out { format!(", and the result is given without {it}") } else { String::new() };
        (!self.outliers.is_empty()).then(|| format!("{} {is} far out{fate}.", capitalised(&self.named())))
    }

    /// Describes the rows, says their `effect`, and shows how to run `verb` without them.
    pub fn describe(
        &self,
        document: &mut Document,
        effect: Option<String>,
        verb: &str,
        more: &[(&str, &str)],
    ) {
        if self.outliers.is_empty() {
            return;
        }
        let (codes, mut others) = (self.codes(), self.uncoded());
        let describe_code = |&code: &f64| {
            let rows: Vec<_> =
                self.outliers.iter().filter(|it| self.is_coded(it) && it.value == code).collect();
            let mut columns: Vec<Variable> = rows.iter().map(|it| it.variable).collect();
            columns.sort_unstable();
            columns.dedup();
            let columns = listed(&columns.into_iter().map(|it| self.name(it)).collect::<Vec<_>>());
            let lines = capitalised(&self.lines_of(&rows));
            let (code, dialect) = (exact(code), self.subject.invocation.dialect);
            let marker = match dialect {
                Dialect::Shell => format!("{} {code}", dialect.name("na")),
                _ => dialect.option("na", &code),
            };
            format!(
                "{lines}: {code} in {columns} looks like a code for a missing value; {marker} reads it as one."
            )
        };
        let unlisted = others.len().saturating_sub(DESCRIBED);
        others = self.worst(others);
        others.sort_by_key(|it| it.row);
        let rest = (unlisted > 0)
            .then(|| format!("And {} less far out, which the JSON lists.", counted(unlisted, "other")));
        document.bullets(
            codes.iter().map(describe_code).chain(others.iter().map(|it| self.sentence(it))).chain(rest),
        );

        let [it, a] = [self.agreeing("it", "them"), self.agreeing("this value", "these values")];
        let remedy = format!("Check {a}. To leave {it} out:");
        document.paragraph(effect.into_iter().chain([remedy]).collect::<Vec<_>>().join(" "));
        document.code(self.command(verb, more));
    }

    /// A command that leaves the rows out.
    pub fn command(&self, verb: &str, more: &[(&str, &str)]) -> String {
        let mut invocation = self.subject.invocation.clone();
        let options = &mut invocation.data_options;
        options.extend(self.codes().into_iter().map(|code| ("na".to_owned(), Some(exact(code)))));
        let lines: Vec<String> = self.uncoded().iter().map(|it| self.line(it).to_string()).collect();
        let earlier = options.extract_if(.., |(name, _)| name == "skip_lines" && !lines.is_empty());
        let earlier: Vec<String> = earlier.filter_map(|(_, lines)| lines).collect();
        let lines = if lines.len() > SKIPPED { vec!["LINES".into()] } else { lines };
        options.extend(
            (!lines.is_empty()).then(|| ("skip_lines".into(), Some([earlier, lines].concat().join(",")))),
        );
        invocation.command(verb, more)
    }

    pub fn json(&self) -> Value {
        let outlier = |it: &Outlier| {
            json!({
                "line": self.line(it),
                "column": self.source(it.variable).unwrap_or(self.name(it.variable)),
                "term": self.name(it.variable),
                "fault": it.fault,
                "value": it.value,
                "expected": it.expected,
                "distance": it.distance,
                "others": it.others.iter().map(|&other| self.name(other)).collect::<Value>(),
            })
        };
        if self.subject.has_rows() { self.outliers.iter().map(outlier).collect() } else { Value::Null }
    }

    /// The one column of the file that a variable is made from.
    fn source(&self, variable: Variable) -> Option<&'a str> {
        let sources = match variable {
            Variable::Predictor(j) => {
                &self.subject.model_terms.iter().find(|it| it.columns.contains(&j))?.sources
            }
            Variable::Response => &self.subject.response_sources,
            Variable::Weight => return Some(self.name(variable)),
        };
        if let [only] = &sources[..] { Some(only) } else { None }
    }

    /// Whether a marker of missing values would remove this row. Zero is too common a value to be one.
    fn is_coded(&self, outlier: &Outlier) -> bool {
        let is_as_read = || self.source(outlier.variable) == Some(self.name(outlier.variable));
        outlier.fault == Fault::MissingCode && (outlier.value < 0.0 || outlier.value >= 999.0) && is_as_read()
    }

    fn codes(&self) -> Vec<f64> {
        let mut codes: Vec<f64> =
            self.outliers.iter().filter(|it| self.is_coded(it)).map(|it| it.value).collect();
        codes.sort_by(f64::total_cmp);
        codes.dedup();
        codes
    }

    fn uncoded(&self) -> Vec<&'a Outlier> {
        self.outliers.iter().filter(|it| !self.is_coded(it)).collect()
    }

    fn worst(&self, outliers: Vec<&'a Outlier>) -> Vec<&'a Outlier> {
        let distances: Vec<f64> = outliers.iter().map(|it| it.distance).collect();
        largest(&distances, DESCRIBED).into_iter().map(|place| outliers[place]).collect()
    }

    fn lines_of(&self, outliers: &[&Outlier]) -> String {
        let lines: Vec<String> =
            outliers.iter().take(DESCRIBED).map(|it| self.line(it).to_string()).collect();
        match (outliers.len(), &self.subject.numbering) {
            (1, line) => format!("{line} {}", lines[0]),
            (..=DESCRIBED, line) => format!("{line}s {}", listed(&lines)),
            (count, line) => format!("{} (the first is {line} {})", counted(count, "row"), lines[0]),
        }
    }

    fn sentence(&self, outlier: &Outlier) -> String {
        let Outlier { variable, fault, value, expected, distance, .. } = *outlier;
        // Enough digits to tell the two apart.
        let digits = (3.0 + (value.abs() / (value - expected).abs()).log10()).clamp(4.0, 15.0) as usize;
        let [value, expected] = [compact(value, digits.max(7)), compact(expected, digits)];
        let others = listed(&outlier.others.iter().map(|&other| self.name(other)).collect::<Vec<_>>());
        let (why, aside) = match fault {
            Fault::BreaksPattern => {
                (format!("the rest of the row implies {expected}"), "The fault could also lie in")
            }
            Fault::LargeResidual => {
                (format!("the predictors imply {expected}"), "The fault could also lie in")
            }
            _ => (format!("the median is {expected}"), "The row is also far out in"),
        };
        let size = match fault {
            Fault::MissingCode => "It may be a code for a missing value.".into(),
            _ => format!("That is {} standard deviations away.", significant(distance, 2)),
        };
        let aside = if others.is_empty() { String::new() } else { format!(" {aside} {others}.") };
        format!(
            "{}: {} is {value}, where {why}. {size}{aside}",
            capitalised(&self.label(outlier)),
            self.name(variable)
        )
    }
}
