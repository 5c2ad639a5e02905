//! Arithmetic that knows nothing of regression.

pub mod cache;
pub mod cholesky;
pub mod chunks;
pub mod distributions;
pub mod double;
pub mod kernel;
pub mod lanczos;
pub mod linalg;
pub mod stored;
pub mod sums;
pub mod symmetric;
pub mod tiled;
pub mod vectors;
