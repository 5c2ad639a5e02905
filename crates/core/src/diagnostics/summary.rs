//! VIFs, eigenvalues and Belsley's table.

use faer::{Mat, MatRef};

use super::relations::near_dependencies;
use super::severity::Severity;
use crate::dependency::Dependency;
use crate::error::Error;
use crate::numeric::linalg::{self, Svd, column, product, scale_columns, squares};
use crate::rows::{Convention, Rows, Scales};
use crate::solver::{Factor, Purpose, Reduction};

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

/// The collinearity of a set of predictors. Without an intercept, nothing is centred.
///
/// ```
/// use collinear_core::{Diagnostics, Severity, faer::mat};
///
/// let x = mat![[9.0, 2.0, 7.0], [7.5, 1.0, 6.5], [8.0, 3.5, 4.5], [6.0, 3.0, 3.0], [7.0, 0.5, 6.5]];
/// let diagnostics = Diagnostics::new(x.as_ref(), true)?;
/// assert_eq!(diagnostics.severity, Severity::Exact);
/// assert_eq!(diagnostics.dependencies[0].equation(&["gross", "tare", "net"]), "net = gross - tare");
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostics {
    /// The overall verdict.
    pub severity: Severity,
    /// The number of independent predictors.
    pub rank: usize,
    /// Each predictor's variance inflation factor: ∞ in an exact dependency, `None` if constant.
    pub vifs: Vec<Option<f64>>,
    /// The eigenvalues of the varying predictors' correlation matrix, falling; 0 past the rank.
    pub eigenvalues: Vec<f64>,
    /// √(λ₁/λₚ) on the correlation scale; `None` if no predictor varies.
    pub condition_number: Option<f64>,
    /// Belsley's table; `None` for wide data.
    pub belsley: Option<Belsley>,
    /// The exact dependencies, then up to 12 near ones, strongest first. None for wide data.
    pub dependencies: Vec<Dependency>,
}

impl Diagnostics {
    /// Diagnoses the columns of `x`, for a model with or without an intercept.
    pub fn new(x: MatRef<'_, f64>, intercept: bool) -> Result<Self, Error> {
        Self::of(&predictors_alone(x, &vec![0.0; x.nrows()], intercept)?)
    }

    /// Of data whose predictors are scaled to unit length.
    pub(crate) fn of(data: &Reduction<'_>) -> Result<Self, Error> {
        let (z, decomposition) = (&data.scales, data.decomposition()?);
        let mut eigenvalues = decomposition.spectra[0].eigenvalues().to_vec();
        eigenvalues.resize(z.width(), 0.0);
        let mut diagnostics = Self {
            severity: Severity::Wide,
            rank: decomposition.spectra[0].rank(),
            vifs: Vec::new(),
            condition_number: eigenvalues.last().map(|last| (eigenvalues[0] / last).sqrt()),
            eigenvalues,
            belsley: None,
            dependencies: Vec::new(),
        };
        if z.is_wide() {
            let vifs = decomposition.vifs(data.z().ok(), z);
            diagnostics.vifs = z.spread(None, |j, _| Some(vifs[j]));
            return Ok(diagnostics);
        }
        let factor = data.factor()?;
        diagnostics.vifs = z.spread(None, |j, _| Some(factor.vif(z, j)));
        for dependency in &factor.dependencies {
            for column in dependency.terms.iter().map(|term| term.0).chain([dependency.column]) {
                diagnostics.vifs[column] = Some(f64::INFINITY);
            }
        }
        diagnostics.severity =
            Severity::of_vif(diagnostics.vifs.iter().flatten().fold(1.0, |a, &b| a.max(b)));
        diagnostics.belsley = Some(belsley(z, factor)?);
        diagnostics.dependencies = [factor.dependencies.clone(), near_dependencies(factor, z)].concat();
        Ok(diagnostics)
    }
}

/// The correlations among the columns of `x`; NaN for a constant column.
pub fn correlations(x: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    let no_response = vec![0.0; x.nrows()];
    let data = predictors_alone(x, &no_response, true)?;
    let (lower, places) = (data.column_products(), data.scales.spread(None, |j, _| Some(j)));
    Ok(Mat::from_fn(x.ncols(), x.ncols(), |a, b| {
        places[a].zip(places[b]).map_or(f64::NAN, |(i, j)| lower[(i.max(j), i.min(j))].clamp(-1.0, 1.0))
    }))
}

fn predictors_alone<'a>(
    x: MatRef<'a, f64>,
    zeros: &'a [f64],
    intercept: bool,
) -> Result<Reduction<'a>, Error> {
    let (rows, _) = Rows::new(x, column(zeros), None)?;
    Reduction::of_rows(rows, Convention { intercept, ..Convention::default() }, Purpose::Result)
}

fn belsley(z: &Scales, factor: &Factor) -> Result<Belsley, Error> {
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
