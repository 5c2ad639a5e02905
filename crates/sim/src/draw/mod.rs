//! Drawing a cell's replications, sixteen at a time.

mod fixed;
mod random;
mod source;
mod streams;
mod uniform;
mod validation;
mod variates;

use collinear_core::faer::Mat;
use collinear_core::spectral::{HeldOut, Pack, Spectrum};

pub(crate) use streams::{Purpose, Streams};
pub(crate) use validation::{OnDemand, Workspace};
pub(crate) use variates::Generator;

use crate::model::{Model, Population};

/// One batch of replications, as the estimators and measures see it.
///
/// Only `draw` uses the replications' own stream, so what else is asked changes no number.
pub(crate) trait Sampler {
    /// Moves to this batch.
    fn draw(&mut self, batch: u64);

    fn spectrum(&self) -> &Spectrum<Pack>;

    /// For each filter in `factors`, writes b − β to `errors`, and to `excess` the expected squared
    /// error of predicting a new row's mean.
    fn fit(&self, factors: &[Pack], errors: &mut [Pack], excess: &mut [Pack]);

    /// The slopes of each component in turn.
    fn loadings(&self) -> Vec<Pack>;

    fn largest_vif(&self) -> Pack;

    /// Writes each row of U, followed by its centred response.
    fn rotate_rows(&self, rows: &mut Vec<Pack>);

    /// Writes the cross-validation folds. `rows` is scratch.
    fn hold_out(&self, folds: &mut Vec<HeldOut<Pack>>, rows: &mut Vec<Pack>);

    /// One replication's predictors and response.
    fn data(&self, lane: usize) -> (Mat<f64>, Vec<f64>);
}

pub(crate) fn sampler(model: &Model, streams: Streams) -> Box<dyn Sampler + '_> {
    match &model.population {
        Population::Random(covariance) => Box::new(random::RandomSampler::new(model, covariance, streams)),
        Population::Fixed(design) => Box::new(fixed::FixedSampler::new(model, design, streams)),
    }
}
