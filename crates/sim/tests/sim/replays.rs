//! A replayed replication, fitted alone by the core crate, gives the numbers that the study used.

use collinear_core::faer::Mat;
use collinear_core::{Components, Estimator, LiuD, Regression, RidgeRule};
use collinear_sim::{DataSet, Predictors, Quantity, Replay};

use crate::*;

#[test]
fn every_route_agrees_with_a_single_fit() {
    let design = r#"
        n = [4, 6, 23, 70]
        p = 5
        correlation = [0.3, 0.999999]
        population_r2 = 0.7
        errors = ["normal", { t = 5 }, "heteroscedastic"]
        predictors = ["random", "fixed"]"#;
    let estimators = r#"{ method = "ols" }, { method = "ridge", k = 0.1 }, { method = "ridge", k = "dk" },
        { method = "ridge", k = "km6" }, { method = "ridge", k = "loo" }, { method = "kibria_lukman", k = "hkb" },
        { method = "pcr", components = 2 }, { method = "pls", components = 2 }, { method = "liu", d = "loo" }"#;
    let ridges = [0.1.into(), RidgeRule::Dk.into(), RidgeRule::Km6.into(), RidgeRule::Loo.into()]
        .map(Estimator::Ridge);
    let (kl, two) = (Estimator::KibriaLukman(RidgeRule::Hkb.into()), Components::Count(2));
    let in_core = [
        &[Estimator::Ols],
        &ridges[..],
        &[kl, Estimator::Pcr(two), Estimator::Pls(two), Estimator::Liu(LiuD::Loo)],
    ]
    .concat();
    let (study, mut compared) = (study("replications = 50", design, estimators), 0);
    for (cell, replication) in study.cells().iter().zip((0..50).cycle()) {
        let replay = study.replay(cell, replication).unwrap();
        let data = Regression::new(replay.x.as_ref(), &replay.y);
        for (a, (contestant, ours)) in study.estimators().iter().zip(&replay.fits).enumerate() {
            let estimator = in_core[a];
            let Ok(fit) = data.fit(&estimator) else {
                assert!(ours.slopes[0].is_nan(), "{estimator:?} in {cell:?}");
                continue;
            };
            // A search stops on a flat floor, so its k is less sharply defined than a formula's.
            let tolerance = if contestant.name.ends_with("loo") { 1e-4 } else { 1e-7 };
            let size = fit.slopes().iter().fold(1e-3, |size: f64, slope| size.max(slope.abs()));
            let pairs = ours
                .slopes
                .iter()
                .zip(fit.slopes())
                .map(|(&a, &b)| (a, b))
                .chain([(ours.intercept, fit.intercept())]);
            for (found, expected) in pairs {
                assert!(
                    (found - expected).abs() < tolerance * size,
                    "{estimator:?} in {cell:?}: {found} for {expected}"
                );
            }
            assert!((score(&replay, a, Quantity::R2) - fit.r2().unwrap()).abs() < tolerance);
            compared += 1;
        }
    }
    // Of 48 cells × 9 estimators, OLS is undefined at n = 4, and the three formulas at n = 4 and 6.
    assert_eq!(compared, 48 * 9 - 12 - 3 * 24);
}

#[test]
fn prediction_error_is_its_definition() {
    let design = "n = 9\np = 3\nstructure = \"ar1\"\ncorrelation = 0.7\nsigma = 2\npredictors = [\"random\", \"fixed\"]";
    let study = study("replications = 50", design, r#"{ method = "ridge", k = 0.2 }"#);
    for cell in study.cells() {
        let replay = study.replay(cell, 21).unwrap();
        let (fit, lag) = (&replay.fits[0], |i: usize, j: usize| i.abs_diff(j) as i32);
        let error = Mat::from_fn(3, 1, |j, _| fit.slopes[j] - replay.beta[j]);
        let excess = match cell.predictors {
            Predictors::Random => {
                fit.intercept.powi(2)
                    + (error.transpose() * Mat::from_fn(3, 3, |i, j| 0.7f64.powi(lag(i, j))) * &error)[(0, 0)]
            }
            _ => (&replay.x * &error).col(0).iter().map(|miss| (miss + fit.intercept).powi(2) / 9.0).sum(),
        };
        assert!((score(&replay, 0, Quantity::PredictionMse) - 4.0 - excess).abs() < 1e-12);
    }
}

#[test]
fn cross_validation_refits_each_fold_from_scratch() {
    let design =
        "n = [5, 8, 33]\np = 4\ncorrelation = 0.6\npopulation_r2 = 0.6\npredictors = [\"random\", \"fixed\"]";
    let estimators =
        "{ method = 'pcr', components = ['cv', 'loo'] }, { method = 'pls', components = ['cv', 'loo'] }";
    let study = study("replications = 50", design, estimators);
    for cell in study.cells() {
        for (replication, (a, method)) in (0..16).zip(
            [Estimator::Pcr, Estimator::Pcr, Estimator::Pls, Estimator::Pls].into_iter().enumerate().cycle(),
        ) {
            let folds = [cell.n.min(10), cell.n][a % 2];
            // Only where each row is its own fold does it not matter how fixed rows are dealt.
            if folds < cell.n && cell.predictors == Predictors::Fixed {
                continue;
            }
            let replay = study.replay(cell, replication).unwrap();
            let error = |count: usize| -> f64 {
                let fold_error = |fold: usize| {
                    let (held, kept): (Vec<usize>, Vec<usize>) = (0..cell.n).partition(|i| i % folds == fold);
                    let pick = |rows: &[usize]| Mat::from_fn(rows.len(), 4, |i, j| replay.x[(rows[i], j)]);
                    let (x, y) = (pick(&kept), kept.iter().map(|&i| replay.y[i]).collect::<Vec<_>>());
                    let rule = Components::Count(count.min(kept.len() - 1));
                    let predicted = Regression::new(x.as_ref(), &y)
                        .fit(&method(rule))
                        .unwrap()
                        .predict(pick(&held).as_ref());
                    held.iter()
                        .zip(predicted.unwrap())
                        .map(|(&i, value)| (replay.y[i] - value).powi(2))
                        .sum::<f64>()
                };
                (0..folds).map(fold_error).sum()
            };
            let best = (0..=4).min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap();
            assert_eq!(score(&replay, a, Quantity::Components), best as f64, "{cell:?}");
        }
    }
}

#[test]
fn a_studys_summaries_are_those_of_its_replays() {
    let top = r#"replications = 37
        measures = ["coef_mse", "median_coef_mse", "bias2", "variance", "efficiency", "beats_ols", "sign_errors", "k"]"#;
    let study = study(
        top,
        "n = 15\np = 3\ncorrelation = 0.9",
        r#"{ method = "ols" }, { method = "ridge", k = "hkb" }"#,
    );
    let results = study.run().unwrap().cells.remove(0);
    let replays: Vec<Replay> = (0..37).map(|r| study.replay(&results.cell, r).unwrap()).collect();
    let values = |value: &dyn Fn(&Replay) -> f64| replays.iter().map(value).collect::<Vec<f64>>();
    let average = |values: &[f64]| values.iter().sum::<f64>() / 37.0;
    let error = |values: &[f64]| {
        (values.iter().map(|v| (v - average(values)).powi(2)).sum::<f64>() / 36.0 / 37.0).sqrt()
    };
    let close =
        |found: f64, expected: f64| assert!((found / expected - 1.0).abs() < 1e-10, "{found} for {expected}");
    let check = |found: Mean, value, mcse| [close(found.value, value), close(found.mcse.unwrap(), mcse)];

    let loss = |r: &Replay, a: usize| {
        r.fits[a].slopes.iter().zip(&r.beta).map(|(b, beta)| (b - beta).powi(2)).sum::<f64>()
    };
    let (ols, mut ridge) = (values(&|r| loss(r, 0)), values(&|r| loss(r, 1)));
    let (gains, k) = (values(&|r| loss(r, 0) - loss(r, 1)), values(&|r| score(r, 1, Quantity::K)));
    let signs = values(&|r| r.fits[0].slopes.iter().filter(|&&slope| slope < 0.0).count() as f64 / 3.0);
    check(mean(&results, 1, "coef_mse"), average(&ridge), error(&ridge));
    check(mean(&results, 1, "k"), average(&k), error(&k));
    check(mean(&results, 0, "sign_errors"), average(&signs), error(&signs));
    check(results.difference(0, 1, Quantity::CoefMse).unwrap(), average(&gains), error(&gains));
    let ratio = average(&ols) / average(&ridge);
    check(
        mean(&results, 1, "efficiency"),
        ratio,
        error(&values(&|r| loss(r, 0) - ratio * loss(r, 1))) / average(&ridge),
    );
    let share = average(&values(&|r| f64::from(loss(r, 1) < loss(r, 0))));
    let wins = mean(&results, 1, "beats_ols");
    assert_eq!((wins.value, wins.mcse), (share, Some((share * (1.0 - share) / 37.0).sqrt())));
    let bias2: f64 = (0..3).map(|j| average(&values(&|r| r.fits[1].slopes[j] - r.beta[j])).powi(2)).sum();
    // The mean slopes are themselves noisy, which adds their variance over R.
    let bias2 = bias2 - (average(&ridge) - bias2) / 36.0;
    close(mean(&results, 1, "bias2").value, bias2);
    close(mean(&results, 1, "variance").value, average(&ridge) - bias2);
    ridge.sort_by(f64::total_cmp);
    assert!((mean(&results, 1, "median_coef_mse").value / ridge[18] - 1.0).abs() < 0.005);
}

#[test]
fn beta_points_along_the_drawn_matrix_and_has_the_size_asked_for() {
    let design = r#"
        n = 12
        p = 4
        structure = "standard"
        rho = 0.9
        predictors = "fixed"
        beta = ["leading", "trailing"]
        population_r2 = 0.75
        rescale = ["raw", "unit_variance", "unit_length"]"#;
    let study = study("replications = 1", design, r#"{ method = "ols" }"#);
    for (index, cell) in study.cells().iter().enumerate() {
        let Replay { x, beta, .. } = study.replay(cell, 0).unwrap();
        let (centred, beta) = (
            Mat::from_fn(12, 4, |i, j| x[(i, j)] - x.col(j).sum() / 12.0),
            Mat::from_fn(4, 1, |j, _| beta[j]),
        );
        let scatter = centred.transpose() * &centred;
        let eigenvalue = scatter.self_adjoint_eigenvalues(collinear_core::faer::Side::Lower).unwrap()
            [if index < 3 { 3 } else { 0 }];
        assert!((&scatter * &beta - eigenvalue * &beta).norm_max() < 1e-9);
        assert!(((&centred * &beta).squared_norm_l2() / 12.0 - 3.0).abs() < 1e-12);
        if index % 3 > 0 {
            assert!((scatter[(2, 2)] - [11.0, 1.0][index % 3 - 1]).abs() < 1e-12);
        }
    }
}

#[test]
fn the_users_own_predictors_are_used_as_they_are() {
    let x =
        Mat::from_fn(12, 4, |i, j| [1e9 + i as f64, (i * i % 7) as f64, 3.0, 2.0 * (i * i % 7) as f64][j]);
    let y: Vec<f64> = (0..12).map(|i| (i * 5 % 11) as f64).collect();
    let design = "predictors = { file = \"own.csv\", y = \"y\" }\nbeta = \"fitted\"\nsigma = \"fitted\"";
    let estimators = r#"{ method = "ols" }, { method = "ridge", k = 0.2 }, { method = "pls" }"#;
    let load = |_: &_| {
        Ok(DataSet { x: x.clone(), names: ["a", "b", "c", "d"].map(String::from).into(), y: Some(y.clone()) })
    };
    let study = Study::from_toml_with(&text("replications = 4000", design, estimators), load).unwrap();
    let (results, fit) =
        (study.run().unwrap().cells.remove(0), Regression::new(x.as_ref(), &y).fit(&Estimator::Ols).unwrap());
    let replay = study.replay(&results.cell, 5).unwrap();
    assert_eq!(
        (&replay.x, &replay.beta[..], results.cell.sigma),
        (&x, fit.slopes(), fit.residual_se().unwrap())
    );
    // A constant and a duplicate column leave least squares without a unique answer.
    assert_eq!(
        results.estimate(0, measure("coef_mse")).unwrap().note,
        Some(collinear_sim::Note::RankDeficient)
    );
    let exact = results.estimate(1, measure("coef_mse")).unwrap().exact.unwrap();
    assert_agrees(mean(&results, 1, "coef_mse"), exact, 0.0, "ridge");
    assert!(mean(&results, 2, "prediction_mse").value > results.cell.sigma.powi(2));
}

#[test]
fn a_beta_that_dependent_columns_cancel_cannot_be_given_a_population_r2() {
    let share = |i: usize, j: usize| (i * (j + 3) % 7) as f64 / 30.0;
    let x = Mat::from_fn(12, 3, |i, j| if j < 2 { share(i, j) } else { 1.0 - share(i, 0) - share(i, 1) });
    let load = |_: &_| Ok(DataSet { x: x.clone(), names: ["a", "b", "c"].map(String::from).into(), y: None });
    let text =
        text("replications = 9", "predictors.file = 'shares'\npopulation_r2 = 0.5", "{ method = 'ridge' }");
    assert!(matches!(
        Study::from_toml_with(&text, load).unwrap().run(),
        Err(collinear_sim::Error::NoSignal { .. })
    ));
}
