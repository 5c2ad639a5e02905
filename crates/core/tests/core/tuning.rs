//! Searches and cross-validation against brute force.

use collinear_core::faer::Mat;
use collinear_core::{
    Components, Estimator, Fit, LiuD, Method, Regression, RidgeRule, Scaling, Tuning, Warning,
};

use crate::{assert_close, normals, pick_rows, sample};

fn gcv(fit: &Fit, n: usize) -> f64 {
    fit.rss() / ((n - 1) as f64 - fit.df()).powi(2)
}

/// Refits without each row. Unscaled predictors make that exactly what the closed form gives.
fn refitted_loo(x: &Mat<f64>, y: &[f64], estimator: Estimator) -> f64 {
    let error = |i: usize| {
        let (others, response) = pick_rows(x, y, &(0..y.len()).filter(|&row| row != i).collect::<Vec<_>>());
        let fit =
            Regression::new(others.as_ref(), &response).scaling(Scaling::CentreOnly).fit(&estimator).unwrap();
        (y[i] - fit.predict(x.subrows(i, 1)).unwrap()[0]).powi(2)
    };
    (0..y.len()).map(error).sum()
}

#[test]
fn gcv_finds_the_global_minimum() {
    for seed in 0..300 {
        let (n, p) = [(8, 5), (12, 30), (40, 6)][seed as usize % 3];
        let (x, y) = sample(seed, n, p, 0.5f64.powi(seed as i32 % 11));
        let data = Regression::new(x.as_ref(), &y);
        let Tuning::K(k) = data.fit(&Estimator::Ridge(RidgeRule::Gcv.into())).unwrap().tuning() else {
            panic!()
        };
        let floor = data.spectrum().unwrap().eigenvalues().last().unwrap() * 1e-6;
        let chosen = gcv(&data.fit(&Estimator::Ridge(k.max(floor).into())).unwrap(), n);
        let grid = data
            .fit_path((0..900).map(|i| Estimator::Ridge((floor * (f64::from(i) / 20.0).exp()).into())))
            .unwrap();
        let least = grid.iter().map(|fit| gcv(fit, n)).fold(f64::INFINITY, f64::min);
        assert!(chosen <= least * (1.0 + 1e-9), "seed {seed}: {chosen} against {least}");
    }
}

#[test]
fn leave_one_out_minimises_the_error_of_real_refits() {
    for (n, p) in [(15, 4), (10, 25)] {
        let (x, y) = sample(8, n, p, 0.4);
        let data = Regression::new(x.as_ref(), &y).scaling(Scaling::CentreOnly);
        // Kibria–Lukman's refits are those of ridge and least squares, which wide data do not have.
        for method in [Method::Ridge, Method::KibriaLukman].into_iter().take(if n > p { 2 } else { 1 }) {
            let estimator = method.estimator().with("k", "loo").unwrap();
            for point in data.curve(&estimator).unwrap().1.into_iter().step_by(7) {
                let refitted = refitted_loo(&x, &y, estimator.at(Tuning::K(point.parameter)));
                assert_close(&[point.error * n as f64], &[refitted], 1e-9);
            }
        }
        let Tuning::D(d) = data.fit(&Estimator::Liu(LiuD::Loo)).unwrap().tuning() else { panic!() };
        let liu = |d: f64| refitted_loo(&x, &y, Estimator::Liu(LiuD::Fixed(d)));
        let lowest = -data.spectrum().unwrap().eigenvalues().last().unwrap();
        assert!([(d - 0.01).max(lowest), (d + 0.01).min(1.0)].iter().all(|&other| liu(d) <= liu(other)));
    }
}

#[test]
fn boundaries_are_reported() {
    let x = [[1.0], [-1.0], [1.0], [-1.0], [1.0], [-1.0], [1.0], [-1.0]];
    let unrelated = Regression::from_rows(&x, &[1.0, 1.0, 2.0, 2.0, 4.0, 4.0, 3.0, 3.0]);
    let exact = Regression::from_rows(&x, &[3.0, 1.0, 3.0, 1.0, 3.0, 1.0, 3.0, 1.0]);
    for rule in [RidgeRule::Gcv, RidgeRule::Loo, RidgeRule::Reml] {
        let fit = unrelated.fit(&Estimator::Ridge(rule.into())).unwrap();
        assert_eq!((fit.tuning(), fit.warnings()), (Tuning::K(f64::INFINITY), &[Warning::FullShrinkage][..]));
        assert_eq!((fit.intercept(), fit.slopes()[0]), (2.5, 0.0));
        let fit = exact.fit(&Estimator::Ridge(rule.into())).unwrap();
        assert_eq!((fit.tuning(), fit.warnings()), (Tuning::K(0.0), &[Warning::NoShrinkage][..]));
    }
    assert_eq!(unrelated.fit(&Estimator::Pcr(Components::Cv)).unwrap().tuning(), Tuning::Components(0));
}

#[test]
fn a_count_that_splits_tied_eigenvalues_warns() {
    let x = Mat::from_fn(8, 3, |i, j| (i >> j & 1) as f64 * 0.1 * (j + 1) as f64);
    let y: Vec<f64> = std::iter::repeat_with(normals(1)).take(8).collect();
    let data = Regression::new(x.as_ref(), &y);
    let warnings = |count| data.fit(&Estimator::Pcr(Components::Count(count))).unwrap().warnings().to_vec();
    assert_eq!((warnings(2), warnings(3)), (vec![Warning::TiedEigenvalues], vec![]));
    assert_eq!(data.fit(&Estimator::Pcr(Components::Kaiser)).unwrap().tuning(), Tuning::Components(0));
    let pls = data.fit(&Estimator::Pls(Components::Count(2))).unwrap();
    assert_close(pls.slopes(), data.fit(&Estimator::Ols).unwrap().slopes(), 1e-13);
}
