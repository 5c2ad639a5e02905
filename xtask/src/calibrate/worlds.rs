//! Populations whose rows are not independent, and some whose rows only look as if they might not be.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// New rows for each training set, where they are not its next periods.
const NEW_ROWS: usize = 200;

/// How a population's rows hang together.
#[derive(Clone, Copy)]
pub enum World {
    /// Each sample is measured several times, with this much noise in its predictors.
    Replicates { samples: usize, copies: usize, noise: f64, has_label: bool },
    /// Predictors and errors that each carry this share of their last value; 1 is a random walk.
    Series { periods: usize, predictors_carry: f64, errors_carry: f64 },
    /// Half of the variance of the predictors and of the errors belongs to the unit.
    Panel { units: usize, periods: usize },
    /// The errors' standard deviation is proportional to the mean response, or to exp(x₁/2).
    Uneven { rows: usize, follows_mean: bool },
    /// With a date column, a category and a rounded response.
    Independent { rows: usize },
}

#[derive(Clone, Copy)]
pub struct Population {
    pub name: &'static str,
    pub world: World,
    pub predictors: usize,
    /// The size of the slopes; the errors have a standard deviation near 1.
    pub signal: f64,
}

#[derive(Clone)]
pub struct Row {
    pub x: Vec<f64>,
    pub y: f64,
    pub label: usize,
    pub period: usize,
}

/// Rows to fit, in no order, and new samples or later periods to judge that fit on.
pub struct Draw {
    pub training: Vec<Row>,
    pub new: Vec<Row>,
    pub beta: Vec<f64>,
}

struct Generator {
    rng: ChaCha8Rng,
    beta: Vec<f64>,
}

impl Generator {
    fn normal(&mut self) -> f64 {
        self.rng.sample(StandardNormal)
    }

    /// Predictors of variance 1, each correlated 0.9 with the next, and then an error.
    fn shocks(&mut self) -> Vec<f64> {
        let mut shocks = vec![self.normal()];
        for j in 1..self.beta.len() {
            shocks.push(0.9 * shocks[j - 1] + 0.19f64.sqrt() * self.normal());
        }
        shocks.push(self.normal());
        shocks
    }

    /// From predictors followed by an error.
    fn row(&self, values: &[f64], label: usize, period: usize) -> Row {
        let (x, error) = values.split_at(self.beta.len());
        Row {
            x: x.to_vec(),
            y: x.iter().zip(&self.beta).map(|(x, beta)| x * beta).sum::<f64>() + error[0],
            label,
            period,
        }
    }

    fn rows(&mut self, count: usize, alter: impl Fn(&mut Row, f64)) -> Vec<Row> {
        let one = |i: usize| {
            let shocks = self.shocks();
            let mut row = self.row(&shocks, i, i);
            alter(&mut row, shocks[shocks.len() - 1]);
            row
        };
        (0..count).map(one).collect()
    }

    fn panel(&mut self, units: std::ops::Range<usize>, periods: usize) -> Vec<Row> {
        let mut rows = Vec::new();
        for unit in units {
            let own = self.shocks();
            for period in 0..periods {
                let values: Vec<f64> =
                    self.shocks().iter().zip(&own).map(|(a, b)| (a + b) / 2f64.sqrt()).collect();
                rows.push(self.row(&values, unit, period));
            }
        }
        rows
    }
}

impl Population {
    pub fn draw(&self, seed: u64) -> Draw {
        let p = self.predictors;
        let beta: Vec<f64> = (0..p).map(|j| self.signal * (1.0 + (j % 3) as f64) / p as f64).collect();
        let mut generator = Generator { rng: ChaCha8Rng::seed_from_u64(seed), beta: beta.clone() };
        let (mut training, new) = match self.world {
            World::Replicates { samples, copies, noise, .. } => {
                let mut all = generator.rows(samples + NEW_ROWS, |_, _| ());
                let mut new = all.split_off(samples);
                let mut training: Vec<Row> = all.iter().flat_map(|row| vec![row.clone(); copies]).collect();
                training
                    .iter_mut()
                    .chain(&mut new)
                    .flat_map(|row| &mut row.x)
                    .for_each(|x| *x += noise * generator.normal());
                (training, new)
            }
            World::Series { periods, predictors_carry, errors_carry } => {
                let (mut state, mut rows) = (generator.shocks(), Vec::new());
                for period in 0..periods + periods / 10 {
                    for (j, (value, shock)) in state.iter_mut().zip(generator.shocks()).enumerate() {
                        let carry = if j < p { predictors_carry } else { errors_carry };
                        *value = carry * *value
                            + shock * if carry < 1.0 { (1.0 - carry * carry).sqrt() } else { 0.3 };
                    }
                    rows.push(generator.row(&state, 0, period));
                }
                let new = rows.split_off(periods);
                (rows, new)
            }
            World::Panel { units, periods: periods @ ..10 } => {
                (generator.panel(0..units, periods), generator.panel(units..units + NEW_ROWS, 1))
            }
            World::Panel { units, periods } => generator
                .panel(0..units, periods + periods / 10)
                .into_iter()
                .partition(|row| row.period < periods),
            World::Uneven { rows, follows_mean } => {
                let mut all = generator.rows(rows + NEW_ROWS, |row, error| {
                    let mean = row.y - error + 12.0;
                    row.y =
                        mean + error * if follows_mean { mean.abs() / 6.0 } else { (row.x[0] / 2.0).exp() };
                });
                let new = all.split_off(rows);
                (all, new)
            }
            World::Independent { rows } => {
                let mut all = generator.rows(rows + NEW_ROWS, |row, _| row.y = (2.0 * row.y).round() / 2.0);
                all.iter_mut().for_each(|row| row.label = generator.rng.random_range(0..4));
                let new = all.split_off(rows);
                (all, new)
            }
        };
        training.shuffle(&mut generator.rng);
        Draw { training, new, beta }
    }
}
