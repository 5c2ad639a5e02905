//! Rows around the data: units or a second axis above them, and summaries and footnotes below.

use super::summaries;
use crate::{Error, Numbering, Skip, Table, cell::is_date, column::Cell};

/// How many rows show what a column holds, and how many lines a footer may have.
const NEARBY: usize = 30;
/// With fewer columns, a first row could rise or fall across them by chance.
const FEWEST_CHANNELS: usize = 4;

/// Takes such rows out of `table`, with a note. If rows must keep their `places`, those among the data are emptied.
pub fn trim(table: &mut Table, keeps_places: bool) -> Result<(), Error> {
    drop_empty_end(table)?;
    if table.columns.len() > 1 {
        // Data in memory and in Parquet files have no header to continue, and no page to put a note on.
        if table.numbering == Numbering::Line {
            drop_footer(table)?;
            drop_headings(table)?;
        }
        let rows = summaries::find(table, keeps_places);
        table.note_skipped(rows.iter().map(|&row| table.lines.of(row)).collect(), Skip::Summary);
        if keeps_places {
            let at_end =
                rows.iter().rev().zip((0..table.rows).rev()).take_while(|&(&row, last)| row == last).count();
            let (within, at_end) = rows.split_at(rows.len() - at_end);
            table.columns.iter_mut().try_for_each(|column| column.empty_rows(within))?;
            table.remove_rows(at_end)?;
        } else {
            table.remove_rows(&rows)?;
        }
    }
    drop_empty_end(table)
}

fn cells(table: &Table, row: usize) -> impl Iterator<Item = Cell<'_>> + Clone {
    table.columns.iter().map(move |column| column.cell(row, table.context()))
}

fn drop_empty_end(table: &mut Table) -> Result<(), Error> {
    let is_empty = |&row: &usize| {
        table.numbering == Numbering::Line && cells(table, row).all(|cell| cell == Cell::Empty)
    };
    let mut rows: Vec<_> = (0..table.rows).rev().take_while(is_empty).collect();
    rows.reverse();
    table.remove_rows(&rows)
}

/// A footer is text without data below the last row of numbers. It starts after a blank line, or with prose.
fn drop_footer(table: &mut Table) -> Result<(), Error> {
    let filled = |row| cells(table, row).filter(|&cell| cell != Cell::Empty);
    let first_text = |row| if let Some(Cell::Text(text)) = filled(row).next() { text } else { "" };
    let has_no_data = |&row: &usize| {
        filled(row).all(|cell| matches!(cell, Cell::Text(_)))
            || first_text(row).ends_with(':') && filled(row).count() < table.columns.len().min(3)
    };
    let count = (0..table.rows).rev().take(NEARBY).take_while(has_no_data).count();
    let gap_above =
        |row: usize| row.checked_sub(1).map_or(1, |above| table.lines.of(row) - table.lines.of(above));
    let starts_footer = |&row: &usize| {
        let text = first_text(row);
        let is_prose = text.contains(':') && !is_date(text)
            || text.starts_with(['*', '†', '©'])
            || text.split(' ').count() > 2;
        // A sample's name has company above it, even if its values are all missing.
        let is_like_above = first_text(row - 1).split(' ').count() > 2;
        is_prose && !is_like_above || gap_above(row) > gap_above(row - 1) || filled(row).next().is_none()
    };
    let start =
        (table.rows - count..table.rows).find(|row| count < table.rows.min(NEARBY) && starts_footer(row));
    let start = start.unwrap_or(table.rows);
    let mut lines: Vec<_> = (start..table.rows)
        .filter(|&row| filled(row).next().is_some())
        .map(|row| table.lines.of(row))
        .collect();

    if let Some(last_line) = start.checked_sub(1).map(|row| table.lines.of(row)) {
        lines.extend(table.ragged.extract_if(.., |it| it.is_prose && it.line > last_line).map(|it| it.line));
    }
    table.note_skipped(lines, Skip::Remark);
    table.remove_rows(&Vec::from_iter(start..table.rows))
}

fn drop_headings(table: &mut Table) -> Result<(), Error> {
    for _ in 0..3 {
        let reason = match table.rows {
            2.. if is_units(table) => Skip::Units,
            4.. if is_second_axis(table) => Skip::SecondAxis,
            _ => break,
        };
        table.note_skipped(vec![table.lines.of(0)], reason);
        table.remove_rows(&[0])?;
    }
    Ok(())
}

/// Whether the first row has no number, and has text above columns of numbers: above two, or in brackets,
/// or as its only cell.
fn is_units(table: &Table) -> bool {
    if cells(table, 0).any(|cell| matches!(cell, Cell::Number(_) | Cell::Date)) {
        return false;
    }
    let mut units = table.columns.iter().zip(cells(table, 0)).filter_map(|(column, cell)| {
        let Cell::Text(text) = cell else { return None };
        let below = || (1..table.rows.min(NEARBY)).map(|row| column.cell(row, table.context()));
        let numbers = below().filter(|cell| matches!(cell, Cell::Number(_))).count();
        let is_repeated = below().skip(2).any(|other| other == cell);
        (numbers > below().filter(|cell| matches!(cell, Cell::Text(_))).count() && !is_repeated)
            .then_some(text)
    });
    let is_alone = cells(table, 0).filter(|&cell| cell != Cell::Empty).count() == 1;
    units.next().is_some_and(|text| is_alone || text.starts_with(['(', '[']) || units.next().is_some())
}

/// Whether the first row rises or falls across the numbered columns, far outside the data in each.
fn is_second_axis(table: &Table) -> bool {
    let numbered = table.columns.iter().filter(|column| column.name.contains(|c: char| c.is_ascii_digit()));
    let axis =
        numbered.clone().filter_map(|column| Some((column, column.cell(0, table.context()).number()?)));
    let steps = || axis.clone().zip(axis.clone().skip(1)).map(|((_, a), (_, b))| b - a);
    let is_far = |(column, value): (&crate::Column, f64)| {
        let below = (1..table.rows.min(NEARBY)).filter_map(|row| column.cell(row, table.context()).number());
        let (low, high) =
            below.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), it| (low.min(it), high.max(it)));
        (low - value).max(value - high) > 5.0 * (high - low).max(0.0) && high > low
    };
    // An axis has nothing to say of the response, where a sample would have a number.
    let has_other_number = || {
        let mut others =
            table.columns.iter().filter(|column| !column.name.contains(|c: char| c.is_ascii_digit()));
        others.any(|column| column.cell(0, table.context()).number().is_some())
    };
    (steps().all(|step| step > 0.0) || steps().all(|step| step < 0.0))
        && axis.clone().count() >= FEWEST_CHANNELS
        && 10 * axis.clone().filter(|&point| is_far(point)).count() >= 9 * axis.clone().count()
        && !has_other_number()
}
