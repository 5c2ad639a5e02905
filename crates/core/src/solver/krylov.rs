//! The part of a large matrix that lies in a small Krylov space of (Z'Z, Z'y), from two passes over
//! it for each dimension.

use faer::Mat;

use super::decomposition::Decomposition;
use crate::numeric::linalg::{self, Svd, apply, product};
use crate::numeric::vectors::{dot, subtract_multiple};
use crate::rows::Standardized;

/// A direction is trusted while this much of it is left once the earlier ones are taken out.
const FRESH: f64 = 1e-8;

/// Builds orthonormal W and T with ZW = TB, as Golub and Kahan do, and decomposes the small B.
pub(super) fn decompose(z: Standardized<'_, '_>, count: usize) -> Option<Decomposition> {
    let size =
        z.scales.columns.iter().map(|column| (column.length * column.scale).powi(2)).sum::<f64>().sqrt();
    let mut residuals = z.response(0, 0..z.height());
    let (mut w, mut t, mut b) = (Vec::new(), Vec::new(), Mat::zeros(count, count));
    let mut projections = Vec::new();
    for r in 0..count {
        let (gradient, _) = append_orthonormal(&mut w, z.transpose_times(&residuals));
        let (length, overlaps) = append_orthonormal(&mut t, z.times(&w[r]));
        // Near the end of the Krylov space only the whole spectrum can tell signal from rounding.
        if !(length > FRESH * size && gradient > 1e-13 * size * z.scales.responses[0].length) {
            return None;
        }
        b.col_as_slice_mut(r)[..r].copy_from_slice(&overlaps);
        b[(r, r)] = length;
        projections.push(dot(&t[r], &residuals));
        subtract_multiple(&mut residuals, projections[r], &t[r]);
    }
    let Svd { u, d, v } = linalg::svd(b.as_ref()).ok()?;
    let spectrum = z.scales.spectrum(&d, &apply(u.transpose(), &projections), dot(&residuals, &residuals));
    let w = Mat::from_fn(z.width(), count, |j, r| w[r][j]);
    Some(Decomposition::with_v(vec![spectrum], product(w.as_ref(), v.as_ref())))
}

/// Gram–Schmidt twice. Gives the length of what was left of `vector`, and its overlaps with the basis.
fn append_orthonormal(basis: &mut Vec<Vec<f64>>, mut vector: Vec<f64>) -> (f64, Vec<f64>) {
    let mut overlaps = vec![0.0; basis.len()];
    for _ in 0..2 {
        for (earlier, total) in basis.iter().zip(&mut overlaps) {
            let overlap = dot(earlier, &vector);
            subtract_multiple(&mut vector, overlap, earlier);
            *total += overlap;
        }
    }
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    basis.push(vector);
    (length, overlaps)
}
