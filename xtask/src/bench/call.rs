//! One library call on simulated data, timed in a process of its own so that its memory shows.

use std::fmt;
use std::hint::black_box;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use collinear_core::faer::MatRef;
use collinear_core::{Components, Estimator, Method, Regression, RidgeRule};
use collinear_frame::{Model, ReadOptions, Table};
use cpu_time::ProcessTime;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::process::{self, Timing};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Work {
    Ols,
    Ridge,
    RidgeLoo,
    Pcr,
    Pls,
    TunedRidge,
    TunedPls,
    TunedLasso,
    LassoPath,
    Compare,
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// Equicorrelated predictors of unit variance, and their mean plus noise as the response.
#[derive(Clone, Copy, Args)]
pub struct Sample {
    pub rows: usize,
    pub columns: usize,
    /// The share of each predictor's variance that is its own
    pub own: f64,
    /// Store row after row
    #[arg(long)]
    pub by_rows: bool,
}

impl Sample {
    /// With a correlation of 0.9.
    pub const fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns, own: 0.1, by_rows: false }
    }

    /// The same in NumPy's layout.
    pub const fn by_rows(rows: usize, columns: usize) -> Self {
        Self { by_rows: true, ..Self::new(rows, columns) }
    }

    /// What our process and every peer take to draw such a sample.
    pub fn arguments(&self) -> [String; 3] {
        [self.rows.to_string(), self.columns.to_string(), self.own.to_string()]
    }

    fn draw(&self) -> (Vec<f64>, Vec<f64>) {
        let (n, p, mut rng) = (self.rows, self.columns, ChaCha8Rng::seed_from_u64(0));
        let mut normal = |variance: f64| variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
        let shared: Vec<f64> = (0..n).map(|_| normal(1.0 - self.own)).collect();
        let mut y: Vec<f64> = (0..n).map(|_| normal(1.0)).collect();
        let entry = |at: usize| {
            let row = if self.by_rows { at / p } else { at % n };
            let value = shared[row] + normal(self.own);
            y[row] += value / p as f64;
            value
        };
        ((0..n * p).map(entry).collect(), y)
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}", self.rows, self.columns)?;
        if self.own < 0.1 {
            write!(f, ", correlation 1 − {:e}", self.own)?;
        }
        f.write_str(if self.by_rows { "" } else { ", by columns" })
    }
}

#[derive(Args)]
pub struct Call {
    pub work: Work,
    #[command(flatten)]
    pub sample: Sample,
    /// Read the data from this file instead, with the response `octane`
    #[arg(long)]
    pub file: Option<PathBuf>,
}

/// The peers repeat their work for as long as this, too, and the best time counts.
const PATIENCE: Duration = Duration::from_millis(700);
/// Work that takes longer than this is timed once.
const ONE_RUN: Duration = Duration::from_secs(5);

impl Call {
    /// Starts a process that does [`run`](Self::run).
    pub fn time(&self) -> Result<Timing> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["time", &self.work.to_string()]).args(self.sample.arguments());
        command.args(self.sample.by_rows.then_some("--by-rows"));
        if let Some(file) = &self.file {
            command.arg("--file").arg(file);
        }
        process::self_timed(&mut command)
    }

    /// Prints the best time from rows in memory to the result, and the processor time of that run.
    pub fn run(&self) -> Result<()> {
        if let Some(file) = &self.file {
            let table = Table::open(file, &ReadOptions::default(), &|_| {})?;
            let design = table.design(&Model::Response("octane".into()))?;
            return self.repeat(design.x.as_ref(), &design.y.context("no response")?);
        }
        let ((x, y), Sample { rows, columns, .. }) = (self.sample.draw(), self.sample);
        match self.sample.by_rows {
            true => self.repeat(MatRef::from_row_major_slice(&x, rows, columns), &y),
            false => self.repeat(MatRef::from_column_major_slice(&x, rows, columns), &y),
        }
    }

    fn repeat(&self, x: MatRef<'_, f64>, y: &[f64]) -> Result<()> {
        let components = Components::Count(10.min(x.ncols() - 1));
        let estimator = match self.work {
            Work::Ols => Some(Estimator::Ols),
            // The peers' penalty of 1 on columns of unit variance.
            Work::Ridge => Some(Estimator::Ridge((1.0 / x.nrows() as f64).into())),
            Work::RidgeLoo => Some(Estimator::Ridge(RidgeRule::Loo.into())),
            Work::Pcr => Some(Estimator::Pcr(components)),
            Work::Pls => Some(Estimator::Pls(components)),
            Work::TunedRidge => Some(Method::Ridge.estimator()),
            Work::TunedPls => Some(Method::Pls.estimator()),
            Work::TunedLasso => Some(Method::Lasso.estimator()),
            Work::LassoPath | Work::Compare => None,
        };
        let (first, mut times) = (Instant::now(), Vec::new());
        while first.elapsed() < if times.len() < 2 { ONE_RUN } else { PATIENCE } {
            let (start, busy, regression) = (Instant::now(), ProcessTime::now(), Regression::new(x, y));
            match &estimator {
                Some(estimator) => drop(black_box(regression.fit(estimator)?)),
                None if self.work == Work::LassoPath => drop(black_box(regression.lasso_path(1e-3, 0.0)?)),
                None => drop(black_box(regression.comparison(Some(1))?)),
            }
            times.push((start.elapsed(), busy.elapsed()));
        }
        let (best, busy) = times.into_iter().min().unwrap_or_default();
        println!("{},{}", best.as_secs_f64(), busy.as_secs_f64());
        Ok(())
    }
}
