//! Arithmetic as R writes it, for model formulas and for the rules of a study.
//!
//! The parser knows no function and no variable: what a name means is up to its caller.

mod expression;
mod parse;
mod place;

pub use expression::{Argument, Expression, Kind, Operator, Sign, quoted_name};
pub use parse::deeper;
pub use place::{Place, SyntaxError};
