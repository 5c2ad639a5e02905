//! Random numbers, sixteen at a time.

mod streams;
mod uniform;
mod variates;

pub(crate) use streams::{Purpose, Streams};
pub(crate) use variates::Generator;
