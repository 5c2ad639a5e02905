//! Generalised VIFs and bad rows, on real data.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use collinear_core::{Outlier, OutlierSearch, Term, Variable};

use super::{Data, Outcome, digits};

const AMES: &str = "price ~ area + Overall.Qual + Year.Built + Total.Bsmt.SF + Garage.Cars + Lot.Area + Neighborhood + Kitchen.Qual";
const MACRO: &str = "realcons ~ realdpi + realinv + realgovt + cpi + m1 + tbilrate + unemp + pop";

pub fn check(dir: &Path) -> Vec<Outcome> {
    let read = |name: &str, formula| Data::read(&dir.join(name).with_extension("csv"), formula);
    vec![
        ("ames, GVIF", read("ames", AMES).and_then(neighbourhoods)),
        ("ames, bad rows", read("ames", AMES).and_then(partial_sales)),
        ("us_macro, no bad rows", read("us_macro", MACRO).and_then(|data| clean(&data))),
        ("grunfeld, no bad rows", read("grunfeld", "inv ~ value + capital").and_then(|data| clean(&data))),
        ("gasoline, planted faults", read("gasoline", "octane ~ .").and_then(|data| spectra(data, -3.0))),
        (
            "tecator, planted faults",
            read("tecator", "fat ~ . - water - protein").and_then(|data| spectra(data, 25.0)),
        ),
    ]
}

fn search(Data(design): &Data) -> Result<Vec<Outlier>> {
    Ok(OutlierSearch::new(design.x.as_ref()).response(design.y.as_deref().context("no response")?).run()?)
}

fn neighbourhoods(data: Data) -> Result<String> {
    let terms: Vec<Term> = data.0.model_terms.iter().map(|term| Term::new(term.columns.clone())).collect();
    let found = data.regression().diagnostics_by(&terms)?.terms[6];
    Ok(format!("{:.1} digits", digits(&[found.gvif, found.df as f64], &[15.456394, 27.0], 7.0)?))
}

/// Three houses of over 4,000 square feet sold for less than the mean price or little more.
fn partial_sales(data: Data) -> Result<String> {
    let (found, Data(design)) = (search(&data)?, &data);
    let prices = design.y.as_deref().context("no response")?;
    let cheap: Vec<usize> =
        (0..prices.len()).filter(|&row| design.x[(row, 0)] > 4000.0 && prices[row] < 2e5).collect();
    let are_named = cheap.len() == 3 && cheap.iter().all(|&row| found.iter().any(|it| it.row == row));
    ensure!(are_named && found.len() < 10, "named {found:?}");
    Ok(format!("{} of {} rows named", found.len(), prices.len()))
}

fn clean(data: &Data) -> Result<String> {
    let found = search(data)?;
    ensure!(found.is_empty(), "named {found:?}");
    Ok("none named".into())
}

/// Spoils one cell by a tenth, and another row's response by this `error`.
fn spectra(mut data: Data, error: f64) -> Result<String> {
    clean(&data)?;
    ensure!(data.diagnostics()?.is_spectral, "the columns were not taken for a spectrum");
    let column = data.0.x.ncols() / 2;
    data.0.x[(10, column)] *= 1.1;
    data.0.y.as_mut().context("no response")?[20] += error;
    let found: Vec<_> = search(&data)?.iter().map(|it| (it.row, it.variable)).collect();
    ensure!(found == [(10, Variable::Predictor(column)), (20, Variable::Response)], "named {found:?}");
    Ok("both named, and no other".into())
}
