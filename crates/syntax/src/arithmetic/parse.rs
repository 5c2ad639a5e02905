//! From text to an expression. From loosest to tightest, R's operators are `|`, `&`, `!`, the
//! comparisons, `+ -`, `* /`, `%%`, a sign, and `^`.

use winnow::Parser;
use winnow::ascii::float;
use winnow::combinator::{alt, delimited, not, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::token::{none_of, one_of, take_while};

use super::Operator::{self, *};
use super::expression::{is_bare_name, is_name_character};
use super::{Argument, Expression, Kind, Place, Sign, SyntaxError};

/// How deep brackets, signs and powers may go, which keeps every walk of the tree within the stack.
const NESTING: usize = 50;

type Parsed<T = Expression> = Result<T, SyntaxError>;

impl Expression {
    /// Reads the whole of `text`.
    pub fn parse(mut text: &str) -> Parsed {
        let expression = Self::take(&mut text, 0)?;
        if text.trim().is_empty() { Ok(expression) } else { stop(text, "expected an operator") }
    }

    /// Reads the longest expression at the start of `input`, and leaves the rest there. `depth` is
    /// how many levels of nesting the caller has used.
    pub fn take(input: &mut &str, depth: usize) -> Parsed {
        chain(input, &[Or], |input| chain(input, &[And], |input| comparison(input, depth)))
    }

    /// As [`take`](Self::take), but stops before any operator: it reads one name, call, number,
    /// text or bracket.
    pub fn take_operand(input: &mut &str, depth: usize) -> Parsed {
        let place = Place::of(input);
        let kind = if symbol(input, "(") {
            Kind::Bracketed(closed(input, depth, ")")?)
        } else if let Some(name) = name(input) {
            if symbol(input, "(") { Kind::Call(name, arguments(input, depth)?) } else { Kind::Name(name) }
        } else if let Some(text) = token(input, alt((quoted('"'), quoted('\'')))) {
            Kind::Text(text)
        } else if input.trim_start().trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
            let number = token(input, float.verify(|number: &f64| number.is_finite()));
            Kind::Number(number.ok_or_else(|| place.error("expected a finite number"))?)
        } else if input.trim_start().starts_with(['`', '"', '\'']) {
            return stop(input, "expected text between this quote and a closing one");
        } else {
            return stop(input, "expected a number, a name or an opening bracket");
        };
        let kind = match symbol(input, "[") {
            true => Kind::Index(Box::new(Self { kind, place }), closed(input, depth, "]")?),
            false => kind,
        };
        Ok(Self { kind, place })
    }
}

fn comparison(input: &mut &str, depth: usize) -> Parsed {
    const COMPARISONS: [Operator; 6] = [Equal, Unequal, AtMost, AtLeast, Less, Greater];
    let left = sum(input, depth)?;
    let Some(operator) = operator(input, &COMPARISONS) else { return Ok(left) };
    let right = sum(input, depth)?;
    match self::operator(&mut { *input }, &COMPARISONS) {
        Some(_) => stop(input, "comparisons cannot follow each other; write a < b & b < c"),
        None => Ok(joined(left, vec![(operator, right)])),
    }
}

fn sum(input: &mut &str, depth: usize) -> Parsed {
    let remainder = |input: &mut &str| chain(input, &[Remainder], |input| signed(input, depth));
    chain(input, &[Add, Subtract], |input| chain(input, &[Multiply, Divide], remainder))
}

/// A power binds tighter than a sign, and from the right.
fn signed(input: &mut &str, depth: usize) -> Parsed {
    let place = Place::of(input);
    if let Some(sign) = [Sign::Minus, Sign::Plus, Sign::Not].into_iter().find(|it| symbol(input, it.symbol()))
    {
        let operand = if sign == Sign::Not { comparison } else { signed };
        let depth = deeper(input, depth)?;
        return Ok(Expression { kind: Kind::Signed(sign, Box::new(operand(input, depth)?)), place });
    }
    let base = Expression::take_operand(input, depth)?;
    if !symbol(input, "^") && !symbol(input, "**") {
        return Ok(base);
    }
    let depth = deeper(input, depth)?;
    Ok(joined(base, vec![(Power, signed(input, depth)?)]))
}

fn chain(input: &mut &str, operators: &[Operator], operand: impl Fn(&mut &str) -> Parsed) -> Parsed {
    let (first, mut rest) = (operand(input)?, Vec::new());
    while let Some(operator) = operator(input, operators) {
        rest.push((operator, operand(input)?));
    }
    Ok(if rest.is_empty() { first } else { joined(first, rest) })
}

fn joined(first: Expression, rest: Vec<(Operator, Expression)>) -> Expression {
    Expression { place: first.place, kind: Kind::Chain(Box::new(first), rest) }
}

/// What stands after a call's opening bracket, and the closing one.
fn arguments(input: &mut &str, depth: usize) -> Parsed<Vec<Argument>> {
    let (depth, mut arguments) = (deeper(input, depth)?, Vec::new());
    while !symbol(input, ")") {
        if !arguments.is_empty() && !symbol(input, ",") {
            return stop(input, "expected a closing bracket, `)`");
        }
        let mut ahead = *input;
        let name = name(&mut ahead).filter(|_| token(&mut ahead, terminated('=', not('='))).is_some());
        if name.is_some() {
            *input = ahead;
        }
        arguments.push(Argument { name, value: Expression::take(input, depth)? });
    }
    Ok(arguments)
}

/// What stands after an opening bracket, and the closing one.
fn closed(input: &mut &str, depth: usize, bracket: &'static str) -> Parsed<Box<Expression>> {
    let depth = deeper(input, depth)?;
    let inside = Expression::take(input, depth)?;
    match symbol(input, bracket) {
        true => Ok(Box::new(inside)),
        false => stop(input, format!("expected a closing bracket, `{bracket}`")),
    }
}

/// One more level of nesting than `depth`, or an error at `input` if that is past the limit.
pub fn deeper(input: &str, depth: usize) -> Parsed<usize> {
    match depth < NESTING {
        true => Ok(depth + 1),
        false => stop(input, format!("it is nested past the limit of {NESTING} levels; remove brackets")),
    }
}

fn name(input: &mut &str) -> Option<String> {
    let bare = take_while(1.., is_name_character).verify(is_bare_name).map(String::from);
    token(input, alt((quoted('`').verify(|name: &str| !name.is_empty()), bare)))
}

/// A backslash makes the quote, or another backslash, stand for itself.
fn quoted<'a>(quote: char) -> impl Parser<&'a str, String, EmptyError> {
    let character = alt((preceded('\\', one_of([quote, '\\'])), none_of(quote)));
    delimited(quote, repeat(0.., character), quote)
}

fn operator(input: &mut &str, choices: &[Operator]) -> Option<Operator> {
    choices.iter().copied().find(|operator| symbol(input, operator.symbol().trim()))
}

fn symbol(input: &mut &str, wanted: &'static str) -> bool {
    token(input, wanted).is_some()
}

/// Runs `parser` after any white space, and consumes nothing if it fails.
fn token<'a, T>(input: &mut &'a str, mut parser: impl Parser<&'a str, T, EmptyError>) -> Option<T> {
    let (rest, token) = parser.parse_peek(input.trim_start()).ok()?;
    *input = rest;
    Some(token)
}

fn stop<T>(input: &str, cause: impl Into<String>) -> Parsed<T> {
    Err(Place::of(input).error(cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(expression: &Expression) -> f64 {
        match &expression.kind {
            Kind::Number(number) => *number,
            Kind::Bracketed(inner) => value(inner),
            Kind::Signed(sign, inner) => sign.apply(value(inner)),
            Kind::Chain(first, rest) => rest.iter().fold(value(first), |a, (op, b)| op.apply(a, value(b))),
            _ => f64::NAN,
        }
    }

    #[test]
    fn operators_bind_as_in_r() {
        let cases = [
            ("-2^2 + 2^-1 + 2^3^2", 508.5),
            ("12 / 3 / 2 * (1 + .5) - 1 - 1", 1.0),
            ("2 * 7 %% 4", 6.0),
            ("-7 %% 4", 1.0),
            ("2**3 * 2", 16.0),
            ("1 + 1 >= 2", 1.0),
            ("!1 == 2", 1.0),
            ("1 | 1 & 0", 1.0),
            ("!0 & 0", 0.0),
            ("NA & 0", 0.0),
            ("NA | 2 != 3", 1.0),
        ];
        for (text, expected) in cases {
            assert_eq!(value(&Expression::parse(text).unwrap()), expected, "{text}");
        }
        for text in ["NA > 0", "NA^0", "!NA", "NA & 1", "NA | 0"] {
            assert!(value(&Expression::parse(text).unwrap()).is_nan(), "{text}");
        }
    }

    #[test]
    fn it_prints_as_r_does() {
        let cases = [
            ("I(a>0)", "I(a > 0)"),
            ("log(x,2)*.y.z / 100000", "log(x, 2) * .y.z/1e+05"),
            (r"f(`a`==1,ref='it\'s',`b\``=c())", r#"f(a == 1, ref = "it's", `b\`` = c())"#),
            ("alpha [ p-1 ]", "alpha[p - 1]"),
        ];
        for (typed, printed) in cases {
            assert_eq!(Expression::parse(typed).unwrap().to_string(), printed);
        }
    }

    #[test]
    fn mistakes_are_named_and_placed() {
        let cases = [
            ("é b", 3, "an operator"),
            ("(a + 1", 7, "closing bracket"),
            ("f(a b)", 5, "closing bracket"),
            ("f(a,)", 5, "a number, a name"),
            ("a + 1e999", 5, "finite"),
            ("a < b < c", 7, "a < b & b < c"),
            ("1 + `a", 5, "closing one"),
            (&"(".repeat(100_000), 52, "nested"),
            (&"-".repeat(100_000), 52, "nested"),
            (&"2^".repeat(100_000), 103, "nested"),
        ];
        for (text, character, cause) in cases {
            let error = Expression::parse(text).unwrap_err();
            assert!(error.cause.contains(cause), "{text:.20}: {error}");
            assert_eq!(error.place.character(text), character, "{text:.20}");
        }
    }

    #[test]
    fn any_short_text_is_refused_or_reads_back_from_its_print() {
        let pieces = ["a", "2", "-", "^", "<", "=", "!", "(", ")", ",", "`", "'", "[1]", "\\"];
        let mut accepted = 0;
        for number in 0..pieces.len().pow(5) {
            let text: String = (0..5).map(|i| pieces[number / pieces.len().pow(i) % pieces.len()]).collect();
            if let Ok(printed) = Expression::parse(&text).map(|expression| expression.to_string()) {
                assert_eq!(Expression::parse(&printed).unwrap().to_string(), printed, "{text}");
                accepted += 1;
            }
        }
        assert!(accepted > 5000);
    }
}
