//! Least squares, ridge, PCR, PLS and collinearity diagnostics that keep their digits.
