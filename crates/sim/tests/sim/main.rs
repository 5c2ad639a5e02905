//! The simulation against closed forms, an independent peer and the core crate's single fits.

mod bad_input;
mod closed_forms;
mod measures;
mod replays;
mod reproducibility;

use collinear_sim::{CellResults, Mean, Measure, Results, Study};

/// A study of `design`'s lines and these inline `estimators`, with `top` above them.
fn text(top: &str, design: &str, estimators: &str) -> String {
    format!("{top}\nestimator = [{estimators}]\n[design]\n{design}\n")
}

#[track_caller]
fn study(top: &str, design: &str, estimators: &str) -> Study {
    Study::from_toml(&text(top, design, estimators)).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn run(top: &str, design: &str, estimators: &str) -> Results {
    study(top, design, estimators).run().unwrap()
}

fn measure(name: &str) -> Measure {
    name.to_owned().try_into().unwrap()
}

#[track_caller]
fn mean(cell: &CellResults, estimator: usize, name: &str) -> Mean {
    cell.mean(estimator, measure(name)).unwrap_or_else(|| panic!("{name} is undefined in {:?}", cell.cell))
}

/// Within four standard errors of the difference, which chance exceeds once in 16,000 times.
#[track_caller]
fn assert_agrees(found: Mean, expected: f64, expected_error: f64, what: impl std::fmt::Debug) {
    let distance = (found.value - expected) / found.mcse.unwrap().hypot(expected_error);
    assert!(distance.abs() < 4.0, "{what:?}: {found:?} is {distance:.1} SEs from {expected}");
}
