//! Sixteen regressions decomposed: small ones at once, one per SIMD lane, and large ones in turn.
//!
//! A matrix is a row-major slice of packs whose last column is the response.

mod apart;
mod bidiagonal;
mod folds;
mod householder;
mod kernels;
mod lane;
mod large;
mod reduction;
mod scatter;
mod scores;
mod singular;

pub(crate) use apart::{Apart, Scratch, each_lane, in_lane, set_lane};
pub(crate) use folds::decompose_folds;
pub(crate) use householder::Reflector;
pub(crate) use kernels::{UNDEFINED, add_scaled, centre, fused_dot};
pub(crate) use reduction::Reduction;
pub(crate) use scatter::{Scatter, uncentre};
pub(crate) use scores::score_by;
