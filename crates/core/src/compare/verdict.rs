//! What a comparison concludes.

use super::record::Score;
use crate::error::Error;
use crate::method::Method;
use crate::splits::Validation;

/// A method with its score, or the reason that it could not be fitted to every training set.
#[derive(Clone, Debug, PartialEq)]
pub struct Contender {
    /// The method.
    pub method: Method,
    /// How it did.
    pub score: Result<Score, Error>,
}

/// What a comparison concludes.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// No method is reliably better than the intercept alone.
    NothingPredicts,
    /// Least squares is tied with the best method, and within 5% of it.
    OlsIsFine,
    /// These methods cannot be told apart; the first has the lowest error.
    Tied(Vec<Method>),
    /// One method is better than all the others.
    Winner(Method),
}

/// The result of [`Regression::comparison`](crate::Regression::comparison).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Each method that was compared.
    pub contenders: Vec<Contender>,
    /// The conclusion.
    pub verdict: Verdict,
    /// How rows were held out.
    pub validation: Validation,
    /// The number of splits in one repeat.
    pub folds: usize,
    /// How often the rows were dealt into folds.
    pub repeats: usize,
}

impl Comparison {
    /// The method to use.
    pub fn recommended(&self) -> Method {
        match &self.verdict {
            Verdict::NothingPredicts => Method::Baseline,
            Verdict::OlsIsFine => Method::Ols,
            Verdict::Tied(methods) => methods[0],
            Verdict::Winner(method) => *method,
        }
    }

    /// A method's score, if it was fitted.
    pub fn score(&self, method: Method) -> Option<&Score> {
        self.contenders.iter().find(|contender| contender.method == method)?.score.as_ref().ok()
    }
}

pub(super) fn judge(contenders: &[Contender]) -> Verdict {
    let scores =
        contenders.iter().filter_map(|contender| Some((contender.method, contender.score.as_ref().ok()?)));
    let mut tied: Vec<_> = scores.filter(|(_, score)| score.tied_with_best).collect();
    tied.sort_by(|a, b| a.1.rmse.total_cmp(&b.1.rmse));
    match tied[..] {
        _ if tied.is_empty() || tied.iter().any(|&(method, _)| method == Method::Baseline) => {
            Verdict::NothingPredicts
        }
        _ if tied
            .iter()
            .any(|(method, score)| *method == Method::Ols && score.excess <= 0.05 * score.rmse) =>
        {
            Verdict::OlsIsFine
        }
        [(method, _)] => Verdict::Winner(method),
        _ => Verdict::Tied(tied.into_iter().map(|(method, _)| method).collect()),
    }
}
