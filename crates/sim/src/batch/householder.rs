//! Householder reduction to triangular or bidiagonal form.

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};

use super::{add_scaled, fused_dot};

/// H = I − `weight`·vv', which maps x to `image`·e₁. v is x with `head` as its first entry.
#[derive(Clone, Copy)]
pub(crate) struct Reflector {
    pub head: Pack,
    pub weight: Pack,
    pub image: Pack,
}

impl Reflector {
    /// From x's first entry and the sum of squares of the others.
    #[inline(always)]
    pub fn new(first: Pack, others: Pack) -> Self {
        let length = first.mul_add(first, others).sqrt();
        let image = first.if_below(Pack::ZERO, length, -length);
        let head = first - image;
        let half_norm = -image * head;
        Self { head, weight: half_norm.if_positive(Pack::ONE / half_norm, Pack::ZERO), image }
    }
}

#[derive(Default)]
pub(super) struct Householder {
    /// The products of the pivot column with each column, over the rows below the pivot.
    sums: Vec<Pack>,
    update: Vec<Pack>,
    /// The reflector applied from the right at each step. Its v stays in that step's row.
    pub right: Vec<Reflector>,
}

impl Householder {
    /// Replaces a tall matrix by the R of its QR decomposition.
    pub fn triangularise(&mut self, matrix: &mut Vec<Pack>, width: usize) {
        simd!(self.eliminate::<false>(matrix, width, width));
        matrix.truncate(width * width);
    }

    /// Makes the predictors upper bidiagonal in `rank` steps. The response follows the left
    /// reflections.
    pub fn bidiagonalise(&mut self, matrix: &mut [Pack], width: usize, rank: usize) {
        self.right.clear();
        simd!(self.eliminate::<true>(matrix, width, rank));
    }

    /// Multiplies `vector` by the right reflectors, last first.
    #[inline(always)]
    pub fn undo_right(&self, matrix: &[Pack], vector: &mut [Pack]) {
        let predictors = vector.len();
        for (step, reflector) in self.right.iter().enumerate().rev() {
            let v = &matrix[step * (predictors + 1)..][step + 1..predictors];
            let tail = &mut vector[step + 1..];
            add_scaled(tail, -fused_dot(tail, v) * reflector.weight, v);
        }
    }

    /// Each step passes over the rows once: it reflects a row from the left, then from the right,
    /// and adds it to the next step's sums while it is still in cache.
    #[inline(always)]
    fn eliminate<const BOTH_SIDES: bool>(&mut self, matrix: &mut [Pack], width: usize, steps: usize) {
        self.sums.clear();
        self.sums.resize(width, Pack::ZERO);
        self.update.resize(width, Pack::ZERO);
        for row in matrix.chunks_exact(width).skip(1) {
            add_scaled(&mut self.sums, row[0], row);
        }
        for step in 0..steps {
            let (pivot_row, below) = matrix[step * width..].split_at_mut(width);
            let left = Reflector::new(pivot_row[step], self.sums[step]);
            pivot_row[step] = left.image;
            let pivot_row = &mut pivot_row[step + 1..];
            let (sums, update) = (&mut self.sums[step + 1..], &mut self.update[step + 1..]);
            for ((pivot, sum), update) in pivot_row.iter_mut().zip(&mut *sums).zip(&mut *update) {
                *update = left.head.mul_add(*pivot, *sum) * -left.weight;
                *pivot = left.head.mul_add(*update, *pivot);
                *sum = Pack::ZERO;
            }

            let (mut v, mut weight): (&[Pack], _) = (&[], Pack::ZERO);
            if BOTH_SIDES
                && let [first, others @ .., _response] = &*pivot_row
                && !others.is_empty()
            {
                let right = Reflector::new(*first, fused_dot(others, others));
                self.right.push(right);
                pivot_row[0] = right.head;
                (v, weight) = (&pivot_row[..pivot_row.len() - 1], right.weight);
            }

            for (i, row) in below.chunks_exact_mut(width).enumerate() {
                let eliminated = std::mem::take(&mut row[step]);
                let row = &mut row[step + 1..];
                add_scaled(row, eliminated, update);
                if !v.is_empty() {
                    add_scaled(row, -fused_dot(row, v) * weight, v);
                }
                if let (1.., Some(&lead)) = (i, row.first()) {
                    add_scaled(sums, lead, row);
                }
            }
        }
    }
}
