//! The lasso, the elastic net, robust losses and components, through `Regression`.

use collinear_core::{
    Error, Fit, Folds, LassoPenalty, Loss, Method, Moments, Net, Regression, Scaling, Splits, Tuning,
};

use super::*;

const LASSO: Estimator = Estimator::Lasso(LassoPenalty::Cv);

fn net(penalty: f64, l1_ratio: f64) -> Estimator {
    Estimator::ElasticNet(Net { penalty: penalty.into(), l1_ratio: Some(l1_ratio) })
}

fn uneven(n: usize) -> Vec<f64> {
    (0..n).map(|i| [3.0, 0.5, 7.0][i % 3]).collect()
}

/// The conditions of the documented objective, from the raw rows.
fn assert_optimal(x: &Mat<f64>, y: &[f64], weights: &[f64], (intercept, scaled): (bool, bool), fit: &Fit) {
    let ((penalty, ratio), total) = (fit.tuning().net().unwrap(), weights.iter().sum::<f64>());
    let mean =
        |value: &dyn Fn(usize) -> f64| (0..y.len()).map(|i| weights[i] * value(i)).sum::<f64>() / total;
    let fitted = fit.predict(x).unwrap();
    assert_close(&[fit.rss()], &[total * mean(&|i| (y[i] - fitted[i]).powi(2))], 1e-9);
    for (j, &slope) in fit.slopes().iter().enumerate() {
        let centre = if intercept { mean(&|i| x[(i, j)]) } else { 0.0 };
        let sd = if scaled { mean(&|i| (x[(i, j)] - centre).powi(2)).sqrt() } else { 1.0 };
        let gradient = mean(&|i| x[(i, j)] * (y[i] - fitted[i])) / sd - penalty * (1.0 - ratio) * slope * sd;
        let breach = match slope {
            0.0 => gradient.abs() - penalty * ratio,
            _ => (gradient - penalty * ratio * slope.signum()).abs(),
        };
        assert!(breach <= 1e-9 * penalty, "{breach:e} at predictor {j} of {:?}", fit.tuning());
    }
}

#[test]
fn weighted_fits_are_optimal_under_every_convention() {
    for (n, p, own) in [(60, 8, 0.01), (25, 40, 0.3), (20, 150, 0.3)] {
        let ((x, y), weights) = (sample(1, n, p, own), uneven(n));
        for (intercept, scaled) in [(true, true), (true, false), (false, true), (false, false)] {
            let scaling = if scaled { Scaling::UnitLength } else { Scaling::CentreOnly };
            let data = Regression::new(&x, &y).weights(&weights).intercept(intercept).scaling(scaling);
            for estimator in
                [Estimator::Lasso(0.01.into()), net(0.5, 0.02), Estimator::Lasso(LassoPenalty::Cv1se)]
            {
                assert_optimal(&x, &y, &weights, (intercept, scaled), &data.fit(&estimator).unwrap());
            }
            let path = data.lasso_path(0.0, 0.0).unwrap().at(0.01).unwrap();
            assert_close(&path.1, data.fit(&Estimator::Lasso(0.01.into())).unwrap().slopes(), 1e-9);
        }
    }
}

#[test]
fn the_curve_is_the_error_of_refits_on_the_splits() {
    for (n, p, scaling) in [
        (90, 6, Scaling::UnitLength),
        (90, 6, Scaling::CentreOnly),
        (20, 30, Scaling::CentreOnly),
        (20, 150, Scaling::UnitLength),
    ] {
        let ((x, y), weights) = (sample(2, n, p, 0.5), uneven(n));
        let splits = Folds { count: 5, seed: 3 }.deal(n).unwrap();
        let data =
            Regression::new(&x, &y).weights(&weights).scaling(scaling).splits(Splits::Given(splits.clone()));
        let curve = data.curve(&LASSO).unwrap().1;
        let best = curve.iter().min_by(|a, b| a.error.total_cmp(&b.error)).unwrap();
        assert_eq!(data.fit(&LASSO).unwrap().tuning(), Tuning::Lasso(best.parameter));
        for point in curve.iter().step_by(25).chain([best]) {
            let mut squares = 0.0;
            for split in &splits {
                let (tx, ty) = pick_rows(&x, &y, &split.training);
                let own: Vec<f64> = split.training.iter().map(|&i| weights[i]).collect();
                let training = Regression::new(&tx, &ty).weights(&own).scaling(scaling);
                let predicted =
                    training.fit(&Estimator::Lasso(point.parameter.into())).unwrap().predict(&x).unwrap();
                squares +=
                    split.held_out.iter().map(|&i| weights[i] * (y[i] - predicted[i]).powi(2)).sum::<f64>();
            }
            assert_close(&[point.error], &[squares / weights.iter().sum::<f64>()], 1e-8);
        }
    }
}

#[test]
fn merged_moments_give_the_tuned_fit_of_the_rows() {
    let (x, y) = sample(3, 6000, 6, 0.2);
    let mut moments = Moments::new(6);
    for rows in [0..2500, 2500..6000] {
        moments.add(x.subrows(rows.start, rows.len()), &y[rows], None).unwrap();
    }
    for estimator in [LASSO, Method::ElasticNet.estimator()] {
        let merged = Regression::from_moments(&moments);
        let fit = merged.fit(&estimator).unwrap();
        assert_close(fit.slopes(), Regression::new(&x, &y).fit(&estimator).unwrap().slopes(), 1e-8);
        assert!(
            merged.selection(&fit).unwrap().unwrap().frequencies[0] == 1.0 && merged.forecaster(&fit).is_ok()
        );
    }
}

#[test]
fn rounding_does_not_choose_among_columns_that_are_equal_in_a_training_set() {
    for seed in 0..4 {
        // Rare counts, in threes: one, a multiple of it, and one that differs from it in a single row.
        let (n, mut normal) = (400, normals(seed));
        let rare = Mat::from_fn(n, 25, |_, _| (3.0 * normal() - 4.0).max(0.0).round());
        let entry =
            |i: usize, j: usize| [1.0, 0.7, 1.3][j / 25] * rare[(i, j % 25)] + f64::from(j >= 50 && i == j);
        let x = Mat::from_fn(n, 75, entry);
        let y: Vec<f64> = (0..n).map(|i| rare.row(i).sum() + normal()).collect();
        let by_rows = x.transpose().to_owned();
        let [first, second] =
            [x.as_ref(), by_rows.transpose()].map(|x| Regression::new(x, &y).fit(&LASSO).unwrap());
        assert_close(first.slopes(), second.slopes(), 1e-9);
        assert_eq!(first.slopes()[25..50], [0.0; 25]);
    }
}

#[test]
fn near_twins_stand_in_for_each_other_and_noise_is_seldom_chosen() {
    let mut normal = normals(4);
    let mut x = Mat::from_fn(200, 5, |_, _| normal());
    let y: Vec<f64> = (0..200).map(|i| x[(i, 0)] + x[(i, 2)] + 0.5 * normal()).collect();
    for i in 0..200 {
        (x[(i, 0)], x[(i, 1)]) = (x[(i, 0)] + 0.02 * normal(), x[(i, 0)] + 0.02 * normal());
    }
    let data = Regression::new(&x, &y);
    let selection = data.selection(&data.fit(&Estimator::Lasso(0.2.into())).unwrap()).unwrap().unwrap();
    assert!(selection.frequencies[2] == 1.0 && selection.frequencies[3] < 0.2, "{selection:?}");
    assert!(!selection.replaceable.is_empty(), "{selection:?}");
    for twin in &selection.replaceable {
        assert_eq!((twin.predictor + twin.stand_ins[0].0, twin.stand_ins.len(), twin.either), (1, 1, 1.0));
    }
}

#[test]
fn intervals_of_sparse_and_robust_fits_cover_new_rows() {
    let mm = Some(Loss::Mm);
    for (estimator, loss, p) in
        [(LASSO, None, 12), (Method::ElasticNet.estimator(), None, 50), (Estimator::Ols, mm, 2)]
    {
        let mut covered = 0;
        for seed in 0..12 {
            let (x, y) = sample(seed, 240, p, 0.5);
            let mut seen = y[..40].to_vec();
            seen[0] += if loss.is_some() { 1e3 } else { 0.0 };
            let data = loss.into_iter().fold(Regression::new(x.subrows(0, 40), &seen), Regression::loss);
            let forecaster = data.forecaster(&data.fit(&estimator).unwrap()).unwrap();
            let predictions = forecaster.predict(x.subrows(40, 200), 0.9).unwrap();
            let intervals = predictions.iter().map(|it| it.unwrap().interval.unwrap());
            covered += intervals.zip(&y[40..]).filter(|((low, high), y)| (low..=high).contains(y)).count();
        }
        assert!((0.85..0.96).contains(&(covered as f64 / 2400.0)), "{estimator:?}: {covered}");
    }
}

#[test]
fn robust_ridge_is_the_filter_on_the_robust_slopes() {
    let (x, mut y) = sample(5, 50, 4, 0.2);
    y[7] += 40.0;
    let (z, _, lengths) = standardize(&x, &y);
    for loss in [Loss::Huber, Loss::Mm] {
        let data = Regression::new(&x, &y).loss(loss);
        let [plain, shrunk] = [Estimator::Ols, Estimator::Ridge(0.1.into())].map(|estimator| {
            let fit = data.fit(&estimator).unwrap();
            Mat::from_fn(4, 1, |j, _| fit.slopes()[j] * lengths[j])
        });
        let (left, right) = (z.transpose() * &z * &shrunk + &shrunk * 0.1, z.transpose() * &z * plain);
        assert_close(left.col_as_slice(0), right.col_as_slice(0), 1e-10);
        assert!(loss.rejects(data.robustness().unwrap().unwrap().weights[7]));
        assert!(matches!(data.fit(&LASSO), Err(Error::NoRobustForm { .. })));
        assert_eq!(
            data.forecaster(&Regression::new(&x, &y).fit(&Estimator::Ols).unwrap()),
            Err(Error::ForeignFit)
        );
    }
}

#[test]
fn a_rejected_wild_predictor_neither_unshrinks_ridge_nor_narrows_standard_errors() {
    let (mut x, y) = sample(6, 80, 3, 0.3);
    let summary = |x: &Mat<f64>| {
        let data = Regression::new(x, &y).loss(Loss::Mm);
        [
            data.fit(&Estimator::Ridge(0.5.into())).unwrap().slopes()[0],
            data.inference().unwrap().slopes[0].unwrap().std_error,
        ]
    };
    let clean = summary(&x);
    x[(3, 0)] = 1e6;
    summary(&x).into_iter().zip(clean).for_each(|(found, clean)| assert_close(&[found], &[clean], 0.1));
}

#[test]
fn components_are_those_of_nipals() {
    let (x, y) = sample(7, 30, 6, 0.5);
    let (z, y_centred, _) = standardize(&x, &y);
    let data = Regression::new(&x, &y);
    let projection = data.projection(&data.fit(&Estimator::Pls(Components::Count(3))).unwrap()).unwrap();
    let (mut left, scores, mut importance, mut all) =
        (&z * 29f64.sqrt(), projection.scores(&x).unwrap(), [0.0; 6], 0.0);
    for a in 0..3 {
        let w = left.transpose() * &y_centred;
        let t = &left * &w * (1.0 / w.norm_l2());
        let t = &t * (t.col(0).transpose() * scores.col(a)).signum();
        let loading = left.transpose() * &t * (1.0 / t.squared_norm_l2());
        assert_close(scores.col_as_slice(a), t.col_as_slice(0), 1e-10);
        assert!((projection.loadings().col(a) - loading.col(0)).norm_max() < 1e-10);
        let of_y = (t.transpose() * &y_centred).squared_norm_l2()
            / t.squared_norm_l2()
            / y_centred.squared_norm_l2();
        let of_x = t.squared_norm_l2() * loading.squared_norm_l2() / (29.0 * 6.0);
        assert_close(&<[f64; 2]>::from(projection.explained()[a]), &[of_x, of_y], 1e-10);
        (0..6).for_each(|j| importance[j] += of_y * w[(j, 0)].powi(2) / w.squared_norm_l2());
        all += of_y;
        left -= t * loading.transpose();
    }
    assert_close(projection.vip().unwrap(), &importance.map(|sum| (6.0 * sum / all).sqrt()), 1e-10);

    let pcr = data.projection(&data.fit(&Estimator::Pcr(Components::Count(2))).unwrap()).unwrap();
    let variance = pcr.scores(&x).unwrap().col(1).squared_norm_l2() / 29.0;
    assert_close(
        &[variance, 6.0 * pcr.explained()[1].0],
        &[data.spectrum().unwrap().eigenvalues()[1]; 2],
        1e-10,
    );
}

#[test]
fn constant_data_leave_the_intercept_alone() {
    let (x, y) = sample(8, 12, 3, 1.0);
    for estimator in [LASSO, net(0.1, 0.5), Method::ElasticNet.estimator()] {
        for (x, y) in [(&x, &[2.0; 12][..]), (&Mat::ones(12, 3), &y[..])] {
            let data = Regression::new(x, y);
            let fit = data.fit(&estimator).unwrap();
            assert_eq!(fit.predictors_kept(), 0);
            assert!(data.selection(&fit).is_ok() && data.curve(&estimator).is_ok());
        }
    }
}
