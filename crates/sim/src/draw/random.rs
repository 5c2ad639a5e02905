//! Replications whose predictors are drawn afresh.

use collinear_core::faer::Mat;
use collinear_core::spectral::{HeldOut, Pack, Real, Spectrum};
use collinear_core::{Folds, simd};

use super::source::Source;
use super::{Sampler, Streams};
use crate::batch::{Reduction, Scatter, add_scaled, fused_dot};
use crate::model::{Covariance, Model};

pub(super) struct RandomSampler<'a> {
    source: Source<'a>,
    reduction: Reduction,
    spectrum: Spectrum<Pack>,
}

impl<'a> RandomSampler<'a> {
    pub fn new(model: &'a Model, covariance: &'a Covariance, streams: Streams) -> Self {
        let (n, p) = (model.n, model.beta.len());
        let source = Source { model, covariance, streams, batch: 0 };
        Self { source, reduction: Reduction::new(p), spectrum: spectrum_of(n, p) }
    }
}

fn spectrum_of(n: usize, p: usize) -> Spectrum<Pack> {
    Spectrum::new(n, true, p, p.min(n - 1))
}

impl Sampler for RandomSampler<'_> {
    fn draw(&mut self, batch: u64) {
        let Self { source, reduction, spectrum } = self;
        source.batch = batch;
        source.draw(&mut reduction.scatter);
        reduction.decompose(spectrum);
    }

    fn spectrum(&self) -> &Spectrum<Pack> {
        &self.spectrum
    }

    fn fit(&self, factors: &[Pack], errors: &mut [Pack], excess: &mut [Pack]) {
        let (beta, alpha, means) =
            (&self.source.model.beta, self.spectrum.alpha(), &self.reduction.scatter.means);
        let (p, rank) = (beta.len(), alpha.len());
        simd!(for (vector, factors) in errors.chunks_exact_mut(p).zip(factors.chunks_exact(rank)) {
            for ((value, &f), &alpha) in vector.iter_mut().zip(factors).zip(alpha) {
                *value = f * alpha;
            }
            vector[rank..].fill(Pack::ZERO);
        });
        self.reduction.turn_into_slopes(errors);
        simd!(for (slopes, excess) in errors.chunks_exact_mut(p).zip(excess) {
            let intercept = means[p] - fused_dot(slopes, means);
            for (slope, &beta) in slopes.iter_mut().zip(beta) {
                *slope = *slope - beta;
            }
            *excess = intercept.squared() + self.source.covariance.variance_of(slopes);
        });
    }

    fn loadings(&self) -> Vec<Pack> {
        self.reduction.loadings(self.spectrum.rank())
    }

    fn largest_vif(&self) -> Pack {
        let (loadings, scales) = (self.loadings(), &self.reduction.scales);
        scales.iter().enumerate().fold(Pack::ONE, |largest, (j, &scale)| {
            let terms = loadings[j..].iter().step_by(scales.len()).zip(self.spectrum.eigenvalues());
            largest
                .at_least(terms.fold(Pack::ZERO, |vif, (&w, &lambda)| vif + (w / scale).squared() / lambda))
        })
    }

    fn rotate_rows(&self, rows: &mut Vec<Pack>) {
        let (n, width, rank) = (self.source.model.n, self.source.width(), self.spectrum.rank());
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

    /// The rows are exchangeable, so dealing them in turn is as good as a shuffle.
    fn hold_out(&self, held_out: &mut Vec<HeldOut<Pack>>, rows: &mut Vec<Pack>) {
        let (n, width) = (self.source.model.n, self.source.width());
        self.source.rows(rows);
        let (count, p) = (Folds::default().count.min(n), width - 1);
        let rows_of = |fold: usize| rows.chunks_exact(width).skip(fold).step_by(count);
        let scatter_of = |fold| {
            let mut scatter = Scatter::new(width);
            rows_of(fold).for_each(|row| scatter.push(row));
            scatter.compact();
            scatter
        };
        let folds: Vec<Scatter> = (0..count).map(scatter_of).collect();
        let mut reduction = Reduction::new(p);
        let mut spent = std::mem::take(held_out).into_iter().map(|fold| fold.scores);
        leave_each_out(&folds, Scatter::new(width), &mut |others| {
            let mut held = rows_of(held_out.len()).collect::<Vec<_>>().concat();
            let rows = held.len() / width;
            let mut training = spectrum_of(n - rows, p);
            reduction.scatter = others;
            reduction.decompose(&mut training);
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

    fn data(&self, lane: usize) -> (Mat<f64>, Vec<f64>) {
        let (mut rows, width) = (Vec::new(), self.source.width());
        self.source.rows(&mut rows);
        let x = Mat::from_fn(self.source.model.n, width - 1, |i, j| rows[i * width + j].0[lane]);
        (x, rows.chunks_exact(width).map(|row| row[width - 1].0[lane]).collect())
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
