//! All the rows, in the solver's units.

use crate::error::Error;
use crate::lasso::{Columns, Gram, Penalties, Stored, Wide, is_wide};
use crate::numeric::vectors::{contiguous, dot};
use crate::problem::Problem;
use crate::rows::{Scales, Scaling, Standardized};
use crate::simd;

/// The solver sees columns of length at most 1, and y over the root of the total weight. Scaled
/// predictors are then in glmnet's units already.
#[derive(Clone, Copy, Debug)]
pub(super) struct Units {
    /// What multiplies Z, and y.
    pub z: f64,
    pub y: f64,
    /// The standard deviation, as the user's penalty sees it, of a column of length 1.
    size: f64,
}

impl Units {
    pub fn of(scales: &Scales) -> Self {
        let y = scales.total_weight.sqrt().recip();
        if scales.convention.scaling == Scaling::UnitLength || scales.width() == 0 {
            return Self { z: 1.0, y, size: 1.0 };
        }
        let longest = scales.columns.iter().map(|column| column.length * column.scale).fold(0.0, f64::max);
        Self { z: longest.recip(), y, size: longest / (scales.rows as f64).sqrt() }
    }

    pub fn for_solver(self, Penalties { l1, l2 }: Penalties) -> Penalties {
        Penalties { l1: l1 / self.size, l2: l2 / (self.size * self.size) }
    }

    pub fn for_user(self, Penalties { l1, l2 }: Penalties) -> Penalties {
        Penalties { l1: l1 * self.size, l2: l2 * (self.size * self.size) }
    }

    /// The solver's ratio of l2 to l1 is the user's over `size`.
    pub fn ratio_for_solver(self, l1_ratio: f64) -> f64 {
        self.for_solver(Penalties::mixed(1.0, l1_ratio)).l1_ratio()
    }

    /// A slope on Z, from the solver's.
    pub fn slope(self, slope: f64) -> f64 {
        slope * self.z / self.y
    }
}

/// G, or Z if it is wide, with c.
pub(super) struct Whole {
    pub units: Units,
    pub values: Vec<f64>,
    pub response: Vec<f64>,
    pub is_wide: bool,
}

impl Whole {
    pub fn of(problem: &Problem<'_>) -> Result<Self, Error> {
        let (data, scales) = (&problem.data, &problem.data.scales);
        let (units, p, is_wide) = (Units::of(scales), scales.width(), is_wide(scales.rows, scales.width()));
        let (values, mut response) = if is_wide {
            let (values, y) =
                (columns(data.z()?, units), data.z()?.response(problem.response, 0..scales.rows));
            let response = values.chunks_exact(scales.rows).map(|column| dot(column, &y) / units.z).collect();
            (values, response)
        } else {
            let (lower, response) =
                (data.column_products().lower(), data.response_products(problem.response));
            let mut values = vec![0.0; p * p];
            fill_symmetric(&mut values, p, |i, j| lower[(i, j)] * units.z * units.z);
            (values, response)
        };
        response.iter_mut().for_each(|c| *c *= units.z * units.y);
        Ok(Self { units, values, response, is_wide })
    }

    fn columns(&self) -> Columns<'_> {
        Columns { values: &self.values, response: &self.response }
    }
}

impl Gram for Whole {
    fn response(&self) -> &[f64] {
        &self.response
    }

    fn column(&self, column: usize, rows: &[usize], entries: &mut [f64]) {
        match self.is_wide {
            true => self.columns().column(column, rows, entries),
            false => Stored { matrix: &self.values, response: &self.response }.column(column, rows, entries),
        }
    }

    fn wide(&self) -> Option<&dyn Wide> {
        self.is_wide.then_some(self)
    }
}

impl Wide for Whole {
    fn rows(&self) -> usize {
        self.columns().rows()
    }

    fn append(&self, column: usize, values: &mut Vec<f64>) {
        self.columns().append(column, values);
    }

    fn transpose_times(&self, u: &[f64], products: &mut Vec<f64>) {
        self.columns().transpose_times(u, products);
    }
}

/// A copy of Z in the solver's units, column after column.
pub(super) fn columns(z: Standardized<'_, '_>, units: Units) -> Vec<f64> {
    let (mut values, mut scratch) = (Vec::with_capacity(z.height() * z.width()), Vec::new());
    simd!(for column in &z.scales.columns {
        let (raw, scale) = (contiguous(z.rows.x().col(column.index), &mut scratch), column.scale * units.z);
        match z.rows.roots() {
            Some(roots) => {
                values.extend(raw.iter().zip(roots).map(|(&x, root)| column.centre(x) * scale * root))
            }
            None => values.extend(raw.iter().map(|&x| column.centre(x) * scale)),
        }
    });
    values
}

/// Fills a square matrix from `lower(i, j)` with i ≥ j, in tiles that stay in cache.
pub(super) fn fill_symmetric(matrix: &mut [f64], side: usize, lower: impl Fn(usize, usize) -> f64) {
    const TILE: usize = 16;
    for first in (0..side).step_by(TILE) {
        for i in first..side {
            for j in first..(first + TILE).min(i + 1) {
                let value = lower(i, j);
                (matrix[j * side + i], matrix[i * side + j]) = (value, value);
            }
        }
    }
}
