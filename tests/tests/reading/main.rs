//! Everyday files that could be misread, through the program.

mod parquet;
mod traps;

use collinear_tests::{Sandbox, sandbox};
use serde_json::Value;

/// A sandbox with these `files` of a `folder` beside this one.
fn with_files(folder: &str, files: &[&str]) -> Sandbox {
    let sandbox = sandbox!();
    for file in files {
        sandbox.copy(&format!("tests/tests/reading/{folder}/{file}"));
    }
    sandbox
}

/// What `fit` printed.
struct Fit {
    rows: u64,
    /// With the intercept first.
    terms: Vec<String>,
    estimates: Vec<f64>,
    warnings: String,
}

#[track_caller]
fn fit(sandbox: &Sandbox, arguments: &str) -> Fit {
    let json: Value =
        serde_json::from_str(&sandbox.succeed(&format!("fit {arguments} --format json"))).unwrap();
    let coefficients = json["coefficients"].as_array().unwrap();
    Fit {
        rows: json["rows_used"].as_u64().unwrap(),
        terms: coefficients.iter().map(|it| it["term"].as_str().unwrap().into()).collect(),
        estimates: coefficients.iter().map(|it| it["estimate"].as_f64().unwrap_or(f64::NAN)).collect(),
        warnings: json["warnings"].to_string(),
    }
}

#[track_caller]
fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in: {text}");
    }
}
