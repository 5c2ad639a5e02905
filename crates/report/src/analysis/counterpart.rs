//! A diagnosis or a comparison beside the one that treats the bad rows the other way.

use super::bad_rows::BadRows;
use super::charts;
use super::subject::Subject;
use super::view::Figures;
use crate::Document;

/// What a kind of result is called, and how one is put in a few words.
pub(super) trait Brief {
    /// The command that gives it.
    const VERB: &str;
    const NOUN: &str;

    /// What it says, or would seem to say if it `is_misled` by bad rows.
    fn in_brief(&self, is_misled: bool) -> String;
}

/// The result that is not shown.
pub(super) enum Counterpart<'a, T> {
    /// There are no bad rows, or the others cannot be analysed.
    None,
    /// The result shown has all the rows, and this one lacks the bad ones.
    WithoutBadRows(&'a T),
    /// The bad rows would decide the result shown, so it lacks them, and this one has them.
    WithBadRows(&'a T),
}

impl<'a, T: Brief> Counterpart<'a, T> {
    pub fn with(&self) -> Option<&'a T> {
        if let Self::WithBadRows(result) = self { Some(result) } else { None }
    }

    pub fn without(&self) -> Option<&'a T> {
        if let Self::WithoutBadRows(result) = self { Some(result) } else { None }
    }

    /// The rows that the result shown lacks, in order.
    pub fn omitted(&self, subject: &Subject) -> Vec<usize> {
        self.with().iter().flat_map(|_| subject.outliers).map(|outlier| outlier.row).collect()
    }

    /// The result's `own` verdict, after that of the bad rows if they were left out.
    pub fn verdict(&self, subject: &Subject, own: String) -> String {
        let Some(with) = self.with() else { return own };
        let rows = BadRows::of(subject);
        let (lead, it) = (rows.decide(&format!("the {}", T::NOUN)), rows.agreeing("it", "them"));
        format!("{lead}: with {it}, {}. What follows is without {it}. {own}", with.in_brief(true))
    }

    /// The command that runs `verb`, with `more` options, on the rows of the result shown.
    pub fn command(&self, subject: &Subject, verb: &str, more: &[(&str, &str)]) -> String {
        match self {
            Self::WithBadRows(_) => BadRows::of(subject).command(verb, more),
            _ => subject.invocation.command(verb, more),
        }
    }

    pub fn warning(&self, subject: &Subject) -> Option<String> {
        BadRows::of(subject).warning(self.with().is_some())
    }

    /// Adds the section on the bad rows, if there are any.
    pub fn describe(&self, subject: &Subject, figures: Figures, document: &mut Document) {
        let rows = BadRows::of(subject);
        if rows.outliers.is_empty() {
            return;
        }
        let it = rows.agreeing("it", "them");
        let effect = self.without().map(|without| {
            format!("The {} includes {it}. Without {it}, {}.", T::NOUN, without.in_brief(false))
        });
        rows.describe(document.heading("Rows that are far out"), effect, T::VERB, &[]);
        if figures == Figures::Draw
            && let Some(figure) = charts::bad_rows(subject)
        {
            document.figure(figure);
        }
    }
}
