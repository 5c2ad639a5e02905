//! The part of a large matrix that lies in a small Krylov space of (Z'Z, Z'y), from one pass over it
//! for each dimension.

use faer::Mat;

use super::decomposition::Decomposition;
use crate::numeric::linalg::{self, Svd, apply, product};
use crate::numeric::vectors::{Basis, dot, subtract_multiple};
use crate::rows::Standardized;

/// A direction is trusted while this much of it is left once the earlier ones are taken out.
const FRESH: f64 = 1e-8;
/// The share of ‖Z‖·‖y‖ at which Z' times the residual is only rounding.
const SOLVED: f64 = 1e-13;

/// Builds orthonormal W and T with ZW = TB, as Golub and Kahan do, and decomposes the small B. It has
/// fewer than `count` dimensions if those already give least squares.
pub(crate) fn decompose(z: Standardized<'_, '_>, count: usize) -> Option<Decomposition> {
    let size =
        z.scales.columns.iter().map(|column| (column.length * column.scale).powi(2)).sum::<f64>().sqrt();
    let mut residuals = z.response(0, 0..z.height());
    let (mut w, mut t, mut b) = (Basis::new(z.width()), Basis::new(z.height()), Mat::zeros(count, count));
    let (mut gradient, _) = w.push(z.transpose_times(&residuals));
    // What the next score is known to share with the last.
    let (mut shared, mut projections) = (vec![0.0; z.height()], Vec::new());
    for r in 0..count {
        if gradient <= SOLVED * size * z.scales.responses[0].length {
            break;
        }
        let (score, image) = z.misfit(&shared, w.get(r));
        let (length, overlaps) = t.push(score.iter().map(|value| -value).collect());
        // Near the end of the Krylov space only the whole spectrum can tell signal from rounding.
        if length <= FRESH * size {
            return None;
        }
        subtract_multiple(b.col_as_slice_mut(r), -1.0, &overlaps);
        b[(r, r)] = length;
        projections.push(dot(t.get(r), &residuals));
        subtract_multiple(&mut residuals, projections[r], t.get(r));
        if r + 1 < count {
            let (overlap, _) = w.push(image.iter().map(|value| -value / length).collect());
            shared.iter_mut().zip(t.get(r)).for_each(|(shared, score)| *shared = overlap * score);
            (b[(r, r + 1)], gradient) = (overlap, overlap * projections[r].abs());
        }
    }
    let found = projections.len();
    let Svd { u, d, v } = linalg::svd(b.get(..found, ..found)).ok().filter(|_| found > 0)?;
    let spectrum = z.scales.spectrum(&d, &apply(u.transpose(), &projections), dot(&residuals, &residuals));
    Some(Decomposition::with_v(vec![spectrum], product(w.matrix().subcols(0, found), v.as_ref())))
}
