//! Bad input gives a typed error, and degenerate input never panics.

use collinear_core::faer::Mat;
use collinear_core::{
    Components, Diagnostics, Error, Estimator, Fit, Method, Regression, RidgeRule, Scaling,
};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{SHRINKERS, assert_close, sample};

#[test]
fn errors_carry_the_place_and_the_value() {
    let (mut x, y) = sample(1, 5000, 3, 1.0);
    let ols = |x: &Mat<f64>, y: &[f64]| Regression::new(x.as_ref(), y).fit(&Estimator::Ols).unwrap_err();
    assert_eq!(ols(&x, &y[1..]), Error::Shape { what: "y", found: 4999, expected: 5000 });
    assert_eq!(ols(&Mat::zeros(0, 3), &[]), Error::TooFewRows { rows: 0, needed: 2 });
    assert_eq!(ols(&Mat::zeros(2, 0), &[1.0, 2.0]), Error::NoPredictors);
    assert!(matches!(Regression::from_row_major(&[1.0; 5], 2, &[1.0; 3]), Err(Error::Shape { .. })));
    let data = Regression::new(x.as_ref(), &y);
    assert!(matches!(data.fit(&Estimator::Ridge((-1.0).into())), Err(Error::Parameter { name: "k", .. })));
    assert_eq!(data.fit(&Estimator::Pls(Components::Kaiser)).unwrap_err(), Error::VarianceRuleForPls);
    let fit = data.fit(&Estimator::Ols).unwrap();
    x[(4321, 2)] = f64::INFINITY;
    let expected = Error::NonFinitePredictor { row: 4321, column: 2, value: f64::INFINITY };
    assert_eq!((ols(&x, &y), fit.predict(x.as_ref()).unwrap_err()), (expected.clone(), expected));
}

#[test]
fn degenerate_data_gives_finite_fits_or_errors() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let palettes: [&[f64]; 4] = [
        &[0.0, 1.0],
        &[0.1, 0.1, 0.1, 0.3],
        &[0.0, 1.0, -2.5, 1e9, 1e-9],
        &[0.0, 1.0, 2.0, 1e300, 1e-310, f64::NAN],
    ];
    let rules = RidgeRule::ALL.iter().map(|&rule| Estimator::Ridge(rule.into()));
    let estimators: Vec<_> = rules
        .chain(SHRINKERS)
        .chain([Estimator::Ols, Method::Lasso.estimator(), Method::ElasticNet.estimator()])
        .collect();
    let mut fitted = 0;
    for case in 0..800 {
        let (n, p, palette) = (rng.random_range(0..9), rng.random_range(0..6), palettes[case % 4]);
        let x = Mat::from_fn(n, p, |_, _| *palette.choose(&mut rng).unwrap());
        let y: Vec<f64> = (0..n).map(|_| *palette.choose(&mut rng).unwrap()).collect();
        let scaling = if case % 5 == 0 { Scaling::CentreOnly } else { Scaling::UnitLength };
        let data = Regression::new(x.as_ref(), &y).intercept(case % 3 > 0).scaling(scaling);
        for estimator in &estimators {
            let fit = match data.fit(estimator) {
                Ok(fit) => fit,
                Err(error) => {
                    // Ordinary numbers can only be too few, or leave a rule without what it needs.
                    let is_of_size = matches!(
                        error,
                        Error::TooFewRows { .. }
                            | Error::NoPredictors
                            | Error::Wide { .. }
                            | Error::RuleUndefined { .. }
                            | Error::ComponentsPastRank { .. }
                    );
                    assert!(is_of_size || case % 4 >= 2, "{error} for {estimator:?} on {x:?} {y:?}");
                    continue;
                }
            };
            fitted += 1;
            assert!(
                fit.slopes().iter().all(|slope| slope.is_finite()) && fit.rss().is_finite(),
                "{fit:?} on {x:?} {y:?}"
            );
            if matches!(fit.estimator(), Estimator::Ols | Estimator::Pcr(Components::Cv)) {
                data.forecaster(&fit).unwrap().predict(x.as_ref(), 0.9).unwrap();
            }
        }
        let _ = (data.inference(), Diagnostics::new(x.as_ref(), case % 3 > 0), data.compare(1, &|_, _| ()));
    }
    assert!(fitted > 8000, "only {fitted} fits were made");
}

#[test]
fn a_row_that_swamps_the_others_is_named() {
    let (x, y) = sample(3, 14, 4, 0.3);
    for (far, columns) in [(1e15, 4), (1e16, 2), (-1e30, 3)] {
        let x = Mat::from_fn(14, 4, |i, j| if i == 9 && j < columns { far } else { x[(i, j)] });
        for estimator in [Estimator::Ols, Estimator::Ridge(0.1.into())] {
            let error = Regression::new(&x, &y).fit(&estimator).unwrap_err();
            assert_eq!(error, Error::Swamped { row: 9, column: 0, value: far });
        }
    }
    // In one column alone it acts as that row's indicator, and the other rows keep their fit.
    let far = Mat::from_fn(14, 4, |i, j| if (i, j) == (13, 3) { 1e15 } else { x[(i, j)] });
    let without = Regression::new(x.submatrix(0, 0, 13, 3), &y[..13]).fit(&Estimator::Ols).unwrap();
    let with = Regression::new(&far, &y).fit(&Estimator::Ols).unwrap();
    assert_close(&[with.rss(), with.slopes()[0]], &[without.rss(), without.slopes()[0]], 1e-12);
}

#[test]
fn slopes_that_no_number_can_hold_are_refused() {
    let (x, y) = sample(3, 14, 4, 0.3);
    for (of_x, of_y) in [(1e250, 1e-100), (1e-250, 1e100)] {
        let (x, y) =
            (Mat::from_fn(14, 4, |i, j| x[(i, j)] * of_x), y.iter().map(|y| y * of_y).collect::<Vec<_>>());
        assert_eq!(
            Regression::new(&x, &y).fit(&Estimator::Ols).unwrap_err(),
            Error::SlopeOutOfRange { column: 0 }
        );
    }
}

#[test]
fn a_fit_serves_only_its_own_data_even_after_storage() {
    let (x, mut y) = sample(1, 30, 3, 0.5);
    let fit = Regression::new(&x, &y).fit(&Estimator::Ridge(f64::INFINITY.into())).unwrap();
    let stored: Fit = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
    assert_eq!(stored, fit);
    assert!(Regression::new(&x, &y).covariance(&stored).is_ok());
    assert_eq!(Regression::new(&x, &y).scaling(Scaling::CentreOnly).leverage(&fit), Err(Error::ForeignFit));
    y.swap(0, 1);
    let other = Regression::new(&x, &y);
    assert_eq!(other.covariance(&fit), Err(Error::ForeignFit));
    assert_eq!(other.forecaster(&fit), Err(Error::ForeignFit));
}
