//! From a batch to each filter's factors.

mod bounded;
mod evidence;
mod left_out;
mod robust;
mod tuner;
mod typed;

pub(crate) use bounded::is_bounded;
pub(crate) use evidence::{OnDemand, Workspace};
pub(crate) use robust::RobustBase;
pub(crate) use tuner::{Tuned, Tuner};
