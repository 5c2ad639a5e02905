//! A data file and an R-style formula, as a design matrix.
