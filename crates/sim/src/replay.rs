//! One replication, written out to be checked elsewhere.

use collinear_core::faer::Mat;
use collinear_core::spectral::{Pack, Real};

use crate::evaluate::Evaluator;
use crate::model::Model;
use crate::study::limits;
use crate::{Cell, Error, Measure, Quantity, Study, StudyError};

/// One replication's data, and what each estimator made of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The predictors.
    pub x: Mat<f64>,
    /// Their names.
    pub names: Vec<String>,
    /// The response.
    pub y: Vec<f64>,
    /// The true slopes. The true intercept is 0.
    pub beta: Vec<f64>,
    /// One for each estimator.
    pub fits: Vec<ReplayedFit>,
}

/// One estimator in one replication, as the study computed it. Undefined values are NaN.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplayedFit {
    /// The intercept.
    pub intercept: f64,
    /// The slopes.
    pub slopes: Vec<f64>,
    /// Each quantity that applies to the estimator.
    pub scores: Vec<(Quantity, f64)>,
}

impl Study {
    /// Draws one replication of one of [`cells`](Self::cells) again. They count from 0.
    pub fn replay(&self, cell: &Cell, replication: u64) -> Result<Replay, Error> {
        if let Some(message) = limits::too_large(cell, true) {
            return Err(StudyError { message, line: None }.into());
        }
        let mut study = self.clone();
        study.measures = Quantity::ALL.map(Measure::Mean).into();
        let (model, lane) = (Model::new(&study, cell)?, replication as usize % Pack::LANES);
        let mut evaluator = Evaluator::new(&study, &model, model.streams);
        evaluator.evaluate(replication / Pack::LANES as u64);

        let (x, y) = evaluator.sampler.data(lane);
        let outcomes = evaluator.outcomes.iter().zip(evaluator.errors.chunks_exact(cell.p));
        let fits = study.estimators.iter().zip(outcomes).map(|(estimator, (outcome, errors))| {
            let slopes: Vec<f64> =
                errors.iter().zip(&model.beta).map(|(error, beta)| error.0[lane] + beta).collect();
            let explained: f64 = x.col_iter().zip(&slopes).map(|(column, slope)| column.sum() * slope).sum();
            let applicable =
                Quantity::ALL.into_iter().filter(|&quantity| estimator.has(Measure::Mean(quantity)));
            let scores = applicable.map(|quantity| (quantity, outcome.score(quantity).0[lane])).collect();
            ReplayedFit { intercept: (y.iter().sum::<f64>() - explained) / cell.n as f64, slopes, scores }
        });
        let numbered = || (1..=cell.p).map(|j| format!("x{j}")).collect();
        let (fits, names) = (fits.collect(), cell.data().map_or_else(numbered, |data| data.names.clone()));
        Ok(Replay { x, names, y, beta: model.beta.clone(), fits })
    }
}
