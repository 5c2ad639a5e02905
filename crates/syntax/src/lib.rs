#![doc = include_str!("../README.md")]

mod arithmetic;
mod dialect;
mod nearest;

pub use arithmetic::{Argument, Expression, Kind, Operator, Place, Sign, SyntaxError, deeper, quoted_name};
pub use dialect::{Dialect, shell_word};
pub use nearest::nearest;
