//! R's formula notation.

mod expression;
mod syntax;
mod terms;

pub use expression::Expression;
pub use syntax::{Formula, Node, Variable, parse_expression};
pub use terms::{Expansion, Term};
