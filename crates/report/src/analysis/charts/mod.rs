//! The analyst's figures.

mod bad_rows;
mod components;
mod fits;
mod predictors;
mod profile;
mod tuning;

use super::Subject;
pub use bad_rows::bad_rows;
pub use components::{components, importance, loadings};
pub use fits::{coefficients, errors, predicted, residuals};
pub use predictors::{correlations, scree, vifs};
pub use profile::Effect;
pub use tuning::{lasso_path, ridge_trace, validation};

/// With more predictors than this, a figure shows them along a line and not by name.
const NAMED: usize = 30;

/// The label of an axis of slopes times their predictors' standard deviations.
fn change_per_sd(subject: &Subject) -> String {
    format!("Change in {} per SD", subject.response_name())
}

/// Up to `most` positions out of `count`, evenly spread, with both ends.
fn spread(count: usize, most: usize) -> Vec<usize> {
    if count <= most {
        (0..count).collect()
    } else {
        (0..most).map(|i| i * (count - 1) / (most - 1)).collect()
    }
}
