//! Whether a coefficient rests on enough groups for their residuals to show how it varies.
//!
//! A fit passes through whatever only one group informs, so that group's residuals hide its share of
//! the variance. Take a coefficient w'Q'y with ‖w‖ = 1, and let H = Σ qq' over a group's rows. Among
//! independent rows, clustered errors miss the share Σ‖Hw‖² of its variance, which is about 1/k if it
//! rests on k groups. This depends on the design alone, and not on how its columns are coded.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::basis::{BATCH, Basis, members};
use crate::numeric::linalg::product;
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::numeric::vectors::{add_vectors, subtract_multiple};

/// Groups whose leverages each sum to less than this hide less than this share between them.
const LIGHT: f64 = 0.1;
/// An eigenvalue of H this close to 1 is a direction that no other group informs.
const NEARLY_ONE: f64 = 1e-6;

/// How many groups or periods a coefficient's standard error rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// It cannot be estimated without one of them, or hardly, and so has no standard error.
    One,
    /// About three or fewer, so that its standard error may be far too small.
    Few,
    /// More than that, or the rows are independent.
    Ample,
}

/// The support of each coefficient, whose w is a row of `directions`.
pub(super) fn supports(
    basis: &Basis<'_, '_>,
    leverages: &[f64],
    (groups, count): (&[u32], usize),
    directions: MatRef<'_, f64>,
) -> Vec<Support> {
    let mut totals = vec![0.0; count];
    groups.iter().zip(leverages).for_each(|(&group, h)| totals[group as usize] += h);
    let (tall, short): (Vec<_>, Vec<_>) = members(groups, count, |group| totals[group] > LIGHT)
        .into_iter()
        .filter(|rows| !rows.is_empty())
        .partition(|rows| rows.len() > basis.width());
    let of_tall = tall.par_iter().map(|rows| {
        let products = basis.products(rows);
        let moved = product(products.as_ref(), directions.transpose());
        [squared_lengths(moved.as_ref()), own_shares(products, moved)].concat()
    });
    // H has the eigenvalues of the smaller QQ', and Qw stands for w there.
    let of_short =
        short.par_chunks(BATCH.div_ceil(short.iter().map(Vec::len).max().unwrap_or(1))).map(|batch| {
            let q = basis.rows(&batch.concat());
            let influences = product(q.as_ref(), directions.transpose());
            let (mut sums, mut start) = (vec![0.0; 2 * directions.nrows()], 0);
            for size in batch.iter().map(Vec::len) {
                let (q, influences) = (q.subrows(start, size), influences.subrows(start, size));
                let products = product(q, q.transpose());
                let moved = product(products.as_ref(), influences);
                let hidden = moved.col_iter().zip(influences.col_iter()).map(|(a, b)| a.transpose() * b);
                let shares: Vec<f64> = hidden.chain(own_shares(products, influences.to_owned())).collect();
                subtract_multiple(&mut sums, -1.0, &shares);
                start += size;
            }
            sums
        });
    let none = vec![0.0; 2 * directions.nrows()];
    let shares = add_vectors(of_tall.chain(of_short).chain([none]).collect());
    let (hidden, own) = shares.split_at(directions.nrows());
    // What any fit hides, the estimators' degrees of freedom make up.
    let made_up = groups.len() as f64 / basis.residual_df();
    let support = |(hidden, &own): (&f64, &f64)| match (1.0 - hidden) * made_up {
        _ if own > NEARLY_ONE => Support::One,
        ..0.25 => Support::One,
        ..0.75 => Support::Few,
        _ => Support::Ample,
    };
    hidden.iter().zip(own).map(support).collect()
}

/// The squared length of the part of each column of `vectors` that lies where `products` has the
/// eigenvalue 1. Multiplying by ε((1 + ε)I − H)⁻¹ keeps that part, and all but removes the rest.
fn own_shares(products: Mat<f64>, mut vectors: Mat<f64>) -> Vec<f64> {
    let mut gap = Mat::from_fn(products.nrows(), products.ncols(), |i, j| {
        (f64::from(i == j) * (1.0 + NEARLY_ONE) - products[(i, j)]) / NEARLY_ONE
    });
    match cholesky(gap.as_mut()) {
        Some(root) => solve_cholesky(root, vectors.as_mut()),
        // Rounding has spoilt Q too much to tell.
        None => vectors.fill(0.0),
    }
    squared_lengths(vectors.as_ref())
}

fn squared_lengths(columns: MatRef<'_, f64>) -> Vec<f64> {
    columns.col_iter().map(|column| column.squared_norm_l2()).collect()
}
