//! From a formula's text to its steps.

use collinear_syntax::{Argument, Expression, Kind, Operator as Arithmetic, Sign, SyntaxError};

use super::{Map, Operator, Reduction, Role, Step, Variable};
use crate::error::suggest;

const LONGEST: usize = 4_000;

const VARIABLES: [(&str, Variable); 6] = [
    ("n", Variable::N),
    ("p", Variable::P),
    ("sigma2", Variable::Sigma2),
    ("lambda", Variable::Lambda),
    ("alpha", Variable::Alpha),
    ("k", Variable::K),
];

const FUNCTIONS: [(&str, Step); 13] = [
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

struct Compiler<'a> {
    variables: &'a [(&'a str, Variable)],
    steps: Vec<Step>,
}

pub(super) fn steps(text: &str, role: Role) -> Result<Vec<Step>, String> {
    if text.len() > LONGEST {
        return Err(format!("a formula may have at most {LONGEST} characters"));
    }
    let variables = &VARIABLES[..VARIABLES.len() - usize::from(role != Role::Filter { has_k: true })];
    let mut compiler = Compiler { variables, steps: Vec::new() };
    match Expression::parse(text).and_then(|expression| compiler.compile(&expression)) {
        Err(error) if error.place.rest(text).is_empty() => Err(format!("where the formula ends: {error}")),
        Err(error) => Err(format!("at character {} of the formula: {error}", error.place.character(text))),
        Ok(Shape::Vector) if role == Role::Parameter => Err("the formula gives a value for each component; reduce it to one with sum, mean, geomean, median, min or max".into()),
        Ok(_) => Ok(compiler.steps),
    }
}

impl Compiler<'_> {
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
                self.call(function, arguments)?.ok_or_else(|| here(format!("`{name}` takes one argument")))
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
        let variable = look_up("name", name, self.variables)?;
        self.steps.push(Step::Variable(variable));
        Ok(if matches!(variable, Variable::Lambda | Variable::Alpha) { Shape::Vector } else { Shape::Number })
    }

    fn element(&mut self, vector: &Expression, position: &Expression) -> Result<Shape, SyntaxError> {
        self.compile(vector)?;
        self.steps.push(Step::Reduce(match &position.kind {
            Kind::Number(j @ 1.0..) if j.fract() == 0.0 => Reduction::Element(*j as usize - 1),
            Kind::Name(name) if name == "p" => Reduction::Last,
            _ => return Err(position.place.error("expected a position from 1, or `p`")),
        }));
        Ok(Shape::Number)
    }

    /// `None` if the function takes another number of arguments.
    fn call(&mut self, function: Step, arguments: &[Argument]) -> Result<Option<Shape>, SyntaxError> {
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

fn look_up<T: Copy>(kind: &str, name: &str, known: &[(&str, T)]) -> Result<T, String> {
    known.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = known.iter().map(|&(name, _)| name).collect();
        format!("unknown {kind} `{name}`; {}", suggest(name, &names))
    })
}
