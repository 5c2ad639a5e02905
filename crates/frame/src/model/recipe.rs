//! How a design matrix was built, kept so that it can be built again from new rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::past::Past;
use crate::{
    Error,
    formula::{Calculation, Variable},
};

/// The columns of a design matrix, in terms of a file's columns.
///
/// Its serialised form is stable, and only gains optional keys. `variables` lists what is read or calculated
/// from each row, and each entry of `columns` is a product of variables, counted from 0. A part with a `level`
/// is 1 in that category and 0 in the others. `missing` has the markers that the user added.
///
/// ```json
/// { "variables": [ { "kind": "number", "column": "dose" },
///                  { "kind": "expression", "text": "log(age)" },
///                  { "kind": "category", "column": "soil", "levels": ["clay", "sand"] } ],
///   "columns": [ [{ "variable": 1 }], [{ "variable": 0 }, { "variable": 2, "level": 1 }] ],
///   "missing": ["-200"],
///   "response": { "kind": "expression", "text": "log(yield)" } }
/// ```
///
/// A variable may also be a `condition`, whose levels are false and true, or `was_missing`, which marks a
/// filled number. `medians` has what fills each column, `percentages` the columns that were written with a
/// percent sign, and `past` the order and the last rows that `lag()` and `diff()` need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub(super) variables: Vec<Ingredient>,
    pub(super) columns: Vec<Vec<Part>>,
    #[serde(default)]
    pub(super) missing: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) response: Option<Ingredient>,
    /// Present if missing values are filled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) medians: Option<BTreeMap<String, f64>>,
    /// Absent if the data could not show it, as a workbook's or a data frame's numbers cannot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) percentages: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) past: Option<Past>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ingredient {
    Number { column: String },
    Expression { text: String },
    Category { column: String, levels: Vec<String> },
    Condition { text: String },
    WasMissing { column: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub variable: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<usize>,
}

/// A response that is the logarithm of a column, perhaps plus a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Logarithm {
    /// The column's name.
    pub column: String,
    base: f64,
    shift: f64,
}

impl Logarithm {
    /// A value of the response in the column's own units. A predicted mean becomes a median.
    pub fn undo(&self, value: f64) -> f64 {
        match (self.base, self.shift) {
            (std::f64::consts::E, 1.0) => value.exp_m1(),
            (std::f64::consts::E, shift) => value.exp() - shift,
            (base, shift) => base.powf(value) - shift,
        }
    }
}

impl Recipe {
    /// The number of columns in the design matrix.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The response's name, such as `y` or `log(y)`. Recipes stored by version 0.1 do not have it.
    pub fn response(&self) -> Option<&str> {
        match self.response.as_ref()? {
            Ingredient::Number { column: name } | Ingredient::Expression { text: name } => Some(name),
            _ => None,
        }
    }

    /// Gives a recipe that was stored without its response the name that its design had.
    pub fn set_response(&mut self, name: &str) {
        let is_call = name.ends_with(')') && Calculation::parse(name).is_ok_and(|it| it.to_string() == name);
        self.response = Some(match is_call {
            true => Ingredient::Expression { text: name.into() },
            false => Ingredient::Number { column: name.into() },
        });
    }

    /// How to get back to a column's units, if the response is its logarithm.
    pub fn logarithm(&self) -> Option<Logarithm> {
        let Variable::Calculated(calculation) = self.response.as_ref()?.variable().ok()? else { return None };
        calculation.logarithm().map(|(column, base, shift)| Logarithm { column: column.into(), base, shift })
    }

    /// Keeps the columns for which `keep` is true, and the variables that they use.
    pub(super) fn retain_columns(&mut self, keep: &[bool]) {
        crate::resources::retain(&mut self.columns, keep);
        let mut is_used = vec![false; self.variables.len()];
        self.columns.iter().flatten().for_each(|part| is_used[part.variable] = true);
        crate::resources::retain(&mut self.variables, &is_used);
        let used: Vec<_> = (0..is_used.len()).filter(|&variable| is_used[variable]).collect();
        for part in self.columns.iter_mut().flatten() {
            part.variable = used.partition_point(|&variable| variable < part.variable);
        }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        if self.columns.iter().any(Vec::is_empty) {
            return Err(Error::DamagedRecipe("a column has no variables"));
        }
        self.columns.iter().flatten().try_for_each(|part| {
            let variable = self.variables.get(part.variable);
            match (
                variable.ok_or(Error::DamagedRecipe("a column refers to no variable"))?.level_count(),
                part.level,
            ) {
                (None, None) => Ok(()),
                (Some(count), Some(level)) if level < count => Ok(()),
                _ => Err(Error::DamagedRecipe("a level does not match its variable")),
            }
        })
    }
}

impl Ingredient {
    pub fn variable(&self) -> Result<Variable, Error> {
        Ok(match self {
            Self::Number { column } | Self::Category { column, .. } => Variable::Column(column.clone()),
            Self::WasMissing { column } => Variable::WasMissing(column.clone()),
            Self::Expression { text } | Self::Condition { text } => Variable::Calculated(
                Calculation::parse(text).map_err(|_| Error::DamagedRecipe("an expression is malformed"))?,
            ),
        })
    }

    /// How many categories it has, unless it is a number.
    pub fn level_count(&self) -> Option<usize> {
        match self {
            Self::Category { levels, .. } => Some(levels.len()),
            Self::Condition { .. } => Some(2),
            _ => None,
        }
    }

    pub fn level(&self, position: usize) -> &str {
        if let Self::Category { levels, .. } = self { &levels[position] } else { ["FALSE", "TRUE"][position] }
    }
}
