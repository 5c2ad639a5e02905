//! Which route a fit takes, and that each gives the spectrum's answer.

use collinear_core::faer::Mat;
use collinear_core::{Components, Estimator, Method, Regression, Route, Tuning};

use crate::{assert_close, sample};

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
