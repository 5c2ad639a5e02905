//! A study being run: it can pause, be stored, resume, and be merged from shards.

mod merge;
mod plan;
mod precision;
mod progress;
mod shard;
mod state;
mod stored;
mod work;

pub use progress::{Progress, Reply};
pub use shard::Shard;
pub use state::Run;
