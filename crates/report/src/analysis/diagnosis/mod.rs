//! Whether there is a problem, which columns cause it, and what to run next.

mod tables;
mod verdict;
mod view;

pub use view::Diagnosis;
