//! The classic collinear data sets of the literature.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use collinear_core::{Components, Estimator, Penalty, RidgeRule};

use super::{Data, Outcome, digits};

/// The file, its model, R² and the largest VIF.
const SETS: [(&str, &str, f64, f64); 9] = [
    ("hald_cement", "y ~ .", 0.9823756, 282.51),
    ("french_economy", "IMPORT ~ . - YEAR", 0.9730431, 469.74),
    ("bodyfat", "Fat ~ .", 0.8013586, 708.84),
    ("pollution", "mort ~ .", 0.7648786, 104.98),
    ("prostate", "lpsa ~ . - train", 0.6633896, 3.10),
    ("seatpos", "hipcenter ~ .", 0.6865535, 333.14),
    ("acetylene", "yield ~ .", 0.9198148, 12.32),
    ("concrete", "CompressiveStrength ~ .", 0.6155199, 7.49),
    ("manpower", "Hours ~ .", 0.990833, 9597.57),
];

const LONGLEY: &str = "employed ~ .";
const GASOLINE: &str = "octane ~ .";

/// Every data set's name and model.
pub fn models() -> impl Iterator<Item = (&'static str, &'static str)> {
    SETS.map(|(name, formula, ..)| (name, formula))
        .into_iter()
        .chain([("longley", LONGLEY), ("gasoline", GASOLINE)])
}

pub fn check(dir: &Path) -> Vec<Outcome> {
    let read = |name: &str, formula| Data::read(&dir.join(name).with_extension("csv"), formula);
    let tabled = SETS.map(|(name, formula, r2, vif)| {
        (name, read(name, formula).and_then(|data| fit_and_inflation(&data, r2, vif)))
    });
    let others = [
        ("longley", read("longley", LONGLEY).and_then(|data| longley(&data))),
        ("gasoline", read("gasoline", GASOLINE).and_then(|data| gasoline(&data))),
    ];
    tabled.into_iter().chain(others).collect()
}

fn fit_and_inflation(data: &Data, expected_r2: f64, expected_vif: f64) -> Result<String> {
    let r2 = data.fit(Estimator::Ols)?.r2()?;
    let vif = data.diagnostics()?.vifs.into_iter().flatten().fold(0.0, f64::max);
    let found = format!("R² {r2:.7}, largest VIF {vif:.2}");
    let expected = format!("R² {expected_r2:.7}, largest VIF {expected_vif:.2}");
    ensure!(found == expected, "found {found}, not {expected}");
    Ok(found)
}

fn longley(data: &Data) -> Result<String> {
    let diagnostics = data.diagnostics()?;
    let scaled = diagnostics.condition_number.context("no condition number")?;
    let belsley = diagnostics.belsley.and_then(|table| table.condition_indices.last().copied());
    let belsley = belsley.context("no condition indices")?;
    digits(&[scaled, belsley], &[110.544, 43275.04], 5.0)?;
    Ok(format!("condition numbers {scaled:.3} and {belsley:.2} (Belsley)"))
}

/// Well-tuned methods predict these spectra's octane to about 0.21 or 0.22.
fn gasoline(data: &Data) -> Result<String> {
    let regression = data.regression();
    let least = |estimator| -> Result<f64> {
        Ok(regression
            .curve(&estimator)?
            .1
            .iter()
            .fold(f64::INFINITY, |least, point| least.min(point.error))
            .sqrt())
    };
    let (ridge, pls) =
        (least(Estimator::Ridge(RidgeRule::Loo.into()))?, least(Estimator::Pls(Components::Loo))?);
    ensure!([ridge, pls].iter().all(|rmse| (0.19..0.225).contains(rmse)), "ridge {ridge}, PLS {pls}");
    for estimator in [Estimator::Ridge(Penalty::default()), Estimator::Pls(Components::default())] {
        let warnings = regression.fit(&estimator)?.warnings().to_vec();
        ensure!(warnings.is_empty(), "{estimator:?} gave {warnings:?}");
    }
    Ok(format!("least leave-one-out RMSE: ridge {ridge:.3}, PLS {pls:.3}"))
}
