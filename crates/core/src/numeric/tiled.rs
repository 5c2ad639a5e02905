//! faer's dense operations on several threads. Its own threads would change the last bits with their
//! number, so each operation is cut into tiles by size alone, and faer takes a tile on one thread.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::reborrow::IntoConst;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// A side that is longer than this is halved.
const TILE: usize = 256;
/// Multiplications below which a task is not divided.
const LEAST_WORK: usize = 1 << 22;

/// About half, on a boundary of faer's kernels.
fn half(length: usize) -> usize {
    (length / 2).next_multiple_of(16)
}

/// Writes or adds `scale`·A·B to `target`.
pub(crate) fn multiply(
    target: MatMut<'_, f64>,
    how: Accum,
    a: MatRef<'_, f64>,
    b: MatRef<'_, f64>,
    scale: f64,
) {
    let (rows, columns) = target.shape();
    // A product with few columns is as slow as reading A.
    if rows.max(columns) <= TILE || rows.max(16) * columns.max(16) * a.ncols() < LEAST_WORK {
        matmul(target, how, a, b, scale, Par::Seq);
    } else if rows >= columns {
        let ((top, bottom), (upper, lower)) =
            (target.split_at_row_mut(half(rows)), a.split_at_row(half(rows)));
        rayon::join(|| multiply(top, how, upper, b, scale), || multiply(bottom, how, lower, b, scale));
    } else {
        let ((left, right), (early, late)) =
            (target.split_at_col_mut(half(columns)), b.split_at_col(half(columns)));
        rayon::join(|| multiply(left, how, a, early, scale), || multiply(right, how, a, late, scale));
    }
}

/// Adds `scale`·A·B' to the lower triangle of `target`.
pub(crate) fn add_to_lower(target: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>, scale: f64) {
    if a.nrows() <= TILE {
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        return triangular::matmul(
            target,
            lower,
            Accum::Add,
            a,
            whole,
            b.transpose(),
            whole,
            scale,
            Par::Seq,
        );
    }
    let middle = half(a.nrows());
    let (first, _, below, second) = target.split_at_mut(middle, middle);
    let ((a_top, a_rest), (b_top, b_rest)) = (a.split_at_row(middle), b.split_at_row(middle));
    rayon::join(
        || multiply(below, Accum::Add, a_rest, b_top.transpose(), scale),
        || {
            rayon::join(
                || add_to_lower(first, a_top, b_top, scale),
                || add_to_lower(second, a_rest, b_rest, scale),
            )
        },
    );
}

/// Applies `task` to bands of columns, each with the place of its first, where a column costs this much `work`.
pub(crate) fn for_each_band(
    b: MatMut<'_, f64>,
    work: usize,
    task: &(impl Fn(usize, MatMut<'_, f64>) + Sync),
) {
    fn halve(first: usize, b: MatMut<'_, f64>, work: usize, task: &(impl Fn(usize, MatMut<'_, f64>) + Sync)) {
        if b.ncols() <= TILE / 2 || b.ncols() * work < LEAST_WORK {
            return task(first, b);
        }
        let middle = half(b.ncols());
        let (left, right) = b.split_at_col_mut(middle);
        rayon::join(|| halve(first, left, work, task), || halve(first + middle, right, work, task));
    }
    halve(0, b, work, task);
}

/// Replaces A's lower triangle by L, where A = LL', if A is positive definite to working precision.
pub(crate) fn cholesky(mut a: MatMut<'_, f64>) -> Option<MatRef<'_, f64>> {
    let size = a.nrows();
    if size <= TILE {
        let params = Default::default();
        let mut scratch = MemBuffer::new(llt::cholesky_in_place_scratch::<f64>(size, Par::Seq, params));
        llt::cholesky_in_place(a.as_mut(), Default::default(), Par::Seq, MemStack::new(&mut scratch), params)
            .ok()?;
        return Some(a.into_const());
    }
    let (first, _, mut below, mut second) = a.as_mut().split_at_mut(half(size), half(size));
    let root = cholesky(first)?;
    for_each_band(below.as_mut().transpose_mut(), root.nrows().pow(2) / 2, &|_, band| {
        solve_lower_triangular_in_place(root, band, Par::Seq);
    });
    add_to_lower(second.as_mut(), below.as_ref(), below.as_ref(), -1.0);
    cholesky(second)?;
    Some(a.into_const())
}

/// Replaces B by (LL')⁻¹B.
pub(crate) fn solve_cholesky(root: MatRef<'_, f64>, b: MatMut<'_, f64>) {
    for_each_band(b, root.nrows().pow(2), &|_, mut band| {
        solve_lower_triangular_in_place(root, band.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(root.transpose(), band, Par::Seq);
    });
}

/// L⁻¹, from a lower triangle.
pub(crate) fn invert_lower(root: MatRef<'_, f64>) -> Mat<f64> {
    let mut inverse = Mat::identity(root.nrows(), root.nrows());
    for_each_band(inverse.as_mut(), root.nrows().pow(2) / 6, &|first, band| {
        solve_lower_triangular_in_place(root.get(first.., first..), band.get_mut(first.., ..), Par::Seq);
    });
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiled_factors_and_solutions_reproduce_their_matrix_on_any_number_of_threads() {
        let size = 2 * TILE + 37;
        let x = Mat::from_fn(size, size + 9, |i, j| ((i * i + 3 * j * j + i * j) as f64).sin());
        let a = &x * x.transpose() + Mat::<f64>::identity(size, size);
        let work = || {
            let mut lower = Mat::identity(size, size);
            add_to_lower(lower.as_mut(), x.as_ref(), x.as_ref(), 1.0);
            let mut root = Mat::zeros(size, size);
            root.copy_from_triangular_lower(cholesky(lower.as_mut()).unwrap());
            let root = root.as_ref();
            let (mut solved, mut product) = (a.clone(), Mat::zeros(size, size));
            solve_cholesky(root, solved.as_mut());
            multiply(product.as_mut(), Accum::Replace, invert_lower(root).as_ref(), root, 1.0);
            [solved, product]
        };
        let on =
            |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work);
        let results = on(3);
        assert!(results.iter().all(|result| (result - Mat::<f64>::identity(size, size)).norm_max() < 1e-10));
        assert!(results == on(1));
    }
}
