//! Weights against repeated rows, dropped rows and the normal equations.

use collinear_core::faer::Mat;
use collinear_core::faer::linalg::solvers::DenseSolveCore;
use collinear_core::{Components, Error, Estimator, LiuD, Regression, RidgeRule, Scaling, StandardErrors};

use crate::{SHRINKERS, assert_close, pick_rows, sample};

const FIXED: [Estimator; 6] = [
    Estimator::Ols,
    Estimator::Ridge(collinear_core::Penalty::Fixed(0.05)),
    Estimator::Pcr(Components::Count(2)),
    Estimator::Pls(Components::Count(2)),
    Estimator::Liu(LiuD::Fixed(0.4)),
    Estimator::KibriaLukman(collinear_core::Penalty::Fixed(0.01)),
];

#[test]
fn a_whole_number_weight_is_a_repeated_row_on_every_route() {
    for (n, p, intercept) in
        [(20, 4, true), (20, 4, false), (12, 40, true), (700, 140, true), (90, 400, true)]
    {
        let (x, y) = sample(2, n, p, 0.5);
        let weights: Vec<f64> = (0..n).map(|i| (i % 4) as f64).collect();
        let (repeated_x, repeated_y) =
            pick_rows(&x, &y, &(0..n).flat_map(|i| vec![i; i % 4]).collect::<Vec<_>>());
        for estimator in FIXED.iter().skip(usize::from(p > n)) {
            let weighted =
                Regression::new(&x, &y).weights(&weights).intercept(intercept).fit(estimator).unwrap();
            let repeated =
                Regression::new(&repeated_x, &repeated_y).intercept(intercept).fit(estimator).unwrap();
            assert_close(weighted.slopes(), repeated.slopes(), 1e-9);
            assert_close(
                &[weighted.intercept(), weighted.rss()],
                &[repeated.intercept(), repeated.rss()],
                1e-9,
            );
        }
    }
}

#[test]
fn a_common_factor_and_rows_of_no_weight_change_nothing() {
    for (n, p, scaling) in
        [(60, 4, Scaling::UnitLength), (60, 4, Scaling::CentreOnly), (24, 40, Scaling::UnitLength)]
    {
        let (mut x, y) = sample(3, n + 1, p, 0.5);
        x[(n, 0)] = f64::NAN;
        let weights: Vec<f64> = (0..n).map(|i| 0.3 + (i % 5) as f64).collect();
        let scaled: Vec<f64> = weights.iter().map(|weight| weight * 1234.5).chain([0.0]).collect();
        let plain = Regression::new(x.subrows(0, n), &y[..n]).weights(&weights).scaling(scaling);
        let other = Regression::new(&x, &y).weights(&scaled).scaling(scaling);
        for estimator in SHRINKERS.iter().chain(&[Estimator::Ridge(RidgeRule::Cv.into())]) {
            let (a, b) = (plain.fit(estimator).unwrap(), other.fit(estimator).unwrap());
            assert_close(a.slopes(), b.slopes(), 1e-6);
            assert_close(
                &other.leverage(&b).unwrap(),
                &[plain.leverage(&a).unwrap(), vec![0.0]].concat(),
                1e-6,
            );
            let interval = |data: &Regression, fit| {
                let prediction = data.forecaster(fit).unwrap().predict(x.subrows(0, 1), 0.9).unwrap()[0];
                <[f64; 2]>::from(prediction.unwrap().interval.unwrap())
            };
            assert_close(&interval(&plain, &a), &interval(&other, &b), 1e-5);
        }
    }
}

#[test]
fn weighted_errors_and_intervals_are_those_of_the_normal_equations() {
    let (n, (x, y)) = (40, sample(4, 40, 3, 1.0));
    let weights: Vec<f64> = (0..n).map(|i| 0.5 + (i % 7) as f64).collect();
    let (groups, times): (Vec<u32>, Vec<f64>) = (0..n).map(|i| (i as u32 % 8, ((i * 7) % 20) as f64)).unzip();
    let a = Mat::from_fn(n, 4, |i, j| weights[i].sqrt() * if j == 0 { 1.0 } else { x[(i, j - 1)] });
    let b = Mat::from_fn(n, 1, |i, _| weights[i].sqrt() * y[i]);
    let bread = (a.transpose() * &a).partial_piv_lu().inverse();
    let (e, hat) = (&b - &a * &bread * a.transpose() * &b, &a * &bread * a.transpose());
    let s2 = e.squared_norm_l2() / 36.0;
    // Each kind is defined by the covariance that it supposes for the errors.
    let wave = |j: usize, i: usize| (std::f64::consts::PI * j as f64 * (times[i] + 0.5) / 20.0).cos();
    let kinds: [(_, &dyn Fn(usize, usize) -> f64); 4] = [
        (StandardErrors::Classical, &|i, k| s2 * f64::from(i == k)),
        (StandardErrors::Hc3, &|i, k| f64::from(i == k) * (e[(i, 0)] / (1.0 - hat[(i, i)])).powi(2)),
        (StandardErrors::Cluster(groups.clone()), &|i, k| {
            f64::from(groups[i] == groups[k]) * e[(i, 0)] * e[(k, 0)] * 8.0 / 7.0 * 39.0 / 36.0
        }),
        (StandardErrors::Hac(times.clone()), &|i, k| {
            e[(i, 0)] * e[(k, 0)] * (1..=2).map(|j| wave(j, i) * wave(j, k)).sum::<f64>()
        }),
    ];
    let data = Regression::new(&x, &y).weights(&weights).assuming_even_spread();
    for (kind, supposed) in kinds {
        let mut covariance = &bread * a.transpose() * Mat::from_fn(n, n, supposed) * &a * &bread;
        let inference = data.inference_with(&kind, &[0..1, 1..3]).unwrap();
        let all: Vec<_> = inference.intercept.iter().chain(inference.slopes.iter().flatten()).collect();
        if let StandardErrors::Hac(_) = kind {
            // Some are raised for the estimator's shortfall, and the others must be as published.
            let raised: Vec<f64> = (0..4).map(|j| all[j].std_error / covariance[(j, j)].sqrt()).collect();
            assert_close(&[raised.iter().copied().fold(f64::MAX, f64::min)], &[1.0], 1e-10);
            assert!(raised.iter().all(|&factor| factor < 1.2), "{raised:?}");
            covariance = Mat::from_fn(4, 4, |j, k| raised[j] * covariance[(j, k)] * raised[k]);
        }
        let expected: Vec<f64> = (0..4).map(|j| covariance[(j, j)].sqrt()).collect();
        assert_close(&all.iter().map(|it| it.std_error).collect::<Vec<_>>(), &expected, 1e-10);
        let last = Mat::from_fn(2, 1, |j, _| all[j + 2].estimate);
        let wald = last.transpose() * covariance.submatrix(2, 2, 2, 2).partial_piv_lu().inverse() * &last;
        let tests: Vec<f64> = inference.term_tests.iter().map(|test| test.unwrap().statistic).collect();
        assert_close(&tests, &[all[1].t().unwrap().powi(2), wald[(0, 0)] / 2.0], 1e-10);
    }
    let forecaster = data.forecaster(&data.fit(&Estimator::Ols).unwrap()).unwrap();
    let (lower, upper) =
        forecaster.predict_weighted(&x, Some(&weights), 0.95).unwrap()[5].unwrap().interval.unwrap();
    let expected =
        collinear_core::t_critical(0.95, 36.0).unwrap() * (s2 * (1.0 + hat[(5, 5)]) / weights[5]).sqrt();
    assert_close(&[(upper - lower) / 2.0], &[expected], 1e-10);
}

#[test]
fn weights_keep_every_digit_of_an_ill_conditioned_fit() {
    // Fifth differences of a quartic vanish, so these weighted residuals are orthogonal to the model.
    let weights: Vec<f64> = (0..18).map(|i| [3.0, 7.0, 21.0][i % 3]).collect();
    let x = Mat::from_fn(18, 4, |i, j| (100.0 + i as f64).powi(j as i32 + 1));
    let residual = |i: usize| [1.0, -5.0, 10.0, -10.0, 5.0, -1.0][i % 6] * 21.0 / weights[i];
    let y: Vec<f64> = (0..18).map(|i| 1.0 + x.row(i).sum() + 1000.0 * residual(i)).collect();
    let fit = Regression::new(&x, &y).weights(&weights).fit(&Estimator::Ols).unwrap();
    assert_close(&[&[fit.intercept()], fit.slopes()].concat(), &[1.0; 5], 1e-12);
}

#[test]
fn a_bad_weight_and_a_bad_cell_are_named_by_the_callers_rows() {
    let (mut x, y) = sample(1, 6, 2, 1.0);
    let fit = |x: &Mat<f64>, weights: &[f64]| {
        Regression::new(x, &y).weights(weights).fit(&Estimator::Ols).unwrap_err()
    };
    assert_eq!(fit(&x, &[1.0, 1.0, -2.0, 1.0, 1.0, 1.0]), Error::Weight { row: 2, value: -2.0 });
    x[(4, 1)] = f64::INFINITY;
    assert_eq!(
        fit(&x, &[0.0, 1.0, 1.0, 1.0, 1.0, 1.0]),
        Error::NonFinitePredictor { row: 4, column: 1, value: f64::INFINITY }
    );
}
