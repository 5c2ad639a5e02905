//! From a method's name and the values of its keys to what is fitted.

use collinear_core::{Components, Estimator, Method as Family, RidgeRule, Setting};

use super::node::{Checked, Node, Table};
use crate::Quantity;
use crate::formula::{Formula, Role};
use crate::rule::{Rule, Target};
use crate::study::limits::PREDICTORS;
use crate::study::{Choice, Method, NetPenalty, Selection, SubsetSize, parameter_of};

const OTHER_FORMS: &str = ", or a number, or { formula = \"…\" }";
const ANY_FORM: &str = "a number, a rule's name in quotes, or { formula = \"…\" }";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    BuiltIn(Family),
    Filter,
    Lasso,
    ElasticNet,
    BestSubset,
}

impl Kind {
    /// Every filter in the core crate's list, and what a study adds to those.
    pub fn all() -> Vec<(&'static str, Self)> {
        let filters = Family::ALL
            .iter()
            .filter(|&&it| it.estimator().setting() == Setting::None || parameter_of(it).is_some());
        let names = |&family: &Family| family.names().iter().map(move |&name| (name, Self::BuiltIn(family)));
        let others = [
            ("filter", Self::Filter),
            ("lasso", Self::Lasso),
            ("elastic_net", Self::ElasticNet),
            ("best_subset", Self::BestSubset),
        ];
        filters.flat_map(names).chain(others).collect()
    }

    /// The keys that tune it.
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::BuiltIn(family) => family.estimator().setting().keys(),
            Self::Filter => &["k", "d"],
            Self::Lasso => &["penalty"],
            Self::ElasticNet => &["penalty", "l1_ratio"],
            Self::BestSubset => &["size"],
        }
    }

    pub fn is_filter(self) -> bool {
        matches!(self, Self::BuiltIn(_) | Self::Filter)
    }

    /// `values` has one value for each key that is given. `named` is where the method is named.
    pub fn method(self, named: Node<'_>, filter: Option<Node<'_>>, values: &Table<'_>) -> Checked<Method> {
        match (self, self.keys().iter().find_map(|key| values.get(key))) {
            (Self::BuiltIn(family), None) => Ok(Method::BuiltIn(family.estimator().resolved(true))),
            (Self::BuiltIn(family), Some(value)) => built_in(family, value),
            (Self::Filter, _) => {
                let advice = "add the filter, such as filter = { formula = \"lambda / (lambda + 1)\" }";
                typed(filter.ok_or_else(|| named.error(advice))?, values)
            }
            (Self::Lasso, _) => net(values, Some(1.0)).map(Method::Selection),
            (Self::ElasticNet, _) => net(values, None).map(Method::Selection),
            (Self::BestSubset, size) => {
                let size = size.map(|size| match size.count(0..=PREDICTORS as u64) {
                    Ok(count) => Ok(SubsetSize::Fixed(count as usize)),
                    Err(_) => size.choice(&SubsetSize::RULES, ", or a count"),
                });
                Ok(Method::Selection(Selection::BestSubset(size.transpose()?.unwrap_or(SubsetSize::Cv))))
            }
        }
    }
}

fn built_in(family: Family, node: Node<'_>) -> Checked<Method> {
    let (usual, counts) = (family.estimator(), parameter_of(family) == Some(Quantity::Components));
    let with = |setting| Method::BuiltIn(family.with(setting).unwrap_or(usual));
    let rules = usual.setting().rules().into_iter().map(|(name, setting)| (name, with(setting)));
    let rules: Vec<_> =
        rules.chain(Target::NAMES.map(|(name, target)| (name, Method::Least(family, target)))).collect();
    let method = match (counts, node.is_table(), node.count(0..=PREDICTORS as u64)) {
        (true, true, _) => {
            let share = node.variant(&["variance"])?.number("a share, such as 0.95", |_| true)?;
            with(Setting::Components(Components::Variance(share)))
        }
        (true, _, Ok(count)) => with(Setting::Components(Components::Count(count as usize))),
        (true, ..) => node.choice(&rules, ", or a count, or { variance = 0.95 }")?,
        (_, true, _) => {
            Method::Formula(family, formula(node, Role::Parameter { has_k: false, has_d: false })?)
        }
        _ if node.as_text().is_some() => node.choice(&rules, OTHER_FORMS)?,
        _ => Method::BuiltIn(usual.at(usual.setting().at(node.number(ANY_FORM, |_| true)?))),
    };
    let checked = method.built_in().as_ref().map_or(Ok(()), Estimator::validate);
    checked.map(|()| method).map_err(|error| node.error(error.to_string()))
}

fn typed(filter: Node<'_>, values: &Table<'_>) -> Checked<Method> {
    let (has_k, has_d) = (values.get("k").is_some(), values.get("d").is_some());
    let choice = |node: Node<'_>| {
        let is_k = node.key == "k";
        // The rules that are formulas give a k, and the likelihood is that of a penalty.
        let suits_d = |rule| {
            matches!(rule, Rule::Least(_) | Rule::Core(RidgeRule::Gcv | RidgeRule::Loo | RidgeRule::Cv))
        };
        let rules: Vec<_> = Rule::all().filter(|&(_, rule)| is_k || suits_d(rule)).collect();
        if node.is_table() {
            formula(node, Role::Parameter { has_k: has_k && !is_k, has_d: has_d && is_k })
                .map(Choice::Formula)
        } else if node.as_text().is_some() {
            node.choice(&rules, OTHER_FORMS).map(Choice::Rule)
        } else if is_k && node.number(ANY_FORM, |_| true)? < 0.0 {
            Err(node.expected("zero or more"))
        } else {
            node.number(ANY_FORM, |_| true).map(Choice::Value)
        }
    };
    let (k, d) = (values.read("k", choice)?, values.read("d", choice)?);
    if let (Some(Choice::Formula(k)), Some(Choice::Formula(d))) = (&k, &d)
        && k.uses_d()
        && d.uses_k()
    {
        let place = values.get("d").unwrap_or(filter);
        return Err(place.error("k and d are each defined by the other; write one of them without the other"));
    }
    Ok(Method::Filter { formula: formula(filter, Role::Filter { has_k, has_d })?, k, d })
}

fn net(values: &Table<'_>, usual_ratio: Option<f64>) -> Checked<Selection> {
    let penalty = values.read("penalty", |node| match node.as_text() {
        Some(_) => node.choice(&NetPenalty::RULES, ", or a number"),
        None => node.number("zero or more, or a rule's name in quotes", |x| x >= 0.0).map(NetPenalty::Fixed),
    })?;
    let penalty = penalty.unwrap_or(NetPenalty::Cv);
    let l1_ratio = values.read("l1_ratio", |node| match (node.as_text(), penalty) {
        (Some(_), NetPenalty::Fixed(_)) => Err(node.expected("a number, since the penalty is one")),
        (Some(_), NetPenalty::Validation) => node.choice(&[("validation", None)], ", or a number"),
        (Some(_), _) => node.choice(&[("cv", None)], ", or a number"),
        (None, NetPenalty::Fixed(_)) => node.number("from 0 to 1", |x| (0.0..=1.0).contains(&x)).map(Some),
        (None, _) => node.number("from 1e-6 to 1; for 0, use ridge", |x| (1e-6..=1.0).contains(&x)).map(Some),
    })?;
    match (penalty, l1_ratio.unwrap_or(usual_ratio), values.get("penalty")) {
        (NetPenalty::Fixed(_), None, Some(node)) => {
            Err(node.error("a fixed penalty needs a fixed ratio; add l1_ratio = 0.5, say"))
        }
        (_, l1_ratio, _) => Ok(Selection::ElasticNet { penalty, l1_ratio }),
    }
}

fn formula(node: Node<'_>, role: Role) -> Checked<Formula> {
    let text = if node.is_table() { node.variant(&["formula"])? } else { node };
    Formula::parse(&text.text()?, role).map_err(|message| text.error(message))
}
