//! One replication, written out to be checked elsewhere.

use std::sync::Arc;

use collinear_core::faer::Mat;
use collinear_core::spectral::{Pack, Real, dot};

use crate::batch::in_lane;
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
    /// Draws one replication of one of [`cells`](Self::cells) again. They count from 0. With M
    /// matrices, replication r is on matrix r mod M.
    pub fn replay(&self, cell: &Cell, replication: u64) -> Result<Replay, Error> {
        if let Some(message) = limits::too_large(cell, true) {
            return Err(StudyError::new(message).into());
        }
        let mut study = self.clone();
        study.measures = Quantity::ALL.map(Measure::Mean).into();
        let matrices = u64::from(cell.matrices.unwrap_or(1));
        let (matrix, replication) =
            (cell.matrices.map(|_| (replication % matrices) as u32), replication / matrices);
        let (model, lane) = (Arc::new(Model::new(&study, cell, matrix)?), replication as usize % Pack::LANES);
        let (mut evaluator, mut rows) = (Evaluator::new(&study, &model, model.streams), Vec::new());
        evaluator.evaluate(replication / Pack::LANES as u64, &|_, _| {});
        evaluator.sampler.rows(&mut rows, &|_, _| {});

        let [rows, beta, means] =
            [&rows, evaluator.sampler.beta(), &evaluator.sampler.means()].map(|packs| in_lane(packs, lane));
        let x = Mat::from_fn(cell.n, cell.p, |i, j| rows[i * (cell.p + 1) + j]);
        let y = rows.chunks_exact(cell.p + 1).map(|row| row[cell.p]).collect();
        let outcomes = evaluator.outcomes.iter().zip(evaluator.errors.chunks_exact(cell.p));
        let fits = study.estimators.iter().zip(outcomes).map(|(estimator, (outcome, errors))| {
            let slopes: Vec<f64> =
                errors.iter().zip(&beta).map(|(error, beta)| error.0[lane] + beta).collect();
            let applicable =
                Quantity::ALL.into_iter().filter(|&quantity| estimator.has(Measure::Mean(quantity)));
            let scores = applicable.map(|quantity| (quantity, outcome.score(quantity).0[lane])).collect();
            ReplayedFit {
                intercept: means[cell.p] + outcome.shift.0[lane] - dot(&slopes, &means),
                slopes,
                scores,
            }
        });
        let numbered = || (1..=cell.p).map(|j| format!("x{j}")).collect();
        let (fits, names) = (fits.collect(), cell.data().map_or_else(numbered, |data| data.names.clone()));
        Ok(Replay { x, names, y, beta, fits })
    }
}
