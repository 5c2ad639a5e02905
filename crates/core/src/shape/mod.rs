//! Telling whether rows are independent, from their residuals and from columns beside the model.

mod clues;
mod recognise;
mod uneven;

pub use clues::{Clues, Doubt, Finding, Label, Period, Shape};
pub(crate) use recognise::recognise;
