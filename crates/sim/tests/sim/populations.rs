//! Several matrices, outliers, correlated and Cauchy errors, and the forms of β.

use collinear_sim::{Key, Note, Quantity};

use crate::*;

const OLS: &str = "{ method = 'ols' }";

#[test]
fn errors_over_several_matrices_match_the_spread_between_seeds() {
    let names = ["coef_mse", "median_coef_mse", "efficiency", "beats_ols", "variance"];
    let (top, estimators) =
        (format!("replications = 3200\nmeasures = {names:?}"), "{ method = 'ridge', k = 'hkb' }");
    let design = "n = 20\np = 4\ncorrelation = 0.9\npredictors = 'fixed'";
    for (matrices, is_honest) in [("\nmatrices = 20", true), ("", false)] {
        let study = study(&top, &format!("{design}{matrices}"), estimators);
        let cells: Vec<_> =
            (0..60).map(|seed| study.clone().with_seed(seed).run().unwrap().cells.remove(0)).collect();
        for name in names {
            let means: Vec<Mean> = cells.iter().map(|cell| mean(cell, 0, name)).collect();
            let centre = means.iter().map(|it| it.value).sum::<f64>() / 60.0;
            let spread = means.iter().map(|it| (it.value - centre).powi(2)).sum::<f64>();
            let ratio = (spread / means.iter().map(|it| it.mcse.unwrap().powi(2)).sum::<f64>()).sqrt();
            let allowed = match (is_honest, name) {
                (true, _) => 0.7..1.4,
                (false, "coef_mse") => 3.0..f64::MAX,
                (false, _) => 1.0..f64::MAX,
            };
            assert!(allowed.contains(&ratio), "{name}: {ratio}");
            assert_eq!(
                cells[0].estimate(0, measure(name)).unwrap().note == Some(Note::OneMatrix),
                !is_honest
            );
        }
    }
}

#[test]
fn many_matrices_are_random_predictors_and_correlations_share_them() {
    let study = study(
        "replications = 6007",
        "n = 14\np = 3\ncorrelation = [0, 0.6]\npredictors = 'fixed'\nmatrices = 600",
        OLS,
    );
    let results = study.run().unwrap();
    assert_eq!(results.cells[0].estimate(0, measure("coef_mse")).unwrap().replications, 6007);
    assert_agrees(mean(&results.cells[0], 0, "coef_mse"), 3.0 / 9.0, 0.0, "σ²·tr(Σ⁻¹)/(n−p−2)");
    let first_column = |cell: usize, replication| {
        study.replay(&study.cells()[cell], replication).unwrap().x.col_as_slice(0).to_vec()
    };
    assert_eq!(first_column(0, 7), first_column(1, 607));
    assert_ne!(first_column(0, 7), first_column(0, 8));
}

#[test]
fn the_squared_bias_of_least_squares_averages_zero() {
    let study = study("replications = 20\nmeasures = ['bias2']", "n = 20\np = 4\ncorrelation = 0.9", OLS);
    let values: Vec<f64> = (0..400)
        .map(|seed| mean(&study.clone().with_seed(seed).run().unwrap().cells[0], 0, "bias2").value)
        .collect();
    let error = values.iter().map(|value| value * value).sum::<f64>().sqrt() / 400.0;
    assert_agrees(Mean { value: values.iter().sum::<f64>() / 400.0, mcse: Some(error) }, 0.0, 0.0, "bias2");
}

#[test]
fn errors_can_be_correlated_or_cauchy() {
    let design =
        "n = 50000\np = 1\ncorrelation = 0\nbeta = 'zero'\nsigma = 2\nerrors = [{ ar1 = 0.7 }, 'cauchy']
        predictors = ['random', 'fixed']\noutliers = ['none', { x = 0.1 }]";
    let study = study("replications = 1", design, OLS);
    for (index, cell) in study.cells().iter().enumerate() {
        let y = study.replay(cell, 0).unwrap().y;
        let lagged = |lag: usize| y.iter().zip(&y[lag..]).map(|(a, b)| a * b / 4.0).sum::<f64>() / 5e4;
        let within = |width: f64| y.iter().filter(|y| y.abs() < 2.0 * width).count() as f64 / 5e4;
        match index < 4 {
            true => assert_close(&[0, 1, 2].map(lagged), &[1.0, 0.7, 0.49], 0.04, cell),
            false => assert_close(
                &[1.0, 10.0].map(within),
                &[0.5, 10f64.atan() / std::f64::consts::FRAC_PI_2],
                0.01,
                cell,
            ),
        }
    }
}

#[test]
fn under_cauchy_errors_only_robust_estimators_have_means() {
    let top = "replications = 100\nmeasures = ['coef_mse', 'prediction_mse']";
    let cell = run(
        top,
        "n = 40\np = 2\ncorrelation = 0.5\nerrors = 'cauchy'",
        "{ method = 'ols', loss = ['squared', 'huber'] }",
    )
    .cells
    .remove(0);
    let notes = [(0, "coef_mse"), (1, "coef_mse"), (1, "prediction_mse")]
        .map(|(a, name)| cell.estimate(a, measure(name)).unwrap().note);
    assert_eq!(notes, [Some(Note::CauchyErrors), None, Some(Note::CauchyPrediction)]);
    assert!(cell.mean(0, measure("coef_mse")).is_none());
    assert!(mean(&cell, 1, "median_coef_mse").value < 0.2 * mean(&cell, 0, "median_coef_mse").value);
}

#[test]
fn outliers_move_the_first_rows_and_are_not_predicted() {
    let design = "n = 20\np = 2\ncorrelation = 0\nbeta.values = [1, 2]\npredictors = ['random', 'fixed']
        outliers = { y = 0.1, x = 0.2, leverage = 0.3, shift = 1000, columns = 1 }";
    let study = study(
        "replications = 9",
        design,
        "{ method = 'ridge', k = 0.1 }, { method = 'lasso', penalty = 0.1 }",
    );
    for (index, cell) in study.cells().iter().enumerate() {
        let replay = study.replay(cell, 5).unwrap();
        let (x, y) = (&replay.x, &replay.y);
        // A fixed column is moved by its own standard deviation, which is near 1.
        let step = x[(5, 0)];
        assert!((500.0..1500.0).contains(&step));
        let moves: Vec<f64> = (0..20).map(|i| f64::from(i < 4) + f64::from(i < 6)).collect();
        for i in 0..20 {
            let error = 1000.0 * f64::from(i < 2) - step * f64::from(i < 4);
            assert!((x[(i, 0)] - moves[i] * step).abs() < 12.0 && x[(i, 1)].abs() < 5.0);
            assert!((y[i] - x[(i, 0)] - 2.0 * x[(i, 1)] - error).abs() < 9.0);
        }
        let clean = super::study("replications = 9", &design[..design.find("outliers").unwrap()], OLS);
        let clean = clean.replay(&clean.cells()[1], 0).unwrap().x;
        for (a, fit) in replay.fits.iter().enumerate() {
            let errors = [fit.slopes[0] - 1.0, fit.slopes[1] - 2.0];
            let excess = match index {
                0 => fit.intercept.powi(2) + errors[0].powi(2) + errors[1].powi(2),
                _ => clean
                    .row_iter()
                    .map(|x| (fit.intercept + x[0] * errors[0] + x[1] * errors[1]).powi(2) / 20.0)
                    .sum(),
            };
            assert_close(&[score(&replay, a, Quantity::PredictionMse)], &[1.0 + excess], 1e-9, cell);
        }
    }
}

#[test]
fn beta_can_be_a_formula_or_sparse_and_a_name_changes_no_number() {
    let design = "n = 20\np = 9\ncorrelation = 0.5\nbeta = [{ formula = '(j <= p - 6) * (-2)^j' }, { sparse = 2, name = 'two' },
        { values = [1, 2, 3, 4, 5, 6, 7, 8, 9] }]";
    let named = study("replications = 9", design, OLS);
    let beta = |cell: usize| named.replay(&named.cells()[cell], 0).unwrap().beta;
    assert_eq!((&beta(0)[..4], &beta(1)[..3]), (&[-2.0, 4.0, -8.0, 0.0][..], &[1.0, 1.0, 0.0][..]));
    assert_eq!([1, 2].map(|cell| named.cells()[cell].label(Key::Beta)), ["two", "values 3"]);
    let unnamed = run("replications = 9", &design.replace(", name = 'two'", ""), OLS);
    assert_eq!(named.run().unwrap().cells[1].estimates, unnamed.cells[1].estimates);
}

#[test]
fn a_random_beta_has_its_distribution_and_its_size() {
    let (top, design) = (
        "replications = 8000\nmeasures = ['coef_mse', 'absolute_error', 'model_error', 'true_positives']",
        "n = 12\np = 5\ncorrelation = 0.5\npredictors = ['random', 'fixed']\n",
    );
    let estimators = "{ method = 'baseline' }, { method = 'ols' }";
    // The errors of the intercept alone are those of β itself.
    let cases = [
        ("'random'", 5.0, 5.0 * (2.0 / std::f64::consts::PI).sqrt()),
        ("{ random = 'uniform', sparse = 2 }", 2.0 / 3.0, 1.0),
    ];
    for (beta, squares, sizes) in cases {
        for cell in run(top, &format!("{design}beta = {beta}"), estimators).cells {
            assert_agrees(mean(&cell, 0, "coef_mse"), squares, 0.0, beta);
            assert_agrees(mean(&cell, 0, "absolute_error"), sizes, 0.0, beta);
            assert_agrees(
                mean(&cell, 1, "model_error"),
                if cell.cell.label(Key::Predictors) == "fixed" { 5.0 / 12.0 } else { 1.0 },
                0.0,
                beta,
            );
        }
    }
    let sized = study(
        top,
        &format!("{design}beta = {{ random = 'signs', sparse = 2 }}\npopulation_r2 = 0.75"),
        estimators,
    );
    for cell in sized.run().unwrap().cells {
        assert_close(
            &[mean(&cell, 0, "model_error").value, mean(&cell, 1, "true_positives").value],
            &[3.0, 2.0],
            1e-12,
            &cell.cell,
        );
    }
    let mut kept = [0.0; 5];
    for replication in 0..500 {
        let beta = sized.replay(&sized.cells()[0], replication).unwrap().beta;
        kept.iter_mut().zip(beta).for_each(|(share, slope)| *share += f64::from(slope != 0.0) / 500.0);
    }
    assert_close(&kept, &[0.4; 5], 0.08, "places");
}
