//! The estimators in a study.

use std::fmt;
use std::sync::Arc;

use collinear_core::spectral::Spectrum;
use collinear_core::{Components, Estimator, LiuD, Penalty, RidgeRule};
use serde::{Deserialize, Serialize};

use crate::{Formula, Loss, Measure, Quantity};

/// An estimator of your own: V·diag(f)·α for factors f that you compute.
pub trait CustomFilter: Send + Sync {
    /// Writes one factor per component of a replication. A NaN makes the replication undefined.
    fn factors(&self, spectrum: &Spectrum, factors: &mut [f64]);
}

/// A [`CustomFilter`] inside a study. It is stored by its contestant's name alone.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Custom {
    #[serde(skip)]
    pub(crate) filter: Option<Arc<dyn CustomFilter>>,
}

/// A named estimator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contestant {
    /// Its name in the results.
    pub name: String,
    /// How it is fitted and tuned.
    pub(crate) method: Method,
    /// What is used in a replication where `method` is undefined.
    pub(crate) fallback: Option<Method>,
}

/// The estimators that are tuned by one continuous number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Family {
    /// f = λ/(λ+k).
    Ridge,
    /// f = (λ−k)/(λ+k).
    KibriaLukman,
    /// f = (λ+d)/(λ+1).
    Liu,
}

/// How an estimator gets its filter factors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    /// One of the core crate's.
    BuiltIn(Estimator),
    /// k or d comes from a formula.
    Formula(Family, Formula),
    /// k is the one that minimises this replication's true loss. No rule for k can do better.
    Oracle(Family, Loss),
    /// The factors come from a formula.
    Filter {
        /// The formula for f.
        formula: Formula,
        /// The ridge rule that gives the formula its `k`.
        k: Option<Box<Method>>,
    },
    /// The factors come from Rust code.
    Custom(Custom),
}

impl Family {
    /// The estimator with its parameter fixed at `value`.
    pub(crate) fn at(self, value: f64) -> Estimator {
        match self {
            Self::Ridge => Estimator::Ridge(value.into()),
            Self::KibriaLukman => Estimator::KibriaLukman(value.into()),
            Self::Liu => Estimator::Liu(LiuD::Fixed(value)),
        }
    }
}

impl Contestant {
    /// How it is fitted and tuned, in words.
    pub fn definition(&self) -> String {
        match &self.fallback {
            Some(fallback) => format!("{}; where that is undefined, {fallback}", self.method),
            None => self.method.to_string(),
        }
    }

    /// Whether `measure` means anything for this estimator. PCR has no k, for example.
    pub fn has(&self, measure: Measure) -> bool {
        !measure.quantity().is_tuning() || self.method.tuning() == Some(measure.quantity())
    }

    /// Whether it knows the true β, and so is a yardstick that cannot win.
    pub fn is_oracle(&self) -> bool {
        self.any(|method| matches!(method, Method::Oracle(..)))
    }

    /// Whether k can come out as 0 or ∞.
    pub(crate) fn reaches_boundaries(&self) -> bool {
        let reaches = |rule: RidgeRule| rule.is_search() || rule == RidgeRule::Dk;
        self.method.tuning() == Some(Quantity::K)
            && self.any(|method| match method {
                Method::BuiltIn(estimator) => estimator.ridge_rule().is_some_and(reaches),
                _ => true,
            })
    }

    pub(crate) fn uses(&self, test: impl Fn(&Estimator) -> bool) -> bool {
        self.any(|method| matches!(method, Method::BuiltIn(estimator) if test(estimator)))
    }

    fn any(&self, test: impl Fn(&Method) -> bool) -> bool {
        std::iter::once(&self.method).chain(&self.fallback).any(|method| match method {
            Method::Filter { k: Some(k), .. } => test(k),
            method => test(method),
        })
    }
}

impl Method {
    /// The parameter that it chooses.
    pub(crate) fn tuning(&self) -> Option<Quantity> {
        match self {
            Self::BuiltIn(Estimator::Ols) | Self::Filter { k: None, .. } | Self::Custom(_) => None,
            Self::BuiltIn(Estimator::Pcr(_) | Estimator::Pls(_)) => Some(Quantity::Components),
            Self::BuiltIn(Estimator::Liu(_)) | Self::Formula(Family::Liu, _) => Some(Quantity::D),
            _ => Some(Quantity::K),
        }
    }

    /// Whether every factor is 1 when there are `p` components.
    pub(crate) fn is_least_squares(&self, p: usize) -> bool {
        let Self::BuiltIn(estimator) = *self else { return false };
        let unshrunk =
            [Estimator::Ols, Family::Ridge.at(0.0), Family::KibriaLukman.at(0.0), Family::Liu.at(1.0)];
        unshrunk.contains(&estimator)
            || estimator
                .components()
                .is_some_and(|rule| [Components::Count(p), Components::Variance(1.0)].contains(&rule))
    }

    /// Whether the factors depend on the predictors alone.
    pub(crate) fn ignores_response(&self) -> bool {
        match self {
            Self::BuiltIn(estimator @ Estimator::Pcr(_)) => !estimator.cross_validates(),
            Self::BuiltIn(Estimator::Ridge(k) | Estimator::KibriaLukman(k)) => matches!(k, Penalty::Fixed(_)),
            Self::BuiltIn(estimator) => matches!(estimator, Estimator::Ols | Estimator::Liu(LiuD::Fixed(_))),
            Self::Formula(_, formula) => formula.ignores_response(),
            Self::Filter { formula, k } => {
                formula.ignores_response() && k.as_deref().is_none_or(Self::ignores_response)
            }
            Self::Oracle(..) | Self::Custom(_) => false,
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ridge => "ridge, k",
            Self::KibriaLukman => "Kibria–Lukman, k",
            Self::Liu => "Liu, d",
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let penalty = |family: Family, penalty: &Penalty| match penalty {
            Penalty::Fixed(k) => format!("{family} = {k}"),
            Penalty::Rule(rule) => format!("{family} by {rule}: {}", rule.formula()),
        };
        let components = |name: &str, rule: &Components| match rule {
            Components::Count(count) => format!("{name}, components = {count}"),
            Components::Kaiser => format!("{name}, the components with λ > 1"),
            Components::Variance(share) => {
                format!("{name}, the fewest components that hold {share} of the variance")
            }
            Components::Cv => format!("{name}, components by 10-fold cross-validation"),
            Components::Cv1se => {
                format!("{name}, the fewest components within one SE of the least 10-fold error")
            }
        };
        f.write_str(&match self {
            Self::BuiltIn(Estimator::Ols) => "least squares".into(),
            Self::BuiltIn(Estimator::Ridge(k)) => penalty(Family::Ridge, k),
            Self::BuiltIn(Estimator::KibriaLukman(k)) => penalty(Family::KibriaLukman, k),
            Self::BuiltIn(Estimator::Pcr(rule)) => components("PCR", rule),
            Self::BuiltIn(Estimator::Pls(rule)) => components("PLS", rule),
            Self::BuiltIn(Estimator::Liu(LiuD::Fixed(d))) => format!("Liu, d = {d}"),
            Self::BuiltIn(Estimator::Liu(LiuD::Gcv)) => "Liu, d by gcv".into(),
            Self::BuiltIn(Estimator::Liu(LiuD::Loo)) => "Liu, d by loo".into(),
            Self::Formula(family, formula) => format!("{family} = {formula}"),
            Self::Oracle(family, loss) => {
                format!("{family} minimises each replication's true {}", Measure::Mean(loss.quantity()))
            }
            Self::Filter { formula, k: None } => format!("filter f = {formula}"),
            Self::Filter { formula, k: Some(k) } => format!("filter f = {formula}, with the penalty of {k}"),
            Self::Custom(_) => "a filter written in Rust".into(),
        })
    }
}

impl PartialEq for Custom {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Custom")
    }
}
