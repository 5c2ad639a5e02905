//! One replication's training rows, standardised, with the rows that judge a fit to them.

use collinear_core::spectral::dot;

use crate::study::Preparation;

/// Matrices go column after column.
#[derive(Clone, Default)]
pub(super) struct Split {
    /// The training predictors over √n, so that Z'Z has a diagonal of ones if they are scaled.
    pub z: Vec<f64>,
    /// The training response over √n.
    pub y: Vec<f64>,
    /// Z'y.
    pub products: Vec<f64>,
    /// What each predictor was divided by.
    pub spreads: Vec<f64>,
    /// The held-out rows, centred and scaled as the training rows were.
    pub held_x: Vec<f64>,
    pub held_y: Vec<f64>,
}

impl Split {
    /// `columns` has [X y] for all the rows.
    pub fn fill(
        &mut self,
        columns: &[f64],
        width: usize,
        kept: &[usize],
        held: &[usize],
        preparation: Preparation,
    ) {
        let count = kept.len() as f64;
        for values in [&mut self.z, &mut self.y, &mut self.spreads, &mut self.held_x, &mut self.held_y] {
            values.clear();
        }
        for (j, column) in columns.chunks_exact(columns.len() / width).enumerate() {
            let is_response = j + 1 == width;
            // Working from one of the values leaves a constant column at exactly zero.
            let origin = if preparation.intercept { column[kept[0]] } else { 0.0 };
            let total: f64 = kept.iter().map(|&i| column[i] - origin).sum();
            let mean = if preparation.intercept { total / count } else { 0.0 };
            let centred = |&i: &usize| column[i] - origin - mean;
            let spread = (kept.iter().map(|i| centred(i).powi(2)).sum::<f64>() / count).sqrt();
            let spread = if preparation.scale && !is_response && spread > 0.0 { spread } else { 1.0 };
            let (training, held_out) = match is_response {
                true => (&mut self.y, &mut self.held_y),
                false => (&mut self.z, &mut self.held_x),
            };
            let (unit, weight) = (spread.recip(), (spread * count.sqrt()).recip());
            training.extend(kept.iter().map(|i| centred(i) * weight));
            held_out.extend(held.iter().map(|i| centred(i) * unit));
            self.spreads.push(spread);
        }
        self.products.clear();
        self.products.extend(self.z.chunks_exact(kept.len()).map(|column| dot(column, &self.y)));
    }

    /// The training rows' residual sum of squares and explained sum of squares.
    pub fn sums_of_squares(&self, slopes: &[f64]) -> (f64, f64) {
        let (fitted, n) = (fitted(&self.z, slopes), self.y.len() as f64);
        (n * distance(&self.y, &fitted), n * dot(&fitted, &fitted))
    }

    pub fn held_out_error(&self, slopes: &[f64]) -> f64 {
        distance(&self.held_y, &fitted(&self.held_x, slopes))
    }
}

fn fitted(x: &[f64], slopes: &[f64]) -> Vec<f64> {
    let mut fitted = vec![0.0; x.len() / slopes.len()];
    for (column, &slope) in x.chunks_exact(fitted.len()).zip(slopes).filter(|&(_, &slope)| slope != 0.0) {
        fitted.iter_mut().zip(column).for_each(|(value, x)| *value += slope * x);
    }
    fitted
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}
