//! The tree of an expression, and how R prints it.

use std::fmt;

use super::Place;

/// A parsed expression. It displays as R prints it, and as the parser reads it back.
///
/// ```
/// use collinear_syntax::Expression;
///
/// assert_eq!(Expression::parse("log( `a b`,base=2 )**2>0")?.to_string(), "log(`a b`, base = 2)^2 > 0");
///
/// let mut rest = "sqrt(a + 1) + b:c";
/// assert_eq!(Expression::take_operand(&mut rest, 0)?.to_string(), "sqrt(a + 1)");
/// assert_eq!(rest, " + b:c");
/// # Ok::<(), collinear_syntax::SyntaxError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Expression {
    /// What it is.
    pub kind: Kind,
    /// Where it starts.
    pub place: Place,
}

/// The forms that an [`Expression`] takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// A finite number. Its sign, if it has one, is a [`Signed`](Self::Signed) around it.
    Number(f64),
    /// Text in single or double quotes.
    Text(String),
    /// A name, without its backticks.
    Name(String),
    /// `(a)`
    Bracketed(Box<Expression>),
    /// `-a`
    Signed(Sign, Box<Expression>),
    /// `f(a, by = b)`
    Call(String, Vec<Argument>),
    /// `a[b]`
    Index(Box<Expression>, Box<Expression>),
    /// Operators of one precedence, applied from the left. A list, unlike a tree, keeps a long sum
    /// from nesting deeply.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
}

/// One argument of a call.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The name before `=`, if there is one.
    pub name: Option<String>,
    /// Its value.
    pub value: Expression,
}

/// An operator that stands before its one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `!`
    Not,
}

/// An operator that stands between two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Sign {
    /// The result for a number. NaN stands for a missing value, and stays.
    #[inline(always)]
    pub fn apply(self, a: f64) -> f64 {
        match self {
            Self::Plus => a,
            Self::Minus => -a,
            Self::Not => Operator::Equal.apply(a, 0.0),
        }
    }

    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Not => "!",
        }
    }
}

impl Operator {
    /// The result for two numbers, with 1 for true and 0 for false. NaN stands for a missing value,
    /// and makes the result missing unless the other operand of `&` or `|` decides it.
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a - (a / b).floor() * b,
            Self::Or if a.abs() > 0.0 || b.abs() > 0.0 => 1.0,
            Self::And if a == 0.0 || b == 0.0 => 0.0,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Or => 0.0,
            Self::And => 1.0,
            Self::Equal => f64::from(a == b),
            Self::Unequal => f64::from(a != b),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Power if b == 2.0 => a * a,
            Self::Power => a.powf(b),
        }
    }

    /// Whether its result is true or false.
    pub fn is_logical(self) -> bool {
        use Operator::*;
        matches!(self, Or | And | Equal | Unequal | Less | AtMost | Greater | AtLeast)
    }

    /// With the spaces that R prints.
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Or => " | ",
            Self::And => " & ",
            Self::Equal => " == ",
            Self::Unequal => " != ",
            Self::Less => " < ",
            Self::AtMost => " <= ",
            Self::Greater => " > ",
            Self::AtLeast => " >= ",
            Self::Add => " + ",
            Self::Subtract => " - ",
            Self::Multiply => " * ",
            Self::Divide => "/",
            Self::Remainder => "%%",
            Self::Power => "^",
        }
    }
}

impl Expression {
    /// Each name that it uses as a value, in order and open to respelling.
    pub fn names_mut(&mut self) -> Vec<&mut String> {
        let parts: Vec<&mut Self> = match &mut self.kind {
            Kind::Name(name) => return vec![name],
            Kind::Number(_) | Kind::Text(_) => Vec::new(),
            Kind::Bracketed(inner) | Kind::Signed(_, inner) => vec![inner],
            Kind::Call(_, arguments) => arguments.iter_mut().map(|argument| &mut argument.value).collect(),
            Kind::Index(vector, position) => vec![vector, position],
            Kind::Chain(first, rest) => {
                [&mut **first].into_iter().chain(rest.iter_mut().map(|(_, operand)| operand)).collect()
            }
        };
        parts.into_iter().flat_map(Self::names_mut).collect()
    }
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_') || unicode_normalization::char::is_combining_mark(c)
}

/// Whether `name` can be written without backticks.
pub(super) fn is_bare_name(name: &str) -> bool {
    name.chars().all(is_name_character)
        && name.trim_start_matches('.').starts_with(|c: char| !c.is_ascii_digit())
}

/// `name` as an expression spells it: in backticks, if it needs them.
pub fn quoted_name(name: &str) -> String {
    if is_bare_name(name) { name.into() } else { quoted(name, '`') }
}

fn quoted(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace('\\', r"\\").replace(quote, &format!("\\{quote}")))
}

/// `1000` but `1e+05`, as R chooses.
fn shorter_spelling(number: f64) -> String {
    let (fixed, scientific) = (number.to_string(), format!("{number:e}"));
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let scientific = format!("{digits}e{:+03}", exponent.parse().unwrap_or(0));
    if scientific.len() < fixed.len() { scientific } else { fixed }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Number(number) => f.write_str(&shorter_spelling(*number)),
            Kind::Text(text) => f.write_str(&quoted(text, '"')),
            Kind::Name(name) => f.write_str(&quoted_name(name)),
            Kind::Bracketed(inner) => write!(f, "({inner})"),
            Kind::Signed(sign, inner) => write!(f, "{}{inner}", sign.symbol()),
            Kind::Call(function, arguments) => {
                let arguments: Vec<String> = arguments.iter().map(Argument::to_string).collect();
                write!(f, "{}({})", quoted_name(function), arguments.join(", "))
            }
            Kind::Index(vector, position) => write!(f, "{vector}[{position}]"),
            Kind::Chain(first, rest) => {
                write!(f, "{first}")?;
                rest.iter().try_for_each(|(operator, operand)| write!(f, "{}{operand}", operator.symbol()))
            }
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.iter().try_for_each(|name| write!(f, "{} = ", quoted_name(name)))?;
        write!(f, "{}", self.value)
    }
}
