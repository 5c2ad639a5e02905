//! Replications that are large enough to be taken one at a time.

use std::sync::Mutex;
use std::time::Duration;

use collinear_core::faer::Mat;
use collinear_core::{Estimator, Regression, RidgeRule};
use collinear_sim::{Progress, Run, Shard};

use crate::*;

/// Tall and wide, and each either well conditioned or not.
const DESIGNS: [&str; 4] = [
    "n = 250\np = 175\ncorrelation = 0.9",
    "n = 250\np = 175\ncorrelation = 0.999999",
    "n = 63\np = 520\ncorrelation = 0.5",
    "n = 63\np = 520\ncorrelation = 0.999999",
];

#[test]
fn leaving_one_out_agrees_with_a_single_fit() {
    for design in DESIGNS {
        let study = study(
            "replications = 9",
            &format!("{design}\npopulation_r2 = 0.9"),
            "{ method = 'ridge', k = [0.01, 'loo'] }",
        );
        let replay = study.replay(&study.cells()[0], 7).unwrap();
        let data = Regression::new(replay.x.as_ref(), &replay.y);
        for (ours, (k, tolerance)) in
            replay.fits.iter().zip([(0.01.into(), 1e-9), (RidgeRule::Loo.into(), 1e-5)])
        {
            assert_close(&ours.slopes, data.fit(&Estimator::Ridge(k)).unwrap().slopes(), tolerance, design);
        }
    }
}

#[test]
fn cross_validation_finds_the_k_that_refitting_each_fold_does() {
    for design in ["n = 133\np = 70\ncorrelation = 0.7", "n = 73\np = 110\ncorrelation = 0.7"] {
        let study = study(
            "replications = 9",
            &format!("{design}\npopulation_r2 = 0.9"),
            "{ method = 'ridge', k = 'cv' }",
        );
        let replay = study.replay(&study.cells()[0], 7).unwrap();
        let fold_error = |fold: usize, k: f64| -> f64 {
            let (held, kept): (Vec<usize>, Vec<usize>) = (0..replay.y.len()).partition(|i| i % 10 == fold);
            let pick =
                |rows: &[usize]| Mat::from_fn(rows.len(), replay.x.ncols(), |i, j| replay.x[(rows[i], j)]);
            let (x, y) = (pick(&kept), kept.iter().map(|&i| replay.y[i]).collect::<Vec<_>>());
            let fit = Regression::new(x.as_ref(), &y).fit(&Estimator::Ridge(k.into())).unwrap();
            let predicted = fit.predict(pick(&held).as_ref()).unwrap();
            held.iter().zip(predicted).map(|(&i, value)| (replay.y[i] - value).powi(2)).sum()
        };
        let k = score(&replay, 0, Quantity::K);
        let [below, at, above] =
            [k / 1.001, k, k * 1.001].map(|k| (0..10).map(|fold| fold_error(fold, k)).sum::<f64>());
        assert!(at < below && at < above, "{design}: {below}, {at}, {above} around {k}");
    }
}

#[test]
fn sharing_a_batch_among_threads_and_pausing_change_nothing() {
    let estimators =
        "{ method = 'ridge', k = 'loo' }, { method = 'pcr' }, { method = 'lasso', penalty = 0.5 }";
    let study = study("replications = 20", DESIGNS[2], estimators);
    let on = |threads, time| {
        let (mut run, pool) =
            (Run::new(study.clone(), Shard::WHOLE), rayon::ThreadPoolBuilder::new().num_threads(threads));
        pool.build().unwrap().install(|| {
            while !run.is_finished() {
                run.advance(time, &|_| {}).unwrap();
            }
        });
        run.to_json()
    };
    assert!(on(1, Some(Duration::ZERO)) == on(5, None));
}

#[test]
fn progress_moves_in_small_steps_within_one_batch() {
    for estimator in ["{ method = 'pcr' }", "{ method = 'lasso', penalty = 0.5 }", "{ method = 'ols' }"] {
        let (mut run, steps) = (
            Run::new(study("replications = 16", DESIGNS[0], estimator), Shard::WHOLE),
            Mutex::new(Vec::new()),
        );
        run.advance(None, &|step: Progress| steps.lock().unwrap().push(step.work)).unwrap();
        let (steps, (_, total)) = (steps.into_inner().unwrap(), run.work().unwrap());
        assert!(steps.iter().all(|step| (0.0..0.2 * total).contains(step)), "{estimator}: {steps:?}");
        assert!((steps.iter().sum::<f64>() / total - 1.0).abs() < 1e-9);
    }
}
