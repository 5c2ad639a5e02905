//! Generalised VIFs and relations, against their definitions.

use collinear_core::faer::Mat;
use collinear_core::{Diagnostics, Moments, Regression, Severity, Term};

use crate::{assert_close, normals, pick_rows, sample, standardize};

fn diagnose(x: &Mat<f64>, terms: &[Term]) -> Diagnostics {
    Regression::new(x.as_ref(), &vec![0.0; x.nrows()]).diagnostics_by(terms).unwrap()
}

/// A number, a category of three levels whose first has four rows, and their interaction.
fn trial(reference: usize) -> Mat<f64> {
    let mut normal = normals(1);
    let level = |i: usize| if i < 4 { 0 } else { 1 + i % 2 };
    let dose: Vec<f64> = (0..120).map(|i| 5.0 + normal() + 0.5 * level(i) as f64).collect();
    let dummy = |i: usize, j: usize| f64::from(level(i) == (reference + j) % 3);
    Mat::from_fn(120, 5, |i, j| {
        [dose[i], dummy(i, 1), dummy(i, 2), dose[i] * dummy(i, 1), dose[i] * dummy(i, 2)][j]
    })
}

#[test]
fn gvif_is_its_ratio_of_determinants() {
    let (x, y) = sample(1, 40, 7, 0.5);
    let z = standardize(&x, &y).0;
    let determinant = |columns: Vec<usize>| {
        let part = Mat::from_fn(40, columns.len(), |i, j| z[(i, columns[j])]);
        (part.transpose() * &part).determinant()
    };
    let terms = [0..1, 1..3, 3..7].map(Term::new);
    for (term, found) in terms.iter().zip(diagnose(&x, &terms).terms) {
        let rest = (0..7).filter(|j| !term.columns.contains(j)).collect();
        let gvif =
            determinant(term.columns.clone().collect()) * determinant(rest) / determinant((0..7).collect());
        assert_close(
            &[found.gvif, found.per_column],
            &[gvif, gvif.powf(1.0 / term.columns.len() as f64)],
            1e-11,
        );
    }
    assert!(Regression::new(x.as_ref(), &y).diagnostics_by(&[Term::new(5..8)]).is_err());
}

#[test]
fn no_reference_level_changes_the_verdict_even_with_an_interaction() {
    let terms = [Term::new(0..1), Term::new(1..3), Term::new(3..5).with_margins(0..3)];
    for count in [2, 3] {
        let of =
            |reference| diagnose(&trial(reference).subcols(0, 2 * count - 1).to_owned(), &terms[..count]);
        let (small, large) = (of(0), of(1));
        assert!(small.vifs[1].unwrap() > 5.0);
        let judged = |it: &Diagnostics| it.terms.iter().map(|term| term.per_column).collect::<Vec<_>>();
        assert_close(&judged(&small), &judged(&large), 1e-10);
        assert_eq!((small.severity, small.dependencies.len()), (Severity::Negligible, 0));
    }
}

#[test]
fn every_relation_is_listed_and_explains_about_as_much_as_its_vif() {
    // Twenty pairs of near-twins, and a total of twenty columns.
    let mut normal = normals(2);
    let base = Mat::from_fn(400, 40, |_, _| normal());
    let x = Mat::from_fn(400, 61, |i, j| match j {
        ..40 => base[(i, j)],
        40..60 => base[(i, j - 20)] + 0.1 * normal(),
        _ => base.get(i, ..20).sum() + 0.05 * normal(),
    });
    let found = diagnose(&x, &[]);
    assert_eq!((found.dependencies.len(), found.unlisted), (21, 0));
    for relation in &found.dependencies {
        let predicted =
            |i: usize| relation.constant + relation.terms.iter().map(|&(j, b)| b * x[(i, j)]).sum::<f64>();
        let left: f64 = (0..400).map(|i| (x[(i, relation.column)] - predicted(i)).powi(2)).sum();
        let length = standardize(&x, &[0.0; 400]).2[relation.column];
        assert_close(&[relation.unexplained], &[left / (length * length)], 1e-8);
        assert!(found.vifs[relation.column].unwrap() * relation.unexplained < 1.6);
    }
}

#[test]
fn spectra_have_an_effective_rank_and_no_equations() {
    for rows in [15, 90] {
        let (x, _) = sample(3, rows, 30, 0.02);
        let found = diagnose(&x, &[]);
        assert!(found.is_spectral && found.dependencies.is_empty());
        assert_eq!(found.effective_rank(0.99), 1);
        assert!(!diagnose(&sample(3, rows, 30, 1.0).0, &[]).is_spectral);
    }
}

#[test]
fn weights_repeat_rows_and_moments_stand_for_them() {
    let ((x, y), terms) = (sample(4, 60, 4, 0.2), [Term::new(0..2), Term::new(2..4)]);
    let weights: Vec<f64> = (0..60).map(|row| f64::from(row % 3)).collect();
    let repeated = pick_rows(&x, &y, &(0..60).flat_map(|row| vec![row; row % 3]).collect::<Vec<_>>());
    let numbers =
        |it: Diagnostics| [it.eigenvalues, vec![it.terms[0].gvif, it.dependencies[0].constant]].concat();
    let weighted = Regression::new(x.as_ref(), &y).weights(&weights).diagnostics_by(&terms).unwrap();
    assert_close(&numbers(weighted), &numbers(diagnose(&repeated.0, &terms)), 1e-11);
    let mut moments = Moments::new(4);
    let (x, y) = sample(4, 8000, 4, 0.2);
    for first in [0, 4000] {
        moments.add(x.subrows(first, 4000), &y[first..][..4000], None).unwrap();
    }
    let merged = Regression::from_moments(&moments).diagnostics_by(&terms).unwrap();
    assert_close(&numbers(merged), &numbers(diagnose(&x, &terms)), 1e-11);
}

#[test]
fn a_category_of_many_levels_has_the_closed_form() {
    // Each of L levels has two rows. The number's VIF is 1/(1 − R²) of a one-way analysis of variance.
    let (levels, mut normal) = (Diagnostics::MOST_FOR_BELSLEY + 2, normals(5));
    let number: Vec<f64> = (0..2 * levels).map(|i| (i / 2 % 7) as f64 + normal()).collect();
    let x = Mat::from_fn(2 * levels, levels, |i, j| if j == 0 { number[i] } else { f64::from(i / 2 == j) });
    let found = diagnose(&x, &[Term::new(0..1), Term::new(1..levels)]);
    let within: f64 = number.chunks(2).map(|pair| (pair[0] - pair[1]).powi(2) / 2.0).sum();
    let vif = standardize(&x.subcols(0, 1).to_owned(), &number).2[0].powi(2) / within;
    assert_close(&[found.terms[0].gvif, found.terms[1].gvif], &[vif, vif], 1e-9);
    let inverse_trace: f64 = found.eigenvalues.iter().map(|eigenvalue| eigenvalue.recip()).sum();
    assert_close(&[inverse_trace], &[found.vifs.iter().flatten().sum()], 1e-9);
    assert!(found.belsley.is_none());
}
