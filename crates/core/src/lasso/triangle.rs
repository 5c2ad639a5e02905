//! A partial Cholesky factor that gains and loses columns.

use crate::numeric::vectors::{dot, subtract_multiple};
use crate::simd;

/// A pivot below this share of its diagonal entry is rounding.
const LEAST_PIVOT: f64 = 8.0 * f64::EPSILON;

/// W = H\[·, A\]·L⁻ᵀ, where H\[A, A\] = LL' and the active set A is the first rows. So W is L on top
/// of the rows that L would gain from each other predictor.
#[derive(Clone, Debug, Default)]
pub(super) struct Triangle {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Triangle {
    pub fn clear(&mut self, rows: usize) {
        (self.rows, self.columns) = (rows, 0);
        self.values.clear();
    }

    /// The last column, from its diagonal entry down.
    pub fn last(&self) -> &[f64] {
        &self.values[(self.columns - 1) * (self.rows + 1)..]
    }

    /// Makes `row` the next active one. `fill` writes its column of H from the diagonal down.
    pub fn push(&mut self, row: usize, fill: impl FnOnce(&mut [f64])) {
        let (rows, k) = (self.rows, self.columns);
        self.values.resize((k + 1) * rows, 0.0);
        let (earlier, new) = self.values.split_at_mut(k * rows);
        let new = &mut new[k..];
        fill(new);
        let diagonal = new[0];
        simd!({
            let mut fours = earlier.chunks_exact_mut(4 * rows);
            for four in &mut fours {
                (0..4).for_each(|j| four.swap(j * rows + k, j * rows + row));
                let [a, b, c, d] = [0, 1, 2, 3].map(|j| &four[j * rows + k..][..new.len()]);
                let multiples = [a[0], b[0], c[0], d[0]];
                for ((((new, a), b), c), d) in new.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *new -= (multiples[0] * a + multiples[1] * b) + (multiples[2] * c + multiples[3] * d);
                }
            }
            for column in fours.into_remainder().chunks_exact_mut(rows) {
                column.swap(k, row);
                subtract_multiple(new, column[k], &column[k..]);
            }
            // A nearly dependent column must still enter, to take its twin's place. Raising its pivot
            // changes H by no more than rounding already has.
            new[0] = new[0].abs().max(LEAST_PIVOT * diagonal).max(f64::MIN_POSITIVE);
            let scale = new[0].sqrt().recip();
            new.iter_mut().for_each(|value| *value *= scale);
        });
        self.columns += 1;
    }

    /// Moves an active row behind the other active ones, and rotates the columns so that W is
    /// triangular again. `coordinates` turn with them, which leaves W·`coordinates` as it was.
    pub fn move_to_end(&mut self, row: usize, coordinates: &mut [f64]) {
        let (rows, k) = (self.rows, self.columns);
        self.values.chunks_exact_mut(rows).for_each(|column| column[row..k].rotate_left(1));
        simd!(for j in row..k - 1 {
            let (left, right) = self.values[j * rows..][..2 * rows].split_at_mut(rows);
            let length = (left[j] * left[j] + right[j] * right[j]).sqrt();
            let (cos, sin) = (left[j] / length, right[j] / length);
            let turn = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
            for (a, b) in left[j..].iter_mut().zip(&mut right[j..]) {
                (*a, *b) = turn(*a, *b);
            }
            right[j] = 0.0;
            (coordinates[j], coordinates[j + 1]) = turn(coordinates[j], coordinates[j + 1]);
        });
    }

    pub fn pop(&mut self) {
        self.columns -= 1;
        self.values.truncate(self.columns * self.rows);
    }

    /// Replaces z by L⁻ᵀz.
    pub fn back_solve(&self, z: &mut [f64]) {
        for j in (0..self.columns).rev() {
            let column = &self.values[j * self.rows..][j..self.columns];
            z[j] = (z[j] - dot(&column[1..], &z[j + 1..])) * column[0].recip();
        }
    }
}
