//! The choices on the way from a formula and a table to a design: columns, then rows, then levels.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::{
    calendar, fill, matrix,
    past::{Past, Timeline},
    reading::{Reading, Usage},
    request::DesignOptions,
    side::Job,
};
use crate::{
    Error, Note, Omission, Problem, Table,
    column::{Categories, Kind},
    formula::{Expansion, Formula, Variable, earlier},
    limits,
    resources::{filled, map_each},
};

/// More levels than this, with fewer rows than this to a level, suggest names and not groups.
const FEW_LEVELS: usize = 10;
const FEW_ROWS: usize = 3;

/// A design on its way: its terms, rows and levels are settled, and its values are still in the table.
pub struct Draft<'a> {
    pub table: &'a mut Table,
    pub response: Option<Variable>,
    pub expansion: Expansion,
    /// By column.
    pub readings: Vec<Reading>,
    /// For each row, whether it has every value that the design needs.
    pub is_complete: Vec<bool>,
    /// What fills each column of numbers, if missing values are filled.
    pub medians: Option<BTreeMap<String, f64>>,
    /// Where each column's numbers were filled, by the column's name.
    pub marks: BTreeMap<String, Vec<f64>>,
    /// The rows' order, if the formula has a lag.
    pub past: Option<Past>,
    pub previous: Vec<Option<usize>>,
}

impl<'a> Draft<'a> {
    pub fn new(table: &'a mut Table, formula: Formula, options: &DesignOptions) -> Result<Self, Error> {
        table.skip(&options.skip_lines)?;
        let joined = options.time.as_ref().map(|time| calendar::join_columns(table, time)).transpose()?;
        let mut response = formula.response;
        let mut usages = vec![Usage::default(); table.columns.len()];
        joined.into_iter().flatten().for_each(|column| usages[column].job = Some(Job::Other));
        let response_columns =
            response.as_mut().map_or(Ok(Vec::new()), |response| response.resolve(table))?;
        for &column in &response_columns {
            (usages[column].as_response, usages[column].as_numbers) = (true, true);
        }
        let jobs = [
            (&options.reserved[..], Job::Other),
            (options.group.as_slice(), Job::Group),
            (options.time.as_slice(), Job::Time),
        ];
        for (names, job) in jobs {
            names
                .iter()
                .try_for_each(|name| table.position(name).map(|column| usages[column].job = Some(job)))?;
        }
        let set_aside =
            (0..usages.len()).filter(|&column| usages[column].as_response || usages[column].job.is_some());
        let mut expansion = Expansion::new(&formula.predictors, table, &set_aside.collect::<Vec<_>>())?;
        add_predictors(&mut usages, &mut expansion, response.as_ref(), table)?;
        if expansion.has_dot {
            note_unnamed_columns(table);
        }
        let mut readings = table.map_columns(usages, Reading::of)?;

        // A sample's label explains the response only by restating it, unless it is all that the model has.
        let labelled = response_columns.first().filter(|_| expansion.terms.len() > 1);
        let labelled = labelled.map(|&column| table.columns[column].numbers.as_slice());
        let pairs: Vec<_> = readings.iter_mut().zip(&table.columns).collect();
        let pairs: Vec<_> =
            pairs.into_iter().filter(|(it, _)| it.could_be_label || it.side.is_some()).collect();
        let cells = table.rows * pairs.len();
        map_each(pairs, cells, |(reading, column)| reading.identify(column, labelled));

        let mut draft = Self {
            is_complete: filled(true, table.rows)?,
            medians: options.fill_missing.then(BTreeMap::new),
            marks: BTreeMap::new(),
            past: None,
            previous: Vec::new(),
            table,
            response,
            expansion,
            readings,
        };
        draft.leave_out(|reading| reading.omission.or(reading.is_identifier.then_some(Omission::Identifier)));
        let timeline = draft.order_rows(options)?;
        draft.choose_rows()?;
        draft.settle_levels()?;
        if options.fill_missing {
            draft.fill()?;
        }
        draft.check_levels()?;
        draft.remember_last_rows(timeline);
        Ok(draft)
    }

    /// The predictors' variables, and last the response.
    pub fn variables(&self) -> Vec<&Variable> {
        let predictors =
            self.expansion.used().into_iter().map(|position| &self.expansion.variables[position]);
        predictors.chain(&self.response).collect()
    }

    /// The position of a column that a variable mentions.
    pub fn column(&self, name: &str) -> usize {
        self.table.position(name).expect("the variables have been resolved")
    }

    /// A variable's categories, unless it is a number or a condition.
    pub fn categories(&self, variable: &Variable) -> Option<&Categories> {
        match variable {
            Variable::Column(column) => self.readings[self.column(column)].bare_categories(),
            Variable::Factor { column, .. } => self.readings[self.column(column)].categories.as_ref(),
            _ => None,
        }
    }

    /// Removes the terms with a column that only a dot brought in and that has a `reason` to go.
    /// Returns whether there were any.
    fn leave_out(&mut self, reason: impl Fn(&Reading) -> Option<Omission>) -> bool {
        let mut is_left_out = vec![false; self.expansion.variables.len()];
        for position in
            self.expansion.used().into_iter().filter(|&position| !self.expansion.is_named[position])
        {
            if let Variable::Column(column) = &self.expansion.variables[position]
                && let Some(reason) = reason(&self.readings[self.column(column)])
            {
                is_left_out[position] = true;
                self.table.notes.push(Note::ColumnLeftOut { column: column.clone(), reason });
            }
        }
        self.expansion.terms.retain(|term| !term.iter().any(|&variable| is_left_out[variable]));
        is_left_out.contains(&true)
    }

    fn order_rows(&mut self, options: &DesignOptions) -> Result<Option<Timeline>, Error> {
        let Some(lagged) = self.variables().into_iter().find(|variable| variable.reach() > 0) else {
            return Ok(None);
        };
        let time = options.time.as_ref().ok_or_else(|| Problem::NoTimeOrder.in_column(&lagged.label()))?;
        let reserved = |name: &str| {
            let column = self.column(name);
            let values = self.readings[column].side.as_ref().expect("a reserved column has values");
            (self.table.columns[column].name.as_str(), values)
        };
        let (past, timeline) = Past::new(reserved(time), options.group.as_deref().map(reserved));
        self.previous = past.previous(&timeline, self.table)?;
        self.past = Some(past);
        Ok(Some(timeline))
    }

    fn remember_last_rows(&mut self, timeline: Option<Timeline>) {
        let lagged: Vec<_> = self.variables().into_iter().filter(|variable| variable.reach() > 0).collect();
        let count = lagged.iter().map(|variable| variable.reach()).max().unwrap_or(0);
        let reads = lagged.iter().flat_map(|variable| variable.reads()).filter(|&(_, back)| back > 0);
        let columns: BTreeSet<_> = reads.map(|(name, _)| self.column(name)).collect();
        if let Some((past, timeline)) = self.past.as_mut().zip(timeline) {
            past.remember(&timeline, &self.previous, count, self.table, &Vec::from_iter(columns));
        }
    }

    /// Finds the complete rows. A column with one level in them is left out, and then drops no row itself.
    fn choose_rows(&mut self) -> Result<(), Error> {
        let fills = self.medians.is_some();
        let leave_out_constants = |draft: &mut Self| {
            let rows = draft.is_complete.clone();
            draft.leave_out(|reading| {
                let categories = reading.bare_categories()?;
                let has_missing_level = fills && fill::count_gaps(&categories.codes, &rows) > 0;
                (categories.used(&rows).len() + usize::from(has_missing_level) < 2)
                    .then_some(Omission::OneLevel)
            })
        };
        leave_out_constants(self);
        let mut notes = self.find_complete_rows()?;
        if !notes.is_empty() && leave_out_constants(self) {
            notes = self.find_complete_rows()?;
        }
        self.table.notes.extend(notes);
        if self.expansion.terms.is_empty() { Err(Problem::NoPredictors.into()) } else { Ok(()) }
    }

    /// Returns the notes on the rows that are not complete.
    fn find_complete_rows(&mut self) -> Result<Vec<Note>, Error> {
        let rows = self.table.rows;
        let reads = self.variables().into_iter().flat_map(Variable::reads);
        let reserved = (0..self.readings.len()).filter(|&column| self.readings[column].usage.job.is_some());
        let reads: BTreeSet<_> = reads
            .map(|(name, back)| (self.column(name), back))
            .chain(reserved.map(|column| (column, 0)))
            .collect();
        let (mut is_complete, mut lacks_past) = (filled(true, rows)?, Vec::new());
        let mut gaps: BTreeMap<usize, usize> = BTreeMap::new();
        for (position, back) in reads {
            let (column, reading) = (&self.table.columns[position], &self.readings[position]);
            let is_filled = self.medians.is_some() && reading.can_be_filled();
            let mut mark = |is_gap: &mut dyn FnMut(usize) -> bool| {
                (0..rows).filter(|&row| is_gap(row)).map(|row| is_complete[row] = false).count()
            };
            let count = match (&reading.side, &reading.categories) {
                _ if back > 0 => mark(&mut |row| match earlier(&self.previous, row, back) {
                    Some(row) => !is_filled && column.numbers[row].is_nan(),
                    None => {
                        lacks_past.push(row);
                        false
                    }
                }),
                (Some(values), _) if reading.usage.job.is_some() => mark(&mut |row| values.is_missing(row)),
                _ if is_filled => 0,
                _ if reading.is_numeric && column.may_have_gaps => {
                    matrix::mark_gaps(&column.numbers, &mut is_complete)
                }
                (_, Some(categories)) => matrix::mark_gaps(&categories.codes, &mut is_complete),
                _ => 0,
            };
            let most = gaps.entry(position).or_default();
            *most = count.max(*most);
        }
        let gaps = gaps.into_iter().filter(|&(_, count)| count > 0);
        let mut columns: Vec<_> =
            gaps.map(|(column, count)| (self.table.columns[column].name.clone(), count)).collect();
        columns.sort_by_key(|&(_, gaps)| std::cmp::Reverse(gaps));
        let dropped = is_complete.iter().filter(|&&is_complete| !is_complete).count();
        if dropped == rows {
            return Err(Problem::NoCompleteRows(columns.into_iter().map(|(name, _)| name).collect()).into());
        }
        let early = lacks_past.into_iter().filter(|&row| std::mem::take(&mut is_complete[row])).count();
        let notes = [
            (dropped > 0).then_some(Note::RowsDropped { rows: dropped, columns }),
            (early > 0).then_some(Note::RowsWithoutPast(early)),
        ];
        let notes: Vec<_> = notes.into_iter().flatten().collect();
        if dropped + early == rows {
            return Err(Error::from(Problem::NoPast).explained_by(&notes));
        }
        self.is_complete = is_complete;
        Ok(notes)
    }

    /// The positions of the columns that the predictors read.
    fn predictor_columns(&self) -> BTreeSet<usize> {
        let reads =
            self.expansion.used().into_iter().flat_map(|position| self.expansion.variables[position].reads());
        reads.map(|(name, _)| self.column(name)).collect()
    }

    /// Fixes each column's levels from the complete rows.
    fn settle_levels(&mut self) -> Result<(), Error> {
        for column in self.predictor_columns() {
            if let Some(categories) = &mut self.readings[column].categories {
                categories.sort_and_prune(&self.is_complete);
                if categories.labels.len() > limits::LEVELS {
                    return Err(Problem::TooManyLevels.in_column(&self.table.columns[column].name));
                }
            }
        }
        Ok(())
    }

    fn fill(&mut self) -> Result<(), Error> {
        let (mut counts, mut marked, mut patterns) = (Vec::new(), Vec::new(), HashSet::default());
        for position in self.predictor_columns() {
            let (column, reading) = (&mut self.table.columns[position], &mut self.readings[position]);
            let (kept, mut count) = (&self.is_complete, 0);
            if !reading.can_be_filled() {
                continue;
            }
            if let Some(categories) = &mut reading.categories {
                count = fill::count_gaps(&categories.codes, kept);
                if count > 0 {
                    fill::add_missing_level(categories);
                }
            }
            if reading.is_numeric {
                let median = fill::median(&column.numbers, kept)
                    .ok_or_else(|| Problem::EmptyColumn.in_column(&column.name))?;
                let gaps: Vec<_> =
                    (0..kept.len()).filter(|&row| kept[row] && column.numbers[row].is_nan()).collect();
                count = gaps.len();
                // Columns that are missing together share one mark, since a second would repeat it exactly.
                if count > 0 && patterns.insert(gaps) {
                    self.marks.insert(column.name.clone(), fill::marks(&column.numbers));
                    marked.push(Variable::WasMissing(column.name.clone()));
                }
                fill::fill(&mut column.numbers, median);
                self.medians.get_or_insert_default().insert(column.name.clone(), median);
            }
            counts.push((column.name.clone(), count));
        }
        self.expansion.extend(marked.into_iter());
        self.table.notes.extend(fill::note(counts));
        Ok(())
    }

    /// Refuses categories that cannot be coded, and points out those that may be labels.
    fn check_levels(&mut self) -> Result<(), Error> {
        let mut many = Vec::new();
        for position in self.expansion.used() {
            let variable = &self.expansion.variables[position];
            let Some(categories) = self.categories(variable) else { continue };
            let levels = categories.labels.len();
            let checked = match variable {
                _ if levels < 2 => Err(Problem::OneLevel),
                Variable::Column(_) => categories.check_spelling(),
                _ => Ok(()),
            };
            checked.map_err(|problem| problem.in_column(&variable.label()))?;
            if !self.expansion.is_named[position] && levels > FEW_LEVELS.max(self.table.rows / FEW_ROWS) {
                many.push((variable.label(), levels));
            }
        }
        self.table.notes.extend((!many.is_empty()).then_some(Note::ManyCategories(many)));
        Ok(())
    }
}

/// Records in `usages` what the predictors do with each column.
fn add_predictors(
    usages: &mut [Usage],
    expansion: &mut Expansion,
    response: Option<&Variable>,
    table: &Table,
) -> Result<(), Error> {
    let response = response.map(Variable::to_string);
    for position in expansion.used() {
        let (variable, is_named) = (&mut expansion.variables[position], expansion.is_named[position]);
        if is_named && response == Some(variable.to_string()) {
            return Err(Problem::ResponseAsPredictor.in_column(&variable.label()));
        }
        for column in variable.resolve(table)? {
            let usage = &mut usages[column];
            match variable {
                Variable::Factor { .. } => usage.as_factor = true,
                Variable::Column(_) if is_named => usage.by_name = true,
                Variable::Column(_) => usage.by_dot = true,
                _ => usage.as_numbers = true,
            }
        }
    }
    Ok(())
}

fn note_unnamed_columns(table: &mut Table) {
    let has_values = |position: &usize| {
        let column = &table.columns[*position];
        column.name.is_empty() && column.kind(table.context()) != Kind::Empty
    };
    let unnamed = (0..table.columns.len()).filter(has_values).chain(table.beyond_names);
    let note = |position: usize| Note::ColumnLeftOut {
        column: (position + 1).to_string(),
        reason: Omission::Unnamed,
    };
    let notes: Vec<_> = unnamed.map(note).collect();
    table.notes.extend(notes);
}
