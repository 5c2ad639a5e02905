//! Arithmetic on columns, as inside `I()` and `log()`.

use std::fmt;

use crate::{
    Error,
    resources::{copied, filled},
};

#[derive(Clone, Debug)]
pub enum Expression {
    Number(f64),
    Column(String),
    Negated(Box<Self>),
    Bracketed(Box<Self>),
    Call(Function, Box<Self>),
    /// Applied from the left. A list, unlike a tree, keeps a long sum from nesting deeply.
    Chain(Box<Self>, Vec<(Operator, Self)>),
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    name: &'static str,
    apply: fn(f64) -> f64,
}

impl Function {
    const ALL: [Self; 10] = [
        Self::new("I", |x| x),
        Self::new("log", f64::ln),
        Self::new("log2", f64::log2),
        Self::new("log10", f64::log10),
        Self::new("log1p", f64::ln_1p),
        Self::new("exp", f64::exp),
        Self::new("sqrt", f64::sqrt),
        Self::new("abs", f64::abs),
        Self::new("sin", f64::sin),
        Self::new("cos", f64::cos),
    ];

    const fn new(name: &'static str, apply: fn(f64) -> f64) -> Self {
        Self { name, apply }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| function.name == name)
    }

    pub fn names() -> String {
        Self::ALL.map(|function| function.name).join(", ")
    }
}

impl Operator {
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            // `powf` would make a missing value to the power 0 into 1.
            Self::Power if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Power if b == 2.0 => a * a,
            Self::Power => a.powf(b),
        }
    }

    /// With the spaces that R prints.
    fn symbol(self) -> &'static str {
        match self {
            Self::Add => " + ",
            Self::Subtract => " - ",
            Self::Multiply => " * ",
            Self::Divide => "/",
            Self::Power => "^",
        }
    }
}

impl Expression {
    /// The name of each column mentioned, open to respelling.
    pub fn columns_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Column(name) => vec![name],
            Self::Negated(inner) | Self::Bracketed(inner) | Self::Call(_, inner) => inner.columns_mut(),
            Self::Chain(first, rest) => {
                let operands =
                    std::iter::once(&mut **first).chain(rest.iter_mut().map(|(_, operand)| operand));
                operands.flat_map(Self::columns_mut).collect()
            }
        }
    }

    /// The value in each of `rows` rows, given the values of a column by its name.
    pub fn evaluate<'a>(
        &self,
        rows: usize,
        column: &impl Fn(&str) -> Result<&'a [f64], Error>,
    ) -> Result<Vec<f64>, Error> {
        let mapped = |inner: &Self, apply: fn(f64) -> f64| {
            let mut values = inner.evaluate(rows, column)?;
            values.iter_mut().for_each(|value| *value = apply(*value));
            Ok(values)
        };
        match self {
            Self::Number(number) => filled(*number, rows),
            Self::Column(name) => copied(column(name)?),
            Self::Negated(inner) => mapped(inner, |x| -x),
            Self::Bracketed(inner) => inner.evaluate(rows, column),
            Self::Call(function, inner) => mapped(inner, function.apply),
            Self::Chain(first, rest) => {
                let mut values = first.evaluate(rows, column)?;
                for (operator, operand) in rest {
                    for (value, operand) in values.iter_mut().zip(operand.evaluate(rows, column)?) {
                        *value = operator.apply(*value, operand);
                    }
                }
                Ok(values)
            }
        }
    }
}

/// As R prints it, and as the parser reads it back.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => f.write_str(&shorter_spelling(*number)),
            Self::Column(name) if super::syntax::is_bare_name(name) => f.write_str(name),
            Self::Column(name) => write!(f, "`{}`", name.replace('\\', "\\\\").replace('`', "\\`")),
            Self::Negated(inner) => write!(f, "-{inner}"),
            Self::Bracketed(inner) => write!(f, "({inner})"),
            Self::Call(function, inner) => write!(f, "{}({inner})", function.name),
            Self::Chain(first, rest) => {
                write!(f, "{first}")?;
                rest.iter().try_for_each(|(operator, operand)| write!(f, "{}{operand}", operator.symbol()))
            }
        }
    }
}

/// `1000` but `1e+05`, as R chooses.
fn shorter_spelling(number: f64) -> String {
    let (fixed, scientific) = (number.to_string(), format!("{number:e}"));
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let scientific = format!("{digits}e{:+03}", exponent.parse().unwrap_or(0));
    if scientific.len() < fixed.len() { scientific } else { fixed }
}
