//! The tuning rules, with their formulas.

use collinear_core::{Components, Error, LassoPenalty, LiuD, RidgeRule};
use serde_json::{Value, json};

use super::method;
use super::view::{Figures, View};
use crate::{Align, Document, Table};

/// The list of every tuning rule.
pub struct Rules;

struct Rule {
    option: &'static str,
    name: &'static str,
    formula: String,
    credit: &'static str,
    is_default: bool,
}

fn rules() -> Vec<Rule> {
    let penalty = |option, rule: RidgeRule, is_default| Rule {
        option,
        name: rule.name(),
        formula: rule.formula().into(),
        credit: rule.credit(),
        is_default,
    };
    let ridge = RidgeRule::ALL.iter().map(|&rule| penalty("k", rule, rule == RidgeRule::RemlGcv));
    let liu = LiuD::RULES
        .into_iter()
        .filter_map(|(name, d)| Some(penalty("d", RidgeRule::from_name(name)?, d == LiuD::Gcv)));
    let components =
        Components::RULES.into_iter().chain([("95%", Components::Variance(0.95))]).map(|(name, choice)| {
            Rule {
                option: "components",
                name,
                formula: method::component_rule(choice),
                credit: "",
                is_default: choice == Components::default(),
            }
        });
    let lasso = LassoPenalty::RULES.map(|(name, choice)| Rule {
        option: "penalty",
        name,
        formula: method::penalty_rule(choice).into(),
        credit: "",
        is_default: choice == LassoPenalty::default(),
    });
    ridge.chain(liu).chain(components).chain(lasso).collect()
}

impl View for Rules {
    fn document(&self, _: Figures) -> Result<Document, Error> {
        let table = |option: &str, caption: &str, header: &[&str]| {
            let mut table = Table::new(caption, header.iter().copied()).align(0..3, Align::Left);
            for rule in rules().iter().filter(|rule| rule.option == option) {
                let name = format!("{}{}", rule.name, if rule.is_default { " (default)" } else { "" });
                table.row([&name, &rule.formula, rule.credit]);
            }
            table
        };
        let mut document = Document::new("Tuning rules");
        document
            .paragraph(
                "The predictors are centred and scaled to unit length, as Z = UDV'. Then λ = d² in falling order, \
                 c = U'y and α = c/d. Least squares leaves RSS₀, and s² = RSS₀/(n−p−1). A method multiplies each α by a \
                 factor f. Also kⱼ = s²/αⱼ², mⱼ = √kⱼ and tⱼ = λⱼs²/((n−p)s² + λⱼαⱼ²).",
            )
            .table(table("k", "--k, for ridge and kl", &["Rule", "k", "Usually credited to"]))
            .paragraph(
                "The formula, not the credit, defines a rule. Only the searches, from gcv on, work without residual degrees \
                 of freedom. Where rows are grouped or in time order, the default for k and d is cv.",
            )
            .table(table("d", "--d, for liu", &["Rule", "d"]))
            .table(table("components", "--components, for pcr and pls", &["Rule", "Components"]))
            .paragraph("Any share can stand for 95%. Shares and kaiser are for pcr alone; they ignore y, which can do harm.")
            .table(table("penalty", "--penalty, for lasso and elastic_net", &["Rule", "Penalty"]));
        Ok(document)
    }

    fn table(&self) -> Table {
        let mut table = Table::new("", ["option", "name", "formula", "credit", "default"]);
        for rule in rules() {
            table.row([rule.option, rule.name, &rule.formula, rule.credit, &rule.is_default.to_string()]);
        }
        table
    }

    fn json(&self) -> Value {
        let rule = |it: &Rule| json!({ "option": it.option, "name": it.name, "formula": it.formula, "credit": it.credit, "default": it.is_default });
        json!({ "rules": rules().iter().map(rule).collect::<Value>(), "warnings": [] })
    }

    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}
