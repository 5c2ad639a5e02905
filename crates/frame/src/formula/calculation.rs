//! Arithmetic on columns, as inside `I()` and `log()`.

use std::{collections::BTreeSet, fmt};

use collinear_syntax::{Argument, Expression, Kind, Operator, Sign, SyntaxError};

use crate::{
    Error, limits,
    resources::{copied, filled},
    wording::abridged,
};

type Function = (&'static str, fn(f64) -> f64);

const FUNCTIONS: [Function; 10] = [
    ("I", |x| x),
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("log1p", f64::ln_1p),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
    ("sin", f64::sin),
    ("cos", f64::cos),
];

/// For each row, the row of the period before it in the same series.
pub type Previous = [Option<usize>];

/// An expression whose functions and arguments are known to be sound.
#[derive(Clone, Debug)]
pub struct Calculation(Expression);

/// What a call does to its first argument.
enum Call {
    Each(fn(f64) -> f64),
    Log { base: f64 },
    Lag(usize),
    Diff(usize),
}

impl Call {
    fn of<'a>(name: &str, arguments: &'a [Argument]) -> Result<(Self, &'a Expression), String> {
        let function = FUNCTIONS.iter().find(|(known, _)| *known == name);
        if function.is_none() && !matches!(name, "lag" | "diff") {
            return Err(format!(
                "{}() is not available here; a predictor may be factor() or columns(), and any term may use {}, lag \
                 and diff; put a name with brackets in `backticks`",
                abridged(name),
                FUNCTIONS.map(|(name, _)| name).join(", ")
            ));
        }
        let (inner, second) = match arguments {
            [Argument { name: None, value }, rest @ ..] if rest.len() < 2 => (value, rest.first()),
            _ => return Err(format!("{name}() takes a column or a calculation, as in {name}(x)")),
        };
        let constant = |names: &[&str]| match second? {
            Argument { name, value: Expression { kind: Kind::Number(number), .. } } => {
                name.as_deref().is_none_or(|name| names.contains(&name)).then_some(*number)
            }
            _ => None,
        };
        let call = match (name, function, second) {
            (_, Some(&(_, apply)), None) => Self::Each(apply),
            ("log", ..) => match constant(&["base"]) {
                Some(base) if base > 0.0 && base != 1.0 => Self::Log { base },
                _ => {
                    return Err("the base of log() is a positive number other than 1, as in log(x, 2)".into());
                }
            },
            (_, Some(_), _) => return Err(format!("{name}() takes one argument")),
            _ => {
                let periods = if second.is_none() { Some(1.0) } else { constant(&["k", "n", "lag"]) };
                let is_sound =
                    |count: &f64| count.fract() == 0.0 && (1.0..=limits::LAG as f64).contains(count);
                let periods = periods.filter(is_sound).ok_or_else(|| {
                    format!(
                        "{name}() goes back a whole number of periods from 1 to {}, as in {name}(x, 4)",
                        limits::LAG
                    )
                })?;
                (if name == "lag" { Self::Lag } else { Self::Diff })(periods as usize)
            }
        };
        Ok((call, inner))
    }

    fn of_checked<'a>(name: &str, arguments: &'a [Argument]) -> (Self, &'a Expression) {
        Self::of(name, arguments).expect("calls are checked when a calculation is made")
    }
}

impl Calculation {
    pub fn new(expression: Expression) -> Result<Self, SyntaxError> {
        check(&expression, 0)?;
        Ok(Self(expression))
    }

    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Self::new(Expression::parse(text)?)
    }

    /// The name of each column mentioned, open to respelling.
    pub fn columns_mut(&mut self) -> Vec<&mut String> {
        self.0.names_mut()
    }

    /// Each column that it reads, with how many periods back.
    pub fn reads(&self) -> BTreeSet<(&str, usize)> {
        reads(&self.0)
    }

    /// The most periods that it goes back.
    pub fn reach(&self) -> usize {
        reach(&self.0)
    }

    /// Whether it is true or false, and so a category.
    pub fn is_condition(&self) -> bool {
        match &bare(&self.0).kind {
            Kind::Signed(sign, _) => *sign == Sign::Not,
            Kind::Chain(_, rest) => rest.iter().all(|(operator, _)| operator.is_logical()),
            _ => false,
        }
    }

    /// It as a product of whole powers, less any constant: `I(2 * a^2 * log(b))` has `a` twice and `log(b)` once.
    pub fn powers(&self) -> Vec<(String, u32)> {
        powers(&self.0)
    }

    /// If it is the logarithm of a column plus a constant: the column, the base and the constant.
    pub fn logarithm(&self) -> Option<(&str, f64, f64)> {
        let Kind::Call(name, arguments) = &bare(&self.0).kind else { return None };
        let (call, inner) = Call::of_checked(name, arguments);
        let (base, shift) = match (name.as_str(), call) {
            (_, Call::Log { base }) => (base, 0.0),
            ("log", _) => (std::f64::consts::E, 0.0),
            ("log1p", _) => (std::f64::consts::E, 1.0),
            ("log2", _) => (2.0, 0.0),
            ("log10", _) => (10.0, 0.0),
            _ => return None,
        };
        match &bare(inner).kind {
            Kind::Name(column) => Some((column, base, shift)),
            Kind::Chain(first, rest) => match (&first.kind, rest.as_slice()) {
                (kind, [(Operator::Add, other)]) => match (kind, &other.kind) {
                    (Kind::Name(column), Kind::Number(added)) | (Kind::Number(added), Kind::Name(column)) => {
                        Some((column, base, shift + added))
                    }
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    /// The value in each of the first `rows` rows, given the values of a column by its name.
    pub fn evaluate<'a>(
        &self,
        rows: usize,
        column: &impl Fn(&str) -> Result<&'a [f64], Error>,
        previous: &Previous,
    ) -> Result<Vec<f64>, Error> {
        evaluate(&self.0, rows, column, previous)
    }
}

/// As R prints it, and as the parser reads it back.
impl fmt::Display for Calculation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The row so many `periods` before `row`.
pub fn earlier(previous: &Previous, row: usize, periods: usize) -> Option<usize> {
    (0..periods).try_fold(row, |row, _| previous[row])
}

/// `back` is how many periods the calls around `expression` go back.
fn check(expression: &Expression, back: usize) -> Result<(), SyntaxError> {
    let refuse = |cause: String| expression.place.error(cause);
    match &expression.kind {
        Kind::Number(_) | Kind::Name(_) => Ok(()),
        Kind::Bracketed(inner) | Kind::Signed(_, inner) => check(inner, back),
        Kind::Chain(first, rest) => operands(first, rest).try_for_each(|operand| check(operand, back)),
        Kind::Call(name, arguments) => match Call::of(name, arguments).map_err(refuse)? {
            (Call::Lag(periods) | Call::Diff(periods), _) if back + periods > limits::LAG => {
                Err(refuse(format!("it goes back more than the limit of {} periods", limits::LAG)))
            }
            (Call::Lag(periods) | Call::Diff(periods), inner) => check(inner, back + periods),
            (_, inner) => check(inner, back),
        },
        _ => Err(refuse(
            "only numbers and columns of numbers can be calculated with; a column of text gives its categories \
             by itself, and a name with spaces goes in `backticks`"
                .into(),
        )),
    }
}

fn operands<'a>(
    first: &'a Expression,
    rest: &'a [(Operator, Expression)],
) -> impl Iterator<Item = &'a Expression> {
    std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand))
}

/// `expression` without the brackets and `I()` around it.
fn bare(expression: &Expression) -> &Expression {
    match &expression.kind {
        Kind::Bracketed(inner) => bare(inner),
        Kind::Call(name, arguments) if name == "I" => bare(&arguments[0].value),
        _ => expression,
    }
}

fn reads(expression: &Expression) -> BTreeSet<(&str, usize)> {
    match &expression.kind {
        Kind::Name(name) => [(name.as_str(), 0)].into(),
        Kind::Bracketed(inner) | Kind::Signed(_, inner) => reads(inner),
        Kind::Chain(first, rest) => operands(first, rest).flat_map(reads).collect(),
        Kind::Call(name, arguments) => {
            let (call, inner) = Call::of_checked(name, arguments);
            let now = reads(inner);
            let before = |periods| now.iter().map(move |&(name, back)| (name, back + periods));
            match call {
                Call::Lag(periods) => before(periods).collect(),
                Call::Diff(periods) => before(0).chain(before(periods)).collect(),
                _ => now,
            }
        }
        _ => BTreeSet::new(),
    }
}

fn reach(expression: &Expression) -> usize {
    match &expression.kind {
        Kind::Bracketed(inner) | Kind::Signed(_, inner) => reach(inner),
        Kind::Chain(first, rest) => operands(first, rest).map(reach).max().unwrap_or(0),
        Kind::Call(name, arguments) => match Call::of_checked(name, arguments) {
            (Call::Lag(periods) | Call::Diff(periods), inner) => periods + reach(inner),
            (_, inner) => reach(inner),
        },
        _ => 0,
    }
}

fn powers(expression: &Expression) -> Vec<(String, u32)> {
    let expression = bare(expression);
    let is_factor = |(operator, operand): &(Operator, Expression)| {
        matches!((operator, &operand.kind), (Operator::Multiply, _) | (Operator::Divide, Kind::Number(_)))
    };
    match &expression.kind {
        Kind::Number(_) => Vec::new(),
        Kind::Name(name) => vec![(name.clone(), 1)],
        Kind::Signed(Sign::Minus | Sign::Plus, inner) => powers(inner),
        Kind::Chain(base, rest)
            if let [(Operator::Power, Expression { kind: Kind::Number(order), .. })] = rest.as_slice()
                && order.fract() == 0.0
                && *order >= 1.0 =>
        {
            powers(base)
                .into_iter()
                .map(|(name, power)| (name, power.saturating_mul(*order as u32)))
                .collect()
        }
        Kind::Chain(first, rest) if rest.iter().all(is_factor) => {
            operands(first, rest).flat_map(powers).collect()
        }
        _ => vec![(expression.to_string(), 1)],
    }
}

fn evaluate<'a>(
    expression: &Expression,
    rows: usize,
    column: &impl Fn(&str) -> Result<&'a [f64], Error>,
    previous: &Previous,
) -> Result<Vec<f64>, Error> {
    let values_of = |inner| evaluate(inner, rows, column, previous);
    let mapped = |inner, apply: &dyn Fn(f64) -> f64| {
        let mut values = values_of(inner)?;
        values.iter_mut().for_each(|value| *value = apply(*value));
        Ok(values)
    };
    let with_past = |inner, periods, combine: fn(f64, f64) -> f64| {
        let values = values_of(inner)?;
        let before = |row| earlier(previous, row, periods).map_or(f64::NAN, |row| values[row]);
        Ok((0..rows).map(|row| combine(values[row], before(row))).collect())
    };
    match &expression.kind {
        Kind::Number(number) => filled(*number, rows),
        Kind::Name(name) => copied(&column(name)?[..rows]),
        Kind::Bracketed(inner) => values_of(inner),
        Kind::Signed(sign, inner) => mapped(inner, &|x| sign.apply(x)),
        Kind::Call(name, arguments) => match Call::of_checked(name, arguments) {
            (Call::Each(apply), inner) => mapped(inner, &apply),
            // These two are exact at whole powers of their base.
            (Call::Log { base: 2.0 }, inner) => mapped(inner, &f64::log2),
            (Call::Log { base: 10.0 }, inner) => mapped(inner, &f64::log10),
            (Call::Log { base }, inner) => mapped(inner, &|x| x.log(base)),
            (Call::Lag(periods), inner) => with_past(inner, periods, |_, before| before),
            (Call::Diff(periods), inner) => with_past(inner, periods, |now, before| now - before),
        },
        Kind::Chain(first, rest) => {
            let mut values = values_of(first)?;
            for (operator, operand) in rest {
                for (value, operand) in values.iter_mut().zip(values_of(operand)?) {
                    *value = operator.apply(*value, operand);
                }
            }
            Ok(values)
        }
        _ => unreachable!("other forms are refused when a calculation is made"),
    }
}
