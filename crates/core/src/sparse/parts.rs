//! Training sets and held-out rows, made of a partition's parts.

use std::borrow::Cow;

use faer::Mat;
use rayon::prelude::*;

use super::subset::{Rescaling, Subset, Table};
use super::whole::{Units, Whole, columns, fill_symmetric};
use crate::error::Error;
use crate::lasso::{Gram, HeldOut, Stored, Wide, is_wide};
use crate::numeric::vectors::subtract_multiple;
use crate::problem::{Partition, Problem};
use crate::rows::Convention;
use crate::splits::Plan;

pub(super) enum Parts<'p> {
    /// The lower triangle of each part's cross-products of Z's columns, y and 1.
    Products {
        parts: Vec<Mat<f64>>,
        convention: Convention,
        units: Units,
    },
    Rows {
        table: Table<'p>,
        plan: &'p Plan,
    },
}

pub(super) enum Training<'t> {
    Stored { matrix: Vec<f64>, response: Vec<f64> },
    Wide(Subset<'t>),
}

/// [`HeldOut`], owned.
pub(super) enum Judges {
    Rows { x: Vec<f64>, y: Vec<f64> },
    Products { matrix: Vec<f64>, response: Vec<f64>, total: f64 },
}

impl<'p> Parts<'p> {
    pub fn of(problem: &Problem<'_>, partition: &'p Partition, whole: &'p Whole) -> Result<Self, Error> {
        let (scales, units) = (&problem.data.scales, whole.units);
        if let Some(moments) = partition.parts() {
            let parts =
                moments.par_iter().map(|part| part.products_about(scales, problem.response)).collect();
            return Ok(Self::Products { parts, convention: scales.convention, units });
        }
        let z = problem.data.z()?;
        let table = Table {
            z: if whole.is_wide { Cow::from(&whole.values) } else { columns(z, units).into() },
            y: z.response(problem.response, 0..scales.rows),
            roots: z.rows.roots().map_or_else(|| vec![1.0; scales.rows], <[f64]>::to_vec),
            convention: scales.convention,
        };
        Ok(Self::Rows { table, plan: &partition.plan })
    }

    /// The `training` parts, and the `held_out` ones with their total weight.
    pub fn split(&self, training: &[u32], held_out: &[u32]) -> (Training<'_>, Judges, f64) {
        match self {
            Self::Rows { table, plan } => {
                let subset = Subset::new(table, plan.rows(training));
                let (x, y, weight) = subset.standardize(&plan.rows(held_out));
                let training = match is_wide(subset.rows(), subset.response().len()) {
                    true => Training::Wide(subset),
                    false => {
                        Training::Stored { matrix: subset.matrix(), response: subset.response().to_vec() }
                    }
                };
                (training, Judges::Rows { x, y }, weight)
            }
            Self::Products { parts, convention, units } => {
                let (sums, one) = (sum(parts, training), parts[0].nrows() - 1);
                let (weight, total) =
                    (sums[(one, one)], parts.iter().map(|part| part[(one, one)]).sum::<f64>());
                let rescaling = |j: usize| {
                    let own = [weight, sums[(one, j)] * units.z, sums[(j, j)] * units.z * units.z];
                    let Rescaling { shift, factor } = Rescaling::new(*convention, own, weight / total);
                    Rescaling { shift: shift / units.z, factor: factor * units.z }
                };
                let mut rescalings: Vec<Rescaling> = (0..one).map(rescaling).collect();
                rescalings[one - 1].factor = weight.sqrt().recip();
                let (matrix, response, _) = rescaled(&sums, &rescalings, 1.0);
                let training = Training::Stored { matrix, response };
                if held_out.is_empty() {
                    return (training, Judges::Rows { x: Vec::new(), y: Vec::new() }, 0.0);
                }
                let sums = sum(parts, held_out);
                let (matrix, response, total) = rescaled(&sums, &rescalings, weight);
                (training, Judges::Products { matrix, response, total }, sums[(one, one)])
            }
        }
    }
}

fn sum<'m>(parts: &'m [Mat<f64>], wanted: &[u32]) -> Cow<'m, Mat<f64>> {
    let mut sum = Cow::Borrowed(&parts[wanted[0] as usize]);
    for part in wanted[1..].iter().map(|&part| &parts[part as usize]) {
        for j in 0..part.ncols() {
            subtract_multiple(&mut sum.to_mut().col_as_slice_mut(j)[j..], -1.0, &part.col_as_slice(j)[j..]);
        }
    }
    sum
}

/// `multiple` times X'X, X'y and y'y of the rescaled columns.
fn rescaled(sums: &Mat<f64>, rescalings: &[Rescaling], multiple: f64) -> (Vec<f64>, Vec<f64>, f64) {
    let (one, p) = (rescalings.len(), rescalings.len() - 1);
    let totals: Vec<f64> = sums.row(one).iter().copied().collect();
    let entry = |i: usize, j: usize| {
        let (a, b) = (rescalings[i], rescalings[j]);
        let centred = sums[(i, j)] - a.shift * totals[j] - b.shift * (totals[i] - a.shift * totals[one]);
        centred * a.factor * b.factor * multiple
    };
    let mut matrix = vec![0.0; p * p];
    fill_symmetric(&mut matrix, p, entry);
    (matrix, (0..p).map(|j| entry(p, j)).collect(), entry(p, p))
}

impl Judges {
    pub fn view(&self) -> HeldOut<'_> {
        match self {
            Self::Rows { x, y } => HeldOut::Rows { x, y },
            Self::Products { matrix, response, total } => {
                HeldOut::Products { gram: Stored { matrix, response }, total: *total }
            }
        }
    }
}

impl Gram for &Training<'_> {
    fn response(&self) -> &[f64] {
        match self {
            Training::Stored { response, .. } => response,
            Training::Wide(subset) => subset.response(),
        }
    }

    fn column(&self, column: usize, rows: &[usize], entries: &mut [f64]) {
        match self {
            Training::Stored { matrix, response } => {
                Stored { matrix, response }.column(column, rows, entries)
            }
            Training::Wide(subset) => subset.column(column, rows, entries),
        }
    }

    fn wide(&self) -> Option<&dyn Wide> {
        match self {
            Training::Stored { .. } => None,
            Training::Wide(subset) => Some(subset),
        }
    }
}
