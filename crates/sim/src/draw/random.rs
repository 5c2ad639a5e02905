//! Replications whose predictors are drawn afresh.

use collinear_core::faer::Mat;
use collinear_core::spectral::{HeldOut, Pack, Real, Spectrum, dot};
use collinear_core::{Folds, simd};
use rand_distr::ChiSquared;

use super::{Purpose, Sampler, Streams, fill, fill_normal};
use crate::batch::{Reduction, Reflector, add_scaled, uncentre};
use crate::model::{Covariance, Model, Noise};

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
    /// For normal errors, the square of each diagonal entry of Bartlett's factor.
    diagonal: Option<Vec<ChiSquared<f64>>>,
}

impl<'a> RandomSampler<'a> {
    pub fn new(model: &'a Model, covariance: &'a Covariance, streams: Streams) -> Self {
        let (n, p) = (model.n, model.beta.len());
        let chi_squared = |df| ChiSquared::new(df as f64).expect("the degrees of freedom are positive");
        let diagonal =
            matches!(model.noise, Noise::Normal).then(|| (1..n).rev().take(p + 1).map(chi_squared));
        let source = Source { model, covariance, streams, batch: 0, diagonal: diagonal.map(Vec::from_iter) };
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
            response += x * beta;
        }
        y[0] = response;
    }

    /// The means, and Bartlett's triangular factor of the scatter matrix: all that normal data say.
    fn sufficient(&self, diagonal: &[ChiSquared<f64>], means: &mut [Pack], root: &mut Vec<Pack>) {
        let (width, generator) =
            (self.width(), &mut self.streams.generator(Purpose::Replications, self.batch));
        root.resize(diagonal.len() * width, Pack::ZERO);
        fill_normal(means, generator);
        for (i, row) in root.chunks_exact_mut(width).enumerate() {
            fill(&mut row[i..=i], diagonal[i], generator);
            fill_normal(&mut row[i + 1..], generator);
        }
        simd!({
            let spread = (self.model.n as f64).sqrt().recip();
            for mean in &mut *means {
                *mean = *mean * spread;
            }
            self.mix(means, 0);
            for (i, row) in root.chunks_exact_mut(width).enumerate() {
                row[..i].fill(Pack::ZERO);
                row[i] = row[i].sqrt();
                self.mix(row, i);
            }
        });
    }

    fn each_row(&self, mut visit: impl FnMut(&[Pack])) {
        let generator = &mut self.streams.generator(Purpose::Replications, self.batch);
        let (mut row, p) = (vec![Pack::ZERO; self.width()], self.width() - 1);
        for _ in 0..self.model.n {
            fill_normal(&mut row[..p], generator);
            self.model.noise.fill(&mut row[p..], generator);
            if let Noise::Heteroscedastic(strength) = self.model.noise {
                // The variance is exp(γz)/E[exp(γz)], where z is the standardised first predictor.
                let z = self.covariance.first_standardised(&row[..p]);
                row[p] = row[p] * z.map(|z| (strength * (z - strength / 2.0) / 2.0).exp());
            }
            simd!(self.mix(&mut row, 0));
            visit(&row);
        }
    }

    /// The batch's rows. Normal data get the means plus Q·T, for a uniformly random centred
    /// orthonormal Q, which is the rows' exact distribution given their sufficient statistics.
    fn rows(&self) -> Vec<Pack> {
        let (n, width) = (self.model.n, self.width());
        let mut rows = Vec::with_capacity(n * width);
        let Some(diagonal) = &self.diagonal else {
            self.each_row(|row| rows.extend_from_slice(row));
            return rows;
        };
        let mut root = Vec::new();
        rows.resize(n * width, Pack::ZERO);
        self.sufficient(diagonal, &mut rows[..width], &mut root);
        rows[width..][..root.len()].copy_from_slice(&root);

        // Stewart's construction: reflection k sends axis k in a random direction among axes k and on.
        let generator = &mut self.streams.generator(Purpose::Rows, self.batch);
        let (mut direction, mut sums) = (vec![Pack::ZERO; n - 1], vec![Pack::ZERO; width]);
        for k in (0..diagonal.len()).rev() {
            let (v, affected) = (&mut direction[k..], &mut rows[(k + 1) * width..]);
            fill_normal(v, generator);
            simd!({
                let reflector = Reflector::new(v[0], dot(&v[1..], &v[1..]));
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
        match &source.diagonal {
            Some(diagonal) => source.sufficient(diagonal, &mut reduction.means, &mut reduction.root),
            None => {
                reduction.clear();
                source.each_row(|row| reduction.push(row));
            }
        }
        reduction.decompose(spectrum);
    }

    fn spectrum(&self) -> &Spectrum<Pack> {
        &self.spectrum
    }

    fn fit(&self, factors: &[Pack], errors: &mut [Pack], excess: &mut [Pack]) {
        let (beta, alpha, means) = (&self.source.model.beta, self.spectrum.alpha(), &self.reduction.means);
        let (p, rank) = (beta.len(), alpha.len());
        simd!(for (vector, factors) in errors.chunks_exact_mut(p).zip(factors.chunks_exact(rank)) {
            for ((value, &f), &alpha) in vector.iter_mut().zip(factors).zip(alpha) {
                *value = f * alpha;
            }
            vector[rank..].fill(Pack::ZERO);
        });
        self.reduction.to_slopes(errors);
        simd!(for (slopes, excess) in errors.chunks_exact_mut(p).zip(excess) {
            let intercept = means[p] - dot(slopes, means);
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
                add_scaled(row, -Pack::ONE, &self.reduction.means);
                for column in loadings.chunks_exact(width - 1) {
                    rotated.push(dot(column, row));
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
        let mut reduction = Reduction::new(p);
        let hold_out = |fold: usize| {
            reduction.clear();
            let mut held = Vec::with_capacity(n.div_ceil(count) * width);
            for (i, row) in rows.chunks_exact(width).enumerate() {
                if i % count == fold { held.extend_from_slice(row) } else { reduction.push(row) }
            }
            let rows = held.len() / width;
            let mut training = spectrum_of(n - rows, p);
            reduction.decompose(&mut training);
            let loadings = reduction.loadings(training.rank());
            let mut scores = Vec::with_capacity(rows * training.rank());
            simd!({
                for row in held.chunks_exact_mut(width) {
                    add_scaled(row, -Pack::ONE, &reduction.means);
                }
                for column in loadings.chunks_exact(p) {
                    for row in held.chunks_exact(width) {
                        scores.push(dot(column, row));
                    }
                }
            });
            HeldOut { training, scores, response: held.chunks_exact(width).map(|row| row[p]).collect(), rows }
        };
        (0..count).map(hold_out).collect()
    }

    fn data(&self, lane: usize) -> (Mat<f64>, Vec<f64>) {
        let (rows, width) = (self.source.rows(), self.source.width());
        let x = Mat::from_fn(self.source.model.n, width - 1, |i, j| rows[i * width + j].0[lane]);
        (x, rows.chunks_exact(width).map(|row| row[width - 1].0[lane]).collect())
    }
}
