//! The lasso, best subset, robust bases and validation sets, against their definitions.

use collinear_core::faer::Mat;
use collinear_core::robust::{Loss, Problem, Robust};
use collinear_core::{Estimator, Regression, RidgeRule};
use collinear_sim::{Quantity, Replay};

use crate::*;

const DESIGN: &str = "p = 6\nstructure = 'ar1'\ncorrelation = 0.7\nbeta.values = [2, 1, 0, 0, 1, 0]\npredictors = ['random', 'fixed']\n";

fn residuals(replay: &Replay, a: usize) -> Vec<f64> {
    let fit = &replay.fits[a];
    let fitted = |i: usize| replay.x.row(i).iter().zip(&fit.slopes).map(|(x, b)| x * b).sum::<f64>();
    (0..replay.y.len()).map(|i| replay.y[i] - fit.intercept - fitted(i)).collect()
}

fn assert_r2_is_that_of_the_residuals(replay: &Replay, a: usize, intercept: bool) {
    let mean = f64::from(intercept) * replay.y.iter().sum::<f64>() / replay.y.len() as f64;
    let (rss, tss): (f64, f64) =
        (residuals(replay, a).iter().map(|e| e * e).sum(), replay.y.iter().map(|y| (y - mean).powi(2)).sum());
    assert_close(&[score(replay, a, Quantity::R2)], &[1.0 - rss / tss], 1e-9, a);
}

#[test]
fn the_elastic_net_meets_its_optimality_conditions() {
    let estimators =
        "{ method = 'elastic_net', penalty = [0.2, 'cv', 'cv_1se', 'validation'], l1_ratio = [1, 0.4] }";
    for (preparation, scaled, intercept) in
        [("", true, true), ("scale = 'none'", false, true), ("intercept = false", true, false)]
    {
        let study =
            study(&format!("replications = 40\n{preparation}"), &format!("{DESIGN}n = [5, 33]"), estimators);
        for cell in study.cells() {
            let (replay, n) = (study.replay(cell, 19).unwrap(), cell.n as f64);
            for (a, fit) in replay.fits.iter().enumerate() {
                let (penalty, ratio) = (score(&replay, a, Quantity::Penalty), [1.0, 0.4][a % 2]);
                for (x, &slope) in replay.x.col_iter().zip(&fit.slopes) {
                    let mean = f64::from(intercept) * x.sum() / n;
                    let spread = if scaled {
                        (x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / n).sqrt()
                    } else {
                        1.0
                    };
                    let pull: f64 =
                        x.iter().zip(residuals(&replay, a)).map(|(x, e)| x * e / n / spread).sum();
                    let pull = pull - penalty * (1.0 - ratio) * slope * spread;
                    let slack = if slope == 0.0 {
                        (pull.abs() - penalty * ratio).max(0.0)
                    } else {
                        pull - penalty * ratio * slope.signum()
                    };
                    assert!(slack.abs() < 1e-9, "{preparation} {a} {cell:?}: {slack}");
                }
                let count = |is_real: bool| {
                    fit.slopes
                        .iter()
                        .zip(&replay.beta)
                        .filter(|&(&b, &beta)| b != 0.0 && (beta != 0.0) == is_real)
                        .count() as f64
                };
                assert_eq!(
                    [Quantity::TruePositives, Quantity::FalsePositives].map(|it| score(&replay, a, it)),
                    [true, false].map(count)
                );
                assert_r2_is_that_of_the_residuals(&replay, a, intercept);
            }
        }
    }
}

#[test]
fn the_best_subset_has_the_least_rss_of_all() {
    let study = study(
        "replications = 40",
        &format!("{DESIGN}n = 14"),
        "{ method = 'best_subset', size = [1, 2, 3, 4, 5, 6, 'bic', 'cv'] }",
    );
    for (cell, replication) in study.cells().iter().cycle().zip(0..8) {
        let replay = study.replay(cell, replication).unwrap();
        // The held-out error and the R² of the best subset of a size, fitted without one fold.
        let best = |size: u32, fold: usize| {
            let (held, kept): (Vec<usize>, Vec<usize>) = (0..14).partition(|i| i % 10 == fold);
            let fits = (1..64u32).filter(|members| members.count_ones() == size).map(|members| {
                let columns: Vec<usize> = (0..6).filter(|j| members >> j & 1 == 1).collect();
                let x = Mat::from_fn(kept.len(), columns.len(), |i, j| replay.x[(kept[i], columns[j])]);
                let y: Vec<f64> = kept.iter().map(|&i| replay.y[i]).collect();
                let fit = Regression::new(x.as_ref(), &y).fit(&Estimator::Ols).unwrap();
                let predicted = |i: usize| {
                    fit.intercept()
                        + columns.iter().zip(fit.slopes()).map(|(&j, b)| replay.x[(i, j)] * b).sum::<f64>()
                };
                (held.iter().map(|&i| (replay.y[i] - predicted(i)).powi(2)).sum::<f64>(), fit.r2().unwrap())
            });
            fits.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
        };
        let least = |criterion: &dyn Fn(u32) -> f64| {
            (1..=6).map(|size| (size, criterion(size))).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
        };
        for a in 0..6 {
            assert_close(&[score(&replay, a, Quantity::R2)], &[best(a as u32 + 1, 10).1], 1e-10, cell);
            assert_r2_is_that_of_the_residuals(&replay, a, true);
        }
        let by_bic = least(&|size| 14.0 * (1.0 - best(size, 10).1).ln() + 14f64.ln() * f64::from(size));
        let by_folds = least(&|size| (0..10).map(|fold| best(size, fold).0).sum());
        assert_eq!([6, 7].map(|a| score(&replay, a, Quantity::Size)), [by_bic, by_folds].map(f64::from));
    }
}

#[test]
fn a_filter_on_a_robust_base_is_that_filter_on_the_pseudo_response() {
    let estimators = "{ method = 'ols', loss = ['huber', 'mm'] }, { method = 'ridge', k = ['hkb', 'loo'], loss = ['huber', 'mm'] }";
    for intercept in [true, false] {
        let study = study(
            &format!("replications = 9\nintercept = {intercept}"),
            &format!("{DESIGN}n = 60\noutliers.y = 0.1"),
            estimators,
        );
        for cell in study.cells() {
            let replay = study.replay(cell, 2).unwrap();
            for (loss, positions) in [(Loss::Huber, [0, 2, 3]), (Loss::Mm, [1, 4, 5])] {
                let mut problem = Problem::new(replay.x.as_ref(), &replay.y);
                problem.intercept = intercept;
                let pseudo = Robust::default().fit(loss, &problem).unwrap().pseudo_response.clone();
                let data = Regression::new(replay.x.as_ref(), &pseudo).intercept(intercept);
                let filters = [
                    Estimator::Ols,
                    Estimator::Ridge(RidgeRule::Hkb.into()),
                    Estimator::Ridge(RidgeRule::Loo.into()),
                ];
                for (a, filter) in positions.into_iter().zip(filters) {
                    let (ours, fit) = (&replay.fits[a], data.fit(&filter).unwrap());
                    assert_close(
                        &[&ours.slopes[..], &[ours.intercept]].concat(),
                        &[fit.slopes(), &[fit.intercept()]].concat(),
                        1e-4,
                        (a, cell),
                    );
                    assert_r2_is_that_of_the_residuals(&replay, a, intercept);
                }
            }
        }
    }
}

#[test]
fn a_large_validation_set_is_as_good_as_the_oracle_and_a_small_one_is_not() {
    let design = "n = 20\np = 4\ncorrelation = 0.8\nvalidation_rows = [5, 20000]";
    let estimators = "{ method = 'ridge', k = ['oracle_prediction', 'validation'] }, { method = 'pcr', components = ['oracle_prediction', 'validation'] },
        { method = 'lasso', penalty = ['validation', 0.03, 0.1, 0.3] }";
    let cells = run("replications = 96", design, estimators).cells;
    let error = |cell: usize, a| mean(&cells[cell], a, "prediction_mse").value;
    for oracle in [0, 2] {
        assert_eq!(error(0, oracle), error(1, oracle));
        assert!(
            error(1, oracle + 1) < 1.002 * error(1, oracle) && error(0, oracle + 1) > 1.03 * error(0, oracle)
        );
    }
    assert!((5..8).all(|fixed| error(1, 4) < error(1, fixed)));
}

#[test]
fn fixed_predictors_are_validated_with_new_errors() {
    let design = "n = 30\np = 1\ncorrelation = 0\nbeta = 'zero'\npredictors = 'fixed'";
    let estimators =
        "{ method = 'pcr', components = 'validation' }, { method = 'best_subset', size = 'validation' }";
    let cell =
        run("replications = 8000\nmeasures = ['true_positives', 'false_positives']", design, estimators)
            .cells
            .remove(0);
    // The slope is kept if (z′ − z)² < z′² for two standard normals, which has the chance atan(2)/π.
    assert_agrees(mean(&cell, 0, "false_positives"), 2f64.atan() / std::f64::consts::PI, 0.0, "PCR");
    assert_eq!(mean(&cell, 0, "false_positives"), mean(&cell, 1, "false_positives"));
}
