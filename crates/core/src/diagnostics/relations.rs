//! The near dependencies among the predictors.

use faer::Mat;

use super::severity::MODERATE_VIF;
use crate::dependency::Dependency;
use crate::numeric::vectors::{dot, subtract_multiple};
use crate::rows::Scales;
use crate::solver::Factor;

const MAX_EQUATIONS: usize = 12;
const MAX_TERMS: usize = 12;

/// Equations for the near dependencies among the kept predictors. The column with the largest
/// VIF is explained by as few others as will do and set aside, until every VIF is moderate.
pub(crate) fn near_dependencies(factor: &Factor, scales: &Scales) -> Vec<Dependency> {
    // Row j of W has squared length VIFⱼ. Setting a column aside projects its row out of the others.
    let root_row = |j: usize| factor.root.row(j + 1).iter().map(|w| w * scales.columns[j].length).collect();
    let mut remaining: Vec<(usize, Vec<f64>)> = factor.kept.iter().map(|&j| (j, root_row(j))).collect();
    let mut dependencies = Vec::new();
    while dependencies.len() < MAX_EQUATIONS {
        let vifs = remaining.iter().map(|(_, row)| dot(row, row)).enumerate();
        let Some((worst, vif)) =
            vifs.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, vif)| vif >= MODERATE_VIF)
        else {
            break;
        };
        let (column, row) = remaining.remove(worst);
        for (_, other) in &mut remaining {
            let overlap = dot(other, &row) / vif;
            subtract_multiple(other, overlap, &row);
        }
        let candidates: Vec<usize> = remaining.iter().map(|&(j, _)| j).collect();
        dependencies.push(explain(factor, scales, column, candidates, (3.0 / vif).min(1.0 / MODERATE_VIF)));
    }
    dependencies
}

/// Forward selection until no more than `target` of the column's variance is left.
fn explain(
    factor: &Factor,
    scales: &Scales,
    column: usize,
    mut candidates: Vec<usize>,
    target: f64,
) -> Dependency {
    let columns = &scales.columns;
    let mut left = Mat::from_fn(factor.r.nrows(), columns.len(), |i, j| {
        factor.r[(i, j)] / (columns[j].length * columns[j].scale)
    });
    let (mut chosen, mut overlaps, mut unexplained) = (Vec::new(), Vec::new(), 1.0);
    while unexplained > target && chosen.len() < MAX_TERMS {
        let gain = |j: usize| {
            dot(left.col_as_slice(j), left.col_as_slice(column)).powi(2) / left.col(j).squared_norm_l2()
        };
        let gains = candidates.iter().map(|&j| gain(j)).enumerate();
        let Some((best, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let direction = left.col_as_slice(candidates[best]).to_vec();
        let (length2, mut row) = (dot(&direction, &direction), vec![0.0; columns.len()]);
        chosen.push(candidates.remove(best));
        for &j in candidates.iter().chain([&column]) {
            row[j] = dot(&direction, left.col_as_slice(j)) / length2;
            subtract_multiple(left.col_as_slice_mut(j), row[j], &direction);
        }
        overlaps.push(row);
        unexplained = left.col(column).squared_norm_l2().max(f64::MIN_POSITIVE);
    }
    let mut terms: Vec<(usize, f64)> = Vec::new();
    for (&j, row) in chosen.iter().zip(&overlaps).rev() {
        terms.push((j, row[column] - terms.iter().map(|&(later, b)| row[later] * b).sum::<f64>()));
    }
    terms.sort_by_key(|&(j, _)| j);
    terms.iter_mut().for_each(|(j, b)| *b *= columns[column].length / columns[*j].length);
    Dependency {
        column: columns[column].index,
        constant: columns[column].mean - terms.iter().map(|&(j, b)| b * columns[j].mean).sum::<f64>(),
        terms: terms.into_iter().map(|(j, b)| (columns[j].index, b)).collect(),
        unexplained,
    }
}
