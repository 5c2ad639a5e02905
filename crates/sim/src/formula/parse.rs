//! From a formula's text to its steps, with R's precedence.

use winnow::Parser;
use winnow::ascii::{dec_uint, float, multispace0};
use winnow::combinator::preceded;
use winnow::error::EmptyError;
use winnow::token::take_while;

use super::{Map, Operator, Reduction, Role, Step, Variable};
use crate::error::suggest;

const LONGEST: usize = 4_000;
const DEEPEST: usize = 50;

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
    ("sum", Step::Reduce(Reduction::Fold(Operator::Add))),
    ("prod", Step::Reduce(Reduction::Fold(Operator::Multiply))),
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

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    variables: &'a [(&'a str, Variable)],
    depth: usize,
    steps: Vec<Step>,
}

pub(super) fn steps(text: &str, role: Role) -> Result<Vec<Step>, String> {
    if text.len() > LONGEST {
        return Err(format!("a formula may have at most {LONGEST} characters"));
    }
    let variables = &VARIABLES[..VARIABLES.len() - usize::from(role != Role::Filter { has_k: true })];
    let mut reader = Reader { text, rest: text, variables, depth: 0, steps: Vec::new() };
    let shape = reader.comparison()?;
    if !reader.rest.trim().is_empty() {
        Err(reader.expected("an operator"))
    } else if role == Role::Parameter && shape == Shape::Vector {
        Err("the formula gives a value for each component; reduce it to one with sum, mean, geomean, median, min or max".into())
    } else {
        Ok(reader.steps)
    }
}

impl<'a> Reader<'a> {
    fn take<T>(&mut self, token: impl Parser<&'a str, T, EmptyError>) -> Option<T> {
        let (rest, token) = preceded(multispace0, token).parse_peek(self.rest).ok()?;
        self.rest = rest;
        Some(token)
    }

    fn skip(&mut self, symbol: &'static str) -> bool {
        self.take(symbol).is_some()
    }

    fn expected(&self, what: &str) -> String {
        let rest = self.rest.trim_start();
        match rest.chars().next() {
            None => format!("the formula ends where it needs {what}"),
            Some(found) => {
                let position = self.text[..self.text.len() - rest.len()].chars().count() + 1;
                format!("the formula has `{found}` at character {position}, where it needs {what}")
            }
        }
    }

    fn chain(
        &mut self,
        operators: [(&'static str, Operator); 2],
        operand: fn(&mut Self) -> Result<Shape, String>,
    ) -> Result<Shape, String> {
        let mut shape = operand(self)?;
        while let Some((_, operator)) = operators.into_iter().find(|(symbol, _)| self.skip(symbol)) {
            shape = shape.max(operand(self)?);
            self.steps.push(Step::Combine(operator));
        }
        Ok(shape)
    }

    fn comparison(&mut self) -> Result<Shape, String> {
        use Operator::{Greater, Less};
        let left = self.sum()?;
        let signs = [("<=", Greater), (">=", Less), ("<", Less), (">", Greater)];
        let Some((sign, operator)) = signs.into_iter().find(|(sign, _)| self.skip(sign)) else {
            return Ok(left);
        };
        let right = self.sum()?;
        self.steps.push(Step::Combine(operator));
        if sign.ends_with('=') {
            // a ≤ b is 1 − (a > b).
            self.steps.extend([Step::Map(Map::Negate), Step::Number(1.0), Step::Combine(Operator::Add)]);
        }
        Ok(left.max(right))
    }

    fn sum(&mut self) -> Result<Shape, String> {
        self.chain([("+", Operator::Add), ("-", Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Result<Shape, String> {
        self.chain([("*", Operator::Multiply), ("/", Operator::Divide)], Self::signed)
    }

    /// All recursion passes through here.
    fn signed(&mut self) -> Result<Shape, String> {
        self.depth += 1;
        let shape = if self.depth > DEEPEST {
            return Err(format!("the formula is nested more than {DEEPEST} deep; simplify it"));
        } else if self.skip("-") {
            let shape = self.signed()?;
            match self.steps.last_mut() {
                Some(Step::Number(number)) => *number = -*number,
                _ => self.steps.push(Step::Map(Map::Negate)),
            }
            shape
        } else if self.skip("+") {
            self.signed()?
        } else {
            self.power()?
        };
        self.depth -= 1;
        Ok(shape)
    }

    fn power(&mut self) -> Result<Shape, String> {
        let base = self.atom()?;
        if !self.skip("^") && !self.skip("**") {
            return Ok(base);
        }
        let exponent = self.signed()?;
        // Common exponents get vector instructions in place of a call to `pow` in every lane.
        match self.steps.last_mut() {
            Some(last @ Step::Number(0.5)) => *last = Step::Map(Map::Sqrt),
            Some(last @ &mut Step::Number(power)) if power.fract() == 0.0 && power.abs() <= 8.0 => {
                *last = Step::Map(Map::WholePower(power as i32));
            }
            _ => self.steps.push(Step::Combine(Operator::Power)),
        }
        Ok(base.max(exponent))
    }

    fn atom(&mut self) -> Result<Shape, String> {
        let word = take_while(1.., |c: char| c.is_alphanumeric() || c == '_');
        if self.skip("(") {
            let shape = self.comparison()?;
            self.close().map(|()| shape)
        } else if let Some(name) = self.take(word.verify(|word: &str| word.starts_with(char::is_alphabetic)))
        {
            if self.skip("(") { self.call(name) } else { self.variable(name) }
        } else if let Some(number) = self.take(float) {
            self.steps.push(Step::Number(number));
            Ok(Shape::Number)
        } else {
            Err(self.expected("a number, a name or `(`"))
        }
    }

    fn close(&mut self) -> Result<(), String> {
        if self.skip(")") { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn variable(&mut self, name: &str) -> Result<Shape, String> {
        if matches!(name, "sigma" | "s") {
            return Err(format!("a rule knows only the estimate s²; write `sigma2` for `{name}^2`"));
        }
        let variable = look_up("name", name, self.variables)?;
        self.steps.push(Step::Variable(variable));
        if !matches!(variable, Variable::Lambda | Variable::Alpha) {
            return Ok(Shape::Number);
        } else if !self.skip("[") {
            return Ok(Shape::Vector);
        }
        let position = self.take(dec_uint.verify_map(|position: usize| position.checked_sub(1)));
        let element = position.map(Reduction::Element).or_else(|| self.skip("p").then_some(Reduction::Last));
        self.steps.push(Step::Reduce(element.ok_or_else(|| self.expected("a position from 1, or `p`"))?));
        if self.skip("]") { Ok(Shape::Number) } else { Err(self.expected("`]`")) }
    }

    fn call(&mut self, name: &str) -> Result<Shape, String> {
        let function = look_up("function", name, &FUNCTIONS)?;
        let (each, between) = match function {
            Step::Combine(_) => (None, Some(function)),
            Step::Reduce(Reduction::Fold(operator @ (Operator::Min | Operator::Max))) => {
                (Some(function), Some(Step::Combine(operator)))
            }
            _ => (Some(function), None),
        };
        let mut shape = self.comparison()?;
        self.steps.extend(each);
        while self.skip(",") {
            let between = between.ok_or_else(|| format!("`{name}` takes one argument"))?;
            shape = shape.max(self.comparison()?);
            self.steps.extend(each.into_iter().chain([between]));
        }
        self.close()?;
        Ok(if matches!(function, Step::Reduce(_)) { Shape::Number } else { shape })
    }
}

fn look_up<T: Copy>(kind: &str, name: &str, known: &[(&str, T)]) -> Result<T, String> {
    known.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = known.iter().map(|&(name, _)| name).collect();
        format!("unknown {kind} `{name}` in the formula; {}", suggest(name, &names))
    })
}
