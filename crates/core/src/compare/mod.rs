//! Nested validation of the methods on one data set, and a recommendation.

mod contest;
mod record;
mod verdict;

pub(crate) use contest::compare;
pub use record::Score;
pub use verdict::{Comparison, Contender, Verdict};
