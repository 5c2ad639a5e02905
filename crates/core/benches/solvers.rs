//! Every solver, from rows to coefficients, on small, tall and wide collinear data.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use collinear_core::faer::Mat;
use collinear_core::{Components, Diagnostics, Estimator, LiuD, Penalty, Regression, RidgeRule};
use criterion::{Criterion, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn solvers(criterion: &mut Criterion) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (n, p) in [(100, 5), (20_000, 50), (2000, 200), (100, 2000)] {
        let shared: Vec<f64> = (0..n).map(|_| rng.random()).collect();
        let x = Mat::from_fn(n, p, |i, _| 3.0 * shared[i] + rng.random::<f64>());
        let y: Vec<f64> = shared.iter().map(|shared| shared + rng.random::<f64>()).collect();
        let mut group = criterion.benchmark_group(format!("{n}x{p}"));
        group.sample_size(20);
        for (name, estimator) in [
            ("ols", Estimator::Ols),
            ("ridge", Estimator::Ridge(0.1.into())),
            ("ridge_hkb", Estimator::Ridge(RidgeRule::Hkb.into())),
            ("ridge_gcv", Estimator::Ridge(RidgeRule::Gcv.into())),
            ("ridge_loo", Estimator::Ridge(RidgeRule::Loo.into())),
            ("ridge_reml", Estimator::Ridge(RidgeRule::Reml.into())),
            ("pcr", Estimator::Pcr(Components::Count(3))),
            ("pcr_cv", Estimator::Pcr(Components::Cv)),
            ("pls", Estimator::Pls(Components::Count(3))),
            ("pls_cv", Estimator::Pls(Components::Cv)),
            ("liu", Estimator::Liu(LiuD::Gcv)),
            ("liu_loo", Estimator::Liu(LiuD::Loo)),
            ("kibria_lukman", Estimator::KibriaLukman(0.1.into())),
        ] {
            let fit = || Regression::new(x.as_ref(), &y).fit(&estimator);
            if fit().is_ok() {
                group.bench_function(name, |bencher| bencher.iter(fit));
            }
        }
        group.bench_function("diagnostics", |bencher| bencher.iter(|| Diagnostics::new(x.as_ref(), true)));
        group.bench_function("forecaster", |bencher| {
            bencher.iter(|| {
                let data = Regression::new(x.as_ref(), &y);
                data.forecaster(&data.fit(&Estimator::Ridge(Penalty::default()))?)
            })
        });
        let compare = || Regression::new(x.as_ref(), &y).compare(1, &|_, _| ());
        group.bench_function("compare", |bencher| bencher.iter(compare));
    }
}

criterion_group!(benches, solvers);
criterion_main!(benches);
