//! How collinear the predictors are, and which of them cause it.

use faer::{Mat, MatRef};

use crate::dependency::near_dependencies;
use crate::reduce::linalg::{self, Svd, apply, product, scale_columns, squares};
use crate::reduce::{Decomposition, Factor, Gram, Standardized};
use crate::{Dependency, Error, Regression};

/// The conventional thresholds: 80% and 90% of a predictor's variance explained by the others.
pub(crate) const MODERATE_VIF: f64 = 5.0;
const SEVERE_VIF: f64 = 10.0;

/// How serious the collinearity is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Every VIF is below 5.
    Negligible,
    /// The largest VIF is from 5 to 10.
    Moderate,
    /// Some VIF is 10 or more.
    Severe,
    /// Some predictor is an exact combination of others.
    Exact,
    /// There are more predictors than the rows can separate.
    Wide,
}

impl Severity {
    /// The severity that one VIF shows.
    pub fn of_vif(vif: f64) -> Self {
        match vif {
            ..MODERATE_VIF => Self::Negligible,
            ..SEVERE_VIF => Self::Moderate,
            f64::INFINITY => Self::Exact,
            _ => Self::Severe,
        }
    }
}

/// Belsley's table, from uncentred unit-length columns with the intercept among them.
#[derive(Clone, Debug)]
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
        let no_response = vec![0.0; x.nrows()];
        let regression = Regression::new(x, &no_response).intercept(intercept);
        let (z, decomposition) = (regression.standardized()?, regression.decomposition()?);
        let mut eigenvalues = decomposition.spectrum.eigenvalues().to_vec();
        eigenvalues.resize(z.width(), 0.0);
        let mut diagnostics = Self {
            severity: Severity::Wide,
            rank: decomposition.spectrum.rank(),
            vifs: Vec::new(),
            condition_number: eigenvalues.last().map(|last| (eigenvalues[0] / last).sqrt()),
            eigenvalues,
            belsley: None,
            dependencies: Vec::new(),
        };
        if z.is_wide() {
            let vifs = spectral_vifs(z, decomposition);
            diagnostics.vifs = z.spread(None, |j, _| Some(vifs[j]));
            return Ok(diagnostics);
        }
        let factor = regression.factor()?;
        diagnostics.vifs = z.spread(None, |j, _| Some(factor.vif(j)));
        for dependency in &factor.dependencies {
            for column in dependency.terms.iter().map(|term| term.0).chain([dependency.column]) {
                diagnostics.vifs[column] = Some(f64::INFINITY);
            }
        }
        diagnostics.severity =
            Severity::of_vif(diagnostics.vifs.iter().flatten().fold(1.0, |a, &b| a.max(b)));
        diagnostics.belsley = Some(belsley(z, factor)?);
        diagnostics.dependencies = [factor.dependencies.clone(), near_dependencies(factor)].concat();
        Ok(diagnostics)
    }
}

/// The correlations among the columns of `x`; NaN for a constant column.
pub fn correlations(x: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    let no_response = vec![0.0; x.nrows()];
    let regression = Regression::new(x, &no_response);
    let z = regression.standardized()?;
    let (mut gram, places) = (Gram::of_columns(z).0, z.spread(None, |j, _| Some(j)));
    let lower = gram.lower();
    Ok(Mat::from_fn(x.ncols(), x.ncols(), |a, b| {
        places[a].zip(places[b]).map_or(f64::NAN, |(i, j)| lower[(i.max(j), i.min(j))].clamp(-1.0, 1.0))
    }))
}

/// Σvⱼₖ²/λₖ for each of Z's columns; ∞ for one that reaches outside the span of V.
pub(crate) fn spectral_vifs(z: &Standardized<'_>, decomposition: &Decomposition) -> Vec<f64> {
    let v2 = squares(&decomposition.loadings(z).to_owned());
    let inverses: Vec<f64> =
        decomposition.spectrum.eigenvalues().iter().map(|lambda| lambda.recip()).collect();
    let inside = apply(v2.as_ref(), &vec![1.0; inverses.len()]);
    let vif = |(j, variance): (usize, f64)| match inside[j] > 1.0 - 1e-10 {
        true => variance * (z.columns[j].length * z.columns[j].weight).powi(2),
        false => f64::INFINITY,
    };
    apply(v2.as_ref(), &inverses).into_iter().enumerate().map(vif).collect()
}

fn belsley(z: &Standardized<'_>, factor: &Factor) -> Result<Belsley, Error> {
    let first = usize::from(z.intercept);
    let kept = || z.intercept.then_some(None).into_iter().chain(factor.kept.iter().map(|&j| Some(j)));
    // The uncentred columns have the factor R with one more row on top: √n times their means.
    let mut uncentred = Mat::zeros(first + factor.r.nrows(), first + factor.kept.len());
    for (place, variable) in kept().enumerate() {
        let Some(j) = variable else {
            uncentred[(0, 0)] = 1.0;
            continue;
        };
        let mean = z.columns[j].origin * z.columns[j].weight * (z.rows() as f64).sqrt();
        let entries = z.intercept.then_some(&mean).into_iter().chain(factor.r.col_as_slice(j));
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
