//! The design matrix that a model is fitted on.

use std::ops::Range;

use faer::Mat;

use super::{recipe::Recipe, side::SideColumn};
use crate::{
    Error, Note, Numbering, Omission, Problem,
    names::{Match, NameIndex},
    resources::retain,
};

/// A model's data, ready to fit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Design {
    /// The predictors in the complete rows: all finite, at least one column, and none for the intercept.
    pub x: Mat<f64>,
    /// The response in the same rows, if the model has one.
    pub y: Option<Vec<f64>>,
    /// The response's name, such as `y` or `log(y)`.
    pub response: Option<String>,
    /// The name of each column of `x`, as R would give it.
    pub terms: Vec<String>,
    /// The formula's terms, in the order of their columns in `x`.
    pub model_terms: Vec<Term>,
    /// Each categorical variable with the level that its others are compared with.
    pub references: Vec<(String, String)>,
    /// Whether the model has an intercept.
    pub intercept: bool,
    /// The line of each row, in ascending order.
    pub lines: Vec<usize>,
    /// What `lines` counts.
    pub numbering: Numbering,
    /// The reserved columns, and those that could be a label or a period, from the left.
    pub side: Vec<SideColumn>,
    /// How many rows were dropped for a missing value in a column that the model uses.
    pub rows_dropped: usize,
    /// What the user should be told.
    pub notes: Vec<Note>,
    /// How to build the same columns from new rows.
    pub recipe: Recipe,
    pub(super) file: String,
    /// The file's columns that the response is made from.
    pub response_sources: Vec<String>,
}

/// One term of a formula, such as `soil` or `a:b`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Term {
    /// Its name, without any level.
    pub name: String,
    /// Its columns in the design matrix.
    pub columns: Range<usize>,
    /// Whether any of its variables is a category.
    pub is_categorical: bool,
    /// The file's columns that it is made from.
    pub sources: Vec<String>,
    /// It as a product of whole powers: `I(a^2):log(b)` has `a` twice and `log(b)` once. Empty if it is categorical.
    pub powers: Vec<(String, u32)>,
    /// The variables whose product it is, as the formula writes them.
    pub variables: Vec<String>,
}

impl Term {
    /// Whether it is a power or a product of numbers, as `I(a^2)` and `a:b` are.
    pub fn is_power_or_product(&self) -> bool {
        self.powers.len() > 1 || self.powers.iter().any(|&(_, power)| power > 1)
    }
}

impl Design {
    /// The side column that `name` refers to, matched as a formula's names are.
    pub fn side_column(&self, name: &str) -> Option<&SideColumn> {
        match NameIndex::new(self.side.iter().map(|column| column.name.as_str())).find(name) {
            Match::One(position) => Some(&self.side[position]),
            _ => None,
        }
    }

    /// Takes every term that is made from the file's `column` out of the design and its recipe, with a note.
    ///
    /// The rows and the coding of the other terms stay as they are. If no predictor would be left, that is an
    /// error and nothing changes.
    pub fn leave_out(&mut self, column: &str, reason: Omission) -> Result<(), Error> {
        let stays = |term: &Term| term.sources.iter().all(|source| source != column);
        let keep: Vec<_> =
            self.model_terms.iter().flat_map(|term| vec![stays(term); term.columns.len()]).collect();
        let kept: Vec<_> = (0..keep.len()).filter(|&position| keep[position]).collect();
        let note = Note::ColumnLeftOut { column: column.into(), reason };
        if kept.is_empty() {
            return Err(Error::from(Problem::NoPredictors).in_file(&self.file).explained_by(&[note]));
        } else if kept.len() == keep.len() {
            return Ok(());
        }
        self.x = Mat::from_fn(self.x.nrows(), kept.len(), |row, position| self.x[(row, kept[position])]);
        retain(&mut self.terms, &keep);
        self.recipe.retain_columns(&keep);
        self.model_terms.retain(stays);
        let mut end = 0;
        for term in &mut self.model_terms {
            term.columns = end..end + term.columns.len();
            end = term.columns.end;
        }
        self.references
            .retain(|(variable, _)| self.model_terms.iter().any(|term| term.variables.contains(variable)));
        self.mark_side_in_model();
        self.side.iter_mut().for_each(|side| side.is_in_formula &= side.in_model);
        self.notes.push(note);
        Ok(())
    }

    /// Keeps the rows for which `keep` is true. The columns, the notes and `rows_dropped` stay as they are.
    ///
    /// # Panics
    ///
    /// If `keep` does not have an entry for each row.
    pub fn retain_rows(&mut self, keep: &[bool]) {
        assert_eq!(keep.len(), self.x.nrows(), "`keep` needs an entry for each row");
        let kept: Vec<_> = (0..keep.len()).filter(|&row| keep[row]).collect();
        for column in 0..self.x.ncols() {
            let values = self.x.col_as_slice_mut(column);
            kept.iter().enumerate().for_each(|(row, &old)| values[row] = values[old]);
        }
        self.x.truncate(kept.len(), self.x.ncols());
        self.y.iter_mut().for_each(|y| retain(y, keep));
        retain(&mut self.lines, keep);
        self.side.iter_mut().for_each(|column| column.values.retain(keep));
    }

    pub(super) fn mark_side_in_model(&mut self) {
        let sources = self.model_terms.iter().flat_map(|term| &term.sources).chain(&self.response_sources);
        let sources: foldhash::HashSet<_> = sources.collect();
        self.side.iter_mut().for_each(|column| column.in_model = sources.contains(&column.name));
    }
}
