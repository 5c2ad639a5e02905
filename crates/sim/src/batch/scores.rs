//! Rows turned into their scores on the components, by the components' loadings.

use collinear_core::faer::{MatMut, MatRef};
use collinear_core::simd;
use collinear_core::spectral::Pack;

use super::lane::product;
use super::{Apart, fused_dot};

/// From this many loadings, they leave the cache, and one replication at a time is the quicker.
const FEWEST_BY_LANE: usize = 4_000;

/// Replaces the first entries of each row of [X y] by its scores. Each component has `p` loadings.
pub(crate) fn score_by(mut loadings: Vec<Pack>, rows: &mut Vec<Pack>, p: usize) {
    let (rank, count) = (loadings.len() / p, rows.len() / (p + 1));
    if loadings.len() < FEWEST_BY_LANE {
        let mut before = Vec::new();
        return simd!(for row in rows.chunks_exact_mut(p + 1) {
            row.clone_into(&mut before);
            for (score, column) in row.iter_mut().zip(loadings.chunks_exact(p)) {
                *score = fused_dot(column, &before);
            }
        });
    }
    let (loadings, mut apart) = (Apart::take(&mut loadings), Apart::take(rows));
    apart.update(|lane, values| {
        let (loadings, own) =
            (loadings.lane(lane), MatMut::from_column_major_slice_mut(values, p + 1, count));
        let scores = product(MatRef::from_row_major_slice(&loadings, rank, p), own.as_ref().subrows(0, p));
        own.subrows_mut(0, rank).copy_from(scores);
    });
    *rows = apart.together();
}
