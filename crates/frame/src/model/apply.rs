//! Building a recipe's columns from new rows.

use faer::Mat;

use super::{
    calendar,
    fill::{self, MISSING_LEVEL},
    matrix,
    recipe::{Ingredient, Recipe},
    side::{Job, Values},
    values::{self, Source},
};
use crate::{
    Error, Note, Numbering, Problem, ReadOptions, Table,
    cell::Spelling,
    column::{Cell, Column, Context, Percentages, all_finite},
    formula::Variable,
    resources::{filled, map_each},
    wording::abridged,
};

/// What to take from new rows besides their predictors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ApplyOptions {
    /// Whether to calculate the response too, as for a test set.
    pub response: bool,
    /// Columns to return as text, such as identifiers.
    pub keep: Vec<String>,
    /// Columns to return as numbers, such as weights.
    pub numbers: Vec<String>,
}

/// The design matrix of rows to predict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewRows {
    /// A row for each row of data, in order; all NaN where a value is missing, a category is new or a term is
    /// undefined.
    pub x: Mat<f64>,
    /// The response, if it was asked for; NaN where it is missing or undefined.
    pub y: Option<Vec<f64>>,
    /// The line of each row.
    pub lines: Vec<usize>,
    /// What `lines` counts.
    pub numbering: Numbering,
    /// The name and the cells of each column that was asked for. Numbers keep their spelling if the file was
    /// read with [`Recipe::read_options`].
    pub kept: Vec<(String, Vec<String>)>,
    /// The values of each column that was asked for as numbers; NaN where one is missing.
    pub numbers: Vec<Vec<f64>>,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// What new rows must supply from one column.
#[derive(Clone, Default)]
struct Demand<'a> {
    numbers: bool,
    /// Each category variable on the column: its position and its levels.
    categories: Vec<(usize, &'a [String])>,
    job: Option<Job>,
}

/// What one column supplied, besides its settled numbers.
#[derive(Default)]
struct Supply {
    /// The position of each category variable on the column, and its codes.
    codes: Vec<(usize, Vec<f64>)>,
    side: Option<Values>,
    /// The first row with a new category, its text, and a known category like it.
    unseen: Option<(usize, String, Option<String>)>,
}

impl Recipe {
    /// `options`, as a file to predict should be read: each row keeps its place, and the columns to `keep`
    /// and any codes such as `250.0` keep their spelling.
    pub fn read_options(&self, options: &ReadOptions, keep: &[String]) -> ReadOptions {
        let coded = self.variables.iter().filter_map(|ingredient| match ingredient {
            Ingredient::Category { column, levels } => {
                let is_number = |level: &String| Spelling::of(level).is_some();
                (levels.iter().any(is_number) && !levels.iter().all(is_number)).then_some(column)
            }
            _ => None,
        });
        let verbatim = options.verbatim.iter().chain(keep).chain(coded).cloned().collect();
        ReadOptions { keep_empty_rows: true, verbatim, ..options.clone() }
    }

    /// Builds the design matrix of `table`, whose columns are matched by name.
    ///
    /// The response and any other columns are ignored. A recipe that contradicts itself is an error.
    pub fn apply(&self, table: Table) -> Result<NewRows, Error> {
        self.apply_with(table, &ApplyOptions::default())
    }

    /// As [`apply`](Self::apply), and also takes the response or other columns.
    pub fn apply_with(&self, mut table: Table, options: &ApplyOptions) -> Result<NewRows, Error> {
        self.validate()?;
        self.new_rows(&mut table, options).map_err(|error| table.blamed(error))
    }

    fn new_rows(&self, table: &mut Table, options: &ApplyOptions) -> Result<NewRows, Error> {
        table.skip(&[])?;
        table.markers.add(&self.missing, None);
        let kept = options.keep.iter().map(|name| {
            let column = &table.columns[table.position(name)?];
            column.check_readable(table.context())?;
            Ok((column.name.clone(), (0..table.rows).map(|row| column.written(row)).collect()))
        });
        let kept = kept.collect::<Result<_, Error>>()?;
        let mut is_complete = filled(true, table.rows)?;
        if self.medians.is_some() {
            // A row with nothing in it is not a row of medians.
            for (row, is_complete) in is_complete.iter_mut().enumerate() {
                *is_complete =
                    table.columns.iter().any(|column| column.cell(row, table.context()) != Cell::Empty);
            }
        }
        let response =
            options.response.then(|| self.response.as_ref().ok_or(Problem::NoResponse)).transpose()?;
        let extras: Vec<_> =
            options.numbers.iter().map(|column| Ingredient::Number { column: column.clone() }).collect();
        let ingredients: Vec<_> = self.variables.iter().chain(response).chain(&extras).collect();
        let (mut values, unseen) = self.values(&ingredients, table)?;
        let numbers = values.split_off(values.len() - extras.len());
        let mut y = response.and_then(|_| values.pop());
        y.iter_mut().flatten().filter(|y| y.is_infinite()).for_each(|y| *y = f64::NAN);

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

        let (mut notes, numbering) = (std::mem::take(&mut table.notes), table.numbering);
        let mut incomplete: Vec<_> = (0..table.rows).filter(|&row| !is_complete[row]).collect();
        for column in 0..x.ncols() {
            incomplete.iter().for_each(|&row| x[(row, column)] = f64::NAN);
        }
        incomplete.retain(|row| unseen.binary_search(row).is_err());
        if let Some(&first) = incomplete.first() {
            notes.push(Note::RowsIncomplete {
                rows: incomplete.len(),
                first_line: table.lines.of(first),
                numbering,
            });
        }
        Ok(NewRows { x, y, lines: table.lines.all(table.rows)?, numbering, kept, numbers, notes })
    }

    /// The value of each of the `ingredients` in each row, and the rows with a new category.
    fn values(
        &self,
        ingredients: &[&Ingredient],
        table: &mut Table,
    ) -> Result<(Vec<Vec<f64>>, Vec<usize>), Error> {
        if let Some(past) = &self.past {
            calendar::join_columns(table, &past.time)?;
        }
        let mut demands = vec![Demand::default(); table.columns.len()];
        let mut variables = Vec::new();
        for (position, ingredient) in ingredients.iter().enumerate() {
            let mut variable = ingredient.variable()?;
            for column in variable.resolve(table)? {
                match ingredient {
                    Ingredient::Category { levels, .. } => {
                        demands[column].categories.push((position, levels))
                    }
                    _ => demands[column].numbers = true,
                }
            }
            variables.push(variable);
        }
        let past = variables.iter().any(|variable| variable.reach() > 0).then_some(self.past.as_ref());
        let past =
            past.map(|past| past.ok_or(Error::DamagedRecipe("a lag has no time order"))).transpose()?;
        let time = past.map(|past| table.position(&past.time)).transpose()?;
        let group = past.and_then(|past| past.group.as_ref()).map(|name| table.position(name)).transpose()?;
        group.into_iter().for_each(|column| demands[column].job = Some(Job::Group));
        time.into_iter().for_each(|column| demands[column].job = Some(Job::Time));

        let mut is_percentages = vec![self.percentages.as_ref().map(|_| false); table.columns.len()];
        let positions = self.percentages.iter().flatten().filter_map(|name| table.position(name).ok());
        positions.for_each(|column| is_percentages[column] = Some(true));
        let is_text = table.is_text;
        let uses = demands.iter().zip(is_percentages).collect();
        let mut supplies = table.map_columns(uses, |column, (demand, is_percentages), context| {
            if let Some(is_percentages) = is_percentages.filter(|_| demand.numbers) {
                check_percent_signs(column, is_percentages, is_text, context)?;
            }
            Supply::of(column, demand, context)
        })?;
        let unseen = note_unseen(&supplies, table);

        let mut ready: Vec<Option<Vec<f64>>> = vec![None; variables.len()];
        for (position, mut codes) in supplies.iter_mut().flat_map(|supply| supply.codes.drain(..)) {
            if let (Some(_), Ingredient::Category { levels, .. }) = (&self.medians, ingredients[position])
                && let Some(level) = levels.iter().position(|level| level == MISSING_LEVEL)
            {
                fill::fill(&mut codes, level as f64);
            }
            ready[position] = Some(codes);
        }
        let sources = variables.iter().zip(ready).map(|(variable, codes)| {
            Ok(match (variable, codes) {
                (_, Some(codes)) => Source::Ready(codes),
                (Variable::Calculated(calculation), _) => Source::Calculated(calculation),
                (Variable::WasMissing(name), _) => {
                    Source::Ready(fill::marks(&table.columns[table.position(name)?].numbers))
                }
                (Variable::Column(column) | Variable::Factor { column, .. }, _) => {
                    Source::Column(table.position(column)?)
                }
            })
        });
        let sources = sources.collect::<Result<_, Error>>()?;

        let settled =
            |table: &Table, name: &str| table.position(name).ok().filter(|&column| demands[column].numbers);
        let mut filled = Vec::new();
        for (name, &median) in self.medians.iter().flatten() {
            if let Some(column) = settled(table, name) {
                let numbers = &mut table.columns[column].numbers;
                filled.push((name.clone(), numbers.iter().filter(|value| value.is_nan()).count()));
                fill::fill(numbers, median);
            }
        }
        table.notes.extend(fill::note(filled));

        let mut previous = Vec::new();
        let side = |column: Option<usize>| supplies[column?].side.as_ref();
        if let Some((past, times)) = past.zip(side(time)) {
            let mut timeline = past.timeline(times, side(group));
            let recalled = past.recall(&mut timeline);
            previous = past.previous(&timeline, table)?;
            for (name, values) in past.columns.iter().zip(recalled) {
                settled(table, name)
                    .into_iter()
                    .for_each(|column| table.columns[column].numbers.extend(&values));
            }
            for column in (0..demands.len()).filter(|&column| demands[column].numbers) {
                table.columns[column].numbers.resize(previous.len(), f64::NAN);
            }
        }
        Ok((values::take(table, sources, &previous)?, unseen))
    }
}

impl Supply {
    fn of(column: &mut Column, demand: &Demand, context: Context) -> Result<Self, Error> {
        let mut supply = Self::default();
        for &(position, levels) in &demand.categories {
            let codes = column.codes_among(levels, context)?;
            if let Some(row) = codes.iter().position(|code| code.is_infinite()) {
                let level = column.written(row);
                let nearest =
                    collinear_syntax::nearest(&level, levels.iter().map(String::as_str)).map(String::from);
                supply.unseen = Some((row, level, nearest));
            }
            supply.codes.push((position, codes));
        }
        if demand.job.is_some() {
            supply.side = Values::of(column, column.kind(context), demand.job, context)?;
        }
        if demand.numbers {
            column.settle_numbers(context)?;
        } else {
            column.release();
        }
        Ok(supply)
    }
}

/// Refuses a bare 10 where the model's data had 10%, and the other way round.
fn check_percent_signs(
    column: &Column,
    is_percentages: bool,
    is_text: bool,
    context: Context,
) -> Result<(), Error> {
    if !is_percentages && column.words.is_empty() {
        return Ok(());
    }
    let Percentages { signed, bare } = column.percentages(context);
    let misfit = match is_percentages {
        false => signed.map(|(_, row)| row),
        true if is_text => bare.map(|(_, row)| row),
        // A workbook stores 10% as 0.1.
        true => column
            .numbers
            .iter()
            .position(|value| value.abs() > 1.0 && !context.markers.numbers().contains(value)),
    };
    misfit.map_or(Ok(()), |row| {
        Err(column.error_at(row, Problem::UnlikeTraining(abridged(&column.written(row))), context))
    })
}

/// Notes the rows with a new category, and returns them in order.
fn note_unseen(supplies: &[Supply], table: &mut Table) -> Vec<usize> {
    let with_unseen = supplies.iter().zip(&table.columns).filter(|(supply, _)| supply.unseen.is_some());
    let codes = with_unseen.clone().flat_map(|(supply, _)| &supply.codes);
    let mut rows: Vec<_> =
        codes.flat_map(|(_, codes)| (0..codes.len()).filter(|&row| codes[row].is_infinite())).collect();
    rows.sort_unstable();
    rows.dedup();
    let firsts =
        with_unseen.filter_map(|(supply, column)| Some((supply.unseen.clone()?, column.name.clone())));
    if let Some(((row, level, nearest), column)) = firsts.min() {
        let (first_line, numbering) = (table.lines.of(row), table.numbering);
        table.notes.push(Note::UnseenCategories {
            rows: rows.len(),
            first_line,
            numbering,
            column,
            level,
            nearest,
        });
    }
    rows
}
