//! The rules that a study can name for a parameter.

use std::fmt;

use collinear_core::RidgeRule;
use serde::{Deserialize, Serialize};

use crate::{Loss, Measure};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rule {
    /// One that an analyst can use on a data set.
    Core(RidgeRule),
    /// A search for the least of something that only a simulation has.
    Least(Target),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    /// The error on a separate set of rows.
    Validation,
    /// The replication's true loss. No rule can do better.
    Oracle(Loss),
}

impl Target {
    pub const NAMES: [(&str, Self); 3] = [
        ("validation", Self::Validation),
        ("oracle", Self::Oracle(Loss::Coefficients)),
        ("oracle_prediction", Self::Oracle(Loss::Prediction)),
    ];
}

impl Rule {
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let targets = Target::NAMES.map(|(name, target)| (name, Self::Least(target)));
        RidgeRule::ALL.iter().map(|&rule| (rule.name(), Self::Core(rule))).chain(targets)
    }

    pub fn name(self) -> &'static str {
        Self::all().find(|&(_, rule)| rule == self).map_or("", |(name, _)| name)
    }

    /// Whether it tries values of the parameter, and so depends on the filter.
    pub fn is_search(self) -> bool {
        !matches!(self, Self::Core(rule) if !rule.is_search())
    }
}

/// What follows a parameter's name in a definition.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(rule) if rule.is_search() => write!(f, "by {rule}"),
            Self::Core(rule) => write!(f, "by {rule}: {}", rule.formula()),
            Self::Least(Target::Validation) => f.write_str("by the least error on a separate validation set"),
            Self::Least(Target::Oracle(loss)) => {
                write!(f, "minimises each replication's true {}", Measure::Mean(loss.quantity()))
            }
        }
    }
}
