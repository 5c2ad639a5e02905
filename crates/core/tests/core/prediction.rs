//! Intervals cover, unusual rows are flagged, and comparisons reach the right verdict.

use collinear_core::{Estimator, LiuD, Method, Regression, Verdict};

use crate::{normals, sample};

#[test]
fn intervals_cover_new_rows_for_every_method() {
    for (n, p) in [(30, 5), (25, 60)] {
        for method in
            [Method::Ols, Method::Ridge, Method::Pcr, Method::Pls].into_iter().skip(usize::from(p > n))
        {
            let (mut covered, mut flagged) = (0, 0);
            for seed in 0..100 {
                let (x, y) = sample(seed, n + 50, p, 0.3);
                let data = Regression::new(x.subrows(0, n), &y[..n]);
                let forecaster = data.forecaster(&data.fit(&method.estimator()).unwrap()).unwrap();
                for (prediction, y) in
                    forecaster.predict(x.subrows(n, 50), 0.95).unwrap().into_iter().flatten().zip(&y[n..])
                {
                    covered += usize::from(
                        prediction.interval.is_some_and(|(lower, upper)| (lower..upper).contains(y)),
                    );
                    flagged += usize::from(prediction.unusual);
                }
            }
            assert!((4600..4900).contains(&covered), "{method} at {n}×{p} covered {covered} of 5000");
            assert!(flagged < 150, "{flagged} ordinary rows were flagged at {n}×{p}");
        }
    }
}

#[test]
fn intervals_cover_when_a_light_penalty_leaves_few_residual_degrees_of_freedom() {
    let covered = |estimator: &Estimator, seed: u64| {
        let (x, y) = sample(seed, 66, 12, 0.3);
        let data = Regression::new(x.subrows(0, 16), &y[..16]);
        let forecaster = data.forecaster(&data.fit(estimator).unwrap()).unwrap();
        let predictions = forecaster.predict(x.subrows(16, 50), 0.95).unwrap();
        let intervals = predictions.iter().map(|prediction| prediction.unwrap().interval.unwrap());
        intervals.zip(&y[16..]).filter(|((lower, upper), y)| (lower..upper).contains(y)).count()
    };
    for estimator in
        [Estimator::Ridge(1e-6.into()), Estimator::Liu(LiuD::Gcv), Estimator::KibriaLukman(0.01.into())]
    {
        let covered: usize = (0..400).map(|seed| covered(&estimator, seed)).sum();
        assert!((18_400..19_600).contains(&covered), "{estimator:?} covered {covered} of 20000");
    }
}

#[test]
fn a_row_inside_every_range_is_flagged_if_it_breaks_the_pattern() {
    for (n, p, own) in [(60, 4, 0.1), (20, 50, 0.1), (60, 4, 0.0)] {
        let (x, y) = sample(1, n, p, own);
        let data = Regression::new(x.as_ref(), &y);
        let forecaster = data.forecaster(&data.fit(&Estimator::Ridge(0.1.into())).unwrap()).unwrap();
        let rows = collinear_core::faer::Mat::from_fn(3, p, |i, j| {
            j as f64 % 3.0 + [0.5, j as f64 % 2.0 - 0.5, f64::NAN][i]
        });
        let flags: Vec<_> =
            forecaster.predict(rows.as_ref(), 0.95).unwrap().iter().map(|p| p.map(|p| p.unusual)).collect();
        assert_eq!(flags, [Some(false), Some(true), None]);
    }
}

#[test]
fn comparisons_recognise_noise_easy_data_and_a_need_for_shrinkage() {
    let verdict = |x: &collinear_core::faer::Mat<f64>, y: &[f64]| {
        Regression::new(x.as_ref(), y).compare(2, &|_, _| ()).unwrap().verdict
    };
    for seed in 0..5 {
        let (x, y) = sample(seed, 200, 3, 2.0);
        assert_eq!(verdict(&x, &y), Verdict::OlsIsFine);
        let noise: Vec<f64> = std::iter::repeat_with(normals(seed + 100)).take(200).collect();
        assert_eq!(verdict(&x, &noise), Verdict::NothingPredicts);
        let (x, y) = sample(seed, 40, 28, 0.05);
        let shrinkers = match verdict(&x, &y) {
            Verdict::Tied(methods) => methods,
            Verdict::Winner(method) => vec![method],
            other => panic!("{other:?}"),
        };
        assert!(!shrinkers.contains(&Method::Ols));
    }
}
