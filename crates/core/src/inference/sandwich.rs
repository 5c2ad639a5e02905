//! Standard errors of least squares that do not assume independent rows of one spread.
//!
//! With Q the orthonormal basis of the model's columns, the coefficients are W·Q'y. So their
//! covariance is W·M·W', where M estimates that of Q'y.

use std::f64::consts::PI;
use std::fmt;

use faer::Mat;
use rayon::prelude::*;

use super::shortfall::shortfalls;
use crate::error::{Error, Undefined, check_length};
use crate::numeric::linalg::{product, scale_columns};
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::numeric::vectors::{add_vectors, subtract_multiple};
use crate::rows::{Column, Standardized};
use crate::solver::Factor;
use crate::splits::{ranks, renumbered};

/// Longer series are summed into this many runs of periods, far shorter than the shortest cosine.
const MOST_PERIODS: usize = 20_000;
/// With this many cosines, t is normal to within 0.3%.
const MOST_COSINES: usize = 400;

/// Operations that the correction for trends may cost. A series too long for it has little need of it.
const MOST_CORRECTING: usize = 1 << 28;

/// What least squares' standard errors allow for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum StandardErrors {
    /// Nothing: independent rows of one spread, as in R's `lm`.
    #[default]
    Classical,
    /// An uneven spread, by HC3.
    Hc3,
    /// Any correlation within groups, given a label for each row: HC1, with t on one less than the groups.
    Cluster(Vec<u32>),
    /// Correlation over time, given each row's time: the equal-weighted cosine estimator, raised where
    /// trending predictors make it fall short.
    Hac(Vec<f64>),
}

impl fmt::Display for StandardErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Classical => "classical",
            Self::Hc3 => "hc3",
            Self::Cluster(_) => "cluster",
            Self::Hac(_) => "hac",
        })
    }
}

/// M over s², and its degrees of freedom.
pub(super) struct Meat {
    pub matrix: Mat<f64>,
    pub df: f64,
    /// What each coefficient's variance is then multiplied by: NaN if it has none, and empty for no correction.
    pub corrections: Vec<f64>,
}

impl Meat {
    /// B⁻¹MB⁻¹, for a robust fit's B = Σ qq'·ψ′/mean ψ′. Where the spread is uneven, the rows that the loss
    /// stops listening to are not spread evenly over the predictors, so B is not the identity.
    pub fn between_breads(mut self, z: Standardized<'_, '_>, factor: &Factor, curvatures: &[f64]) -> Self {
        let mut bread = Basis::new(z, factor).weighted_products(|row, _| curvatures[row]);
        // It is singular if a level has no row within the loss's bend, and the identity is then the best guess.
        if let Some(root) = cholesky(bread.as_mut())
            .filter(|root| root.diagonal().column_vector().iter().all(|&entry| entry > 1e-3))
        {
            solve_cholesky(root, self.matrix.as_mut());
            solve_cholesky(root, self.matrix.as_mut().transpose_mut());
        }
        self
    }
}

impl StandardErrors {
    /// The same for some `rows` of `all`.
    pub(crate) fn among(&self, rows: &[usize], all: usize) -> Result<Self, Error> {
        self.check(all)?;
        Ok(match self {
            Self::Cluster(groups) => Self::Cluster(rows.iter().map(|&row| groups[row]).collect()),
            Self::Hac(periods) => Self::Hac(rows.iter().map(|&row| periods[row]).collect()),
            _ => self.clone(),
        })
    }

    fn check(&self, rows: usize) -> Result<(), Error> {
        match self {
            Self::Cluster(groups) => check_length("the groups", groups.len(), rows),
            Self::Hac(periods) => check_length("the periods", periods.len(), rows),
            _ => Ok(()),
        }
    }

    /// From weighted `residuals` in units of s. Classical errors have M = s²I, and give `None`.
    pub(super) fn meat(
        &self,
        z: Standardized<'_, '_>,
        factor: &Factor,
        residuals: &[f64],
    ) -> Result<Option<Meat>, Error> {
        self.check(z.height())?;
        let (n, basis) = (z.height() as f64, Basis::new(z, factor));
        let residual_df = n - basis.from_z.ncols() as f64;
        let squared = |scores: Mat<f64>, times: f64| {
            scale_columns(product(scores.transpose(), scores.as_ref()).as_ref(), |_| times)
        };
        Ok(Some(match self {
            Self::Classical => return Ok(None),
            Self::Hc3 => Meat { matrix: basis.hc3(residuals), df: residual_df, corrections: Vec::new() },
            Self::Cluster(labels) => {
                let (groups, count) = renumbered(labels.iter().copied());
                let df = Some(count as f64 - 1.0).filter(|&df| df > 0.0).ok_or(Undefined::TooFewClusters)?;
                Meat {
                    matrix: squared(
                        basis.sums(&groups, count, residuals),
                        (df + 1.0) / df * (n - 1.0) / residual_df,
                    ),
                    df,
                    corrections: single_group_effects(z, &groups, count),
                }
            }
            Self::Hac(periods) => {
                let (ranks, count) = ranks(periods);
                if count < 2 {
                    return Err(Undefined::TooFewClusters.into());
                }
                let (runs, cosines) = (
                    count.min(MOST_PERIODS),
                    ((0.4 * (count as f64).powf(2.0 / 3.0)) as usize).clamp(1, MOST_COSINES),
                );
                let run_of: Vec<u32> =
                    ranks.iter().map(|&rank| (rank as usize * runs / count) as u32).collect();
                let waves = Mat::from_fn(cosines, runs, |j, t| {
                    (PI * (j + 1) as f64 * (t as f64 + 0.5) / runs as f64).cos()
                });
                let projected = product(waves.as_ref(), basis.sums(&run_of, runs, residuals).as_ref());
                let mut corrections = Vec::new();
                if runs == z.height()
                    && basis.from_z.ncols().pow(2) * cosines.max(12) * runs <= MOST_CORRECTING
                {
                    let mut ordered = vec![0.0; runs];
                    run_of.iter().zip(residuals).for_each(|(&run, &e)| ordered[run as usize] = e);
                    let q = basis.sums(&run_of, runs, &vec![1.0; runs]);
                    let directions = factor.directions(&(0..=z.width()).collect::<Vec<_>>());
                    corrections = shortfalls(q.as_ref(), &ordered, waves.as_ref(), directions.as_ref());
                }
                Meat { matrix: squared(projected, 2.0 / cosines as f64), df: cosines as f64, corrections }
            }
        }))
    }
}

/// NaN for each coefficient that is one group's own level, and 1 for the others. That group's
/// residuals sum to zero, so they would give its level a variance near zero.
fn single_group_effects(z: Standardized<'_, '_>, groups: &[u32], count: usize) -> Vec<f64> {
    let is_own = |column: &Column| {
        let mut marked =
            z.rows.x().col(column.index).iter().zip(groups).filter(|pair| *pair.0 != 0.0).map(|pair| pair.1);
        marked.next().is_some_and(|first| marked.all(|group| group == first))
    };
    let slopes: Vec<bool> = z.scales.columns.iter().map(is_own).collect();
    // With a level for all the other groups, the intercept is the last one's.
    let intercept = slopes.iter().filter(|&&is_own| is_own).count() + 1 >= count;
    [intercept].into_iter().chain(slopes).map(|is_own| if is_own { f64::NAN } else { 1.0 }).collect()
}

/// Q = Z·`from_z`, plus the roots of the weights times `from_one` in its first column.
struct Basis<'r, 'a> {
    z: Standardized<'r, 'a>,
    from_z: Mat<f64>,
    from_one: f64,
}

impl<'r, 'a> Basis<'r, 'a> {
    fn new(z: Standardized<'r, 'a>, factor: &Factor) -> Self {
        let from_z = Mat::from_fn(z.width(), factor.root.ncols(), |j, k| {
            factor.root[(j + 1, k)] / z.scales.columns[j].scale
        });
        Self { z, from_z, from_one: z.scales.intercept_leverage().sqrt() }
    }

    fn one(&self, row: usize) -> f64 {
        self.from_one * self.z.rows.roots().map_or(1.0, |roots| roots[row])
    }

    /// Σ qq'·e²/(1 − h)². A row of leverage 1 has no residual to go by, and gets s².
    fn hc3(&self, residuals: &[f64]) -> Mat<f64> {
        self.weighted_products(|row, slack| if slack > 1e-9 { (residuals[row] / slack).powi(2) } else { 1.0 })
    }

    /// Σ qq'·`weight(row, 1 − h)`.
    fn weighted_products(&self, weight: impl Fn(usize, f64) -> f64 + Sync) -> Mat<f64> {
        let size = self.from_z.ncols();
        let sums = add_vectors(self.z.fold_blocks(|rows, block, sums| {
            let mut q = product(block, self.from_z.as_ref());
            let mut slacks = vec![1.0; rows.len()];
            for k in 0..size {
                if k == 0 {
                    q.col_as_slice_mut(0)
                        .iter_mut()
                        .zip(rows.clone())
                        .for_each(|(q, row)| *q += self.one(row));
                }
                slacks.iter_mut().zip(q.col_as_slice(k)).for_each(|(slack, q)| *slack -= q * q);
            }
            let weights: Vec<f64> = rows.zip(slacks).map(|(row, slack)| weight(row, slack)).collect();
            let mut weighted = q.clone();
            (0..size).for_each(|k| {
                weighted.col_as_slice_mut(k).iter_mut().zip(&weights).for_each(|(q, weight)| *q *= weight)
            });
            let products = product(q.transpose(), weighted.as_ref());
            sums.resize(size * size, 0.0);
            (0..size).for_each(|k| subtract_multiple(&mut sums[k * size..], -1.0, products.col_as_slice(k)));
        }));
        Mat::from_fn(size, size, |i, k| sums[k * size + i])
    }

    /// Σ q·e over each group's rows.
    fn sums(&self, groups: &[u32], count: usize, residuals: &[f64]) -> Mat<f64> {
        let mut by_group = Mat::<f64>::zeros(count, self.z.width());
        let columns: Vec<_> = by_group.col_iter_mut().enumerate().collect();
        columns.into_par_iter().with_min_len(1 + 20_000 / residuals.len()).for_each_init(
            Mat::new,
            |buffer, (j, mut sums)| {
                let column = self.z.block(0..residuals.len(), j..j + 1, buffer).col(0);
                groups
                    .iter()
                    .zip(column.iter().zip(residuals))
                    .for_each(|(&group, (z, e))| sums[group as usize] += z * e);
            },
        );
        let mut sums = product(by_group.as_ref(), self.from_z.as_ref());
        for (row, &group) in groups.iter().enumerate().filter(|_| self.from_one > 0.0) {
            sums[(group as usize, 0)] += self.one(row) * residuals[row];
        }
        sums
    }
}
