//! A workbook's sheet as tab-separated text, so that one set of rules reads both.

use std::io::{Cursor, Read};

use calamine::{Data, Range, Reader};

use crate::{
    DecimalMark, Error, Note, Problem, ReadOptions,
    cell::Spelling,
    limits,
    names::{Match, NameIndex},
    resources::reserve,
};

/// Whether a file that starts with `magic` is a zip archive or an old Office file.
pub fn is_workbook(magic: &[u8]) -> bool {
    matches!(magic, b"PK\x03\x04" | b"\xd0\xcf\x11\xe0")
}

/// The chosen sheet with a line for each row, and a note if others were passed over.
pub fn sheet_as_text(
    source: impl Read,
    options: &ReadOptions,
    progress: &dyn Fn(u64),
) -> Result<(Vec<u8>, Option<Note>), Error> {
    let mut bytes = Vec::new();
    let mut source = source.take(limits::WORKBOOK_BYTES as u64 + 1);
    source.read_to_end(&mut bytes).map_err(Problem::from)?;
    if bytes.len() > limits::WORKBOOK_BYTES {
        let limit = limits::WORKBOOK_BYTES >> 20;
        return Err(Problem::Workbook(format!("it is over the limit of {limit} MiB")).into());
    }
    progress(bytes.len() as u64);

    let unreadable = |error: calamine::Error| Problem::Workbook(error.to_string());
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes)).map_err(unreadable)?;
    let sheets = workbook.sheet_names();
    let candidates = match &options.sheet {
        Some(wanted) => std::slice::from_ref(find_sheet(wanted, &sheets)?),
        None => &sheets,
    };
    // A cover sheet or notes may come before the data, so the first sheet of numbers is preferred.
    let mut chosen = None;
    for sheet in candidates {
        let cells = workbook.worksheet_range(sheet).map_err(unreadable)?;
        let is_table = has_table(&cells);
        if is_table || chosen.is_none() && !cells.is_empty() {
            chosen = Some((sheet, cells));
        }
        if is_table {
            break;
        }
    }
    let (sheet, cells) = chosen.ok_or(Problem::Empty)?;
    let note = (candidates.len() > 1).then(|| Note::SheetChosen(sheet.clone()));
    Ok((as_text(&cells, options.decimal)?, note))
}

/// Whether there are at least two numbers below the first row.
fn has_table(cells: &Range<Data>) -> bool {
    let is_number = |cell: &Data| match cell {
        Data::String(text) => Spelling::of(text.trim()).is_some(),
        _ => matches!(cell, Data::Float(_) | Data::Int(_)),
    };
    let numbers = cells.rows().skip(1).flatten().filter(|cell| is_number(cell));
    numbers.take(2).count() == 2
}

fn find_sheet<'a>(wanted: &str, sheets: &'a [String]) -> Result<&'a String, Problem> {
    let position = match NameIndex::new(sheets.iter().map(String::as_str)).find(wanted) {
        Match::One(position) => Some(position),
        _ => wanted.parse().ok().and_then(|number: usize| number.checked_sub(1)),
    };
    position
        .and_then(|position| sheets.get(position))
        .ok_or_else(|| Problem::UnknownSheet { wanted: wanted.to_owned(), sheets: sheets.to_vec() })
}

fn as_text(cells: &Range<Data>, decimal: Option<DecimalMark>) -> Result<Vec<u8>, Error> {
    // The byte-order mark settles the encoding, and the blank lines keep the sheet's row numbers.
    let rows_above = cells.start().map_or(0, |(row, _)| row as usize);
    let mut text = format!("\u{feff}{}", "\n".repeat(rows_above)).into_bytes();
    for row in cells.rows() {
        let fields: Vec<_> = row.iter().map(|cell| as_field(cell, decimal)).collect();
        let line = fields.join("\t") + "\n";
        reserve(&mut text, line.len())?;
        text.extend_from_slice(line.as_bytes());
    }
    Ok(text)
}

fn as_field(cell: &Data, decimal: Option<DecimalMark>) -> String {
    match cell {
        // Rust prints the shortest digits that read back exactly.
        Data::Float(number) if decimal == Some(DecimalMark::Comma) => number.to_string().replace('.', ","),
        Data::Float(number) => match number.to_string() {
            // A fourth decimal keeps 1.234 from passing for thousands beside cells such as "2,5".
            digits if Spelling::of(&digits).is_some_and(Spelling::is_ambiguous) => digits + "0",
            digits => digits,
        },
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            match (hour, minute, second) {
                (0, 0, 0) => date,
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}"),
            }
        }
        Data::String(text) => format!("\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " ")),
        other => other.to_string(),
    }
}
