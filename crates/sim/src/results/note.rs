//! Why an estimate is missing, or needs care.

use std::fmt;

use crate::{Cell, Errors, Predictors};

/// A remark on an estimate. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// Least squares' errors have an infinite mean, since n ≤ p + 2 with random predictors.
    InfiniteMean,
    /// Another estimator in such a cell, whose mean may be infinite too.
    MeanMayBeInfinite,
    /// The errors may have no finite variance, since p − 2 ≤ n ≤ p + 4 with random predictors.
    FewRows,
    /// Squared errors have no finite variance under t errors with 4 degrees of freedom or fewer.
    HeavyErrors,
    /// Least squares has no unique solution.
    RankDeficient,
    /// More components were asked for than there are.
    PastRank,
    /// s² is undefined.
    NoResidualDf,
    /// An exact fit has no residual standard error.
    ExactFit,
    /// The rule gave no usable value.
    RuleUndefined,
    /// k was infinite in some replications.
    InfiniteK,
    /// k has so long a tail that its mean may not exist.
    HeavyTailedK,
    /// No slope has a sign to get wrong.
    ZeroBeta,
    /// The estimator made no error at all, so its efficiency is infinite.
    NoError,
    /// Under Cauchy errors, the errors of an estimator that is not robust may have no mean.
    CauchyErrors,
    /// A new row's Cauchy error has an infinite mean square, whatever the estimator.
    CauchyPrediction,
    /// Every replication has the same drawn predictors, so the standard error leaves out their draw.
    OneMatrix,
    /// The measure needs at least two replications.
    OneReplication,
}

impl Note {
    /// What the cell's design says about the tails of an estimator's loss. An estimator that is
    /// `bounded` does not divide by the smallest eigenvalues, and a `robust` one resists wild errors.
    pub(crate) fn on_tails(cell: &Cell, bounded: bool, robust: bool) -> Option<Self> {
        let has_few_rows = cell.predictors == Predictors::Random && cell.df().abs_diff(cell.p) <= 3;
        match cell.errors {
            Errors::Cauchy if !robust => Some(Self::CauchyErrors),
            _ if cell.is_nearly_square() && !bounded => Some(Self::MeanMayBeInfinite),
            _ if has_few_rows && !bounded => Some(Self::FewRows),
            Errors::T(..=4.0) if !robust => Some(Self::HeavyErrors),
            _ => None,
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InfiniteMean => {
                "the mean error of least squares does not exist (it is infinite) when n <= p + 2; use the median"
            }
            Self::MeanMayBeInfinite => "the mean may not exist when p <= n <= p + 2; use the median",
            Self::FewRows => "the variance may be infinite when p - 2 <= n <= p + 4; the Monte Carlo SE is unreliable",
            Self::HeavyErrors => "the variance is infinite under t errors with df <= 4; the Monte Carlo SE is unreliable",
            Self::RankDeficient => "least squares is undefined because the rank is below p",
            Self::PastRank => "undefined because there are fewer components than were asked for",
            Self::NoResidualDf => "undefined where it needs s² because there are no residual degrees of freedom",
            Self::ExactFit => "an exact fit has no residual standard error and counts as undefined",
            Self::RuleUndefined => "replications in which the rule gave no valid value count as undefined",
            Self::InfiniteK => "the penalty was infinite in some replications; see median_k and k_infinite",
            Self::HeavyTailedK => "the penalty has a heavy tail and its mean may not exist; use median_k",
            Self::NoError => "infinite because the estimator made no error",
            Self::CauchyErrors => "under Cauchy errors the mean may not exist unless the estimator is robust; use the median",
            Self::CauchyPrediction => "a new row's Cauchy error has an infinite mean square; use model_error",
            Self::OneMatrix => {
                "the Monte Carlo SE leaves out the draw of the fixed predictors, and another seed can give a very different value; set matrices = 20 to average over several"
            }
            Self::OneReplication => "undefined because it needs at least two replications",
            Self::ZeroBeta => "undefined because every true slope is zero",
        })
    }
}
