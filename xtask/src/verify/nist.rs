//! NIST's Statistical Reference Datasets for linear least squares.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use collinear_core::Regression;
use collinear_core::faer::Mat;

use super::{Outcome, digits};

const SETS: [&str; 11] = [
    "Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", "Wampler1", "Wampler2", "Wampler3",
    "Wampler4", "Wampler5",
];
/// Certified values come before this line, counting from 0, and data from it on.
const DATA_LINE: usize = 60;

pub fn check(dir: &Path) -> Vec<Outcome> {
    SETS.map(|name| (name, check_set(dir, name))).into()
}

fn check_set(dir: &Path, name: &str) -> Result<String> {
    let path = dir.join(name).with_extension("dat");
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let (mut intercept, mut estimates, mut std_errors) = (false, Vec::new(), Vec::new());
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            ref fields if index >= DATA_LINE => {
                rows.push(fields.iter().map(|field| field.parse()).collect::<Result<_, _>>()?);
            }
            [label, estimate, std_error] if label.starts_with('B') => {
                intercept |= label == "B0";
                estimates.push(estimate.parse()?);
                std_errors.push(std_error.parse()?);
            }
            _ => {}
        }
    }
    let width = rows.first().map_or(0, Vec::len);
    let p = estimates.len() - usize::from(intercept);
    ensure!([2, p + 1].contains(&width) && rows.iter().all(|row| row.len() == width), "not in NIST's format");

    // A set with one predictor is a polynomial in it.
    let x = Mat::from_fn(rows.len(), p, |i, j| match width {
        2 => rows[i][1].powf(j as f64 + 1.0),
        _ => rows[i][j + 1],
    });
    let y: Vec<f64> = rows.iter().map(|row| row[0]).collect();
    let inference = Regression::new(x.as_ref(), &y).intercept(intercept).inference()?;
    let coefficients = inference.intercept.iter().chain(inference.slopes.iter().flatten());
    let (found, found_errors): (Vec<_>, Vec<_>) = coefficients.map(|c| (c.estimate, c.std_error)).unzip();
    // Rounding Filip's powers to f64 already costs half of the digits.
    let (needed, needed_in_errors) = if name == "Filip" { (7.0, 7.0) } else { (13.0, 10.0) };
    Ok(format!(
        "{:4.1} digits in coefficients, {:4.1} in standard errors",
        digits(&found, &estimates, needed)?,
        digits(&found_errors, &std_errors, needed_in_errors)?
    ))
}
