//! All that a cell's replications are drawn from.

use std::sync::Arc;

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};

use super::{Covariance, FixedDesign, beta};
use crate::random::{Purpose, Streams};
use crate::{Beta, Cell, Error, Predictors, Study};

pub(crate) enum Population {
    Random(Arc<Covariance>),
    Fixed(Arc<FixedDesign>),
}

pub(crate) struct Model {
    pub cell: Cell,
    /// Zero where each replication draws its own.
    pub beta: Vec<f64>,
    pub population: Population,
    pub streams: Streams,
}

impl Model {
    /// `matrix` says which of a cell's several it is.
    pub fn new(study: &Study, cell: &Cell, matrix: Option<u32>) -> Result<Self, Error> {
        let (beta, population) = match &cell.predictors {
            Predictors::Random => {
                let covariance = Covariance::of(cell).rescaled(cell.rescale, cell.n);
                (beta::for_random(cell, &covariance)?, Population::Random(Arc::new(covariance)))
            }
            _ => {
                let (beta, design) = FixedDesign::new(study, cell, matrix)?;
                (beta, Population::Fixed(Arc::new(design)))
            }
        };
        let streams = Streams::new(study.seed, cell.digest()).of_matrix(matrix);
        Ok(Self { cell: cell.clone(), beta, population, streams })
    }

    /// The number of components in each replication.
    pub fn rank(&self) -> usize {
        match &self.population {
            Population::Random(_) => self.cell.p.min(self.cell.df()),
            Population::Fixed(design) => design.signal.len(),
        }
    }

    /// Writes a batch's β and returns true, if each replication has its own.
    #[inline(always)]
    pub fn redraw_beta(&self, streams: Streams, batch: u64, beta: &mut [Pack]) -> bool {
        let Beta::Random { slopes, sparse } = self.cell.beta else { return false };
        beta::draw(slopes, sparse, &mut streams.generator(Purpose::Beta, batch), beta);
        simd!({
            let variance = match &self.population {
                Population::Random(covariance) => covariance.variance_of(beta),
                Population::Fixed(design) => design.variance_of(beta),
            };
            let scale = beta::stated_size(&self.cell, beta, variance).unwrap_or(Pack::ONE);
            beta.iter_mut().for_each(|slope| *slope = *slope * scale);
        });
        true
    }
}
