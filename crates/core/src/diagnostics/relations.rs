//! The near dependencies among the predictors.

use std::ops::Range;

use super::roots::Roots;
use super::severity::MODERATE_VIF;
use crate::dependency::Dependency;
use crate::numeric::vectors::{dot, subtract_multiple};
use crate::rows::Scales;

/// The most equations that are written out. Any more are only counted.
const MOST_EQUATIONS: usize = 200;
/// The most that are shortened, and the most terms that a short one has.
const MOST_SHORTENED: usize = 30;
const MOST_TERMS: usize = 12;
/// A short equation may leave this many times the variance that all the predictors leave.
const SLACK: f64 = 1.5;

/// The right side of an equation among Z's columns, and its 1 − R².
type Equation = (Vec<(usize, f64)>, f64);

/// Equations for the near dependencies, and how many more there are. Of the `inflated` terms'
/// columns, the one with the largest VIF is explained and set aside, until every VIF is moderate.
pub(super) fn near_dependencies(
    roots: &Roots,
    scales: &Scales,
    inflated: &[Range<usize>],
) -> (Vec<Dependency>, usize) {
    let mut term_of = vec![None; scales.predictors()];
    inflated.iter().for_each(|term| term_of[term.clone()].fill(Some(term)));
    let term_of = |j: usize| term_of[scales.columns[j].index];
    // Column j of W has squared length VIFⱼ. Setting a predictor aside projects its column out of the others.
    let (mut inverse, mut remaining) = (None, roots.kept.clone());
    let mut vifs: Vec<f64> = roots.inverse.col_iter().map(|column| column.squared_norm_l2()).collect();
    let (mut dependencies, mut unlisted) = (Vec::new(), 0);
    loop {
        let suspects = remaining.iter().copied().filter(|&j| term_of(j).is_some() && vifs[j] >= MODERATE_VIF);
        // A number reads better on the left than one level of a category.
        let priority = |&j: &usize| (term_of(j).is_some_and(|term| term.len() == 1), vifs[j].to_bits());
        let Some(column) = suspects.max_by_key(priority) else { return (dependencies, unlisted) };
        let inverse = inverse.get_or_insert_with(|| roots.inverse.clone());
        let (own, vif) = (inverse.col_as_slice(column).to_vec(), vifs[column]);
        remaining.retain(|&j| j != column);
        let mut full = Vec::with_capacity(remaining.len());
        for &j in &remaining {
            let other = inverse.col_as_slice_mut(j);
            let overlap = dot(other, &own) / vif;
            subtract_multiple(other, overlap, &own);
            vifs[j] = dot(other, other);
            full.push((j, -overlap));
        }
        if dependencies.len() == MOST_EQUATIONS {
            unlisted += 1;
            continue;
        }
        let target = (SLACK / vif).min(MODERATE_VIF.recip());
        let short =
            (dependencies.len() < MOST_SHORTENED).then(|| shortest(roots, column, &remaining, target));
        let (terms, unexplained) = short.flatten().unwrap_or((full, vif.recip()));
        // That a category's levels add up to nearly 1 only says that its reference level is small.
        if terms.iter().any(|&(j, _)| term_of(j) != term_of(column)) {
            dependencies.push(in_own_units(scales, column, (terms, unexplained)));
        }
    }
}

/// Forward selection until no more than `target` of the column's variance is left, if a few terms do that.
fn shortest(roots: &Roots, column: usize, candidates: &[usize], target: f64) -> Option<Equation> {
    let (mut left, mut candidates) = (roots.direct.clone(), candidates.to_vec());
    let (mut chosen, mut overlaps, mut unexplained) = (Vec::new(), Vec::new(), 1.0);
    while unexplained > target {
        let gain = |j: usize| {
            let own = left.col_as_slice(j);
            dot(own, left.col_as_slice(column)).powi(2) / dot(own, own)
        };
        let gains = candidates.iter().map(|&j| gain(j)).enumerate();
        let (best, _) = gains.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| chosen.len() < MOST_TERMS)?;
        let direction = left.col_as_slice(candidates[best]).to_vec();
        let (length2, mut row) = (dot(&direction, &direction), vec![0.0; left.ncols()]);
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
    Some((terms, unexplained))
}

fn in_own_units(scales: &Scales, column: usize, (mut terms, unexplained): Equation) -> Dependency {
    let columns = &scales.columns;
    terms.iter_mut().for_each(|(j, b)| *b *= columns[column].length / columns[*j].length);
    Dependency {
        column: columns[column].index,
        constant: columns[column].mean - terms.iter().map(|&(j, b)| b * columns[j].mean).sum::<f64>(),
        terms: terms.into_iter().map(|(j, b)| (columns[j].index, b)).collect(),
        unexplained,
    }
}
