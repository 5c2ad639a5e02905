//! Iteratively reweighted least squares.

use super::basis::Sample;
use super::loss::{Loss, S_SHARE, median_scale, s_scale};
use super::normal::Normal;
use crate::numeric::vectors::dot;
use crate::simd;

/// Residuals have settled when none moves by more than this share of the scale.
pub(super) const SETTLED: f64 = 1e-10;

/// What is being minimised.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Huber,
    /// The scale itself.
    S,
    /// The bisquare loss at a fixed scale.
    Mm,
}

/// A fit in progress.
#[derive(Clone, Debug, Default)]
pub(super) struct Reweighting {
    pub coefficients: Vec<f64>,
    pub residuals: Vec<f64>,
    pub scale: f64,
    pub weights: Vec<f64>,
    pub normal: Normal,
    /// The weights in `normal`.
    factored: Vec<f64>,
    step: Vec<f64>,
    scratch: Vec<f64>,
}

impl Reweighting {
    /// Starts from `self.coefficients`, on any sample.
    pub fn begin(&mut self, sample: &Sample) {
        sample.residuals(&self.coefficients, &mut self.residuals);
        self.factored.clear();
    }

    /// Starts from least squares with these weights.
    pub fn begin_with(&mut self, sample: &Sample, weights: &[f64]) {
        self.coefficients.clear();
        self.coefficients.resize(sample.width, 0.0);
        self.begin(sample);
        self.weights.clear();
        self.weights.extend(weights);
        self.solve(sample);
    }

    pub fn median_scale(&mut self, sample: &Sample) -> f64 {
        median_scale(&self.residuals, &mut self.scratch).max(sample.floor)
    }

    /// Whether most rows are fitted to within rounding.
    pub fn is_exact(&self, sample: &Sample) -> bool {
        self.scale <= 4.0 * sample.floor
    }

    /// Brings the scale up to date with the residuals.
    pub fn rescale(&mut self, sample: &Sample, stage: Stage) {
        match stage {
            Stage::Huber => self.scale = self.median_scale(sample),
            Stage::S => self.scale = s_scale(&self.residuals, sample.df(), self.scale, sample.floor),
            Stage::Mm => {}
        }
    }

    pub fn reweigh(&mut self, stage: Stage) {
        let per_unit = if stage == Stage::S { S_SHARE * self.scale } else { self.scale }.recip();
        self.weights.resize(self.residuals.len(), 0.0);
        let pairs = self.weights.iter_mut().zip(&self.residuals);
        simd!(match stage {
            Stage::Huber => pairs.for_each(|(weight, e)| *weight = Loss::Huber.weight(e * per_unit)),
            Stage::S | Stage::Mm => pairs.for_each(|(weight, e)| *weight = Loss::Mm.weight(e * per_unit)),
        });
    }

    /// Takes up to `steps` steps, and tells whether the residuals settled to `tolerance`.
    pub fn iterate(&mut self, sample: &Sample, stage: Stage, steps: usize, tolerance: f64) -> bool {
        self.rescale(sample, stage);
        (0..steps).any(|_| {
            self.reweigh(stage);
            let moved = self.solve(sample);
            self.rescale(sample, stage);
            moved <= tolerance * self.scale + sample.floor / 16.0
        })
    }

    /// Moves to the weighted fit, and returns the largest weighted change in a residual. It solves for
    /// the step, so a factor for similar weights leads to the same end, and rounding is corrected.
    pub fn solve(&mut self, sample: &Sample) -> f64 {
        let similar = |(new, old): (&f64, &f64)| (new - old).abs() <= 0.2 * old;
        if self.factored.is_empty() || !self.weights.iter().zip(&self.factored).all(similar) {
            self.normal.factor(sample.matrix(), &self.weights);
            self.factored.clone_from(&self.weights);
        }
        self.scratch.clear();
        self.scratch.extend(self.weights.iter().zip(&self.residuals).map(|(weight, e)| weight * e));
        self.step.clear();
        self.step.extend(sample.columns().map(|column| dot(column, &self.scratch)));
        self.normal.solve(&mut self.step);
        self.coefficients.iter_mut().zip(&self.step).for_each(|(b, step)| *b += step);
        std::mem::swap(&mut self.residuals, &mut self.scratch);
        sample.residuals(&self.coefficients, &mut self.residuals);
        let changes = self.residuals.iter().zip(&self.scratch).zip(&self.weights).zip(&sample.y);
        // A wild row that is fitted has a residual that is only as exact as its response.
        let change = |(((new, old), weight), y): (((&f64, &f64), &f64), &f64)| {
            weight * ((new - old).abs() - 16.0 * f64::EPSILON * y.abs())
        };
        changes.map(change).fold(0.0, |most, change| if change > most { change } else { most })
    }
}
