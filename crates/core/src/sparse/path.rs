//! The slopes as the penalty falls, in the units of the data.

use super::whole::{Units, Whole};
use crate::error::Error;
use crate::lasso::{Path, Penalties, trace};
use crate::problem::Problem;
use crate::rows::Column;

/// The solutions for every lasso penalty in a range, from
/// [`Regression::lasso_path`](crate::Regression::lasso_path).
///
/// ```
/// use collinear_core::Regression;
///
/// let x = [[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0]];
/// let path = Regression::from_rows(&x, &[3.0, 5.0, 4.0, 9.0, 8.0]).lasso_path(0.0, 0.0)?;
/// let (_, slopes) = path.at(0.9 * path.knots()[0]).expect("the path reaches that far");
/// assert!(slopes[0] > 0.0 && slopes[1] == 0.0);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LassoPath {
    path: Path,
    knots: Vec<f64>,
    units: Units,
    columns: Vec<Column>,
    predictors: usize,
    mean: f64,
}

impl LassoPath {
    /// The penalties at which a predictor enters or leaves, from the largest.
    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// The intercept and the slopes at a penalty, unless it is below the last knot.
    pub fn at(&self, penalty: f64) -> Option<(f64, Vec<f64>)> {
        let last =
            self.path.knots().last().filter(|_| self.knots.last().is_some_and(|&last| penalty >= last))?;
        let (mut solved, mut slopes) = (vec![0.0; self.columns.len()], vec![0.0; self.predictors]);
        self.path
            .slopes_at(self.units.for_solver(Penalties { l1: penalty, l2: 0.0 }).l1.max(*last), &mut solved);
        let mut intercept = self.mean;
        for (column, b) in self.columns.iter().zip(solved) {
            slopes[column.index] = self.units.slope(b) * column.scale;
            intercept -= slopes[column.index] * column.mean;
        }
        Some((intercept, slopes))
    }
}

pub(crate) fn path(problem: &Problem<'_>, share: f64, l2: f64) -> Result<LassoPath, Error> {
    if !(0.0..=1.0).contains(&share) {
        return Err(Error::Parameter { name: "share", value: share, allowed: "from 0 to 1" });
    } else if !(0.0..f64::INFINITY).contains(&l2) {
        return Err(Error::Parameter { name: "l2", value: l2, allowed: "a finite number, 0 or more" });
    }
    let (whole, scales) = (Whole::of(problem)?, &problem.data.scales);
    let path = trace(&whole, whole.units.for_solver(Penalties { l1: 0.0, l2 }).l2, share)?;
    Ok(LassoPath {
        knots: path.knots().iter().map(|&l1| whole.units.for_user(Penalties { l1, l2: 0.0 }).l1).collect(),
        path,
        units: whole.units,
        columns: scales.columns.clone(),
        predictors: scales.predictors(),
        mean: scales.responses[problem.response].mean,
    })
}
