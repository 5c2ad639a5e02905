//! What a formula is compiled to: steps in postfix order.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Gives k or d, so one number. It may use the other of the two.
    Parameter { has_k: bool, has_d: bool },
    /// Gives a factor for each component.
    Filter { has_k: bool, has_d: bool },
    /// Gives slope j of β.
    Slope,
}

impl Role {
    /// Allows whatever an estimator's formula may hold.
    pub const ANY: Self = Self::Filter { has_k: true, has_d: true };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Number(f64),
    Variable(Variable),
    /// The k that the formula's rule of this number gives ridge.
    Rule(usize),
    /// The named value of this number. Those lie at the bottom of the stack.
    Recall(usize),
    Map(Map),
    Combine(Operator),
    Reduce(Reduction),
    /// From a vector and a position.
    Element,
    /// From a vector and a probability.
    Quantile,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Variable {
    N,
    P,
    Rank,
    Sigma2,
    K,
    D,
    Lambda,
    Alpha,
    J,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Map {
    Negate,
    Sqrt,
    Log,
    Exp,
    Abs,
    WholePower(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Arithmetic(collinear_syntax::Operator),
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reduction {
    Fold(Operator),
    Mean,
    Geomean,
    Median,
}
