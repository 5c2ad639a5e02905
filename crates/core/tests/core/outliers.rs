//! Bad rows are named with their cell, and honest rows are left alone.

use collinear_core::Variable::{Predictor, Response, Weight};
use collinear_core::faer::Mat;
use collinear_core::{Error, Estimator, Fault, Outlier, OutlierSearch, Regression, Variable};

use crate::{normals, pick_rows, sample};

fn search(x: &Mat<f64>, y: &[f64]) -> Vec<Outlier> {
    OutlierSearch::new(x.as_ref()).response(y).run().unwrap()
}

fn named(x: &Mat<f64>, y: &[f64]) -> Vec<(usize, Variable, Fault)> {
    search(x, y).iter().map(|it| (it.row, it.variable, it.fault)).collect()
}

/// Small, middling, wide, and large enough to be sampled.
const SHAPES: [(usize, usize); 5] = [(14, 3), (506, 13), (40, 200), (30_000, 12), (4000, 90)];

#[test]
fn few_clean_tables_name_a_row() {
    for (n, p, own) in [(10, 2, 0.3), (13, 4, 0.1), (30, 25, 0.3), (100, 5, 10.0), (25, 80, 0.3)] {
        let alarms = (0..200).map(|seed| sample(seed, n, p, own)).filter(|(x, y)| !search(x, y).is_empty());
        assert!(alarms.count() <= 10, "{n} × {p}");
    }
}

#[test]
fn one_mistyped_cell_is_named_at_every_shape_size_and_layout() {
    for (n, p) in SHAPES {
        for value in [120.0, 1e15, -1e300] {
            let (mut x, y) = sample(1, n, p, 0.3);
            x[(n - 2, 1)] = value;
            let (found, transposed) = (search(&x, &y), x.transpose().to_owned());
            assert_eq!(named(&x, &y), [(n - 2, Predictor(1), Fault::FarValue)], "{n} × {p}");
            assert_eq!(found[0].value, value);
            assert_eq!(OutlierSearch::new(transposed.transpose()).response(&y).run().unwrap(), found);
            assert_eq!(OutlierSearch::new(x.as_ref()).run().unwrap().len(), 1);
        }
    }
}

#[test]
fn codes_are_found_together_however_many() {
    for (n, p) in SHAPES {
        for every in [3, 10] {
            let (mut x, y) = sample(2, n, p, 0.3);
            (0..n).step_by(every).for_each(|row| x[(row, 2)] = -999.0);
            let expected: Vec<_> =
                (0..n).step_by(every).map(|row| (row, Predictor(2), Fault::MissingCode)).collect();
            assert!(named(&x, &y) == expected, "{n} × {p}, one in {every}");
        }
    }
}

#[test]
fn a_negative_code_among_positive_values_need_not_be_far() {
    let (mut x, y) = sample(3, 80, 2, 1.0);
    x.col_as_slice_mut(1).iter_mut().for_each(|value| *value = 20_000.0 * value.abs());
    x[(4, 1)] = -999.0;
    assert_eq!(named(&x, &y), [(4, Predictor(1), Fault::MissingCode)]);
}

#[test]
fn slips_that_are_ordinary_in_their_column_break_the_pattern_together() {
    for (n, p) in [(30, 4), (506, 13), (60, 300), (30_000, 12)] {
        let (mut x, y) = sample(4, n, p, 0.02);
        let (rows, truth) = ([5, 17, 23], x.clone());
        rows.iter().for_each(|&row| x[(row, 1)] -= 2f64.copysign(truth[(row, 1)] - 1.0));
        assert_eq!(named(&x, &y), rows.map(|row| (row, Predictor(1), Fault::BreaksPattern)), "{n} × {p}");
        assert!(search(&x, &y).iter().all(|it| (it.expected - truth[(it.row, 1)]).abs() < 0.1));
    }
}

#[test]
fn a_wrong_response_is_judged_against_the_fit_without_it() {
    for (n, p) in [(60, 4), (30_000, 12)] {
        let (x, mut y) = sample(5, n, p, 2.0);
        y[7] -= 8f64.copysign(y[7]);
        assert_eq!(named(&x, &y), [(7, Response, Fault::LargeResidual)]);
        let (others_x, others_y) = pick_rows(&x, &y, &(0..n).filter(|&row| row != 7).collect::<Vec<_>>());
        let fit = Regression::new(others_x.as_ref(), &others_y).fit(&Estimator::Ols).unwrap();
        let tolerance = if n < 100 { 1e-7 } else { 0.2 };
        assert!((search(&x, &y)[0].expected - fit.predict(x.subrows(7, 1)).unwrap()[0]).abs() < tolerance);
    }
}

/// Smooth spectra of three constituents, and the amount of the first.
fn spectra(seed: u64, samples: usize, scans: usize) -> (Mat<f64>, Vec<f64>) {
    let mut normal = normals(seed);
    let amounts = Mat::from_fn(samples, 3, |_, _| normal());
    let y: Vec<f64> = (0..samples).map(|i| amounts[(i, 0)] + 0.05 * normal()).collect();
    let peak = |k: usize, j: usize| (-(j as f64 / 25.0 - 2.0 * k as f64).powi(2)).exp();
    let clean = |i: usize, j: usize| (0..3).map(|k| amounts[(i, k)] * peak(k, j)).sum::<f64>();
    let x = Mat::from_fn(samples * scans, 120, |i, j| clean(i / scans, j) + 0.01 * normal());
    (x, (0..samples * scans).map(|i| y[i / scans]).collect())
}

#[test]
fn a_wrong_response_is_named_in_wide_data_with_all_its_replicates() {
    for scans in [1, 3] {
        let (x, mut y) = spectra(6, 30, scans);
        assert_eq!(named(&x, &y), []);
        let rows = 4 * scans..5 * scans;
        rows.clone().for_each(|row| y[row] -= 1.5f64.copysign(y[row]));
        assert_eq!(named(&x, &y), rows.map(|row| (row, Response, Fault::LargeResidual)).collect::<Vec<_>>());
    }
}

#[test]
fn replicates_are_not_taken_for_more_evidence() {
    let has_alarm = |&seed: &u64| {
        let (x, y) = sample(seed, 8, 3, 0.3);
        let (x, y) = pick_rows(&x, &y, &(0..24).map(|row| row % 8).collect::<Vec<_>>());
        !search(&x, &y).is_empty()
    };
    assert!((0..200).filter(has_alarm).count() <= 10);
}

#[test]
fn rare_levels_doses_and_powers_are_not_outliers() {
    for n in [200, 60_000] {
        let (base, mut y) = sample(7, n, 2, 0.5);
        let x = Mat::from_fn(n, 6, |i, j| match j {
            2 => f64::from(i == 3),
            3 => f64::from((10..13).contains(&i)),
            4 => [0.0, 1.0, 10.0, 100.0, 1000.0][i % 5],
            5 => base[(i, 0)].powi(7),
            _ => base[(i, j)],
        });
        (10..13).for_each(|row| y[row] += 100.0);
        assert_eq!(OutlierSearch::new(x.as_ref()).response(&y).derived(&[5]).run().unwrap(), []);
    }
}

#[test]
fn weights_excuse_a_noisy_row_hide_an_absent_one_and_may_be_mistyped() {
    let (mut x, mut y) = sample(8, 90, 3, 0.5);
    (y[5], x[(6, 0)]) = (y[5] + 30.0, 1e6);
    let mut weights: Vec<f64> = (0..90).map(|row| 1.0 + 0.1 * f64::from(row % 4)).collect();
    let run = |weights: &[f64]| {
        let found = OutlierSearch::new(x.as_ref()).response(&y).weights(weights).run().unwrap();
        found.iter().map(|it| (it.row, it.variable)).collect::<Vec<_>>()
    };
    assert_eq!(run(&weights), [(5, Response), (6, Predictor(0))]);
    (weights[5], weights[6], weights[40]) = (1e-4, 0.0, 1200.0);
    assert_eq!(run(&weights), [(40, Weight)]);
}

#[test]
fn degenerate_tables_name_nothing_and_bad_ones_are_refused() {
    for (n, p) in [(0, 2), (1, 1), (3, 5), (5, 0), (6, 1), (40, 3), (300_000, 1)] {
        assert_eq!(search(&Mat::full(n, p, 2.5), &vec![1.0; n]), []);
        let line: Vec<f64> = (0..n).map(|i| 0.1 * i as f64).collect();
        assert_eq!(search(&Mat::from_fn(n, p, |i, j| (i * (j + 1)) as f64 / 3.0), &line), []);
    }
    let (mut x, y) = sample(9, 30_000, 12, 0.3);
    assert!(matches!(OutlierSearch::new(x.as_ref()).response(&y[1..]).run(), Err(Error::Shape { .. })));
    x[(20_001, 4)] = f64::NAN;
    let refusal = OutlierSearch::new(x.as_ref()).run();
    assert!(matches!(refusal, Err(Error::NonFinitePredictor { row: 20_001, column: 4, .. })));
}

#[test]
fn a_cluster_that_pulls_the_fit_up_to_itself_is_named() {
    let mut found = 0;
    for seed in 0..40 {
        let (mut x, mut y) = sample(seed, 40, 3, 1.0);
        let mut normal = normals(seed + 100);
        // Six rows lie 3 SDs out along the predictors' shared factor, and 16σ below the plane.
        for row in 0..6 {
            (0..3).for_each(|j| x[(row, j)] = j as f64 + 4.0 + 0.2 * normal());
            y[row] = 1.0 + 2.0 * x[(row, 0)] - x[(row, 2)] - 8.0 + 0.2 * normal();
        }
        found += usize::from(search(&x, &y).iter().map(|it| it.row).eq(0..6));
    }
    assert!(found >= 34, "{found} of 40");
}

#[test]
fn a_cluster_on_one_side_is_not_excused_by_a_spread_that_grows_towards_it() {
    let mut found = 0;
    for seed in 0..40 {
        let mut normal = normals(seed);
        let x = Mat::from_fn(
            50,
            1,
            |row, _| if row < 5 { 5.0 + 0.01 * row as f64 } else { row as f64 / 15.0 - 1.8 },
        );
        let error =
            |row: usize| if row < 5 { -11.0 + 0.2 * normal() } else { (1.0 + 0.4 * x[(row, 0)]) * normal() };
        let y: Vec<f64> = (0..50).map(error).collect();
        found += usize::from(search(&x, &y).iter().map(|it| it.row).take(5).eq(0..5));
    }
    assert!(found >= 30, "{found} of 40");
}
