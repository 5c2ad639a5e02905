#![doc = include_str!("../README.md")]

mod error;
mod guard;
mod output;
mod place;

pub use error::{Error, explain};
pub use guard::Guard;
pub use output::{Output, remove_leftovers};
