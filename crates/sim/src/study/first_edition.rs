//! Runs that were stored as version 1, and the rules that they began with.

use collinear_core::{Components, Estimator, LiuD, Method as Family, RidgeRule};
use serde::Deserialize;
use serde_json::{Value, json};

use super::method::{Choice, Custom, Method};
use super::{Contestant, Edition, Preparation, Study, limits};
use crate::Loss;
use crate::formula::Formula;
use crate::rule::{Rule, Target};

#[derive(Deserialize)]
struct StoredContestant {
    name: String,
    method: StoredMethod,
    fallback: Option<StoredMethod>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredMethod {
    BuiltIn(Estimator),
    Formula(Family, Formula),
    Oracle(Family, Loss),
    Filter { formula: Formula, k: Option<Box<StoredMethod>> },
    Custom(Custom),
}

impl From<StoredMethod> for Method {
    fn from(method: StoredMethod) -> Self {
        let choice = |k: Box<StoredMethod>| match *k {
            StoredMethod::BuiltIn(ridge) => ridge
                .ridge_rule()
                .map(|rule| Choice::Rule(Rule::Core(rule)))
                .or(ridge.setting().value().map(Choice::Value)),
            StoredMethod::Formula(_, formula) => Some(Choice::Formula(formula)),
            StoredMethod::Oracle(_, loss) => Some(Choice::Rule(Rule::Least(Target::Oracle(loss)))),
            StoredMethod::Filter { .. } | StoredMethod::Custom(_) => None,
        };
        match method {
            StoredMethod::BuiltIn(estimator) => Self::BuiltIn(estimator),
            StoredMethod::Formula(family, formula) => Self::Formula(family, formula),
            StoredMethod::Oracle(family, loss) => Self::Least(family, Target::Oracle(loss)),
            StoredMethod::Filter { formula, k } => Self::Filter { formula, k: k.and_then(choice), d: None },
            StoredMethod::Custom(custom) => Self::Custom(custom),
        }
    }
}

/// The study in a run of version 1.
pub(crate) fn from_version_1(mut stored: Value) -> Result<Study, serde_json::Error> {
    let parts = stored.as_object_mut().ok_or_else(|| serde::de::Error::custom("it has no study"))?;
    let estimators = parts.insert("estimators".into(), json!([])).unwrap_or_default();
    parts.insert("edition".into(), json!(Edition::First));
    parts.insert("preparation".into(), json!(Preparation::default()));
    let mut study: Study = serde_json::from_value(stored)?;
    limits::check(&study).map_err(serde::de::Error::custom)?;

    let defaults = [
        Estimator::Ridge(RidgeRule::Reml.into()),
        Estimator::KibriaLukman(RidgeRule::Gcv.into()),
        Estimator::Liu(LiuD::Gcv),
        Estimator::Pcr(Components::Cv),
        Estimator::Pls(Components::Cv),
    ];
    let rank_is_p = study.rank_is_p();
    for StoredContestant { name, method, fallback } in serde_json::from_value::<Vec<_>>(estimators)? {
        let method = Method::from(method);
        let is_default = method.built_in().is_some_and(|estimator| defaults.contains(&estimator));
        let mut estimator =
            Contestant { name, method, fallback: fallback.map(Method::from), base: None, is_default };
        estimator.mean_what_it_first_meant(rank_is_p);
        study.estimators.push(estimator);
    }
    Ok(study)
}

impl Study {
    /// The study that goes on from a `stored` run of it. Where a default or a definition has changed
    /// since that run began, it keeps the old one.
    pub(crate) fn continuing(&self, stored: &Self) -> Self {
        let (mut study, rank_is_p) = (self.in_edition(stored.edition), self.rank_is_p());
        for (own, begun) in study.estimators.iter_mut().zip(&stored.estimators) {
            if own.is_default
                && begun.is_default
                && own.method.family().is_some_and(|it| begun.method.family() == Some(it))
            {
                own.method = begun.method.clone();
            }
            if stored.edition == Edition::First {
                own.mean_what_it_first_meant(rank_is_p);
            }
        }
        study
    }

    /// Whether the design alone shows that every cell has p components.
    fn rank_is_p(&self) -> bool {
        self.cells().iter().all(|cell| cell.data().is_none() && cell.df() >= cell.p)
    }
}

impl Contestant {
    /// At first, a formula's `p` was the rank, a typed filter's search was ridge's, and Kibria–Lukman
    /// took ridge's `reml` and searched every k otherwise.
    fn mean_what_it_first_meant(&mut self, rank_is_p: bool) {
        for method in std::iter::once(&mut self.method).chain(&mut self.fallback) {
            let mut formulas = Vec::new();
            match method {
                Method::BuiltIn(estimator @ Estimator::KibriaLukman(_)) => match estimator.ridge_rule() {
                    Some(rule @ RidgeRule::Reml) => {
                        *method = Method::Formula(Family::KibriaLukman, Formula::of_rule(Rule::Core(rule)));
                    }
                    Some(rule @ (RidgeRule::Gcv | RidgeRule::Loo)) => *method = Method::UnboundedKl(rule),
                    _ => {}
                },
                Method::Formula(_, formula) => formulas.push(formula),
                Method::Filter { formula, k, .. } => {
                    formulas.push(formula);
                    match k {
                        Some(Choice::Rule(rule)) if rule.is_search() => {
                            *k = Some(Choice::Formula(Formula::of_rule(*rule)))
                        }
                        Some(Choice::Formula(formula)) => formulas.push(formula),
                        _ => {}
                    }
                }
                _ => {}
            }
            formulas.into_iter().filter(|_| !rank_is_p).for_each(Formula::read_p_as_rank);
        }
    }
}
