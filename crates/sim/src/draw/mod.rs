//! Drawing a cell's replications, sixteen at a time.

mod fixed;
mod orientation;
mod random;
mod sampler;
mod source;

pub(crate) use sampler::{Miss, Sampler};

use std::sync::Arc;

use crate::model::{Model, Population};
use crate::random::Streams;

pub(crate) fn sampler(model: &Arc<Model>, streams: Streams) -> Box<dyn Sampler> {
    match &model.population {
        Population::Random(covariance) => Box::new(random::RandomSampler::new(model, covariance, streams)),
        Population::Fixed(design) => Box::new(fixed::FixedSampler::new(model, design, streams)),
    }
}
