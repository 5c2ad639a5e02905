//! Normal predictors with AR(1) correlation, and a linear response.

use collinear_core::faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// The slopes, from those that suit shrinkage to those that it harms.
#[derive(Clone, Copy)]
pub enum Slopes {
    Equal,
    Random,
    OnlyFirst,
    Alternating,
    /// The eigenvector of the smallest eigenvalue.
    Trailing,
}

#[derive(Clone, Copy)]
pub struct Population {
    pub correlation: f64,
    pub slopes: Slopes,
    pub r2: f64,
}

/// Rows from a population, with the truth behind them.
pub struct Draw {
    pub x: Mat<f64>,
    pub y: Vec<f64>,
    pub beta: Vec<f64>,
    pub noise_variance: f64,
}

impl Population {
    /// b'Σb.
    pub fn variance_of(&self, b: &[f64]) -> f64 {
        let (mut variance, mut carried) = (0.0, 0.0);
        for b in b {
            variance += b * (b + 2.0 * carried);
            carried = self.correlation * (carried + b);
        }
        variance
    }

    /// The eigenvectors of an AR(1) matrix are waves, and the weakest alternates with the one
    /// frequency w below π/p at which tan(p·w/2)·tan(w/2) = (1 + ρ)/(1 − ρ).
    fn weakest_direction(&self, p: usize) -> Vec<f64> {
        let (mut low, mut high) = (0.0, std::f64::consts::PI / p as f64);
        for _ in 0..60 {
            let w = (low + high) / 2.0;
            let is_low = (p as f64 * w / 2.0).tan() * (w / 2.0).tan()
                < (1.0 + self.correlation) / (1.0 - self.correlation);
            *(if is_low { &mut low } else { &mut high }) = w;
        }
        (0..p).map(|j| [1.0, -1.0][j % 2] * (low * (j as f64 - (p - 1) as f64 / 2.0)).cos()).collect()
    }

    pub fn draw(&self, n: usize, p: usize, seed: u64) -> Draw {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let weakest =
            if matches!(self.slopes, Slopes::Trailing) { self.weakest_direction(p) } else { Vec::new() };
        let slope = |j: usize| match self.slopes {
            Slopes::Equal => 1.0,
            Slopes::Random => normal(),
            Slopes::OnlyFirst => f64::from(j == 0),
            Slopes::Alternating => [1.0, -1.0][j % 2],
            Slopes::Trailing => weakest[j],
        };
        let beta: Vec<f64> = (0..p).map(slope).collect();
        let noise_variance = self.variance_of(&beta) * (1.0 - self.r2) / self.r2;
        let (mut x, mut y) = (Mat::zeros(n, p), vec![0.0; n]);
        for i in 0..n {
            let mut value = normal();
            y[i] = noise_variance.sqrt() * normal();
            for j in 0..p {
                x[(i, j)] = value;
                y[i] += beta[j] * value;
                value = self.correlation * value + (1.0 - self.correlation.powi(2)).sqrt() * normal();
            }
        }
        Draw { x, y, beta, noise_variance }
    }
}
