//! From a formula's text to its steps.

use collinear_syntax::{Argument, Expression, Kind, Operator as Arithmetic, Place, Sign, SyntaxError};

use super::step::{Map, Operator, Reduction, Role, Step, Variable};
use crate::error::suggest;
use crate::rule::Rule;

const LONGEST: usize = 4_000;

impl Role {
    /// The names that a formula starts with.
    fn names(self) -> Vec<(String, Meaning)> {
        use {Shape::*, Variable::*};
        let mut variables = vec![("n", N, Number), ("p", P, Number)];
        let mut rules = Vec::new();
        match self {
            Self::Slope => variables.push(("j", J, Vector)),
            Self::Parameter { has_k, has_d } | Self::Filter { has_k, has_d } => {
                variables.extend([("rank", Rank, Number), ("sigma2", Sigma2, Number)]);
                variables.extend([("lambda", Lambda, Vector), ("alpha", Alpha, Vector)]);
                variables.extend(
                    has_k.then_some(("k", K, Number)).into_iter().chain(has_d.then_some(("d", D, Number))),
                );
                rules.extend(Rule::all().map(|(name, rule)| (name.into(), Meaning::Rule(rule))));
            }
        }
        let given = |(name, variable, shape): (&str, _, _)| {
            (name.into(), Meaning::Value(Step::Variable(variable), shape))
        };
        variables.into_iter().map(given).chain(rules).collect()
    }
}

const FUNCTIONS: [(&str, Step); 14] = [
    ("quantile", Step::Quantile),
    ("sqrt", Step::Map(Map::Sqrt)),
    ("log", Step::Map(Map::Log)),
    ("exp", Step::Map(Map::Exp)),
    ("abs", Step::Map(Map::Abs)),
    ("sum", Step::Reduce(Reduction::Fold(Operator::ADD))),
    ("prod", Step::Reduce(Reduction::Fold(Operator::Arithmetic(Arithmetic::Multiply)))),
    ("mean", Step::Reduce(Reduction::Mean)),
    ("geomean", Step::Reduce(Reduction::Geomean)),
    ("median", Step::Reduce(Reduction::Median)),
    ("min", Step::Reduce(Reduction::Fold(Operator::Min))),
    ("max", Step::Reduce(Reduction::Fold(Operator::Max))),
    ("pmin", Step::Combine(Operator::Min)),
    ("pmax", Step::Combine(Operator::Max)),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Number,
    Vector,
}

#[derive(Clone, Copy)]
enum Meaning {
    Value(Step, Shape),
    Rule(Rule),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Compiled {
    pub steps: Vec<Step>,
    pub rules: Vec<Rule>,
}

struct Compiler {
    names: Vec<(String, Meaning)>,
    steps: Vec<Step>,
    rules: Vec<Rule>,
}

pub(super) fn compile(text: &str, role: Role) -> Result<Compiled, String> {
    if text.split_whitespace().map(str::len).sum::<usize>() > LONGEST {
        return Err(format!("a formula may have at most {LONGEST} characters"));
    }
    let mut compiler = Compiler { names: role.names(), steps: Vec::new(), rules: Vec::new() };
    match compiler.statements(text) {
        Err(error) if error.place.rest(text).is_empty() => Err(format!("where the formula ends: {error}")),
        Err(error) => Err(format!("at character {} of the formula: {error}", error.place.character(text))),
        Ok(Shape::Vector) if matches!(role, Role::Parameter { .. }) => Err("the formula gives a value for each component; reduce it to one with sum, mean, geomean, median, quantile, min or max".into()),
        Ok(_) => Ok(Compiled { steps: compiler.steps, rules: compiler.rules }),
    }
}

/// Reads `name =` or `name <-`, if `input` starts with it.
fn assigned(input: &mut &str) -> Option<String> {
    let mut rest = *input;
    let Kind::Name(name) = Expression::take_operand(&mut rest, 0).ok()?.kind else { return None };
    let rest = rest.trim_start();
    *input = rest.strip_prefix("<- ").or(rest.strip_prefix('=').filter(|rest| !rest.starts_with('=')))?;
    Some(name)
}

impl Compiler {
    /// Any number of `name = value;`, and then the result.
    fn statements(&mut self, mut input: &str) -> Result<Shape, SyntaxError> {
        for number in 0.. {
            let place = Place::of(input);
            let Some(name) = assigned(&mut input) else { break };
            let shape = self.compile(&Expression::take(&mut input, 0)?)?;
            if self
                .names
                .iter()
                .any(|it| it.0 == name && matches!(it.1, Meaning::Value(Step::Variable(_), _)))
            {
                return Err(place.error(format!("`{name}` has a meaning already; choose another name")));
            }
            self.names.insert(0, (name, Meaning::Value(Step::Recall(number), shape)));
            let rest = input.trim_start().strip_prefix(';');
            input = rest.ok_or_else(|| {
                Place::of(input).error("expected `;`, and the formula needs a last part that gives its value")
            })?;
        }
        self.compile(&Expression::parse(input)?)
    }

    fn compile(&mut self, expression: &Expression) -> Result<Shape, SyntaxError> {
        let here = |cause: String| expression.place.error(cause);
        match &expression.kind {
            Kind::Number(number) => {
                self.steps.push(Step::Number(*number));
                Ok(Shape::Number)
            }
            Kind::Name(name) => self.variable(name).map_err(here),
            Kind::Bracketed(inner) => self.compile(inner),
            Kind::Signed(sign, inner) => self.compile(inner).inspect(|_| self.sign(*sign)),
            Kind::Call(name, arguments) => {
                let function = look_up("function", name, &FUNCTIONS).map_err(here)?;
                self.call(function, arguments)?.ok_or_else(|| match function {
                    Step::Quantile => {
                        here("`quantile` takes two arguments: a vector and one probability".into())
                    }
                    _ => here(format!("`{name}` takes one argument")),
                })
            }
            Kind::Index(vector, position) => self.element(vector, position),
            Kind::Chain(first, rest) => {
                rest.iter().try_fold(self.compile(first)?, |shape, (operator, operand)| {
                    let right = self.compile(operand)?;
                    self.operator(*operator);
                    Ok(shape.max(right))
                })
            }
            _ => Err(here("expected a number or a name, without quotes".into())),
        }
    }

    fn sign(&mut self, sign: Sign) {
        match (sign, self.steps.last_mut()) {
            (_, Some(Step::Number(number))) => *number = sign.apply(*number),
            (Sign::Plus, _) => {}
            (Sign::Minus, _) => self.steps.push(Step::Map(Map::Negate)),
            (Sign::Not, _) => {
                self.steps
                    .extend([Step::Number(0.0), Step::Combine(Operator::Arithmetic(Arithmetic::Equal))]);
            }
        }
    }

    /// Common exponents get vector instructions in place of a call to `pow` in every lane.
    fn operator(&mut self, operator: Arithmetic) {
        match (operator, self.steps.last_mut()) {
            (Arithmetic::Power, Some(last @ Step::Number(0.5))) => *last = Step::Map(Map::Sqrt),
            (Arithmetic::Power, Some(last @ &mut Step::Number(power)))
                if power.fract() == 0.0 && power.abs() <= 8.0 =>
            {
                *last = Step::Map(Map::WholePower(power as i32));
            }
            _ => self.steps.push(Step::Combine(Operator::Arithmetic(operator))),
        }
    }

    fn variable(&mut self, name: &str) -> Result<Shape, String> {
        if matches!(name, "sigma" | "s") {
            return Err(format!("a rule knows only the estimate s²; write `sigma2` for `{name}^2`"));
        }
        match look_up("name", name, &self.names)? {
            Meaning::Value(step, shape) => {
                self.steps.push(step);
                Ok(shape)
            }
            Meaning::Rule(rule) => {
                if !self.rules.contains(&rule) {
                    self.rules.push(rule);
                }
                self.steps.push(Step::Rule(self.rules.iter().take_while(|&&known| known != rule).count()));
                Ok(Shape::Number)
            }
        }
    }

    fn element(&mut self, vector: &Expression, position: &Expression) -> Result<Shape, SyntaxError> {
        self.compile(vector)?;
        let shape = self.compile(position)?;
        // `lambda[p]` is the last eigenvalue, also where the rank is below p.
        if let Some(last @ Step::Variable(Variable::P)) = self.steps.last_mut()
            && self.names.iter().any(|(name, _)| name == "rank")
        {
            *last = Step::Variable(Variable::Rank);
        }
        if shape == Shape::Vector
            || matches!(self.steps.last(), Some(Step::Number(j)) if *j < 1.0 || j.fract() != 0.0)
        {
            return Err(position.place.error("expected one position, counting from 1"));
        }
        self.steps.push(Step::Element);
        Ok(Shape::Number)
    }

    /// `None` if the function takes another number of arguments.
    fn call(&mut self, function: Step, arguments: &[Argument]) -> Result<Option<Shape>, SyntaxError> {
        if function == Step::Quantile {
            let [values, probability] = arguments else { return Ok(None) };
            self.compile(&values.value)?;
            let is_one = self.compile(&probability.value)? == Shape::Number;
            self.steps.push(function);
            return Ok(is_one.then_some(Shape::Number));
        }
        let (each, between) = match function {
            Step::Combine(_) => (None, Some(function)),
            Step::Reduce(Reduction::Fold(operator @ (Operator::Min | Operator::Max))) => {
                (Some(function), Some(Step::Combine(operator)))
            }
            _ => (Some(function), None),
        };
        if arguments.is_empty() || between.is_none() && arguments.len() > 1 {
            return Ok(None);
        }
        let mut shape = Shape::Number;
        for (position, argument) in arguments.iter().enumerate() {
            if let Some(name) = &argument.name {
                return Err(argument
                    .value
                    .place
                    .error(format!("arguments have no names here; remove `{name} =`")));
            }
            shape = shape.max(self.compile(&argument.value)?);
            self.steps.extend(each.into_iter().chain(between.filter(|_| position > 0)));
        }
        Ok(Some(if matches!(function, Step::Reduce(_)) { Shape::Number } else { shape }))
    }
}

fn look_up<T: Copy>(kind: &str, name: &str, known: &[(impl AsRef<str>, T)]) -> Result<T, String> {
    known.iter().find(|(known, _)| known.as_ref() == name).map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = known.iter().map(|(name, _)| name.as_ref()).collect();
        format!("unknown {kind} `{name}`; {}", suggest(name, &names))
    })
}
