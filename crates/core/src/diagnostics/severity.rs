//! How serious collinearity is.

use std::fmt;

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

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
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
