//! Sixteen small regressions decomposed at once, one per SIMD lane.
//!
//! A matrix is a row-major slice of packs whose last column is the response.

mod bidiagonal;
mod householder;
mod kernels;
mod lane;
mod large;
mod reduction;
mod scatter;

pub(crate) use householder::Reflector;
pub(crate) use kernels::{add_scaled, centre, fused_dot};
pub(crate) use reduction::Reduction;
pub(crate) use scatter::{Scatter, uncentre};
