//! Every kind of split against refits that are made by hand.

use collinear_core::faer::Mat;
use collinear_core::{
    Components, Error, Estimator, Folds, Method, Regression, RidgeRule, Split, Splits, Tuning,
};

use crate::{assert_close, pick_rows, sample};

/// The weighted mean squared error of real refits.
fn refitted(
    x: &Mat<f64>,
    y: &[f64],
    weights: &[f64],
    intercept: bool,
    splits: &[Split],
    estimator: Estimator,
) -> f64 {
    let (mut squares, mut count) = (0.0, 0.0);
    for Split { training, held_out } in splits {
        let ((kept_x, kept_y), (new_x, new_y)) = (pick_rows(x, y, training), pick_rows(x, y, held_out));
        let kept_weights: Vec<f64> = training.iter().map(|&row| weights[row]).collect();
        let data = Regression::new(&kept_x, &kept_y).weights(&kept_weights).intercept(intercept);
        let estimator = match estimator.components() {
            Some(Components::Count(count)) => {
                estimator.at(Tuning::Components(count.min(data.rank().unwrap())))
            }
            _ => estimator,
        };
        for (i, prediction) in data.fit(&estimator).unwrap().predict(&new_x).unwrap().into_iter().enumerate()
        {
            squares += weights[held_out[i]] * (prediction - new_y[i]).powi(2);
            count += 1.0;
        }
    }
    squares / count / (weights.iter().sum::<f64>() / y.len() as f64)
}

fn holding_out(n: usize, is_held: impl Fn(usize) -> bool) -> Split {
    let (held_out, training) = (0..n).partition(|&row| is_held(row));
    Split { training, held_out }
}

#[test]
fn curves_are_the_errors_of_refits_even_where_a_column_is_constant_in_a_fold() {
    for (n, p, intercept) in [(24, 4, true), (400, 4, true), (400, 4, false), (16, 30, true), (200, 30, true)]
    {
        let (mut x, y) = sample(9, n, p, 0.4);
        (0..n).for_each(|i| x[(i, 1)] = if i == 3 { 7.3 } else { 0.1 });
        (0..n).for_each(|i| x[(i, 2)] += 1e4);
        let weights: Vec<f64> = (0..n).map(|i| 1.0 + (i % 3) as f64).collect();
        let time = |row: usize| row * 7 % n;
        let forward = |origin: usize| Split {
            training: (0..n).filter(|&row| time(row) < origin).collect(),
            held_out: (0..n).filter(|&row| (origin..origin + n / 4).contains(&time(row))).collect(),
        };
        let overlapping: Vec<_> = (2..5).map(|step| holding_out(n, |row| row % step == 0)).collect();
        let cases = [
            (
                Splits::Groups((0..n as u32).map(|row| 40 + row % 4).collect()),
                (0..4).map(|group| holding_out(n, |row| row % 4 == group)).collect(),
            ),
            (
                Splits::Time {
                    periods: (0..n).map(|row| time(row) as f64).collect(),
                    horizon: Some(n / 4),
                    units: None,
                },
                vec![forward(n / 2), forward(3 * n / 4)],
            ),
            (Splits::Given(overlapping.clone()), overlapping),
        ];
        for (splits, by_hand) in cases {
            let data = Regression::new(&x, &y).weights(&weights).intercept(intercept).splits(splits);
            for method in [Method::Pcr, Method::Pls, Method::Ridge] {
                let (judge, curve) = data.curve(&method.estimator()).unwrap();
                assert_eq!(judge.setting().rule_name(), Some("cv"));
                for point in curve.iter().step_by(1 + curve.len() / 5) {
                    let fixed = judge.at(judge.setting().at(point.parameter));
                    assert_close(
                        &[point.error],
                        &[refitted(&x, &y, &weights, intercept, &by_hand, fixed)],
                        1e-6,
                    );
                }
            }
        }
    }
}

#[test]
fn leave_one_out_for_components_refits_without_each_row() {
    for (n, p) in [(30, 4), (9, 20)] {
        let ((x, y), by_hand) =
            (sample(5, n, p, 0.4), (0..n).map(|left| holding_out(n, |row| row == left)).collect::<Vec<_>>());
        for estimator in [Estimator::Pcr(Components::Loo), Estimator::Pls(Components::Loo)] {
            let data = Regression::new(&x, &y);
            let errors: Vec<f64> =
                data.curve(&estimator).unwrap().1.iter().map(|point| point.error).collect();
            let at = |count| {
                refitted(&x, &y, &vec![1.0; n], true, &by_hand, estimator.at(Tuning::Components(count)))
            };
            assert_close(&errors, &(0..errors.len()).map(at).collect::<Vec<_>>(), 1e-9);
            let best = (0..errors.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap();
            assert_eq!(data.fit(&estimator).unwrap().tuning(), Tuning::Components(best));
        }
    }
}

#[test]
fn folds_cover_each_row_once_and_bad_splits_are_refused() {
    let mut held: Vec<usize> =
        Folds::default().deal(23).unwrap().into_iter().flat_map(|split| split.held_out).collect();
    held.sort_unstable();
    assert_eq!(held, (0..23).collect::<Vec<_>>());
    let (x, y) = sample(1, 10, 2, 1.0);
    let twice = Split { training: vec![0, 1, 2], held_out: vec![2] };
    for splits in [
        Splits::Groups(vec![7; 10]),
        Splits::time(vec![1.0; 10]),
        Splits::Given(vec![twice]),
        Splits::Given(Vec::new()),
    ] {
        let error =
            Regression::new(&x, &y).splits(splits).fit(&Estimator::Ridge(RidgeRule::Cv.into())).unwrap_err();
        assert!(matches!(error, Error::Splits(_)), "{error}");
    }
}

#[test]
fn a_watcher_can_cancel() {
    let (x, y) = sample(1, 40, 3, 1.0);
    let data = Regression::new(&x, &y).watch(|progress| match progress.done {
        3.. => std::ops::ControlFlow::Break(()),
        _ => std::ops::ControlFlow::Continue(()),
    });
    assert_eq!(data.comparison(None).unwrap_err(), Error::Cancelled);
    assert_eq!(data.fit(&Method::Pls.estimator()).unwrap_err(), Error::Cancelled);
}
