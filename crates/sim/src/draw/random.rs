//! Replications whose predictors are drawn afresh.

use collinear_core::spectral::{HeldOut, Holdout, Pack, Real, Spectrum};
use collinear_core::{Folds, simd};

use super::source::Source;
use super::{Miss, Sampler};
use crate::Cell;
use crate::batch::{Reduction, Scatter, add_scaled, fused_dot};
use crate::model::{Covariance, Model};
use crate::random::{Purpose, Streams};

pub(super) struct RandomSampler<'a> {
    source: Source<'a>,
    reduction: Reduction,
    spectrum: Spectrum<Pack>,
}

impl<'a> RandomSampler<'a> {
    pub fn new(model: &'a Model, covariance: &'a Covariance, streams: Streams) -> Self {
        let (cell, beta) = (&model.cell, model.beta.iter().map(|&beta| Pack::splat(beta)).collect());
        Self {
            source: Source { model, covariance, streams, batch: 0, beta, diagonal: Default::default() },
            reduction: Reduction::new(cell.p, cell.preparation.scaling()),
            spectrum: spectrum_of(cell, cell.n),
        }
    }

    #[inline(always)]
    fn miss_at(&self, intercept: Pack, errors: &[Pack]) -> Miss {
        Miss { level: intercept, slopes: self.source.covariance.variance_of(errors) }
    }
}

fn spectrum_of(cell: &Cell, rows: usize) -> Spectrum<Pack> {
    Spectrum::new(rows, cell.preparation.intercept, cell.p, cell.p.min(cell.preparation.df(rows)))
}

impl Sampler for RandomSampler<'_> {
    fn draw(&mut self, batch: u64, done: &dyn Fn(u64)) {
        let Self { source, reduction, spectrum } = self;
        source.batch = batch;
        source.model.redraw_beta(source.streams, batch, &mut source.beta);
        source.draw(&mut reduction.scatter);
        if !source.model.cell.preparation.intercept {
            reduction.scatter.move_to_origin(spectrum.rows());
        }
        reduction.decompose(spectrum, done);
    }

    fn spectrum(&self) -> &Spectrum<Pack> {
        &self.spectrum
    }

    fn beta(&self) -> &[Pack] {
        &self.source.beta
    }

    fn fit(&self, vectors: &mut [Pack], misses: &mut [Miss]) {
        let (beta, means) = (&self.source.beta, &self.reduction.scatter.means);
        let (p, rank) = (beta.len(), self.spectrum.rank());
        if rank < p {
            vectors.chunks_exact_mut(p).for_each(|vector| vector[rank..].fill(Pack::ZERO));
        }
        self.reduction.turn_into_slopes(vectors);
        simd!(for (slopes, miss) in vectors.chunks_exact_mut(p).zip(misses) {
            let intercept = means[p] - fused_dot(slopes, means);
            for (slope, &beta) in slopes.iter_mut().zip(beta) {
                *slope -= beta;
            }
            *miss = self.miss_at(intercept, slopes);
        });
    }

    fn miss(&self, errors: &[Pack]) -> Miss {
        let (beta, means) = (&self.source.beta, &self.reduction.scatter.means);
        simd!(self.miss_at(means[beta.len()] - fused_dot(beta, means) - fused_dot(errors, means), errors))
    }

    fn loadings(&self) -> Vec<Pack> {
        self.reduction.loadings(self.spectrum.rank())
    }

    fn largest_vif(&self) -> Pack {
        let (loadings, scales) = (self.loadings(), &self.reduction.inverse_lengths);
        scales.iter().enumerate().fold(Pack::ONE, |largest, (j, &scale)| {
            let terms = loadings[j..].iter().step_by(scales.len()).zip(self.spectrum.eigenvalues());
            largest
                .at_least(terms.fold(Pack::ZERO, |vif, (&w, &lambda)| vif + (w / scale).squared() / lambda))
        })
    }

    fn means(&self) -> Vec<Pack> {
        self.reduction.scatter.means.clone()
    }

    fn rows(&self, rows: &mut Vec<Pack>) {
        self.source.rows(rows);
    }

    fn validation_rows(&self, rows: &mut Vec<Pack>) {
        let cell = &self.source.model.cell;
        rows.clear();
        self.source.each_row(Purpose::Validation, cell.validation_rows.unwrap_or(cell.n), |row| {
            rows.extend_from_slice(row)
        });
    }

    fn rotate_rows(&self, rows: &mut Vec<Pack>) {
        let (n, width, rank) = (self.source.model.cell.n, self.source.width(), self.spectrum.rank());
        let (mut loadings, mut row) = (self.loadings(), vec![Pack::ZERO; width]);
        self.source.rows(rows);
        simd!({
            for (column, &d) in loadings.chunks_exact_mut(width - 1).zip(self.spectrum.singular_values()) {
                let inverse = Pack::ONE / d;
                for loading in column {
                    *loading = *loading * inverse;
                }
            }
            for i in 0..n {
                row.copy_from_slice(&rows[i * width..][..width]);
                add_scaled(&mut row, -Pack::ONE, &self.reduction.scatter.means);
                for (u, column) in rows[i * (rank + 1)..].iter_mut().zip(loadings.chunks_exact(width - 1)) {
                    *u = fused_dot(column, &row);
                }
                rows[i * (rank + 1) + rank] = row[width - 1];
            }
        });
        rows.truncate(n * (rank + 1));
    }

    /// Dealing the rows in turn is as good as a shuffle, and it spreads any outliers evenly.
    fn hold_out(
        &self,
        holdout: Holdout,
        response: Option<&[Pack]>,
        held_out: &mut Vec<HeldOut<Pack>>,
        rows: &mut Vec<Pack>,
    ) {
        let (cell, width) = (&self.source.model.cell, self.source.width());
        let (n, p) = (cell.n, cell.p);
        self.source.rows(rows);
        rows.chunks_exact_mut(width).zip(response.unwrap_or_default()).for_each(|(row, &y)| row[p] = y);
        let count = if holdout == Holdout::EachRow { n } else { Folds::default().count.min(n) };
        let rows_of = |fold: usize| rows.chunks_exact(width).skip(fold).step_by(count);
        let scatter_of = |fold| {
            let mut scatter = Scatter::new(width);
            rows_of(fold).for_each(|row| scatter.push(row));
            scatter.compact();
            scatter
        };
        let folds: Vec<Scatter> = (0..count).map(scatter_of).collect();
        let mut reduction = Reduction::new(p, cell.preparation.scaling());
        let mut spent = std::mem::take(held_out).into_iter().map(|fold| fold.scores);
        leave_each_out(&folds, Scatter::new(width), &mut |others| {
            let mut held = rows_of(held_out.len()).collect::<Vec<_>>().concat();
            let rows = held.len() / width;
            let mut training = spectrum_of(cell, n - rows);
            reduction.scatter = others;
            if !cell.preparation.intercept {
                reduction.scatter.move_to_origin(n - rows);
            }
            reduction.decompose(&mut training, &|_| {});
            let loadings = reduction.loadings(training.rank());
            let mut scores = spent.next().unwrap_or_default();
            scores.clear();
            simd!({
                for row in held.chunks_exact_mut(width) {
                    add_scaled(row, -Pack::ONE, &reduction.scatter.means);
                }
                for column in loadings.chunks_exact(p) {
                    for row in held.chunks_exact(width) {
                        scores.push(fused_dot(column, row));
                    }
                }
            });
            let response = held.chunks_exact(width).map(|row| row[p]).collect();
            held_out.push(HeldOut { training, scores, response, rows });
        });
    }
}

/// For each fold in turn, visits `outside` joined with all the other folds. Halving shares the work.
fn leave_each_out(folds: &[Scatter], outside: Scatter, visit: &mut dyn FnMut(Scatter)) {
    if folds.len() == 1 {
        return visit(outside);
    }
    let (first, second) = folds.split_at(folds.len() / 2);
    for (inner, others, mut joined) in [(first, second, outside.clone()), (second, first, outside)] {
        others.iter().for_each(|fold| joined.absorb(fold));
        joined.compact();
        leave_each_out(inner, joined, visit);
    }
}
