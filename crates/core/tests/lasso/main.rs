//! The lasso and the elastic net against their optimality conditions, brute force and published values.

mod conditions;
mod tuning;

use collinear_core::faer::Mat;
use collinear_core::lasso::{Columns, Penalties, Stored};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn normals(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    move || rng.sample(StandardNormal)
}

fn equicorrelated(seed: u64, n: usize, p: usize, correlation: f64) -> Mat<f64> {
    let mut normal = normals(seed);
    let shared: Vec<f64> = (0..n).map(|_| normal()).collect();
    Mat::from_fn(n, p, |i, _| correlation.sqrt() * shared[i] + (1.0 - correlation).sqrt() * normal())
}

fn response(seed: u64, x: &Mat<f64>, noise: f64) -> Vec<f64> {
    let (mut normal, p) = (normals(seed + 1000), x.ncols());
    (0..x.nrows()).map(|i| 2.0 * x[(i, 0)] - x[(i, p - 1)] + x[(i, p / 2)] + noise * normal()).collect()
}

fn flat(matrix: &Mat<f64>) -> Vec<f64> {
    (0..matrix.ncols()).flat_map(|j| matrix.col_as_slice(j)).copied().collect()
}

/// Standardised rows, divided by √n, with their cross-products.
struct Data {
    z: Mat<f64>,
    y: Mat<f64>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    mean: f64,
    values: Vec<f64>,
    matrix: Vec<f64>,
    response: Vec<f64>,
}

impl Data {
    fn new(x: &Mat<f64>, y: &[f64]) -> Self {
        let ((n, p), root) = (x.shape(), (y.len() as f64).sqrt());
        let means: Vec<f64> = (0..p).map(|j| x.col(j).sum() / n as f64).collect();
        let centred = Mat::from_fn(n, p, |i, j| x[(i, j)] - means[j]);
        let deviations: Vec<f64> = (0..p).map(|j| (centred.col(j).norm_l2() / root).max(1e-300)).collect();
        let z = Mat::from_fn(n, p, |i, j| centred[(i, j)] / deviations[j] / root);
        let mean = y.iter().sum::<f64>() / n as f64;
        let y = Mat::from_fn(n, 1, |i, _| (y[i] - mean) / root);
        let (matrix, response) = (flat(&(z.transpose() * &z)), flat(&(z.transpose() * &y)));
        Self { values: flat(&z), z, y, means, deviations, mean, matrix, response }
    }

    fn stored(&self) -> Stored<'_> {
        Stored { matrix: &self.matrix, response: &self.response }
    }

    fn columns(&self) -> Columns<'_> {
        Columns { values: &self.values, response: &self.response }
    }

    /// The worst breach of the optimality conditions, from the rows.
    fn breach(&self, slopes: &[f64], Penalties { l1, l2 }: Penalties) -> f64 {
        let gradient =
            self.z.transpose() * (&self.y - &self.z * Mat::from_fn(slopes.len(), 1, |j, _| slopes[j]));
        let breach = |(j, &b): (usize, &f64)| match b == 0.0 {
            true => gradient[(j, 0)].abs() - l1,
            false => (gradient[(j, 0)] - l2 * b - l1 * b.signum()).abs(),
        };
        assert!(slopes.iter().all(|b| b.is_finite()));
        slopes.iter().enumerate().map(breach).fold(0.0, f64::max)
    }
}
