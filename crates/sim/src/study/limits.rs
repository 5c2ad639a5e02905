//! The sizes past which a study is refused before any work starts.

use collinear_core::spectral::Holdout;

use super::Layout;
use crate::{Cell, Errors, Key, Length, Predictors, Study, StudyError};

pub(crate) const CELLS: usize = 100_000;
pub(crate) const ROWS: usize = 10_000_000;
pub(crate) const PREDICTORS: usize = 10_000;
/// For a Σ that is written out in full: to take its eigenvectors, or because it has no pattern.
pub(crate) const DENSE_PREDICTORS: usize = 2_000;
/// Best subset tries all 2ᵖ.
pub(crate) const SUBSET_PREDICTORS: usize = 20;
pub(crate) const ESTIMATORS: usize = 200;
pub(crate) const REPLICATIONS: u64 = 1_000_000_000_000;
/// Numbers that one thread holds for one replication. A batch takes 128 bytes for each.
const WORKING_VALUES: usize = 4_000_000;
/// Entries of a fixed predictor matrix.
const FIXED_VALUES: usize = 50_000_000;
/// Running sums over all cells.
const SUMS: usize = 20_000_000;

pub(crate) fn check(study: &Study) -> Result<(), StudyError> {
    let refuse = |message: String| Err(StudyError::new(message));
    let grid = study.factor_sizes().map(|levels| levels as f64).product::<f64>();
    if !(1.0..=CELLS as f64).contains(&grid) {
        return refuse(format!("the design has {grid} cells, and the limit is {CELLS}; use fewer levels"));
    } else if study.estimators.len() > ESTIMATORS {
        return refuse(format!("a study can have at most {ESTIMATORS} estimators; split it in two"));
    } else if matches!(study.length, Length::Replications(count) if !(1..=REPLICATIONS).contains(&count)) {
        return refuse(format!("the number of replications must be from 1 to {REPLICATIONS}"));
    }

    let needs_rows = study.estimators.iter().any(|estimator| estimator.needs_rows());
    let refits_each_row = study.estimators.iter().any(|estimator| estimator.holds_out(Holdout::EachRow));
    let (cells, layout, mut sums) = (study.cells(), Layout::new(study), 0);
    for cell in cells {
        let bases = (refits_each_row && cell.predictors != Predictors::Random)
            .then(|| cell.n.saturating_pow(2).saturating_mul(cell.n.min(cell.p)));
        let too_many_bases = bases.filter(|&values| values > FIXED_VALUES).map(|_| {
            format!(
                "`loo` for components on fixed predictors allows n²·min(n, p) up to {FIXED_VALUES}; use `cv`"
            )
        });
        if let Some(reason) = too_large(cell, needs_rows).or(too_many_bases) {
            return refuse(format!(
                "the cell with {} is too large: {reason}",
                cell.describe(&[Key::N, Key::P])
            ));
        }
        match (cell.matrices, study.length) {
            (Some(_), Length::Precision(_)) => {
                return refuse(
                    "with `matrices`, their number decides the precision; give `replications` instead".into(),
                );
            }
            (Some(matrices), Length::Replications(count)) if count < matrices.into() => {
                return refuse(format!(
                    "{count} replications cannot be shared among {matrices} matrices; ask for more"
                ));
            }
            _ => sums += layout.size(cell) * cell.matrices.unwrap_or(1) as usize,
        }
    }
    if sums > SUMS {
        let (cells, estimators) = (cells.len(), study.estimators.len());
        return refuse(format!(
            "{cells} cells of {estimators} estimators need {sums} running sums, and the limit is {SUMS}; \
             use fewer cells, matrices, estimators or measures"
        ));
    }
    Ok(())
}

pub(crate) fn too_large(cell: &Cell, needs_rows: bool) -> Option<String> {
    let (all, fixed) = (
        cell.n.max(cell.validation_rows.unwrap_or(0)).saturating_mul(cell.p),
        cell.predictors != Predictors::Random,
    );
    let drawn_rows =
        if fixed && (cell.errors != Errors::Normal || cell.contamination().is_some()) { cell.n } else { 0 };
    if fixed && all > FIXED_VALUES {
        Some(format!("fixed predictors may have n·p up to {FIXED_VALUES}"))
    } else if needs_rows && all > WORKING_VALUES {
        Some(format!(
            "validation, selection, robust fits and replays need every row, which allows n·p up to {WORKING_VALUES}"
        ))
    } else if (cell.n.min(cell.p) * cell.p).max(drawn_rows) > WORKING_VALUES {
        Some(format!(
            "min(n, p)·p, and n for fixed predictors with non-normal errors, may be at most {WORKING_VALUES}"
        ))
    } else {
        None
    }
}
