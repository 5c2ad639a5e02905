//! The estimators in a study.

use std::fmt;
use std::sync::Arc;

use collinear_core::spectral::Spectrum;
use collinear_core::{Components, Estimator, Method as Family, RidgeRule, Setting, Tuning};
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
        let setting = match self {
            Self::BuiltIn(estimator) => estimator.setting(),
            Self::Formula(family, _) | Self::Oracle(family, _) => family.estimator().setting(),
            Self::Filter { k, .. } => return k.as_deref()?.tuning(),
            Self::Custom(_) => return None,
        };
        match setting {
            Setting::None => None,
            Setting::K(_) => Some(Quantity::K),
            Setting::D(_) => Some(Quantity::D),
            Setting::Components(_) => Some(Quantity::Components),
        }
    }

    /// Whether every factor is 1 when there are `p` components.
    pub(crate) fn is_least_squares(&self, p: usize) -> bool {
        let Self::BuiltIn(estimator) = *self else { return false };
        let unshrunk = [Tuning::K(0.0), Tuning::D(1.0), Tuning::Components(p)].map(Setting::from);
        estimator == Estimator::Ols
            || unshrunk.contains(&estimator.setting())
            || estimator.components() == Some(Components::Variance(1.0))
    }

    /// Whether the factors depend on the predictors alone.
    pub(crate) fn ignores_response(&self) -> bool {
        match self {
            Self::BuiltIn(estimator) => {
                estimator.method().is_linear()
                    && !estimator.cross_validates()
                    && estimator.ridge_rule().is_none()
            }
            Self::Formula(_, formula) => formula.ignores_response(),
            Self::Filter { formula, k } => {
                formula.ignores_response() && k.as_deref().is_none_or(Self::ignores_response)
            }
            Self::Oracle(..) | Self::Custom(_) => false,
        }
    }
}

/// A method with the name of its parameter, such as `ridge, k`.
fn parameter(family: Family) -> String {
    format!("{}, {}", family.label(), family.estimator().setting().keys().join(" and "))
}

fn built_in(estimator: &Estimator) -> String {
    let (family, name) = (estimator.method(), estimator.method().label());
    match (estimator.setting(), estimator.setting().value(), estimator.ridge_rule()) {
        (_, Some(value), _) => format!("{} = {value}", parameter(family)),
        (Setting::K(_), _, Some(rule)) => format!("{} by {rule}: {}", parameter(family), rule.formula()),
        (_, _, Some(rule)) => format!("{} by {rule}", parameter(family)),
        (Setting::Components(Components::Kaiser), ..) => format!("{name}, the components with λ > 1"),
        (Setting::Components(Components::Variance(share)), ..) => {
            format!("{name}, the fewest components that hold {share} of the variance")
        }
        (Setting::Components(Components::Cv), ..) => {
            format!("{name}, components by 10-fold cross-validation")
        }
        (Setting::Components(Components::Cv1se), ..) => {
            format!("{name}, the fewest components within one SE of the least 10-fold error")
        }
        (setting, ..) => match setting.rule_name() {
            Some(rule) => format!("{} by {rule}", parameter(family)),
            None => family.title().to_lowercase(),
        },
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::BuiltIn(estimator) => built_in(estimator),
            Self::Formula(family, formula) => format!("{} = {formula}", parameter(*family)),
            Self::Oracle(family, loss) => format!(
                "{} minimises each replication's true {}",
                parameter(*family),
                Measure::Mean(loss.quantity())
            ),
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
