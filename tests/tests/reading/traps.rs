//! Each file stands for a kind of mistake. The coefficients are those of the data alone.

use crate::{Fit, assert_mentions, fit, with_files};

const CLEAN: [f64; 4] = [6.79789, 0.752872, 0.384380, -0.797691];

#[track_caller]
fn fitted(file: &str, options: &str) -> Fit {
    fit(&with_files("traps", &[file]), &format!("{file} {options}"))
}

#[track_caller]
fn refused(file: &str, options: &str) -> String {
    with_files("traps", &[file]).fail(1, &format!("fit {file} {options}"))
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close =
        found.iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() < tolerance);
    assert!(is_close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn what_surrounds_the_data_is_skipped_and_named() {
    for (file, phrases) in [
        ("total_and_source.csv", &["line 26: totals", "line 28: text"][..]),
        ("mean_and_sd.csv", &["(26, 27)"]),
        ("subtotals.csv", &["(14, 27, 28)"]),
        ("footnote.csv", &["line 27: text"]),
        ("units_row.csv", &["line 2: units"]),
        ("note_column.csv", &["Left out `note`"]),
    ] {
        let fit = fitted(file, "-y y");
        assert_eq!(fit.rows, 24, "{file}");
        assert_close(&fit.estimates, &CLEAN, 1e-5);
        assert_mentions(&fit.warnings, phrases);
    }
    let spectra = fitted("two_axes.csv", "-y sugar");
    assert_eq!(spectra.rows, 15);
    assert_mentions(&spectra.warnings, &["line 2: a second axis"]);
}

#[test]
fn a_firm_may_be_called_total() {
    let fit = fitted("firm_named_total.csv", "-y y");
    assert_close(&fit.estimates, &[6.41383, 0.743826, 0.382671, -0.727932], 1e-5);
}

#[test]
fn ambiguous_numbers_are_asked_about() {
    assert_mentions(&refused("thousands.txt", "-y rent"), &["line 4", "--decimal comma"]);
    let fit = fitted("thousands.txt", "-y rent --decimal comma");
    assert_close(&fit.estimates, &[174.025, 0.513036, 38.2792], 1e-5);
    assert_mentions(&refused("percent_mixed.csv", "-y y"), &["line 6, column `c`", "lacks the % sign"]);
}

#[test]
fn categories_keep_their_spelling_and_take_the_order_of_r() {
    assert_eq!(fitted("codes.csv", "-y y").terms[1..], ["dx250.00", "dxE11", "dxV45", "dxV58"]);
    assert_eq!(fitted("bands.csv", "-y y").terms[1..], ["age>20", "age10-20"]);
    assert_eq!(fitted("dilutions.csv", "-y y").terms[4..], ["dilution1:20", "dilution1:40"]);
    assert_eq!(fitted("identifier.csv", "-y y").terms[1..], ["a", "b", "c"]);
}

#[test]
fn na_can_be_a_level_and_stays_one_in_new_rows() {
    let sandbox = with_files("traps", &["na_level.csv"]);
    let fit = fit(&sandbox, "na_level.csv -y y --not-na NA --save fit.json");
    assert_eq!((fit.rows, fit.terms[5].as_str()), (40, "garageNA"));
    assert_close(&fit.estimates[5..], &[-5.890], 1e-4);
    assert!(!sandbox.succeed("predict fit.json na_level.csv").contains("\n,"));
}

#[test]
fn an_assumed_encoding_is_named_and_can_be_overruled() {
    let fit = fitted("micro.csv", "-y y");
    assert_eq!(fit.terms[1], "size (µm)");
    assert_mentions(&fit.warnings, &["windows-1252", "--encoding"]);
    assert_eq!(fitted("micro.csv", "-y y --encoding latin2").terms[1], "size (ľm)");
    assert_mentions(&refused("micro.csv", "-y y --encoding klingon"), &["no encoding `klingon`"]);
}

#[test]
fn workbooks_are_read_as_they_look() {
    let merged = fitted("merged.xlsx", "-y y");
    assert_eq!((merged.rows, merged.terms[1].as_str()), (48, "treatmentB"));
    assert_close(&merged.estimates[1..2], &[5.754], 1e-4);
    for file in ["hidden_sheet.xlsx", "stray_cell.xlsx"] {
        let fit = fitted(file, "-y y");
        assert_eq!(fit.rows, 12);
        assert_mentions(&fit.warnings, &["the sheet `Data`"]);
    }
    assert_eq!(fitted("hidden_sheet.xlsx", "-y y --sheet old").rows, 30);
    assert_eq!(fitted("error_cells.xlsx", "-y y").terms[1..], ["a", "zq"]);
    assert_eq!(fitted("durations.xlsx", "-y y").terms[1..], ["a", "z"]);
    assert_mentions(&refused("uncalculated.xlsx", "-y y"), &["line 2, column `z`", "no stored values"]);
}
