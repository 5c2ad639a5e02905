//! The matrix that k is added to, and filters that are typed.

use collinear_core::faer::Mat;
use collinear_core::faer::linalg::solvers::Solve;
use collinear_core::{Components, Estimator, Regression, RidgeRule};
use collinear_sim::{Note, Predictors, Quantity};

use crate::*;

const PREPARATIONS: [&str; 4] =
    ["", "scale = 'none'", "intercept = false", "scale = 'none'\nintercept = false"];

#[test]
fn on_the_raw_scale_k_and_d_go_into_the_papers_formulas() {
    let design = "n = [4, 20]\np = 5\ncorrelation = 0.9\npredictors = ['random', 'fixed']\nerrors = ['normal', { t = 5 }]";
    let estimators =
        "{ method = 'filter', filter = '(lambda + k * d) / (lambda + k)', k = 0.5, d = [0, 0.3] }";
    let study = study("replications = 40\nscale = 'none'\nintercept = false", design, estimators);
    for cell in study.cells() {
        let replay = study.replay(cell, 21).unwrap();
        let (x, y) = (&replay.x, Mat::from_fn(cell.n, 1, |i, _| replay.y[i]));
        let shifted = (x.transpose() * x + Mat::<f64>::identity(5, 5) * 0.5).partial_piv_lu();
        let ridge = shifted.solve(x.transpose() * &y);
        assert_close(&replay.fits[0].slopes, ridge.col_as_slice(0), 1e-10, cell);
        assert_eq!((replay.fits[0].intercept, score(&replay, 1, Quantity::D)), (0.0, 0.3));
        if cell.n > 5 {
            let ols = (x.transpose() * x).partial_piv_lu().solve(x.transpose() * &y);
            assert_close(
                &replay.fits[1].slopes,
                shifted.solve(x.transpose() * &y + ols * 0.15).col_as_slice(0),
                1e-10,
                cell,
            );
        }
    }
}

#[test]
fn each_scale_and_intercept_agrees_with_a_single_fit() {
    let design =
        "n = [4, 9]\np = 5\nstructure = 'standard_shared'\nrho = 0.9\npredictors = ['random', 'fixed']";
    let estimators = "{ method = 'ridge', k = [0.3, 'loo', 'reml_gcv', 'cv'] }, { method = 'pcr', components = ['loo', 'kaiser'] },
        { method = 'pls', components = ['loo', 'cv'] }";
    let ridges = [0.3.into(), RidgeRule::Loo.into(), RidgeRule::RemlGcv.into(), RidgeRule::Cv.into()]
        .map(Estimator::Ridge);
    // Up to 10 rows, each is its own fold.
    let (pcr, pls) =
        ([Components::Cv, Components::Kaiser].map(Estimator::Pcr), [Estimator::Pls(Components::Cv); 2]);
    for preparation in PREPARATIONS {
        let study = study(&format!("replications = 40\n{preparation}"), design, estimators);
        for cell in study.cells() {
            let replay = study.replay(cell, 3).unwrap();
            let data = Regression::new(replay.x.as_ref(), &replay.y)
                .intercept(study.intercept())
                .scaling(study.scaling());
            for (ours, estimator) in replay.fits.iter().zip(ridges.iter().chain(&pcr).chain(&pls)) {
                let fit = data.fit(estimator).unwrap();
                let expected = [fit.slopes(), &[fit.intercept()]].concat();
                assert_close(
                    &[&ours.slopes[..], &[ours.intercept]].concat(),
                    &expected,
                    1e-4,
                    (preparation, estimator, cell),
                );
            }
        }
    }
}

#[test]
fn exact_risks_hold_on_every_scale() {
    let design = "n = 16\np = 3\ncorrelation = 0.8\nsigma = 2\npredictors = ['random', 'fixed']";
    for preparation in PREPARATIONS {
        let top = format!(
            "replications = 8000\nmeasures = ['coef_mse', 'prediction_mse', 'model_error']\n{preparation}"
        );
        for cell in run(&top, design, "{ method = 'ols' }, { method = 'ridge', k = 0.7 }").cells {
            let known = if cell.cell.predictors == Predictors::Random { 3 } else { 6 };
            for estimate in &cell.estimates[..known] {
                assert_agrees(estimate.mean.unwrap(), estimate.exact.unwrap(), 0.0, (preparation, estimate));
            }
        }
    }
}

#[test]
fn each_search_tunes_the_filter_that_it_is_given() {
    let rules = "['oracle', 'oracle_prediction', 'validation', 'gcv', 'reml', 'reml_gcv', 'cv']";
    let design = "n = 20\np = 4\ncorrelation = 0.95\nbeta = ['leading', 'zero']";
    for (method, filter) in [("kl", "(lambda - k) / (lambda + k)"), ("ridge", "lambda / (lambda + k)")] {
        let estimators = format!(
            "{{ method = '{method}', k = {rules} }}, {{ method = 'filter', filter = '{filter}', k = {rules} }}"
        );
        for cell in run("replications = 200", design, &estimators).cells {
            for a in 0..7 {
                let [built_in, typed] = [a, a + 7].map(|a| mean(&cell, a, "prediction_mse").value);
                assert!((typed / built_in - 1.0).abs() < 1e-3, "{method} {a}: {typed} for {built_in}");
                assert_eq!(cell.estimate(a + 7, measure("coef_mse")).unwrap().undefined, 0);
            }
        }
    }
}

#[test]
fn the_oracle_for_k_and_d_together_beats_every_pair() {
    let estimators = "{ method = 'filter', filter = 'lambda * (lambda + d) / (lambda + k) / (lambda + 1)', \
        k = ['oracle', 0.01, 0.3, { formula = 'hkb * d' }], d = ['oracle', 0.1, 0.9] }";
    let study = study("replications = 16", "n = 20\np = 3\ncorrelation = 0.9", estimators);
    for replication in [0, 5, 11] {
        let replay = study.replay(&study.cells()[0], replication).unwrap();
        let losses: Vec<f64> = (0..12).map(|a| score(&replay, a, Quantity::CoefMse)).collect();
        assert!(losses.iter().all(|&loss| losses[0] <= loss * (1.0 + 1e-5)), "{losses:?}");
        assert!(losses.chunks(3).all(|by_d| by_d[0] <= by_d[1].min(by_d[2]) * (1.0 + 1e-5)), "{losses:?}");
        let [slight, large] = [10, 11].map(|a| score(&replay, a, Quantity::K));
        assert!((large / slight - 9.0).abs() < 1e-12);
    }
}

#[test]
fn p_is_the_number_of_predictors_and_rules_have_their_names() {
    let estimators = "{ method = 'ridge', k = [{ formula = 'p / n' }, { formula = 'rank / n' }, 'gcv', { formula = 'g = gcv; g / 2' }] }";
    let study = study("replications = 1", "n = 10\np = 40\ncorrelation = 0.5", estimators);
    let replay = study.replay(&study.cells()[0], 0).unwrap();
    let k = [0, 1, 2, 3].map(|a| score(&replay, a, Quantity::K));
    assert_eq!([k[0], k[1], k[3]], [4.0, 0.9, k[2] / 2.0]);
}

#[test]
fn only_an_estimator_that_can_blow_up_may_lack_a_mean() {
    let bounded = "{ method = 'ridge', k = 0.1 }, { method = 'pcr', components = 2 }, { method = 'lasso', penalty = 0.1 },
        { method = 'filter', filter = 'lambda^2 / (lambda + 1)^2' }";
    let design = "n = 9\np = 8\ncorrelation = 0.5";
    let cell = run("replications = 50", design, bounded).cells.remove(0);
    assert!(
        (0..4)
            .map(|a| cell.estimate(a, measure("coef_mse")).unwrap())
            .all(|it| it.note.is_none() && it.standing.is_some())
    );
    let cell = run("replications = 50", design, "{ method = 'kl', k = 0.1 }, { method = 'liu', d = 0.5 }")
        .cells
        .remove(0);
    assert!(
        (0..2).all(|a| cell.estimate(a, measure("coef_mse")).unwrap().note == Some(Note::MeanMayBeInfinite))
    );
}
