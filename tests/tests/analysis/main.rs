//! The analyst's commands, run as a user runs them.

mod bad_rows;
mod compare;
mod diagnose;
mod discrete;
mod failures;
mod fit;
mod last_steps;
mod pages;
mod predict;
mod rows;
mod tutorial;

use collinear_tests::{Sandbox, sandbox};
use serde_json::Value;

/// A folder with the Hald and Longley data.
fn classics() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.copy("data/hald.csv").copy("data/longley.csv");
    sandbox
}

#[track_caller]
fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.succeed(&format!("{arguments} --format json"))).unwrap()
}

/// One key of each object in a list, with NaN for null.
fn numbers(list: &Value, key: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|item| item.get(key).unwrap().as_f64().unwrap_or(f64::NAN)).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs() || a.is_nan() && b.is_nan();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(close),
        "{found:?} is not {expected:?}"
    );
}

#[track_caller]
fn assert_mentions(text: &str, phrases: &[&str]) {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in: {text}"));
}

/// A file of `rows` by `columns` predictors that share a factor, with y = signal·mean(x) + noise.
fn simulated(rows: usize, columns: usize, own: f64, signal: f64) -> String {
    let (mut rng, mut text) =
        (<rand_chacha::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(1), String::from("y"));
    let mut draw = || rand::RngExt::random_range(&mut rng, -1.0..1.0);
    text.extend((1..=columns).map(|j| format!(",x{j}")));
    for _ in 0..rows {
        let shared: f64 = draw();
        let x: Vec<f64> = (0..columns).map(|_| shared + own * draw()).collect();
        text += &format!("\n{}", signal * x.iter().sum::<f64>() / columns as f64 + draw());
        text.extend(x.iter().map(|value| format!(",{value}")));
    }
    text
}
