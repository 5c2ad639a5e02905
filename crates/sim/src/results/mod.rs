//! What a finished study found.

mod findings;
mod note;
mod pooled;
mod summarise;

pub use note::Note;

pub use findings::{CellResults, Estimate, Events, Results, Standing};
pub(crate) use summarise::summarise;
