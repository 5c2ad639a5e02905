//! Telling whether rows are independent, from their residuals and from columns beside the model.

mod clues;
mod clusters;
mod evidence;
mod periods;
mod pilot;
mod recognise;
mod row_order;
mod uneven;

pub use clues::{Clues, Doubt, Finding, Label, LabelKind, Period, Shape};
pub(crate) use recognise::recognise;
