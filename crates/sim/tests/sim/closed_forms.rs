use collinear_sim::Note;

use crate::*;

const OLS: &str = r#"{ method = "ols" }"#;

#[test]
fn least_squares_has_its_textbook_risks() {
    let design = r#"
        n = [14, 40]
        p = 5
        correlation = [0.0, 0.9, 0.999999]
        sigma = 2.0
        errors = ["normal", { t = 9 }, "skewed", { contaminated = 0.1, scale = 3 }]"#;
    for results in run("replications = 6000", design, OLS).cells {
        let (n, r) = (results.cell.n as f64, results.cell.correlation.unwrap());
        let trace = 4.0 / (1.0 - r) + 1.0 / (1.0 + 4.0 * r);
        let risks = [4.0 * trace / (n - 7.0), 4.0 * (1.0 + 1.0 / n) * (n - 2.0) / (n - 7.0)];
        for (name, risk) in ["coef_mse", "prediction_mse"].into_iter().zip(risks) {
            assert_agrees(mean(&results, 0, name), risk, 0.0, (name, &results.cell));
            assert!((results.estimate(0, measure(name)).unwrap().exact.unwrap() / risk - 1.0).abs() < 1e-8);
        }
    }
}

#[test]
fn without_signal_r2_is_p_over_n_minus_one() {
    let design = r#"
        n = [7, 30]
        p = [1, 5]
        correlation = 0.5
        beta = "zero"
        predictors = ["random", "fixed"]"#;
    for results in run("replications = 10000", design, OLS).cells {
        let expected = results.cell.p as f64 / (results.cell.n - 1) as f64;
        assert_agrees(mean(&results, 0, "r2"), expected, 0.0, &results.cell);
        assert_eq!(results.estimate(0, measure("r2")).unwrap().exact, Some(expected));
    }
}

#[test]
fn the_speed_study_matches_numpy() {
    let design = "n = [10, 20, 30, 40, 50, 60, 100]\np = 5\ncorrelation = 0.9\npopulation_r2 = 0.78";
    let estimators = r#"{ name = "LM", method = "ols" }, { name = "RIDGE", method = "ridge", k = "hkb" },
        { name = "PCR", method = "pcr", components = { variance = 0.95 } }"#;
    let results = run("replications = 50000", design, estimators);
    let rows: Vec<Vec<&str>> =
        include_str!("speed_study.csv").lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(rows.len(), 84);
    for row in rows {
        let cell = results.cells.iter().find(|cell| cell.cell.n.to_string() == row[0]).unwrap();
        let estimator = results.study.estimators().iter().position(|it| it.name == row[7]).unwrap();
        assert_agrees(mean(cell, estimator, row[8]), row[9].parse().unwrap(), row[10].parse().unwrap(), &row);
    }
}

#[test]
fn every_exact_risk_agrees_with_its_simulation() {
    let top = r#"replications = 4000
        measures = ["coef_mse", "prediction_mse", "variance"]"#;
    let design = r#"
        n = [5, 25]
        p = 6
        structure = ["ar1", "standard_shared", { block_size = 4 }, { condition_number = 40 }]
        correlation = 0.8
        beta = ["leading", "trailing"]
        beta_norm = 3
        predictors = ["fixed", "random"]
        rescale = ["raw", "unit_length"]
        errors = ["normal", { t = 12 }]"#;
    let estimators = r#"{ method = "ols" }, { method = "ridge", k = 0.3 }, { method = "pcr", components = "kaiser" },
        { method = "liu", d = 0.4 }, { method = "kibria_lukman", k = 0.05 },
        { method = "filter", filter = "1 - exp(-lambda * p)" }"#;
    let results = run(top, design, estimators);
    let estimates = results.cells.iter().flat_map(|cell| &cell.estimates);
    let distances: Vec<f64> = estimates
        .filter_map(|it| Some((it.mean?.value - it.exact?) / it.mean?.mcse?))
        .map(f64::abs)
        .collect();
    assert_eq!(distances.len(), 3 * (64 * 5 + 2 * 32));
    // The variance's SE has 15 degrees of freedom, so its distances have heavier tails.
    assert!(distances.iter().all(|&distance| distance < 6.0));
    let within_two =
        distances.iter().filter(|&&distance| distance < 2.0).count() as f64 / distances.len() as f64;
    assert!((0.9..0.99).contains(&within_two), "{within_two}");
}

/// Heteroscedasticity of strength 0 is the normal model, drawn row by row.
#[test]
fn sufficient_statistics_and_rows_give_the_same_distribution() {
    let top = r#"replications = 8000
        measures = ["r2", "r2_explained", "median_coef_mse", "median_prediction_mse", "components"]"#;
    let design = r#"
        n = [4, 6, 12]
        p = 5
        correlation = [0.5, 0.999999]
        population_r2 = 0.7
        errors = ["normal", { heteroscedastic = 0 }]"#;
    let estimators = r#"{ method = "ridge", k = 1e-9 }, { method = "ridge", k = "loo" }, { method = "pls" }"#;
    for pair in run(top, design, estimators).cells.chunks(2) {
        for (sufficient, rows) in pair[0].estimates.iter().zip(&pair[1].estimates) {
            let (found, expected) = (sufficient.mean.unwrap(), rows.mean.unwrap());
            assert_agrees(found, expected.value, expected.mcse.unwrap() + 1e-12, (sufficient, &pair[0].cell));
        }
    }
}

/// Fixed predictors get their errors row by row, and over many matrices they are random ones.
#[test]
fn errors_that_are_not_normal_need_no_rows_of_predictors() {
    let top = "replications = 16\nmeasures = [\"r2\", \"residual_se\"]";
    let design = "n = 8\np = 3\ncorrelation = 0.7\nerrors = { skewed = 4 }\npredictors = ";
    let estimators = r#"{ method = "ridge", k = "loo" }"#;
    let random = study(top, &format!("{design}'random'"), estimators)
        .with_replications(20_000)
        .unwrap()
        .run()
        .unwrap();
    let fixed = study(top, &format!("{design}'fixed'"), estimators);
    let cells: Vec<_> =
        (0..600).map(|seed| fixed.clone().with_seed(seed).run().unwrap().cells.remove(0)).collect();
    for name in ["r2", "residual_se"] {
        let means: Vec<f64> = cells.iter().map(|cell| mean(cell, 0, name).value).collect();
        let expected = means.iter().sum::<f64>() / 600.0;
        let error = means.iter().map(|mean| (mean - expected).powi(2)).sum::<f64>().sqrt() / 600.0;
        assert_agrees(mean(&random.cells[0], 0, name), expected, error, name);
    }
}

#[test]
fn a_mean_that_does_not_exist_is_withheld_and_a_median_given() {
    let cells = run("replications = 500", "n = [6, 7, 8, 10]\np = 5\ncorrelation = 0.9", OLS).cells;
    let notes = cells.iter().map(|cell| cell.estimate(0, measure("coef_mse")).unwrap().note);
    assert!(notes.eq([Some(Note::InfiniteMean), Some(Note::InfiniteMean), Some(Note::FewRows), None]));
    for cell in &cells {
        let infinite = cell.cell.n <= 7;
        assert_eq!(cell.mean(0, measure("prediction_mse")).is_none(), infinite);
        assert_eq!(cell.mean(0, measure("median_prediction_mse")).is_some(), infinite);
    }
}

#[test]
fn undefined_replications_are_counted_unless_there_is_a_fallback() {
    let estimators = r#"{ method = "ols" }, { method = "ridge", k = "hkb" },
        { name = "aided", method = "ridge", k = "hkb", fallback = "gcv" }, { method = "pcr", components = 5 }"#;
    let cells =
        run("replications = 5001", "n = [4, 6]\np = 5\ncorrelation = 0.9\npopulation_r2 = 0.78", estimators)
            .cells;
    let row = |cell: usize, estimator, name| {
        let estimate = cells[cell].estimate(estimator, measure(name)).unwrap();
        assert_eq!(estimate.replications + estimate.undefined, 5001);
        (estimate.undefined, estimate.note)
    };
    assert_eq!(row(0, 0, "r2"), (5001, Some(Note::RankDeficient)));
    assert_eq!(row(0, 3, "r2"), (5001, Some(Note::PastRank)));
    assert_eq!(row(1, 0, "residual_se"), (5001, Some(Note::ExactFit)));
    assert_eq!(row(1, 1, "r2"), (5001, Some(Note::NoResidualDf)));
    assert_eq!(row(1, 2, "r2"), (0, None));
    let events = cells[1].events[2];
    assert_eq!((events.fallbacks, row(1, 2, "residual_se").0), (5001, events.k_zero));
    // NumPy finds that GCV picks k = 0 in about 16% of these draws.
    assert!((events.k_zero as f64 / 5001.0 - 0.16).abs() < 0.025);
}
