//! The standard errors that suit the rows.

use collinear_core::StandardErrors;
use collinear_syntax::Dialect;

use super::{Groups, Structure, Timeline};
use crate::error::Error;

/// A kind of standard error for least squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StandardErrorKind {
    /// Those of R's `lm`.
    Classical,
    /// For an uneven spread.
    Hc3,
    /// For groups.
    Cluster,
    /// For a time series.
    Hac,
}

impl StandardErrorKind {
    /// Each kind, by name.
    pub const ALL: [(&str, Self); 4] =
        [("classical", Self::Classical), ("hc3", Self::Hc3), ("cluster", Self::Cluster), ("hac", Self::Hac)];

    fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

impl Structure {
    /// The kind of standard error that suits the rows.
    pub fn error_kind(&self) -> StandardErrorKind {
        match (&self.groups, &self.time) {
            (Some(_), _) => StandardErrorKind::Cluster,
            (None, Some(_)) => StandardErrorKind::Hac,
            (None, None) if self.has_uneven_spread => StandardErrorKind::Hc3,
            (None, None) => StandardErrorKind::Classical,
        }
    }

    pub fn standard_errors(
        &self,
        kind: StandardErrorKind,
        dialect: Dialect,
    ) -> Result<StandardErrors, Error> {
        let lacking = |what: &str, option: &str| {
            Error::Usage(format!(
                "{} needs {what}, and none were found; name their column with {}",
                dialect.option("se", kind.name()),
                dialect.name(option)
            ))
        };
        Ok(match kind {
            StandardErrorKind::Classical => StandardErrors::Classical,
            StandardErrorKind::Hc3 => StandardErrors::Hc3,
            StandardErrorKind::Cluster => StandardErrors::Cluster(
                self.any_groups().ok_or_else(|| lacking("groups", "group"))?.codes.clone(),
            ),
            StandardErrorKind::Hac => {
                StandardErrors::Hac(self.any_time().ok_or_else(|| lacking("times", "time"))?.periods.clone())
            }
        })
    }

    pub(super) fn any_groups(&self) -> Option<&Groups> {
        self.groups.as_ref().or(self.spare_groups.as_ref())
    }

    pub(super) fn any_time(&self) -> Option<&Timeline> {
        self.time.as_ref().or(self.spare_time.as_ref())
    }
}
