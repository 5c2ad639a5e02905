//! A sparse fit, with its residual sum and degrees of freedom.

use faer::Mat;

use super::tuning::choose;
use super::whole::Whole;
use crate::error::Error;
use crate::lasso::{self, Gram, Penalties};
use crate::numeric::linalg::product;
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::numeric::vectors::dot;
use crate::problem::Problem;
use crate::setting::Net;
use crate::solver::{Route, Solution, least_squares};

/// Tunes and solves. The solution's parameter is the penalty.
pub(crate) fn solve(problem: &Problem<'_>, net: Net) -> Result<Solution, Error> {
    let (data, scales) = (&problem.data, &problem.data.scales);
    let (penalty, l1_ratio, whole) = choose(problem, net)?;
    if penalty == 0.0 && !scales.is_wide() {
        return Ok(Solution { l1_ratio, ..least_squares(data, problem.response)? });
    }
    let penalties = whole.units.for_solver(Penalties::mixed(penalty, l1_ratio));
    let solved = lasso::solve(&whole, penalties)?;
    let active: Vec<usize> = (0..solved.len()).filter(|&j| solved[j] != 0.0).collect();
    let slopes: Vec<f64> = solved.iter().map(|&b| whole.units.slope(b)).collect();

    // At the optimum, b'Gb = b'c − l1·‖b‖₁ − l2·‖b‖².
    let explained = |&j: &usize| {
        solved[j] * (whole.response[j] + penalties.l2 * solved[j]) + penalties.l1 * solved[j].abs()
    };
    let tss = scales.tss(problem.response);
    let rss = match (tss - scales.total_weight * active.iter().map(explained).sum::<f64>(), data.z()) {
        (rss, Ok(z)) if rss < 1e-4 * tss => {
            let residuals = z.residuals(problem.response, &slopes);
            dot(&residuals, &residuals)
        }
        (rss, _) => rss.max(0.0),
    };
    let (df, used) = degrees_of_freedom(&whole, &active, penalties.l2);
    let df = (df, (scales.total_df() as f64 - used).max(0.0));
    Ok(Solution { l1_ratio, ..Solution::new(Route::Homotopy, slopes, penalty, rss, df) })
}

/// Σf and Σ(2f − f²) of ridge on the active columns (Zou, Hastie and Tibshirani 2007).
fn degrees_of_freedom(whole: &Whole, active: &[usize], l2: f64) -> (f64, f64) {
    let count = active.len() as f64;
    if l2 == 0.0 {
        return (count, count);
    }
    let mut matrix = match whole.wide().filter(|z| z.rows() < active.len()) {
        Some(z) => {
            let mut values = Vec::new();
            active.iter().for_each(|&j| z.append(j, &mut values));
            let columns = faer::MatRef::from_column_major_slice(&values, z.rows(), active.len());
            product(columns, columns.transpose())
        }
        None => {
            let mut matrix = Mat::zeros(active.len(), active.len());
            (0..active.len()).for_each(|k| whole.column(active[k], active, matrix.col_as_slice_mut(k)));
            matrix
        }
    };
    // The eigenvalues of l2·(G + l2·I)⁻¹ are 1 − f.
    let side = matrix.nrows();
    (0..side).for_each(|j| matrix[(j, j)] += l2);
    let Some(root) = cholesky(matrix.as_mut()) else { return (side as f64, side as f64) };
    let mut complement = Mat::<f64>::identity(side, side) * l2;
    solve_cholesky(root, complement.as_mut());
    (side as f64 - complement.diagonal().column_vector().sum(), side as f64 - complement.squared_norm_l2())
}

/// The factors of the ridge fit that has `df` degrees of freedom. They stand in for a sparse fit's in
/// the share of a prediction interval that grows with a row's distance from the others.
pub(crate) fn ridge_like_factors(eigenvalues: &[f64], df: f64) -> Vec<f64> {
    let largest = eigenvalues.first().copied().unwrap_or(1.0);
    let factors = |k: f64| eigenvalues.iter().map(move |lambda| lambda / (lambda + k * largest));
    let (mut low, mut high) = (1e-40_f64, 1e20_f64);
    for _ in 0..40 {
        let middle = (low * high).sqrt();
        if factors(middle).sum::<f64>() > df { low = middle } else { high = middle }
    }
    factors(high).collect()
}
