//! What to fit: a method, and how to choose its tuning parameter.

use serde::{Deserialize, Serialize};

use crate::{Error, RidgeRule};

/// A method with its tuning. Each is V·diag(f)·α for a filter f on the spectrum.
///
/// ```
/// use collinear_core::{Components, Estimator, Penalty, RidgeRule};
///
/// let self_tuning = Estimator::Ridge(Penalty::default());
/// let by_rule = Estimator::Ridge(RidgeRule::Hkb.into());
/// let fixed = Estimator::Pcr(Components::Count(2));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Estimator {
    /// Least squares: f = 1.
    Ols,
    /// Ridge: f = λ/(λ+k).
    Ridge(Penalty),
    /// Principal component regression: f = 1 for the first r components, else 0.
    Pcr(Components),
    /// Partial least squares: least squares within the Krylov space of (Z'Z, Z'y).
    Pls(Components),
    /// Liu: f = (λ+d)/(λ+1).
    Liu(LiuD),
    /// Kibria–Lukman: f = (λ−k)/(λ+k).
    KibriaLukman(Penalty),
}

/// How to choose k, which is added to the diagonal of Z'Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Penalty {
    /// This value, from 0 to ∞.
    Fixed(f64),
    /// A formula or a search. The default is [`RidgeRule::Reml`].
    Rule(RidgeRule),
}

/// How to choose Liu's d. Searches cover −λₘᵢₙ ≤ d ≤ 1, where every factor lies in 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LiuD {
    /// This value, at most 1.
    Fixed(f64),
    /// Minimum generalised cross-validation error.
    #[default]
    Gcv,
    /// Minimum leave-one-out error.
    Loo,
}

/// How to choose the number of components. Zero leaves the intercept alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Components {
    /// This many.
    Count(usize),
    /// Those whose eigenvalue is above the mean, which is 1 on the correlation scale. PCR only.
    Kaiser,
    /// The fewest that hold this share of the predictors' variance. PCR only.
    Variance(f64),
    /// Minimum cross-validated error.
    #[default]
    Cv,
    /// The fewest within one standard error of that minimum.
    #[serde(rename = "cv_1se")]
    Cv1se,
}

impl Default for Penalty {
    fn default() -> Self {
        Self::Rule(RidgeRule::Reml)
    }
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

impl LiuD {
    /// The searches, by name.
    pub const RULES: [(&str, Self); 2] = [("gcv", Self::Gcv), ("loo", Self::Loo)];
}

impl Components {
    /// The rules that take no value, by name.
    pub const RULES: [(&str, Self); 3] =
        [("cv", Self::Cv), ("cv_1se", Self::Cv1se), ("kaiser", Self::Kaiser)];
}

impl Estimator {
    /// Checks the settings, without any data.
    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |name, value, allowed| Err(Error::Parameter { name, value, allowed });
        match *self {
            Self::Ridge(Penalty::Fixed(k)) | Self::KibriaLukman(Penalty::Fixed(k))
                if k.is_nan() || k < 0.0 =>
            {
                refuse("k", k, "zero or more")
            }
            Self::Liu(LiuD::Fixed(d)) if !d.is_finite() || d > 1.0 => {
                refuse("d", d, "a finite number, at most 1")
            }
            Self::Pcr(Components::Variance(share)) if !(share > 0.0 && share <= 1.0) => {
                refuse("variance", share, "a share above 0 and at most 1")
            }
            Self::Pls(Components::Kaiser | Components::Variance(_)) => Err(Error::VarianceRuleForPls),
            _ => Ok(()),
        }
    }

    /// The rule that chooses k, where there is one.
    pub fn ridge_rule(&self) -> Option<RidgeRule> {
        match *self {
            Self::Ridge(Penalty::Rule(rule)) | Self::KibriaLukman(Penalty::Rule(rule)) => Some(rule),
            _ => None,
        }
    }

    /// How the number of components is chosen, for PCR and PLS.
    pub fn components(&self) -> Option<Components> {
        match *self {
            Self::Pcr(components) | Self::Pls(components) => Some(components),
            _ => None,
        }
    }

    /// Whether tuning holds out folds.
    pub fn cross_validates(&self) -> bool {
        matches!(self.components(), Some(Components::Cv | Components::Cv1se))
    }
}
