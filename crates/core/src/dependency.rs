//! Linear relations among predictors, as equations that a person can read.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

/// One predictor written in terms of others, in their own units. Columns count from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dependency {
    /// The predictor on the left.
    pub column: usize,
    /// The constant on the right.
    pub constant: f64,
    /// The predictors on the right, each with its coefficient.
    pub terms: Vec<(usize, f64)>,
    /// 1 − R² of the equation; 0 if it is exact.
    pub unexplained: f64,
}

impl Dependency {
    /// The equation with these names for the predictors, such as `net = gross − tare`, or
    /// `a + b = 1` where the columns simply add up.
    pub fn equation(&self, names: &[impl AsRef<str>]) -> String {
        let exact = self.unexplained == 0.0;
        let number = |value: f64| {
            let rounded: f64 = format!("{:.*e}", if exact { 8 } else { 3 }, value).parse().unwrap_or(value);
            if rounded == 0.0 || (1e-4..1e12).contains(&rounded.abs()) {
                rounded.to_string()
            } else {
                format!("{rounded:e}")
            }
        };
        let name = |column: usize| {
            names.get(column).map_or_else(|| format!("x{column}"), |name| name.as_ref().to_owned())
        };
        if exact
            && !self.terms.is_empty()
            && self.terms.iter().all(|&(_, coefficient)| number(coefficient) == "-1")
        {
            let columns: Vec<_> =
                self.terms.iter().map(|term| term.0).chain([self.column]).map(name).collect();
            return format!("{} = {}", columns.join(" + "), number(self.constant));
        }
        let constant = (self.constant != 0.0 || self.terms.is_empty())
            .then(|| (self.constant, number(self.constant.abs())));
        let terms =
            self.terms.iter().map(|&(column, coefficient)| match number(coefficient.abs()).as_str() {
                "1" => (coefficient, name(column)),
                size => (coefficient, format!("{size}·{}", name(column))),
            });
        let mut text = format!("{} {}", name(self.column), if exact { "=" } else { "≈" });
        for (position, (value, term)) in constant.into_iter().chain(terms).enumerate() {
            let sign = match (position, value < 0.0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => "+ ",
                (_, true) => "- ",
            };
            let _ = write!(text, " {sign}{term}");
        }
        text
    }
}
