//! The solvers against their defining equations, brute force and published values.

mod accuracy;
mod bad_input;
mod diagnostics;
mod equations;
mod hald;
mod invariance;
mod moments;
mod outliers;
mod prediction;
mod routes;
mod sandwich;
mod shapes;
mod sparse;
mod splits;
mod tuning;
mod weights;

use collinear_core::faer::Mat;
use collinear_core::{Components, Estimator, LiuD, RidgeRule};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn normals(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    move || rng.sample(StandardNormal)
}

/// Predictors with one shared factor plus `own` times their own noise, and a noisy response.
fn sample(seed: u64, n: usize, p: usize, own: f64) -> (Mat<f64>, Vec<f64>) {
    let mut normal = normals(seed);
    let shared: Vec<f64> = (0..n).map(|_| normal()).collect();
    let x = Mat::from_fn(n, p, |i, j| j as f64 % 3.0 + shared[i] + own * normal());
    let y = (0..n).map(|i| 1.0 + 2.0 * x[(i, 0)] - x[(i, p - 1)] + 0.5 * normal()).collect();
    (x, y)
}

/// Z, the centred y as a column, and the columns' lengths, computed plainly.
fn standardize(x: &Mat<f64>, y: &[f64]) -> (Mat<f64>, Mat<f64>, Vec<f64>) {
    let (n, p) = x.shape();
    let means: Vec<f64> = (0..p).map(|j| x.col(j).sum() / n as f64).collect();
    let centred = Mat::from_fn(n, p, |i, j| x[(i, j)] - means[j]);
    let lengths: Vec<f64> = (0..p).map(|j| centred.col(j).norm_l2()).collect();
    let mean = y.iter().sum::<f64>() / n as f64;
    (Mat::from_fn(n, p, |i, j| centred[(i, j)] / lengths[j]), Mat::from_fn(n, 1, |i, _| y[i] - mean), lengths)
}

fn pick_rows(x: &Mat<f64>, y: &[f64], rows: &[usize]) -> (Mat<f64>, Vec<f64>) {
    (Mat::from_fn(rows.len(), x.ncols(), |i, j| x[(rows[i], j)]), rows.iter().map(|&i| y[i]).collect())
}

/// Estimators that are defined on tall and on wide data.
const SHRINKERS: [Estimator; 12] = [
    Estimator::Ridge(collinear_core::Penalty::Fixed(0.05)),
    Estimator::Ridge(collinear_core::Penalty::Rule(RidgeRule::Gcv)),
    Estimator::Ridge(collinear_core::Penalty::Rule(RidgeRule::Loo)),
    Estimator::Ridge(collinear_core::Penalty::Rule(RidgeRule::Reml)),
    Estimator::Pcr(Components::Kaiser),
    Estimator::Pcr(Components::Variance(0.95)),
    Estimator::Pcr(Components::Cv),
    Estimator::Pls(Components::Count(1)),
    Estimator::Pls(Components::Cv1se),
    Estimator::Liu(LiuD::Gcv),
    Estimator::Liu(LiuD::Loo),
    Estimator::KibriaLukman(collinear_core::Penalty::Fixed(0.02)),
];

/// Equal to within `tolerance` of the largest expected value.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let size = expected.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
    assert_eq!(found.len(), expected.len());
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance * size, "entry {i} is {found}, not {expected}");
    }
}
