//! Replications on one predictor matrix, in which only the errors are drawn afresh.

use collinear_core::faer::Mat;
use collinear_core::simd;
use collinear_core::spectral::{HeldOut, Pack, Real, Spectrum, dot};

use super::{Purpose, Sampler, Streams};
use crate::Errors;
use crate::batch::centre;
use crate::model::{Basis, FixedDesign, Model};

pub(super) struct FixedSampler<'a> {
    model: &'a Model,
    design: &'a FixedDesign,
    streams: Streams,
    batch: u64,
    mean_error: Pack,
    /// U'ε.
    noise: Vec<Pack>,
    /// ε less its mean, where it was drawn row by row.
    centred_errors: Vec<Pack>,
    spectrum: Spectrum<Pack>,
}

impl<'a> FixedSampler<'a> {
    pub fn new(model: &'a Model, design: &'a FixedDesign, streams: Streams) -> Self {
        let drawn_rows = if model.errors == Errors::Normal { 0 } else { model.n };
        Self {
            model,
            design,
            streams,
            batch: 0,
            mean_error: Pack::ZERO,
            noise: vec![Pack::ZERO; design.signal.len()],
            centred_errors: vec![Pack::ZERO; drawn_rows],
            spectrum: design.basis.blank_spectrum(),
        }
    }

    fn centred_errors(&self) -> Vec<Pack> {
        if !self.centred_errors.is_empty() {
            return self.centred_errors.clone();
        }
        // Normal errors are U·U'ε plus a residual of known length in a uniformly random direction.
        let (basis, mut errors) = (&self.design.basis, vec![Pack::ZERO; self.model.n]);
        self.streams.generator(Purpose::Rows, self.batch).fill_normal(&mut errors);
        simd!({
            centre(&mut errors);
            let mut inside = vec![Pack::ZERO; self.noise.len()];
            basis.project(&errors, &mut inside);
            for value in &mut inside {
                *value = -*value;
            }
            basis.add_expanded(&inside, &mut errors);
            let rss = self.spectrum.ols_rss();
            let stretch = rss.if_positive((rss / dot(&errors, &errors)).sqrt(), Pack::ZERO);
            for error in &mut errors {
                *error = *error * stretch;
            }
            basis.add_expanded(&self.noise, &mut errors);
        });
        errors
    }

    fn centred_response(&self) -> Vec<Pack> {
        let mut response = self.centred_errors();
        let signal: Vec<Pack> = self.design.signal.iter().map(|&s| Pack::splat(s)).collect();
        simd!(self.design.basis.add_expanded(&signal, &mut response));
        response
    }
}

impl Sampler for FixedSampler<'_> {
    fn draw(&mut self, batch: u64) {
        self.batch = batch;
        let Self { model, design, noise, centred_errors: errors, .. } = self;
        let generator = &mut self.streams.generator(Purpose::Replications, batch);
        let mut rss = Pack::ZERO;
        if errors.is_empty() {
            generator.fill_normal(noise);
            let mut others = [Pack::ZERO; 2];
            generator.fill_normal(&mut others);
            if let df @ 1.. = self.spectrum.ols_df() {
                generator.make_chi_squared(&mut others[1..], |_| df as f64);
                rss = others[1] * model.sigma.powi(2);
            }
            self.mean_error = others[0] * (model.sigma / (model.n as f64).sqrt());
            noise.iter_mut().for_each(|z| *z = *z * model.sigma);
        } else {
            model.errors.fill(errors, generator);
            simd!({
                for (error, &spread) in errors.iter_mut().zip(&design.error_spreads) {
                    *error = *error * spread;
                }
                self.mean_error = centre(errors);
                design.basis.project(errors, noise);
                rss = (dot(errors, errors) - dot(noise, noise)).at_least(Pack::ZERO);
            });
        }
        let projections: Vec<Pack> = noise.iter().zip(&design.signal).map(|(&noise, &s)| noise + s).collect();
        simd!(self.spectrum.set(&design.basis.singular_values, &projections, rss));
    }

    fn spectrum(&self) -> &Spectrum<Pack> {
        &self.spectrum
    }

    fn fit(&self, factors: &[Pack], errors: &mut [Pack], excess: &mut [Pack]) {
        let (beta, loadings) = (&self.model.beta, &self.design.loadings);
        let (alpha, projections) = (self.spectrum.alpha(), self.spectrum.projections());
        let filters = factors.chunks_exact(alpha.len()).zip(errors.chunks_exact_mut(beta.len()));
        simd!(for ((factors, errors), excess) in filters.zip(excess) {
            for (error, &beta) in errors.iter_mut().zip(beta) {
                *error = Pack::splat(-beta);
            }
            let mut misfit = Pack::ZERO;
            for (k, &f) in factors.iter().enumerate() {
                let coefficient = f * alpha[k];
                for (error, &loading) in errors.iter_mut().zip(loadings.col_as_slice(k)) {
                    *error += coefficient * loading;
                }
                misfit += (f * projections[k] - self.design.signal[k]).squared();
            }
            *excess = self.mean_error.squared() + misfit * (self.model.n as f64).recip();
        });
    }

    fn loadings(&self) -> Vec<Pack> {
        splat_columns(&self.design.loadings)
    }

    fn largest_vif(&self) -> Pack {
        Pack::splat(self.design.largest_vif)
    }

    fn rotate_rows(&self, rows: &mut Vec<Pack>) {
        let u = &self.design.basis.u;
        let row = |(i, y)| (0..u.ncols()).map(move |k| Pack::splat(u[(i, k)])).chain([y]);
        rows.clear();
        rows.extend(self.centred_response().into_iter().enumerate().flat_map(row));
    }

    fn hold_out(&self, held_out: &mut Vec<HeldOut<Pack>>, _: &mut Vec<Pack>) {
        let y = self.centred_response();
        let pick = |rows: &[usize]| rows.iter().map(|&row| y[row]).collect::<Vec<_>>();
        let mut spent = std::mem::take(held_out).into_iter().map(|fold| fold.scores);
        let folds = self.design.folds.iter().map(|fold| {
            let (mut kept, mut response) = (pick(&fold.training_rows), pick(&fold.rows));
            let mut training = fold.training.blank_spectrum();
            let mut projections = vec![Pack::ZERO; training.rank()];
            simd!({
                let mean = centre(&mut kept);
                for value in &mut response {
                    *value -= mean;
                }
                fold.training.project(&kept, &mut projections);
                let rss = (dot(&kept, &kept) - dot(&projections, &projections)).at_least(Pack::ZERO);
                training.set(&fold.training.singular_values, &projections, rss);
            });
            // The scores are the same in every batch.
            let scores = spent.next().unwrap_or_else(|| splat_columns(&fold.scores));
            HeldOut { training, scores, rows: response.len(), response }
        });
        held_out.extend(folds);
    }

    fn data(&self, lane: usize) -> (Mat<f64>, Vec<f64>) {
        let x = &self.design.x;
        let response = |(i, error): (usize, Pack)| {
            let mean: f64 = x.row(i).iter().zip(&self.model.beta).map(|(x, beta)| x * beta).sum();
            mean + (self.mean_error + error).0[lane]
        };
        (x.clone(), self.centred_errors().into_iter().enumerate().map(response).collect())
    }
}

impl Basis {
    fn blank_spectrum(&self) -> Spectrum<Pack> {
        Spectrum::new(self.u.nrows(), true, self.varying_predictors, self.u.ncols())
    }

    /// `projections` = U'·`vector`.
    #[inline(always)]
    fn project(&self, vector: &[Pack], projections: &mut [Pack]) {
        for (k, projection) in projections.iter_mut().enumerate() {
            let mut sum = Pack::ZERO;
            for (&value, &u) in vector.iter().zip(self.u.col_as_slice(k)) {
                sum += value * u;
            }
            *projection = sum;
        }
    }

    /// `vector` += U·`coordinates`.
    #[inline(always)]
    fn add_expanded(&self, coordinates: &[Pack], vector: &mut [Pack]) {
        for (k, &coordinate) in coordinates.iter().enumerate() {
            for (value, &u) in vector.iter_mut().zip(self.u.col_as_slice(k)) {
                *value += coordinate * u;
            }
        }
    }
}

fn splat_columns(matrix: &Mat<f64>) -> Vec<Pack> {
    let mut packs = Vec::with_capacity(matrix.nrows() * matrix.ncols());
    for k in 0..matrix.ncols() {
        packs.extend(matrix.col_as_slice(k).iter().map(|&value| Pack::splat(value)));
    }
    packs
}
