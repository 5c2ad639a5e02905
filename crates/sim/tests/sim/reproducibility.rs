//! The same study gives the same bits, however it is run.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use collinear_sim::{Error, Progress, Run, Shard};

use crate::*;

const TOP: &str = r#"replications = 1003
    measures = ["r2", "coef_mse", "median_coef_mse", "bias2", "efficiency", "beats_ols", "k"]"#;
const DESIGN: &str = r#"
    n = [6, 20]
    p = 4
    correlation = 0.9
    errors = ["normal", { t = 5 }]
    predictors = ["random", "fixed"]"#;
const ESTIMATORS: &str = r#"{ method = "ols" }, { method = "ridge", k = "gcv" }"#;

fn finished(study: &Study, index: u64, count: u64) -> Result<(String, Run), Error> {
    let mut run = Run::new(study.clone(), Shard::new(index, count)?);
    run.finish()?;
    Ok((format!("part{index}"), Run::from_json(run.to_json())?))
}

#[test]
fn threads_change_nothing() {
    let study = study(TOP, DESIGN, ESTIMATORS);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| study.run())
    };
    assert_eq!(on(1).unwrap(), on(5).unwrap());
    assert_ne!(study.run().unwrap().cells, study.with_seed(2).run().unwrap().cells);
}

#[test]
fn shards_in_any_order_merge_to_the_whole() {
    for top in [TOP, "precision = 0.1"] {
        let study = study(top, DESIGN, ESTIMATORS);
        for count in [1, 3, 40] {
            let merged = Run::merge((1..=count).rev().map(|index| finished(&study, index, count)));
            let merged = merged.unwrap();
            assert_eq!(merged.results().unwrap(), study.run().unwrap());
            assert!(merged.to_json() == finished(&study, 1, 1).unwrap().1.to_json());
        }
    }
}

#[test]
fn a_run_resumes_from_storage_at_any_point() {
    for top in [TOP, "precision = 0.1"] {
        resume_after_every_step(study(top, "n = [6, 20]\np = 4\ncorrelation = 0.9", ESTIMATORS));
    }
}

fn resume_after_every_step(study: Study) {
    let mut run = Run::new(study.clone(), Shard::WHOLE);
    while !run.is_finished() {
        assert!(matches!(run.results(), Err(Error::Incomplete)));
        let stored = Run::from_json(run.to_json()).unwrap();
        run = Run::new(study.clone(), Shard::WHOLE);
        run.resume(stored).unwrap();
        run.advance(Some(Duration::ZERO), &|_| {}).unwrap();
    }
    assert_eq!(run.results().unwrap(), study.run().unwrap());
    assert!(matches!(Run::new(study.with_seed(9), Shard::WHOLE).resume(run), Err(Error::OtherRun("seed"))));
}

#[test]
fn editing_the_grid_or_adding_estimators_changes_no_other_number() {
    let before = run(TOP, DESIGN, ESTIMATORS);
    let design = r#"
        predictors = ["fixed", "random"]
        errors = ["skewed", { t = 5.0 }, "normal"]
        sigma = [1, 2]
        structure = "equicorrelated"
        correlation = 0.9
        p = 4
        n = [20, 9, 6]"#;
    let more = r#", { method = "ridge", k = "loo" }, { method = "pls" }"#;
    let after = run(&TOP.replace("\"k\"", "\"k\", \"coverage\""), design, &(ESTIMATORS.to_owned() + more));
    for cell in &before.cells {
        let same = after.cells.iter().find(|other| other.cell == cell.cell).unwrap();
        assert!(cell.estimates.iter().all(|it| same.mean(it.estimator, it.measure) == it.mean));
    }
}

#[test]
fn a_replication_does_not_depend_on_how_many_there_are() {
    let study = study("replications = 1", "n = 9\np = 2\ncorrelation = 0.5", ESTIMATORS);
    let (results, longer) = (study.run().unwrap().cells.remove(0), study.with_replications(100_000).unwrap());
    assert_eq!(mean(&results, 0, "r2").value, longer.replay(&results.cell, 0).unwrap().fits[0].scores[0].1);
}

/// A change here changes every published study's numbers.
#[test]
fn the_first_draws_are_pinned() {
    let study = study("replications = 1", DESIGN, ESTIMATORS);
    let found = study.cells().iter().take(4).map(|cell| study.replay(cell, 17).unwrap().y[0]);
    let pinned = [1.20437184826198, -4.014518955474491, -0.08835371857846816, -2.2866492402424416];
    assert!(
        found.clone().zip(pinned).all(|(y, pinned): (f64, f64)| (y - pinned).abs() < 1e-11),
        "{:?}",
        found.collect::<Vec<_>>()
    );
}

#[test]
fn a_merge_names_the_shard_at_fault() {
    let study = study("replications = 2000", "n = 9\np = 2\ncorrelation = 0.5", ESTIMATORS);
    let other = study.clone().with_seed(2);
    let unstarted = Ok(("idle".into(), Run::new(study.clone(), Shard::new(2, 3).unwrap())));
    let cases = [
        (finished(&study, 3, 3), "shard 2/3 is missing"),
        (finished(&study, 1, 3), "shard 1/3 is given twice"),
        (finished(&other, 2, 3), "part2 has another seed than part1"),
        (finished(&study, 2, 4), "part2 has another number of shards than part1"),
        (unstarted, "shard 2/3 in idle is not finished"),
    ];
    for (second, expected) in cases {
        let message = Run::merge([finished(&study, 1, 3), second]).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn selection_robust_bases_and_several_matrices_split_like_the_rest() {
    let design = "n = 25\np = 4\ncorrelation = 0.9\nbeta = 'random'\noutliers.x = 0.1\npredictors = ['random', 'fixed']\nmatrices = 3";
    let estimators =
        "{ method = 'lasso' }, { method = 'elastic_net', l1_ratio = 'cv' }, { method = 'best_subset' },
        { method = 'ridge', k = 'validation', loss = ['huber', 'mm'] }";
    let study = study(&TOP.replace("1003", "70"), design, estimators);
    let merged = Run::merge((1..=4).map(|index| finished(&study, index, 4))).unwrap();
    assert!(merged.to_json() == finished(&study, 1, 1).unwrap().1.to_json());
    resume_after_every_step(study);
}

#[test]
fn a_cancelled_run_can_go_on_and_progress_adds_up() {
    let study = study(TOP, DESIGN, "{ method = 'lasso', penalty = 0.1 }");
    let (mut run, heard) = (Run::new(study.clone(), Shard::WHOLE), Mutex::new((0, 0.0)));
    let hear = |step: Progress| {
        let mut heard = heard.lock().unwrap();
        *heard = (heard.0 + step.replications, heard.1 + step.work);
    };
    let cancel = |step| {
        hear(step);
        ControlFlow::Break(())
    };
    assert!(matches!(run.advance(None, &cancel), Err(Error::Cancelled)) && !run.is_finished());
    run.advance(None, &hear).unwrap();
    let (replications, work) = *heard.lock().unwrap();
    assert_eq!(run.progress(), Some((replications, 8 * 1003)));
    assert!((work / run.work().unwrap().1 - 1.0).abs() < 1e-9);
    assert_eq!(run.results().unwrap(), study.run().unwrap());
}

#[test]
fn a_study_from_a_value_is_the_one_from_its_text() {
    let text = text(TOP, "correlation = 0.9\nerrors = [{ t = 5 }, 'normal']\nn = 20\np = 4", ESTIMATORS);
    let from = |table: &toml::Table| Study::from_value(table, |_| Err(String::new()));
    let mut table: toml::Table = text.parse().unwrap();
    assert_eq!(from(&table).unwrap(), Study::from_toml(&text).unwrap());
    table["design"].as_table_mut().unwrap().insert("sgima".into(), 2.into());
    let error = from(&table).unwrap_err();
    assert!(error.line.is_none() && error.message.contains("did you mean `sigma`"), "{error}");
}
