//! Ill-conditioned problems whose answers are known exactly.

use collinear_core::faer::Mat;
use collinear_core::{Components, Estimator, Regression, Scaling, Warning};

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
fn least_squares_on_many_columns_agrees_with_exact_cross_products() {
    for (own, offset, aliased) in
        [(0.3, 0.0, false), (0.05, 1e6, false), (1e-5, 0.0, false), (0.3, 1e9, true)]
    {
        let (mut x, y) = sample(2, 600, 200, own);
        x.col_iter_mut().for_each(|column| column.iter_mut().for_each(|value| *value += offset));
        if aliased {
            (0..600).for_each(|i| x[(i, 7)] = (x[(i, 1)] + x[(i, 2)]) / 3.0);
        }
        let data = Regression::new(x.as_ref(), &y);
        let (fit, exact) = (data.fit(&Estimator::Ols).unwrap(), data.inference().unwrap());
        let slopes: Vec<f64> = exact.slopes.iter().map(|slope| slope.map_or(0.0, |s| s.estimate)).collect();
        assert_close(fit.slopes(), &slopes, 1e-13);
        let adjusted_r2 = 1.0 - (1.0 - fit.r2().unwrap()) * 599.0 / fit.residual_df();
        assert_close(&[adjusted_r2], &[exact.adjusted_r2.unwrap()], 1e-13);
        assert_eq!(fit.left_out(7), aliased);
    }
}

#[test]
fn wide_loadings_stay_accurate_across_several_scales() {
    // Rows of Walsh matrices are orthogonal, so X has exactly these singular values and vectors.
    let walsh = |i: usize, j: usize| (-1f64).powi((i & j).count_ones() as i32);
    let d = [0, 1, 10, 11, 20, 21, 30, 31].map(|power| 0.5f64.powi(power));
    let x = Mat::from_fn(8, 32, |i, j| (0..8).map(|k| walsh(i, k) * d[k] * walsh(k + 5, j)).sum());
    let y: Vec<f64> = std::iter::repeat_with(normals(3)).take(8).collect();
    let data = Regression::new(x.as_ref(), &y).intercept(false).scaling(Scaling::CentreOnly);
    for count in 1..=8 {
        let along = |k: usize| (0..8).map(|i| walsh(i, k) * y[i]).sum::<f64>() / 8.0;
        let fitted: Vec<f64> = (0..8).map(|i| (0..count).map(|k| walsh(i, k) * along(k)).sum()).collect();
        let fit = data.fit(&Estimator::Pcr(Components::Count(count))).unwrap();
        assert_close(&fit.predict(x.as_ref()).unwrap(), &fitted, 1e-14 / d[count - 1]);
    }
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
