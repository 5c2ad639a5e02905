//! Fitting every estimator to a batch, and scoring it.

mod evaluator;
mod scores;

pub(crate) use evaluator::{Evaluator, Outcome};
