//! Stored runs: their checksum and size, and those of version 1.

use collinear_sim::{Error, Key, Quantity, Run, Shard};

use crate::*;

const STUDY: &str = include_str!("stored-v1/study.toml");
const RUN: &str = include_str!("stored-v1/run.json");

fn resumed(study: &str, stored: &str) -> Result<Run, Error> {
    let mut run = Run::new(Study::from_toml(study)?, Shard::WHOLE);
    run.resume(Run::from_json(stored)?).map(|()| run)
}

#[test]
fn a_run_of_version_1_ends_with_the_results_of_that_release() {
    let mut run = resumed(STUDY, RUN).unwrap();
    assert_eq!(run.progress(), Some((64, 384)));
    // Its rules also outlast being stored again.
    run = resumed(STUDY, &run.to_json()).unwrap();
    run.finish().unwrap();
    let (results, today) = (run.results().unwrap(), Study::from_toml(STUDY).unwrap().run().unwrap());
    let mut lines = include_str!("stored-v1/results.csv").lines().skip(1);
    for cell in &results.cells {
        for estimate in &cell.estimates {
            let fields: Vec<&str> = lines.next().unwrap().split(',').collect();
            assert_eq!([fields[4], fields[6]], [cell.cell.label(Key::Beta), estimate.measure.to_string()]);
            assert_eq!(fields[9], estimate.replications.to_string(), "{fields:?}");
            assert_eq!(estimate.note.is_none(), fields[15].is_empty(), "{fields:?}");
            let found = [estimate.mean.map(|mean| mean.value), estimate.mean.and_then(|mean| mean.mcse)];
            for (found, expected) in found.into_iter().zip(&fields[7..9]) {
                let close =
                    found.zip(expected.parse::<f64>().ok()).map(|(a, b)| (a - b).abs() <= 1e-6 * b.abs());
                assert!(close.unwrap_or(found.is_none() && expected.is_empty()), "{found:?} for {fields:?}");
            }
        }
    }
    assert!(lines.next().is_none());
    for changed in 0..8 {
        let [then, now] = [&results, &today].map(|it| mean(&it.cells[2], changed, "coef_mse").value);
        assert!((then / now - 1.0).abs() > 1e-4, "estimator {changed}");
    }
}

#[test]
fn old_rules_do_not_excuse_an_edited_study() {
    for (from, to) in [
        ("p / n", "p / n / 2"),
        ("{ method = \"ridge\" }", "{ name = 'ridge', method = 'ridge', k = 'gcv' }"),
    ] {
        assert!(matches!(resumed(&STUDY.replace(from, to), RUN), Err(Error::OtherRun("list of estimators"))));
    }
}

#[test]
fn sums_of_version_1_that_no_run_can_give_are_refused() {
    type Edit = fn(f64) -> f64;
    let edits: [(&str, Edit); 7] = [
        ("/tallies/0/moments/0/1", |sum| -sum),
        ("/tallies/0/moments/0/1", |sum| sum * 1.01),
        ("/tallies/0/moments/0/2", |squares| squares / 100.0),
        ("/tallies/0/moments/4/1", |sum| sum * 0.9),
        ("/tallies/0/errors/0/1/3", |sum| sum * 2.0),
        ("/tallies/0/errors/0/2/3", |_| 1e6),
        ("/tallies/0/histograms/0/range", |_| -1.0),
    ];
    for (place, edit) in edits {
        let mut json: serde_json::Value = serde_json::from_str(RUN).unwrap();
        let last = json.pointer_mut(place).unwrap().as_array_mut().unwrap().last_mut().unwrap();
        *last = edit(last.as_f64().unwrap()).into();
        assert!(matches!(Run::from_json(json.to_string()), Err(Error::Damaged(_))), "{place}");
    }
    for (from, to) in
        [("[64,", "[65,"), ("{\"n\":6}", "{\"n\":0}"), ("\"blocks_done\":", "\"blocks_done\":9")]
    {
        assert!(matches!(Run::from_json(RUN.replacen(from, to, 1)), Err(Error::Damaged(_))), "{to}");
    }
}

#[test]
fn any_changed_byte_is_noticed() {
    let mut run = Run::new(
        study("replications = 9", "n = 9\np = 2\ncorrelation = 0.5", "{ method = 'ols' }"),
        Shard::WHOLE,
    );
    run.finish().unwrap();
    let json = run.to_json().into_bytes();
    assert!(Run::from_json([&json[..], b"\r\n"].concat()).is_ok());
    for position in 0..json.len() {
        let mut changed = json.clone();
        changed[position] ^= 1;
        assert!(Run::from_json(changed).is_err() && Run::from_json(&json[..position]).is_err(), "{position}");
    }
    assert!(matches!(Run::from_json(r#"{"version": 3}"#), Err(Error::Version(3))));
}

#[test]
fn many_estimators_are_compared_with_the_first_and_the_best_in_little_space() {
    let ridges = |penalties: &[f64]| format!("{{ method = 'ridge', k = {penalties:?} }}");
    let penalties: Vec<f64> = (0..200).map(|i| f64::from(i) / 100.0).collect();
    let (top, design) = ("replications = 64", "n = 20\np = 3\ncorrelation = 0.9");
    let many = study(top, design, &ridges(&penalties));
    let shard = |index| {
        let mut run = Run::new(many.clone(), Shard::new(index, 2)?);
        run.finish()?;
        Ok((String::new(), Run::from_json(run.to_json())?))
    };
    let json = Run::merge::<Error>([1, 2].map(shard)).unwrap().to_json();
    // Version 1 took about 10 MB for this.
    assert!(json.len() < 150_000, "{}", json.len());
    let results = Run::from_json(json).unwrap().results().unwrap();
    assert_eq!(results, many.run().unwrap());

    let cell = &results.cells[0];
    let best = (0..200)
        .min_by(|&a, &b| mean(cell, a, "coef_mse").value.total_cmp(&mean(cell, b, "coef_mse").value))
        .unwrap();
    let few = run(top, design, &ridges(&[0.0, penalties[best], 1.99])).cells.remove(0);
    assert_eq!(cell.difference(199, best, Quantity::CoefMse), few.difference(2, 1, Quantity::CoefMse));
    assert_eq!(cell.difference(199, 0, Quantity::R2), few.difference(2, 0, Quantity::R2));
    assert_eq!(
        cell.estimate(199, measure("coef_mse")).unwrap().standing,
        few.estimate(2, measure("coef_mse")).unwrap().standing
    );
}
