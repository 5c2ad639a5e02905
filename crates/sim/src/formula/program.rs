//! A checked formula.

use std::fmt;

use collinear_core::spectral::{Pack, Real, Spectrum};
use collinear_syntax::Expression;
use serde::{Deserialize, Serialize};

use super::compile::{Compiled, compile};
use super::step::{Step, Variable};
use super::{Inputs, Role, Stack};
use crate::rule::Rule;

/// A formula over a replication's spectrum. It displays as it was typed, and equals any other that
/// computes the same way.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Formula {
    text: String,
    compiled: Compiled,
}

impl Formula {
    pub fn parse(text: &str, role: Role) -> Result<Self, String> {
        Ok(Self { text: text.into(), compiled: compile(text, role)? })
    }

    /// The formula that is a rule's name.
    pub fn of_rule(rule: Rule) -> Self {
        Self {
            text: rule.name().into(),
            compiled: Compiled { steps: vec![Step::Rule(0)], rules: vec![rule] },
        }
    }

    /// One value, or one per component.
    pub fn evaluate<'a>(&self, inputs: &Inputs<'_>, stack: &'a mut Stack) -> &'a [Pack] {
        stack.run(&self.compiled.steps, inputs)
    }

    /// The rules that it names, in the order in which [`Inputs`] must give their values.
    pub fn rules(&self) -> &[Rule] {
        &self.compiled.rules
    }

    pub fn ignores_response(&self) -> bool {
        !self.uses(Variable::Sigma2) && !self.uses(Variable::Alpha) && self.rules().is_empty()
    }

    pub fn uses_k(&self) -> bool {
        self.uses(Variable::K)
    }

    pub fn uses_d(&self) -> bool {
        self.uses(Variable::D)
    }

    /// Writes `rank` for each `p`.
    pub fn read_p_as_rank(&mut self) {
        let Some(mut expression) = Expression::parse(&self.text).ok().filter(|_| self.uses(Variable::P))
        else {
            return;
        };
        expression.names_mut().into_iter().filter(|name| *name == "p").for_each(|name| *name = "rank".into());
        self.text = expression.to_string();
        for step in self.compiled.steps.iter_mut().filter(|step| **step == Step::Variable(Variable::P)) {
            *step = Step::Variable(Variable::Rank);
        }
    }

    fn uses(&self, variable: Variable) -> bool {
        self.compiled.steps.contains(&Step::Variable(variable))
    }
}

/// The p slopes that a formula in j gives. They are NaN if it is no such formula.
pub(crate) fn slopes(formula: &str, n: usize, p: usize) -> Vec<f64> {
    let (spectrum, mut stack) = (Spectrum::new(n, true, p, 0), Stack::default());
    match Formula::parse(formula, Role::Slope) {
        Ok(formula) => {
            let values = formula.evaluate(&Inputs::of(&spectrum, p, &[]), &mut stack);
            values.iter().cycle().take(p).map(|value| value.lane(0) + 0.0).collect()
        }
        Err(_) => vec![f64::NAN; p],
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.compiled == other.compiled
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl From<Formula> for String {
    fn from(formula: Formula) -> Self {
        formula.text
    }
}

impl TryFrom<String> for Formula {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text, Role::ANY)
    }
}
