//! A few PLS components of a large matrix, from two passes over it for each.

use crate::fit::Solution;
use crate::reduce::{Standardized, dot, subtract_multiple};

/// A direction is trusted while this much of it is left once the earlier ones are taken out.
const FRESH: f64 = 1e-8;

pub(super) fn solve(z: &Standardized<'_>, count: usize) -> Option<Solution> {
    let size = z.columns.iter().fold(0.0, |size: f64, column| size.hypot(column.length * column.weight));
    let mut residuals = z.centred_response(0..z.rows());
    let mut slopes = vec![0.0; z.width()];
    // Orthonormal scores t, each with the weights w for which t = Z·w.
    let mut earlier: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    for _ in 0..count {
        let mut weights = z.transpose_times(&residuals);
        let gradient = dot(&weights, &weights).sqrt();
        weights.iter_mut().for_each(|weight| *weight /= gradient);
        let mut scores = z.times(&weights);
        for (t, w) in earlier.iter().chain(&earlier) {
            let overlap = dot(t, &scores);
            subtract_multiple(&mut scores, overlap, t);
            subtract_multiple(&mut weights, overlap, w);
        }
        let length = dot(&scores, &scores).sqrt();
        // Near the end of the Krylov space only the spectrum can tell signal from rounding.
        if !(length > FRESH * size && gradient > 1e-13 * size * z.response.length) {
            return None;
        }
        scores.iter_mut().chain(&mut weights).for_each(|value| *value /= length);
        let along = dot(&scores, &residuals);
        subtract_multiple(&mut residuals, along, &scores);
        subtract_multiple(&mut slopes, -along, &weights);
        earlier.push((scores, weights));
    }
    let (df, rss) = (count as f64, dot(&residuals, &residuals));
    Some(Solution { slopes, parameter: df, rss, df, residual_df: z.total_df() as f64 - df })
}
