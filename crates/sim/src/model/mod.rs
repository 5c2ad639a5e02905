//! A cell's population: the predictors' distribution, β and the errors.

mod beta;
mod covariance;
mod exact;
mod fixed;
mod noise;
mod population;

pub(crate) use covariance::Covariance;
pub(crate) use exact::Risk;
pub(crate) use fixed::{Basis, FixedDesign};
pub(crate) use noise::Noise;
pub(crate) use population::{Model, Population};
