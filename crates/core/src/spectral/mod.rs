//! Estimators and tuning rules as functions of a [`Spectrum`].
//!
//! Everything here is generic over [`Real`], so the same code serves one fit (`f64`) and a
//! simulation's batch of replications ([`Pack`]). An undefined value is NaN in its lane.
//! To fit a data set, use [`Regression`](crate::Regression) instead.

mod components;
mod filter;
mod lanes;
pub(crate) mod rules;
mod search;
mod shrinkage;
mod spectrum;

pub use components::HeldOut;
pub(crate) use components::{Family, cv_curve};
pub use filter::{Filter, Rows};
pub use lanes::{Pack, Real, dot, vectorized};
pub use rules::{geometric_mean, median};
pub use search::minimise;
pub(crate) use search::scan;
pub(crate) use shrinkage::{Criterion, score};
pub use shrinkage::{Shrinkage, least_squares_row};
pub use spectrum::Spectrum;
