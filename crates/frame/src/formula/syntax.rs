//! The grammar of formulas. The arithmetic inside their function calls is `collinear_syntax`'s.

use collinear_syntax::{Expression, Kind, Place, SyntaxError, deeper};

use super::{calculation::Calculation, variable::Variable};
use crate::{Error, limits, wording::abridged};

const EXPECTED_NAME: &str =
    "expected a column's name; one with spaces or symbols, or a leading digit, goes between two `backticks`";

pub struct Formula {
    pub response: Option<Variable>,
    pub predictors: Node,
}

/// Part of the right-hand side.
pub enum Node {
    Variable(Variable),
    /// `.`
    OtherColumns,
    /// `columns(first:last)`
    Range(String, String),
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

type Parsed<T> = Result<T, SyntaxError>;

impl Formula {
    pub fn parse(text: &str) -> Result<Self, Error> {
        formula(&mut { text }).map_err(|SyntaxError { place, cause, .. }| Error::Formula {
            position: place.character(text),
            rest: abridged(place.rest(text)),
            cause,
        })
    }
}

fn formula(input: &mut &str) -> Parsed<Formula> {
    if input.len() > limits::FORMULA_BYTES {
        let limit = limits::FORMULA_BYTES;
        return stop(
            input,
            format!("it is longer than the limit of {limit} bytes; a dot stands for all other columns"),
        );
    }
    let mut response = None;
    if !symbol(input, '~') {
        response = Some(operand(input, 0)?);
        expect(
            input,
            '~',
            "expected ~, as in y ~ a + b; put a name with spaces or symbols in `backticks`, and arithmetic in I()",
        )?;
    }
    let predictors = sum(input, 0)?;
    if !input.trim().is_empty() {
        return stop(input, "expected + - : * or ^; put a name with spaces or symbols in `backticks`");
    }
    Ok(Formula { response, predictors })
}

fn sum(input: &mut &str, depth: usize) -> Parsed<Node> {
    let sign = |input: &mut &str| ['+', '-'].into_iter().find(|&it| symbol(input, it)).map(|it| it == '+');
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
        return stop(input, format!("^ crosses terms here; for a power write I({variable}^2)"));
    }
    let place = Place::of(input);
    match word(input).map(str::parse) {
        Some(Ok(order @ 1..)) => Ok(Node::Power(Box::new(base), order)),
        _ => Err(place.error("expected a whole number from 1, as in (a + b)^2")),
    }
}

fn primary(input: &mut &str, depth: usize) -> Parsed<Node> {
    if symbol(input, '(') {
        let depth = deeper(input, depth)?;
        return closed(sum(input, depth)?, input);
    }
    let start = *input;
    match word(input) {
        Some(".") => Ok(Node::OtherColumns),
        Some("0") => Ok(Node::Intercept(false)),
        Some("1") => Ok(Node::Intercept(true)),
        Some(function @ ("factor" | "as.factor")) if symbol(input, '(') => {
            let factor = Variable::Factor { column: name(input)?, function: function.into() };
            closed(Node::Variable(factor), input)
        }
        Some("columns") if symbol(input, '(') => {
            // Nothing else could be meant here, so a wavelength needs no backticks.
            let end = |input: &mut &str| word(input).map_or_else(|| name(input), |word| Ok(word.into()));
            let first = end(input)?;
            expect(input, ':', "expected a colon, as in columns(first:last)")?;
            closed(Node::Range(first, end(input)?), input)
        }
        _ => {
            *input = start;
            operand(input, depth).map(Node::Variable)
        }
    }
}

/// A column or a function call.
fn operand(input: &mut &str, depth: usize) -> Parsed<Variable> {
    let place = Place::of(input);
    match Expression::take_operand(input, depth) {
        Ok(Expression { kind: Kind::Name(name), .. }) => Ok(Variable::Column(name)),
        Ok(call @ Expression { kind: Kind::Call(..), .. }) => {
            Calculation::new(call).map(Variable::Calculated)
        }
        Err(error) if error.place != place => Err(error),
        _ => Err(place.error(EXPECTED_NAME)),
    }
}

fn name(input: &mut &str) -> Parsed<String> {
    let place = Place::of(input);
    match Expression::take_operand(input, 0) {
        Ok(Expression { kind: Kind::Name(name), .. }) => Ok(name),
        _ => Err(place.error(EXPECTED_NAME)),
    }
}

/// `inside`, once its closing bracket is read.
fn closed(inside: Node, input: &mut &str) -> Parsed<Node> {
    expect(input, ')', "expected a closing bracket").map(|()| inside)
}

fn word<'a>(input: &mut &'a str) -> Option<&'a str> {
    let text = input.trim_start();
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '.' | '_'));
    *input = rest;
    Some(&text[..text.len() - rest.len()]).filter(|word| !word.is_empty())
}

/// Reads `wanted`, if it comes next.
fn symbol(input: &mut &str, wanted: char) -> bool {
    input.trim_start().strip_prefix(wanted).map(|rest| *input = rest).is_some()
}

fn expect(input: &mut &str, wanted: char, otherwise: &str) -> Parsed<()> {
    if symbol(input, wanted) { Ok(()) } else { stop(input, otherwise) }
}

fn stop<T>(input: &str, cause: impl Into<String>) -> Parsed<T> {
    Err(Place::of(input).error(cause))
}
