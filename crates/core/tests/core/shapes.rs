//! Rows that are not independent are recognised in any order, and independent ones are left alone.

use collinear_core::faer::Mat;
use collinear_core::{
    Clues, Label, LabelKind, Method, Period, Regression, Shape, Splits, Validation, Verdict,
};

use crate::{normals, pick_rows, sample};

/// Each sample `copies` times, with a little noise in its predictors, in a scattered order.
fn replicated(
    seed: u64,
    samples: usize,
    p: usize,
    copies: usize,
    round_to: f64,
) -> (Mat<f64>, Vec<f64>, Vec<usize>) {
    let ((x, _), mut normal) = (sample(seed, samples, p, 0.7), normals(seed + 99));
    let y: Vec<f64> = (0..samples).map(|_| (normal() / round_to).round()).collect();
    let owners: Vec<usize> = (0..samples * copies).map(|row| row * 7 % samples).collect();
    let (x, y) = pick_rows(&x, &y, &owners);
    (Mat::from_fn(y.len(), p, |i, j| x[(i, j)] + 0.03 * normal()), y, owners)
}

#[test]
fn default_folds_keep_replicates_together() {
    for (samples, p, copies, round_to) in
        [(20, 80, 3, 1e-9), (12, 3, 2, 1e-9), (60, 40, 3, 0.3), (4000, 5, 2, 1e-9), (3000, 8, 3, 0.05)]
    {
        let (x, y, owners) = replicated(1, samples, p, copies, round_to);
        let data = Regression::new(&x, &y);
        let Splits::Groups(groups) = data.splits_in_force().unwrap() else {
            panic!("missed at {samples} × {p}")
        };
        let parted = (samples..y.len()).filter(|&row| groups[row] != groups[row - samples]).count();
        assert!(
            owners[0] == owners[samples] && parted * 100 <= y.len(),
            "{parted} parted at {samples} × {p}"
        );
    }
    let (x, y, _) = replicated(2, 20, 80, 3, 1e-9);
    let comparison = Regression::new(&x, &y).comparison(Some(1)).unwrap();
    assert_eq!((comparison.verdict, comparison.validation), (Verdict::NothingPredicts, Validation::Grouped));
    let fooled = Regression::new(&x, &y).splits(Splits::Independent).comparison(Some(1)).unwrap();
    assert_ne!(fooled.verdict, Verdict::NothingPredicts);
}

#[test]
fn new_samples_are_not_unusual_for_lacking_twins() {
    let (x, y, _) = replicated(3, 20, 30, 3, 1e-9);
    let (data, new) = (Regression::new(&x, &y), sample(77, 100, 30, 0.7).0);
    let predictions =
        data.forecaster(&data.fit(&Method::Ridge.estimator()).unwrap()).unwrap().predict(&new, 0.95).unwrap();
    assert!(predictions.iter().flatten().filter(|prediction| prediction.unusual).count() <= 10);
}

#[test]
fn a_rounded_response_and_discrete_predictors_are_not_replicates() {
    let mut alarms = 0;
    for seed in 0..200 {
        let (n, p) = [(30, 1), (100, 2), (300, 6), (60, 90)][seed as usize % 4];
        let (x, y) = sample(seed, n, p, 0.5);
        let x = Mat::from_fn(n, p, |i, j| if seed % 3 == 0 { x[(i, j)].round() } else { x[(i, j)] });
        let y: Vec<f64> =
            y.iter().map(|y| (y * [0.5, 2.0, 10.0, 1.0, 4.0][seed as usize % 5]).round()).collect();
        alarms += usize::from(*Regression::new(&x, &y).splits_in_force().unwrap() != Splits::Independent);
    }
    assert!(alarms <= 4, "{alarms} of 200");
}

#[test]
fn a_skewed_index_that_is_computed_from_the_predictors_and_rounded_is_not_replicated() {
    for seed in 0..20 {
        let (x, _) = sample(seed, 250, 4, 0.4);
        let y: Vec<f64> =
            (0..250).map(|i| (10.0 * (1.5 * x[(i, 0)] + 0.3 * x[(i, 1)]).exp()).round() / 10.0).collect();
        assert_eq!(*Regression::new(&x, &y).splits_in_force().unwrap(), Splits::Independent, "seed {seed}");
    }
}

#[test]
fn series_and_panels_are_recognised_and_independent_rows_left_alone() {
    let mut left_alone = 0;
    for seed in 0..60 {
        let ((x, y), mut normal) = (sample(seed, 120, 3, 1.0), normals(seed + 500));
        let time = |row: usize| row * 49 % 120;
        let label = |codes: Vec<u32>| Label { codes, kind: LabelKind::Text, is_in_model: false };
        let period = |values: Vec<f64>| Period { values, is_date: false };
        let clues = Clues {
            labels: vec![label((0..120).map(|row| row % 12).collect())],
            periods: vec![
                period((0..120).map(|row| time(row) as f64).collect()),
                period((0..120).map(|row| f64::from(row / 12)).collect()),
            ],
        };
        let find = |extra: &dyn Fn(usize) -> f64| {
            let y: Vec<f64> = (0..120).map(|row| y[row] + extra(row)).collect();
            Regression::new(&x, &y).shape(&clues).unwrap()
        };
        let walk: Vec<f64> =
            (0..120).scan(0.0, |level, _| Some(std::mem::replace(level, 0.9 * *level + normal()))).collect();
        let effects: Vec<f64> = (0..12).map(|unit| f64::from(unit % 3) + 0.3 * normal()).collect();
        // Either can leave a trace of the other in so regular a table, and then both validate forward.
        assert!(matches!(find(&|row| walk[time(row)]).shape, Shape::Series { .. } | Shape::Panel { .. }));
        assert_eq!(find(&|row| effects[row % 12]).shape, Shape::Panel { label: 0, period: 1 });
        let plain = find(&|_| 0.0);
        left_alone += usize::from(plain.shape == Shape::Independent && !plain.has_uneven_spread);
    }
    assert!(left_alone >= 54, "{left_alone} of 60");
}

#[test]
fn a_mass_of_identical_rows_is_no_sample_and_hides_no_twins() {
    for (seed, off) in (0..12).zip([25, 60, 130, 190].into_iter().cycle()) {
        let (x, y) = sample(seed, 200, 2, 1.0);
        let x = Mat::from_fn(200, 2, |i, j| if i < off { 0.0 } else { x[(i, j)] });
        let y = [&vec![0.0; off], &y[off..]].concat();
        assert_eq!(*Regression::new(&x, &y).splits_in_force().unwrap(), Splits::Independent, "{off} rows");

        let (x, y) = pick_rows(&x, &y, &(0..200).chain(off..200).collect::<Vec<_>>());
        if let (..=130, data) = (off, Regression::new(&x, &y)) {
            let Splits::Groups(groups) = data.splits_in_force().unwrap() else { panic!("missed with {off}") };
            assert!(groups[0] != groups[1] && groups[off..200] == groups[200..]);
        }
    }
}

#[test]
fn large_groups_count_by_their_design_effect_and_a_quantity_left_out_is_no_group() {
    let (mut found, mut alarms) = ([0; 3], 0);
    for seed in 0..40 {
        let ((x, y), mut normal) = (sample(seed, 2400, 2, 1.0), normals(seed + 500));
        // The errors have an SD of 0.5, so these correlate them by 0.08, for a design effect of 4.
        let effects: Vec<f64> = (0..60).map(|_| 0.15 * normal()).collect();
        let is_grouped = |kind, extra: &dyn Fn(usize) -> f64| {
            let label = Label { codes: (0..2400).map(|row| row % 60).collect(), kind, is_in_model: false };
            let y: Vec<f64> = (0..2400).map(|row| y[row] + extra(row % 60)).collect();
            let clues = Clues { labels: vec![label], periods: Vec::new() };
            usize::from(Regression::new(&x, &y).shape(&clues).unwrap().shape == Shape::Clusters { label: 0 })
        };
        for (found, kind) in found.iter_mut().zip([LabelKind::Unit, LabelKind::Text, LabelKind::Number]) {
            *found += is_grouped(kind, &|group| effects[group]);
            alarms += is_grouped(kind, &|_| 0.0);
        }
        for size in [0.05, 0.1, 0.2, 1.0] {
            alarms += is_grouped(LabelKind::Number, &|value| size * (value as f64 / 8.0).sin());
        }
    }
    assert!(found.iter().all(|&count| count >= 36) && alarms <= 4, "{found:?} of 40, and {alarms} of 280");
}

#[test]
fn a_series_shows_in_the_order_of_its_rows_and_a_sorted_table_does_not() {
    let (mut found, mut alarms) = ([0; 2], [0; 6]);
    for seed in 0..50 {
        let ((x, y), mut normal) = (sample(seed, 150, 2, 1.0), normals(seed + 500));
        let trend = Mat::from_fn(150, 2, |i, j| if j == 0 { i as f64 / 50.0 } else { x[(i, j)] });
        let noise: Vec<f64> = (0..150).map(|_| normal()).collect();
        let walk: Vec<f64> =
            noise.iter().scan(0.0, |at, e| Some(std::mem::replace(at, 0.9 * *at + e))).collect();
        let species = Label {
            codes: (0..150).map(|row| row / 50).collect(),
            kind: LabelKind::Text,
            is_in_model: false,
        };
        let clues = Clues { labels: vec![species], periods: Vec::new() };
        let is_series = |x: &Mat<f64>, y: &dyn Fn(usize) -> f64| {
            let y: Vec<f64> = (0..150).map(y).collect();
            usize::from(Regression::new(x, &y).shape(&clues).unwrap().shape == Shape::Sequence)
        };
        found[0] += is_series(&x, &|row| y[row] + walk[row]);
        found[1] += is_series(&trend, &|row| walk[row]);
        let mut by_response: Vec<usize> = (0..150).collect();
        by_response.sort_by(|&a, &b| (y[a] + 3.0 * noise[a]).total_cmp(&(y[b] + 3.0 * noise[b])));
        let sorted = pick_rows(&x, &y, &by_response).0;
        alarms[0] += is_series(&x, &|row| y[row]);
        alarms[1] += is_series(&sorted, &|row| y[by_response[row]] + 3.0 * noise[by_response[row]]);
        alarms[2] += is_series(&trend, &|row| {
            trend[(row, 0)].powi(3) + 2.0 * 0.5f64.powi(seed as i32 % 25) * noise[row]
        });
        alarms[3] += is_series(&x, &|row| y[row] + [0.0, 3.0, 1.0][row / 50]);
        alarms[4] += is_series(&x, &|row| y[row] + if row < 30 { 5.0 } else { 0.0 });
        let doses = Mat::from_fn(150, 1, |row, _| (row % 15) as f64);
        alarms[5] += is_series(&doses, &|row| (doses[(row, 0)] - 7.0).powi(2) + noise[row]);
    }
    assert!(
        found[0] >= 48 && found[1] >= 45 && alarms.iter().all(|&count| count <= 3),
        "{found:?} {alarms:?}"
    );
}

#[test]
fn intervals_widen_where_the_spread_does() {
    let (x, _) = sample(3, 4000, 2, 1.0);
    let mut normal = normals(8);
    let y: Vec<f64> = (0..4000).map(|i| 3.0 * x[(i, 0)] + (0.5 * x[(i, 0)]).exp() * normal()).collect();
    let data = Regression::new(x.subrows(0, 1000), &y[..1000]);
    assert!(data.shape(&Clues::default()).unwrap().has_uneven_spread);
    for method in [Method::Ols, Method::Ridge] {
        let predictions =
            data.forecaster(&data.fit(&method.estimator()).unwrap()).unwrap().predict(&x, 0.95).unwrap();
        let top: Vec<usize> = (1000..4000).filter(|&i| x[(i, 0)] > 1.8).collect();
        let covered = top.iter().filter(|&&i| {
            predictions[i].unwrap().interval.is_some_and(|(low, high)| (low..high).contains(&y[i]))
        });
        assert!(covered.count() * 10 >= top.len() * 9);
    }
}

#[test]
fn instability_of_least_squares_is_its_standard_errors() {
    let mut ratio = 0.0;
    for seed in 0..20 {
        let (x, y) = sample(seed, 100, 4, 0.3);
        let data = Regression::new(&x, &y);
        let (slopes, spreads) = (data.inference().unwrap().slopes, data.standard_deviations().unwrap());
        let norm = |of: fn(&collinear_core::Coefficient) -> f64| {
            slopes.iter().flatten().zip(&spreads).map(|(it, sd)| (of(it) * sd).powi(2)).sum::<f64>().sqrt()
        };
        let instability = data.comparison(Some(2)).unwrap().score(Method::Ols).unwrap().instability.unwrap();
        ratio += instability / (norm(|it| it.std_error) / norm(|it| it.estimate)) / 20.0;
    }
    assert!((0.85..1.2).contains(&ratio), "{ratio}");
}

#[test]
fn an_erratic_method_is_not_tied_and_does_not_hide_a_strong_signal() {
    let mut predicting = 0;
    for seed in 0..25 {
        let (mut x, y) = sample(seed, 20, 14, 0.3);
        x[(0, 3)] += 30.0;
        let comparison = Regression::new(&x, &y).comparison(Some(1)).unwrap();
        predicting += usize::from(comparison.verdict != Verdict::NothingPredicts);
        for contender in comparison.contenders.iter().filter(|it| it.method != Method::Baseline) {
            let Ok(score) = &contender.score else { continue };
            assert!(!score.tied_with_best || score.excess <= 0.25 * score.rmse);
        }
    }
    // The predictors explain 85% of the response's variance.
    assert!(predicting >= 13, "{predicting} of 25");
}
