//! Replications whose predictors are drawn afresh.

use collinear_core::faer::Mat;
use collinear_core::spectral::{HeldOut, Pack, Real, Spectrum};
use collinear_core::{Folds, simd};

use super::{Purpose, Sampler, Streams};
use crate::Errors;
use crate::batch::{Reduction, Reflector, Scatter, add_scaled, fused_dot, uncentre};
use crate::model::{Covariance, Model};

pub(super) struct RandomSampler<'a> {
    source: Source<'a>,
    reduction: Reduction,
    spectrum: Spectrum<Pack>,
}

/// Everything that decides one batch's data.
struct Source<'a> {
    model: &'a Model,
    covariance: &'a Covariance,
    streams: Streams,
    batch: u64,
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

impl Source<'_> {
    fn width(&self) -> usize {
        self.model.beta.len() + 1
    }

    /// Turns independent unit variates, zero before `first`, into predictors and a response.
    #[inline(always)]
    fn mix(&self, row: &mut [Pack], first: usize) {
        let (x, y) = row.split_at_mut(self.model.beta.len());
        self.covariance.mix(x, first);
        let mut response = y[0] * self.model.sigma;
        for (&x, &beta) in x.iter().zip(&self.model.beta) {
            response = x.mul_add(Pack::splat(beta), response);
        }
        y[0] = response;
    }

    /// The means, and Bartlett's triangular factor of the scatter matrix: all that normal data say.
    fn sufficient(&self, means: &mut [Pack], root: &mut Vec<Pack>) {
        let (n, width) = (self.model.n, self.width());
        let (rows, mut generator) =
            (width.min(n - 1), self.streams.generator(Purpose::Replications, self.batch));
        root.resize(rows * width, Pack::ZERO);
        // The variates are drawn together at the front, and moved to their rows from the last up.
        let mut unplaced = rows * width - rows * (rows - 1) / 2;
        generator.fill_normal(means);
        generator.fill_normal(&mut root[..unplaced]);
        let mut diagonal = root[unplaced - rows..unplaced].to_vec();
        generator.to_chi_squared(&mut diagonal, |i| (n - 1 - i) as f64);
        unplaced -= rows;
        simd!({
            for i in (0..rows).rev() {
                for j in (i + 1..width).rev() {
                    unplaced -= 1;
                    root[i * width + j] = root[unplaced];
                }
                let row = &mut root[i * width..][..width];
                row[..i].fill(Pack::ZERO);
                row[i] = diagonal[i].sqrt();
                self.mix(row, i);
            }
            let spread = (n as f64).sqrt().recip();
            for mean in &mut *means {
                *mean = *mean * spread;
            }
            self.mix(means, 0);
        });
    }

    fn each_row(&self, mut visit: impl FnMut(&[Pack])) {
        const ROWS_AT_ONCE: usize = 8;
        let (mut generator, p) =
            (self.streams.generator(Purpose::Replications, self.batch), self.width() - 1);
        let (mut normals, mut errors) = (vec![Pack::ZERO; ROWS_AT_ONCE * p], [Pack::ZERO; ROWS_AT_ONCE]);
        let mut row = vec![Pack::ZERO; p + 1];
        for first in (0..self.model.n).step_by(ROWS_AT_ONCE) {
            let count = ROWS_AT_ONCE.min(self.model.n - first);
            generator.fill_normal(&mut normals[..count * p]);
            self.model.errors.fill(&mut errors[..count], &mut generator);
            for (normals, &error) in normals.chunks_exact(p).zip(&errors[..count]) {
                row[..p].copy_from_slice(normals);
                row[p] = error;
                if let Errors::Heteroscedastic(strength) = self.model.errors {
                    // The variance is exp(γz)/E[exp(γz)], where z is the standardised first predictor.
                    let z = self.covariance.first_standardised(normals);
                    row[p] = error * z.map(|z| (strength * (z - strength / 2.0) / 2.0).exp());
                }
                simd!(self.mix(&mut row, 0));
                visit(&row);
            }
        }
    }

    /// The batch's rows. Normal data get the means plus Q·T, for a uniformly random centred
    /// orthonormal Q, which is the rows' exact distribution given their sufficient statistics.
    fn rows(&self) -> Vec<Pack> {
        let (n, width) = (self.model.n, self.width());
        let mut rows = Vec::with_capacity(n * width);
        if self.model.errors != Errors::Normal {
            self.each_row(|row| rows.extend_from_slice(row));
            return rows;
        }
        let mut root = Vec::new();
        rows.resize(n * width, Pack::ZERO);
        self.sufficient(&mut rows[..width], &mut root);
        rows[width..][..root.len()].copy_from_slice(&root);

        // Stewart's construction: reflection k sends axis k in a random direction among axes k and on.
        let generator = &mut self.streams.generator(Purpose::Rows, self.batch);
        let (mut direction, mut sums) = (vec![Pack::ZERO; n - 1], vec![Pack::ZERO; width]);
        for k in (0..root.len() / width).rev() {
            let (v, affected) = (&mut direction[k..], &mut rows[(k + 1) * width..]);
            generator.fill_normal(v);
            simd!({
                let reflector = Reflector::new(v[0], fused_dot(&v[1..], &v[1..]));
                v[0] = reflector.head;
                for value in &mut affected[..width] {
                    *value = reflector.image.if_positive(*value, -*value);
                }
                sums.fill(Pack::ZERO);
                for (&v, row) in v.iter().zip(affected.chunks_exact(width)) {
                    add_scaled(&mut sums, v, row);
                }
                for (&v, row) in v.iter().zip(affected.chunks_exact_mut(width)) {
                    add_scaled(row, -v * reflector.weight, &sums);
                }
            });
        }
        uncentre(&mut rows, width);
        rows
    }
}

impl Sampler for RandomSampler<'_> {
    fn draw(&mut self, batch: u64) {
        let Self { source, reduction, spectrum } = self;
        source.batch = batch;
        match source.model.errors {
            Errors::Normal => source.sufficient(&mut reduction.scatter.means, &mut reduction.scatter.root),
            _ => {
                reduction.scatter.clear();
                source.each_row(|row| reduction.scatter.push(row));
            }
        }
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
        self.reduction.to_slopes(errors);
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

    fn rotated_rows(&self) -> Vec<Pack> {
        let (mut rows, width, mut loadings) = (self.source.rows(), self.source.width(), self.loadings());
        let mut rotated = Vec::with_capacity(self.source.model.n * (self.spectrum.rank() + 1));
        simd!({
            for (column, &d) in loadings.chunks_exact_mut(width - 1).zip(self.spectrum.singular_values()) {
                let inverse = Pack::ONE / d;
                for loading in column {
                    *loading = *loading * inverse;
                }
            }
            for row in rows.chunks_exact_mut(width) {
                add_scaled(row, -Pack::ONE, &self.reduction.scatter.means);
                for column in loadings.chunks_exact(width - 1) {
                    rotated.push(fused_dot(column, row));
                }
                rotated.push(row[width - 1]);
            }
        });
        rotated
    }

    /// The rows are exchangeable, so dealing them in turn is as good as a shuffle.
    fn held_out(&self) -> Vec<HeldOut<Pack>> {
        let (rows, n, width) = (self.source.rows(), self.source.model.n, self.source.width());
        let (count, p) = (Folds::default().count.min(n), width - 1);
        let rows_of = |fold: usize| rows.chunks_exact(width).skip(fold).step_by(count);
        let scatter_of = |fold| {
            let mut scatter = Scatter::new(width);
            rows_of(fold).for_each(|row| scatter.push(row));
            scatter.compact();
            scatter
        };
        let folds: Vec<Scatter> = (0..count).map(scatter_of).collect();
        let (mut reduction, mut held_out) = (Reduction::new(p), Vec::with_capacity(count));
        leave_each_out(&folds, Scatter::new(width), &mut |others| {
            let mut held = rows_of(held_out.len()).collect::<Vec<_>>().concat();
            let rows = held.len() / width;
            let mut training = spectrum_of(n - rows, p);
            reduction.scatter = others;
            reduction.decompose(&mut training);
            let loadings = reduction.loadings(training.rank());
            let mut scores = Vec::with_capacity(rows * training.rank());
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
        held_out
    }

    fn data(&self, lane: usize) -> (Mat<f64>, Vec<f64>) {
        let (rows, width) = (self.source.rows(), self.source.width());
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
