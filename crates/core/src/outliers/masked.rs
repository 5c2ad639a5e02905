//! A second start for the search, where a cluster of bad rows has pulled the fit right up to itself.
//!
//! None of those rows then has a large residual, even when it is left out alone. An MM-estimate starts
//! from many small subsets of the rows, and so can find the fit that the majority follow.

use faer::MatRef;

use crate::robust::{Effort, Loss, Problem, Robust};

/// The subsets cost far more than the rest of the search, so only small tables get them.
const MOST_CELLS: usize = 1000;
const MOST_PREDICTORS: usize = 10;
/// With fewer rows for each coefficient, some majority lies near a plane by chance.
const ROWS_PER_COEFFICIENT: usize = 3;

/// For each row, whether it is among several that a robust fit rejects. `None` if there are not several.
pub(super) fn rejected(x: MatRef<'_, f64>, y: &[f64], weights: Option<&[f64]>) -> Option<Vec<bool>> {
    let (rows, p) = x.shape();
    if p > MOST_PREDICTORS || rows < ROWS_PER_COEFFICIENT * (p + 1) || rows * (p + 1) > MOST_CELLS {
        return None;
    }
    let (mut problem, mut robust) = (Problem::new(x, y), Robust::default());
    (problem.weights, problem.effort) = (weights, Effort::Glance);
    let estimate = robust.fit(Loss::Mm, &problem).ok().filter(|estimate| estimate.scale > 0.0)?;
    let rejected: Vec<bool> = estimate.weights.iter().map(|&weight| weight == 0.0).collect();
    (2..=rows / 4).contains(&rejected.iter().filter(|&&it| it).count()).then_some(rejected)
}
