//! From rows or moments to slopes on Z, at a given tuning.

mod decomposition;
mod equation;
mod factor;
mod gram;
pub(crate) mod krylov;
mod leading;
mod reduction;
mod routes;
mod solution;

pub(crate) use decomposition::Decomposition;
pub(crate) use factor::Factor;
pub(crate) use reduction::{Purpose, Reduction};
pub(crate) use routes::{intercept_alone, least_squares, quick_solution};
pub use solution::Route;
pub(crate) use solution::Solution;
