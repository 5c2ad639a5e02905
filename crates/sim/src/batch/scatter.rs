//! The means and centred cross-products of rows, in memory that does not grow with their number.

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};

use super::householder::Householder;

#[derive(Clone)]
pub(crate) struct Scatter {
    count: usize,
    /// The mean of each predictor, then of the response.
    pub means: Vec<Pack>,
    /// Rows with the cross-products of the centred data.
    pub root: Vec<Pack>,
}

impl Scatter {
    pub fn new(width: usize) -> Self {
        Self { count: 0, means: vec![Pack::ZERO; width], root: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.count = 0;
        self.means.fill(Pack::ZERO);
        self.root.clear();
    }

    pub fn push(&mut self, row: &[Pack]) {
        self.join(1, row, &[]);
    }

    pub fn absorb(&mut self, other: &Self) {
        self.join(other.count, &other.means, &other.root);
    }

    /// Joining groups of a and b rows adds √(ab/(a+b)) times the difference of their means. For
    /// single rows, that is Helmert's transformation.
    fn join(&mut self, count: usize, means: &[Pack], root: &[Pack]) {
        let width = self.means.len();
        if self.root.len() >= width * (width + width.max(40)) {
            self.compact();
        }
        let (share, weight) = weights(self.count, count);
        self.root.extend_from_slice(root);
        simd!(for (mean, &other) in self.means.iter_mut().zip(means) {
            let deviation = other - *mean;
            *mean += deviation * share;
            if self.count > 0 {
                self.root.push(deviation * weight);
            }
        });
        self.count += count;
    }

    /// Makes the root give the cross-products of the `rows` rows about zero, and not about their means.
    pub fn move_to_origin(&mut self, rows: usize) {
        self.root.extend(self.means.iter().map(|&mean| mean * (rows as f64).sqrt()));
        self.means.fill(Pack::ZERO);
    }

    /// Makes the root triangular, if it is tall enough for that to save work later.
    pub fn compact(&mut self) {
        let width = self.means.len();
        if self.root.len() > width * width * 3 / 2 {
            Householder::default().triangularise(&mut self.root, width);
        }
    }
}

/// The inverse of pushing rows. `rows` comes in as the means followed by the n − 1 centred rows,
/// and leaves as the n rows of data.
pub(crate) fn uncentre(rows: &mut [Pack], width: usize) {
    let (means, centred) = rows.split_at_mut(width);
    simd!(for (i, row) in centred.chunks_exact_mut(width).enumerate().rev() {
        let (share, weight) = weights(i + 1, 1);
        for (mean, value) in means.iter_mut().zip(row) {
            let deviation = *value * weight.recip();
            *mean -= deviation * share;
            *value = *mean + deviation;
        }
    });
}

/// The newcomers' share of the mean, and the weight of the difference in means.
fn weights(earlier: usize, newcomers: usize) -> (f64, f64) {
    let share = newcomers as f64 / (earlier + newcomers) as f64;
    (share, (earlier as f64 * share).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uncentring_undoes_centring() {
        let rows: Vec<Pack> = (0..28).map(|i| Pack::from_fn(|lane| ((i * i + lane) as f64).sin())).collect();
        let mut scatter = Scatter::new(4);
        rows.chunks(4).for_each(|row| scatter.push(row));
        let mut restored = [scatter.means, scatter.root].concat();
        uncentre(&mut restored, 4);
        assert!(rows.iter().zip(restored).all(|(&a, b)| !((a - b).abs() - 1e-14).any_positive()));
    }
}
