//! Seeded Monte Carlo studies of shrinkage estimators.
