//! Belsley's condition indices and variance proportions.

use faer::Mat;

use crate::error::Error;
use crate::numeric::linalg::{self, Svd, product, scale_columns, squares};
use crate::rows::Scales;
use crate::solver::Factor;

/// Belsley's table, from uncentred unit-length columns with the intercept among them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Belsley {
    /// The variables: `None` for the intercept, then the predictors that are not left out.
    pub variables: Vec<Option<usize>>,
    /// d₁/dⱼ, rising. The last is Belsley's condition number.
    pub condition_indices: Vec<f64>,
    /// The share of each variable's variance (across) that goes with each index (down).
    pub proportions: Mat<f64>,
}

pub(super) fn belsley(z: &Scales, factor: &Factor) -> Result<Belsley, Error> {
    let first = usize::from(z.has_intercept());
    let kept = || z.has_intercept().then_some(None).into_iter().chain(factor.kept.iter().map(|&j| Some(j)));
    // The uncentred columns have the factor R with one more row on top: √n times their means.
    let mut uncentred = Mat::zeros(first + factor.r.nrows(), first + factor.kept.len());
    for (place, variable) in kept().enumerate() {
        let Some(j) = variable else {
            uncentred[(0, 0)] = 1.0;
            continue;
        };
        let mean = z.columns[j].mean * z.columns[j].scale * z.total_weight.sqrt();
        let entries = z.has_intercept().then_some(&mean).into_iter().chain(factor.r.col_as_slice(j));
        uncentred
            .col_as_slice_mut(place)
            .iter_mut()
            .zip(entries)
            .for_each(|(out, entry)| *out = entry / mean.hypot(1.0));
    }
    let Svd { d, v, .. } = linalg::svd(uncentred.as_ref())?;
    let parts = squares(&scale_columns(v.as_ref(), |k| d[k].recip()));
    let totals = product(parts.as_ref(), Mat::full(d.len(), 1, 1.0).as_ref());
    Ok(Belsley {
        variables: kept().map(|variable| variable.map(|j| z.columns[j].index)).collect(),
        condition_indices: d.iter().map(|value| d[0] / value).collect(),
        proportions: scale_columns(parts.transpose(), |j| totals[(j, 0)].recip()),
    })
}
