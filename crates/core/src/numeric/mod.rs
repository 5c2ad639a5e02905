//! Arithmetic that knows nothing of regression.

pub mod stored;
