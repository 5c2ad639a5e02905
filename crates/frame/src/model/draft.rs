//! The steps from a formula and a table to a design: columns, then rows, then levels, then values.

use super::{
    Design, coding, matrix,
    reading::{Reading, Usage},
    recipe::{Ingredient, Part, Recipe},
};
use crate::{
    Error, Note, Omission, Problem, Table,
    column::{Categories, Column, Kind},
    formula::{Expansion, Expression, Formula, Variable},
    resources::{copied, filled, map_each},
};

/// More levels than this, with fewer rows than this to a level, suggest names and not groups.
const FEW_LEVELS: usize = 10;
const FEW_ROWS: usize = 3;

/// A design on its way: the formula is expanded, and its columns are read.
pub struct Draft<'a> {
    table: &'a mut Table,
    response: Option<Variable>,
    expansion: Expansion,
    /// For each variable, the positions of the columns that it mentions.
    sources: Vec<Vec<usize>>,
    /// By column, for those in use.
    readings: Vec<Option<Reading>>,
}

impl<'a> Draft<'a> {
    pub fn new(table: &'a mut Table, formula: Formula) -> Result<Self, Error> {
        let mut response = formula.response.map(Variable::Value);
        let response_columns =
            response.as_mut().map_or(Ok(Vec::new()), |response| response.resolve(table))?;
        let mut expansion = Expansion::new(&formula.predictors, table, &response_columns)?;
        let response_text = response.as_ref().map(Variable::to_string);

        let mut usages: Vec<Option<Usage>> = vec![None; table.columns.len()];
        for &column in &response_columns {
            usages[column].get_or_insert_default().as_numbers = true;
        }
        let mut sources = vec![Vec::new(); expansion.variables.len()];
        for position in used_variables(&expansion) {
            let (variable, is_named) = (&mut expansion.variables[position], expansion.is_named[position]);
            if is_named && response_text == Some(variable.to_string()) {
                return Err(Problem::ResponseAsPredictor.in_column(&variable.label()));
            }
            sources[position] = variable.resolve(table)?;
            for &column in &sources[position] {
                let usage = usages[column].get_or_insert_default();
                match variable {
                    Variable::Factor(_) => usage.as_factor = true,
                    Variable::Value(Expression::Column(_)) if is_named => usage.by_name = true,
                    Variable::Value(Expression::Column(_)) => usage.by_dot = true,
                    Variable::Value(_) => usage.as_numbers = true,
                }
            }
        }
        if expansion.has_dot {
            note_unnamed_columns(table);
        }
        let readings = table.map_used(usages, Reading::of)?;
        Ok(Self { table, response, expansion, sources, readings })
    }

    pub fn finish(mut self) -> Result<Design, Error> {
        self.leave_out(|reading| reading.omission);
        let is_complete = self.complete_rows()?;
        self.settle_levels(&is_complete)?;
        if self.expansion.terms.is_empty() {
            return Err(Problem::NoPredictors.into());
        }
        let (recipe, labels) = self.recipe()?;
        let terms: Vec<_> = recipe.columns.iter().map(|parts| term_name(parts, &recipe, &labels)).collect();
        let mut values = self.values(&is_complete)?;
        let y = self.response.as_ref().and_then(|_| values.pop());

        let kept_rows = || (0..is_complete.len()).filter(|&row| is_complete[row]);
        let rows = kept_rows().count();
        let x = matrix::build(&recipe.columns, values, rows, |row, column| {
            let line = self.table.lines.of(kept_rows().nth(row).unwrap_or(row));
            Err(Problem::Undefined.on_line(line).in_column(&terms[column]))
        })?;
        Ok(Design {
            x,
            y,
            references: references(&recipe, &labels),
            response: self.response.as_ref().map(Variable::label),
            terms,
            intercept: self.expansion.intercept,
            rows_dropped: self.table.rows - rows,
            notes: std::mem::take(&mut self.table.notes),
            recipe,
        })
    }

    /// The reading of the column behind a variable that is a bare column or a `factor()`.
    fn reading(&self, variable: usize) -> Option<&Reading> {
        match self.expansion.variables[variable] {
            Variable::Factor(_) | Variable::Value(Expression::Column(_)) => {
                self.readings[self.sources[variable][0]].as_ref()
            }
            Variable::Value(_) => None,
        }
    }

    /// A variable's categories, unless it is a number.
    fn categories(&self, variable: usize) -> Option<&Categories> {
        let is_factor = matches!(self.expansion.variables[variable], Variable::Factor(_));
        self.reading(variable).filter(|reading| is_factor || !reading.is_numeric)?.categories.as_ref()
    }

    /// Removes the terms with a column that only a dot brought in and that has a `reason` to go.
    fn leave_out(&mut self, reason: impl Fn(&Reading) -> Option<Omission>) {
        let mut is_left_out = vec![false; self.expansion.variables.len()];
        for variable in used_variables(&self.expansion) {
            let reading = self.reading(variable).filter(|_| !self.expansion.is_named[variable]);
            if let Some(reason) = reading.and_then(&reason) {
                is_left_out[variable] = true;
                let column = self.expansion.variables[variable].label();
                self.table.notes.push(Note::ColumnLeftOut { column, reason });
            }
        }
        self.expansion.terms.retain(|term| !term.iter().any(|&variable| is_left_out[variable]));
    }

    /// For each row, whether it has a value in every column used.
    fn complete_rows(&mut self) -> Result<Vec<bool>, Error> {
        let mut is_complete = filled(true, self.table.rows)?;
        let mut columns = Vec::new();
        for (column, reading) in self.table.columns.iter().zip(&self.readings) {
            let values = match reading {
                Some(Reading { is_numeric: true, .. }) if column.may_have_gaps => &column.numbers,
                Some(Reading { categories: Some(categories), .. }) => &categories.codes,
                _ => continue,
            };
            match matrix::mark_gaps(values, &mut is_complete) {
                0 => {}
                gaps => columns.push((column.name.clone(), gaps)),
            }
        }
        columns.sort_by_key(|&(_, gaps)| std::cmp::Reverse(gaps));
        let rows = is_complete.iter().filter(|&&is_complete| !is_complete).count();
        if rows == self.table.rows {
            return Err(Problem::NoCompleteRows(columns.into_iter().map(|(name, _)| name).collect()).into());
        }
        if rows > 0 {
            self.table.notes.push(Note::RowsDropped { rows, columns });
        }
        Ok(is_complete)
    }

    /// Fixes each variable's levels from the complete rows, and deals with any that cannot be coded.
    fn settle_levels(&mut self, is_complete: &[bool]) -> Result<(), Error> {
        for categories in self.readings.iter_mut().flatten().filter_map(|reading| reading.categories.as_mut())
        {
            categories.sort_and_prune(is_complete);
        }
        self.leave_out(|reading| {
            let categories = reading.categories.as_ref().filter(|_| !reading.is_numeric)?;
            (categories.labels.len() < 2).then_some(Omission::OneLevel)
        });
        for position in used_variables(&self.expansion) {
            let variable = &self.expansion.variables[position];
            let checked = match (self.categories(position), variable) {
                (Some(categories), _) if categories.labels.len() < 2 => Err(Problem::OneLevel),
                (Some(categories), Variable::Value(_)) => categories.check_spelling(),
                _ => Ok(()),
            };
            checked.map_err(|problem| problem.in_column(&variable.label()))?;
            let levels = self.categories(position).map_or(0, |categories| categories.labels.len());
            if !self.expansion.is_named[position] && levels > FEW_LEVELS.max(self.table.rows / FEW_ROWS) {
                self.table.notes.push(Note::ManyCategories { column: variable.label(), levels });
            }
        }
        Ok(())
    }

    /// The recipe, which has the variables in use, and their labels.
    fn recipe(&self) -> Result<(Recipe, Vec<String>), Error> {
        let used = used_variables(&self.expansion);
        let (mut variables, mut labels, mut level_counts) = (Vec::new(), Vec::new(), Vec::new());
        for &position in &used {
            let variable = &self.expansion.variables[position];
            let levels = self.categories(position).map(|categories| categories.labels.clone());
            labels.push(variable.label());
            level_counts.push(levels.as_ref().map(Vec::len));
            variables.push(match (variable, levels) {
                (Variable::Factor(column) | Variable::Value(Expression::Column(column)), levels) => {
                    let column = column.clone();
                    match levels {
                        Some(levels) => Ingredient::Category { column, levels },
                        None => Ingredient::Number { column },
                    }
                }
                (Variable::Value(expression), _) => Ingredient::Expression { text: expression.to_string() },
            });
        }
        let renumbered = |term: &Vec<usize>| {
            term.iter().map(|variable| used.partition_point(|used| used < variable)).collect()
        };
        let terms: Vec<_> = self.expansion.terms.iter().map(renumbered).collect();
        let columns = coding::columns(&terms, &level_counts, self.expansion.intercept)?;
        let missing = self.table.markers.added().to_vec();
        Ok((Recipe { variables, columns, missing }, labels))
    }

    /// The values in the complete rows of each variable in use, and last of the response.
    fn values(&mut self, is_complete: &[bool]) -> Result<Vec<Vec<f64>>, Error> {
        let used = used_variables(&self.expansion);
        let predictors =
            used.iter().map(|&position| (&self.expansion.variables[position], self.categories(position)));
        let variables: Vec<_> =
            predictors.chain(self.response.iter().map(|response| (response, None))).collect();
        let expressions = variables.iter().map(|pair| match pair {
            (Variable::Value(expression), None) => Some(expression.clone()),
            _ => None,
        });
        let expressions: Vec<_> = expressions.collect();
        let codes = variables
            .iter()
            .map(|(_, categories)| categories.map(|categories| copied(&categories.codes)).transpose());
        let codes = codes.collect::<Result<Vec<_>, _>>()?;
        self.readings.clear();

        let numbers = self.table.evaluate(&expressions.iter().map(Option::as_ref).collect::<Vec<_>>())?;
        let values = codes.into_iter().zip(numbers).map(|(codes, numbers)| codes.unwrap_or(numbers));
        let (lines, drops_rows) = (&self.table.lines, is_complete.contains(&false));
        let cells = is_complete.len() * expressions.len();
        Error::earliest(map_each(values.zip(expressions).collect(), cells, |(mut values, expression)| {
            if let Some(expression) =
                expression.filter(|expression| !matches!(expression, Expression::Column(_)))
                && let Some(row) = (0..values.len()).find(|&row| is_complete[row] && !values[row].is_finite())
            {
                return Err(Problem::Undefined.on_line(lines.of(row)).in_column(&expression.to_string()));
            }
            if drops_rows {
                let mut is_complete = is_complete.iter();
                values.retain(|_| is_complete.next() == Some(&true));
            }
            Ok(values)
        }))
    }
}

/// The positions of the variables that some term has, in ascending order.
fn used_variables(expansion: &Expansion) -> Vec<usize> {
    let mut used = expansion.terms.concat();
    used.sort_unstable();
    used.dedup();
    used
}

fn note_unnamed_columns(table: &mut Table) {
    let beyond_names = table.beyond_names;
    let (columns, context) = table.parts();
    let has_values = |column: &Column| column.kind(context) != Kind::Empty;
    let unnamed = (0..columns.len())
        .filter(|&position| columns[position].name.is_empty() && has_values(&columns[position]));
    let notes: Vec<_> = unnamed
        .chain(beyond_names)
        .map(|position| Note::ColumnLeftOut { column: (position + 1).to_string(), reason: Omission::Unnamed })
        .collect();
    table.notes.extend(notes);
}

fn references(recipe: &Recipe, labels: &[String]) -> Vec<(String, String)> {
    let mut has_first_level = vec![false; labels.len()];
    let firsts = recipe.columns.iter().flatten().filter(|part| part.level == Some(0));
    firsts.for_each(|part| has_first_level[part.variable] = true);
    let reference = |position: usize| match &recipe.variables[position] {
        Ingredient::Category { levels, .. } => Some((labels[position].clone(), levels[0].clone())),
        _ => None,
    };
    (0..labels.len()).filter(|&position| !has_first_level[position]).filter_map(reference).collect()
}

fn term_name(parts: &[Part], recipe: &Recipe, labels: &[String]) -> String {
    let names = parts.iter().map(|part| match (&recipe.variables[part.variable], part.level) {
        (Ingredient::Category { levels, .. }, Some(level)) => {
            format!("{}{}", labels[part.variable], levels[level])
        }
        _ => labels[part.variable].clone(),
    });
    names.collect::<Vec<_>>().join(":")
}
