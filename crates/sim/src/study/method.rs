//! How an estimator in a study is fitted and tuned.

use std::fmt;
use std::sync::Arc;

use collinear_core::spectral::Spectrum;
use collinear_core::{Components, Estimator, Method as Family, RidgeRule, Setting};
use serde::{Deserialize, Serialize};

use crate::Quantity;
use crate::formula::Formula;
use crate::rule::{Rule, Target};

/// An estimator of your own: V·diag(f)·α for factors f that you compute.
pub trait CustomFilter: Send + Sync {
    /// Writes one factor per component of a replication. A NaN makes the replication undefined.
    fn factors(&self, spectrum: &Spectrum, factors: &mut [f64]);
}

/// A [`CustomFilter`] inside a study. It is stored by its contestant's name alone.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Custom {
    #[serde(skip)]
    pub(crate) filter: Option<Arc<dyn CustomFilter>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    /// A filter of the core crate, with one of its rules.
    BuiltIn(Estimator),
    /// The same, with its parameter from a formula.
    Formula(Family, Formula),
    /// The same, with its parameter from a search that only a simulation can make.
    Least(Family, Target),
    /// The factors come from a formula.
    Filter { formula: Formula, k: Option<Choice>, d: Option<Choice> },
    /// The factors come from Rust code.
    Custom(Custom),
    /// Kibria–Lukman with a search over every k, as runs of the first edition have it.
    UnboundedKl(RidgeRule),
    /// No filter: it keeps some of the predictors.
    Selection(Selection),
}

/// A typed filter's k or d.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Choice {
    Value(f64),
    Formula(Formula),
    Rule(Rule),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Selection {
    /// Without an `l1_ratio`, that is chosen with the penalty. At 1, this is the lasso.
    ElasticNet {
        penalty: NetPenalty,
        l1_ratio: Option<f64>,
    },
    BestSubset(SubsetSize),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NetPenalty {
    Fixed(f64),
    Cv,
    Cv1se,
    Validation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SubsetSize {
    Fixed(usize),
    Cv,
    Validation,
    Aic,
    Bic,
}

/// The rows that choose a selecting method's penalty or size.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Judge {
    Nobody,
    Folds,
    Validation,
}

impl Selection {
    pub fn judge(self) -> Judge {
        use {NetPenalty as Penalty, Selection::*, SubsetSize as Size};
        match self {
            ElasticNet { penalty: Penalty::Cv | Penalty::Cv1se, .. } | BestSubset(Size::Cv) => Judge::Folds,
            ElasticNet { penalty: Penalty::Validation, .. } | BestSubset(Size::Validation) => {
                Judge::Validation
            }
            ElasticNet { penalty: Penalty::Fixed(_), .. }
            | BestSubset(Size::Fixed(_) | Size::Aic | Size::Bic) => Judge::Nobody,
        }
    }
}

impl NetPenalty {
    pub const RULES: [(&str, Self); 3] =
        [("cv", Self::Cv), ("cv_1se", Self::Cv1se), ("validation", Self::Validation)];
}

impl SubsetSize {
    pub const RULES: [(&str, Self); 4] =
        [("cv", Self::Cv), ("validation", Self::Validation), ("aic", Self::Aic), ("bic", Self::Bic)];
}

impl Choice {
    pub fn formula(&self) -> Option<&Formula> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }

    pub fn rule(&self) -> Option<Rule> {
        if let Self::Rule(rule) = self { Some(*rule) } else { None }
    }
}

/// The parameter of one of the core crate's filters.
pub(crate) fn parameter_of(family: Family) -> Option<Quantity> {
    let key = family.estimator().setting().keys().first()?;
    [Quantity::K, Quantity::D, Quantity::Components].into_iter().find(|quantity| quantity.name() == *key)
}

impl Method {
    pub fn family(&self) -> Option<Family> {
        match self {
            Self::BuiltIn(estimator) => Some(estimator.method()),
            Self::Formula(family, _) | Self::Least(family, _) => Some(*family),
            Self::UnboundedKl(_) => Some(Family::KibriaLukman),
            Self::Filter { .. } | Self::Custom(_) | Self::Selection(_) => None,
        }
    }

    pub fn built_in(&self) -> Option<Estimator> {
        if let Self::BuiltIn(estimator) = self { Some(*estimator) } else { None }
    }

    /// The parameters that it chooses.
    pub fn parameters(&self) -> [Option<Quantity>; 2] {
        match self {
            Self::Filter { k, d, .. } => [k.as_ref().map(|_| Quantity::K), d.as_ref().map(|_| Quantity::D)],
            Self::Selection(Selection::ElasticNet { .. }) => [Some(Quantity::Penalty), None],
            Self::Selection(Selection::BestSubset(_)) => [Some(Quantity::Size), None],
            _ => [self.family().and_then(parameter_of), None],
        }
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Formula(_, formula) => vec![formula],
            Self::Filter { formula, k, d } => {
                [formula].into_iter().chain(k.iter().chain(d).filter_map(Choice::formula)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Every rule for k or d that it uses, also within a formula.
    pub fn rules(&self) -> Vec<Rule> {
        let own: Vec<Rule> = match self {
            Self::BuiltIn(estimator) => estimator.ridge_rule().map(Rule::Core).into_iter().collect(),
            Self::Least(_, target) => vec![Rule::Least(*target)],
            Self::UnboundedKl(rule) => vec![Rule::Core(*rule)],
            Self::Filter { k, d, .. } => k.iter().chain(d).filter_map(Choice::rule).collect(),
            Self::Formula(..) | Self::Custom(_) | Self::Selection(_) => Vec::new(),
        };
        self.formulas().into_iter().flat_map(Formula::rules).copied().chain(own).collect()
    }

    /// Whether the factors depend on the predictors alone.
    pub fn ignores_response(&self) -> bool {
        !matches!(self, Self::Custom(_) | Self::Selection(_))
            && self.family().is_none_or(Family::is_linear)
            && !self.built_in().is_some_and(|estimator| estimator.cross_validates())
            && self.rules().is_empty()
            && self.formulas().into_iter().all(Formula::ignores_response)
    }
}

/// A method with the name of its parameter, such as `ridge, k`.
fn parameter(family: Family) -> String {
    format!("{}, {}", family.label(), family.estimator().setting().keys().join(" and "))
}

fn built_in(estimator: &Estimator) -> String {
    let (family, name) = (estimator.method(), estimator.method().label());
    match (estimator.setting(), estimator.setting().value(), estimator.ridge_rule()) {
        (_, Some(value), _) => format!("{} = {value}", parameter(family)),
        (Setting::K(_), _, Some(rule)) => format!("{} by {rule}: {}", parameter(family), rule.formula()),
        (_, _, Some(rule)) => format!("{} by {rule}", parameter(family)),
        (Setting::Components(Components::Kaiser), ..) => format!("{name}, the components with λ > 1"),
        (Setting::Components(Components::Variance(share)), ..) => {
            format!("{name}, the fewest components that hold {share} of the variance")
        }
        (Setting::Components(Components::Cv), ..) => {
            format!("{name}, components by 10-fold cross-validation")
        }
        (Setting::Components(Components::Cv1se), ..) => {
            format!("{name}, the fewest components within one SE of the least 10-fold error")
        }
        (setting, ..) => match setting.rule_name() {
            Some(rule) => format!("{} by {rule}", parameter(family)),
            None => family.title().to_lowercase(),
        },
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(estimator) => f.write_str(&built_in(estimator)),
            Self::Formula(family, formula) => write!(f, "{} = {formula}", parameter(*family)),
            Self::Least(family, target) => write!(f, "{} {}", parameter(*family), Rule::Least(*target)),
            Self::Filter { formula, k, d } => {
                write!(f, "filter f = {formula}")?;
                [("k", k), ("d", d)].into_iter().try_for_each(|(name, choice)| match choice {
                    Some(Choice::Value(value)) => write!(f, ", {name} = {value}"),
                    Some(Choice::Formula(formula)) => write!(f, ", {name} = {formula}"),
                    Some(Choice::Rule(rule)) => write!(f, ", {name} {rule}"),
                    None => Ok(()),
                })
            }
            Self::Custom(_) => f.write_str("a filter written in Rust"),
            Self::UnboundedKl(rule) => {
                write!(f, "{} by {rule}, with no upper bound", parameter(Family::KibriaLukman))
            }
            Self::Selection(selection) => selection.fmt(f),
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FOLDS: &str = "by 10-fold cross-validation";
        let validation = Rule::Least(Target::Validation);
        match *self {
            Self::ElasticNet { penalty, l1_ratio } => {
                match l1_ratio {
                    Some(1.0) => write!(f, "lasso, penalty "),
                    Some(ratio) => write!(f, "elastic net, l1 ratio = {ratio}, penalty "),
                    None => write!(f, "elastic net, l1 ratio and penalty "),
                }?;
                match penalty {
                    NetPenalty::Fixed(value) => write!(f, "= {value}"),
                    NetPenalty::Cv => f.write_str(FOLDS),
                    NetPenalty::Cv1se => f.write_str("the largest within one SE of the least 10-fold error"),
                    NetPenalty::Validation => write!(f, "{validation}"),
                }
            }
            Self::BestSubset(SubsetSize::Fixed(size)) => write!(f, "best subset, size = {size}"),
            Self::BestSubset(SubsetSize::Cv) => write!(f, "best subset, size {FOLDS}"),
            Self::BestSubset(SubsetSize::Validation) => write!(f, "best subset, size {validation}"),
            Self::BestSubset(SubsetSize::Aic) => f.write_str("best subset, size minimises n·ln RSS + 2·size"),
            Self::BestSubset(SubsetSize::Bic) => {
                f.write_str("best subset, size minimises n·ln RSS + ln(n)·size")
            }
        }
    }
}

impl PartialEq for Custom {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Custom")
    }
}
