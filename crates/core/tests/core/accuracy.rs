//! Ill-conditioned problems whose answers are known exactly.

use collinear_core::faer::Mat;
use collinear_core::{Components, Estimator, Regression, Warning};

use crate::{assert_close, normals, sample};

#[test]
fn a_polynomial_with_huge_residuals_gets_every_digit() {
    // Ninth differences are orthogonal to polynomials of lower degree, so every coefficient is 1.
    let differences = [1.0, -9.0, 36.0, -84.0, 126.0, -126.0, 84.0, -36.0, 9.0, -1.0];
    let x = Mat::from_fn(30, 8, |i, j| (i as f64).powi(j as i32 + 1));
    let y: Vec<f64> = (0..30).map(|i| 1.0 + x.row(i).sum() + 1e6 * differences[i % 10]).collect();
    let fit = Regression::new(x.as_ref(), &y).fit(&Estimator::Ols).unwrap();
    assert_close(&[&[fit.intercept()], fit.slopes()].concat(), &[1.0; 9], 1e-13);
}

#[test]
fn a_million_rows_do_not_hide_a_nearly_equal_column() {
    let mut normal = normals(1);
    let first: Vec<f64> = (0..1_000_000).map(|_| (normal() * 1024.0).round() / 1024.0).collect();
    let x =
        Mat::from_fn(first.len(), 2, |i, j| first[i] + j as f64 * (normal() * 16.0).round() * 2f64.powi(-34));
    let y: Vec<f64> = (0..first.len()).map(|i| x[(i, 0)] + x[(i, 1)]).collect();
    let data = Regression::new(x.as_ref(), &y);
    assert_close(data.fit(&Estimator::Ols).unwrap().slopes(), &[1.0, 1.0], 1e-10);
    assert_close(data.fit(&Estimator::Pcr(Components::Count(2))).unwrap().slopes(), &[1.0, 1.0], 1e-5);
}

#[test]
fn dependence_that_is_exact_only_in_decimal_is_found_at_any_size() {
    for (seed, rows, offset) in [(1, 8, 0.0), (2, 50, 1e3), (3, 5000, 1e6), (4, 100_000, 50.0), (5, 40, 1e9)]
    {
        let mut normal = normals(seed);
        let cents: Vec<[f64; 3]> =
            (0..rows).map(|_| [0; 3].map(|_| (100.0 * (offset + normal())).round())).collect();
        let x: Vec<[f64; 4]> =
            cents.iter().map(|&[a, b, c]| [a / 100.0, c / 100.0, b / 100.0, (a - b) / 100.0]).collect();
        let y: Vec<f64> = (0..rows).map(|_| normal()).collect();
        let fit = Regression::from_rows(&x, &y).fit(&Estimator::Ols).unwrap();
        let [Warning::Aliased(dependency)] = fit.warnings() else { panic!("{:?}", fit.warnings()) };
        assert_eq!(dependency.equation(&["gross", "other", "tare", "net"]), "net = gross - tare");
    }
}

#[test]
fn ridge_loses_nothing_when_aliasing_follows_a_barely_independent_pair() {
    let mut normal = normals(6);
    let x: Vec<[f64; 3]> =
        (0..40).map(|_| [0; 3].map(|_| normal())).map(|[a, u, w]| [a, a + 5e-14 * u, u + 0.05 * w]).collect();
    let y: Vec<f64> = x.iter().map(|row| row[2] + row[0]).collect();
    let fit = Regression::from_rows(&x, &y).fit(&Estimator::Ridge(1e-9.into())).unwrap();
    assert_close(fit.slopes(), &[0.5, 0.5, 1.0], 1e-4);
}

#[test]
fn ill_conditioned_wide_data_is_interpolated_and_repeated_rows_add_no_rank() {
    let (mut x, mut y) = sample(7, 20, 60, 1e-8);
    (0..60).for_each(|j| x[(19, j)] = x[(0, j)]);
    y[19] = y[0];
    let data = Regression::new(x.as_ref(), &y);
    assert_eq!(data.rank().unwrap(), 18);
    assert_close(&data.fit(&Estimator::Ridge(0.0.into())).unwrap().predict(x.as_ref()).unwrap(), &y, 1e-6);
}
