//! Training sets and held-out rows, made of a partition's parts.

use std::borrow::Cow;

use super::subset::{Subset, Table};
use super::whole::{Units, Whole, columns, fill_symmetric};
use crate::error::Error;
use crate::lasso::{Gram, HeldOut, Stored, Wide, is_wide};
use crate::numeric::sums::Gram as Products;
use crate::problem::Problem;
use crate::rows::{Convention, PartProducts, Rescaling};
use crate::splits::Plan;

pub(super) enum Parts<'p> {
    Products { parts: PartProducts, convention: Convention, units: Units },
    Rows { table: Table<'p>, plan: &'p Plan },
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
    /// From the parts' `products`, if the problem gave any.
    pub fn of(
        problem: &Problem<'_>,
        plan: &'p Plan,
        whole: &'p Whole,
        products: Option<PartProducts>,
    ) -> Result<Self, Error> {
        let (scales, units) = (&problem.data.scales, whole.units);
        if let Some(parts) = products {
            return Ok(Self::Products { parts, convention: scales.convention, units });
        }
        let z = problem.data.z()?;
        let table = Table {
            z: if whole.is_wide { Cow::from(&whole.values) } else { columns(z, units).into() },
            y: z.response(problem.response, 0..scales.rows),
            roots: z.rows.roots().map_or_else(|| vec![1.0; scales.rows], <[f64]>::to_vec),
            convention: scales.convention,
        };
        Ok(Self::Rows { table, plan })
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
                let sums = parts.sum(training);
                let (weight, mut rescalings) =
                    (PartProducts::weight(&sums), parts.rescalings(&sums, *convention));
                let response = rescalings.len() - 1;
                rescalings[..response].iter_mut().for_each(|rescaling| rescaling.factor *= units.z);
                rescalings[response].factor = weight.sqrt().recip();
                let (matrix, response, _) = rescaled(&sums, &rescalings, 1.0);
                let training = Training::Stored { matrix, response };
                if held_out.is_empty() {
                    return (training, Judges::Rows { x: Vec::new(), y: Vec::new() }, 0.0);
                }
                let sums = parts.sum(held_out);
                let (matrix, response, total) = rescaled(&sums, &rescalings, weight);
                (training, Judges::Products { matrix, response, total }, PartProducts::weight(&sums))
            }
        }
    }
}

/// `multiple` times X'X, X'y and y'y of the rescaled columns.
fn rescaled(sums: &Products, rescalings: &[Rescaling], multiple: f64) -> (Vec<f64>, Vec<f64>, f64) {
    let (sums, one, p) = (sums.lower(), rescalings.len(), rescalings.len() - 1);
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
