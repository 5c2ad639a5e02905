//! Which rows train and which are held out: by folds, by groups, by time, or as given.

mod plan;
mod replicates;
mod request;

pub(crate) use plan::{Cut, HASHED_FROM, Plan, hashed_folds, ranks, renumbered};
pub(crate) use replicates::find_replicates;
pub use request::{Folds, Split, Splits, Validation};
