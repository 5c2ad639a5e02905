//! Standard errors that allow for dependence cover the truth, or say that they cannot.

use collinear_core::faer::Mat;
use collinear_core::{Loss, Regression, StandardErrors, Support};

use crate::normals;

/// The support of the intercept and of each slope, where row i of the design is `row(i)` and a normal.
fn supports(rows: usize, errors: &StandardErrors, row: impl Fn(usize) -> Vec<f64>) -> Vec<Support> {
    let (mut normal, width) = (normals(1), row(0).len());
    let x = Mat::from_fn(rows, width + 1, |i, j| if j < width { row(i)[j] } else { normal() });
    let y: Vec<f64> = (0..rows).map(|_| normal()).collect();
    let inference = Regression::new(&x, &y).inference_with(errors, &[]).unwrap();
    let all = inference.intercept.into_iter().chain(inference.slopes.into_iter().flatten());
    all.inspect(|it| assert_eq!(it.std_error.is_nan(), it.support == Support::One))
        .map(|it| it.support)
        .collect()
}

#[test]
fn a_contrast_with_one_group_has_no_error_however_it_is_coded() {
    use Support::{Ample, Few, One};
    // Groups with fewer and with more rows than there are coefficients.
    for size in [2, 15] {
        let group = move |row: usize| row % 20;
        let rows = 20 * size;
        let clustered = StandardErrors::Cluster((0..rows).map(|row| group(row) as u32).collect());
        let in_time = StandardErrors::Hac((0..rows).map(|row| group(row) as f64).collect());
        for errors in [&clustered, &in_time] {
            let marking = |groups: usize, own: f64, others: f64| {
                supports(rows, errors, |row| vec![if group(row) < groups { own } else { others }])
            };
            assert_eq!(marking(1, 1.0, 0.0), [Ample, One, Ample]);
            assert_eq!(marking(1, 0.0, 1.0), [One, One, Ample]);
            assert_eq!(marking(1, 2.0, 1.0), [One, One, Ample]);
            assert_eq!(marking(2, 1.0, 0.0), [Ample, Few, Ample]);
            assert_eq!(marking(10, 1.0, 0.0), [Ample; 3]);
            let nearly = |row| vec![f64::from(group(row) == 0) + 0.01 * (row as f64).sin()];
            assert_eq!(supports(rows, errors, nearly)[1], One);

            let levels =
                supports(rows, errors, |row| (1..20).map(|it| f64::from(group(row) == it)).collect());
            assert_eq!(levels, [&[One; 20][..], &[Ample]].concat());
        }
    }
}

#[test]
fn a_short_spell_in_a_series_too_long_to_correct_has_no_error() {
    let errors = StandardErrors::Hac((0..20_000).map(f64::from).collect());
    let spells = [5000..5001, 9990..10_020, 12_000..16_000];
    let row = |t: usize| {
        let marks = spells.iter().map(|spell| f64::from(spell.contains(&t)));
        marks.chain((1..4).map(|j| ((j * t) as f64).sin())).collect()
    };
    assert_eq!(
        supports(20_000, &errors, row)[..4],
        [Support::Ample, Support::One, Support::One, Support::Ample]
    );
}

#[test]
fn hac_intervals_cover_a_spell_and_a_trend_with_several_rows_to_a_period() {
    let mut covered = [0; 3];
    for seed in 0..200 {
        let mut normal = normals(seed);
        let shocks: Vec<f64> =
            (0..100).scan(0.0, |at, _| Some(std::mem::replace(at, 0.6 * *at + normal()))).collect();
        let x: Vec<[f64; 3]> = (0..500)
            .map(|row| [f64::from((40..46).contains(&(row / 5))), f64::from(row / 5), normal()])
            .collect();
        let y: Vec<f64> = (0..500).map(|row| shocks[row / 5] + normal()).collect();
        let errors = StandardErrors::Hac((0..500).map(|row| f64::from(row / 5)).collect());
        let slopes = Regression::new(&x, &y).inference_with(&errors, &[]).unwrap().slopes;
        for (covered, slope) in covered.iter_mut().zip(slopes) {
            *covered += usize::from(slope.unwrap().p_value().unwrap() > 0.05);
        }
    }
    assert!(covered.iter().all(|count| (170..199).contains(count)), "{covered:?} of 200");
}

#[test]
fn hac_intervals_cover_the_slopes_of_trending_predictors() {
    let mut covered = 0;
    for seed in 0..150 {
        let (mut normal, mut state) = (normals(seed), [0.0; 5]);
        let mut next = |_| {
            state
                .iter_mut()
                .zip([1.0, 1.0, 1.0, 1.0, 0.8])
                .for_each(|(value, carry)| *value = carry * *value + normal());
            ([state[0], state[1], state[2], state[3]], state[4])
        };
        let (x, y): (Vec<_>, Vec<_>) = (0..120).map(&mut next).unzip();
        let errors = StandardErrors::Hac((0..120).map(f64::from).collect());
        let slopes = Regression::new(&x, &y).inference_with(&errors, &[]).unwrap().slopes;
        covered += slopes.iter().flatten().filter(|slope| slope.p_value().unwrap() > 0.05).count();
    }
    // The cosine estimator alone covers about four in five.
    assert!((528..590).contains(&covered), "{covered} of 600");
}

#[test]
fn a_robust_fit_s_intervals_cover_under_an_uneven_spread() {
    let mut covered = 0;
    for seed in 0..200 {
        let mut normal = normals(seed);
        let x: Vec<[f64; 1]> = (0..150).map(|_| [normal()]).collect();
        let y: Vec<f64> = x.iter().map(|[x]| (0.2 + x * x) * normal()).collect();
        let data = Regression::new(&x, &y).loss(Loss::Huber);
        let slope = data.inference_with(&StandardErrors::Hc3, &[]).unwrap().slopes[0].unwrap();
        covered += usize::from(slope.p_value().unwrap() > 0.05);
    }
    assert!(covered >= 178, "{covered} of 200");
}
