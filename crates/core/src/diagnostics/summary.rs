//! The diagnostics of a set of predictors, together.

use faer::{Mat, MatRef};

use super::belsley::{Belsley, belsley};
use super::inflation::{Inflation, Term, inflation};
use super::relations::near_dependencies;
use super::roots::Roots;
use super::severity::Severity;
use crate::dependency::Dependency;
use crate::error::Error;
use crate::numeric::linalg::{column, eigenvalues};
use crate::rows::{Convention, Rows};
use crate::solver::{Purpose, Reduction};

/// The largest λ₁/λₚ at which the correlation matrix, in working precision, leaves nine digits.
const MODEST_CONDITION: f64 = 1e7;
/// The fewest columns that are taken for a spectrum, and the correlation of most of its neighbours.
const SPECTRUM: (usize, f64) = (20, 0.95);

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
    /// The overall verdict, which is the worst term's.
    pub severity: Severity,
    /// The number of independent predictors.
    pub rank: usize,
    /// Each predictor's variance inflation factor: ∞ in an exact dependency, `None` if constant.
    pub vifs: Vec<Option<f64>>,
    /// The generalised VIF of each term.
    pub terms: Vec<Inflation>,
    /// The eigenvalues of the varying predictors' correlation matrix, falling; 0 past the rank.
    pub eigenvalues: Vec<f64>,
    /// √(λ₁/λₚ) on the correlation scale; `None` if no predictor varies.
    pub condition_number: Option<f64>,
    /// Belsley's table; `None` for wide data, and past [`MOST_FOR_BELSLEY`](Self::MOST_FOR_BELSLEY) predictors.
    pub belsley: Option<Belsley>,
    /// The exact dependencies, then the near ones, strongest first. A near one holds among the
    /// predictors that are not on the left of an earlier one. None for wide data.
    pub dependencies: Vec<Dependency>,
    /// How many near dependencies there are beyond the first 200, which are listed.
    pub unlisted: usize,
    /// Whether many columns are each nearly their neighbour, as in spectra. Near dependencies are
    /// then everywhere, and none is listed.
    pub is_spectral: bool,
}

impl Diagnostics {
    /// The most predictors for which Belsley's table, with its p² entries, is made.
    pub const MOST_FOR_BELSLEY: usize = 1000;

    /// Diagnoses the columns of `x`, for a model with or without an intercept.
    /// [`Regression::diagnostics_by`](crate::Regression::diagnostics_by) takes terms, weights and moments too.
    pub fn new(x: MatRef<'_, f64>, intercept: bool) -> Result<Self, Error> {
        Self::of(&predictors_alone(x, &vec![0.0; x.nrows()], None, intercept)?, &[])
    }

    /// The worst term's [`Inflation::per_column`].
    pub fn largest_vif(&self) -> f64 {
        self.terms.iter().fold(1.0, |largest, term| term.per_column.max(largest))
    }

    /// The fewest components that hold this `share` of the predictors' variance.
    pub fn effective_rank(&self, share: f64) -> usize {
        let mut left = share * self.eigenvalues.len() as f64;
        let falls_short = |eigenvalue: &&f64| {
            left -= **eigenvalue;
            left > 0.0
        };
        (1 + self.eigenvalues.iter().take_while(falls_short).count()).min(self.rank)
    }

    /// Of data whose predictors are scaled to unit length.
    pub(crate) fn of(data: &Reduction<'_>, terms: &[Term]) -> Result<Self, Error> {
        let (scales, terms) = (&data.scales, Term::checked(terms, data.scales.predictors())?);
        if scales.is_wide() {
            return Self::of_wide(data, &terms);
        }
        let is_many = scales.width() > Self::MOST_FOR_BELSLEY;
        let (eigenvalues, roots) = match is_many.then(|| of_correlations(data)).flatten() {
            Some(found) => found,
            None => (
                data.decomposition()?.spectra[0].eigenvalues().to_vec(),
                Roots::of_factor(data.factor()?, scales),
            ),
        };
        let vifs = roots.vifs(scales);
        let inflations = inflation(&roots, scales, &vifs, &terms);
        let is_close =
            |&j: &usize| (roots.direct.col(j - 1).transpose() * roots.direct.col(j)).abs() >= SPECTRUM.1;
        let is_spectral = is_spectrum(scales.width(), (1..scales.width()).filter(is_close).count());
        let inflated = terms
            .iter()
            .zip(&inflations)
            .filter(|(_, it)| it.severity() > Severity::Negligible && !is_spectral);
        let inflated: Vec<_> = inflated.map(|(term, _)| term.columns.clone()).collect();
        let (near, unlisted) = near_dependencies(&roots, scales, &inflated);
        Ok(Self {
            severity: inflations.iter().map(Inflation::severity).max().unwrap_or(Severity::Negligible),
            belsley: if is_many { None } else { Some(belsley(scales, data.factor()?)?) },
            dependencies: [roots.exact, near].concat(),
            unlisted,
            ..Self::without_relations(eigenvalues, scales.width(), vifs, inflations, is_spectral)
        })
    }

    fn of_wide(data: &Reduction<'_>, terms: &[Term]) -> Result<Self, Error> {
        let (scales, decomposition) = (&data.scales, data.decomposition()?);
        let own = decomposition.vifs(data.z().ok(), scales);
        let vifs = scales.spread(None, |j, _| Some(own[j]));
        let of_term = |term: &Term| {
            let logs: Vec<f64> = term.columns.clone().filter_map(|j| vifs[j].map(f64::ln)).collect();
            let log = if let [only] = logs[..] { only } else { f64::INFINITY };
            Inflation::new(logs.len(), log, log)
        };
        let (inflations, eigenvalues) =
            (terms.iter().map(of_term).collect(), decomposition.spectra[0].eigenvalues());
        let v = decomposition.loadings(data.z().ok());
        let correlation = |j: usize| {
            eigenvalues.iter().enumerate().map(|(k, it)| it * v[(j - 1, k)] * v[(j, k)]).sum::<f64>()
        };
        let close = (1..scales.width()).filter(|&j| correlation(j).abs() >= SPECTRUM.1).count();
        Ok(Self::without_relations(
            eigenvalues.to_vec(),
            scales.width(),
            vifs,
            inflations,
            is_spectrum(scales.width(), close),
        ))
    }

    /// As for wide data.
    fn without_relations(
        mut eigenvalues: Vec<f64>,
        width: usize,
        vifs: Vec<Option<f64>>,
        terms: Vec<Inflation>,
        is_spectral: bool,
    ) -> Self {
        let rank = eigenvalues.len();
        eigenvalues.resize(width, 0.0);
        let condition_number = eigenvalues.last().map(|last| (eigenvalues[0] / last).sqrt());
        let (severity, belsley, dependencies) = (Severity::Wide, None, Vec::new());
        Self {
            severity,
            rank,
            vifs,
            terms,
            eigenvalues,
            condition_number,
            belsley,
            dependencies,
            unlisted: 0,
            is_spectral,
        }
    }
}

fn is_spectrum(columns: usize, close_neighbours: usize) -> bool {
    columns >= SPECTRUM.0 && 3 * close_neighbours >= 2 * columns
}

/// The eigenvalues and roots of the correlation matrix itself, if it is conditioned well enough.
/// For many predictors that is several times quicker than the exact factor and its SVD.
fn of_correlations(data: &Reduction<'_>) -> Option<(Vec<f64>, Roots)> {
    let lower = data.column_products().lower().get(..data.scales.width(), ..data.scales.width());
    let (eigenvalues, roots) = rayon::join(|| eigenvalues(lower), || Roots::of_correlations(lower));
    let eigenvalues = eigenvalues.ok()?;
    let floor = (eigenvalues[0] / MODEST_CONDITION).max(1e12 * data.scales.rounding().powi(2));
    (eigenvalues[eigenvalues.len() - 1] > floor).then_some(eigenvalues).zip(roots)
}

/// The generalised VIF of each term of tall data, from the factor that least squares has made.
pub(crate) fn inflation_of(data: &Reduction<'_>, terms: &[Term]) -> Result<Vec<Inflation>, Error> {
    let (scales, terms) = (&data.scales, Term::checked(terms, data.scales.predictors())?);
    // Least squares leaves aliased columns out, so they inflate nothing.
    let roots = Roots { exact: Vec::new(), ..Roots::of_factor(data.factor()?, scales) };
    let mut vifs = roots.vifs(scales);
    data.factor()?.dependencies.iter().for_each(|aliased| vifs[aliased.column] = None);
    Ok(inflation(&roots, scales, &vifs, &terms))
}

/// The correlations among the columns of `x`; NaN for a constant column.
pub fn correlations(x: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    weighted_correlations(x, None)
}

/// The same with a weight for each row, if there are any.
pub fn weighted_correlations(x: MatRef<'_, f64>, weights: Option<&[f64]>) -> Result<Mat<f64>, Error> {
    let no_response = vec![0.0; x.nrows()];
    let data = predictors_alone(x, &no_response, weights, true)?;
    let (lower, places) = (data.column_products().lower(), data.scales.spread(None, |j, _| Some(j)));
    Ok(Mat::from_fn(x.ncols(), x.ncols(), |a, b| {
        places[a].zip(places[b]).map_or(f64::NAN, |(i, j)| lower[(i.max(j), i.min(j))].clamp(-1.0, 1.0))
    }))
}

fn predictors_alone<'a>(
    x: MatRef<'a, f64>,
    zeros: &'a [f64],
    weights: Option<&[f64]>,
    intercept: bool,
) -> Result<Reduction<'a>, Error> {
    let (rows, _) = Rows::new(x, column(zeros), weights)?;
    Reduction::of_rows(rows, Convention { intercept, ..Convention::default() }, Purpose::Result)
}
