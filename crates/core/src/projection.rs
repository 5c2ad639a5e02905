//! The components of PCR and PLS.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_length};
use crate::fit::Fit;
use crate::method::component_steps;
use crate::numeric::linalg::{apply, product};
use crate::numeric::vectors::dot;
use crate::problem::Problem;
use crate::rows::{Predictors, Scaling};
use crate::setting::Tuning;

/// The components that a fit keeps, from [`Regression::projection`](crate::Regression::projection).
///
/// Scaled predictors have a standard deviation of 1 here (divisor n − 1), and each component is made
/// with weights of length 1, as in R's pls and scikit-learn. Signs are arbitrary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    means: Vec<f64>,
    /// Component after component, as are the loadings.
    rotations: Vec<f64>,
    loadings: Vec<f64>,
    explained: Vec<(f64, f64)>,
    vip: Option<Vec<f64>>,
}

impl Projection {
    pub(crate) fn of(problem: &Problem<'_>, fit: &Fit) -> Result<Self, Error> {
        let Tuning::Components(count) = fit.tuning() else { return Err(Error::NoComponents) };
        let (scales, directions) = (&problem.data.scales, problem.data.loadings()?);
        let spectrum = &problem.data.decomposition()?.spectra[problem.response];
        let (d, total) = (spectrum.singular_values(), spectrum.eigenvalues().iter().sum::<f64>());
        let per_scale = scales.spread(0.0, |_, column| column.scale.recip());
        let on_z =
            |v: &[f64]| apply(directions.as_ref(), v).into_iter().zip(&per_scale).map(|(v, unit)| v * unit);
        let deviation = match scales.convention.scaling {
            Scaling::UnitLength => (scales.total_df() as f64 * scales.mean_weight()).sqrt(),
            Scaling::CentreOnly => scales.mean_weight().sqrt(),
        };
        let times_d = |v: &[f64]| v.iter().zip(d).map(|(v, d)| v * d).collect::<Vec<_>>();

        let (mut rotations, mut loadings, mut explained) = (Vec::new(), Vec::new(), Vec::new());
        let (mut importance, method) = (vec![0.0; per_scale.len()], fit.estimator().method());
        // In U's coordinates a score of length 1, and in V's the weights that made it.
        for (score, weights) in component_steps(method, spectrum, count) {
            let (length, loading) = (dot(&score, &times_d(&weights)), times_d(&score));
            let share = dot(&score, spectrum.projections()).powi(2) / spectrum.tss().max(f64::MIN_POSITIVE);
            explained.push((dot(&loading, &loading) / total, share));
            let loading: Vec<f64> =
                on_z(&loading).map(|value| if length > 0.0 { value / length } else { 0.0 }).collect();
            let sign =
                loading.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).map_or(1.0, f64::signum);
            loadings.extend(loading.iter().map(|value| sign * value));
            let rotation: Vec<f64> =
                score.iter().zip(d).map(|(score, d)| sign * deviation * length * score / d).collect();
            rotations.extend(apply(directions.as_ref(), &rotation));
            importance
                .iter_mut()
                .zip(on_z(&weights))
                .for_each(|(sum, weight)| *sum += share * weight * weight);
        }
        let all: f64 = explained.iter().map(|shares| shares.1).sum();
        let vip = (!method.is_linear() && all > 0.0)
            .then(|| importance.iter().map(|sum| (scales.width() as f64 * sum / all).sqrt()).collect());
        Ok(Self { means: fit.plane.origins.clone(), rotations, loadings, explained, vip })
    }

    /// The scores of any rows, a column for each component.
    pub fn scores<'x>(&self, x: impl Predictors<'x>) -> Result<Mat<f64>, Error> {
        let x = x.view();
        check_length("each new row", x.ncols(), self.means.len())?;
        let centred = Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] - self.means[j]);
        Ok(product(centred.as_ref(), self.rotations()))
    }

    /// What turns a centred row, in the predictors' own units, into its scores. A row for each predictor.
    pub fn rotations(&self) -> MatRef<'_, f64> {
        self.by_predictor(&self.rotations)
    }

    /// The regression of each scaled predictor on each score. A row for each predictor.
    pub fn loadings(&self) -> MatRef<'_, f64> {
        self.by_predictor(&self.loadings)
    }

    /// For each component, its share of the predictors' variance and of the response's.
    pub fn explained(&self) -> &[(f64, f64)] {
        &self.explained
    }

    /// PLS's variable importance in projection, whose mean square is 1 (Wold 1993).
    pub fn vip(&self) -> Option<&[f64]> {
        self.vip.as_deref()
    }

    fn by_predictor<'v>(&self, values: &'v [f64]) -> MatRef<'v, f64> {
        MatRef::from_column_major_slice(values, self.means.len(), values.len() / self.means.len().max(1))
    }
}
