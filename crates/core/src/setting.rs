//! How a method's parameter is chosen: a value, or a rule that finds one.

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::spectral::{Holdout, RidgeRule};

/// How to choose k, which is added to the diagonal of Z'Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Penalty {
    /// The method's own rule where the rows are independent, and [`RidgeRule::Cv`] where they are
    /// grouped, in time order, or split as given.
    #[default]
    Auto,
    /// This value, from 0 to ∞.
    Fixed(#[serde(with = "crate::numeric::stored::unbounded")] f64),
    /// A formula or a search.
    Rule(RidgeRule),
}

/// How to choose Liu's d. Searches cover −λₘᵢₙ ≤ d ≤ 1, where every factor lies in 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LiuD {
    /// `Gcv` where the rows are independent, and otherwise `Cv`.
    #[default]
    Auto,
    /// This value, at most 1.
    Fixed(f64),
    /// Minimum generalised cross-validation error.
    Gcv,
    /// Minimum leave-one-out error.
    Loo,
    /// Minimum error on the held-out rows of the splits in force.
    Cv,
}

/// How to choose the number of components. Zero leaves the intercept alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Components {
    /// This many.
    Count(usize),
    /// Those whose eigenvalue is above the mean, which is 1 on the correlation scale. PCR only.
    Kaiser,
    /// The fewest that hold this share of the predictors' variance. PCR only.
    Variance(f64),
    /// Minimum error on the held-out rows of the splits in force.
    #[default]
    Cv,
    /// The fewest within one standard error of that minimum.
    #[serde(rename = "cv_1se")]
    Cv1se,
    /// Minimum error when each row is left out in turn.
    Loo,
}

/// How to choose the penalty of the lasso or the elastic net. It is scikit-learn's `alpha`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LassoPenalty {
    /// This value, 0 or more.
    Fixed(f64),
    /// Minimum error on the held-out rows of the splits in force.
    #[default]
    Cv,
    /// The largest within one standard error of that minimum.
    #[serde(rename = "cv_1se")]
    Cv1se,
}

/// The elastic net's setting. It minimises RSS/2n + penalty·(a‖b‖₁ + (1 − a)‖b‖²/2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Net {
    /// The penalty.
    pub penalty: LassoPenalty,
    /// a, from 0 to 1, or `None` to choose it by the splits in force.
    pub l1_ratio: Option<f64>,
}

/// The setting of any method. Code outside a method's own file asks which kind of setting it has,
/// and never which method it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    /// There is nothing to tune.
    None,
    /// A penalty k.
    K(Penalty),
    /// Liu's d.
    D(LiuD),
    /// A number of components.
    Components(Components),
    /// The lasso's penalty.
    Lasso(LassoPenalty),
    /// The elastic net's penalty and ratio.
    Net(Net),
}

/// The value of a fit's tuning parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tuning {
    /// Least squares has none.
    None,
    /// The penalty k, which may be 0 or ∞.
    K(#[serde(with = "crate::numeric::stored::unbounded")] f64),
    /// Liu's d.
    D(f64),
    /// The number of components.
    Components(usize),
    /// The lasso's penalty.
    Lasso(f64),
    /// The elastic net's.
    Net {
        /// The whole penalty.
        penalty: f64,
        /// The lasso's share of it.
        l1_ratio: f64,
    },
}

impl Tuning {
    /// The penalty and the l1 ratio of a lasso or an elastic net.
    pub fn net(self) -> Option<(f64, f64)> {
        match self {
            Self::Lasso(penalty) => Some((penalty, 1.0)),
            Self::Net { penalty, l1_ratio } => Some((penalty, l1_ratio)),
            _ => None,
        }
    }
}

impl From<f64> for LassoPenalty {
    fn from(penalty: f64) -> Self {
        Self::Fixed(penalty)
    }
}

impl LassoPenalty {
    /// The searches, by name.
    pub const RULES: [(&str, Self); 2] = [("cv", Self::Cv), ("cv_1se", Self::Cv1se)];
}

impl From<RidgeRule> for Penalty {
    fn from(rule: RidgeRule) -> Self {
        Self::Rule(rule)
    }
}

impl From<f64> for Penalty {
    fn from(k: f64) -> Self {
        Self::Fixed(k)
    }
}

impl From<Tuning> for Setting {
    fn from(tuning: Tuning) -> Self {
        match tuning {
            Tuning::None => Self::None,
            Tuning::K(k) => Self::K(Penalty::Fixed(k)),
            Tuning::D(d) => Self::D(LiuD::Fixed(d)),
            Tuning::Components(count) => Self::Components(Components::Count(count)),
            Tuning::Lasso(penalty) => Self::Lasso(penalty.into()),
            Tuning::Net { penalty, l1_ratio } => {
                Self::Net(Net { penalty: penalty.into(), l1_ratio: Some(l1_ratio) })
            }
        }
    }
}

impl LiuD {
    /// The searches, by name.
    pub const RULES: [(&str, Self); 3] = [("gcv", Self::Gcv), ("loo", Self::Loo), ("cv", Self::Cv)];
}

impl Components {
    /// The rules that take no value, by name.
    pub const RULES: [(&str, Self); 4] =
        [("cv", Self::Cv), ("cv_1se", Self::Cv1se), ("loo", Self::Loo), ("kaiser", Self::Kaiser)];
}

impl Setting {
    /// The names of its options, in commands, study files and Python.
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::None => &[],
            Self::K(_) => &["k"],
            Self::D(_) => &["d"],
            Self::Components(_) => &["components"],
            Self::Lasso(_) => &["penalty"],
            Self::Net(_) => &["penalty", "l1_ratio"],
        }
    }

    /// The named rules for this kind of setting.
    pub fn rules(self) -> Vec<(&'static str, Self)> {
        match self {
            Self::None => Vec::new(),
            Self::K(_) => RidgeRule::ALL.iter().map(|&rule| (rule.name(), Self::K(rule.into()))).collect(),
            Self::D(_) => LiuD::RULES.map(|(name, rule)| (name, Self::D(rule))).into(),
            Self::Components(_) => {
                Components::RULES.map(|(name, rule)| (name, Self::Components(rule))).into()
            }
            Self::Lasso(_) | Self::Net(_) => {
                LassoPenalty::RULES.map(|(name, rule)| (name, self.with_penalty(rule))).into()
            }
        }
    }

    /// The setting of a lasso or an elastic net, as an elastic net's.
    pub fn net(self) -> Option<Net> {
        match self {
            Self::Lasso(penalty) => Some(Net { penalty, l1_ratio: Some(1.0) }),
            Self::Net(net) => Some(net),
            _ => None,
        }
    }

    pub(crate) fn with_penalty(self, penalty: LassoPenalty) -> Self {
        if let Self::Net(net) = self { Self::Net(Net { penalty, ..net }) } else { Self::Lasso(penalty) }
    }

    /// The name of its rule, unless a value is given.
    pub fn rule_name(self) -> Option<&'static str> {
        match self {
            Self::Components(Components::Variance(_)) => Some("variance"),
            _ => self.rules().into_iter().find(|&(_, rule)| rule == self).map(|(name, _)| name),
        }
    }

    /// The rule that finds k or d, where there is one.
    pub fn ridge_rule(self) -> Option<RidgeRule> {
        match self {
            Self::K(Penalty::Rule(rule)) => Some(rule),
            Self::D(LiuD::Gcv) => Some(RidgeRule::Gcv),
            Self::D(LiuD::Loo) => Some(RidgeRule::Loo),
            Self::D(LiuD::Cv) => Some(RidgeRule::Cv),
            _ => None,
        }
    }

    /// Its options as they would be typed, each with its key.
    pub fn typed(self) -> Vec<(&'static str, String)> {
        let main = match self {
            Self::Components(Components::Variance(share)) => {
                Some(format!("{}%", (1e14 * share).round() / 1e12))
            }
            _ => self.value().map(|value| value.to_string()).or(self.rule_name().map(String::from)),
        };
        let ratio =
            if let Self::Net(net) = self { net.l1_ratio.map(|ratio| ratio.to_string()) } else { None };
        self.keys().iter().zip([main, ratio]).filter_map(|(&key, text)| Some((key, text?))).collect()
    }

    /// The parameter, if it is given as a number.
    pub fn value(self) -> Option<f64> {
        match self {
            Self::K(Penalty::Fixed(value)) | Self::D(LiuD::Fixed(value)) => Some(value),
            Self::Components(Components::Count(count)) => Some(count as f64),
            Self::Lasso(LassoPenalty::Fixed(value))
            | Self::Net(Net { penalty: LassoPenalty::Fixed(value), .. }) => Some(value),
            _ => None,
        }
    }

    /// This kind of parameter at `value`.
    pub fn at(self, value: f64) -> Tuning {
        match self {
            Self::None => Tuning::None,
            Self::K(_) => Tuning::K(value),
            Self::D(_) => Tuning::D(value),
            Self::Components(_) => Tuning::Components(value as usize),
            Self::Lasso(_) => Tuning::Lasso(value),
            Self::Net(net) => Tuning::Net { penalty: value, l1_ratio: net.l1_ratio.unwrap_or(1.0) },
        }
    }

    /// Which rows its rule holds out and refits without, if any.
    pub fn holdout(self) -> Option<Holdout> {
        match self {
            Self::Components(Components::Cv | Components::Cv1se) => Some(Holdout::Splits),
            Self::Components(Components::Loo) => Some(Holdout::EachRow),
            Self::Net(Net { l1_ratio: None, .. }) => Some(Holdout::Splits),
            Self::Lasso(_) | Self::Net(_) => self.value().is_none().then_some(Holdout::Splits),
            _ => (self.ridge_rule() == Some(RidgeRule::Cv)).then_some(Holdout::Splits),
        }
    }

    /// The same kind of setting with its option `key` read from `text`, such as `0.01` or `loo`.
    pub(crate) fn parse(self, key: &'static str, text: &str) -> Result<Self, Error> {
        let named = self.rules().into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let number = text.parse::<f64>().ok();
        let named = named.filter(|_| key != "l1_ratio");
        let (value, allowed) = match self {
            Self::Net(net) if key == "l1_ratio" => {
                let ratio = number.map(Some).or(text.eq_ignore_ascii_case("cv").then_some(None));
                (ratio.map(|l1_ratio| Self::Net(Net { l1_ratio, ..net })), "a number from 0 to 1, or cv")
            }
            Self::Lasso(_) | Self::Net(_) => (
                number.map(|penalty| self.with_penalty(penalty.into())),
                "a number such as 0.1, cv or cv_1se",
            ),
            Self::None => (None, "left out"),
            Self::K(_) => (number.map(|k| Self::K(k.into())), "a number such as 0.01, or a rule's name"),
            Self::D(_) => (number.map(|d| Self::D(LiuD::Fixed(d))), "a number, gcv, loo or cv"),
            Self::Components(_) => {
                let percent = text.strip_suffix('%').and_then(|percent| format!("{percent}e-2").parse().ok());
                let share = percent.or(number.filter(|&share| share < 1.0)).map(Components::Variance);
                let choice = text.parse().ok().map(Components::Count).or(share);
                (choice.map(Self::Components), "a count, a share such as 95%, or cv, cv_1se, loo or kaiser")
            }
        };
        named.map(|(_, rule)| rule).or(value).ok_or_else(|| Error::Unreadable {
            name: key,
            text: text.into(),
            allowed,
        })
    }

    pub(crate) fn validate(self) -> Result<(), Error> {
        let refuse = |name, value, allowed| Err(Error::Parameter { name, value, allowed });
        match self {
            Self::K(Penalty::Fixed(k)) if k.is_nan() || k < 0.0 => refuse("k", k, "zero or more"),
            Self::D(LiuD::Fixed(d)) if !d.is_finite() || d > 1.0 => {
                refuse("d", d, "a finite number, at most 1")
            }
            Self::Components(Components::Variance(share)) if !(share > 0.0 && share <= 1.0) => {
                refuse("variance", share, "a share above 0 and at most 1")
            }
            Self::Lasso(_) | Self::Net(_) => match (self.value(), self.net().and_then(|net| net.l1_ratio)) {
                (Some(penalty), _) if !(0.0..f64::INFINITY).contains(&penalty) => {
                    refuse("penalty", penalty, "a finite number, 0 or more")
                }
                (_, Some(ratio)) if !(0.0..=1.0).contains(&ratio) => refuse("l1_ratio", ratio, "from 0 to 1"),
                (None, Some(ratio)) if ratio < 1e-6 => {
                    refuse("l1_ratio", ratio, "at least 1e-6 to search for a penalty; at 0, use ridge")
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// The rule that `Auto` stands for: `own` if the rows are independent, and otherwise `cv`.
    pub(crate) fn resolved(self, own: Self, rows_are_independent: bool) -> Self {
        match self {
            Self::K(Penalty::Auto) | Self::D(LiuD::Auto) if rows_are_independent => own,
            Self::K(Penalty::Auto) => Self::K(RidgeRule::Cv.into()),
            Self::D(LiuD::Auto) => Self::D(LiuD::Cv),
            _ => self,
        }
    }
}
