//! The cells in use in a workbook's sheet.

use std::io::{Cursor, Read, Seek};

use calamine::{Data, DataRef, Dimensions, Reader, Sheet as Tab, SheetType, SheetVisible, Sheets, Xlsx};
use rayon::prelude::*;
use zip::ZipArchive;

use super::{
    decode::Progress,
    pieces::Plan,
    sheet::{Sheet, Value},
};
use crate::{
    Error, Note, Problem, ReadOptions, Table,
    cell::{Moment, SECONDS_A_DAY},
    names::{Match, NameIndex},
    wording::abridged,
};

/// How many cells are read between chances to cancel.
const CELLS_AT_A_TIME: usize = 1 << 16;
/// How many pieces of a long sheet are unpacked at a time.
const MOST_PIECES: usize = 16;

/// Whether a file that starts with `magic` is a zip archive or an old Office file.
pub fn is_workbook(magic: &[u8]) -> bool {
    matches!(magic.first_chunk(), Some(b"PK\x03\x04" | b"\xd0\xcf\x11\xe0"))
}

/// The table in the sheet asked for, or else in the first visible sheet with numbers.
pub fn read(bytes: &[u8], options: &ReadOptions, progress: Progress) -> Result<Table, Error> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let mut tabs = workbook.sheets_metadata().to_vec();
    tabs.retain(|tab| tab.typ == SheetType::WorkSheet);
    let visible: Vec<_> = tabs.iter().filter(|tab| tab.visible == SheetVisible::Visible).collect();
    let candidates = match &options.sheet {
        Some(wanted) => vec![find(wanted, &tabs, &visible)?],
        None => visible,
    };
    // A cover sheet or notes may come before the data.
    let mut chosen = None;
    for Tab { name, .. } in candidates {
        let go_on = &|| progress(bytes.len() as u64);
        let archive =
            matches!(workbook, Sheets::Xlsx(_)).then(|| ZipArchive::new(Cursor::new(bytes)).ok()).flatten();
        let (mut sheet, regions) = match archive.and_then(|mut it| Some((Plan::new(&mut it, name)?, it))) {
            Some((plan, archive)) => {
                cells_in_pieces(&plan, archive, name, go_on).map(|(cells, it)| (cells, Some(it)))?
            }
            None => (cells(&mut workbook, name, go_on)?, None),
        };
        sheet.finish();
        let is_table = sheet.has_table();
        if is_table || chosen.is_none() && !sheet.is_empty() {
            chosen = Some((name, sheet, regions));
        }
        if is_table {
            break;
        }
    }
    let (name, mut sheet, regions) = chosen.ok_or(Problem::Empty)?;
    let regions = match regions {
        // Finding them takes a second pass over the sheet.
        None if sheet.has_gaps() => merged_regions(&mut workbook, name)?,
        regions => regions.unwrap_or_default(),
    };
    if !regions.is_empty() {
        sheet.fill_down(regions.iter().map(|region| (region.start, region.end.0)))?;
    }
    let note = (options.sheet.is_none() && tabs.len() > 1).then(|| Note::SheetChosen(name.clone()));
    let mut table = sheet.into_table(options).map_err(|error| error.explained_by(note.as_slice()))?;
    table.notes.splice(..0, note);
    Ok(table)
}

fn unreadable(error: impl ToString) -> Problem {
    Problem::Workbook(error.to_string())
}

/// A name may be a hidden sheet's, but a position counts the sheets that a user sees.
fn find<'a>(wanted: &str, tabs: &'a [Tab], visible: &[&'a Tab]) -> Result<&'a Tab, Problem> {
    let found = match NameIndex::new(tabs.iter().map(|tab| tab.name.as_str())).find(wanted) {
        Match::One(position) => tabs.get(position),
        _ => wanted.parse().ok().and_then(|number: usize| visible.get(number.checked_sub(1)?).copied()),
    };
    let sheets = || visible.iter().map(|tab| tab.name.clone()).collect();
    found.ok_or_else(|| Problem::UnknownSheet { wanted: abridged(wanted), sheets: sheets() })
}

/// Cells are streamed where the format allows, since a range is dense up to its farthest cell.
fn cells(
    workbook: &mut Sheets<impl Read + Seek>,
    name: &str,
    progress: &dyn Fn() -> Result<(), Problem>,
) -> Result<Sheet, Error> {
    let (mut sheet, mut count) = (Sheet::default(), 0);
    let mut add = |at: (u32, u32), cell: &DataRef, is_formula: bool| {
        count += 1;
        if count % CELLS_AT_A_TIME == 0 {
            progress()?;
        }
        let value = value(cell, &mut sheet)?;
        sheet.push(at, value, is_formula)
    };
    match workbook {
        Sheets::Xlsx(workbook) => {
            let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
                add(cell.pos, &cell.value, cell.formula.is_some())?;
            }
        }
        Sheets::Xlsb(workbook) => {
            let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = reader.next_cell().map_err(unreadable)? {
                add(cell.get_position(), cell.get_value(), false)?;
            }
        }
        _ => {
            let range = workbook.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, cell) in range.used_cells() {
                add((top + row as u32, left + column as u32), &borrowed(cell), false)?;
            }
        }
    }
    Ok(sheet)
}

/// A long sheet's cells and merged regions. One thread unpacks pieces while the others parse them.
fn cells_in_pieces(
    plan: &Plan,
    mut archive: ZipArchive<Cursor<&[u8]>>,
    name: &str,
    go_on: &dyn Fn() -> Result<(), Problem>,
) -> Result<(Sheet, Vec<Dimensions>), Error> {
    let parse = |(xml, is_last): (Vec<u8>, bool)| {
        let mut workbook =
            Sheets::Xlsx(Xlsx::new(plan.workbook(xml).map_err(unreadable)?).map_err(unreadable)?);
        let regions = if is_last { merged_regions(&mut workbook, name)? } else { Vec::new() };
        Ok((cells(&mut workbook, name, &|| Ok(()))?, regions))
    };
    let mut pieces = plan.pieces(&mut archive).map_err(unreadable)?;
    let (mut sheet, mut regions, mut batch) = (Sheet::default(), Vec::new(), Vec::new());
    loop {
        let mut parsed: Vec<Result<_, Error>> = Vec::new();
        let next = rayon::in_place_scope(|scope| {
            scope.spawn(|_| parsed = batch.into_par_iter().with_max_len(1).map(parse).collect());
            let count = (2 * rayon::current_num_threads()).min(MOST_PIECES);
            std::iter::from_fn(|| pieces.next().transpose()).take(count).collect::<Result<Vec<_>, _>>()
        });
        for piece in parsed {
            let (cells, merged) = piece?;
            sheet.append(cells)?;
            regions.extend(merged);
        }
        batch = next.map_err(unreadable)?;
        if batch.is_empty() {
            return Ok((sheet, regions));
        }
        go_on()?;
    }
}

fn borrowed(cell: &Data) -> DataRef<'_> {
    match cell {
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) => DataRef::SharedString(text),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

/// `None` for a cell with no value. Text is stored in `sheet`.
fn value(cell: &DataRef, sheet: &mut Sheet) -> Result<Option<Value>, Error> {
    Ok(Some(match cell {
        DataRef::Empty => return Ok(None),
        DataRef::Float(number) => Value::Number(*number),
        DataRef::Int(number) => Value::Number(*number as f64),
        DataRef::String(text) => sheet.text(text)?,
        DataRef::SharedString(text) => sheet.text(text)?,
        DataRef::Bool(truth) => sheet.text(if *truth { "TRUE" } else { "FALSE" })?,
        DataRef::Error(_) => sheet.text("#N/A")?,
        DataRef::DateTime(span) if span.is_duration() => Value::Duration(span.as_f64()),
        DataRef::DateTime(moment) => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            let date = chrono::NaiveDate::from_ymd_opt(year.into(), month.into(), day.into());
            // A time of day with no date counts from midnight.
            let date = date.filter(|_| moment.as_f64() >= 1.0).map_or(0, |date| date.to_epoch_days());
            Value::Date(f64::from(date) + moment.as_f64().fract())
        }
        DataRef::DateTimeIso(text) => match Moment::of(text).and_then(|moment| moment.days(false, 0)) {
            Some(days) => Value::Date(days),
            None => sheet.text(text)?,
        },
        DataRef::DurationIso(text) => match iso_duration(text) {
            Some(days) => Value::Duration(days),
            None => sheet.text(text)?,
        },
    }))
}

/// The days in a duration such as `PT30H15M00S`.
fn iso_duration(text: &str) -> Option<f64> {
    let (hours, rest) = text.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    let [hours, minutes, seconds] = [hours, minutes, seconds].map(|part| part.parse::<f64>().ok());
    Some((3600.0 * hours? + 60.0 * minutes? + seconds?) / SECONDS_A_DAY)
}

fn merged_regions(workbook: &mut Sheets<impl Read + Seek>, name: &str) -> Result<Vec<Dimensions>, Problem> {
    match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(unreadable),
        Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(unreadable),
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(unreadable),
        _ => Ok(Vec::new()),
    }
}
