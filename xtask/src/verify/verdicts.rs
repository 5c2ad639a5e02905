//! Default results on real panels, series, spectra and prices.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use collinear_analysis::{Data, DataOptions, FitOptions, Predictor, Source, StandardErrorKind, View};
use collinear_frame::{ApplyOptions, Model, ReadOptions, Table};
use serde_json::Value;

use super::{Outcome, digits};

const CONSUMPTION: &str = "realcons ~ realdpi + realinv + realgovt + cpi + m1 + tbilrate + unemp + pop";
const PRICE: &str = "price ~ area + Overall.Qual + Year.Built + Total.Bsmt.SF + Garage.Cars + Lot.Area + Neighborhood + Kitchen.Qual";

pub fn check(dir: &Path) -> Vec<Outcome> {
    let file = |name: &str| dir.join(name).with_extension("csv");
    vec![
        ("grunfeld, weights and errors", grunfeld(&file("grunfeld"))),
        ("us_macro, forward in time", us_macro(&file("us_macro"))),
        ("ames, uneven spread", ames(&file("ames"))),
        ("tecator, repeated rows", tecator(&file("tecator"))),
    ]
}

fn open(path: &Path) -> Result<Table> {
    Ok(Table::open(path, &ReadOptions::default(), &|_| {})?)
}

fn load(path: &Path, formula: &str, adjust: impl FnOnce(&mut DataOptions)) -> Result<Data> {
    let mut options = DataOptions::new(Model::Formula(formula.into()));
    adjust(&mut options);
    Ok(Data::new(open(path)?, Source::named("data"), options)?)
}

fn column(fit: &Value, key: &str) -> Vec<f64> {
    fit["coefficients"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|line| line[key].as_f64().unwrap_or(f64::NAN))
        .collect()
}

/// Each row from the `first` that has a response: its prediction, its interval and that response.
fn predictions(data: &Data, path: &Path, first: usize) -> Result<Vec<[f64; 4]>> {
    let (saved, mut options) = (data.fit(&FitOptions::default())?.saved()?, ApplyOptions::default());
    options.response = true;
    let predictor = Predictor::new(&saved, open(path)?, &options, Default::default())?;
    let y = predictor.rows().y.as_ref().context("no response")?;
    let rows = predictor.predict(first..y.len(), 0.95)?.0.into_iter().zip(&y[first..]);
    Ok(rows.filter_map(|(it, &y)| Some([it?.value, it?.interval?.0, it?.interval?.1, y])).collect())
}

fn coverage(rows: &[[f64; 4]]) -> f64 {
    rows.iter().filter(|[_, lower, upper, y]| (lower..=upper).contains(&y)).count() as f64 / rows.len() as f64
}

/// The values are those of R's `lm` and sandwich.
fn grunfeld(path: &Path) -> Result<String> {
    let weighted =
        load(path, "inv ~ value", |it| (it.weights, it.independent) = (Some("capital".into()), true))?;
    let weighted = weighted.fit(&FitOptions::default())?.json();
    digits(
        &[column(&weighted, "estimate"), column(&weighted, "std_error")].concat(),
        &[-38.93671, 0.1916102, 15.82386, 0.006198794],
        6.0,
    )?;
    let data = load(path, "inv ~ value + capital", |_| ())?;
    for (se, expected) in [
        (None, [20.4252, 0.01589434, 0.08496711]),
        (Some(StandardErrorKind::Hc3), [14.0135, 0.007162666, 0.05850987]),
        (Some(StandardErrorKind::Classical), [9.511676, 0.00583571, 0.0254758]),
    ] {
        let mut options = FitOptions::default();
        options.se = se;
        digits(&column(&data.fit(&options)?.json(), "std_error"), &expected, 5.5)?;
    }
    let all = load(path, "inv ~ .", |_| ())?.fit(&FitOptions::default())?.json();
    let terms: Vec<&Value> =
        all["coefficients"].as_array().into_iter().flatten().map(|it| &it["term"]).collect();
    ensure!(
        all["shape"] == "panel" && terms == ["(Intercept)", "year", "value", "capital"],
        "the firm's number is a predictor"
    );
    Ok("a panel, with errors clustered by firm".into())
}

fn us_macro(path: &Path) -> Result<String> {
    let claimed = |horizon| {
        let data =
            load(path, CONSUMPTION, |it| (it.skip_lines, it.horizon) = ((165..=204).collect(), horizon))?;
        let json = data.compare(None)?.json();
        ensure!(json["validation"] == "time", "validation is {}", json["validation"]);
        Ok((json["methods"][0]["cv_rmse"].as_f64().context("no error")?, data))
    };
    let ((one, _), (eight, _), (usual, data)) = (claimed(Some(1))?, claimed(Some(8))?, claimed(None)?);
    let next = predictions(&data, path, 163)?;
    let (in_horizon, covered) = (coverage(&next[..16]), coverage(&next));
    ensure!((44.0..77.0).contains(&one) && (81.0..143.0).contains(&eight), "errors of {one} and {eight}");
    ensure!(in_horizon >= 0.9, "{in_horizon} of the 16 quarters that were validated are covered");
    Ok(format!(
        "errors {one:.0}, {eight:.0} and {usual:.0} at 1, 8 and 16 quarters; the next 40 covered {:.0}%",
        100.0 * covered
    ))
}

fn ames(path: &Path) -> Result<String> {
    let data = load(path, PRICE, |_| ())?;
    let json = data.fit(&FitOptions::default())?.json();
    ensure!(
        json["se"] == "hc3" && column(&json, "std_error").iter().all(|se| se.is_finite()),
        "errors are {}",
        json["se"]
    );
    let mut rows = predictions(&data, path, 0)?;
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (all, dearest) = (coverage(&rows), coverage(&rows[rows.len() * 9 / 10..]));
    ensure!(
        all >= 0.93 && dearest >= 0.9 && rows.iter().all(|row| row[1] >= 0.0),
        "covered {all} and {dearest}, or a price is negative"
    );
    Ok(format!("covered {:.1}%, and {:.1}% of the dearest tenth", 100.0 * all, 100.0 * dearest))
}

fn tecator(path: &Path) -> Result<String> {
    let json = load(path, "fat ~ . - water - protein", |_| ())?.fit(&FitOptions::default())?.json();
    let note = json["shape_note"].as_str().unwrap_or_default();
    ensure!(note.contains("replicates of 193 samples"), "22 rows are repeats, but: {note}");
    Ok("215 rows are 193 samples".into())
}
