//! Each estimator satisfies the equation that defines it, by every route.

use collinear_core::faer::Mat;
use collinear_core::faer::linalg::solvers::{DenseSolveCore, Solve};
use collinear_core::{Components, Estimator, Fit, LiuD, Regression, Scaling};

use crate::{assert_close, sample, standardize};

const SHAPES: [(usize, usize); 7] = [(30, 4), (9, 8), (12, 40), (700, 90), (90, 700), (3000, 7), (5000, 17)];

fn on_z_scale(fit: &Fit, lengths: &[f64]) -> Vec<f64> {
    fit.slopes().iter().zip(lengths).map(|(slope, length)| slope * length).collect()
}

fn plus_diagonal(a: &Mat<f64>, k: f64) -> Mat<f64> {
    a + Mat::<f64>::identity(a.nrows(), a.nrows()) * k
}

#[test]
fn ridge_solves_the_penalised_normal_equations() {
    for (n, p) in SHAPES {
        let (x, y) = sample(1, n, p, 0.3);
        let (z, centred, lengths) = standardize(&x, &y);
        let fit = Regression::new(x.as_ref(), &y).fit(&Estimator::Ridge(0.2.into())).unwrap();
        let gram = z.transpose() * &z;
        let solver = plus_diagonal(&gram, 0.2).partial_piv_lu();
        assert_close(
            &on_z_scale(&fit, &lengths),
            solver.solve(z.transpose() * centred).col_as_slice(0),
            1e-10,
        );

        let smoother = solver.solve(&gram);
        let df = smoother.diagonal().column_vector().sum();
        assert_close(
            &[fit.df(), fit.residual_df()],
            &[df, (n - 1) as f64 - 2.0 * df + smoother.squared_norm_l2()],
            1e-10,
        );
        let predictions = fit.predict(x.as_ref()).unwrap();
        assert_close(&[fit.rss()], &[predictions.iter().zip(&y).map(|(a, b)| (a - b).powi(2)).sum()], 1e-10);
    }
}

#[test]
fn liu_and_kibria_lukman_match_their_matrix_forms() {
    let (x, y) = sample(2, 30, 4, 0.3);
    let (z, centred, lengths) = standardize(&x, &y);
    let gram = z.transpose() * &z;
    let ols = gram.partial_piv_lu().solve(z.transpose() * centred);
    for (estimator, below, above) in
        [(Estimator::Liu(LiuD::Fixed(0.4)), 1.0, 0.4), (Estimator::KibriaLukman(0.03.into()), 0.03, -0.03)]
    {
        let expected = plus_diagonal(&gram, below).partial_piv_lu().solve(plus_diagonal(&gram, above) * &ols);
        let fit = Regression::new(x.as_ref(), &y).fit(&estimator).unwrap();
        assert_close(&on_z_scale(&fit, &lengths), expected.col_as_slice(0), 1e-11);
    }
}

#[test]
fn pcr_regresses_on_the_leading_scores() {
    for (n, p) in SHAPES {
        let (x, y) = sample(3, n, p, 0.3);
        let (z, centred, lengths) = standardize(&x, &y);
        let svd = z.thin_svd().unwrap();
        let inverse = Mat::from_fn(3, 3, |i, j| if i == j { svd.S()[i].recip() } else { 0.0 });
        let expected = svd.V().subcols(0, 3) * inverse * svd.U().subcols(0, 3).transpose() * centred;
        let fit = Regression::new(x.as_ref(), &y).fit(&Estimator::Pcr(Components::Count(3))).unwrap();
        assert_close(&on_z_scale(&fit, &lengths), expected.col_as_slice(0), 1e-9);
    }
}

#[test]
fn pls_matches_nipals() {
    for (n, p) in SHAPES {
        let (x, y) = sample(4, n, p, 0.3);
        let (z, centred, lengths) = standardize(&x, &y);
        let (mut deflated, mut weights) = (z.clone(), Mat::zeros(p, 3));
        for r in 0..3 {
            let w = deflated.transpose() * &centred;
            let t = &deflated * &w;
            deflated = &deflated - &t * (t.transpose() * &deflated) * t.squared_norm_l2().recip();
            weights.col_mut(r).copy_from(w.col(0) * w.norm_l2().recip());
        }
        let scores = &z * &weights;
        let expected =
            weights * (scores.transpose() * &scores).partial_piv_lu().solve(scores.transpose() * centred);
        let fit = Regression::new(x.as_ref(), &y).fit(&Estimator::Pls(Components::Count(3))).unwrap();
        assert_close(&on_z_scale(&fit, &lengths), expected.col_as_slice(0), 1e-9);
        assert_eq!(fit.df(), 3.0);
    }
}

#[test]
fn single_fits_agree_with_the_path_however_ill_conditioned() {
    for (n, p) in [(600, 100), (100, 600)] {
        for (own, intercept) in [(0.3, true), (0.3, false), (3e-3, true), (1e-6, true)] {
            let (x, y) = sample(5, n, p, own);
            let data = || Regression::new(x.as_ref(), &y).intercept(intercept);
            let five = Components::Count(5);
            let estimators = [
                Estimator::Ridge(1e-5.into()),
                Estimator::Ridge(3.0.into()),
                Estimator::Pcr(five),
                Estimator::Pls(five),
            ];
            for (estimator, on_path) in estimators.iter().zip(data().fit_path(estimators).unwrap()) {
                let alone = data().fit(estimator).unwrap();
                assert!(own < 0.3 || alone.route() != on_path.route(), "{estimator:?} took no quick route");
                assert_close(alone.slopes(), on_path.slopes(), 1e-12 / own);
                assert_close(
                    &[alone.r2().unwrap(), alone.df() / 100.0],
                    &[on_path.r2().unwrap(), on_path.df() / 100.0],
                    1e-7,
                );
            }
        }
    }
}

#[test]
fn centred_only_ridge_penalises_the_raw_slopes() {
    let (x, y) = sample(6, 25, 3, 0.5);
    let (z, centred, lengths) = standardize(&x, &y);
    let raw = Mat::from_fn(25, 3, |i, j| z[(i, j)] * lengths[j]);
    let expected =
        plus_diagonal(&(raw.transpose() * &raw), 2.0).partial_piv_lu().solve(raw.transpose() * centred);
    let fit = Regression::new(x.as_ref(), &y)
        .scaling(Scaling::CentreOnly)
        .fit(&Estimator::Ridge(2.0.into()))
        .unwrap();
    assert_close(fit.slopes(), expected.col_as_slice(0), 1e-12);
    assert_eq!(fit.penalty_units().unwrap().scikit_learn, Some(2.0));
}

#[test]
fn covariance_total_variance_and_leverage_match_their_matrix_forms() {
    let (x, y) = sample(7, 20, 3, 0.4);
    let (z, _, lengths) = standardize(&x, &y);
    let data = Regression::new(x.as_ref(), &y);
    let s2 = data.fit(&Estimator::Ols).unwrap().residual_se().unwrap().powi(2);
    for (estimator, k) in [(Estimator::Ols, 0.0), (Estimator::Ridge(0.1.into()), 0.1)] {
        let fit = data.fit(&estimator).unwrap();
        let to_slopes = plus_diagonal(&(z.transpose() * &z), k).partial_piv_lu().inverse() * z.transpose();
        let on_z = &to_slopes * to_slopes.transpose() * s2;
        let expected: Vec<f64> = (0..3).map(|j| on_z[(j, 1)] / (lengths[j] * lengths[1])).collect();
        assert_close(data.covariance(&fit).unwrap().col_as_slice(1), &expected, 1e-11);
        assert_close(&[data.total_variance(&fit).unwrap()], &[on_z.diagonal().column_vector().sum()], 1e-11);
        let hat = &z * &to_slopes;
        assert_close(
            &data.leverage(&fit).unwrap(),
            &(0..20).map(|i| hat[(i, i)] + 0.05).collect::<Vec<_>>(),
            1e-11,
        );
    }
}

#[test]
fn rank_is_the_same_after_a_large_ridge_fit() {
    for (is_dependent, rank) in [(false, 30), (true, 29)] {
        let (mut x, y) = sample(1, 2000, 30, 0.3);
        (0..2000).filter(|_| is_dependent).for_each(|i| x[(i, 7)] = 1e3 + x[(i, 2)] - 0.1 * x[(i, 20)]);
        let data = Regression::new(x.as_ref(), &y);
        data.fit(&Estimator::Ridge(0.01.into())).unwrap();
        assert_eq!(data.rank(), Ok(rank));
    }
}
