//! The generalised VIF of a term of several columns (Fox and Monette 1992).

use std::ops::Range;

use faer::Mat;
use faer::linalg::solvers::SolveLstsq;

use super::roots::{Roots, columns_of};
use super::severity::Severity;
use crate::error::Error;
use crate::rows::Scales;

/// Predictors that are judged together, such as the columns of one category.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Term {
    /// Its columns, counting from 0.
    pub columns: Range<usize>,
    /// For an interaction with a category, the columns of the terms that it is made of.
    pub margins: Vec<usize>,
}

impl Term {
    /// A term of these columns.
    pub fn new(columns: Range<usize>) -> Self {
        Self { columns, margins: Vec::new() }
    }

    /// An interaction with a category overlaps the terms that it is made of, by an amount that
    /// depends on the reference level. That overlap does not count towards the severity.
    pub fn with_margins(self, margins: impl IntoIterator<Item = usize>) -> Self {
        Self { margins: margins.into_iter().collect(), ..self }
    }

    /// The `terms`, once they are seen to fit the predictors. With none, each predictor is one.
    pub(super) fn checked(terms: &[Self], predictors: usize) -> Result<Vec<Self>, Error> {
        let ends = terms.iter().flat_map(|term| term.margins.iter().map(|j| j + 1).chain([term.columns.end]));
        match ends.max() {
            None => Ok((0..predictors).map(|j| Self::new(j..j + 1)).collect()),
            Some(found) if found > predictors => {
                Err(Error::Shape { what: "the terms' span", found, expected: predictors })
            }
            Some(_) => Ok(terms.to_vec()),
        }
    }
}

/// How much the other terms inflate the variance of one term's coefficients.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inflation {
    /// det(C)·det(C⁻¹) over the term's block of the correlation matrix C. For one column it is the
    /// VIF. It is ∞ in an exact dependency, and NaN if no column of the term varies.
    pub gvif: f64,
    /// How many of its columns vary.
    pub df: usize,
    /// GVIF^(1/df), which compares with a VIF, once interactions are freed of their
    /// [margins](Term::with_margins). No choice of reference level changes it.
    pub per_column: f64,
}

impl Inflation {
    /// How serious it is.
    pub fn severity(&self) -> Severity {
        if self.df == 0 { Severity::Negligible } else { Severity::of_vif(self.per_column) }
    }

    /// From ln GVIF, as it stands and without the margins.
    pub(super) fn new(df: usize, log: f64, free_log: f64) -> Self {
        let (gvif, per_column) = (log.max(0.0).exp(), (free_log.max(0.0) / df as f64).exp());
        if df == 0 {
            Self { gvif: f64::NAN, df, per_column: f64::NAN }
        } else {
            Self { gvif, df, per_column }
        }
    }
}

pub(super) fn inflation(
    roots: &Roots,
    scales: &Scales,
    vifs: &[Option<f64>],
    terms: &[Term],
) -> Vec<Inflation> {
    let places = scales.spread(None, |j, _| roots.kept.binary_search(&j).ok().map(|_| j));
    let kept =
        |columns: &mut dyn Iterator<Item = usize>| columns.filter_map(|j| places[j]).collect::<Vec<_>>();
    let freed = terms.iter().any(|term| !term.margins.is_empty()).then(|| {
        let (mut direct, mut inverse) = (roots.direct.clone(), roots.inverse.clone());
        for term in terms {
            let (own, margins) = (kept(&mut term.columns.clone()), kept(&mut term.margins.iter().copied()));
            free(&mut direct, &mut inverse, &own, &margins);
        }
        (direct, inverse)
    });
    let of_term = |term: &Term| {
        let vifs: Vec<f64> = term.columns.clone().filter_map(|j| vifs[j]).collect();
        if vifs.is_empty() || vifs.contains(&f64::INFINITY) {
            return Inflation::new(vifs.len(), f64::INFINITY, f64::INFINITY);
        }
        // A term and all the rest have the same GVIF, so the smaller side serves.
        let mut side = kept(&mut term.columns.clone());
        if 2 * side.len() > roots.kept.len() {
            side = roots.kept.iter().copied().filter(|j| side.binary_search(j).is_err()).collect();
        }
        let log = |direct, inverse| log_determinant(direct, &side) + log_determinant(inverse, &side);
        let plain = log(&roots.direct, &roots.inverse);
        let mut inflation =
            Inflation::new(vifs.len(), plain, freed.as_ref().map_or(plain, |it| log(&it.0, &it.1)));
        if let [vif] = vifs[..] {
            inflation.gvif = vif;
            inflation.per_column = if freed.is_some() { inflation.per_column } else { vif };
        }
        inflation
    };
    terms.iter().map(of_term).collect()
}

/// Replaces the `own` columns by their residuals on the `margins`, in both roots.
fn free(direct: &mut Mat<f64>, inverse: &mut Mat<f64>, own: &[usize], margins: &[usize]) {
    if own.is_empty() || margins.is_empty() {
        return;
    }
    let basis = columns_of(direct, margins);
    let slopes = basis.col_piv_qr().solve_lstsq(columns_of(direct, own));
    let (explained, moved) = (&basis * &slopes, columns_of(inverse, own) * slopes.transpose());
    for (k, &j) in own.iter().enumerate() {
        let mut column = direct.col_mut(j);
        column -= explained.col(k);
    }
    for (k, &j) in margins.iter().enumerate() {
        let mut column = inverse.col_mut(j);
        column += moved.col(k);
    }
}

/// ln det(A'A), for these columns A of the `root`.
fn log_determinant(root: &Mat<f64>, columns: &[usize]) -> f64 {
    match *columns {
        [] => 0.0,
        [j] => 2.0 * root.col(j).norm_l2().ln(),
        _ => {
            let factors = columns_of(root, columns).col_piv_qr();
            factors.thin_R().diagonal().column_vector().iter().map(|pivot| 2.0 * pivot.abs().ln()).sum()
        }
    }
}
