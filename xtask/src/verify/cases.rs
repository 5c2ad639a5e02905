//! Small inputs that other tools get wrong. The answers come from 60-digit arithmetic on the
//! decimal text, and are quoted to 12 digits.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use collinear_core::Components::{Count, Cv};
use collinear_core::Estimator::{self, Ols, Pcr, Pls, Ridge};
use collinear_core::{Error, Regression, RidgeRule, Undefined, Warning};

use super::{Data, Outcome, digits};

macro_rules! cases {
    ($($case:ident $formula:literal,)*) => {
        pub fn check(dir: &Path) -> Vec<Outcome> {
            vec![$((stringify!($case), check_case(dir, stringify!($case), $formula, $case))),*]
        }

        #[cfg(test)]
        mod tests {
            $(#[test]
            fn $case() -> anyhow::Result<()> {
                let dir = crate::in_repository("tests/cases");
                super::check_case(&dir, stringify!($case), $formula, super::$case).map(drop)
            })*
        }
    };
}

cases! {
    base "y ~ .",
    mixed_units "y ~ .",
    timestamp "y ~ .",
    dummy_trap "y ~ .",
    decimal_dependency "y ~ .",
    wide "y ~ .",
    zero_df "y ~ .",
    vif_orthogonal "y ~ .",
    no_intercept "y ~ 0 + x",
    ridge_grid "y ~ .",
    constant_column "y ~ .",
    components_past_rank "y ~ .",
    constant_y "y ~ .",
    nonfinite "y ~ .",
}

fn check_case(dir: &Path, name: &str, formula: &str, case: fn(&Data) -> Result<String>) -> Result<String> {
    case(&Data::read(&dir.join(name).with_extension("csv"), formula)?)
}

fn agree(found: &[f64], expected: &[f64]) -> Result<String> {
    Ok(format!("{:4.1} digits", digits(found, expected, 11.0)?))
}

fn gives(data: &Data, estimator: Estimator, expected: &[f64]) -> Result<String> {
    agree(&data.coefficients(estimator)?, expected).with_context(|| format!("{estimator:?}"))
}

fn names_dependency(data: &Data, expected: &str) -> Result<()> {
    let diagnostics = data.diagnostics()?;
    let equation =
        diagnostics.dependencies.first().context("no dependency was found")?.equation(&data.0.terms);
    ensure!(equation == expected, "found {equation}, not {expected}");
    Ok(())
}

fn refuses(data: &Data, estimator: Estimator, expected: &Error) -> Result<()> {
    let found = data.regression().fit(&estimator);
    ensure!(found.as_ref().err() == Some(expected), "found {found:?}, not {expected:?}");
    Ok(())
}

fn base(data: &Data) -> Result<String> {
    data.fit(Pcr(Cv))?;
    data.fit(Pls(Cv))?;
    let (mut found, mut all_expected) = (Vec::new(), Vec::new());
    for (estimator, expected) in [
        (Ols, [1.45170187426, 2.49583150505, -0.951921268727, 0.0447564721369]),
        (Ridge(1.0.into()), [3.84964974641, 0.742679416339, 0.247602346368, 0.0862588095159]),
        (Pcr(Count(2)), [1.72316747642, 0.905204473025, 0.78674059896, -0.371964577935]),
        (Pls(Count(2)), [1.63156081482, 1.68047248139, 0.145006873233, -0.598319071386]),
    ] {
        found.extend(data.coefficients(estimator)?);
        all_expected.extend(expected);
    }
    agree(&found, &all_expected)
}

fn mixed_units(data: &Data) -> Result<String> {
    gives(data, Ols, &[1.48701298701, 2.49350649351e-6, -93.5064935065])
}

fn timestamp(data: &Data) -> Result<String> {
    let slope = data.regression().inference()?.slopes[0].context("the slope was left out")?;
    agree(&[slope.std_error], &[0.240464403294])?;
    gives(data, Ols, &[-2914285713.5, 12.0 / 7.0])
}

fn dummy_trap(data: &Data) -> Result<String> {
    names_dependency(data, "a + b = 1")?;
    ensure!(data.fit(Ols)?.left_out(2), "b is not aliased");
    let vifs: Vec<f64> = data.diagnostics()?.vifs.into_iter().flatten().collect();
    ensure!(vifs.get(1..) == Some(&[f64::INFINITY; 2]), "the VIFs are {vifs:?}");
    agree(&vifs[..1], &[1.12])?;
    gives(data, Ols, &[1.64, 1.64, -1.04])
}

fn decimal_dependency(data: &Data) -> Result<String> {
    names_dependency(data, "net = gross - tare")?;
    gives(data, Ols, &[-4778.10540335, 7.64459665145, -2.86149162861])
}

fn wide(data: &Data) -> Result<String> {
    refuses(data, Ols, &Error::Wide { rows: 4, predictors: 5 })?;
    let expected =
        [5.97192740395, 0.703434780301, -0.413621046487, 0.409332877839, -0.449426873275, -0.34606671885];
    gives(data, Ridge(0.1.into()), &expected)
}

fn zero_df(data: &Data) -> Result<String> {
    let (rule, reason) = (RidgeRule::Hkb, Undefined::NoResidualDf);
    ensure!(data.regression().inference().err() == Some(reason.into()), "standard errors are not undefined");
    refuses(data, Ridge(rule.into()), &Error::RuleUndefined { rule, reason })?;
    gives(data, Ols, &[2.875, 1.375, -0.625])
}

fn vif_orthogonal(data: &Data) -> Result<String> {
    agree(&data.diagnostics()?.vifs.into_iter().flatten().collect::<Vec<_>>(), &[1.0, 1.0])
}

fn no_intercept(data: &Data) -> Result<String> {
    agree(&[data.fit(Ols)?.r2()?], &[0.844709897611])?;
    gives(data, Ols, &[3.0])
}

fn ridge_grid(data: &Data) -> Result<String> {
    let (regression, fit) = (data.regression(), data.fit(Ridge(RidgeRule::Loo.into()))?);
    let (fitted, leverage) = (fit.predict(data.0.x.as_ref())?, regression.leverage(&fit)?);
    let rows = data.0.y.iter().flatten().zip(&fitted).zip(leverage);
    let error = rows.map(|((y, fitted), h)| ((y - fitted) / (1.0 - h)).powi(2)).sum::<f64>() / 8.0;
    ensure!(error <= 1.0051, "the leave-one-out error is {error}, above 1.0051");
    Ok(format!("leave-one-out error {error:.4}"))
}

fn constant_column(data: &Data) -> Result<String> {
    ensure!(data.fit(Ridge(0.1.into()))?.warnings() == [Warning::Constant(2)], "k is not named as constant");
    gives(data, Ridge(0.1.into()), &[2.11637816553, 1.62164971073, -0.274027968636])
}

fn components_past_rank(data: &Data) -> Result<String> {
    for family in [Pcr, Pls] {
        refuses(data, family(Count(3)), &Error::ComponentsPastRank { requested: 3, rank: 2 })?;
    }
    gives(data, Pcr(Count(2)), &[1.48701298701, 2.21848739496, -1.21008403361, 0.275019098549])
}

fn constant_y(data: &Data) -> Result<String> {
    ensure!(data.fit(Ols)?.r2() == Err(Undefined::ConstantResponse), "R² is not undefined");
    gives(data, Ols, &[0.1, 0.0, 0.0])
}

fn nonfinite(data: &Data) -> Result<String> {
    ensure!(data.0.rows_dropped == 1, "{} rows were dropped, not 1", data.0.rows_dropped);
    let mut x = data.0.x.clone();
    x[(3, 0)] = f64::NAN;
    let found = Regression::new(x.as_ref(), data.0.y.as_deref().unwrap_or_default()).fit(&Ols);
    ensure!(matches!(found, Err(Error::NonFinitePredictor { row: 3, column: 0, .. })), "found {found:?}");
    gives(data, Ols, &[1.37995824635, 2.46764091858, -0.897703549061])
}
