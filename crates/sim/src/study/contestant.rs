//! The estimators in a study.

use std::sync::Arc;

use collinear_core::robust::Loss as Base;
use collinear_core::spectral::Holdout;
use collinear_core::{Components, Estimator, RidgeRule, Setting, Tuning};
use serde::{Deserialize, Serialize};

use super::method::{Choice, Custom, CustomFilter, Method, Selection, SubsetSize};
use crate::rule::{Rule, Target};
use crate::{Measure, Quantity};

/// The characters of a value that an automatic name quotes, and of a formula that a short name keeps.
pub(super) const QUOTED: usize = 60;
const SHORT: usize = 16;

/// A named estimator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contestant {
    /// Its name in the results.
    pub name: String,
    /// How it is fitted and tuned.
    pub(crate) method: Method,
    /// What is used in a replication where `method` is undefined.
    pub(crate) fallback: Option<Method>,
    /// The robust fit that is filtered in place of least squares.
    pub(crate) base: Option<Base>,
    /// Whether the study left its tuning to the default, which a later release may change.
    pub(crate) is_default: bool,
}

impl PartialEq for Contestant {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.method, &self.fallback, self.base)
            == (&other.name, &other.method, &other.fallback, other.base)
    }
}

impl Contestant {
    pub(crate) fn new(name: &str, method: Method) -> Self {
        Self { name: name.into(), method, fallback: None, base: None, is_default: false }
    }

    pub(super) fn custom(name: &str, filter: impl CustomFilter + 'static) -> Self {
        Self::new(name, Method::Custom(Custom { filter: Some(Arc::new(filter)) }))
    }

    /// The name, with each long formula in it replaced by its place in `numbered`, to which it is added.
    pub(super) fn short_name(&self, numbered: &mut Vec<String>) -> String {
        let mut name = self.name.clone();
        for formula in self
            .method
            .formulas()
            .into_iter()
            .map(ToString::to_string)
            .filter(|formula| formula.chars().count() > SHORT)
        {
            let quoted: String = formula.chars().take(QUOTED).collect();
            // An automatic name has it after the method, or after its key.
            let starts = name.match_indices(&quoted).map(|(start, _)| start);
            let is_automatic = |before: &str| {
                before.ends_with(" k=")
                    || before.ends_with(" d=")
                    || before.find(' ').is_some_and(|at| at + 1 == before.len())
            };
            let Some(start) = starts.filter(|&start| is_automatic(&name[..start])).min() else { continue };
            if !numbered.contains(&formula) {
                numbered.push(formula.clone());
            }
            let number = 1 + numbered.iter().take_while(|known| **known != formula).count();
            name.replace_range(start..start + quoted.len(), &format!("formula {number}"));
        }
        name
    }

    /// How it is fitted and tuned, in words.
    pub fn definition(&self) -> String {
        let base =
            self.base.map(|base| if base == Base::Huber { "Huber's M-estimate" } else { "the MM-estimate" });
        let method = match base {
            Some(base) if self.method == Method::BuiltIn(Estimator::Ols) => base.into(),
            Some(base) => format!("{}, applied to {base}", self.method),
            None => self.method.to_string(),
        };
        match &self.fallback {
            Some(fallback) => format!("{method}; where that is undefined, {fallback}"),
            None => method,
        }
    }

    /// Whether `measure` means anything for this estimator. PCR has no k, for example.
    pub fn has(&self, measure: Measure) -> bool {
        match measure.quantity() {
            Quantity::Coverage => self.selection().is_none(),
            quantity => !quantity.is_tuning() || self.method.parameters().contains(&Some(quantity)),
        }
    }

    /// Whether it knows the true β, and so is a yardstick that cannot win.
    pub fn is_oracle(&self) -> bool {
        self.rules().any(|rule| matches!(rule, Rule::Least(Target::Oracle(_))))
    }

    pub(crate) fn is_robust(&self) -> bool {
        self.base.is_some()
    }

    pub(crate) fn selection(&self) -> Option<Selection> {
        if let Method::Selection(selection) = self.method { Some(selection) } else { None }
    }

    /// Whether k can come out as 0 or ∞.
    pub(crate) fn reaches_boundaries(&self) -> bool {
        let reaches = |rule: Rule| rule.is_search() || rule == Rule::Core(RidgeRule::Dk);
        self.has(Measure::Mean(Quantity::K))
            && self.methods().any(|method| match method {
                Method::BuiltIn(estimator) => estimator.ridge_rule().map(Rule::Core).is_some_and(reaches),
                Method::Filter { k: Some(Choice::Value(_)), .. } => false,
                Method::Filter { k: Some(Choice::Rule(rule)), .. } => reaches(*rule),
                _ => true,
            })
    }

    /// Whether its tuning refits without these rows.
    pub(crate) fn holds_out(&self, holdout: Holdout) -> bool {
        self.built_ins().any(|estimator| estimator.setting().holdout() == Some(holdout))
            || holdout == Holdout::Splits && self.rules().any(|rule| rule == Rule::Core(RidgeRule::Cv))
    }

    /// Whether its tuning judges single rows by their scores on the components.
    pub(crate) fn scores_rows(&self) -> bool {
        self.rules().any(|rule| matches!(rule, Rule::Core(RidgeRule::Loo) | Rule::Least(Target::Validation)))
    }

    /// Whether it needs more than the spectrum.
    pub(crate) fn needs_rows(&self) -> bool {
        self.is_robust()
            || self.selection().is_some()
            || self.scores_rows()
            || self.holds_out(Holdout::Splits)
            || self.holds_out(Holdout::EachRow)
    }

    pub(crate) fn needs_full_rank(&self) -> bool {
        self.method == Method::BuiltIn(Estimator::Ols)
    }

    /// Whether it is undefined without residual degrees of freedom.
    pub(crate) fn needs_sigma2(&self) -> bool {
        self.is_robust()
            || self.rules().any(|rule| !rule.is_search())
            || self
                .method
                .formulas()
                .iter()
                .any(|formula| !formula.ignores_response() && formula.rules().is_empty())
    }

    /// Whether its k divides by an α, and so has no mean.
    pub(crate) fn divides_by_alpha(&self) -> bool {
        self.rules().any(|rule| matches!(rule, Rule::Core(RidgeRule::KibriaAm | RidgeRule::Km3)))
    }

    /// The number of components or of predictors, if the study fixes it.
    pub(crate) fn fixed_count(&self) -> Option<usize> {
        match (self.method.built_in().and_then(|estimator| estimator.components()), self.selection()) {
            (Some(Components::Count(count)), _)
            | (_, Some(Selection::BestSubset(SubsetSize::Fixed(count)))) => Some(count),
            _ => None,
        }
    }

    /// Whether it is least squares when there are `p` components.
    pub(crate) fn is_least_squares(&self, p: usize) -> bool {
        let unshrunk = [Tuning::K(0.0), Tuning::D(1.0)].map(Setting::from);
        let keeps_all = |estimator: Estimator| {
            estimator == Estimator::Ols
                || unshrunk.contains(&estimator.setting())
                || estimator.components() == Some(Components::Variance(1.0))
        };
        !self.is_robust() && (self.fixed_count() == Some(p) || self.method.built_in().is_some_and(keeps_all))
    }

    fn methods(&self) -> impl Iterator<Item = &Method> {
        std::iter::once(&self.method).chain(&self.fallback)
    }

    fn built_ins(&self) -> impl Iterator<Item = Estimator> {
        self.methods().filter_map(Method::built_in)
    }

    fn rules(&self) -> impl Iterator<Item = Rule> {
        self.methods().flat_map(Method::rules)
    }
}
