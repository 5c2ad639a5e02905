use collinear_core::lasso::{Fold, HeldOut, Mix, Search, Solver};

use super::*;

const FOLDS: usize = 5;

struct Split {
    training: Data,
    x: Mat<f64>,
    y: Mat<f64>,
    flat: [Vec<f64>; 4],
}

fn splits(x: &Mat<f64>, y: &[f64]) -> Vec<Split> {
    let split = |fold| {
        let (held, kept): (Vec<usize>, Vec<usize>) = (0..y.len()).partition(|i| i % FOLDS == fold);
        let kept_y: Vec<f64> = kept.iter().map(|&i| y[i]).collect();
        let training = Data::new(&Mat::from_fn(kept.len(), x.ncols(), |i, j| x[(kept[i], j)]), &kept_y);
        let x = Mat::from_fn(held.len(), x.ncols(), |i, j| {
            (x[(held[i], j)] - training.means[j]) / training.deviations[j]
        });
        let y = Mat::from_fn(held.len(), 1, |i, _| y[held[i]] - training.mean);
        let flat = [flat(&x), flat(&y), flat(&(x.transpose() * &x)), flat(&(x.transpose() * &y))];
        Split { training, x, y, flat }
    };
    (0..FOLDS).map(split).collect()
}

fn folds(splits: &[Split], by_products: bool) -> Vec<Fold<'_, Stored<'_>>> {
    let folds = splits.iter().map(|split| {
        let [x, y, matrix, response] = &split.flat;
        let held_out = match by_products {
            true => HeldOut::Products { gram: Stored { matrix, response }, total: split.y.squared_norm_l2() },
            false => HeldOut::Rows { x, y },
        };
        Fold { training: split.training.stored(), held_out, weight: y.len() as f64 }
    });
    folds.collect()
}

/// The pooled mean squared error, by solving each fold afresh.
fn refitted_error(splits: &[Split], penalties: Penalties) -> f64 {
    let error = |split: &Split| {
        let (mut solver, mut slopes) = (Solver::default(), Mat::zeros(split.x.ncols(), 1));
        solver.start(&split.training.stored());
        solver.solve(&split.training.stored(), penalties).unwrap();
        solver.slopes(slopes.col_as_slice_mut(0));
        (&split.y - &split.x * slopes).squared_norm_l2()
    };
    splits.iter().map(error).sum::<f64>() / splits.iter().map(|split| split.y.nrows() as f64).sum::<f64>()
}

#[test]
fn the_choice_has_its_stated_error_and_beats_a_fine_grid() {
    let mut search = Search::default();
    for (seed, (n, p)) in (0..).zip([(60, 8), (40, 30), (25, 50), (150, 90)]) {
        let x = equicorrelated(seed, n, p, 0.8);
        let splits = splits(&x, &response(seed, &x, 1.0));
        for (mix, tolerance) in [(Mix::Ratio(1.0), 1e-9), (Mix::Ratio(0.4), 5e-3), (Mix::Free, 1e-9)] {
            let by_rows = search.choose(&folds(&splits, false), mix).unwrap();
            let choice = search.choose(&folds(&splits, true), mix).unwrap();
            assert!((by_rows.best.l1 - choice.best.l1).abs() < 1e-8);
            assert!((refitted_error(&splits, choice.best) / choice.error - 1.0).abs() < tolerance);
            assert!((search.curve().at(choice.best.l1) / n as f64 / choice.error - 1.0).abs() < 1e-12);
            let sparser = refitted_error(&splits, choice.within_one_se);
            assert!((sparser / (choice.error + choice.std_error) - 1.0).abs() < tolerance, "{mix:?}");
            let ratio = if let Mix::Ratio(ratio) = mix { ratio } else { 1.0 };
            for step in 0..40 {
                let error = refitted_error(&splits, Penalties::mixed(3.0 * 0.85f64.powi(step), ratio));
                assert!(choice.error <= error * (1.0 + tolerance), "{n} × {p}, {mix:?}, step {step}");
            }
        }
    }
}

#[test]
fn a_search_on_wide_columns_has_its_stated_error() {
    let x = equicorrelated(7, 30, 300, 0.7);
    for dense in [0.0, 0.05] {
        let y: Vec<f64> =
            response(7, &x, 0.3).iter().zip(x.row_iter()).map(|(y, row)| y + dense * row.sum()).collect();
        let splits = splits(&x, &y);
        let by_columns = folds(&splits, false).into_iter().zip(&splits).map(|(fold, split)| Fold {
            training: split.training.columns(),
            held_out: fold.held_out,
            weight: fold.weight,
        });
        let by_columns: Vec<_> = by_columns.collect();
        for mix in [Mix::Ratio(1.0), Mix::Ratio(0.999), Mix::Ratio(0.05), Mix::Free] {
            let choice = Search::default().choose(&by_columns, mix).unwrap();
            assert!((refitted_error(&splits, choice.best) / choice.error - 1.0).abs() < 5e-3, "{mix:?}");
            let stored = Search::default().choose(&folds(&splits, false), mix).unwrap();
            assert!((choice.error / stored.error - 1.0).abs() < 1e-2, "{choice:?} against {stored:?}");
        }
    }
}

#[test]
fn a_free_net_takes_a_ridge_part_for_a_dense_signal_whatever_the_units() {
    let (x, mut normal) = (equicorrelated(1, 40, 30, 0.5), normals(2));
    let y: Vec<f64> = (0..40).map(|i| x.row(i).sum() / 10.0 + normal()).collect();
    let [plain, scaled] = [1.0, 1e6].map(|unit| {
        let splits = splits(&x, &y.iter().map(|y| y * unit).collect::<Vec<_>>());
        Search::default().choose(&folds(&splits, false), Mix::Free).unwrap().best
    });
    assert!(plain.l2 > 0.01 && plain.l2 == scaled.l2);
    assert!((plain.l1 - scaled.l1 / 1e6).abs() < 1e-9);
}

#[test]
fn a_search_stops_early_unless_least_squares_shows_a_late_minimum() {
    let (mut x, mut normal) = (equicorrelated(4, 500, 150, 0.0), normals(5));
    let hidden: Vec<f64> = (0..500).map(|_| normal()).collect();
    (0..500).for_each(|i| x[(i, 1)] = x[(i, 0)] + 1e-4 * hidden[i]);
    let mut search = Search::default();
    search.noise = Some((1.0, 400));
    for late in [0.0, 3.0] {
        let y: Vec<f64> = (0..500).map(|i| x[(i, 2)] + late * hidden[i] + normal()).collect();
        let choice = search.choose(&folds(&splits(&x, &y), true), Mix::Ratio(1.0)).unwrap();
        assert!(choice.error < 2.0, "{choice:?}");
        assert_eq!(search.curve().knots().last() > Some(&1e-3), late == 0.0);
    }
}
