//! Ridge at a given k, or least squares, by Cholesky factorisation and iterative refinement.

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::reduction::Reduction;
use super::solution::{Route, Solution};
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::numeric::vectors::{dot, irregular, subtract_multiple};
use crate::rows::Standardized;
use crate::spectral::Real;

/// Up to this condition number the first solution is as good as one by QR.
const UNREFINED: f64 = 1e4;
/// Up to this one, each refinement gains seven digits.
const REFINABLE: f64 = 1e9;

/// Least squares leaves anything worse than this to exact cross-products.
const BENIGN: f64 = 1e6;

/// The columns of an inverse that one task finds.
const BAND: usize = 96;

/// A = G + kI for a Gram matrix G, as LL'.
struct System<'a> {
    root: MatRef<'a, f64>,
    /// The smallest eigenvalue, within a small factor.
    smallest: f64,
    condition: f64,
    /// Σ(1−f) = tr(kA⁻¹) and Σ(1−f)² = ‖kA⁻¹‖², over A's dimension.
    complements: (f64, f64),
}

impl<'a> System<'a> {
    fn new(mut lower: MatMut<'a, f64>, k: f64) -> Option<Self> {
        let size = lower.nrows();
        (0..size).for_each(|i| lower[(i, i)] += k);
        let norm = symmetric_squares(lower.as_ref()).sqrt();
        let root = cholesky(lower)?;
        let inverse_iteration = || {
            let mut probe = irregular(size);
            for _ in 0..3 {
                let length = dot(&probe, &probe).sqrt();
                probe = solved(root, probe.iter().map(|value| value / length).collect());
            }
            dot(&probe, &probe).sqrt().recip()
        };
        let (smallest, complements) = match k > 0.0 && size > BAND {
            true => rayon::join(inverse_iteration, || complements(root, k)),
            false => (inverse_iteration(), complements(root, k)),
        };
        let condition = norm / smallest;
        (condition < REFINABLE).then_some(Self { root, smallest, condition, complements })
    }

    fn solve(&self, right: Vec<f64>) -> Vec<f64> {
        solved(self.root, right)
    }

    fn refinements(&self) -> usize {
        [UNREFINED, 1e8].iter().filter(|&&limit| self.condition > limit).count()
    }
}

fn solved(root: MatRef<'_, f64>, mut right: Vec<f64>) -> Vec<f64> {
    solve_cholesky(root, MatMut::from_column_major_slice_mut(&mut right, root.nrows(), 1));
    right
}

fn complements(root: MatRef<'_, f64>, k: f64) -> (f64, f64) {
    // The trailing block of A⁻¹ depends only on the trailing block of L.
    let band = |index: usize| {
        let (first, size) = (index * BAND, root.nrows() - index * BAND);
        let mut columns = Mat::zeros(size, BAND.min(size));
        columns.diagonal_mut().fill(k);
        solve_cholesky(root.submatrix(first, first, size, size), columns.as_mut());
        (columns.diagonal().column_vector().sum(), symmetric_squares(columns.as_ref()))
    };
    let count = if k > 0.0 { root.nrows().div_ceil(BAND) } else { 0 };
    let bands: Vec<_> = (0..count).into_par_iter().with_max_len(1).map(band).collect();
    bands.iter().fold((0.0, 0.0), |sums, band| (sums.0 + band.0, sums.1 + band.1))
}

/// The sum of the squares on the diagonal, and twice those below it.
fn symmetric_squares(lower: MatRef<'_, f64>) -> f64 {
    let column = |j: usize| lower[(j, j)].squared() + 2.0 * lower.col(j).get(j + 1..).squared_norm_l2();
    (0..lower.ncols()).map(column).sum()
}

pub(super) fn solve(data: &Reduction<'_>, z: Standardized<'_, '_>, k: f64) -> Option<Solution> {
    if z.scales.is_wide() { through_rows(z, k) } else { through_columns(data, z, k) }
}

/// b = (Z'Z + kI)⁻¹Z'y.
fn through_columns(data: &Reduction<'_>, z: Standardized<'_, '_>, k: f64) -> Option<Solution> {
    let (mut gram, moments) = (data.column_products().leading(z.width()), data.response_products(0));
    let system = System::new(gram.lower_mut(), k)?;
    let mut slopes = system.solve(moments.clone());
    let mut rss = z.scales.tss(0) - dot(&slopes, &moments) - k * dot(&slopes, &slopes);
    // Only exact cross-products can tell whether a column, or y, is determined up to rounding.
    let rounding = z.scales.responses[0].squared_rounding(z.scales.total_weight)
        + z.scales.rounding().squared() * dot(&slopes, &slopes);
    let doubtful = system.condition > BENIGN
        || system.smallest < BENIGN * z.scales.rounding().squared()
        || rss < z.scales.tss(0) / BENIGN + BENIGN * rounding;
    if k == 0.0 && doubtful {
        return None;
    }
    // That RSS loses digits when the fit is close, which residuals do not.
    for _ in 0..system.refinements().max(usize::from(k == 0.0 || rss < 1e-3 * z.scales.tss(0))) {
        let (residuals, mut gradient) = z.misfit(&z.response(0, 0..z.height()), &slopes);
        let squares = dot(&residuals, &residuals);
        subtract_multiple(&mut gradient, k, &slopes);
        let step = system.solve(gradient.clone());
        rss = squares - dot(&step, &gradient) - k * (2.0 * dot(&step, &slopes) + dot(&step, &step));
        subtract_multiple(&mut slopes, -1.0, &step);
    }
    let (complement, squared_complement) = system.complements;
    let df = (
        (z.width() as f64 - complement).max(0.0),
        (z.scales.total_df() - z.width()) as f64 + squared_complement,
    );
    Some(Solution::new(Route::Gram, slopes, k, rss.max(0.0), df))
}

/// b = Z'(ZZ' + kI)⁻¹y.
fn through_rows(z: Standardized<'_, '_>, k: f64) -> Option<Solution> {
    let (n, mut gram) = (z.height(), z.row_products::<false>());
    let mut lower = gram.lower_mut();
    // Centring leaves ZZ' singular along the roots of the weights. Giving that direction a typical
    // eigenvalue changes no solution, since y is centred too.
    let mut spare = 0.0;
    if z.scales.has_intercept() {
        let typical = lower.as_ref().diagonal().column_vector().sum() / n as f64;
        let roots = z.rows.roots().map_or_else(|| vec![1.0; n], <[f64]>::to_vec);
        for j in 0..n {
            let share = typical / z.scales.total_weight * roots[j];
            lower
                .as_mut()
                .col_mut(j)
                .get_mut(j..)
                .iter_mut()
                .zip(&roots[j..])
                .for_each(|(entry, root)| *entry += share * root);
        }
        spare = k / (typical + k);
    }
    let system = System::new(lower, k)?;
    let mut duals = system.solve(z.response(0, 0..n));
    let mut slopes = z.transpose_times(&duals);
    for _ in 0..system.refinements() {
        let mut misfit = z.residuals(0, &slopes);
        subtract_multiple(&mut misfit, k, &duals);
        let step = system.solve(misfit);
        subtract_multiple(&mut duals, -1.0, &step);
        subtract_multiple(&mut slopes, -1.0, &z.transpose_times(&step));
    }
    let (complement, squared_complement) = system.complements;
    let df =
        ((z.scales.total_df() as f64 - (complement - spare)).max(0.0), squared_complement - spare.squared());
    Some(Solution::new(Route::Gram, slopes, k, duals.iter().map(|dual| (k * dual).squared()).sum(), df))
}
