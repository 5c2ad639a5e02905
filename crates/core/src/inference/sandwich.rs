//! Standard errors of least squares that do not assume independent rows of one spread.
//!
//! With Q the orthonormal basis of the model's columns, the coefficients are W·Q'y. So their
//! covariance is W·M·W', where M estimates that of Q'y.

use std::f64::consts::PI;
use std::fmt;

use faer::{Mat, MatRef};

use super::basis::Basis;
use super::shortfall::shortfalls;
use super::support::{Support, supports};
use crate::error::{Error, Undefined, check_length};
use crate::numeric::linalg::{product, scale_columns};
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::rows::Standardized;
use crate::solver::Factor;
use crate::splits::{in_runs, ranks, renumbered};

/// Longer series are summed into this many runs of periods, far shorter than the shortest cosine.
const MOST_PERIODS: usize = 20_000;
/// With this many cosines, t is normal to within 0.3%.
const MOST_COSINES: usize = 400;

/// Operations that the correction for trends may cost. A series too long for it has little need of it.
const MOST_CORRECTING: usize = 1 << 28;

/// What least squares' standard errors allow for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum StandardErrors {
    /// Nothing: independent rows of one spread, as in R's `lm`.
    #[default]
    Classical,
    /// An uneven spread, by HC3.
    Hc3,
    /// Any correlation within groups, given a label for each row: HC1, with t on one less than the groups.
    Cluster(Vec<u32>),
    /// Correlation over time, given each row's time: the equal-weighted cosine estimator, raised where
    /// trending predictors make it fall short.
    Hac(Vec<f64>),
}

impl fmt::Display for StandardErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Classical => "classical",
            Self::Hc3 => "hc3",
            Self::Cluster(_) => "cluster",
            Self::Hac(_) => "hac",
        })
    }
}

/// M over s², and its degrees of freedom.
pub(super) struct Meat {
    pub matrix: Mat<f64>,
    pub df: f64,
    /// What each coefficient's variance is then multiplied by; empty for no correction.
    corrections: Vec<f64>,
    /// What each coefficient rests on; empty if nothing is known against any.
    supports: Vec<Support>,
}

impl Meat {
    /// Σ qq'·e²/(1 − h)². A row of leverage 1 has no residual to go by, and gets s².
    fn hc3(basis: &Basis<'_, '_>, residuals: &[f64]) -> Self {
        let variance =
            |row: usize, h: f64| if h < 1.0 - 1e-9 { (residuals[row] / (1.0 - h)).powi(2) } else { 1.0 };
        let matrix = basis.weighted_products(variance);
        Self { matrix, df: basis.residual_df(), corrections: Vec::new(), supports: Vec::new() }
    }

    fn cluster(
        basis: &Basis<'_, '_>,
        residuals: &[f64],
        labels: &[u32],
        directions: MatRef<'_, f64>,
    ) -> Result<Self, Undefined> {
        let (groups, count) = renumbered(labels.iter().copied());
        let df = Some(count as f64 - 1.0).filter(|&df| df > 0.0).ok_or(Undefined::TooFewClusters)?;
        let hc1 = (df + 1.0) / df * (groups.len() - 1) as f64 / basis.residual_df();
        Ok(Self {
            matrix: squared(&basis.sums(&groups, count, residuals), hc1),
            df,
            corrections: Vec::new(),
            supports: supports(basis, &basis.leverages(), (&groups, count), directions),
        })
    }

    fn cosine(
        basis: &Basis<'_, '_>,
        residuals: &[f64],
        periods: &[f64],
        directions: MatRef<'_, f64>,
    ) -> Result<Self, Undefined> {
        let (ranks, count) = ranks(periods);
        if count < 2 {
            return Err(Undefined::TooFewClusters);
        }
        let cosines = ((0.4 * (count as f64).powf(2.0 / 3.0)) as usize).clamp(1, MOST_COSINES);
        let runs = count.min(MOST_PERIODS);
        let run_of = in_runs(&ranks, count, runs);
        let waves =
            Mat::from_fn(cosines, runs, |j, t| (PI * (j + 1) as f64 * (t as f64 + 0.5) / runs as f64).cos());
        let projected = product(waves.as_ref(), basis.sums(&run_of, runs, residuals).as_ref());
        let mut meat = Self {
            matrix: squared(&projected, 2.0 / cosines as f64),
            df: cosines as f64,
            corrections: Vec::new(),
            supports: Vec::new(),
        };
        if basis.width().pow(2) * cosines.max(12) * runs <= MOST_CORRECTING {
            meat.corrections = shortfalls(basis, (&run_of, residuals), waves.as_ref(), directions);
            if runs < ranks.len() {
                meat.supports = supports(basis, &basis.leverages(), (&run_of, runs), directions);
            }
        } else {
            // The cosines cannot tell apart the periods of a stretch, so the stretches act as groups. A
            // spell that straddles two of them lies within one when they are moved by half their length.
            let (leverages, halves) = (basis.leverages(), in_runs(&ranks, count, 2 * (cosines + 1)));
            let [first, second] = [0, 1].map(|shift| {
                let stretches: Vec<u32> = halves.iter().map(|half| (half + shift) / 2).collect();
                supports(basis, &leverages, (&stretches, cosines + 2), directions)
            });
            meat.supports = first.into_iter().zip(second).map(|(a, b)| a.min(b)).collect();
        }
        Ok(meat)
    }

    /// What the coefficient in this row of W rests on.
    pub fn support(&self, row: usize) -> Support {
        match self.corrections.get(row) {
            Some(correction) if correction.is_nan() => Support::One,
            _ => self.supports.get(row).copied().unwrap_or(Support::Ample),
        }
    }

    /// What its variance is multiplied by, which is NaN if it has none.
    pub fn correction(&self, row: usize) -> f64 {
        match self.support(row) {
            Support::One => f64::NAN,
            _ => self.corrections.get(row).copied().unwrap_or(1.0),
        }
    }

    /// B⁻¹MB⁻¹, for a robust fit's B = Σ qq'·ψ′/mean ψ′. Where the spread is uneven, the rows that the loss
    /// stops listening to are not spread evenly over the predictors, so B is not the identity.
    pub fn between_breads(mut self, z: Standardized<'_, '_>, factor: &Factor, curvatures: &[f64]) -> Self {
        let mut bread = Basis::new(z, factor).weighted_products(|row, _| curvatures[row]);
        // It is singular if a level has no row within the loss's bend, and the identity is then the best guess.
        if let Some(root) = cholesky(bread.as_mut())
            .filter(|root| root.diagonal().column_vector().iter().all(|&entry| entry > 1e-3))
        {
            solve_cholesky(root, self.matrix.as_mut());
            solve_cholesky(root, self.matrix.as_mut().transpose_mut());
        }
        self
    }
}

impl StandardErrors {
    /// The same for some `rows` of `all`.
    pub(crate) fn among(&self, rows: &[usize], all: usize) -> Result<Self, Error> {
        self.check(all)?;
        Ok(match self {
            Self::Cluster(groups) => Self::Cluster(rows.iter().map(|&row| groups[row]).collect()),
            Self::Hac(periods) => Self::Hac(rows.iter().map(|&row| periods[row]).collect()),
            _ => self.clone(),
        })
    }

    fn check(&self, rows: usize) -> Result<(), Error> {
        match self {
            Self::Cluster(groups) => check_length("the groups", groups.len(), rows),
            Self::Hac(periods) => check_length("the periods", periods.len(), rows),
            _ => Ok(()),
        }
    }

    /// From weighted `residuals` in units of s. Classical errors have M = s²I, and give `None`.
    pub(super) fn meat(
        &self,
        z: Standardized<'_, '_>,
        factor: &Factor,
        residuals: &[f64],
    ) -> Result<Option<Meat>, Error> {
        self.check(z.height())?;
        let basis = Basis::new(z, factor);
        let directions = || factor.directions(&(0..=z.width()).collect::<Vec<_>>());
        Ok(match self {
            Self::Classical => None,
            Self::Hc3 => Some(Meat::hc3(&basis, residuals)),
            Self::Cluster(labels) => Some(Meat::cluster(&basis, residuals, labels, directions().as_ref())?),
            Self::Hac(periods) => Some(Meat::cosine(&basis, residuals, periods, directions().as_ref())?),
        })
    }
}

/// S'S, `times` a factor.
fn squared(scores: &Mat<f64>, times: f64) -> Mat<f64> {
    scale_columns(product(scores.transpose(), scores.as_ref()).as_ref(), |_| times)
}
