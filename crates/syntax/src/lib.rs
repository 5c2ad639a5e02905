#![doc = include_str!("../README.md")]

mod arithmetic;
mod dialect;
mod nearest;

pub use arithmetic::{
    Argument, Expression, Kind, NESTING, Operator, Place, Sign, SyntaxError, is_bare_name, quoted_name,
};
pub use dialect::{Dialect, shell_word};
pub use nearest::nearest;
