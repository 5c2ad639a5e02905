//! One batch's data, when the predictors are random.
//!
//! Normal predictors look the same from every direction. So as long as the errors are independent
//! of them, the fit sees only Bartlett's triangular factor and the errors' mean and length, and no
//! rows of X need be drawn. Heteroscedastic errors and outliers are drawn with X row by row.

use std::sync::Arc;

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};
use rayon::prelude::*;

use super::orientation::{orient, reflect};
use crate::Errors;
use crate::batch::{Scatter, centre, fused_dot, uncentre};
use crate::effort::Done;
use crate::model::{Covariance, Model, Noise};
use crate::random::{Generator, Purpose, Streams};

/// From this many entries, a root is worth sharing among threads.
const SHARED: usize = 100_000;

pub(super) struct Source {
    pub model: Arc<Model>,
    pub covariance: Arc<Covariance>,
    pub streams: Streams,
    pub batch: u64,
    pub beta: Vec<Pack>,
}

impl Source {
    /// The columns of [X y].
    pub fn width(&self) -> usize {
        self.beta.len() + 1
    }

    /// `diagonal` is scratch. Allocating it would be a fiftieth of a small study's time.
    pub fn draw(&self, scatter: &mut Scatter, diagonal: &mut Vec<Pack>) {
        if self.model.cell.draws_rows() {
            scatter.clear();
            return self.each_row(Purpose::Replications, self.model.cell.n, |row| scatter.push(row));
        }
        self.standard(scatter, diagonal, |_| {});
        if scatter.root.len() >= SHARED {
            simd!(self.mix(&mut scatter.means, 0));
            let rows = scatter.root.par_chunks_exact_mut(self.width());
            return rows.enumerate().for_each(|(i, row)| simd!(self.mix(row, i)));
        }
        simd!({
            self.mix(&mut scatter.means, 0);
            for (i, row) in scatter.root.chunks_exact_mut(self.width()).enumerate() {
                self.mix(row, i);
            }
        });
    }

    /// Writes the rows behind `draw`'s scatter. Those that it did not draw come from their exact
    /// conditional distribution: the means plus Q·T, for a uniformly random centred orthonormal Q.
    pub fn rows(&self, rows: &mut Vec<Pack>, done: Done<'_>) {
        let (n, width) = (self.model.cell.n, self.width());
        rows.clear();
        if self.model.cell.draws_rows() {
            return self.each_row(Purpose::Replications, n, |row| rows.extend_from_slice(row));
        }
        let (mut scatter, mut errors) = (Scatter::new(width), Vec::new());
        self.standard(&mut scatter, &mut Vec::new(), |drawn| errors.extend_from_slice(drawn));
        resize(rows, n * width);
        orient(scatter.root, width, &mut self.generator(Purpose::Rows), rows, done);
        uncentre(rows, width);
        simd!({
            let sign = if errors.is_empty() { Pack::ONE } else { turn_onto(&mut errors, rows) };
            for row in rows.chunks_exact_mut(width) {
                for (value, &mean) in row.iter_mut().zip(&scatter.means) {
                    *value = value.mul_add(sign, mean);
                }
                self.mix(row, 0);
            }
        });
    }

    fn generator(&self, purpose: Purpose) -> Generator {
        self.streams.generator(purpose, self.batch)
    }

    /// Turns independent unit variates, zero before `first`, into predictors and a response.
    #[inline(always)]
    fn mix(&self, row: &mut [Pack], first: usize) {
        let (x, y) = row.split_at_mut(self.beta.len());
        self.covariance.mix(x, first);
        let mut response = y[0] * self.model.cell.sigma;
        for (&x, &beta) in x.iter().zip(&self.beta) {
            response = x.mul_add(beta, response);
        }
        y[0] = response;
    }

    /// The scatter of independent standard normal predictors and unit errors. Errors that are not
    /// normal are drawn one by one, and shown to `visit`.
    fn standard(
        &self,
        Scatter { means, root, .. }: &mut Scatter,
        diagonal: &mut Vec<Pack>,
        visit: impl FnMut(&[Pack]),
    ) {
        let (n, width, mut generator) =
            (self.model.cell.n, self.width(), self.generator(Purpose::Replications));
        let rows = width.min(n - 1);
        resize(root, rows * width);
        // The variates are drawn together at the front, and moved to their rows from the last up.
        let mut unplaced = rows * width - rows * (rows - 1) / 2;
        generator.fill_normal(means);
        generator.fill_normal(&mut root[..unplaced]);
        root[unplaced - rows..unplaced].clone_into(diagonal);
        generator.make_chi_squared(diagonal, |i| (n - 1 - i) as f64);
        unplaced -= rows;
        simd!({
            for i in (0..rows).rev() {
                for j in (i + 1..width).rev() {
                    unplaced -= 1;
                    root[i * width + j] = root[unplaced];
                }
                root[i * width..][..i].fill(Pack::ZERO);
                root[i * width + i] = diagonal[i].sqrt();
            }
            for mean in &mut *means {
                *mean = *mean * (n as f64).sqrt().recip();
            }
        });
        if self.model.cell.errors != Errors::Normal {
            let (mean, squares) = self.error_moments(&mut generator, visit);
            let normal = root.chunks_exact(width).fold(Pack::ZERO, |sum, row| sum + row[width - 1].squared());
            let stretch = (squares / normal).sqrt();
            root.chunks_exact_mut(width).for_each(|row| row[width - 1] = row[width - 1] * stretch);
            means[width - 1] = mean;
        }
    }

    /// The mean of n errors, and their sum of squares about it.
    fn error_moments(&self, generator: &mut Generator, mut visit: impl FnMut(&[Pack])) -> (Pack, Pack) {
        let (mut chunk, mut mean, mut squares) = ([Pack::ZERO; 64], Pack::ZERO, Pack::ZERO);
        let mut noise = Noise::new(self.model.cell.errors);
        for earlier in (0..self.model.cell.n).step_by(chunk.len()) {
            let errors = &mut chunk[..(self.model.cell.n - earlier).min(64)];
            noise.fill(errors, generator);
            visit(errors);
            let share = errors.len() as f64 / (earlier + errors.len()) as f64;
            simd!({
                let deviation = centre(errors) - mean;
                mean += deviation * share;
                squares += fused_dot(errors, errors) + deviation.squared() * (earlier as f64 * share);
            });
        }
        (mean, squares)
    }

    /// Draws `count` rows, one at a time.
    pub fn each_row(&self, purpose: Purpose, count: usize, mut visit: impl FnMut(&[Pack])) {
        let (cell, p, mut generator) = (&self.model.cell, self.beta.len(), self.generator(purpose));
        let (mut row, mut noise) = (vec![Pack::ZERO; p + 1], Noise::new(cell.errors));
        let (outliers, spread) =
            (cell.outliers.unwrap_or_default(), cell.rescale.variance(cell.n).unwrap_or(1.0).sqrt());
        let moved = outliers.columns.unwrap_or(p);
        let lever = self.beta[..moved].iter().fold(Pack::ZERO, |sum, &beta| sum + beta * spread);
        for number in 0..count {
            generator.fill_normal(&mut row);
            match cell.errors {
                Errors::Normal => {}
                Errors::Heteroscedastic(strength) => {
                    // The variance is exp(γz)/E[exp(γz)], where z is the standardised first predictor.
                    let z = self.covariance.first_standardised(&row[..p]);
                    row[p] = row[p] * z.map(|z| (strength * (z - strength / 2.0) / 2.0).exp());
                }
                _ => noise.fill(&mut row[p..], &mut generator),
            }
            simd!(self.mix(&mut row, 0));
            if let shifts @ [y, recorded, real] = outliers.shifts(number, count)
                && shifts != [0.0; 3]
            {
                row[..moved].iter_mut().for_each(|x| *x = *x + (recorded + real) * spread);
                row[p] += lever * real + y * cell.sigma;
            }
            visit(&row);
        }
    }
}

/// Pads with zeros. Touching fresh memory is slow, so threads share much of it.
fn resize(packs: &mut Vec<Pack>, length: usize) {
    match length.saturating_sub(packs.len()) {
        more @ SHARED.. => packs.par_extend(rayon::iter::repeat_n(Pack::ZERO, more)),
        _ => packs.resize(length, Pack::ZERO),
    }
}

/// Reflects centred `rows` so that their last column, times the returned sign, is the centred `errors`.
#[inline(always)]
fn turn_onto(errors: &mut [Pack], rows: &mut [Pack]) -> Pack {
    let width = rows.len() / errors.len();
    centre(errors);
    let mut overlap = Pack::ZERO;
    for (&error, row) in errors.iter().zip(rows.chunks_exact(width)) {
        overlap += error * row[width - 1];
    }
    // This choice of sign keeps v clear of cancellation.
    let sign = overlap.if_positive(-Pack::ONE, Pack::ONE);
    for (v, row) in errors.iter_mut().zip(rows.chunks_exact(width)) {
        *v = row[width - 1] - sign * *v;
    }
    let half_norm = fused_dot(errors, errors) * 0.5;
    reflect(rows, 0, errors, half_norm.if_positive(Pack::ONE / half_norm, Pack::ZERO));
    sign
}
