//! Everyday files that are easily misread, from file to coefficients.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use collinear_core::Estimator;
use collinear_frame::{DecimalMark, Model, ReadOptions, Reader};

use super::{Data, Outcome, digits};

enum Expected {
    /// Quoted to six digits, with the intercept first.
    Coefficients(&'static [f64]),
    /// One term's coefficient, quoted to four digits.
    Slope(&'static str, f64),
    /// The first terms.
    Terms(&'static [&'static str]),
    /// Phrases in the error.
    Refusal(&'static str),
}
use Expected::*;

const CLEAN: Expected = Coefficients(&[6.79789, 0.752872, 0.384380, -0.797691]);

/// Each file's formula, rows used and result.
const TRAPS: [(&str, &str, usize, Expected); 23] = [
    ("clean.csv", "y ~ .", 24, CLEAN),
    ("total_and_source.csv", "y ~ .", 24, CLEAN),
    ("mean_and_sd.csv", "y ~ .", 24, CLEAN),
    ("subtotals.csv", "y ~ .", 24, CLEAN),
    ("footnote.csv", "y ~ .", 24, CLEAN),
    ("units_row.csv", "y ~ .", 24, CLEAN),
    ("note_column.csv", "y ~ .", 24, CLEAN),
    ("firm_named_total.csv", "y ~ .", 12, Coefficients(&[6.41383, 0.743826, 0.382671, -0.727932])),
    ("two_axes.csv", "~ .", 15, Terms(&["sugar", "10000.0"])),
    ("dilutions.csv", "y ~ .", 24, Terms(&["a", "b", "c", "dilution1:20"])),
    ("thousands.txt", "rent ~ .", 20, Coefficients(&[174.025, 0.513036, 38.2792])),
    ("percent_mixed.csv", "y ~ .", 0, Refusal("line 6, column `c`")),
    ("codes.csv", "y ~ .", 10, Terms(&["dx250.00", "dxE11", "dxV45", "dxV58"])),
    ("bands.csv", "y ~ .", 6, Terms(&["age>20", "age10-20"])),
    ("micro.csv", "y ~ .", 4, Terms(&["size (µm)"])),
    ("na_level.csv", "y ~ .", 40, Slope("garageNA", -5.890)),
    ("identifier.csv", "y ~ .", 40, Terms(&["a", "b", "c"])),
    ("merged.xlsx", "y ~ .", 48, Slope("treatmentB", 5.754)),
    ("hidden_sheet.xlsx", "y ~ .", 12, Terms(&["a"])),
    ("stray_cell.xlsx", "y ~ .", 12, Terms(&["a"])),
    ("error_cells.xlsx", "y ~ .", 10, Terms(&["a", "zq"])),
    ("uncalculated.xlsx", "y ~ .", 0, Refusal("no stored values")),
    ("durations.xlsx", "y ~ .", 12, Terms(&["a", "z"])),
];

pub fn check(dir: &Path) -> Vec<Outcome> {
    let outcome = |(file, formula, rows, expected): &(&'static str, &str, usize, Expected)| {
        (*file, judge(read(&dir.join(file), formula), *rows, expected))
    };
    TRAPS.iter().map(outcome).collect()
}

fn read(path: &Path, formula: &str) -> Result<Data> {
    let mut options = ReadOptions::default();
    if path.ends_with("thousands.txt") {
        options.decimal = Some(DecimalMark::Comma);
    } else if path.ends_with("na_level.csv") {
        options.not_missing.push("NA".into());
    }
    Ok(Data(Reader::new(&options).open(path)?.design(&Model::Formula(formula.into()))?))
}

fn judge(data: Result<Data>, rows: usize, expected: &Expected) -> Result<String> {
    let data = match (data, expected) {
        (Err(error), Refusal(phrase)) if error.to_string().contains(phrase) => {
            return Ok("refused, as it should be".into());
        }
        (data, _) => data?,
    };
    let (terms, used) = (&data.0.terms, data.0.x.nrows());
    ensure!(used == rows, "{used} rows were used, not {rows}");
    let digits = match expected {
        Refusal(_) => bail!("the file was accepted"),
        Terms(first) => {
            ensure!(terms.iter().take(first.len()).eq(*first), "the terms are {terms:?}");
            return Ok(format!("the right terms, from {rows} rows"));
        }
        Coefficients(values) => digits(&data.coefficients(Estimator::Ols)?, values, 5.0)?,
        Slope(name, value) => {
            let Some(position) = terms.iter().position(|term| term == name) else {
                bail!("the terms are {terms:?}")
            };
            digits(&data.coefficients(Estimator::Ols)?[1 + position..][..1], &[*value], 4.0)?
        }
    };
    Ok(format!("{digits:4.1} digits, from {rows} rows"))
}
