//! The values that design keys take, and their labels.

use std::fmt;
use std::sync::Arc;

use collinear_core::faer::{Mat, Side};
use serde::{Deserialize, Serialize};

use super::{DataSource, UserData};
use crate::digest::digest;

/// How the predictors are correlated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Structure {
    /// Every pair has the same correlation.
    Equicorrelated,
    /// Predictors i and j have the correlation to the power |i − j|.
    Ar1,
    /// xⱼ = √(1−ρ²)·zⱼ + ρ·zₚ₊₁, so that every pair has correlation ρ².
    Standard,
    /// The same with zₚ as the shared variate, which gives the last predictor another variance.
    StandardShared,
    /// Independent blocks of this many, equicorrelated within.
    BlockSize(usize),
    /// This correlation matrix.
    Matrix(Arc<[Vec<f64>]>),
    /// A correlation matrix with this √(λ₁/λₚ), whose eigenvalues fall in equal ratios.
    ConditionNumber(f64),
}

/// The direction of the true slopes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Beta {
    /// (1, 1, …).
    #[default]
    Equal,
    /// The eigenvector of Σ with the largest eigenvalue, which favours shrinkage.
    Leading,
    /// The one with the smallest, which does not.
    Trailing,
    /// No signal.
    Zero,
    /// The least-squares slopes of the response in the user's file.
    Fitted,
    /// These slopes.
    Values(Arc<[f64]>),
    /// Slope j is the value of this formula in j, p and n.
    Formula(Arc<str>),
    /// So many ones, and then zeros.
    Sparse(usize),
    /// Drawn afresh in each replication.
    Random {
        /// What each slope is drawn from.
        slopes: Slopes,
        /// How many slopes, in random places, are not zero; all of them if `None`.
        sparse: Option<usize>,
    },
}

/// The distribution of a random slope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Slopes {
    /// Standard normal.
    Normal,
    /// Uniform from 0 to 1.
    Uniform,
    /// 1 or −1.
    Signs,
}

impl Slopes {
    pub(super) const NAMES: [(&str, Self); 3] =
        [("normal", Self::Normal), ("uniform", Self::Uniform), ("signs", Self::Signs)];
}

/// Rows that are moved away from the rest. Each share counts from the first row, so kinds overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outliers {
    /// The share of rows whose response is moved.
    pub y: f64,
    /// The share whose predictors are moved after the response is made, as by a recording error.
    pub x: f64,
    /// The share whose predictors are moved before it is made, so that they still follow the model.
    pub leverage: f64,
    /// How far, in units of σ and of each predictor's standard deviation.
    pub shift: f64,
    /// How many of the predictors, from the first, are moved; all of them if `None`.
    pub columns: Option<usize>,
}

impl Outliers {
    /// How far row `row` of `rows` is moved: its `y`, `x` and `leverage` shifts.
    pub(crate) fn shifts(&self, row: usize, rows: usize) -> [f64; 3] {
        let is_moved = |share: f64| (row as f64) < (share * rows as f64).round();
        [self.y, self.x, self.leverage].map(|share| if is_moved(share) { self.shift } else { 0.0 })
    }

    pub(crate) fn moves_predictors(&self) -> bool {
        self.x + self.leverage > 0.0
    }
}

/// The errors' distribution. Each is rescaled to variance σ², if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Errors {
    /// Normal.
    #[default]
    Normal,
    /// Student's t with these degrees of freedom.
    T(f64),
    /// A centred gamma distribution with this skewness.
    Skewed(f64),
    /// Normal, but some errors are wider.
    Contaminated {
        /// The share that are.
        share: f64,
        /// How many times wider.
        scale: f64,
    },
    /// Normal with variance proportional to exp(γz), for z the standardised first predictor.
    Heteroscedastic(f64),
    /// Cauchy with scale σ, which has no mean and no variance.
    Cauchy,
    /// Normal, with this correlation between each row and the next.
    Ar1(f64),
}

/// Where the predictors come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Predictors {
    /// Drawn afresh in each replication.
    #[default]
    Random,
    /// Drawn once for the cell.
    Fixed,
    /// The user's own.
    File(Arc<UserData>),
}

/// The units in which β is stated and coefficient errors are measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rescale {
    /// As drawn, or as in the file.
    #[default]
    Raw,
    /// Centred, with variance 1 (divisor n − 1).
    UnitVariance,
    /// Centred, with sum of squares 1.
    UnitLength,
}

impl Rescale {
    pub(crate) fn variance(self, n: usize) -> Option<f64> {
        match self {
            Self::Raw => None,
            Self::UnitVariance => Some(1.0),
            Self::UnitLength => Some(1.0 / (n - 1) as f64),
        }
    }
}

impl Structure {
    pub(crate) fn takes_correlation(&self) -> bool {
        !matches!(self, Self::Matrix(_) | Self::ConditionNumber(_))
    }
}

/// The Cholesky factor, if the matrix is positive definite by more than rounding.
pub(crate) fn cholesky(rows: &[Vec<f64>]) -> Option<Mat<f64>> {
    let matrix = Mat::from_fn(rows.len(), rows.len(), |i, j| rows[i][j]);
    let root = matrix.llt(Side::Lower).ok()?.L().to_owned();
    (0..rows.len()).all(|j| root[(j, j)] > 1e-7).then_some(root)
}

impl Beta {
    pub(super) fn is_too_long_to_print(&self) -> bool {
        matches!(self, Self::Values(values) if values.len() > 8)
    }
}

/// Tells apart lists of numbers that are too many to print.
fn fingerprint<'a>(values: impl IntoIterator<Item = &'a f64>) -> String {
    let digest = digest(values.into_iter().flat_map(|value| value.to_le_bytes()));
    format!("#{:08x}", (digest ^ digest >> 64) as u32)
}

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equicorrelated => write!(f, "equicorrelated"),
            Self::Ar1 => write!(f, "ar1"),
            Self::Standard => write!(f, "standard"),
            Self::StandardShared => write!(f, "standard_shared"),
            Self::BlockSize(size) => write!(f, "block_size({size})"),
            Self::Matrix(rows) => write!(f, "matrix({})", fingerprint(rows.iter().flatten())),
            Self::ConditionNumber(kappa) => write!(f, "condition_number({kappa})"),
        }
    }
}

impl fmt::Display for Beta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equal => write!(f, "equal"),
            Self::Leading => write!(f, "leading"),
            Self::Trailing => write!(f, "trailing"),
            Self::Zero => write!(f, "zero"),
            Self::Fitted => write!(f, "fitted"),
            Self::Formula(formula) => write!(f, "formula({formula})"),
            Self::Sparse(count) => write!(f, "sparse({count})"),
            Self::Random { slopes, sparse } => {
                let count = sparse.map(|count| format!("; sparse {count}")).unwrap_or_default();
                write!(f, "random({}{count})", Slopes::NAMES[*slopes as usize].0)
            }
            Self::Values(values) if self.is_too_long_to_print() => {
                write!(f, "values({})", fingerprint(values.iter()))
            }
            Self::Values(values) => {
                write!(f, "values({})", values.iter().map(f64::to_string).collect::<Vec<_>>().join("; "))
            }
        }
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Normal => write!(f, "normal"),
            Self::T(df) => write!(f, "t({df})"),
            Self::Skewed(skewness) => write!(f, "skewed({skewness})"),
            Self::Contaminated { share, scale } => write!(f, "contaminated({share}; {scale})"),
            Self::Heteroscedastic(strength) => write!(f, "heteroscedastic({strength})"),
            Self::Cauchy => write!(f, "cauchy"),
            Self::Ar1(correlation) => write!(f, "ar1({correlation})"),
        }
    }
}

impl fmt::Display for Outliers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns.unwrap_or(0) as f64;
        let parts = [
            ("y", self.y),
            ("x", self.x),
            ("leverage", self.leverage),
            ("shift", self.shift),
            ("columns", columns),
        ];
        let stated = parts.iter().filter(|(_, value)| *value != 0.0);
        let stated: Vec<String> = stated.map(|(name, value)| format!("{name} {value}")).collect();
        if stated.is_empty() { f.write_str("none") } else { f.write_str(&stated.join("; ")) }
    }
}

impl fmt::Display for Predictors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => write!(f, "random"),
            Self::Fixed => write!(f, "fixed"),
            Self::File(data) => {
                let DataSource { file, y, formula, sheet, .. } = &data.source;
                let parts = [file].into_iter().chain(sheet).chain(y).chain(formula).map(String::as_str);
                write!(f, "file({})", parts.collect::<Vec<_>>().join("; "))
            }
        }
    }
}

impl fmt::Display for Rescale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Raw => "raw",
            Self::UnitVariance => "unit_variance",
            Self::UnitLength => "unit_length",
        })
    }
}
