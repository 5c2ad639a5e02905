//! How a design matrix was built, kept so that it can be built again from new rows.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::matrix;
use crate::{
    Error, Note, Table,
    column::all_finite,
    formula::{Expression, Variable, parse_expression},
    resources::{filled, map_each},
};

/// The columns of a design matrix, in terms of a file's columns.
///
/// Its serialised form is stable. `variables` lists what is read or calculated from each row, and
/// each entry of `columns` is a product of variables, counted from 0. A part with a `level` is 1
/// in that category and 0 in the others. `missing` has the markers that the user added.
///
/// ```json
/// { "variables": [ { "kind": "number", "column": "dose" },
///                  { "kind": "expression", "text": "log(age)" },
///                  { "kind": "category", "column": "soil", "levels": ["clay", "sand"] } ],
///   "columns": [ [{ "variable": 1 }], [{ "variable": 0 }, { "variable": 2, "level": 1 }] ],
///   "missing": ["-200"] }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub(super) variables: Vec<Ingredient>,
    pub(super) columns: Vec<Vec<Part>>,
    #[serde(default)]
    pub(super) missing: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Ingredient {
    Number { column: String },
    Expression { text: String },
    Category { column: String, levels: Vec<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub variable: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<usize>,
}

/// The design matrix of rows to predict.
#[derive(Clone, Debug)]
pub struct NewRows {
    /// A row for each row of data, in order; all NaN where a value is missing or a term undefined.
    pub x: Mat<f64>,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// What new rows must supply from one column.
#[derive(Clone, Default)]
struct Demand<'a> {
    numbers: bool,
    /// Each category variable on the column: its position and its levels.
    categories: Vec<(usize, &'a [String])>,
}

impl Recipe {
    /// The number of columns in the design matrix.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Builds the design matrix of `table`, whose columns are matched by name.
    ///
    /// The response and any other columns are ignored. A category that the original rows did not
    /// have is an error, and so is a recipe that contradicts itself.
    pub fn apply(&self, mut table: Table) -> Result<NewRows, Error> {
        self.validate()?;
        self.new_rows(&mut table).map_err(|error| error.in_file(&table.file))
    }

    fn new_rows(&self, table: &mut Table) -> Result<NewRows, Error> {
        table.markers.add(&self.missing, None);
        let values = self.values(table)?;
        let mut is_complete = filled(true, table.rows)?;
        let gappy = map_each(values.iter().collect(), table.rows * values.len(), |values: &Vec<f64>| {
            (!all_finite(values)).then_some(values)
        });
        for values in gappy.into_iter().flatten() {
            matrix::mark_gaps(values, &mut is_complete);
        }
        let mut x = matrix::build(&self.columns, values, table.rows, |row, _| {
            is_complete[row] = false;
            Ok(())
        })?;

        let mut notes = std::mem::take(&mut table.notes);
        let incomplete = || (0..table.rows).filter(|&row| !is_complete[row]);
        if let Some(first) = incomplete().next() {
            for column in 0..x.ncols() {
                incomplete().for_each(|row| x[(row, column)] = f64::NAN);
            }
            notes
                .push(Note::RowsIncomplete { rows: incomplete().count(), first_line: table.lines.of(first) });
        }
        Ok(NewRows { x, notes })
    }

    /// Each variable's value in each row.
    fn values(&self, table: &mut Table) -> Result<Vec<Vec<f64>>, Error> {
        let mut demands: Vec<Option<Demand>> = vec![None; table.columns.len()];
        let mut variables = Vec::new();
        for (position, ingredient) in self.variables.iter().enumerate() {
            let mut variable = ingredient.variable()?;
            for column in variable.resolve(table)? {
                let demand = demands[column].get_or_insert_default();
                match ingredient {
                    Ingredient::Category { levels, .. } => demand.categories.push((position, levels)),
                    _ => demand.numbers = true,
                }
            }
            variables.push(variable);
        }
        let codes = table.map_used(demands, |column, demand, context| {
            if demand.numbers {
                column.settle_numbers(context)?;
            }
            let categories = demand.categories.into_iter();
            categories
                .map(|(position, levels)| Ok((position, column.codes_among(levels, context)?)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        let expressions = variables.iter().map(|variable| match variable {
            Variable::Value(expression) => Some(expression),
            Variable::Factor(_) => None,
        });
        let mut values = table.evaluate(&expressions.collect::<Vec<_>>())?;
        for (position, codes) in codes.into_iter().flatten().flatten() {
            values[position] = codes;
        }
        Ok(values)
    }

    fn validate(&self) -> Result<(), Error> {
        if self.columns.iter().any(Vec::is_empty) {
            return Err(Error::DamagedRecipe("a column has no variables"));
        }
        self.columns.iter().flatten().try_for_each(|part| {
            match (self.variables.get(part.variable), part.level) {
                (Some(Ingredient::Number { .. } | Ingredient::Expression { .. }), None) => Ok(()),
                (Some(Ingredient::Category { levels, .. }), Some(level)) if level < levels.len() => Ok(()),
                (Some(_), _) => Err(Error::DamagedRecipe("a level does not match its variable")),
                (None, _) => Err(Error::DamagedRecipe("a column refers to no variable")),
            }
        })
    }
}

impl Ingredient {
    fn variable(&self) -> Result<Variable, Error> {
        Ok(match self {
            Self::Number { column } => Variable::Value(Expression::Column(column.clone())),
            Self::Category { column, .. } => Variable::Factor(column.clone()),
            Self::Expression { text } => Variable::Value(
                parse_expression(text).map_err(|_| Error::DamagedRecipe("an expression is malformed"))?,
            ),
        })
    }
}
