//! Batches and several responses give the fits of all the rows and of each response alone.

use collinear_core::faer::Mat;
use collinear_core::{Error, Estimator, Folds, Method, Moments, Regression, RidgeRule};

use crate::{assert_close, sample};

#[test]
fn stored_and_merged_batches_equal_the_fit_on_all_the_rows() {
    for (n, is_weighted, intercept) in
        [(300, true, true), (7000, false, true), (7000, true, false), (12_000, true, true)]
    {
        let (mut x, y) = sample(6, n, 6, 0.1);
        // A timestamp, a column that is constant in the first batches, and one that always is.
        (0..n)
            .for_each(|i| (x[(i, 1)], x[(i, 2)], x[(i, 3)]) = (1.7e9 + i as f64, f64::from(i > n - 50), 4.0));
        let weights: Vec<f64> =
            (0..n).map(|i| if is_weighted { (i % 5) as f64 * 0.37 } else { 1.0 }).collect();
        let mut merged = Moments::new(6);
        for rows in [n * 9 / 10..n, 0..1, 1..n / 10, n / 10..n * 9 / 10] {
            let mut batch = Moments::new(6);
            batch
                .add(x.subrows(rows.start, rows.len()), &y[rows.clone()], is_weighted.then(|| &weights[rows]))
                .unwrap();
            merged.merge(&serde_json::from_str(&serde_json::to_string(&batch).unwrap()).unwrap()).unwrap();
        }
        let (whole, batched) = (
            Regression::new(&x, &y).weights(&weights).intercept(intercept),
            Regression::from_moments(&merged).intercept(intercept),
        );
        let spreads = whole.standard_deviations().unwrap();
        for estimator in Method::ALL
            .iter()
            .map(|method| method.estimator())
            .chain([Estimator::Ridge(RidgeRule::Cv.into())])
        {
            let [a, b] = [&whole, &batched].map(|data| data.fit(&estimator).unwrap());
            let [a, b] =
                [a, b].map(|fit| fit.slopes().iter().zip(&spreads).map(|(b, sd)| b * sd).collect::<Vec<_>>());
            // A lasso or a search on few rows is not rounded, and without centring the timestamp is ill-conditioned.
            let is_rounded = n > 500 && estimator.setting().net().is_none();
            assert_close(&b, &a, if is_rounded && intercept { 1e-12 } else { 1e-8 });
        }
        let [a, b] = [&whole, &batched].map(|data| data.inference().unwrap().slopes[0].unwrap());
        assert_close(&[b.estimate, b.std_error], &[a.estimate, a.std_error], 1e-14);
    }
}

#[test]
fn moments_stay_small_and_say_what_they_cannot_do() {
    let (x, y) = sample(1, 6000, 3, 1.0);
    let (mut moments, mut sizes) = (Moments::new(3), Vec::new());
    for _ in 0..3 {
        moments.add(&x, &y, None).unwrap();
        sizes.push(serde_json::to_string(&moments).unwrap().len());
    }
    assert!(sizes[2] < sizes[0] + 100 && moments.rows() == 18_000);
    assert_eq!(
        Regression::from_moments(&moments).fit(&Estimator::Ridge(RidgeRule::Loo.into())).unwrap_err(),
        Error::NeedsRows
    );
    let other_folds = Regression::from_moments(&moments).folds(Folds { count: 5, seed: 1 });
    assert!(matches!(other_folds.fit(&Method::Pls.estimator()), Err(Error::Splits(_))));
    assert!(moments.add(&[[1.0, f64::NAN, 2.0]], &[1.0], None).is_err() && moments.rows() == 18_000);
}

#[test]
fn several_responses_get_the_fits_that_each_would_alone() {
    for (n, p) in [(60, 5), (15, 40)] {
        let (x, y) = sample(7, n, p, 0.4);
        let ys = Mat::from_fn(n, 3, |i, k| [y[i], x[(i, 1)] - y[i] * y[i], 2.5][k]);
        let together = Regression::with_responses(&x, &ys);
        for estimator in Method::ALL.iter().skip(usize::from(p > n)).map(|method| method.estimator()) {
            for (k, fit) in together.fit_responses(&estimator).unwrap().into_iter().enumerate() {
                let alone = Regression::new(&x, ys.col_as_slice(k)).fit(&estimator).unwrap();
                assert_close(
                    &[&[fit.intercept()], fit.slopes()].concat(),
                    &[&[alone.intercept()], alone.slopes()].concat(),
                    1e-8,
                );
            }
        }
    }
}
