//! R's formula notation.

mod calculation;
mod syntax;
mod terms;
mod variable;

pub use calculation::{Calculation, Previous, earlier};
pub use syntax::{Formula, Node};
pub use terms::{Expansion, Term};
pub use variable::Variable;
