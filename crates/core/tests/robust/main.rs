//! Robust fits against their estimating equations, R's values and planted outliers.

use collinear_core::faer::Mat;
use collinear_core::faer::linalg::solvers::SolveLstsq;
use collinear_core::robust::{Estimate, Failure, Loss, Problem, Robust};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const LOSSES: [Loss; 2] = [Loss::Huber, Loss::Mm];

/// y = 1 + Σx + noise, on predictors with a shared factor and `own` times their own noise.
fn sample(seed: u64, n: usize, p: usize, own: f64) -> (Mat<f64>, Vec<f64>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut normal = move || rng.sample::<f64, _>(StandardNormal);
    let shared: Vec<f64> = (0..n).map(|_| normal()).collect();
    let x = Mat::from_fn(n, p, |i, _| shared[i] + own * normal());
    let y = (0..n).map(|i| 1.0 + x.row(i).sum() + normal()).collect();
    (x, y)
}

fn fit(loss: Loss, problem: &Problem<'_>) -> Estimate {
    let estimate = Robust::default().fit(loss, problem).unwrap().clone();
    assert!(estimate.converged, "{loss:?}");
    estimate
}

fn residuals(x: &Mat<f64>, y: &[f64], intercept: f64, slopes: &[f64]) -> Vec<f64> {
    (0..y.len())
        .map(|i| y[i] - intercept - x.row(i).iter().zip(slopes).map(|(x, b)| x * b).sum::<f64>())
        .collect()
}

fn least_squares(x: &Mat<f64>, y: &[f64], weights: &[f64]) -> (f64, Vec<f64>) {
    let design = Mat::from_fn(y.len(), x.ncols() + 1, |i, j| {
        weights[i].sqrt() * if j == 0 { 1.0 } else { x[(i, j - 1)] }
    });
    let b = design.col_piv_qr().solve_lstsq(Mat::from_fn(y.len(), 1, |i, _| weights[i].sqrt() * y[i]));
    (b[(0, 0)], b.col_as_slice(0)[1..].to_vec())
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let size = expected.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
    let close =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance * size);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn hald() -> (Mat<f64>, Vec<f64>) {
    let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = include_str!("../../../../data/hald.csv").lines().skip(1).map(cells).collect();
    (Mat::from_fn(13, 4, |i, j| rows[i][j]), rows.iter().map(|row| row[4]).collect())
}

#[test]
fn huber_on_hald_cement_is_mass_rlm() {
    let (x, y) = hald();
    let found = fit(Loss::Huber, &Problem::new(x.as_ref(), &y));
    assert_close(&[found.intercept], &[56.37528], 1e-6);
    assert_close(&found.slopes, &[1.610236, 0.5674926, 0.1809797, -0.08248054], 1e-6);
    assert_close(&[found.scale], &[2.100198543], 1e-8);
}

#[test]
fn mm_on_hald_cement_is_robustbase_lmrob() {
    let (x, y) = hald();
    let found = fit(Loss::Mm, &Problem::new(x.as_ref(), &y));
    assert_close(&[found.intercept, found.scale], &[58.5979854886, 2.679318235], 1e-7);
    assert_close(&found.slopes, &[1.5885609786, 0.5472406532, 0.1494495102, -0.1051780708], 1e-7);
}

#[test]
fn the_weights_follow_from_the_residuals_and_give_back_the_fit() {
    for (seed, (n, p, own)) in
        (0..).zip([(20, 3, 1.0), (100, 8, 0.01), (200, 40, 0.3), (60, 4, 1e-6), (2500, 3, 1.0)])
    {
        let (x, mut y) = sample(seed, n, p, own);
        y.iter_mut().step_by(9).for_each(|y| *y += 15.0);
        let prior: Vec<f64> = (0..n).map(|i| [1.0, 2.0, 0.5, 3.0][i % 4]).collect();
        for loss in LOSSES {
            let mut problem = Problem::new(x.as_ref(), &y);
            problem.weights = Some(&prior);
            let found = fit(loss, &problem);
            let e = residuals(&x, &y, found.intercept, &found.slopes);
            let weight = |i: usize| match (loss, (e[i] * prior[i].sqrt() / found.scale).abs()) {
                (Loss::Huber, u) => (1.345 / u).min(1.0),
                (_, u) => (1.0 - (u / 4.685061).powi(2)).max(0.0).powi(2),
            };
            assert_close(&found.weights, &(0..n).map(weight).collect::<Vec<_>>(), 1e-7);
            let whole: Vec<f64> = (0..n).map(|i| weight(i) * prior[i]).collect();
            assert_close(&least_squares(&x, &y, &whole).1, &found.slopes, 1e-7);

            let (intercept, slopes) = least_squares(&x, &found.pseudo_response, &prior);
            assert_close(&slopes, &found.slopes, 1e-7);
            let tamed = residuals(&x, &found.pseudo_response, intercept, &slopes);
            let variance = (0..n).map(|i| prior[i] * tamed[i].powi(2)).sum::<f64>() / (n - p - 1) as f64;
            assert_close(&[variance], &[found.variance], 1e-7);

            let solve = |weights: &[f64], written: &mut [f64]| {
                let (intercept, slopes) = least_squares(&x, &y, weights);
                written.copy_from_slice(&residuals(&x, &y, intercept, &slopes));
                Ok::<_, Failure>((intercept, slopes))
            };
            assert_close(
                &Robust::default().fit_with(loss, &problem, solve).unwrap().weights,
                &found.weights,
                1e-7,
            );
        }
    }
}

#[test]
fn on_normal_errors_the_variance_is_that_of_95_percent_efficiency() {
    let (x, y) = sample(1, 40_000, 2, 1.0);
    for loss in LOSSES {
        let found = fit(loss, &Problem::new(x.as_ref(), &y));
        assert_close(&[found.scale, found.variance], &[1.0, 1.0 / 0.95], 0.02);
    }
}

#[test]
fn mm_rejects_wild_predictors_in_a_third_of_the_rows() {
    for (n, size) in [(90, 30.0), (90, 1e15), (3000, 30.0)] {
        let (mut x, mut y) = sample(2, n, 3, 1.0);
        (0..n).for_each(|i| y[i] += 9.0 * x[(i, 0)]);
        (0..n).step_by(3).for_each(|i| x[(i, 0)] += size);
        let found = fit(Loss::Mm, &Problem::new(x.as_ref(), &y));
        assert_close(&found.slopes, &[10.0, 1.0, 1.0], 0.04);
        assert!((0..n).all(|i| (found.weights[i] == 0.0) == (i % 3 == 0)));
    }
}

#[test]
fn row_order_units_and_rows_of_no_weight_change_nothing() {
    let (x, mut y) = sample(3, 50, 6, 0.3);
    y.iter_mut().step_by(4).for_each(|y| *y -= 8.0);
    let other_x = Mat::from_fn(51, 6, |i, j| if i == 50 { 1e9 } else { 1e100 * x[(49 - i, j)] });
    let other_y: Vec<f64> = y.iter().rev().map(|y| 1e-50 * (y + 1e3)).chain([7.0]).collect();
    let weights: Vec<f64> = (0..51).map(|i| 5.0 * f64::from(i < 50)).collect();
    for loss in LOSSES {
        let mut other = Problem::new(other_x.as_ref(), &other_y);
        other.weights = Some(&weights);
        let slopes: Vec<f64> = fit(loss, &other).slopes.iter().map(|b| b * 1e150).collect();
        assert_close(&slopes, &fit(loss, &Problem::new(x.as_ref(), &y)).slopes, 1e-8);
    }
}

#[test]
fn rare_categories_and_dependent_columns_are_fitted() {
    for n in [80, 6000] {
        let (numbers, mut y) = sample(4, n, 1, 1.0);
        // Ten levels of three rows each, then a copy of the number and a constant.
        let x = Mat::from_fn(n, 13, |i, j| match j {
            0 | 11 => numbers[(i, 0)],
            12 => 4.0,
            _ => f64::from(i / 3 == j),
        });
        y[3..33].iter_mut().for_each(|y| *y += 50.0);
        y[40..50].iter_mut().for_each(|y| *y += 1e3);
        for loss in LOSSES {
            let found = fit(loss, &Problem::new(x.as_ref(), &y));
            assert_close(&found.slopes[1..11], &[50.0; 10], 0.06);
            assert!((found.slopes[0] - 1.0).abs() < 0.3 && found.slopes[11..] == [0.0; 2], "{found:?}");
        }
    }
}

#[test]
fn an_exact_fit_to_most_rows_has_no_scale() {
    let (x, _) = sample(5, 30, 2, 1.0);
    for (slope, loss) in [0.0, 0.3].into_iter().flat_map(|slope| LOSSES.map(|loss| (slope, loss))) {
        let y: Vec<f64> = (0..30).map(|i| 0.1 + slope * x[(i, 0)] + 5.0 * f64::from(i < 3)).collect();
        let found = fit(loss, &Problem::new(x.as_ref(), &y));
        assert_close(&[found.intercept, found.slopes[0], found.slopes[1]], &[0.1, slope, 0.0], 1e-10);
        assert_eq!((found.scale, found.variance), (0.0, 0.0));
        assert!((0..30).all(|i| found.weights[i] == f64::from(i >= 3)));
    }
}

#[test]
fn too_few_rows_are_refused() {
    let (x, y) = sample(6, 4, 3, 1.0);
    let failure = Robust::default().fit(Loss::Mm, &Problem::new(x.as_ref(), &y)).unwrap_err();
    assert_eq!(failure, Failure::TooFewRows { rows: 4, coefficients: 4 });
}

#[test]
fn a_response_that_is_mostly_one_value_is_fitted_by_exactly_that_value() {
    use collinear_core::{Method, Regression};
    for (seed, loss) in (0..12).zip(LOSSES.into_iter().cycle()) {
        let (rows, usual) = ([10, 40, 200][seed as usize % 3], if seed < 8 { 0.0 } else { 2.5 });
        let (x, y) = sample(seed, rows, 2, 1.0);
        let y: Vec<f64> = (0..rows).map(|row| if row % 10 == 3 { y[row].exp() } else { usual }).collect();
        let data = Regression::new(&x, &y).loss(loss);
        // One wild row in ten can tilt Huber's fit, if it is far out among the predictors.
        if loss == Loss::Mm || data.robustness().unwrap().unwrap().scale == 0.0 {
            for method in [Method::Ols, Method::Ridge] {
                let fit = data.fit(&method.estimator()).unwrap();
                assert_eq!((fit.intercept(), fit.slopes()), (usual, &[0.0; 2][..]), "{loss:?}, seed {seed}");
            }
        }
    }
}
