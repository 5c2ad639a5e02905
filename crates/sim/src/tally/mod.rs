//! What is kept of a cell's replications: sums that do not grow with their number.
//!
//! A block of replications is summed in a fixed order, and blocks are then added exactly. So the
//! result does not depend on which thread, shard or restart ran which block.

mod bias;
mod block;
mod exact;
mod histogram;
mod moments;
mod packed;
mod sense;
mod total;

pub(crate) use block::Block;
pub(crate) use histogram::{Histogram, Scale};
pub(crate) use moments::Moments;
pub(crate) use total::Tally;
