//! Design levels that are each valid, but not together.

use super::design::{SINGULAR, keys};
use super::node::{Checked, Node};
use crate::formula::slopes;
use crate::study::limits::DENSE_PREDICTORS;
use crate::{Beta, Cell, Key, Predictors, Structure};

pub(super) fn check_cells(design: Node<'_>, cells: &[Cell]) -> Checked<()> {
    let table = design.table(&keys())?;
    match cells.iter().find_map(conflict) {
        Some((key, message)) => Err(table.get(key.name()).unwrap_or(design).error(message)),
        None => Ok(()),
    }
}

fn conflict(cell: &Cell) -> Option<(Key, String)> {
    use Structure::*;
    let (p, correlation) = (cell.p, cell.correlation.unwrap_or(0.0));
    let lacks = |key: Key, example| {
        Some((key, format!("the design needs `{0}`; add {0} = {example}, or a list", key.name())))
    };
    if cell.n == 0 {
        return lacks(Key::N, "30");
    } else if p == 0 {
        return lacks(Key::P, "5");
    }
    if let Some(conflict) =
        beta_conflict(cell).map(|message| (Key::Beta, message)).or_else(|| outlier_conflict(cell))
    {
        return Some(conflict);
    }
    let structure = cell.structure.as_ref()?;
    let standard = matches!(structure, Standard | StandardShared);
    let needs_eigenvectors = matches!(cell.beta, Beta::Leading | Beta::Trailing)
        && cell.predictors == Predictors::Random
        && !matches!(structure, Equicorrelated | Standard);
    let together = match structure {
        Equicorrelated => p,
        BlockSize(size) => p.min(*size),
        _ => 1,
    };
    match structure {
        Matrix(rows) if rows.len() != p => {
            Some((Key::P, format!("p = {p}, but the correlation matrix has {} rows; remove `p`", rows.len())))
        }
        ConditionNumber(kappa) if p == 1 && *kappa != 1.0 => {
            Some((Key::P, "one predictor always has condition number 1; raise p".into()))
        }
        _ if p > DENSE_PREDICTORS && (needs_eigenvectors || !structure.takes_correlation()) => Some((
            Key::P,
            format!("p may be at most {DENSE_PREDICTORS} for {structure} with beta = {}", cell.beta),
        )),
        _ if cell.rho.is_some() && !standard => Some((
            Key::Rho,
            format!(
                "`rho` belongs to the standard generator, whose correlation is ρ²; use `correlation` for {structure}"
            ),
        )),
        _ if structure.takes_correlation() && cell.correlation.or(cell.rho).is_none() => {
            lacks(if standard { Key::Rho } else { Key::Correlation }, "0.9")
        }
        _ if standard && correlation < 0.0 => Some((
            Key::Correlation,
            "the standard generator's correlation is ρ², so it must be 0 or more".into(),
        )),
        _ if 1.0 + (together - 1) as f64 * correlation < SINGULAR => Some((
            Key::Correlation,
            format!(
                "{together} predictors cannot all have correlation {correlation}; it must be above −1/{}",
                together - 1
            ),
        )),
        _ => None,
    }
}

fn beta_conflict(cell: &Cell) -> Option<String> {
    let p = cell.p;
    match &cell.beta {
        Beta::Values(values) if values.len() != p => {
            Some(format!("beta has {} values, but p = {p}; give one for each predictor", values.len()))
        }
        Beta::Sparse(count) | Beta::Random { sparse: Some(count), .. } if *count > p => {
            Some(format!("beta has {count} slopes that are not zero, but p = {p}; lower `sparse`"))
        }
        Beta::Formula(formula) => {
            let j =
                slopes(formula, cell.n, p).iter().position(|slope| slope.is_nan() || slope.abs() > 1e20)? + 1;
            Some(format!("the formula gives no number up to 1e20 in size where j = {j} and p = {p}"))
        }
        _ => None,
    }
}

fn outlier_conflict(cell: &Cell) -> Option<(Key, String)> {
    let (outliers, n, p) = (cell.contamination()?, cell.n, cell.p);
    let message = match outliers.columns {
        Some(columns) if columns > p => {
            format!("outliers move {columns} columns, but p = {p}; lower `columns`")
        }
        _ if outliers.shifts(0, n) == [0.0; 3] => {
            format!("that share of n = {n} rounds to no row; raise the share or n")
        }
        _ => return None,
    };
    Some((Key::Outliers, message))
}
