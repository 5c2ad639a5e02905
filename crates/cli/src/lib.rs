//! Diagnose, fit, compare and simulate linear regression with collinear predictors.
