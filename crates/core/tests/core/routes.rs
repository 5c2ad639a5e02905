//! Which route a fit takes, and that each gives the spectrum's answer.

use collinear_core::faer::Mat;
use collinear_core::{Components, Estimator, Method, Regression, Route, Scaling, Splits, Tuning};

use crate::{assert_close, normals, sample};

#[test]
fn quick_routes_are_taken_until_the_spectrum_is_at_hand_and_agree_with_it() {
    let cases = [
        (Estimator::Ols, Route::Gram, Route::CrossProducts),
        (Estimator::Ridge(0.1.into()), Route::Gram, Route::Spectrum),
        (Estimator::Pcr(Components::Count(5)), Route::LeadingComponents, Route::Spectrum),
        (Estimator::Pls(Components::Count(5)), Route::Krylov, Route::Spectrum),
    ];
    for (n, p) in [(500, 130), (130, 500)] {
        let (x, y) = sample(2, n, p, 0.7);
        let by_rows = x.transpose().to_owned();
        for (estimator, first, later) in cases.into_iter().skip(usize::from(p > n)) {
            let data = Regression::new(by_rows.transpose(), &y);
            let quick = data.fit(&estimator).unwrap();
            data.spectrum().unwrap();
            let full = data.fit(&estimator).unwrap();
            assert_eq!((quick.route(), full.route()), (first, later));
            assert_close(quick.slopes(), full.slopes(), 1e-10);
            assert_close(
                &[quick.rss(), quick.df(), quick.residual_df()],
                &[full.rss(), full.df(), full.residual_df()],
                1e-10,
            );
        }
    }
}

#[test]
fn a_quick_search_chooses_what_the_full_spectra_do() {
    let loo = Method::Ridge.estimator().with("k", "loo").unwrap();
    let searches = [Method::Ridge.estimator(), loo, Method::Pcr.estimator(), Method::Pls.estimator()];
    for (n, p, variant) in [(640, 200, 0), (640, 200, 1), (640, 200, 2), (240, 500, 0), (240, 500, 1)] {
        let (mut x, mut y) = sample(variant, n, p, 0.7);
        (0..n).for_each(|i| {
            (x[(i, 9)], x[(i, 4)], y[i]) = (3.0, f64::from(i == 7), y[i] + 8.0 * x[(i, 30)].sin())
        });
        let (by_rows, weights) =
            (x.transpose().to_owned(), Vec::from_iter((0..n).map(|i| 1.0 + (i % 3) as f64)));
        let data = || match variant {
            0 => Regression::new(by_rows.transpose(), &y),
            1 => Regression::new(&x, &y).weights(&weights).scaling(Scaling::CentreOnly),
            _ => Regression::new(&x, &y)
                .intercept(false)
                .splits(Splits::time((0..n).map(|t| t as f64).collect())),
        };
        let exact = data();
        for (estimator, full) in searches.iter().zip(exact.fit_path(searches).unwrap()) {
            let quick = data().fit(estimator).unwrap();
            assert_eq!((quick.tuning(), quick.warnings()), (full.tuning(), full.warnings()));
            assert_close(quick.slopes(), full.slopes(), 1e-9);
            let is_quick = variant == 0
                && (n > p && estimator.method() == Method::Ridge || estimator.method() == Method::Pls);
            assert!(!is_quick || quick.route() != Route::Spectrum, "{estimator:?} at {n} × {p}");
        }
        let [quick, full] = [&data(), &exact].map(|data| data.curve(&searches[3]).unwrap().1);
        for (quick, full) in quick.iter().zip(&full) {
            assert_close(
                &[quick.error, quick.std_error.unwrap()],
                &[full.error, full.std_error.unwrap()],
                1e-7,
            );
        }
    }
}

#[test]
fn pls_finds_a_minimum_that_lies_beyond_a_long_plateau() {
    // The response is the weakest of many directions, whose sizes are all different.
    let (n, p, mut normal) = (1500, 130, normals(3));
    let latent = Mat::from_fn(n, p, |_, j| normal() * 0.95_f64.powi(j as i32));
    let x = &latent * Mat::from_fn(p, p, |_, _| normal()).qr().compute_Q();
    let y: Vec<f64> = (0..n).map(|i| latent[(i, p - 1)] / 0.95_f64.powi(p as i32) + 0.3 * normal()).collect();
    let fit = Regression::new(&x, &y).fit(&Method::Pls.estimator()).unwrap();
    assert!(fit.r2().unwrap() > 0.85, "{:?}", fit.tuning());
}

#[test]
fn a_repeated_eigenvalue_is_not_missed() {
    // Two copies of one design, in different rows and columns, have every eigenvalue twice.
    let ((block, y), n) = (sample(4, 150, 50, 0.7), 150);
    let x = Mat::from_fn(2 * n, 100, |i, j| if i / n == j / 50 { block[(i % n, j % 50)] } else { 0.0 });
    let y: Vec<f64> = y.iter().chain(y.iter().rev()).copied().collect();
    let (data, six) = (|| Regression::new(&x, &y).intercept(false), Estimator::Pcr(Components::Count(6)));
    assert_close(data().fit(&six).unwrap().slopes(), data().fit_path([six]).unwrap()[0].slopes(), 1e-10);
}

#[test]
fn a_large_category_gives_the_means_of_its_levels() {
    let (n, levels, mut normal) = (1200, 300, normals(5));
    let y: Vec<f64> = (0..n).map(|_| normal()).collect();
    let x = Mat::from_fn(n, levels - 1, |i, j| f64::from(i * 7 % levels == j + 1));
    let mean = |level: usize| (0..n).filter(|i| i * 7 % levels == level).map(|i| y[i] / 4.0).sum::<f64>();
    let data = Regression::new(&x, &y);
    assert_close(
        data.fit(&Estimator::Ols).unwrap().slopes(),
        &Vec::from_iter((1..levels).map(|j| mean(j) - mean(0))),
        1e-14,
    );
    // A difference of two means of four rows has half the variance of one row.
    let expected = data.fit(&Estimator::Ols).unwrap().residual_se().unwrap() / 2f64.sqrt();
    let errors = Vec::from_iter(data.inference().unwrap().slopes.iter().map(|it| it.unwrap().std_error));
    assert_close(&errors, &vec![expected; levels - 1], 1e-12);
}

#[test]
fn a_searched_liu_d_keeps_its_distance_from_one() {
    let ((x, _), mut normal) = (sample(6, 600, 3, 0.05), normals(7));
    let y: Vec<f64> = (0..600).map(|i| 1e3 * (x[(i, 0)] - x[(i, 1)]) + 1e-3 * normal()).collect();
    let data = Regression::new(&x, &y);
    let least_squares = data.fit(&Estimator::Ols).unwrap();
    for rule in ["gcv", "loo", "cv"] {
        let liu = data.fit(&Method::Liu.estimator().with("d", rule).unwrap()).unwrap();
        assert!(liu.rss() < 1.01 * least_squares.rss(), "{rule}: {:?}", liu.tuning());
    }
}

#[test]
fn an_ill_conditioned_fit_declines_the_quick_route() {
    let (x, y) = sample(2, 500, 130, 1e-5);
    assert_eq!(Regression::new(&x, &y).fit(&Estimator::Ols).unwrap().route(), Route::CrossProducts);
}

#[test]
fn least_squares_is_the_same_alone_and_in_a_path_on_aliased_columns() {
    let (x, y) = sample(1, 20, 2, 1.0);
    let x = Mat::from_fn(20, 3, |i, j| if j < 2 { x[(i, j)] } else { 2.0 * x[(i, 0)] });
    let data = Regression::new(&x, &y);
    let in_path = data.fit_path([Estimator::Ols]).unwrap().remove(0);
    assert_eq!(in_path, data.fit(&Estimator::Ols).unwrap());
    assert!(in_path.left_out(2) && data.covariance(&in_path).unwrap()[(0, 0)] > 0.0);
}

#[test]
fn no_search_turns_a_kibria_lukman_slope_round() {
    let x = [[1.0], [-1.0], [1.0], [-1.0], [1.0], [-1.0], [1.0], [-1.0]];
    let data = Regression::from_rows(&x, &[1.1, 1.0, 2.0, 2.0, 4.0, 4.0, 3.0, 3.0]);
    let usual = Method::KibriaLukman.estimator();
    for estimator in ["reml", "reml_gcv", "gcv", "loo", "cv"]
        .map(|rule| usual.with("k", rule).unwrap())
        .into_iter()
        .chain([usual])
    {
        let fit = data.fit(&estimator).unwrap();
        assert!(
            matches!(fit.tuning(), Tuning::K(k) if k < 1.0 + 1e-12) && fit.slopes()[0] > -1e-15,
            "{fit:?}"
        );
    }
}

#[test]
fn only_penalties_that_exist_elsewhere_are_given() {
    let ((x, y), weights) = (sample(1, 20, 2, 1.0), [2.0; 20]);
    let exist = |data: Regression| {
        let units = data.fit(&Estimator::Ridge(0.1.into())).unwrap().penalty_units().unwrap();
        [units.mass, units.glmnet, units.scikit_learn].map(|it| it.is_some())
    };
    assert_eq!(exist(Regression::new(&x, &y).intercept(false)), [true, false, false]);
    assert_eq!(exist(Regression::new(&x, &y).weights(&weights)), [false, true, true]);
}
