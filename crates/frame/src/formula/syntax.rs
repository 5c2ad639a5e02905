//! The grammar of formulas, and of the arithmetic inside their function calls.

use std::fmt;

use winnow::{
    Parser,
    ascii::float,
    combinator::{alt, delimited, opt, preceded, repeat},
    error::{EmptyError, ParserError},
    token::{any, none_of, take_while},
};

use super::expression::{Expression, Function, Operator};
use crate::{Error, error::abridged, limits};

pub struct Formula {
    pub response: Option<Expression>,
    pub predictors: Node,
}

/// One value for each row: a number, or a category.
#[derive(Clone, Debug)]
pub enum Variable {
    /// A bare column is numbers or categories, as its cells decide.
    Value(Expression),
    Factor(String),
}

/// Part of the right-hand side.
pub enum Node {
    Variable(Variable),
    /// `.`
    OtherColumns,
    /// `1` is true and `0` is false.
    Intercept(bool),
    /// Each part is added if true, and removed if false.
    Sum(Vec<(bool, Node)>),
    /// `a * b`
    Crossing(Vec<Node>),
    /// `a:b`
    Interaction(Vec<Node>),
    /// `(a + b)^2`
    Power(Box<Node>, usize),
}

/// Why parsing stopped. Where is told by what is left of the input.
struct Stop(String);

type Parsed<T> = Result<T, Stop>;

impl Formula {
    pub fn parse(text: &str) -> Result<Self, Error> {
        parse_all(text, "expected + - : * or ^; put a name with spaces or symbols in `backticks`", |input| {
            let mut response = None;
            if !symbol(input, '~') {
                response = Some(operand(input, 0)?);
                expect(
                    input,
                    '~',
                    "expected ~, as in y ~ a + b; put a name with spaces or symbols in `backticks`, and arithmetic in I()",
                )?;
            }
            Ok(Self { response, predictors: sum(input, 0)? })
        })
    }
}

pub fn parse_expression(text: &str) -> Result<Expression, Error> {
    parse_all(text, "expected an operator", |input| arithmetic(input, 0))
}

fn parse_all<T>(
    text: &str,
    if_unfinished: &str,
    parser: impl FnOnce(&mut &str) -> Parsed<T>,
) -> Result<T, Error> {
    let mut rest = text;
    let outcome = if text.len() > limits::FORMULA_BYTES {
        stop(format!(
            "it is longer than the limit of {} bytes; a dot stands for all other columns",
            limits::FORMULA_BYTES
        ))
    } else {
        parser(&mut rest)
    };
    let rest = rest.trim_start();
    let finished = outcome.and_then(|parsed| if rest.is_empty() { Ok(parsed) } else { stop(if_unfinished) });
    finished.map_err(|Stop(cause)| Error::Formula {
        position: text[..text.len() - rest.len()].chars().count() + 1,
        rest: abridged(rest),
        cause,
    })
}

fn sum(input: &mut &str, depth: usize) -> Parsed<Node> {
    let sign = |input: &mut &str| token(input, alt(('+'.value(true), '-'.value(false))));
    let mut parts = Vec::new();
    let mut next = sign(input).or(Some(true));
    while let Some(is_added) = next {
        let interaction =
            |input: &mut &str| joined(input, ':', Node::Interaction, |input| power(input, depth));
        parts.push((is_added, joined(input, '*', Node::Crossing, interaction)?));
        // As in R, `a + -1` is `a - 1`.
        next = sign(input).map(|is_added| is_added && !symbol(input, '-'));
    }
    Ok(Node::Sum(parts))
}

fn joined(
    input: &mut &str,
    joiner: char,
    join: fn(Vec<Node>) -> Node,
    part: impl Fn(&mut &str) -> Parsed<Node>,
) -> Parsed<Node> {
    let mut parts = vec![part(input)?];
    while symbol(input, joiner) {
        parts.push(part(input)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
}

fn power(input: &mut &str, depth: usize) -> Parsed<Node> {
    let base = primary(input, depth)?;
    if !symbol(input, '^') {
        return Ok(base);
    }
    // R silently reads x^2 as x, which is never what was meant.
    if let Node::Variable(variable) = &base {
        return stop(format!("^ crosses terms here; for a power write I({variable}^2)"));
    }
    match token(input, winnow::ascii::dec_uint) {
        Some(order @ 1..) => Ok(Node::Power(Box::new(base), order)),
        _ => stop("expected a whole number from 1, as in (a + b)^2"),
    }
}

fn primary(input: &mut &str, depth: usize) -> Parsed<Node> {
    if symbol(input, '(') {
        return closed(input, depth, sum);
    }
    let start = *input;
    let node = match token(input, word) {
        Some(".") => Node::OtherColumns,
        Some("0") => Node::Intercept(false),
        Some("1") => Node::Intercept(true),
        Some("factor" | "as.factor") if symbol(input, '(') => {
            let column =
                |input: &mut &str, _| name(input).map_or_else(|| stop("expected a column's name"), Ok);
            Node::Variable(Variable::Factor(closed(input, depth, column)?))
        }
        _ => {
            *input = start;
            Node::Variable(Variable::Value(operand(input, depth)?))
        }
    };
    Ok(node)
}

/// A column or a function call.
fn operand(input: &mut &str, depth: usize) -> Parsed<Expression> {
    let start = *input;
    let Some(name) = name(input) else {
        return stop(
            "expected a column's name; one with spaces or symbols, or a leading digit, goes between two `backticks`",
        );
    };
    if !symbol(input, '(') {
        return Ok(Expression::Column(name));
    }
    let Some(function) = Function::named(&name) else {
        *input = start;
        let (name, known) = (abridged(&name), Function::names());
        return stop(format!(
            "{name}() is not available here; predictors may use factor, and any term {known}; put a name with brackets in `backticks`"
        ));
    };
    Ok(Expression::Call(function, Box::new(closed(input, depth, arithmetic)?)))
}

fn arithmetic(input: &mut &str, depth: usize) -> Parsed<Expression> {
    let product = |input: &mut &str| {
        chain(input, [('*', Operator::Multiply), ('/', Operator::Divide)], |input| signed(input, depth))
    };
    chain(input, [('+', Operator::Add), ('-', Operator::Subtract)], product)
}

fn chain(
    input: &mut &str,
    operators: [(char, Operator); 2],
    part: impl Fn(&mut &str) -> Parsed<Expression>,
) -> Parsed<Expression> {
    let (first, mut rest) = (part(input)?, Vec::new());
    while let Some(&(_, operator)) = operators.iter().find(|&&(sign, _)| symbol(input, sign)) {
        rest.push((operator, part(input)?));
    }
    Ok(if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) })
}

/// A power binds tighter than a sign, and from the right.
fn signed(input: &mut &str, depth: usize) -> Parsed<Expression> {
    if symbol(input, '-') {
        return Ok(Expression::Negated(Box::new(signed(input, deeper(depth)?)?)));
    }
    let starts_with_digit =
        input.trim_start().trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
    let base = if symbol(input, '(') {
        Expression::Bracketed(Box::new(closed(input, depth, arithmetic)?))
    } else if starts_with_digit {
        match token(input, float.verify(|number: &f64| number.is_finite())) {
            Some(number) => Expression::Number(number),
            None => return stop("expected a finite number"),
        }
    } else {
        operand(input, depth)?
    };
    if !symbol(input, '^') {
        return Ok(base);
    }
    let exponent = signed(input, deeper(depth)?)?;
    Ok(Expression::Chain(Box::new(base), vec![(Operator::Power, exponent)]))
}

/// What stands after an opening bracket, and the closing one.
fn closed<T>(input: &mut &str, depth: usize, inside: impl Fn(&mut &str, usize) -> Parsed<T>) -> Parsed<T> {
    let parsed = inside(input, deeper(depth)?)?;
    expect(input, ')', "expected a closing bracket")?;
    Ok(parsed)
}

fn deeper(depth: usize) -> Parsed<usize> {
    if depth == limits::NESTING {
        return stop(format!("it is nested past the limit of {} levels; remove brackets", limits::NESTING));
    }
    Ok(depth + 1)
}

fn name(input: &mut &str) -> Option<String> {
    let character = alt((preceded('\\', winnow::token::one_of(['`', '\\'])), none_of('`')));
    let backticked = delimited('`', repeat(1.., character), '`');
    token(input, alt((backticked, word.verify(is_bare_name).map(str::to_owned))))
}

fn word<'a, E: ParserError<&'a str>>(input: &mut &'a str) -> Result<&'a str, E> {
    take_while(1.., is_name_character).parse_next(input)
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_') || unicode_normalization::char::is_combining_mark(c)
}

/// Whether `name` can be written without backticks.
pub fn is_bare_name(name: &str) -> bool {
    name.chars().all(is_name_character)
        && name.trim_start_matches('.').starts_with(|c: char| !c.is_ascii_digit())
}

/// Runs `parser` after any white space, consuming nothing more if it fails.
fn token<'a, T>(input: &mut &'a str, parser: impl Parser<&'a str, T, EmptyError>) -> Option<T> {
    *input = input.trim_start();
    opt(parser).parse_next(input).ok().flatten()
}

fn symbol(input: &mut &str, wanted: char) -> bool {
    token(input, any.verify(|&found| found == wanted)).is_some()
}

fn expect(input: &mut &str, wanted: char, otherwise: &str) -> Parsed<()> {
    if symbol(input, wanted) { Ok(()) } else { stop(otherwise) }
}

fn stop<T>(cause: impl Into<String>) -> Parsed<T> {
    Err(Stop(cause.into()))
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Value(expression) => write!(f, "{expression}"),
            Self::Factor(column) => write!(f, "factor({})", Expression::Column(column.clone())),
        }
    }
}
