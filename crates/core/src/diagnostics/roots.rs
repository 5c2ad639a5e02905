//! Square roots of the correlation matrix and of its inverse, off which the diagnostics are read.

use faer::{Mat, MatRef};

use crate::dependency::Dependency;
use crate::numeric::linalg::scale_columns;
use crate::numeric::tiled::{cholesky, invert_lower};
use crate::rows::Scales;
use crate::solver::Factor;

/// Both have a column for each of Z's.
pub(super) struct Roots {
    /// R, with R'R the correlation matrix.
    pub direct: Mat<f64>,
    /// W, with W'W the inverse of that among the `kept` predictors; 0 for the others.
    pub inverse: Mat<f64>,
    /// The predictors that are not combinations of earlier ones.
    pub kept: Vec<usize>,
    /// One for each of the others, by the caller's column numbers.
    pub exact: Vec<Dependency>,
}

impl Roots {
    pub fn of_factor(factor: &Factor, scales: &Scales) -> Self {
        let columns = &scales.columns;
        Self {
            direct: scale_columns(factor.r.as_ref(), |j| (columns[j].length * columns[j].scale).recip()),
            inverse: scale_columns(factor.root.get(1.., ..).transpose(), |j| columns[j].length),
            kept: factor.kept.clone(),
            exact: factor.dependencies.clone(),
        }
    }

    /// From the lower triangle of a well-conditioned correlation matrix.
    pub fn of_correlations(lower: MatRef<'_, f64>) -> Option<Self> {
        let (p, mut root) = (lower.nrows(), lower.to_owned());
        let (root, mut direct) = (cholesky(root.as_mut())?, Mat::zeros(p, p));
        direct.copy_from_triangular_upper(root.transpose());
        let inverse = invert_lower(root);
        Some(Self { direct, inverse, kept: (0..p).collect(), exact: Vec::new() })
    }

    /// Each of the caller's predictors' VIF: ∞ in an exact dependency, and `None` for a constant.
    pub fn vifs(&self, scales: &Scales) -> Vec<Option<f64>> {
        let mut vifs = scales.spread(None, |j, _| Some(self.inverse.col(j).squared_norm_l2().max(1.0)));
        for dependency in &self.exact {
            for column in dependency.terms.iter().map(|term| term.0).chain([dependency.column]) {
                vifs[column] = Some(f64::INFINITY);
            }
        }
        vifs
    }
}

/// These columns of a matrix.
pub(super) fn columns_of(matrix: &Mat<f64>, columns: &[usize]) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), columns.len(), |i, j| matrix[(i, columns[j])])
}
