//! Hald's cement data (Woods, Steinour and Starke 1932).

use collinear_core::faer::MatRef;
use collinear_core::{Diagnostics, Estimator, Regression, RidgeRule, Severity, Tuning, t_critical};

use crate::assert_close;

#[rustfmt::skip]
const X: [[f64; 4]; 13] = [
    [7., 26., 6., 60.], [1., 29., 15., 52.], [11., 56., 8., 20.], [11., 31., 8., 47.], [7., 52., 6., 33.],
    [11., 55., 9., 22.], [3., 71., 17., 6.], [1., 31., 22., 44.], [2., 54., 18., 22.], [21., 47., 4., 26.],
    [1., 40., 23., 34.], [11., 66., 9., 12.], [10., 68., 8., 12.],
];
const Y: [f64; 13] = [78.5, 74.3, 104.3, 87.6, 95.9, 109.2, 102.7, 72.5, 93.1, 115.9, 83.8, 113.3, 109.4];

#[test]
fn every_ridge_rule_gives_its_reference_value() {
    let expected = [
        0.005104446,
        0.013076314,
        0.006538157,
        0.008970286,
        0.004932298,
        7.989139846,
        0.086995670,
        0.019331805,
        0.005001670,
        0.04761837,
        0.17416275,
        0.00806626,
        0.006447449,
        13.996702,
        5.649141,
        3.390402,
        0.294950,
        7.358925,
        0.137992,
        0.012804033,
        0.011697715,
        0.026939,
        0.010137,
        0.011940,
        0.0134875,
    ];
    // The last rule is `cv`, whose value depends on the folds.
    assert_eq!(RidgeRule::ALL.len(), expected.len() + 1);
    let hald = Regression::from_rows(&X, &Y);
    for (&rule, expected) in RidgeRule::ALL.iter().zip(expected) {
        let Tuning::K(k) = hald.fit(&Estimator::Ridge(rule.into())).unwrap().tuning() else { panic!() };
        let tolerance = if rule.is_search() { 1e-4 } else { 4e-6 };
        assert!((k / expected - 1.0).abs() < tolerance, "{rule} gave {k}, not {expected}");
    }
}

#[test]
fn ridge_matches_mass() {
    let fit = Regression::from_rows(&X, &Y).fit(&Estimator::Ridge(0.01.into())).unwrap();
    assert_close(&[fit.intercept()], &[82.675564], 1e-8);
    assert_close(fit.slopes(), &[1.3152096, 0.3061154, -0.1290181, -0.3429388], 1e-7);
    let units = fit.penalty_units().unwrap();
    assert_close(
        &[units.mass, units.scikit_learn, units.glmnet].map(Option::unwrap),
        &[0.13, 0.13, 0.1445354],
        1e-6,
    );
}

#[test]
fn inference_matches_r() {
    let inference = Regression::from_rows(&X, &Y).inference().unwrap();
    let (x1, f) = (inference.slopes[0].unwrap(), inference.f_test.unwrap());
    let (lower, upper) = x1.interval(0.95).unwrap();
    let found = [
        inference.intercept.unwrap().std_error,
        x1.std_error,
        x1.t().unwrap(),
        x1.p_value().unwrap(),
        lower,
        upper,
    ];
    for (found, expected) in
        found.into_iter().zip([70.07096, 0.7447699, 2.082660, 0.07082169, -0.1663397, 3.268545])
    {
        assert_close(&[found], &[expected], 1e-6);
    }
    assert_close(
        &[f.statistic / 111.4792, f.p_value / 4.756182e-7, inference.adjusted_r2.unwrap() / 0.9735634],
        &[1.0; 3],
        1e-6,
    );
    let quantiles = [1.0, 30.0, 1e5].map(|df| t_critical(0.95, df).unwrap());
    assert_close(&quantiles, &[12.7062047361747, 2.04227245630124, 1.95998770753461], 1e-11);
}

#[test]
fn diagnostics_name_the_four_part_mixture() {
    let found = Diagnostics::new(MatRef::from_row_major_array(&X), true).unwrap();
    assert_close(&found.eigenvalues, &[2.235704, 1.576066, 0.186606, 0.001624], 1e-6);
    let vifs: Vec<f64> = found.vifs.iter().flatten().copied().collect();
    assert_close(&vifs, &[38.49621, 254.42317, 46.86839, 282.51286], 1e-7);
    assert_eq!(found.severity, Severity::Severe);
    assert_eq!(
        found.dependencies[0].equation(&["x1", "x2", "x3", "x4"]),
        "x4 ≈ 98.65 - 1.005·x1 - 1.019·x2 - 1.028·x3"
    );
    assert_close(&found.belsley.unwrap().condition_indices[4..], &[249.578], 1e-5);
}
