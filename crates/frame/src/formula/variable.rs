//! What a formula's terms are made of.

use std::fmt;

use collinear_syntax::quoted_name;

use super::calculation::Calculation;
use crate::{Error, Table};

/// One value for each row: a number, or a category.
#[derive(Clone, Debug)]
pub enum Variable {
    /// Numbers or categories, as its cells decide.
    Column(String),
    /// A column as categories, by `factor` or `as.factor`.
    Factor {
        column: String,
        function: String,
    },
    Calculated(Calculation),
    /// 1 where a column's number was filled in, and 0 elsewhere.
    WasMissing(String),
}

impl Variable {
    /// Respells the columns mentioned as `table` has them, and returns their positions.
    pub fn resolve(&mut self, table: &Table) -> Result<Vec<usize>, Error> {
        let names = match self {
            Self::Calculated(calculation) => calculation.columns_mut(),
            Self::Column(column) | Self::Factor { column, .. } | Self::WasMissing(column) => vec![column],
        };
        let resolve = |name: &mut String| {
            let position = table.position(name)?;
            name.clone_from(&table.columns[position].name);
            Ok(position)
        };
        names.into_iter().map(resolve).collect()
    }

    /// Each column that it reads, with how many periods back.
    pub fn reads(&self) -> Vec<(&str, usize)> {
        match self {
            Self::Calculated(calculation) => calculation.reads().into_iter().collect(),
            Self::Column(column) | Self::Factor { column, .. } | Self::WasMissing(column) => {
                vec![(column, 0)]
            }
        }
    }

    /// The most periods that it goes back.
    pub fn reach(&self) -> usize {
        if let Self::Calculated(calculation) = self { calculation.reach() } else { 0 }
    }

    /// The variable's name in a list of terms, where a bare column has no backticks.
    pub fn label(&self) -> String {
        if let Self::Column(name) = self { name.clone() } else { self.to_string() }
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Column(column) => f.write_str(&quoted_name(column)),
            Self::Factor { column, function } => write!(f, "{function}({})", quoted_name(column)),
            Self::Calculated(calculation) => calculation.fmt(f),
            Self::WasMissing(column) => write!(f, "is.na({})", quoted_name(column)),
        }
    }
}
