//! From a sheet's scattered cells to typed columns.

use std::collections::BTreeSet;

use super::{
    fields::Separator,
    layout::Layout,
    sample::{self, FEWEST_ROWS, MOST_ROWS, Row, Sample},
};
use crate::{
    Column, Error, Note, Problem, ReadOptions, Table,
    cell::{Markers, Notation, Spelling, date_text},
    column::Stored,
    limits,
    resources::reserve,
};

/// About how many cells are looked at to find the header.
const SAMPLED_CELLS: usize = 10_000;

/// The cells that have a value, row by row.
#[derive(Default)]
pub struct Sheet {
    cells: Vec<Cell>,
    texts: Vec<Box<str>>,
    /// The positions among `cells` of formulas whose stored value is 0.
    zero_formulas: Vec<usize>,
    has_calculated_formula: bool,
}

#[derive(Clone, Copy)]
struct Cell {
    /// The row and the column, from 0.
    at: (u32, u32),
    value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Number(f64),
    /// In days since 1970.
    Date(f64),
    /// In days.
    Duration(f64),
    /// A position among the sheet's texts.
    Text(usize),
    /// A formula whose result was not stored.
    Uncalculated,
}

impl Sheet {
    pub fn text(&mut self, text: &str) -> Result<Value, Error> {
        reserve(&mut self.texts, 1)?;
        self.texts.push(text.trim().into());
        Ok(Value::Text(self.texts.len() - 1))
    }

    pub fn push(&mut self, at: (u32, u32), value: Option<Value>, is_formula: bool) -> Result<(), Error> {
        match value {
            Some(Value::Number(0.0)) if is_formula => self.zero_formulas.push(self.cells.len()),
            Some(_) => self.has_calculated_formula |= is_formula,
            None => {}
        }
        let is_blank = matches!(value, Some(Value::Text(text)) if self.texts[text].is_empty());
        if let Some(value) = value.or(is_formula.then_some(Value::Uncalculated)).filter(|_| !is_blank) {
            reserve(&mut self.cells, 1)?;
            self.cells.push(Cell { at, value });
        }
        Ok(())
    }

    /// Adds the cells of `other`, which lie below these.
    pub fn append(&mut self, other: Self) -> Result<(), Error> {
        reserve(&mut self.cells, other.cells.len())?;
        reserve(&mut self.texts, other.texts.len())?;
        self.zero_formulas.extend(other.zero_formulas.iter().map(|cell| self.cells.len() + cell));
        self.has_calculated_formula |= other.has_calculated_formula;
        self.cells.extend(other.cells.into_iter().map(|cell| match cell.value {
            Value::Text(text) => Cell { value: Value::Text(self.texts.len() + text), ..cell },
            _ => cell,
        }));
        self.texts.extend(other.texts);
        Ok(())
    }

    /// Is called once, after the last cell.
    pub fn finish(&mut self) {
        // Programs that write formulas without calculating them may store 0 for every one.
        if !self.has_calculated_formula && self.zero_formulas.len() > 2 {
            self.zero_formulas.iter().for_each(|&cell| self.cells[cell].value = Value::Uncalculated);
        }
        self.sort();
    }

    fn sort(&mut self) {
        if !self.cells.is_sorted_by(|a, b| a.at < b.at) {
            self.cells.sort_by_key(|cell| cell.at);
            self.cells.dedup_by_key(|cell| cell.at);
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[Cell]> + Clone {
        self.cells.chunk_by(|a, b| a.at.0 == b.at.0)
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether there are at least two numbers below the first row.
    pub fn has_table(&self) -> bool {
        let is_number = |cell: &&Cell| match cell.value {
            Value::Text(text) => Spelling::of(&self.texts[text]).is_some(),
            value => !matches!(value, Value::Date(_)),
        };
        self.rows().skip(1).flatten().filter(is_number).nth(1).is_some()
    }

    /// Whether a row lacks a cell that the row above it has, as under a merged cell.
    pub fn has_gaps(&self) -> bool {
        self.rows().zip(self.rows().skip(1)).any(|(above, row)| {
            let mut columns = row.iter().map(|cell| cell.at.1);
            !above.iter().all(|cell| columns.any(|column| column == cell.at.1))
        })
    }

    /// Gives each merged region's value to the rows in use below its first cell, down to its last row.
    ///
    /// It is not copied sideways, since a title would then pass for a header.
    pub fn fill_down(&mut self, regions: impl Iterator<Item = ((u32, u32), u32)>) -> Result<(), Error> {
        let rows: Vec<_> = self.rows().map(|row| row[0].at.0).collect();
        let count = self.cells.len();
        for (first, last_row) in regions {
            let Ok(source) = self.cells[..count].binary_search_by_key(&first, |cell| cell.at) else {
                continue;
            };
            let below = rows[rows.partition_point(|&row| row <= first.0)..]
                .iter()
                .take_while(|&&row| row <= last_row);
            for &row in below {
                check_density(self.cells.len(), count)?;
                reserve(&mut self.cells, 1)?;
                self.cells.push(Cell { at: (row, first.1), ..self.cells[source] });
            }
        }
        self.sort();
        Ok(())
    }

    pub fn into_table(self, options: &ReadOptions) -> Result<Table, Error> {
        // Columns that are empty in the first rows have no name, and take no room.
        let first_rows = self.rows().take(MOST_ROWS);
        let in_use =
            Vec::from_iter(first_rows.clone().flatten().map(|cell| cell.at.1).collect::<BTreeSet<_>>());
        if in_use.len() > limits::COLUMNS {
            return Err(Problem::TooManyColumns.into());
        }
        let markers = Markers::new(options);
        let sampled = first_rows.take((SAMPLED_CELLS / in_use.len()).max(2 * FEWEST_ROWS));
        let sampled = sampled.map(|row| self.sample_row(row, &in_use, &markers));
        let layout = Layout::of(&Sample::of_rows(sampled.collect(), Separator::Byte(b'\t')), options)?;
        let named = &in_use[..layout.names.len()];
        let data = &self.cells[self.cells.partition_point(|cell| line(cell) < layout.data_line)..];

        let mut positions =
            vec![None; named.last().map_or(0, |&last| last.min(limits::COLUMNS as u32) as usize + 1)];
        for (position, &column) in named.iter().enumerate() {
            *positions.get_mut(column as usize).ok_or(Problem::TooManyColumns)? = Some(position);
        }
        let position = |cell: &Cell| positions.get(cell.at.1 as usize).copied().flatten();
        let mut columns: Vec<_> = layout.names.iter().map(|name| Column::named(name)).collect();
        let (mut dates_ahead, mut durations) = (vec![0_isize; columns.len()], BTreeSet::new());
        for (cell, position) in data.iter().filter_map(|cell| Some((cell, position(cell)?))) {
            match cell.value {
                Value::Number(_) => dates_ahead[position] -= 1,
                Value::Date(_) => dates_ahead[position] += 1,
                Value::Duration(_) => drop(durations.insert(position)),
                _ => {}
            }
        }
        let dated = columns.iter_mut().zip(dates_ahead).filter(|&(_, ahead)| ahead > 0);
        dated.for_each(|(column, _)| column.stored = Stored::Dates);

        let mut table = Table::new(columns, Notation::of_typed_cells(options.decimal), options);
        table.beyond_names = data.iter().any(|cell| position(cell).is_none()).then_some(named.len());
        let mut next_line = layout.data_line;
        for row in
            data.chunk_by(|a, b| a.at.0 == b.at.0).filter(|row| row.iter().any(|it| position(it).is_some()))
        {
            let first = if options.keep_empty_rows || named.len() == 1 { next_line } else { line(&row[0]) };
            table.lines.record(table.rows, first)?;
            next_line = line(&row[0]) + 1;
            table.rows += next_line - first;
            check_density(table.rows * named.len(), self.cells.len())?;
            for (cell, position) in row.iter().filter_map(|cell| Some((cell, position(cell)?))) {
                table.columns[position].pad(table.rows - 1)?;
                self.put(cell.value, &mut table.columns[position])?;
            }
        }
        table.columns.iter_mut().try_for_each(|column| column.pad(table.rows))?;
        let durations: Vec<_> =
            durations.into_iter().map(|position| layout.names[position].clone()).collect();
        table.notes = layout.notes;
        table.notes.extend((!durations.is_empty()).then_some(Note::Durations(durations)));
        Ok(table)
    }

    /// Adds `value` to `column`. A date among numbers, or a number among dates, is kept as text, to be reported.
    fn put(&self, value: Value, column: &mut Column) -> Result<(), Error> {
        match (value, column.stored == Stored::Dates) {
            (Value::Number(number) | Value::Duration(number), false) | (Value::Date(number), true) => {
                column.push(number)
            }
            (Value::Text(text), false) => column.push_text(&self.texts[text]),
            (Value::Uncalculated, _) => {
                column.uncalculated.get_or_insert(column.numbers.len());
                column.push(f64::NAN)
            }
            _ => {
                column.words.push(column.numbers.len(), &self.shown(value))?;
                column.push(f64::NAN)
            }
        }
    }

    fn shown(&self, value: Value) -> String {
        match value {
            Value::Number(number) | Value::Duration(number) => number.to_string(),
            Value::Date(days) => date_text(days),
            Value::Text(text) => self.texts[text].to_string(),
            Value::Uncalculated => "0".into(),
        }
    }

    /// `cells` as they look, for the rules that find a header.
    fn sample_row(&self, cells: &[Cell], in_use: &[u32], markers: &Markers) -> Row<'static> {
        let mut texts = vec![String::new(); in_use.len()];
        for cell in cells {
            texts[in_use.partition_point(|&column| column < cell.at.1)] = self.shown(cell.value);
        }
        let line = line(&cells[0]);
        let cells = texts.into_iter().map(|text| sample::Cell::new(text.into(), markers)).collect();
        Row { cells, line, next_line: line + 1, end: 0 }
    }
}

fn line(cell: &Cell) -> usize {
    cell.at.0 as usize + 1
}

/// Refuses to hold so many `cells` for a sheet that has only a few `in_use`.
fn check_density(cells: usize, in_use: usize) -> Result<(), Problem> {
    if cells > limits::SPARSE_CELLS.max(limits::SPARSENESS * in_use) {
        Err(Problem::TooSparse)
    } else {
        Ok(())
    }
}
