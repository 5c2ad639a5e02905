//! The steps of a robust fit, and what it gives.

use super::basis::Basis;
use super::loss::Loss;
use super::problem::Problem;
use super::reweight::{Reweighting, SETTLED, Stage};
use super::start::Start;
use crate::error::Failure;

const MAX_STEPS: usize = 2000;
/// A fit that is exact in most rows passes through those within this many times the floor of the scale.
const EXACT: f64 = 1e3;

/// A robust fit. Each vector has an entry for every row given, with 0 as the weight of one left out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The intercept, or 0 without one.
    pub intercept: f64,
    /// The slopes. That of a column which depends on earlier ones is 0.
    pub slopes: Vec<f64>,
    /// The robustness weights ψ(u)/u, from 0 to 1, where u is a residual in units of the scale.
    pub weights: Vec<f64>,
    /// The scale s of the residuals in a row of weight 1. It is 0 when most rows are fitted exactly.
    pub scale: f64,
    /// s²·Σψ²/(n − rank)/(mean ψ′)², which stands in for σ² in a tuning rule (Silvapulle 1991).
    pub variance: f64,
    /// Huber's factor for standard errors in small samples: 1 + rank/n · var ψ′/(mean ψ′)².
    pub correction: f64,
    /// The fitted values plus s·ψ/mean ψ′. Least squares on these gives the same coefficients, with
    /// `variance` as its s², so any filter on them is that filter on the robust fit.
    pub pseudo_response: Vec<f64>,
    /// s·ψ/mean ψ′ itself.
    pub(crate) pseudo_residuals: Vec<f64>,
    /// The rows of robustness weight 0 that are also far out among the predictors.
    pub(crate) remote: Vec<usize>,
    /// Whether the reweighting settled.
    pub converged: bool,
}

/// Makes robust fits, and reuses its memory from one to the next.
#[derive(Clone, Debug, Default)]
pub struct Robust {
    basis: Basis,
    start: Start,
    fit: Reweighting,
    estimate: Estimate,
}

impl Robust {
    /// Fits the rows. The result does not depend on the number of threads, and on the order of the rows
    /// only by rounding.
    pub fn fit(&mut self, loss: Loss, problem: &Problem<'_>) -> Result<&Estimate, Failure> {
        let Self { basis, start, fit, estimate } = self;
        basis.build(problem, loss, &mut fit.normal)?;
        let started = match loss {
            Loss::Huber => {
                fit.begin_with(&basis.sample, &basis.trust);
                true
            }
            Loss::Mm => start.find(problem, basis, fit),
        };
        estimate.converged =
            fit.iterate(&basis.sample, stage(loss), MAX_STEPS, problem.effort.tolerance(SETTLED)) && started;
        if fit.is_exact(&basis.sample) {
            // Where most responses are equal, the slopes would decay towards 0 and never reach it.
            let dust = EXACT * basis.sample.floor * (basis.rows.len() as f64).sqrt();
            if fit.coefficients.iter().all(|b| b.abs() <= dust) {
                fit.coefficients.fill(0.0);
                fit.begin(&basis.sample);
            }
        }
        estimate.intercept = basis.in_data_units(&fit.coefficients, problem.intercept, &mut estimate.slopes);
        self.summarise(loss, problem)
    }

    /// As [`fit`](Self::fit), with the last steps taken by a more exact solver. `solve` gets each row's
    /// whole weight, writes the residuals of weighted least squares, and returns its intercept and slopes.
    pub fn fit_with<E: From<Failure>>(
        &mut self,
        loss: Loss,
        problem: &Problem<'_>,
        mut solve: impl FnMut(&[f64], &mut [f64]) -> Result<(f64, Vec<f64>), E>,
    ) -> Result<&Estimate, E> {
        self.fit(loss, problem)?;
        let mut residuals = vec![0.0; problem.y.len()];
        // A fit that is exact in most rows may rest on too few for the solver.
        for _ in 0..if self.estimate.scale > 0.0 { 3 } else { 0 } {
            let Self { basis, fit, estimate, .. } = self;
            let weights: Vec<f64> =
                estimate.weights.iter().zip(0..).map(|(w, row)| w * problem.weight(row)).collect();
            (estimate.intercept, estimate.slopes) = solve(&weights, &mut residuals)?;
            let mut moved: f64 = 0.0;
            for (i, &row) in basis.rows.iter().enumerate() {
                let residual = residuals[row] / basis.response.spread * basis.roots[i];
                moved = moved.max(estimate.weights[row] * (residual - fit.residuals[i]).abs());
                fit.residuals[i] = residual;
            }
            fit.rescale(&basis.sample, stage(loss));
            let settled = moved <= 10.0 * SETTLED * fit.scale + basis.sample.floor;
            self.summarise(loss, problem)?;
            if settled {
                break;
            }
        }
        Ok(&self.estimate)
    }

    fn summarise(&mut self, loss: Loss, problem: &Problem<'_>) -> Result<&Estimate, Failure> {
        let Self { basis, fit, estimate, .. } = self;
        let (sample, rows) = (&basis.sample, basis.rows.len() as f64);
        let exact = fit.is_exact(sample);
        fit.reweigh(stage(loss));
        let curvatures = fit.residuals.iter().map(|e| loss.curvature(loss.weight(e / fit.scale)));
        let mean = curvatures.clone().sum::<f64>() / rows;
        let spread = curvatures.map(|curvature| (curvature - mean).powi(2)).sum::<f64>() / (rows - 1.0);
        estimate.correction = 1.0 + sample.width as f64 / rows * spread / (mean * mean);

        estimate.weights.clear();
        estimate.weights.resize(problem.y.len(), 0.0);
        estimate.pseudo_response.clear();
        estimate.pseudo_response.extend(problem.y);
        estimate.pseudo_residuals.clear();
        estimate.pseudo_residuals.resize(problem.y.len(), 0.0);
        let mut squares = 0.0;
        for (i, &row) in basis.rows.iter().enumerate() {
            let residual = fit.residuals[i];
            let weight =
                if exact { f64::from(residual.abs() <= EXACT * sample.floor) } else { fit.weights[i] };
            let tamed = if exact { 0.0 } else { weight * residual / mean };
            let in_data_units = basis.response.spread / basis.roots[i];
            // Subtracting a wild residual from its response would leave only rounding.
            let fitted = match weight > 0.5 {
                true if exact => problem.y[row],
                true => problem.y[row] - residual * in_data_units,
                false => {
                    estimate.intercept
                        + problem.x.row(row).iter().zip(&estimate.slopes).map(|(x, b)| x * b).sum::<f64>()
                }
            };
            (estimate.weights[row], estimate.pseudo_response[row]) = (weight, fitted + tamed * in_data_units);
            estimate.pseudo_residuals[row] = tamed * in_data_units;
            squares += tamed * tamed;
        }
        // The squared lengths of the basis's rows are leverages, with a mean of about rank/n.
        let is_far = |i: usize| sample.matrix().row(i).squared_norm_l2() > 10.0 * sample.width as f64 / rows;
        let remote =
            basis.rows.iter().zip(0..).filter(|&(&row, i)| estimate.weights[row] == 0.0 && is_far(i));
        estimate.remote.clear();
        estimate.remote.extend(remote.map(|(row, _)| row));
        let unit = basis.response.spread * basis.heaviest.sqrt();
        estimate.scale = if exact { 0.0 } else { fit.scale * unit };
        estimate.variance = squares / sample.df() * unit * unit;
        let finite =
            estimate.slopes.iter().chain([&estimate.intercept, &squares]).all(|value| value.is_finite());
        if finite { Ok(estimate) } else { Err(Failure::OutOfRange) }
    }
}

fn stage(loss: Loss) -> Stage {
    match loss {
        Loss::Huber => Stage::Huber,
        Loss::Mm => Stage::Mm,
    }
}
