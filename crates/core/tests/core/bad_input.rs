//! Bad input gives a typed error, and degenerate input never panics.

use collinear_core::faer::Mat;
use collinear_core::{Components, Diagnostics, Error, Estimator, Regression, RidgeRule, Scaling};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{SHRINKERS, sample};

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
    let estimators: Vec<_> = rules.chain(SHRINKERS).chain([Estimator::Ols]).collect();
    for case in 0..800 {
        let (n, p, palette) = (rng.random_range(0..9), rng.random_range(0..6), palettes[case % 4]);
        let x = Mat::from_fn(n, p, |_, _| *palette.choose(&mut rng).unwrap());
        let y: Vec<f64> = (0..n).map(|_| *palette.choose(&mut rng).unwrap()).collect();
        let scaling = if case % 5 == 0 { Scaling::CentreOnly } else { Scaling::UnitLength };
        let data = Regression::new(x.as_ref(), &y).intercept(case % 3 > 0).scaling(scaling);
        for fit in estimators.iter().filter_map(|estimator| data.fit(estimator).ok()) {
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
}
