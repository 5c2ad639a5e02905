use collinear_core::spectral::Spectrum;
use collinear_sim::{CustomFilter, Note, Quantity, Standing};

use crate::*;

const DESIGN: &str =
    "n = 20\np = 4\ncorrelation = 0.9\npopulation_r2 = 0.6\npredictors = [\"random\", \"fixed\"]";

#[test]
fn least_squares_intervals_cover_and_shrunken_ones_do_not() {
    let top = "replications = 20000\nmeasures = [\"coverage\"]";
    for cell in run(top, DESIGN, r#"{ method = "ols" }, { method = "ridge", k = 5 }"#).cells {
        assert_agrees(mean(&cell, 0, "coverage"), 0.95, 0.0, &cell.cell);
        assert!(mean(&cell, 1, "coverage").value < 0.5);
    }
}

#[test]
fn typed_rules_and_filters_equal_the_built_in_ones() {
    struct Hkb;
    impl CustomFilter for Hkb {
        fn factors(&self, spectrum: &Spectrum, factors: &mut [f64]) {
            let k = 4.0 * spectrum.sigma2() / spectrum.alpha().iter().map(|alpha| alpha * alpha).sum::<f64>();
            factors.iter_mut().zip(spectrum.eigenvalues()).for_each(|(f, lambda)| *f = lambda / (lambda + k));
        }
    }
    let estimators = r#"
        { name = "0", method = "ridge", k = "km1" },
        { name = "1", method = "ridge", k.formula = "geomean(lambda * sigma2 / ((n - p) * sigma2 + lambda * alpha^2))" },
        { name = "2", method = "liu", d = 0.25 },
        { name = "3", method = "liu", d.formula = "1 / p" },
        { name = "4", method = "kibria_lukman", k = "lw" },
        { name = "5", method = "filter", filter.formula = "(lambda - k) / (lambda + k)", k = "lw" },
        { name = "6", method = "ridge", k = "hkb" }"#;
    for cell in
        study("replications = 300", DESIGN, estimators).with_estimator("7", Hkb).unwrap().run().unwrap().cells
    {
        for a in [0, 2, 4, 6] {
            let [built_in, typed] = [a, a + 1].map(|a| mean(&cell, a, "coef_mse").value);
            assert!((typed / built_in - 1.0).abs() < 1e-12, "estimator {a}");
        }
    }
}

#[test]
fn the_oracle_is_never_beaten_and_never_ranked() {
    let estimators = r#"{ method = "ridge", k = "oracle" }, { method = "ridge", k = "oracle_prediction" },
        { method = "ols" }, { method = "ridge", k = "hkb" }, { method = "ridge", k = "gcv" }, { method = "ridge", k = 0.4 }"#;
    let study = study("replications = 40", DESIGN, estimators);
    for cell in study.run().unwrap().cells {
        assert_eq!(cell.estimate(0, measure("coef_mse")).unwrap().standing, None);
        for fits in (0..40).map(|replication| study.replay(&cell.cell, replication).unwrap().fits) {
            for (oracle, loss) in [Quantity::CoefMse, Quantity::PredictionMse].into_iter().enumerate() {
                let losses: Vec<f64> =
                    fits.iter().map(|fit| fit.scores.iter().find(|it| it.0 == loss).unwrap().1).collect();
                assert!(losses.iter().all(|&other| losses[oracle] <= other * (1.0 + 1e-9)), "{losses:?}");
            }
        }
    }
}

#[test]
fn pairing_separates_estimators_that_their_own_errors_cannot() {
    let estimators = r#"{ name = "a", method = "ridge", k = 0.0101 }, { name = "b", method = "ridge", k = 0.01 },
        { name = "c", method = "filter", filter = "1 / (1 + 0.0101 / lambda)" }"#;
    let cell = run("replications = 2000", DESIGN, estimators).cells.remove(0);
    assert!(
        mean(&cell, 1, "coef_mse").value - mean(&cell, 0, "coef_mse").value
            < mean(&cell, 0, "coef_mse").mcse.unwrap()
    );
    let standings = [0, 1, 2].map(|a| cell.estimate(a, measure("coef_mse")).unwrap().standing.unwrap());
    use Standing::*;
    assert!(matches!(standings, [Best, Worse(_), Tied(_)] | [Tied(_), Worse(_), Best]), "{standings:?}");
}

#[test]
fn an_infinite_penalty_is_counted_and_leaves_no_mean() {
    let top = "replications = 999\nmeasures = [\"k\", \"r2\", \"sign_errors\"]";
    let cell = run(top, "n = 20\np = 4\ncorrelation = 0.5\nbeta = \"zero\"", r#"{ method = "ridge" }"#)
        .cells
        .remove(0);
    let k = cell.estimate(0, measure("k")).unwrap();
    assert_eq!((k.mean, k.undefined, k.note), (None, 0, Some(Note::InfiniteK)));
    assert!((400..800).contains(&cell.events[0].k_infinite));
    assert_eq!(cell.estimate(0, measure("r2")).unwrap().replications, 999);
    assert_eq!(cell.estimate(0, measure("sign_errors")).unwrap().note, Some(Note::ZeroBeta));
}

#[test]
fn a_precision_is_met_without_much_to_spare() {
    let design = "n = [15, 100]\np = 4\ncorrelation = 0.9";
    for cell in run(
        "precision = 0.01",
        design,
        r#"{ method = "ols" }, { method = "ridge", k = "hkb" }, { method = "pcr", components = 0 }"#,
    )
    .cells
    {
        assert_eq!(mean(&cell, 2, "r2").value, 0.0);
        let relative =
            cell.estimates.iter().map(|it| it.mean.map_or(0.0, |mean| mean.mcse.unwrap() / mean.value));
        assert!((0.006..0.0105).contains(&relative.fold(0.0, f64::max)));
    }
}

#[test]
fn errors_have_the_shape_that_they_are_named_for() {
    let design = r#"
        n = 200000
        p = 1
        correlation = 0
        beta = "zero"
        sigma = 3
        errors = [{ t = 12 }, { skewed = -1.5 }, { contaminated = 0.2, scale = 2 }, { heteroscedastic = 0.5 }]
        predictors = ["random", "fixed"]"#;
    // Skewness, kurtosis and the mean of x·ε².
    let shapes =
        [[0.0, 3.75, 0.0], [-1.5, 6.375, 0.0], [0.0, 12.0 / 2.56, 0.0], [0.0, 3.0 * 0.25f64.exp(), 0.5]];
    let study = study("replications = 1", design, r#"{ method = "ols" }"#);
    for (index, cell) in study.cells().iter().enumerate() {
        let (replay, [skewness, kurtosis, trend]) = (study.replay(cell, 0).unwrap(), shapes[index / 2]);
        let moment = |of_y, of_x| {
            replay
                .y
                .iter()
                .zip(replay.x.col(0).iter())
                .map(|(y, x)| (y / 3.0).powi(of_y) * x.powi(of_x))
                .sum::<f64>()
                / 2e5
        };
        let expected = [
            (1, 0, 0.0, 0.01),
            (2, 0, 1.0, 0.02),
            (3, 0, skewness, 0.1),
            (4, 0, kurtosis, 0.5),
            (2, 1, trend, 0.03),
        ];
        for (of_y, of_x, value, tolerance) in expected {
            assert!((moment(of_y, of_x) - value).abs() < tolerance, "moment {of_y}, {of_x} of {cell:?}");
        }
    }
}

#[test]
fn without_signal_kibria_lukman_by_default_beats_least_squares() {
    let design = "n = 20\np = 4\ncorrelation = 0.5\nbeta = 'zero'";
    let cell = run("replications = 500", design, "{ method = 'ols' }, { method = 'kl' }").cells.remove(0);
    assert!(mean(&cell, 1, "coef_mse").value < 0.6 * mean(&cell, 0, "coef_mse").value);
}

#[test]
fn means_that_may_not_exist_are_marked_and_not_ranked() {
    let (top, estimators) = (
        "replications = 200\nmeasures = ['coef_mse', 'k']",
        "{ method = 'ridge', k = 'gcv' }, { method = 'ridge', k = 'kibria_am' }",
    );
    let cells = run(top, "n = [4, 6, 30]\np = 6\ncorrelation = 0.5", estimators).cells;
    let rows = cells.iter().map(|cell| cell.estimate(0, measure("coef_mse")).unwrap());
    let expected = [(Some(Note::FewRows), true), (Some(Note::MeanMayBeInfinite), false), (None, true)];
    assert!(rows.map(|row| (row.note, row.standing.is_some())).eq(expected));
    assert_eq!(cells[2].estimate(1, measure("k")).unwrap().note, Some(Note::HeavyTailedK));
}
