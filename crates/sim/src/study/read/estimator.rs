//! The `[[estimator]]` tables.

use collinear_core::robust::Loss as Base;

use super::node::{Checked, Node, Table};
use super::tuning::Kind;
use crate::study::Selection;
use crate::study::limits::{ESTIMATORS, SUBSET_PREDICTORS};
use crate::{Cell, Contestant};

const KEYS: [&str; 11] =
    ["name", "method", "k", "d", "components", "filter", "penalty", "l1_ratio", "size", "loss", "fallback"];
const BASES: [(&str, Option<Base>); 3] =
    [("squared", None), ("huber", Some(Base::Huber)), ("mm", Some(Base::Mm))];

/// Each estimator, with the table that it comes from.
pub(super) fn contestants(list: Node<'_>) -> Checked<Vec<(Contestant, Node<'_>)>> {
    let mut contestants: Vec<(Contestant, Node<'_>)> = Vec::new();
    for node in list.items()? {
        for contestant in of_table(node)? {
            if contestants.iter().any(|(earlier, _)| earlier.name == contestant.name) {
                let name = contestant.name;
                return Err(
                    node.error(format!("two estimators are named `{name}`; give this one another `name`"))
                );
            } else if contestants.len() == ESTIMATORS {
                return Err(
                    node.error(format!("a study can have at most {ESTIMATORS} estimators; split it in two"))
                );
            }
            contestants.push((contestant, node));
        }
    }
    Ok(contestants)
}

/// An estimator for each combination of the values that its keys list.
fn of_table<'a>(node: Node<'a>) -> Checked<Vec<Contestant>> {
    let table = node.table(&KEYS)?;
    let named = table
        .get("method")
        .ok_or_else(|| node.error("this estimator needs a `method`, such as \"ridge\""))?;
    let (kind, method_name) = (named.choice(&Kind::all(), "")?, named.text()?);
    check_keys(&table, kind, &method_name)?;

    let mut combinations = vec![Vec::new()];
    for list in ["loss"].iter().chain(kind.keys()).filter_map(|key| table.get(key)) {
        let items = list.items()?;
        let extended = |chosen: &Vec<Node<'a>>| {
            items.iter().map(|&item| [&chosen[..], &[item]].concat()).collect::<Vec<_>>()
        };
        // One past the limit is enough to be refused.
        combinations = combinations.iter().flat_map(extended).take(ESTIMATORS + 1).collect();
    }
    let contestant = |chosen: Vec<Node<'_>>| {
        let chosen = Table(chosen);
        let method = |values: &Table<'_>| kind.method(named, table.get("filter"), values);
        // A fallback stands in for the first of the keys that are given.
        let fallback = |rule: Node<'_>| {
            let key = kind.keys().iter().find(|key| chosen.get(key).is_some()).unwrap_or(&kind.keys()[0]);
            method(&Table([rule.standing_for(key)].into_iter().chain(chosen.0.iter().copied()).collect()))
        };
        Ok(Contestant {
            name: name(&table, &chosen, &method_name)?,
            method: method(&chosen)?,
            fallback: table.read("fallback", fallback)?,
            base: chosen.read("loss", |loss| loss.choice(&BASES, ""))?.flatten(),
            is_default: kind.keys().iter().all(|key| chosen.get(key).is_none()),
        })
    };
    combinations.into_iter().map(contestant).collect()
}

fn check_keys(table: &Table<'_>, kind: Kind, method_name: &str) -> Checked<()> {
    let applies = |key: &str| match key {
        "name" | "method" => true,
        "filter" => kind == Kind::Filter,
        "loss" => kind.is_filter(),
        "fallback" => kind.is_filter() && !kind.keys().is_empty(),
        _ => kind.keys().contains(&key),
    };
    let Some(stray) = table.0.iter().find(|entry| !applies(entry.key)) else { return Ok(()) };
    let remedy = match kind.keys() {
        [] => "remove it".into(),
        keys => format!("it is tuned by `{}`", keys.join("` and `")),
    };
    Err(stray.error(format!("`{}` does not apply to method \"{method_name}\"; {remedy}", stray.key)))
}

/// The name that is given, or else the method with its tuning. Values that come from a list are added.
fn name(table: &Table<'_>, chosen: &Table<'_>, method_name: &str) -> Checked<String> {
    let is_listed = |value: &Node<'_>| table.get(value.key).is_some_and(|list| list.is_list());
    let (start, shown): (String, Vec<Node<'_>>) =
        match (table.get("name"), table.get("filter"), &chosen.0[..]) {
            (Some(name), ..) => (name.name()?, chosen.0.iter().copied().filter(is_listed).collect()),
            (_, Some(filter), values) => {
                let shown = values.iter().copied().filter(|value| is_listed(value) || value.key == "loss");
                (format!("{method_name} {}", filter.summary()), shown.collect())
            }
            (_, _, [only]) => return Ok(format!("{method_name} {}", only.summary())),
            (_, _, values) => (method_name.into(), values.to_vec()),
        };
    let values = shown.iter().map(|value| match value.key {
        "loss" => format!(" {}", value.summary()),
        key => format!(" {key}={}", value.summary()),
    });
    Ok([start].into_iter().chain(values).collect())
}

/// Refuses a count that no cell has; where only some do, the others report it undefined. It also
/// refuses a search of more subsets than can be made.
pub(super) fn check_sizes(places: &[Node<'_>], contestants: &[Contestant], cells: &[Cell]) -> Checked<()> {
    let most = cells.iter().map(|cell| cell.p.min(cell.df())).max().unwrap_or(0);
    let widest = cells.iter().map(|cell| cell.p).max().unwrap_or(0);
    for (node, contestant) in places.iter().zip(contestants) {
        let is_subset = matches!(contestant.selection(), Some(Selection::BestSubset(_)));
        if is_subset && widest > SUBSET_PREDICTORS {
            return Err(node.error(format!(
                "best subset tries every subset, which allows p up to {SUBSET_PREDICTORS}, but a cell has p = {widest}"
            )));
        } else if let Some(count) = contestant.fixed_count().filter(|&count| count > most) {
            let (key, what) =
                if is_subset { ("size", "predictors to keep") } else { ("components", "components") };
            let place = node.entry(key).unwrap_or(*node);
            return Err(
                place.error(format!("no cell has {count} {what}; use at most min(p, n − 1) = {most}"))
            );
        }
    }
    Ok(())
}
