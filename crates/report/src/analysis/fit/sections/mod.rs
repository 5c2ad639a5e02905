//! The parts of a fit's summary that only some fits have. Each gives text, figures and JSON.

mod components;
mod robust;
mod sparse;
mod terms;
mod validated;

pub use components::Components;
pub use robust::Robust;
pub use sparse::Sparse;
pub use terms::{term_tests, term_tests_json};
pub use validated::{Validated, curve_json};
