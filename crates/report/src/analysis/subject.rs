//! The data that a view describes, with their names.

use std::ops::Range;

use collinear_core::Outlier;
use collinear_core::faer::MatRef;
use collinear_syntax::Dialect;

use super::words;
use crate::Document;

/// One term of a formula, such as a category, with its columns among the predictors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelTerm {
    /// Its name, without any level.
    pub name: String,
    /// Its columns.
    pub columns: Range<usize>,
    /// The file's columns that it is made from.
    pub sources: Vec<String>,
    /// Whether it is an interaction of a category, beside the terms that it is made of.
    pub has_margins: bool,
}

impl ModelTerm {
    /// A term of these columns.
    pub fn new(name: &str, columns: Range<usize>) -> Self {
        Self { name: name.into(), columns, sources: vec![name.into()], has_margins: false }
    }
}

/// How the analysis was asked for, so that a view can suggest what to run next.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// Who asked.
    pub dialect: Dialect,
    /// The data's path, unless they came from memory or a pipe.
    pub file: Option<String>,
    /// The options that every verb takes, each with its value unless it is a flag.
    pub data_options: Vec<(String, Option<String>)>,
    /// Those that `diagnose` does not take.
    pub fitting_options: Vec<(String, Option<String>)>,
}

impl Invocation {
    /// The same request for another `verb`, with `more` options.
    pub fn command(&self, verb: &str, more: &[(&str, &str)]) -> String {
        let more = more.iter().map(|&(name, value)| (name.to_owned(), Some(value.to_owned())));
        let fitting = self.fitting_options.iter().filter(|_| verb != "diagnose");
        let options: Vec<_> = self.data_options.iter().chain(fitting).cloned().chain(more).collect();
        self.dialect.command(verb, self.file.as_deref(), &options)
    }
}

/// What is known of rows that were reduced to moments, and not kept.
#[derive(Clone, Debug)]
pub struct Summarised {
    rows: usize,
    pub(super) deviations: Vec<f64>,
}

impl Summarised {
    /// So many `rows`, whose predictors have these standard `deviations`.
    pub fn new(rows: usize, deviations: Vec<f64>) -> Self {
        Self { rows, deviations }
    }
}

/// The data that a view describes, with their names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject<'a> {
    source: &'a str,
    pub(super) x: MatRef<'a, f64>,
    /// Present if `x` and the response have no rows, because only their moments were kept.
    pub(super) summarised: Option<&'a Summarised>,
    pub(super) terms: &'a [String],
    response: Option<(&'a str, &'a [f64])>,
    /// Whether the model has an intercept, as it does at first.
    pub intercept: bool,
    /// How many rows were dropped, for missing values or for want of a past.
    pub rows_dropped: usize,
    /// How many of those had no earlier period for `lag()` or `diff()`.
    pub rows_without_past: usize,
    /// The file's columns that are not among the predictors, though the model would have had them.
    pub left_out: Vec<String>,
    /// Each categorical variable with its reference level.
    pub references: Vec<(String, String)>,
    /// What reading the data gave rise to.
    pub notes: Vec<String>,
    /// The formula's terms; at first, one for each column.
    pub model_terms: Vec<ModelTerm>,
    /// The name of the weights, and their values.
    pub weights: Option<(&'a str, &'a [f64])>,
    /// The name of the rows' shape, for programs.
    pub shape: &'static str,
    /// One sentence on that shape, and on what was done about it.
    pub shape_note: Option<String>,
    /// How the analysis was asked for.
    pub invocation: Invocation,
    /// The rows that are far out or decide the result.
    pub outliers: &'a [Outlier],
    /// Each row's number in the file; at first, they count from 1.
    pub lines: &'a [usize],
    /// What those numbers count: `line` or `row`.
    pub numbering: String,
    /// The file's columns that the response is made from.
    pub response_sources: Vec<String>,
}

impl<'a> Subject<'a> {
    /// Predictors from `source`, with a name in `terms` for each column.
    ///
    /// # Panics
    /// If the names and the columns differ in number.
    pub fn new(source: &'a str, x: MatRef<'a, f64>, terms: &'a [String]) -> Self {
        assert_eq!(x.ncols(), terms.len(), "each column needs a name");
        Self {
            source,
            x,
            summarised: None,
            terms,
            response: None,
            intercept: true,
            rows_dropped: 0,
            rows_without_past: 0,
            left_out: Vec::new(),
            references: Vec::new(),
            notes: Vec::new(),
            model_terms: terms.iter().zip(0..).map(|(name, j)| ModelTerm::new(name, j..j + 1)).collect(),
            weights: None,
            shape: "independent",
            shape_note: None,
            outliers: &[],
            lines: &[],
            numbering: "row".into(),
            response_sources: Vec::new(),
            invocation: Invocation {
                file: Some(source.into()),
                data_options: vec![("y".into(), Some("COLUMN".into()))],
                ..Invocation::default()
            },
        }
    }

    /// Adds the response.
    pub fn response(self, name: &'a str, values: &'a [f64]) -> Self {
        Self { response: Some((name, values)), ..self }
    }

    /// Stands for rows that were not kept, and says what was therefore not checked.
    pub fn summarised(mut self, summarised: &'a Summarised) -> Self {
        let note = "The rows were reduced to moments and taken as independent. Bad rows, replicates, groups, a time \
            order and an uneven spread were not checked, since that needs the rows together.";
        self.notes.push(note.into());
        Self { summarised: Some(summarised), shape: "not_checked", shape_note: Some(note.into()), ..self }
    }

    pub(super) fn rows(&self) -> usize {
        self.summarised.map_or(self.x.nrows(), |it| it.rows)
    }

    pub(super) fn has_rows(&self) -> bool {
        self.summarised.is_none()
    }

    pub(super) fn response_name(&self) -> &'a str {
        self.response.map_or("the response", |(name, _)| name)
    }

    pub(super) fn y(&self) -> &[f64] {
        self.response.map_or(&[], |(_, values)| values)
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |(_, weights)| weights[row])
    }

    /// A row's number in the file.
    pub(super) fn line(&self, row: usize) -> usize {
        self.lines.get(row).copied().unwrap_or(row + 1)
    }

    /// A document that opens with the data's size.
    pub(super) fn titled(&self, title: impl Into<String>) -> Document {
        let mut document = Document::new(title);
        document.paragraph(self.description());
        document
    }

    /// The same with the shape of their rows.
    pub(super) fn document(&self, title: impl Into<String>) -> Document {
        let mut document = self.titled(title);
        if let Some(note) = &self.shape_note {
            document.paragraph(note);
        }
        document
    }

    /// The size of the data, and what is not in them.
    fn description(&self) -> String {
        let (rows, predictors) =
            (words::counted(self.rows(), "row"), words::counted(self.x.ncols(), "predictor"));
        let mut text = format!("{}: {rows}, {predictors}", self.source);
        if !self.intercept {
            text += ", no intercept";
        }
        if let Some((name, _)) = self.weights {
            text += &format!(", weighted by {name}");
        }
        let incomplete = self.rows_dropped.saturating_sub(self.rows_without_past);
        let dropped: Vec<_> = [(incomplete, "missing values"), (self.rows_without_past, "no earlier period")]
            .into_iter()
            .filter(|&(rows, _)| rows > 0)
            .map(|(rows, reason)| format!("{} with {reason}", words::counted(rows, "row")))
            .collect();
        if !dropped.is_empty() {
            text += &format!(". Dropped {}", words::listed(&dropped));
        }
        if !self.left_out.is_empty() {
            text += &format!(". Left out {}", words::listed(&self.left_out));
        }
        text + "."
    }
}
