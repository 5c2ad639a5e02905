//! Replications whose predictors are drawn afresh.

use std::sync::Arc;

use collinear_core::spectral::{HeldOut, Holdout, Pack, Real, Spectrum};
use collinear_core::{Folds, simd};

use super::source::Source;
use super::{Miss, Sampler};
use crate::Cell;
use crate::batch::{Reduction, Scatter, add_scaled, decompose_folds, fused_dot};
use crate::effort::{Done, Phase};
use crate::model::{Covariance, Model};
use crate::random::{Purpose, Streams};

/// From this many components, the folds are quicker one replication at a time.
const FEWEST_BY_LANE: usize = 40;

pub(super) struct RandomSampler {
    source: Source,
    reduction: Reduction,
    spectrum: Spectrum<Pack>,
    scratch: Vec<Pack>,
}

impl RandomSampler {
    pub fn new(model: &Arc<Model>, covariance: &Arc<Covariance>, streams: Streams) -> Self {
        let (cell, beta) = (&model.cell, model.beta.iter().map(|&beta| Pack::splat(beta)).collect());
        Self {
            source: Source { model: model.clone(), covariance: covariance.clone(), streams, batch: 0, beta },
            reduction: Reduction::new(cell.p, cell.preparation.scaling()),
            spectrum: spectrum_of(cell, cell.n),
            scratch: Vec::new(),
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

impl Sampler for RandomSampler {
    fn draw(&mut self, batch: u64, done: Done<'_>) {
        let Self { source, reduction, spectrum, scratch } = self;
        source.batch = batch;
        source.model.redraw_beta(source.streams, batch, &mut source.beta);
        source.draw(&mut reduction.scatter, scratch);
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

    fn rows(&self, rows: &mut Vec<Pack>, done: Done<'_>) {
        self.source.rows(rows, done);
    }

    fn validation_rows(&self, rows: &mut Vec<Pack>) {
        let cell = &self.source.model.cell;
        rows.clear();
        self.source.each_row(Purpose::Validation, cell.validation_rows.unwrap_or(cell.n), |row| {
            rows.extend_from_slice(row)
        });
    }

    fn score(&self, rows: &mut Vec<Pack>, done: Done<'_>) {
        self.reduction.score(rows, self.spectrum.rank(), done);
    }

    fn rotate_rows(&self, rows: &mut Vec<Pack>, done: Done<'_>) {
        let (n, width, rank) = (self.source.model.cell.n, self.source.width(), self.spectrum.rank());
        self.source.rows(rows, done);
        subtract(rows, &self.reduction.scatter.means);
        self.score(rows, done);
        simd!({
            let mut inverses = self.spectrum.singular_values().to_vec();
            for inverse in &mut inverses {
                *inverse = Pack::ONE / *inverse;
            }
            for i in 0..n {
                for (k, &inverse) in inverses.iter().enumerate() {
                    rows[i * (rank + 1) + k] = rows[i * width + k] * inverse;
                }
                rows[i * (rank + 1) + rank] = rows[(i + 1) * width - 1];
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
        done: Done<'_>,
    ) {
        let (cell, width) = (&self.source.model.cell, self.source.width());
        let count = if holdout == Holdout::EachRow { cell.n } else { Folds::default().count.min(cell.n) };
        let draw = |rows: &mut Vec<Pack>| {
            self.source.rows(rows, done);
            rows.chunks_exact_mut(width)
                .zip(response.unwrap_or_default())
                .for_each(|(row, &y)| row[cell.p] = y);
        };
        let mut training: Vec<_> =
            (0..count).map(|fold| spectrum_of(cell, cell.n - (cell.n - fold).div_ceil(count))).collect();
        draw(rows);
        if self.spectrum.rank() < FEWEST_BY_LANE {
            decompose_folds_in_lanes(rows, cell, &mut training, done);
        } else if decompose_folds(rows, width, cell.preparation, &mut training, done).is_none() {
            draw(rows);
            decompose_folds_in_lanes(rows, cell, &mut training, done);
        }
        let mut spent = std::mem::take(held_out).into_iter().map(|fold| fold.scores);
        held_out.extend(training.into_iter().enumerate().map(|(fold, training)| {
            let column = |j: usize| rows[fold * width + j..].iter().step_by(count * width).copied();
            let mut scores = spent.next().unwrap_or_default();
            scores.clear();
            (0..training.rank()).for_each(|k| scores.extend(column(k)));
            HeldOut { rows: cell.n - training.rows(), training, scores, response: column(cell.p).collect() }
        }));
    }
}

fn subtract(rows: &mut [Pack], means: &[Pack]) {
    simd!(for row in rows.chunks_exact_mut(means.len()) {
        add_scaled(row, -Pack::ONE, means);
    });
}

/// As [`decompose_folds`], but for sixteen replications at once and without cross-products.
fn decompose_folds_in_lanes(rows: &mut [Pack], cell: &Cell, training: &mut [Spectrum<Pack>], done: Done<'_>) {
    let (width, count) = (cell.p + 1, training.len());
    let scatter_of = |fold| {
        let mut scatter = Scatter::new(width);
        rows.chunks_exact(width).skip(fold).step_by(count).for_each(|row| scatter.push(row));
        scatter.compact();
        scatter
    };
    let folds: Vec<Scatter> = (0..count).map(scatter_of).collect();
    let (mut reduction, mut held, mut fold) =
        (Reduction::new(cell.p, cell.preparation.scaling()), Vec::new(), 0);
    leave_each_out(&folds, Scatter::new(width), &mut |others| {
        reduction.scatter = others;
        if !cell.preparation.intercept {
            reduction.scatter.move_to_origin(training[fold].rows());
        }
        reduction.decompose(&mut training[fold], &|_, _| {});
        held.clear();
        rows.chunks_exact(width).skip(fold).step_by(count).for_each(|row| held.extend_from_slice(row));
        subtract(&mut held, &reduction.scatter.means);
        reduction.score(&mut held, training[fold].rank(), &|_, _| {});
        for (row, scores) in
            rows.chunks_exact_mut(width).skip(fold).step_by(count).zip(held.chunks_exact(width))
        {
            row.copy_from_slice(scores);
        }
        fold += 1;
        done(Phase::Fold, Pack::LANES as f64);
    });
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::Preparation;

    #[test]
    fn folds_by_cross_products_are_those_of_the_rows_themselves() {
        for (n, p, scale, intercept) in [
            (45, 12, true, true),
            (45, 12, false, false),
            (23, 60, true, true),
            (23, 60, false, false),
            (45, 12, false, true),
        ] {
            let cell = Cell { n, p, preparation: Preparation { scale, intercept }, ..Cell::default() };
            let (count, mut rows) = (10, vec![Pack::ZERO; n * (p + 1)]);
            Streams::new(1, 2).generator(Purpose::Rows, 0).fill_uniform(&mut rows);
            let mut training: Vec<_> =
                (0..count).map(|fold| spectrum_of(&cell, n - (n - fold).div_ceil(count))).collect();
            let (mut expected_rows, mut expected) = (rows.clone(), training.clone());
            decompose_folds_in_lanes(&mut expected_rows, &cell, &mut expected, &|_, _| {});
            decompose_folds(&mut rows, p + 1, cell.preparation, &mut training, &|_, _| {}).unwrap();
            // A component's sign is arbitrary, but not its share of a prediction.
            let parts = |rows: &[Pack], training: &[Spectrum<Pack>]| -> Vec<f64> {
                let of_row = |(row, fold): (&[Pack], &Spectrum<Pack>)| -> Vec<Pack> {
                    let shares = row.iter().zip(fold.alpha()).map(|(&score, &alpha)| score * alpha);
                    shares.chain([row[p], fold.ols_rss()]).chain(fold.eigenvalues().iter().copied()).collect()
                };
                rows.chunks(p + 1)
                    .zip(training.iter().cycle())
                    .flat_map(of_row)
                    .flat_map(|pack| pack.0)
                    .collect()
            };
            for (found, expected) in parts(&rows, &training).into_iter().zip(parts(&expected_rows, &expected))
            {
                assert!(
                    (found - expected).abs() < 1e-8 * (1.0 + expected.abs()),
                    "{n}×{p}: {found} for {expected}"
                );
            }
        }
    }
}
