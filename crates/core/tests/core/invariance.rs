//! No result depends on units, offsets, order, memory layout or threads.

use collinear_core::faer::{Mat, MatRef};
use collinear_core::{Components, Diagnostics, Error, Estimator, Regression, RidgeRule, Warning};

use crate::{SHRINKERS, assert_close, pick_rows, sample};

fn predictions(x: &Mat<f64>, y: &[f64], at: &Mat<f64>) -> Vec<Vec<f64>> {
    let data = Regression::new(x.as_ref(), y);
    let tall =
        [Estimator::Ols, Estimator::Ridge(RidgeRule::Hkb.into()), Estimator::Ridge(RidgeRule::Dk.into())];
    let estimators = SHRINKERS.iter().chain(tall.iter().filter(|_| x.nrows() > x.ncols() + 1));
    estimators.map(|estimator| data.fit(estimator).unwrap().predict(at.as_ref()).unwrap()).collect()
}

/// Data on a grid of 1/1024, to which large offsets add exactly, with ties in the response.
fn samples() -> impl Iterator<Item = (Mat<f64>, Vec<f64>)> {
    (0..12).map(|seed| {
        let (n, p) = [(25, 4), (14, 30), (300, 3)][seed as usize % 3];
        let (x, y) = sample(seed, n, p, 0.2);
        (
            Mat::from_fn(n, p, |i, j| (x[(i, j)] * 1024.0).round() / 1024.0),
            y.iter().map(|y| (2.0 * y).round()).collect(),
        )
    })
}

#[track_caller]
fn assert_all_close(found: Vec<Vec<f64>>, expected: Vec<Vec<f64>>) {
    found.iter().zip(&expected).for_each(|(found, expected)| assert_close(found, expected, 1e-8));
}

#[test]
fn units_and_offsets_of_predictors_change_nothing() {
    for (x, y) in samples() {
        let changes: [fn(f64) -> f64; 4] =
            [|v| v * 3e-200, |v| v + 1.7e9, |v| v * -7e200, |v| (v - 1e6) * 0.125];
        let changed = Mat::from_fn(x.nrows(), x.ncols(), |i, j| changes[j % 4](x[(i, j)]));
        assert_all_close(predictions(&changed, &y, &changed), predictions(&x, &y, &x));
        if x.nrows() > x.ncols() {
            let vifs = |x: &Mat<f64>| {
                Diagnostics::new(x.as_ref(), true).unwrap().vifs.into_iter().flatten().collect::<Vec<_>>()
            };
            assert_close(&vifs(&changed), &vifs(&x), 1e-12);
            let t_sizes = |x: &Mat<f64>| {
                let slopes = Regression::new(x.as_ref(), &y).inference().unwrap().slopes;
                slopes.iter().flatten().map(|slope| slope.t().unwrap().abs()).collect::<Vec<_>>()
            };
            assert_close(&t_sizes(&changed), &t_sizes(&x), 1e-12);
        }
    }
}

#[test]
fn units_of_the_response_change_nothing() {
    for ((x, y), unit) in samples().zip([1e-100, 1e100].into_iter().cycle()) {
        let changed: Vec<f64> = y.iter().map(|y| (y + 1000.0) * unit).collect();
        let back =
            predictions(&x, &changed, &x).into_iter().map(|p| p.iter().map(|p| p / unit - 1000.0).collect());
        assert_all_close(back.collect(), predictions(&x, &y, &x));
    }
}

#[test]
fn row_and_column_order_change_nothing() {
    for (x, y) in samples() {
        let (n, flipped) = (y.len(), x.reverse_cols().to_owned());
        let (shuffled, response) =
            pick_rows(&flipped, &y, &(0..n).map(|i| (i * 11 + 3) % n).collect::<Vec<_>>());
        assert_all_close(predictions(&shuffled, &response, &flipped), predictions(&x, &y, &x));
    }
}

#[test]
fn layout_and_thread_count_change_nothing() {
    let others = [
        Estimator::Pcr(Components::Count(3)),
        Estimator::Pls(Components::Count(4)),
        Estimator::Lasso(0.01.into()),
        Estimator::Ols,
    ];
    for (n, p) in [(9000, 40), (70, 3000), (700, 270)] {
        let (x, y) = sample(1, n, p, 0.3);
        let slopes = |x: MatRef<'_, f64>, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let estimators = SHRINKERS.iter().chain(&others).filter(|&&it| n > p || it != Estimator::Ols);
            pool.install(|| {
                estimators
                    .map(|it| Regression::new(x, &y).fit(it).unwrap().slopes().to_vec())
                    .collect::<Vec<_>>()
            })
        };
        let expected = slopes(x.as_ref(), 1);
        assert_eq!(slopes(x.as_ref(), 3), expected);
        assert_all_close(slopes(x.transpose().to_owned().transpose(), 2), expected);
    }
}

#[test]
fn every_layout_finds_constant_and_non_finite_columns() {
    let (n, p) = (700, 21);
    let (mut x, y) = sample(2, n, p, 0.3);
    (0..n).for_each(|i| x[(i, 17)] = 0.1);
    let fits = |x: &Mat<f64>| {
        let by_rows = x.transpose().to_owned();
        let backwards = x.reverse_rows_and_cols().to_owned();
        [x.as_ref(), by_rows.transpose(), backwards.reverse_rows_and_cols()]
            .map(|x| Regression::new(x, &y).fit(&Estimator::Ols))
    };
    let [expected, others @ ..] = fits(&x).map(Result::unwrap);
    for fit in others {
        assert_close(fit.slopes(), expected.slopes(), 1e-14);
        assert_eq!(fit.warnings(), [Warning::Constant(17)]);
    }
    for (row, column) in [(0, 0), (699, 20), (300, 15)] {
        let mut x = x.clone();
        x[(row, column)] = f64::NEG_INFINITY;
        let expected = Error::NonFinitePredictor { row, column, value: f64::NEG_INFINITY };
        assert_eq!(fits(&x).map(Result::err), [0; 3].map(|_| Some(expected.clone())));
    }
}
