//! The `[[estimator]]` tables.

use collinear_core::{Components, Estimator, Method as Family, Setting};

use super::node::{Checked, Node};
use crate::formula::Role;
use crate::study::limits::{ESTIMATORS, PREDICTORS};
use crate::{Cell, Contestant, Formula, Loss, Method};

const KEYS: [&str; 7] = ["name", "method", "k", "d", "components", "filter", "fallback"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    BuiltIn(Family),
    Filter,
}

impl Kind {
    fn all() -> Vec<(&'static str, Self)> {
        let names = |&family: &Family| family.names().iter().map(move |&name| (name, Self::BuiltIn(family)));
        Family::ALL.iter().flat_map(names).chain([("filter", Self::Filter)]).collect()
    }

    /// The method whose rules tune it.
    fn family(self) -> Family {
        match self {
            Self::BuiltIn(family) => family,
            Self::Filter => Family::Ridge,
        }
    }

    /// The key that tunes it.
    fn key(self) -> Option<&'static str> {
        self.family().estimator().setting().keys().first().copied()
    }

    /// The method that a value of its key, or the lack of one, stands for.
    fn tuned(self, value: Option<Node<'_>>) -> Checked<Method> {
        let (family, usual) = (self.family(), self.family().estimator().resolved(true));
        match (value, usual.setting()) {
            (None, _) | (_, Setting::None) => Ok(Method::BuiltIn(usual)),
            (Some(value), Setting::K(_) | Setting::D(_)) => parameter(family, value),
            (Some(value), Setting::Components(_)) => {
                valid(family.with(Setting::Components(components(value)?)).unwrap_or(usual), value)
            }
        }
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
    let (kind, method_name) = (named.choice(&Kind::all(), "")?, named.text()?);
    let applies = |key: &str| match key {
        "name" | "method" => true,
        "filter" => kind == Kind::Filter,
        "fallback" => kind.key().is_some(),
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

fn parameter(family: Family, node: Node<'_>) -> Checked<Method> {
    const OTHER_FORMS: &str = ", or a number, or { formula = \"…\" }";
    let usual = family.estimator();
    if node.is_table() {
        return Ok(Method::Formula(family, formula(node, Role::Parameter)?));
    } else if node.as_text().is_none() {
        let value = node.number("a number, a rule's name in quotes, or { formula = \"…\" }", |_| true)?;
        return valid(usual.at(usual.setting().at(value)), node);
    }
    let rules = usual.setting().rules().into_iter();
    let mut choices: Vec<_> =
        rules.filter_map(|(name, rule)| Some((name, Method::BuiltIn(family.with(rule)?)))).collect();
    if let Setting::K(_) = usual.setting() {
        let oracles = [("oracle", Loss::Coefficients), ("oracle_prediction", Loss::Prediction)];
        choices.extend(oracles.map(|(name, loss)| (name, Method::Oracle(family, loss))));
    }
    node.choice(&choices, OTHER_FORMS)
}

fn components(node: Node<'_>) -> Checked<Components> {
    const OTHER_FORMS: &str = ", or a count, or { variance = 0.95 }";
    if node.is_table() {
        Ok(Components::Variance(node.variant(&["variance"])?.number("a share, such as 0.95", |_| true)?))
    } else if let Ok(count) = node.count(0..=PREDICTORS as u64) {
        Ok(Components::Count(count as usize))
    } else {
        let rules: Vec<_> = Components::RULES.into_iter().filter(|rule| rule.1 != Components::Loo).collect();
        node.choice(&rules, OTHER_FORMS)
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
