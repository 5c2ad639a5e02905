//! A regression reduced to its [`Spectrum`], which is all that a filter estimator sees.
//!
//! To fit a data set, use [`Regression`](crate::Regression) instead.

// The hidden items are generic over one value or a pack of lanes, so that one fit and a batch of a
// simulation's replications run the same code. An undefined value is NaN in its lane.

mod components;
mod criteria;
mod filter;
mod lanes;
mod leave_one_out;
mod rules;
mod search;
mod spectrum;
mod validator;

pub(crate) use components::{
    FIRST_LOOK, Principal, Stepwise, curve_up_to, cv_curve, fewest_near_minimum, has_settled,
};
pub(crate) use criteria::criterion_at;
pub use spectrum::Spectrum;
#[doc(hidden)]
pub use {
    criteria::{Criterion, Trial, score, search},
    filter::Filter,
    lanes::{Pack, Real, dot, vectorized},
    leave_one_out::LeaveOneOut,
    rules::{RidgeRule, geometric_mean, median},
    search::minimise,
    validator::{Candidates, HeldOut, Holdout, Validator},
};
