//! Replications on one predictor matrix, in which only the errors are drawn afresh.

use std::cell::RefCell;
use std::sync::Arc;

use collinear_core::faer::Mat;
use collinear_core::simd;
use collinear_core::spectral::{HeldOut, Holdout, Pack, Real, Spectrum, dot};

use super::{Miss, Sampler};
use crate::Errors;
use crate::batch::{centre, score_by};
use crate::effort::Done;
use crate::model::{Basis, FixedDesign, Model, Noise};
use crate::random::{Generator, Purpose, Streams};

pub(super) struct FixedSampler {
    model: Arc<Model>,
    design: Arc<FixedDesign>,
    streams: Streams,
    batch: u64,
    beta: Vec<Pack>,
    /// U'Xβ.
    signal: Vec<Pack>,
    /// The mean of ε = y − Xβ, in which outliers count as errors.
    mean_error: Pack,
    /// U'ε.
    noise: Vec<Pack>,
    /// ε less its mean, where it was drawn row by row.
    centred_errors: Vec<Pack>,
    spectrum: Spectrum<Pack>,
    /// Scratch for `fit`, which a search calls often.
    coefficients: RefCell<Vec<Pack>>,
}

impl FixedSampler {
    pub fn new(model: &Arc<Model>, design: &Arc<FixedDesign>, streams: Streams) -> Self {
        let cell = &model.cell;
        let drawn_rows =
            if cell.errors == Errors::Normal && cell.contamination().is_none() { 0 } else { cell.n };
        let splat = |values: &[f64]| values.iter().map(|&value| Pack::splat(value)).collect::<Vec<_>>();
        Self {
            model: model.clone(),
            design: design.clone(),
            streams,
            batch: 0,
            coefficients: splat(&design.signal).into(),
            beta: splat(&model.beta),
            signal: splat(&design.signal),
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
        let (basis, mut errors) = (&self.design.basis, vec![Pack::ZERO; self.model.cell.n]);
        self.streams.generator(Purpose::Rows, self.batch).fill_normal(&mut errors);
        simd!({
            basis.centre(&mut errors);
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
        simd!(self.design.basis.add_expanded(&self.signal, &mut response));
        response
    }

    /// Writes ε for each row.
    fn draw_errors(&self, generator: &mut Generator, errors: &mut [Pack]) {
        let cell = &self.model.cell;
        Noise::new(cell.errors).fill(errors, generator);
        simd!(for (error, &spread) in errors.iter_mut().zip(&self.design.error_spreads) {
            *error = *error * spread;
        });
        if let Some(outliers) = cell.contamination() {
            let lever = self.along_steps(&self.beta);
            for (row, error) in errors.iter_mut().enumerate() {
                let [y, recorded, _] = outliers.shifts(row, cell.n);
                *error -= lever * recorded - y * cell.sigma;
            }
        }
    }

    /// What one unit of an outlier's shift adds to x'·`slopes`.
    fn along_steps(&self, slopes: &[Pack]) -> Pack {
        slopes.iter().zip(&self.design.steps).fold(Pack::ZERO, |sum, (&slope, &step)| sum + slope * step)
    }

    /// Xβ.
    fn mean_responses(&self) -> Vec<Pack> {
        let mut responses = vec![Pack::ZERO; self.model.cell.n];
        simd!(add_product(&self.design.x, &self.beta, &mut responses));
        responses
    }

    fn write_rows(&self, errors: impl Iterator<Item = Pack>, rows: &mut Vec<Pack>) {
        rows.clear();
        for ((x, mean), error) in self.design.x.row_iter().zip(self.mean_responses()).zip(errors) {
            rows.extend(x.iter().map(|&x| Pack::splat(x)).chain([mean + error]));
        }
    }
}

impl Sampler for FixedSampler {
    fn draw(&mut self, batch: u64, _: Done<'_>) {
        let (cell, basis) = (&self.model.cell, &self.design.basis);
        self.batch = batch;
        if self.model.redraw_beta(self.streams, batch, &mut self.beta) {
            let mut responses = self.mean_responses();
            simd!({
                basis.centre(&mut responses);
                basis.project(&responses, &mut self.signal);
            });
        }
        let generator = &mut self.streams.generator(Purpose::Replications, batch);
        let (mut errors, mut rss) = (std::mem::take(&mut self.centred_errors), Pack::ZERO);
        if errors.is_empty() {
            generator.fill_normal(&mut self.noise);
            let mut others = [Pack::ZERO; 2];
            generator.fill_normal(&mut others);
            if let df @ 1.. = self.spectrum.ols_df() {
                generator.make_chi_squared(&mut others[1..], |_| df as f64);
                rss = others[1] * cell.sigma.powi(2);
            }
            self.mean_error = others[0] * (f64::from(basis.intercept) * cell.sigma / (cell.n as f64).sqrt());
            self.noise.iter_mut().for_each(|z| *z = *z * cell.sigma);
        } else {
            self.draw_errors(generator, &mut errors);
            simd!({
                self.mean_error = basis.centre(&mut errors);
                basis.project(&errors, &mut self.noise);
                rss = (dot(&errors, &errors) - dot(&self.noise, &self.noise)).at_least(Pack::ZERO);
            });
        }
        self.centred_errors = errors;
        let projections: Vec<Pack> =
            self.noise.iter().zip(&self.signal).map(|(&noise, &s)| noise + s).collect();
        simd!(self.spectrum.set(&basis.singular_values, &projections, rss));
    }

    fn spectrum(&self) -> &Spectrum<Pack> {
        &self.spectrum
    }

    fn beta(&self) -> &[Pack] {
        &self.beta
    }

    fn fit(&self, vectors: &mut [Pack], misses: &mut [Miss]) {
        let (d, coefficients) = (self.spectrum.singular_values(), &mut *self.coefficients.borrow_mut());
        simd!(for (errors, miss) in vectors.chunks_exact_mut(self.beta.len()).zip(misses) {
            let mut misfit = Pack::ZERO;
            for (k, coefficient) in coefficients.iter_mut().enumerate() {
                *coefficient = errors[k];
                misfit += (errors[k] * d[k] - self.signal[k]).squared();
            }
            for (error, &beta) in errors.iter_mut().zip(&self.beta) {
                *error = -beta;
            }
            add_product(&self.design.loadings, coefficients, errors);
            *miss = match self.design.steps.is_empty() {
                true => Miss { level: self.mean_error, slopes: misfit * (self.model.cell.n as f64).recip() },
                false => self.miss(errors),
            };
        });
    }

    fn miss(&self, errors: &[Pack]) -> Miss {
        let cell = &self.model.cell;
        // Outliers move the means through which the fit passes.
        let shifts = (0..cell.n).map(|row| cell.outliers.unwrap_or_default().shifts(row, cell.n));
        let drift = shifts.map(|[_, recorded, real]| recorded + real).sum::<f64>() / cell.n as f64;
        let level =
            self.mean_error - self.along_steps(errors) * (drift * f64::from(cell.preparation.intercept));
        Miss { level, slopes: simd!(self.design.variance_of(errors)) }
    }

    fn loadings(&self) -> Vec<Pack> {
        splat_columns(&self.design.loadings)
    }

    fn largest_vif(&self) -> Pack {
        Pack::splat(self.design.largest_vif)
    }

    fn means(&self) -> Vec<Pack> {
        let share = f64::from(self.design.basis.intercept) / self.model.cell.n as f64;
        let mut means: Vec<Pack> = self.design.x.col_iter().map(|x| Pack::splat(x.sum() * share)).collect();
        means.push(dot(&means, &self.beta) + self.mean_error);
        means
    }

    fn rows(&self, rows: &mut Vec<Pack>, _: Done<'_>) {
        self.write_rows(self.centred_errors().into_iter().map(|error| self.mean_error + error), rows);
    }

    fn validation_rows(&self, rows: &mut Vec<Pack>) {
        let mut errors = vec![Pack::ZERO; self.model.cell.n];
        self.draw_errors(&mut self.streams.generator(Purpose::Validation, self.batch), &mut errors);
        self.write_rows(errors.into_iter(), rows);
    }

    fn score(&self, rows: &mut Vec<Pack>, _: Done<'_>) {
        score_by(self.loadings(), rows, self.beta.len());
    }

    fn rotate_rows(&self, rows: &mut Vec<Pack>, _: Done<'_>) {
        let u = &self.design.basis.u;
        let row = |(i, y)| (0..u.ncols()).map(move |k| Pack::splat(u[(i, k)])).chain([y]);
        rows.clear();
        rows.extend(self.centred_response().into_iter().enumerate().flat_map(row));
    }

    fn hold_out(
        &self,
        holdout: Holdout,
        response: Option<&[Pack]>,
        held_out: &mut Vec<HeldOut<Pack>>,
        _: &mut Vec<Pack>,
        _: Done<'_>,
    ) {
        let y = response.map_or_else(|| self.centred_response(), <[Pack]>::to_vec);
        let splits = if holdout == Holdout::EachRow { &self.design.single_rows } else { &self.design.folds };
        let pick = |rows: &[usize]| rows.iter().map(|&row| y[row]).collect::<Vec<_>>();
        let mut spent = std::mem::take(held_out).into_iter().map(|fold| fold.scores);
        let folds = splits.iter().map(|fold| {
            let (mut kept, mut response) = (pick(&fold.training_rows), pick(&fold.rows));
            let mut training = fold.training.blank_spectrum();
            let mut projections = vec![Pack::ZERO; training.rank()];
            simd!({
                let mean = fold.training.centre(&mut kept);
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
}

impl Basis {
    fn blank_spectrum(&self) -> Spectrum<Pack> {
        Spectrum::new(self.u.nrows(), self.intercept, self.varying_predictors, self.u.ncols())
    }

    /// Subtracts the mean and returns it, if there is an intercept.
    #[inline(always)]
    fn centre(&self, values: &mut [Pack]) -> Pack {
        if self.intercept { centre(values) } else { Pack::ZERO }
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
        add_product(&self.u, coordinates, vector);
    }
}

/// `vector` += `matrix`·`weights`. Four columns share each pass over the vector.
#[inline(always)]
fn add_product(matrix: &Mat<f64>, weights: &[Pack], vector: &mut [Pack]) {
    let (fours, others) = weights.as_chunks::<4>();
    for (group, &[w0, w1, w2, w3]) in fours.iter().enumerate() {
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| &matrix.col_as_slice(4 * group + k)[..vector.len()]);
        for i in 0..vector.len() {
            vector[i] = vector[i] + w0 * a[i] + w1 * b[i] + w2 * c[i] + w3 * d[i];
        }
    }
    for (k, &weight) in (4 * fours.len()..).zip(others) {
        for (value, &entry) in vector.iter_mut().zip(matrix.col_as_slice(k)) {
            *value += weight * entry;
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
