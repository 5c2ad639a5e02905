//! From rows to a spectrum.
//!
//! Tall data: one pass sums the cross-products of the stored values in twice the working
//! precision, and a Cholesky factorisation in that precision gives a triangular factor that is
//! right to its last bit. Wide data: the same on the transpose, or a plain Gram matrix where the
//! measured conditioning allows.

mod cholesky;
mod columns;
mod decomposition;
mod double;
mod factor;
pub(crate) mod linalg;
mod panels;
mod passes;
mod products;
mod summary;
mod sums;
mod wide;

pub(crate) use cholesky::Cholesky;
pub(crate) use columns::{Column, Standardized, contiguous};
pub(crate) use decomposition::Decomposition;
pub(crate) use factor::Factor;
pub(crate) use passes::{dot, map_chunks, subtract_multiple};
pub(crate) use products::{CrossProducts, Gram};
