//! Which rows train and which are held out: by folds, by groups, by time, or as given.

mod hashed;
mod plan;
mod replicates;
mod request;

pub(crate) use hashed::hashed_folds;
pub(crate) use plan::{Cut, Plan, in_runs, ranks, renumbered};
pub(crate) use replicates::find_replicates;
pub use request::{Folds, Split, Splits, Validation};
