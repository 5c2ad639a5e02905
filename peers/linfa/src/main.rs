//! Seconds per fit in linfa, on collinear data held in memory.
//!
//! usage: linfa-peer ROWS COLUMNS OWN_VARIANCE

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use linfa::prelude::*;
use linfa_elasticnet::ElasticNet;
use linfa_linear::LinearRegression;
use linfa_pls::PlsRegression;
use ndarray::{Array1, Array2, Axis, ShapeBuilder};
use rand::prelude::*;
use rand_distr::StandardNormal;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rows, columns, own] = &arguments[..] else { return Err("give ROWS COLUMNS OWN_VARIANCE".into()) };
    let (rows, columns, own): (usize, usize, f64) = (rows.parse()?, columns.parse()?, own.parse()?);
    let mut rng = StdRng::seed_from_u64(0);
    let mut normal = |variance: f64| variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
    let shared = Array1::from_shape_simple_fn(rows, || normal(1.0 - own));
    // Column-major, since coordinate descent reads a column at a time.
    let x = Array2::from_shape_fn((rows, columns).f(), |(i, _)| shared[i] + normal(own));
    let y = x.sum_axis(Axis(1)) / columns as f64 + Array1::from_shape_simple_fn(rows, || normal(1.0));

    let single = DatasetBase::new(x.view(), y.view());
    // On wide data OLS has no answer, and linfa's ridge takes over a minute.
    if rows > columns {
        report("ols", || LinearRegression::new().fit(&single))?;
        report("ridge", || ElasticNet::ridge().penalty(1.0 / rows as f64).fit(&single))?;
    }
    let multiple = DatasetBase::new(x.view(), y.view().insert_axis(Axis(1)));
    report("pls", || PlsRegression::params(10.min(columns - 1)).fit(&multiple))?;
    Ok(())
}

/// Prints the best of at least two runs and 0.7 seconds; one run if that takes over ten seconds.
fn report<T, E>(work: &str, fit: impl Fn() -> Result<T, E>) -> Result<(), E> {
    let mut times: Vec<f64> = Vec::new();
    let first = Instant::now();
    while first.elapsed().as_secs_f64() < if times.len() < 2 { 10.0 } else { 0.7 } {
        let start = Instant::now();
        black_box(fit()?);
        times.push(start.elapsed().as_secs_f64());
    }
    println!("{work},linfa,{}", times.into_iter().fold(f64::INFINITY, f64::min));
    Ok(())
}
