//! The simulation against closed forms, an independent peer and the core crate's single fits.

mod bad_input;
mod closed_forms;
mod large;
mod measures;
mod populations;
mod replays;
mod reproducibility;
mod scales;
mod selection;
mod stored;

use collinear_sim::{CellResults, Mean, Measure, Quantity, Replay, Results, Study};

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

fn score(replay: &Replay, estimator: usize, quantity: Quantity) -> f64 {
    replay.fits[estimator].scores.iter().find(|score| score.0 == quantity).unwrap().1
}

/// Each within `tolerance` times the largest expected value, or times 1 if that is more.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: impl std::fmt::Debug) {
    let size = expected.iter().fold(1.0, |size: f64, value| size.max(value.abs()));
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * size);
    assert!(close && found.len() == expected.len(), "{what:?}: {found:?} for {expected:?}");
}
