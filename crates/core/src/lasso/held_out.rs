//! The error of a path on rows that it was not fitted to.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::curve::Curve;
use super::gram::{Gram, Stored};
use super::knots::Knots;
use crate::numeric::vectors::{dot, subtract_multiple};

/// Held-out rows X and y, centred and scaled as the training rows were, and multiplied by the roots of
/// their weights. Their error is ‖y − Xb‖².
#[derive(Clone, Copy, Debug)]
pub enum HeldOut<'a> {
    /// The rows themselves, which is quicker when they are fewer than the predictors.
    Rows {
        /// X, column after column.
        x: &'a [f64],
        /// y.
        y: &'a [f64],
    },
    /// Their cross-products.
    Products {
        /// X'X and X'y.
        gram: Stored<'a>,
        /// y'y.
        total: f64,
    },
}

/// Knots whose errors come from one matrix product.
const BATCH: usize = 64;

/// Keeps a [`Curve`] up with a growing path.
#[derive(Clone, Debug, Default)]
pub(super) struct Scorer {
    pub curve: Curve,
    /// The entrants' columns of X, or their block of X'X.
    gathered: Vec<f64>,
    /// The entrants in `gathered`, and its column length.
    shape: (usize, usize),
    /// The entrants' X'y, or room for a difference of rows.
    response: Vec<f64>,
    slopes: Vec<f64>,
    images: Vec<f64>,
}

impl Scorer {
    pub fn clear(&mut self) {
        self.curve.clear();
        self.gathered.clear();
        self.response.clear();
        self.shape = (0, 0);
    }

    pub fn catch_up(&mut self, knots: &Knots, held_out: HeldOut<'_>) {
        while self.curve.knots().len() < knots.penalties.len() {
            let next = self.curve.knots().len();
            let (first, end) = (next.saturating_sub(1), knots.penalties.len().min(next + BATCH));
            let width = knots.slopes(end - 1).len();
            self.slopes.clear();
            for knot in first..end {
                self.slopes.extend(knots.slopes(knot));
                self.slopes.resize((knot + 1 - first) * width, 0.0);
            }
            let gathered = match held_out {
                HeldOut::Rows { x, y } => self.gather_rows(&knots.entrants[..width], x, y.len()),
                HeldOut::Products { gram, .. } => self.gather_products(&knots.entrants[..width], gram),
            };
            self.images.resize(gathered * (end - first), 0.0);
            matmul(
                MatMut::from_column_major_slice_mut(&mut self.images, gathered, end - first),
                Accum::Replace,
                MatRef::from_column_major_slice(&self.gathered, self.shape.1, width).get(..gathered, ..),
                MatRef::from_column_major_slice(&self.slopes, width, end - first),
                1.0,
                Par::Seq,
            );
            for knot in next..end {
                let (error, bend) = self.score(knot - first, width, held_out);
                self.curve.push(knots.penalties[knot], error, bend);
            }
        }
    }

    /// The error at a knot of the batch, and how far the predictions moved since the one before.
    fn score(&mut self, knot: usize, width: usize, held_out: HeldOut<'_>) -> (f64, f64) {
        let before = knot.saturating_sub(1);
        match held_out {
            HeldOut::Rows { y, .. } => {
                let [now, before] = [knot, before].map(|knot| &self.images[knot * y.len()..][..y.len()]);
                let mut distance = |from: &[f64]| {
                    self.response.clear();
                    self.response.extend(from);
                    subtract_multiple(&mut self.response, 1.0, now);
                    dot(&self.response, &self.response)
                };
                (distance(y), distance(before))
            }
            HeldOut::Products { total, .. } => {
                let [(b, image), (old, old_image)] = [knot, before].map(|knot| {
                    (&self.slopes[knot * width..][..width], &self.images[knot * width..][..width])
                });
                let bend = (0..width).map(|j| (b[j] - old[j]) * (image[j] - old_image[j])).sum();
                (total - 2.0 * dot(b, &self.response) + dot(b, image), bend)
            }
        }
    }

    fn gather_rows(&mut self, entrants: &[usize], x: &[f64], rows: usize) -> usize {
        entrants[self.shape.0..].iter().for_each(|j| self.gathered.extend(&x[j * rows..][..rows]));
        self.shape = (entrants.len(), rows);
        rows
    }

    fn gather_products(&mut self, entrants: &[usize], gram: Stored<'_>) -> usize {
        let ((mut known, mut stride), width) = (self.shape, entrants.len());
        if width > stride {
            (known, stride) = (0, (2 * width).min(gram.response.len()));
        }
        self.gathered.resize(stride * width, 0.0);
        for (place, &j) in entrants.iter().enumerate() {
            let from = if place < known { known } else { 0 };
            gram.column(j, &entrants[from..], &mut self.gathered[place * stride..][from..width]);
        }
        self.response.clear();
        self.response.extend(entrants.iter().map(|&j| gram.response[j]));
        self.shape = (width, stride);
        width
    }
}
