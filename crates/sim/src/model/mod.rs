//! A cell's population: the predictors' distribution, β and the errors.

mod beta;
mod covariance;
mod exact;
mod fixed;
mod noise;

pub(crate) use covariance::{Covariance, cholesky};
pub(crate) use exact::Risk;
pub(crate) use fixed::{Basis, FixedDesign};

use crate::draw::Streams;
use crate::{Cell, Error, Errors, Predictors, Study};

pub(crate) enum Population {
    Random(Covariance),
    Fixed(Box<FixedDesign>),
}

pub(crate) struct Model {
    pub n: usize,
    pub sigma: f64,
    pub beta: Vec<f64>,
    pub errors: Errors,
    pub population: Population,
    pub streams: Streams,
}

impl Model {
    pub fn new(study: &Study, cell: &Cell) -> Result<Self, Error> {
        let (beta, population) = match &cell.predictors {
            Predictors::Random => {
                let covariance = Covariance::of(cell).rescaled(cell.rescale, cell.n);
                (beta::for_random(cell, &covariance)?, Population::Random(covariance))
            }
            _ => {
                let (beta, design) = FixedDesign::new(study, cell)?;
                (beta, Population::Fixed(Box::new(design)))
            }
        };
        let streams = Streams::new(study.seed, cell.digest());
        Ok(Self { n: cell.n, sigma: cell.sigma, beta, errors: cell.errors, population, streams })
    }

    /// The number of components in each replication.
    pub fn rank(&self) -> usize {
        match &self.population {
            Population::Random(_) => self.beta.len().min(self.n - 1),
            Population::Fixed(design) => design.signal.len(),
        }
    }
}
