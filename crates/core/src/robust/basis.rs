//! Well-conditioned columns that span the predictors. A robust fit is the same in any basis, and in this
//! one each reweighting can use the normal equations, however collinear the predictors are.

use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{MatMut, MatRef, Par};

use super::loss::{Loss, median};
use super::normal::{LEAST_PIVOT, Normal};
use super::problem::Problem;
use crate::error::Failure;
use crate::numeric::vectors::{dot, subtract_multiple};

/// Rows to fit, already multiplied by the roots of their weights.
#[derive(Clone, Debug, Default)]
pub(super) struct Sample {
    /// Column after column.
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub width: usize,
    /// A scale of residuals that is only rounding.
    pub floor: f64,
}

impl Sample {
    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.x, self.y.len(), self.width)
    }

    pub fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.x.chunks_exact(self.y.len())
    }

    pub fn df(&self) -> f64 {
        (self.y.len() - self.width) as f64
    }

    pub fn residuals(&self, coefficients: &[f64], residuals: &mut Vec<f64>) {
        residuals.clone_from(&self.y);
        self.columns().zip(coefficients).for_each(|(column, &b)| subtract_multiple(residuals, b, column));
    }
}

/// A column is (value − `centre`)/`spread`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Units {
    pub centre: f64,
    pub spread: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Basis {
    pub sample: Sample,
    /// The rows of positive weight, and the roots of their weights as shares of `heaviest`.
    pub rows: Vec<usize>,
    pub roots: Vec<f64>,
    pub heaviest: f64,
    /// The weights under which the columns are orthonormal.
    pub trust: Vec<f64>,
    pub response: Units,
    predictors: Vec<Units>,
    /// Each column of the basis as a combination of the ones and the scaled predictors.
    recipes: Vec<f64>,
    remainders: Vec<f64>,
    scratch: Vec<f64>,
}

impl Basis {
    pub fn build(&mut self, problem: &Problem<'_>, loss: Loss, normal: &mut Normal) -> Result<(), Failure> {
        self.rows.clear();
        self.rows.extend((0..problem.y.len()).filter(|&row| problem.weight(row) > 0.0));
        let (rows, width) = (self.rows.len(), problem.x.ncols() + usize::from(problem.intercept));
        if rows <= width {
            return Err(Failure::TooFewRows { rows, coefficients: width });
        }
        self.heaviest = self.rows.iter().map(|&row| problem.weight(row)).fold(0.0, f64::max);
        self.roots.clear();
        self.roots.extend(self.rows.iter().map(|&row| (problem.weight(row) / self.heaviest).sqrt()));
        self.scale(problem);

        // Rows far out among the predictors, which the MM-estimate may reject, must not set the basis.
        self.trust.clear();
        self.trust.resize(rows, 0.0);
        for column in self.sample.x.chunks_exact(rows).filter(|_| loss == Loss::Mm) {
            self.trust.iter_mut().zip(column).for_each(|(distance, x)| *distance += x * x);
        }
        self.scratch.clone_from(&self.trust);
        let usual = 4.0 * median(&mut self.scratch).max(1.0);
        self.trust.iter_mut().for_each(|distance| *distance = (usual / *distance).min(1.0).powi(2));
        self.orthonormalise(width, normal)
    }

    /// Centres by medians and scales by typical deviations, which wild values do not move.
    fn scale(&mut self, problem: &Problem<'_>) {
        let Self { sample, rows, roots, scratch, .. } = self;
        let mut append = |value: &dyn Fn(usize) -> f64, values: &mut Vec<f64>| {
            let start = values.len();
            values.extend(rows.iter().map(|&row| value(row)));
            let values = &mut values[start..];
            // An even spread of rows is enough to find the units.
            scratch.clear();
            scratch.extend(values.iter().step_by(values.len().div_ceil(1 << 14)));
            let centre = if problem.intercept { median(scratch) } else { 0.0 };
            scratch.iter_mut().for_each(|value| *value = (*value - centre).abs());
            scratch.retain(|&deviation| deviation > 0.0);
            let spread = if scratch.is_empty() { centre.abs() } else { median(scratch) };
            let spread = if spread > 0.0 { spread } else { 1.0 };
            values
                .iter_mut()
                .zip(&*roots)
                .for_each(|(value, root)| *value = (*value - centre) / spread * root);
            Units { centre, spread }
        };
        sample.y.clear();
        self.response = append(&|row| problem.y[row], &mut sample.y);
        sample.x.clear();
        if problem.intercept {
            sample.x.extend(roots.iter());
        }
        self.predictors.clear();
        self.predictors.extend(problem.x.col_iter().map(|column| append(&|row| column[row], &mut sample.x)));
        scratch.clone_from(roots);
        let stored = 4.0 * f64::EPSILON * (self.response.centre / self.response.spread).abs();
        sample.floor = (1e-12 + stored) * median(scratch);
    }

    /// Repeats X ← X·L⁻ᵀ until the pivots are safe, and drops the columns of which only rounding is left.
    fn orthonormalise(&mut self, width: usize, normal: &mut Normal) -> Result<(), Failure> {
        let Self { sample, recipes, remainders, .. } = self;
        let rows = sample.y.len();
        sample.width = width;
        recipes.clear();
        recipes.extend((0..width * width).map(|entry| f64::from(entry % (width + 1) == 0)));
        remainders.clear();
        remainders.resize(width, 1.0);
        for pass in 0.. {
            normal.factor(sample.matrix(), &self.trust);
            if !normal.pivots.iter().all(|pivot| pivot.is_finite()) {
                return Err(Failure::OutOfRange);
            }
            for (values, length) in [(&mut sample.x, rows), (&mut *recipes, width)] {
                let values = MatMut::from_column_major_slice_mut(values, length, sample.width);
                solve_lower_triangular_in_place(normal.root(), values.transpose_mut(), Par::Seq);
            }
            for j in (0..sample.width).rev() {
                // After the first pass a column has length 1, unless its pivot had to be raised.
                remainders[j] *= if pass == 0 { normal.pivots[j] } else { normal.root()[(j, j)].powi(2) };
                if normal.pivots[j] == 0.0 || remainders[j] < 2.0 * LEAST_PIVOT * LEAST_PIVOT {
                    sample.x.drain(j * rows..(j + 1) * rows);
                    recipes.drain(j * width..(j + 1) * width);
                    remainders.remove(j);
                    sample.width -= 1;
                }
            }
            if normal.pivots.iter().all(|&pivot| pivot > 1e-8) {
                break;
            }
        }
        Ok(())
    }

    /// Writes the slopes in the data's units, and returns the intercept.
    pub fn in_data_units(&mut self, coefficients: &[f64], intercept: bool, slopes: &mut Vec<f64>) -> f64 {
        let width = self.predictors.len() + usize::from(intercept);
        slopes.clear();
        slopes.resize(width, 0.0);
        for (recipe, &b) in self.recipes.chunks_exact(width.max(1)).zip(coefficients) {
            subtract_multiple(slopes, -b * self.response.spread, recipe);
        }
        let level = if intercept { slopes.remove(0) } else { 0.0 };
        slopes.iter_mut().zip(&self.predictors).for_each(|(slope, units)| *slope /= units.spread);
        self.scratch.clear();
        self.scratch.extend(self.predictors.iter().map(|units| units.centre));
        self.response.centre + level - dot(slopes, &self.scratch)
    }
}
