//! The `[[estimator]]` tables.

use collinear_core::{Components, Estimator, LiuD, Penalty, RidgeRule};

use super::node::{Checked, Node};
use crate::formula::Role;
use crate::study::limits::{ESTIMATORS, PREDICTORS};
use crate::{Cell, Contestant, Family, Formula, Loss, Method};

const KEYS: [&str; 7] = ["name", "method", "k", "d", "components", "filter", "fallback"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ols,
    Tuned(Family),
    Pcr,
    Pls,
    Filter,
}

const KINDS: [(&str, Kind); 8] = [
    ("ols", Kind::Ols),
    ("ridge", Kind::Tuned(Family::Ridge)),
    ("pcr", Kind::Pcr),
    ("pls", Kind::Pls),
    ("liu", Kind::Tuned(Family::Liu)),
    ("kibria_lukman", Kind::Tuned(Family::KibriaLukman)),
    ("kl", Kind::Tuned(Family::KibriaLukman)),
    ("filter", Kind::Filter),
];

impl Kind {
    /// The key that tunes it.
    fn key(self) -> Option<&'static str> {
        match self {
            Self::Ols => None,
            Self::Tuned(Family::Liu) => Some("d"),
            Self::Tuned(_) | Self::Filter => Some("k"),
            Self::Pcr | Self::Pls => Some("components"),
        }
    }

    /// The method that a value of its key, or the lack of one, stands for.
    fn tuned(self, value: Option<Node<'_>>) -> Checked<Method> {
        let built_in = match (self, value) {
            (Self::Ols, _) => Estimator::Ols,
            (Self::Pcr, _) => Estimator::Pcr(value.map(components).transpose()?.unwrap_or_default()),
            (Self::Pls, _) => Estimator::Pls(value.map(components).transpose()?.unwrap_or_default()),
            (Self::Filter, _) => return Self::Tuned(Family::Ridge).tuned(value),
            (Self::Tuned(family), Some(value)) => return parameter(family, value),
            // The default rule judges ridge's filter, and its k = ∞ would turn every factor to −1.
            (Self::Tuned(Family::KibriaLukman), None) => Estimator::KibriaLukman(RidgeRule::Gcv.into()),
            (Self::Tuned(family), None) => with_penalty(family, Penalty::default()),
        };
        value.map_or(Ok(Method::BuiltIn(built_in)), |value| valid(built_in, value))
    }
}

pub(super) fn contestants(list: Node<'_>) -> Checked<Vec<Contestant>> {
    let mut contestants: Vec<Contestant> = Vec::new();
    // One past the limit is enough for the study's own check to refuse.
    for node in list.items()?.into_iter().take(ESTIMATORS + 1) {
        let contestant = contestant(node)?;
        if contestants.iter().any(|earlier| earlier.name == contestant.name) {
            return Err(node.error(format!(
                "two estimators are named `{}`; give this one another `name`",
                contestant.name
            )));
        }
        contestants.push(contestant);
    }
    Ok(contestants)
}

fn contestant(node: Node<'_>) -> Checked<Contestant> {
    let table = node.table(&KEYS)?;
    let named = table
        .get("method")
        .ok_or_else(|| node.error("this estimator needs a `method`, such as \"ridge\""))?;
    let (kind, method_name) = (named.choice(&KINDS, "")?, named.text()?);
    let applies = |key: &str| match key {
        "name" | "method" => true,
        "filter" => kind == Kind::Filter,
        "fallback" => kind != Kind::Ols,
        _ => kind.key() == Some(key),
    };
    if let Some(stray) = table.0.iter().find(|entry| !applies(entry.key)) {
        let remedy = kind.key().map_or("remove it".into(), |key| format!("it is tuned by `{key}`"));
        return Err(
            stray.error(format!("`{}` does not apply to method \"{method_name}\"; {remedy}", stray.key))
        );
    }

    let value = kind.key().and_then(|key| table.get(key));
    let with = |value: Option<Node<'_>>| match (kind, table.get("filter")) {
        (Kind::Filter, Some(filter)) => Ok(Method::Filter {
            formula: formula(filter, Role::Filter { has_k: value.is_some() })?,
            k: value.map(|_| kind.tuned(value).map(Box::new)).transpose()?,
        }),
        (Kind::Filter, None) => {
            Err(named.error("add the filter, such as filter = { formula = \"lambda / (lambda + 1)\" }"))
        }
        _ => kind.tuned(value),
    };
    let name = match (table.get("name"), table.get("filter").or(value)) {
        (Some(name), _) => name
            .as_text()
            .filter(|text| is_printable(text))
            .map(String::from)
            .ok_or_else(|| name.expected("one line of 1 to 80 characters, in quotes"))?,
        (None, Some(tuning)) => format!("{method_name} {}", tuning.summary()),
        (None, None) => method_name,
    };
    Ok(Contestant { name, method: with(value)?, fallback: table.read("fallback", |rule| with(Some(rule)))? })
}

fn is_printable(name: &str) -> bool {
    (1..=80).contains(&name.chars().count()) && !name.trim().is_empty() && !name.contains(char::is_control)
}

fn with_penalty(family: Family, penalty: Penalty) -> Estimator {
    match family {
        Family::Ridge => Estimator::Ridge(penalty),
        Family::KibriaLukman => Estimator::KibriaLukman(penalty),
        Family::Liu => Estimator::Liu(LiuD::default()),
    }
}

fn parameter(family: Family, node: Node<'_>) -> Checked<Method> {
    const OTHER_FORMS: &str = ", or a number, or { formula = \"…\" }";
    if node.is_table() {
        return Ok(Method::Formula(family, formula(node, Role::Parameter)?));
    } else if node.as_text().is_none() {
        let value = node.number("a number, a rule's name in quotes, or { formula = \"…\" }", |_| true)?;
        return valid(family.at(value), node);
    } else if family == Family::Liu {
        return Ok(Method::BuiltIn(Estimator::Liu(node.choice(&LiuD::RULES, OTHER_FORMS)?)));
    }
    let rules =
        RidgeRule::ALL.iter().map(|&rule| (rule.name(), Method::BuiltIn(with_penalty(family, rule.into()))));
    let oracles = [("oracle", Loss::Coefficients), ("oracle_prediction", Loss::Prediction)];
    let choices: Vec<_> =
        rules.chain(oracles.map(|(name, loss)| (name, Method::Oracle(family, loss)))).collect();
    node.choice(&choices, OTHER_FORMS)
}

fn components(node: Node<'_>) -> Checked<Components> {
    const OTHER_FORMS: &str = ", or a count, or { variance = 0.95 }";
    if node.is_table() {
        Ok(Components::Variance(node.variant(&["variance"])?.number("a share, such as 0.95", |_| true)?))
    } else if let Ok(count) = node.count(0..=PREDICTORS as u64) {
        Ok(Components::Count(count as usize))
    } else {
        node.choice(&Components::RULES, OTHER_FORMS)
    }
}

fn formula(node: Node<'_>, role: Role) -> Checked<Formula> {
    let text = if node.is_table() { node.variant(&["formula"])? } else { node };
    Formula::parse(&text.text()?, role).map_err(|message| text.error(message))
}

fn valid(estimator: Estimator, node: Node<'_>) -> Checked<Method> {
    estimator.validate().map(|()| Method::BuiltIn(estimator)).map_err(|error| node.error(error.to_string()))
}

/// Refuses a component count that no cell has. Where only some do, the others report it undefined.
pub(super) fn check_ranks(list: Node<'_>, contestants: &[Contestant], cells: &[Cell]) -> Checked<()> {
    let most = cells.iter().map(|cell| cell.p.min(cell.n - 1)).max().unwrap_or(0);
    for (node, contestant) in list.items()?.into_iter().zip(contestants) {
        if let Method::BuiltIn(estimator) = contestant.method
            && let Some(Components::Count(count)) = estimator.components()
            && count > most
        {
            let place = node.table(&KEYS)?.get("components").unwrap_or(node);
            return Err(
                place.error(format!("no cell has {count} components; use at most min(p, n − 1) = {most}"))
            );
        }
    }
    Ok(())
}
