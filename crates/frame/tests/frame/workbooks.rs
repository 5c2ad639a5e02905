//! Spreadsheets.

use collinear_frame::{Model, Note, Omission};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet, XlsxError};

use crate::{assert_refused, design, options, read, read_with, rows};

/// A cover sheet, then a table that starts at C4, then another.
pub fn workbook() -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("About")?.write(0, 0, "Field trial")?;
    let sheet = workbook.add_worksheet().set_name("Plots")?;
    sheet.write_row(3, 2, ["yield\n(t)", "day", "wet", "typed", "slip"])?;
    sheet.write_column(4, 2, [1.234, 1.0 / 3.0, 5.0])?;
    for row in 4..7 {
        sheet.write_with_format(row, 3, 45_000, &Format::new().set_num_format("yyyy-mm-dd"))?;
    }
    sheet.write_column(4, 4, [true, false, true])?;
    sheet.write_column(4, 5, ["1,5", "2,5", "3,5"])?;
    sheet.write_column(4, 6, ["1", "2x", "3"])?;
    workbook.add_worksheet().set_name("Later")?.write(0, 0, "z")?.write(1, 0, 9)?;
    workbook.save_to_buffer()
}

#[test]
fn cells_keep_their_values_and_row_numbers() {
    let bytes = workbook().unwrap();
    let plots = design(&bytes, "`yield (t)` ~ . - slip").unwrap();
    assert_eq!(plots.y.unwrap(), [1.234, 1.0 / 3.0, 5.0]);
    assert_eq!(plots.terms, ["wetTRUE", "typed"]);
    assert_eq!(rows(&plots.x), [[1.0, 1.5], [0.0, 2.5], [1.0, 3.5]]);
    let dates = Note::ColumnLeftOut { column: "day".into(), reason: Omission::Dates };
    assert_eq!(plots.notes, [Note::SheetChosen("Plots".into()), dates]);
    assert_refused(design(&bytes, "~ slip"), &["line 6, column `slip`"]);
    assert_refused(read(&bytes[..bytes.len() / 2]), &["as a workbook"]);
}

#[test]
fn a_sheet_is_chosen_by_name_or_position() {
    let bytes = workbook().unwrap();
    let sheet = |name: &str| options(|it| it.sheet = Some(name.into()));
    for name in ["later", "3"] {
        let table = read_with(&bytes, &sheet(name)).unwrap();
        assert_eq!(rows(&table.design(&Model::AllColumns).unwrap().x), [[9.0]]);
    }
    assert_refused(read_with(&bytes, &sheet("0")), &["`About`, `Plots`, `Later`"]);
    assert_refused(read_with("y,x\n1,2\n", &sheet("Plots")), &["no sheets"]);
}

/// A sheet with the columns `y` and `x` and three rows, after `change`.
fn changed(change: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(1, 0, ["y", "x"]).unwrap();
    change(sheet.write_column(2, 0, [1.5, 2.0, 4.0]).unwrap().write_column(2, 1, [3, 1, 2]).unwrap())
        .unwrap();
    workbook.save_to_buffer().unwrap()
}

#[test]
fn stray_cells_and_merged_titles_change_nothing() {
    for bytes in [
        changed(|sheet| sheet.write(1_048_575, 16_383, "oops")),
        changed(|sheet| sheet.write(1_048_575, 0, "oops")),
        changed(|sheet| sheet.merge_range(0, 0, 0, 1, "Trial", &Format::new())),
    ] {
        assert_eq!(rows(&design(bytes, "y ~ .").unwrap().x).concat(), [3.0, 1.0, 2.0]);
    }
}

#[test]
fn cells_that_are_not_what_they_seem_are_named() {
    let date = Format::new().set_num_format("d-mmm");
    let converted = changed(|sheet| sheet.write_with_format(3, 1, 45_000, &date));
    assert_refused(design(converted, "y ~ x"), &["line 4, column `x`", "`2023-03-15`"]);
    let uncalculated = changed(|sheet| sheet.write_column(2, 1, [0; 3].map(|_| Formula::new("=A3^2"))));
    assert_refused(design(uncalculated, "y ~ x"), &["line 3, column `x`", "no stored values"]);
}

#[test]
fn a_long_sheet_is_read_whole_and_in_order() {
    const ROWS: u32 = 30_000;
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "A cover").unwrap();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["y", "g", "day"]).unwrap();
    let date = Format::new().set_num_format("yyyy-mm-dd");
    sheet.merge_range(1, 1, 3, 1, "a", &Format::new()).unwrap();
    for row in 1..=ROWS {
        sheet.write(row, 0, f64::from(row) / 4.0).unwrap().write_with_format(row, 2, 45_000, &date).unwrap();
        if row > 3 {
            sheet.write(row, 1, if row % 7 == 0 { "b" } else { "a" }).unwrap();
        }
    }
    let design = design(workbook.save_to_buffer().unwrap(), "y ~ .").unwrap();
    assert!(design.y.unwrap().into_iter().eq((1..=ROWS).map(|row| f64::from(row) / 4.0)));
    assert!(rows(&design.x).into_iter().eq((1..=ROWS).map(|row| [f64::from(row % 7 == 0)])));
}
