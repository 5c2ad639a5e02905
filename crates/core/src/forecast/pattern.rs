//! Where a new row stands among the training rows.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::fit::Fit;
use crate::fitting;
use crate::method::Method;
use crate::numeric::chunks::map_chunks;
use crate::numeric::linalg::product;
use crate::problem::Problem;

/// Loadings that are always kept. Past this, a shrunken fit keeps one for every eight cells of X.
const FEW_LOADINGS: usize = 2500;

/// The training rows' principal components, and how much of each the fit uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Pattern {
    /// The intercept's share of h.
    pub mean_variance: f64,
    /// What turns each centred predictor into Z; 0 for a constant.
    #[serde(rename = "weights", with = "crate::numeric::stored::packed")]
    scales: Vec<f64>,
    /// In the predictors' units, component after component.
    #[serde(with = "crate::numeric::stored::packed")]
    loadings: Vec<f64>,
    /// Those of rows with a mean weight of 1.
    pub eigenvalues: Vec<f64>,
    pub factors: Vec<f64>,
    /// Added to every eigenvalue in a distance, so that one across an exact dependency is finite.
    pub floor: f64,
    /// The components that were not kept, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<Rest>,
}

/// Weak components taken together, as if they were alike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Rest {
    /// Their mean eigenvalue.
    eigenvalue: f64,
    /// Their mean f².
    squared_factor: f64,
}

#[derive(Clone, Default)]
pub(super) struct Position {
    /// h = 1/n + Σ(f·score)²/λ: the variance of the fitted value over σ².
    pub variance: f64,
    /// The squared Mahalanobis distance, over n.
    pub distance: f64,
}

impl Pattern {
    /// Keeps every component that [`components_kept`](Self::components_kept) allows, up to `most`.
    pub fn new(problem: &Problem<'_>, fit: &Fit, most: usize) -> Result<Self, Error> {
        let problem = crate::taming::seen(problem)?;
        let (data, scales) = (&problem.data, &problem.data.scales);
        let (spectrum, loadings) = (&data.decomposition()?.spectra[problem.response], data.loadings()?);
        let mut eigenvalues: Vec<f64> =
            spectrum.eigenvalues().iter().map(|lambda| lambda / scales.mean_weight()).collect();
        let (smallest, kept) = (eigenvalues.last().copied().unwrap_or(1.0), most.min(spectrum.rank()));
        let mut factors = fitting::factors(problem, fit)?;
        let (weak, weak_factors) = (eigenvalues.split_off(kept), factors.split_off(kept));
        let rest = (!weak.is_empty()).then(|| Rest {
            eigenvalue: weak.iter().sum::<f64>() / weak.len() as f64,
            squared_factor: weak_factors.iter().map(|f| f * f).sum::<f64>() / weak.len() as f64,
        });
        Ok(Self {
            mean_variance: f64::from(scales.has_intercept()) / scales.rows as f64,
            scales: scales.spread(0.0, |_, column| column.scale),
            loadings: (0..kept).flat_map(|k| loadings.col_as_slice(k)).copied().collect(),
            eigenvalues,
            factors,
            floor: if spectrum.ols_df() == 0 { smallest } else { 1e-4 * smallest },
            rest,
        })
    }

    /// Few enough for a stored fit to be smaller than its data. Least squares keeps them all, since
    /// its intervals are exact.
    pub fn components_kept(problem: &Problem<'_>, fit: &Fit) -> usize {
        let scales = &problem.data.scales;
        match fit.estimator().method() {
            Method::Ols => usize::MAX,
            _ => (FEW_LOADINGS / scales.predictors()).max(scales.rows / 8).max(1),
        }
    }

    pub fn positions(&self, origins: &[f64], x: MatRef<'_, f64>) -> Vec<Position> {
        let (p, rank) = (origins.len(), self.eigenvalues.len());
        let loadings = MatRef::from_column_major_slice(&self.loadings, p, rank);
        let spans_all = rank == self.scales.iter().filter(|&&scale| scale > 0.0).count();
        let (per_variance, per_distance) = self.rest.map_or((0.0, self.floor.recip()), |rest| {
            (rest.squared_factor / rest.eigenvalue, rest.eigenvalue.recip())
        });
        let block = |first: usize, rows: usize| {
            let mut centred = x.subrows(first, rows).to_owned();
            for (j, origin) in origins.iter().enumerate() {
                centred.col_as_slice_mut(j).iter_mut().for_each(|value| *value -= origin);
            }
            let scores = product(centred.as_ref(), loadings);
            let mut variances = weighted_squares(
                &scores,
                self.factors.iter().zip(&self.eigenvalues).map(|(f, lambda)| f * f / lambda),
            );
            let mut distances = weighted_squares(
                &scores,
                self.eigenvalues.iter().map(|lambda| (lambda + self.floor).recip()),
            );
            if !spans_all {
                let whole = weighted_squares(
                    &Mat::from_fn(rows, p, |i, j| centred[(i, j)] * self.scales[j]),
                    std::iter::repeat(1.0),
                );
                let inside = weighted_squares(&scores, std::iter::repeat(1.0));
                for i in 0..rows {
                    let outside = (whole[i] * (1.0 - 1e-12) - inside[i]).max(0.0);
                    variances[i] += outside * per_variance;
                    distances[i] += outside * per_distance;
                }
            }
            for j in (0..p).filter(|&j| self.scales[j] == 0.0) {
                let moved = (0..rows).filter(|&i| centred[(i, j)].abs() > 1e-12 * origins[j].abs());
                moved.for_each(|i| distances[i] = f64::INFINITY);
            }
            variances
                .into_iter()
                .zip(distances)
                .map(|(variance, distance)| Position { variance: self.mean_variance + variance, distance })
        };
        let parts = map_chunks(x.nrows(), 8 * x.nrows() * p, |rows| {
            rows.clone()
                .step_by(256)
                .flat_map(|first| block(first, (rows.end - first).min(256)))
                .collect::<Vec<_>>()
        });
        parts.into_iter().flatten().collect()
    }

    /// Whether a stored pattern makes sense for this many predictors.
    pub fn is_sound(&self, predictors: usize) -> bool {
        let rank = self.eigenvalues.len();
        let is_size = |value: &f64| (0.0..f64::INFINITY).contains(value);
        [self.scales.len(), self.factors.len(), self.loadings.len()] == [predictors, rank, predictors * rank]
            && self.loadings.iter().chain(&self.factors).all(|value| value.is_finite())
            && self.scales.iter().all(is_size)
            && (0.0..=1.0).contains(&self.mean_variance)
            && self.eigenvalues.iter().chain([&self.floor]).all(|&value| value > 0.0)
            && self.rest.is_none_or(|rest| rest.eigenvalue > 0.0 && is_size(&rest.squared_factor))
    }
}

/// Σⱼ wⱼaᵢⱼ² for each row.
fn weighted_squares(a: &Mat<f64>, weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; a.nrows()];
    for (j, weight) in (0..a.ncols()).zip(weights) {
        sums.iter_mut().zip(a.col_as_slice(j)).for_each(|(sum, value)| *sum += weight * value * value);
    }
    sums
}
