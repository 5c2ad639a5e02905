//! Arithmetic that knows nothing of regression.

pub mod cholesky;
pub mod chunks;
pub mod distributions;
pub mod double;
pub mod linalg;
pub mod stored;
pub mod sums;
pub mod vectors;
