//! The study commands, run as a user runs them.

mod choices;
mod long_runs;
mod reproduce;
mod simulate;
#[cfg(unix)]
mod slurm;
#[cfg(unix)]
mod writing;

use std::collections::HashMap;

const STUDY: &str = r#"
replications = 700
measures = ["r2", "residual_se", "coef_mse", "prediction_mse", "efficiency", "bias2", "median_k"]

[design]
n = [6, 9, 30]
p = 5
correlation = 0.9
predictors = ["random", "fixed"]

[[estimator]]
name = "OLS"
method = "ols"

[[estimator]]
name = "ridge"
method = "ridge"
k = "hkb"
fallback = "gcv"
"#;

fn rows(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_contains(text: &str, expected: &str) {
    let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(unwrapped.contains(expected), "no {expected:?} in:\n{}", &text[..text.floor_char_boundary(6000)]);
}
