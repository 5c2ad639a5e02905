//! A batch taken apart into its replications, each with its folds or its validation rows.

use collinear_core::Folds;
use collinear_core::spectral::{Pack, Real};

use super::net::Net;
use super::split::Split;
use super::subset;
use crate::Cell;
use crate::draw::Sampler;
use crate::study::{NetPenalty, Selection, SubsetSize};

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

#[derive(Clone, Copy, PartialEq)]
enum Judge {
    Nobody,
    Folds,
    Validation,
}

fn judge(method: Selection) -> Judge {
    use {NetPenalty as Penalty, Selection::*, SubsetSize as Size};
    match method {
        ElasticNet { penalty: Penalty::Cv | Penalty::Cv1se, .. } | BestSubset(Size::Cv) => Judge::Folds,
        ElasticNet { penalty: Penalty::Validation, .. } | BestSubset(Size::Validation) => Judge::Validation,
        ElasticNet { penalty: Penalty::Fixed(_), .. }
        | BestSubset(Size::Fixed(_) | Size::Aic | Size::Bic) => Judge::Nobody,
    }
}

#[derive(Default)]
pub(crate) struct Selector {
    rows: Vec<Pack>,
    validation_rows: Vec<Pack>,
    /// One lane's [X y], column after column, with any validation rows below the others.
    columns: Vec<f64>,
    /// It holds out the validation rows.
    whole: Split,
    folds: Vec<Split>,
    net: Net,
}

impl Selector {
    /// Fits every estimator to every lane. Row i is in fold i mod 10.
    pub fn fit(&mut self, cell: &Cell, sampler: &dyn Sampler, all: &mut [Selected], done: &dyn Fn(u64)) {
        let (n, width) = (cell.n, cell.p + 1);
        let is_judge = |who| all.iter().any(|selected| judge(selected.method) == who);
        sampler.rows(&mut self.rows);
        if is_judge(Judge::Validation) {
            sampler.validation_rows(&mut self.validation_rows);
        }
        let count = if is_judge(Judge::Folds) && n > 2 { Folds::default().count.min(n) } else { 0 };
        let dealt: Vec<(Vec<usize>, Vec<usize>)> =
            (0..count).map(|fold| (0..n).partition(|i| i % count != fold)).collect();
        let (own, others): (Vec<usize>, Vec<usize>) =
            (0..n + self.validation_rows.len() / width).partition(|&i| i < n);
        self.folds.resize(count, Split::default());
        let mut slopes = vec![0.0; cell.p];
        for lane in 0..Pack::LANES {
            self.columns.clear();
            for j in 0..width {
                for rows in [&self.rows, &self.validation_rows] {
                    self.columns.extend(rows.chunks_exact(width).map(|row| row[j].0[lane]));
                }
            }
            self.whole.fill(&self.columns, width, &own, &others, cell.preparation);
            for (fold, (kept, held)) in self.folds.iter_mut().zip(&dealt) {
                fold.fill(&self.columns, width, kept, held, cell.preparation);
            }
            for selected in all.iter_mut() {
                let parameter = self.fit_one(selected.method, cell, &mut slopes);
                if parameter.is_none() {
                    slopes.fill(f64::NAN);
                }
                selected.parameter.0[lane] = parameter.unwrap_or(f64::NAN);
                (selected.rss.0[lane], selected.explained.0[lane]) = self.whole.sums_of_squares(&slopes);
                for ((slope, standardised), spread) in
                    selected.slopes.iter_mut().zip(&slopes).zip(&self.whole.spreads)
                {
                    slope.0[lane] = standardised / spread;
                }
            }
            done(1);
        }
    }

    fn fit_one(&mut self, method: Selection, cell: &Cell, slopes: &mut [f64]) -> Option<f64> {
        let judges =
            if judge(method) == Judge::Folds { &self.folds } else { std::slice::from_ref(&self.whole) };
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
