use collinear_core::lasso::{Gram, Path, Solver, solve};

use super::*;

/// To 10⁻⁹ of the penalty, down to where rounding the slopes themselves costs more than that.
#[track_caller]
fn assert_optimal(data: &Data, slopes: &[f64], penalties: Penalties, largest: f64, case: &str) {
    let rounding = 64.0 * f64::EPSILON * (largest + slopes.iter().map(|b| b.abs()).sum::<f64>());
    let allowed = 1e-9 * penalties.l1 + if penalties.l1 < 1e-4 * largest { rounding } else { 0.0 };
    let breach = data.breach(slopes, penalties);
    assert!(breach <= allowed, "{case}: {breach:e} at {penalties:?}, where the largest l1 is {largest:e}");
}

fn check_with(data: &Data, gram: &impl Gram, case: &str) {
    let (mut path, mut solver) = (Path::default(), Solver::default());
    let mut slopes = vec![0.0; data.response.len()];
    for l2 in [0.0, 1e-6, 0.3] {
        path.start(gram, l2);
        path.extend_to(gram, 0.0).expect(case);
        let knots = path.knots();
        for l1 in knots.windows(2).flat_map(|pair| [pair[0], pair[0].midpoint(pair[1]), pair[1]]) {
            path.slopes_at(l1, &mut slopes);
            assert_optimal(data, &slopes, Penalties { l1, l2 }, knots[0], case);
        }
    }
    solver.start(gram);
    let largest = solver.largest_l1();
    for (share, ratio) in
        [(0.5, 0.5), (0.1, 0.9), (1e-3, 0.1), (1e-3, 1.0), (0.3, 1.0), (3.0, 0.5), (1e-4, 0.5)]
    {
        let penalties = Penalties::mixed(share * largest / ratio, ratio);
        solver.solve(gram, penalties).expect(case);
        solver.slopes(&mut slopes);
        assert_optimal(data, &slopes, penalties, largest, case);
    }
    for (share, l2) in [(0.3, 1.0), (0.01, 10.0), (1e-3, 1e-2), (1e-4, 1e-4), (1e-6, 1e-7), (0.0, 0.1)] {
        let penalties = Penalties { l1: share * largest, l2 };
        assert_optimal(data, &solve(gram, penalties).expect(case), penalties, largest, case);
    }
}

fn check(x: &Mat<f64>, y: &[f64], case: &str) {
    let data = Data::new(x, y);
    check_with(&data, &data.stored(), case);
    check_with(&data, &data.columns(), case);
}

#[test]
fn tall_and_wide_data_at_any_correlation() {
    for (seed, (n, p)) in
        (0..).zip([(50, 8), (200, 40), (21, 20), (20, 20), (15, 60), (30, 200), (3, 9), (9, 1)])
    {
        for (correlation, noise) in [(0.0, 1.0), (0.9, 0.0), (0.9, 1.0), (0.9999, 0.01), (0.9999, 1.0)] {
            let x = equicorrelated(seed, n, p, correlation);
            check(&x, &response(seed, &x, noise), &format!("{n} × {p} at {correlation}, noise {noise}"));
        }
    }
}

#[test]
fn duplicated_dependent_and_constant_columns() {
    for seed in 0..40 {
        let base = equicorrelated(seed, [40, 8][seed as usize % 2], 6, 0.7);
        let x = Mat::from_fn(base.nrows(), 13, |i, j| match j {
            6 => base[(i, 0)],
            7 => -3.0 * base[(i, 1)],
            8 => base[(i, 0)] + base[(i, 1)],
            9 => base[(i, 2)] - base[(i, 3)],
            10 => 0.0,
            11 | 12 => base.row(i).sum(),
            _ => base[(i, j)],
        });
        check(&x, &response(seed, &x, 0.5), &format!("seed {seed}"));
    }
}

#[test]
fn twins_that_differ_by_anything_from_rounding_up() {
    for seed in 0..10 {
        for digits in 2..16 {
            let (base, mut normal) = (equicorrelated(seed, 30, 4, 0.5), normals(seed + 77));
            let x = Mat::from_fn(30, 12, |i, j| base[(i, j % 4)] + 0.1f64.powi(digits) * normal());
            check(&x, &response(seed, &x, 0.5), &format!("seed {seed}, {digits} digits"));
        }
    }
}

#[test]
fn ties_in_factorial_designs_and_small_whole_numbers() {
    let factorial = Mat::from_fn(16, 15, |i, j| f64::from((i & (j + 1)).count_ones() % 2));
    check(&factorial, &(0..16).map(|i| f64::from(i == 0)).collect::<Vec<_>>(), "all tied");
    let dummies = Mat::from_fn(12, 7, |i, j| f64::from(if j < 3 { i % 3 == j } else { i / 3 == j - 3 }));
    check(&dummies, &(0..12).map(|i| f64::from(i % 3 + i / 6)).collect::<Vec<_>>(), "every dummy");
    for seed in 0..400 {
        let (mut normal, n) = (normals(seed), 4 + seed as usize % 7);
        let x = Mat::from_fn(n, 5 + seed as usize % 23, |_, _| f64::from(normal() > 0.0));
        let y: Vec<f64> = (0..n).map(|_| normal().round()).collect();
        if Data::new(&x, &y).response.iter().any(|c| c.abs() > 1e-9) {
            check(&x, &y, &format!("seed {seed}"));
        }
    }
}

#[test]
fn screening_wide_data_misses_no_tie_copy_or_twin() {
    for seed in 0..12 {
        let (base, mut normal) = (equicorrelated(seed, 12, 70, 0.5), normals(seed + 9));
        let gap = [0.0, 1e-13, 1e-8, 1e-4][seed as usize % 4];
        let twins = Mat::from_fn(12, 280, |i, j| base[(i, j % 70)] + gap * normal());
        let binary = Mat::from_fn(6 + seed as usize, 260, |_, _| f64::from(normal() > 0.0));
        for (x, noise) in [(twins, 0.5), (binary, seed as f64 % 2.0)] {
            let data = Data::new(&x, &response(seed, &x, noise));
            check_with(&data, &data.columns(), &format!("seed {seed}, {} columns", x.ncols()));
        }
    }
}

#[test]
fn only_the_first_of_two_equal_columns_enters() {
    let base = equicorrelated(3, 40, 5, 0.8);
    let x = Mat::from_fn(40, 10, |i, j| base[(i, j % 5)]);
    let (data, mut path, mut slopes) = (Data::new(&x, &response(3, &x, 1.0)), Path::default(), [0.0; 10]);
    path.start(&data.columns(), 0.0);
    path.extend_to(&data.columns(), 0.0).unwrap();
    path.slopes_at(0.0, &mut slopes);
    assert_eq!(slopes.map(|b| b != 0.0), std::array::from_fn(|j| j < 5));
}

#[test]
fn hald_cement_has_the_reference_coefficients() {
    let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = include_str!("../../../../data/hald.csv").lines().skip(1).map(cells).collect();
    let data = Data::new(
        &Mat::from_fn(13, 4, |i, j| rows[i][j]),
        &rows.iter().map(|row| row[4]).collect::<Vec<_>>(),
    );
    let (mut solver, mut slopes) = (Solver::default(), [0.0; 4]);
    solver.start(&data.stored());
    for (ratio, expected) in [
        (1.0, [73.1030606, 1.3802654, 0.3939653, 0.0, -0.2316611]),
        (0.5, [87.8948776, 0.9233402, 0.2823057, -0.3176725, -0.3072227]),
    ] {
        solver.solve(&data.stored(), Penalties::mixed(0.5, ratio)).unwrap();
        solver.slopes(&mut slopes);
        let slopes: [f64; 4] = std::array::from_fn(|j| slopes[j] / data.deviations[j]);
        let intercept = data.mean - (0..4).map(|j| slopes[j] * data.means[j]).sum::<f64>();
        for (found, expected) in [intercept].into_iter().chain(slopes).zip(expected) {
            assert!((found - expected).abs() < 1e-7, "{found} is not {expected}");
        }
    }
}
