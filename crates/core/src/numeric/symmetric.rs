//! Work on a large symmetric matrix that faer does on one thread or with bits that depend on the threads.

use faer::linalg::householder::make_householder_in_place;
use faer::{ColMut, Mat, MatMut, MatRef};

use super::chunks::{GRAIN, blocks, split};
use super::linalg::product;
use super::tiled::add_to_lower;
use super::vectors::{Combine, add_vectors, dot, subtract_multiple};
use crate::simd;
use crate::spectral::{Pack, Real};

#[inline(always)]
fn from_diagonal(lower: MatRef<'_, f64>, j: usize) -> &[f64] {
    &lower.col(j).try_as_col_major().expect("the matrix is stored by column").as_slice()[j..]
}

/// The leading block of a symmetric matrix, times a vector of its size. It reads one triangle once.
pub(crate) fn symmetric_times(lower: MatRef<'_, f64>, v: &[f64]) -> Vec<f64> {
    const COLUMNS: usize = 4;
    let (size, tasks) = (v.len(), (v.len() * v.len() / (2 * GRAIN)).clamp(1, 8));
    // Each task takes an equal area of the triangle.
    let edge = |share: usize| size - (size as f64 * (1.0 - share as f64 / 8.0).sqrt()) as usize;
    add_vectors(split(8, tasks, |shares| {
        let mut sums = vec![0.0; size];
        simd!(for group in blocks(edge(shares.start)..edge(shares.end), COLUMNS) {
            let packed =
                if group.len() == COLUMNS { (size - group.end) / Pack::LANES * Pack::LANES } else { 0 };
            let below = size - packed;
            for j in group.clone() {
                let column = from_diagonal(lower, j);
                let mut sum = column[0] * v[j];
                for i in j + 1..below {
                    sum += column[i - j] * v[i];
                    sums[i] += column[i - j] * v[j];
                }
                sums[j] += sum;
            }
            if packed == 0 {
                continue;
            }
            let (others, mut dots) = (v[below..].as_chunks().0, [Pack::ZERO; COLUMNS]);
            let (mut columns, mut own) = ([others; COLUMNS], dots);
            for (c, j) in group.clone().enumerate().take(COLUMNS) {
                (columns[c], own[c]) =
                    (&from_diagonal(lower, j)[below - j..].as_chunks().0[..others.len()], Pack::splat(v[j]));
            }
            for (i, sums) in sums[below..].as_chunks_mut().0.iter_mut().enumerate().take(others.len()) {
                let mut sum = Pack(*sums);
                for c in 0..COLUMNS {
                    dots[c] += Pack(columns[c][i]) * Pack(others[i]);
                    sum += Pack(columns[c][i]) * own[c];
                }
                *sums = sum.0;
            }
            for c in 0..COLUMNS {
                sums[group.start + c] += Combine::Sum.across(dots[c]);
            }
        });
        sums
    }))
}

/// As faer's `tridiag_in_place`, but a panel of reflections is gathered before the matrix is changed
/// (Dongarra, Hammarling and Sorensen 1989). So each step only reads it, on every thread.
pub(crate) fn tridiagonalise(mut a: MatMut<'_, f64>, mut reflectors: MatMut<'_, f64>) {
    let size = a.nrows();
    for panel in blocks(0..size - 1, reflectors.nrows()) {
        // Column 2k is a reflection's v, and 2k + 1 its w. The matrix has yet to lose Σ(vw' + wv').
        let mut pairs = Mat::<f64>::zeros(size, 2 * panel.len());
        let mut taus = Vec::new();
        for (k, j) in panel.clone().enumerate() {
            let mut column = from_diagonal(a.as_ref(), j).to_vec();
            for c in 0..2 * k {
                subtract_multiple(&mut column, pairs[(j, c ^ 1)], &pairs.col_as_slice(c)[j..]);
            }
            let (head, tail) = column[1..].split_at_mut(1);
            let tau = make_householder_in_place(&mut head[0], ColMut::from_slice_mut(tail)).tau;
            a.as_mut().col_mut(j).get_mut(j..).copy_from(ColMut::from_slice_mut(&mut column));
            column[1] = 1.0;
            let v = &column[1..];
            let mut w = symmetric_times(a.as_ref().get(j + 1.., j + 1..), v);
            for c in 0..2 * k {
                let overlap = dot(&pairs.col_as_slice(c ^ 1)[j + 1..], v);
                subtract_multiple(&mut w, overlap, &pairs.col_as_slice(c)[j + 1..]);
            }
            let along = dot(&w, v) / (2.0 * tau);
            subtract_multiple(&mut w, along, v);
            pairs.col_as_slice_mut(2 * k)[j + 1..].copy_from_slice(v);
            subtract_multiple(&mut pairs.col_as_slice_mut(2 * k + 1)[j + 1..], -tau.recip(), &w);
            taus.push(tau);
        }
        let rest = pairs.get(panel.end.., ..);
        let swapped = Mat::from_fn(rest.nrows(), rest.ncols(), |i, c| rest[(i, c ^ 1)]);
        add_to_lower(a.as_mut().get_mut(panel.end.., panel.end..), rest, swapped.as_ref(), -1.0);

        let v = Mat::from_fn(size - panel.start, panel.len(), |i, k| pairs[(panel.start + i, 2 * k)]);
        let mut factor = reflectors.as_mut().submatrix_mut(0, panel.start, panel.len(), panel.len());
        factor.copy_from_strict_triangular_upper(product(v.transpose(), v.as_ref()));
        factor.diagonal_mut().column_vector_mut().copy_from(ColMut::from_slice_mut(&mut taus));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::sums::Gram;

    #[test]
    fn one_triangle_gives_the_whole_product() {
        let entry = |i: usize, j: usize| ((i * j + i + j) % 17) as f64 - 8.0;
        for size in [1, 5, 20, 37, 1100] {
            let matrix = Gram::from_columns(size + 2, |j, column| {
                column.iter_mut().zip(j..).for_each(|(value, i)| *value = entry(i, j));
            });
            let v: Vec<f64> = (0..size).map(|i| (i % 7) as f64).collect();
            let expected: Vec<f64> = (0..size).map(|i| (0..size).map(|j| entry(i, j) * v[j]).sum()).collect();
            assert_eq!(symmetric_times(matrix.lower(), &v), expected);
        }
    }
}
