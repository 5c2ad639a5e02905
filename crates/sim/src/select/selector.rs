//! A batch taken apart into its replications, each with its folds or its validation rows.

use collinear_core::Folds;
use collinear_core::spectral::{Pack, Real};

use super::net::Net;
use super::split::Split;
use super::subset;
use crate::Cell;
use crate::batch::{Scratch, each_lane, set_lane};
use crate::draw::Sampler;
use crate::effort::{Done, Phase};
use crate::study::{Judge, Selection};

/// One estimator's fits to a batch. They are NaN in a lane where it is undefined.
pub(crate) struct Selected {
    pub method: Selection,
    pub slopes: Vec<Pack>,
    /// The penalty, or the size.
    pub parameter: Pack,
    pub rss: Pack,
    pub explained: Pack,
}

impl Selected {
    pub fn new(method: Selection, p: usize) -> Self {
        Self {
            method,
            slopes: vec![Pack::ZERO; p],
            parameter: Pack::ZERO,
            rss: Pack::ZERO,
            explained: Pack::ZERO,
        }
    }
}

#[derive(Default)]
pub(crate) struct Selector {
    rows: Vec<Pack>,
    validation_rows: Vec<Pack>,
    replications: Scratch<Replication>,
}

/// The rows that a fit sees, and those that judge it.
type Deal = (Vec<usize>, Vec<usize>);

#[derive(Default)]
struct Replication {
    /// [X y], column after column, with any validation rows below the others.
    columns: Vec<f64>,
    /// It holds out the validation rows.
    whole: Split,
    folds: Vec<Split>,
    net: Net,
}

/// One lane of [`Selected`].
struct Fit {
    slopes: Vec<f64>,
    parameter: f64,
    rss: f64,
    explained: f64,
}

impl Selector {
    /// Fits every estimator to every lane. Row i is in fold i mod 10.
    pub fn fit(&mut self, cell: &Cell, sampler: &dyn Sampler, all: &mut [Selected], done: Done<'_>) {
        let is_judge = |who| all.iter().any(|selected| selected.method.judge() == who);
        sampler.rows(&mut self.rows, done);
        if is_judge(Judge::Validation) {
            sampler.validation_rows(&mut self.validation_rows);
        }
        let n = cell.n;
        let count = if is_judge(Judge::Folds) && n > 2 { Folds::default().count.min(n) } else { 0 };
        let folds: Vec<Deal> = (0..count).map(|fold| (0..n).partition(|i| i % count != fold)).collect();
        let whole: Deal = (0..n + self.validation_rows.len() / (cell.p + 1)).partition(|&i| i < n);
        let lanes = each_lane(|lane| {
            self.replications.with(|replication| {
                replication.read([&self.rows, &self.validation_rows], lane, cell.p + 1);
                replication.split(cell, &whole, &folds);
                let fits: Vec<Fit> =
                    all.iter().map(|selected| replication.fit(selected.method, cell)).collect();
                done(Phase::Selection, 1.0);
                fits
            })
        });
        for (lane, fits) in lanes.iter().enumerate() {
            for (selected, fit) in all.iter_mut().zip(fits) {
                set_lane(&mut selected.slopes, lane, &fit.slopes);
                selected.parameter.0[lane] = fit.parameter;
                (selected.rss.0[lane], selected.explained.0[lane]) = (fit.rss, fit.explained);
            }
        }
    }
}

impl Replication {
    fn read(&mut self, sets: [&[Pack]; 2], lane: usize, width: usize) {
        let height = (sets[0].len() + sets[1].len()) / width;
        self.columns.resize(height * width, 0.0);
        for (i, row) in sets.iter().flat_map(|rows| rows.chunks_exact(width)).enumerate() {
            self.columns[i..]
                .iter_mut()
                .step_by(height)
                .zip(row)
                .for_each(|(value, pack)| *value = pack.0[lane]);
        }
    }

    fn split(&mut self, cell: &Cell, whole: &Deal, folds: &[Deal]) {
        self.folds.resize(folds.len(), Split::default());
        for (split, (kept, held)) in self.folds.iter_mut().zip(folds).chain([(&mut self.whole, whole)]) {
            split.fill(&self.columns, cell.p + 1, kept, held, cell.preparation);
        }
    }

    fn fit(&mut self, method: Selection, cell: &Cell) -> Fit {
        let mut slopes = vec![0.0; cell.p];
        let parameter = self.select(method, cell, &mut slopes);
        if parameter.is_none() {
            slopes.fill(f64::NAN);
        }
        let (rss, explained) = self.whole.sums_of_squares(&slopes);
        slopes.iter_mut().zip(&self.whole.spreads).for_each(|(slope, spread)| *slope /= spread);
        Fit { slopes, parameter: parameter.unwrap_or(f64::NAN), rss, explained }
    }

    /// Writes the standardised slopes, and returns the penalty or the size.
    fn select(&mut self, method: Selection, cell: &Cell, slopes: &mut [f64]) -> Option<f64> {
        let judges =
            if method.judge() == Judge::Folds { &self.folds } else { std::slice::from_ref(&self.whole) };
        if judges.is_empty() || !self.whole.products.iter().all(|product| product.is_finite()) {
            return None;
        }
        match method {
            Selection::ElasticNet { penalty, l1_ratio } => {
                self.net.fit(penalty, l1_ratio, &self.whole, judges, slopes).ok()
            }
            Selection::BestSubset(size) => subset::fit(size, cell.df(), &self.whole, judges, slopes),
        }
    }
}
