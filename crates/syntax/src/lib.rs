#![doc = include_str!("../README.md")]

mod dialect;
mod nearest;

pub use dialect::{Dialect, shell_word};
pub use nearest::nearest;
