//! The singular values of a bidiagonal matrix, by Golub and Kahan's shifted QR iteration.
//!
//! The right singular vectors are never formed. Their plane rotations are recorded and replayed on
//! the few vectors that need them, at O(p²) each in place of O(p³) for all.

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};

/// Sweeps allowed per singular value. Two or three are usual.
const PATIENCE: usize = 40;

#[derive(Clone, Copy)]
struct Rotation {
    cos: Pack,
    sin: Pack,
}

impl Rotation {
    /// The rotation that takes (f, g) to (r, 0), and r.
    #[inline(always)]
    fn zeroing(f: Pack, g: Pack) -> (Self, Pack) {
        let length = f.mul_add(f, g.squared()).sqrt();
        let reciprocal = Pack::ONE / length;
        (Self { cos: f * reciprocal, sin: g * reciprocal }, length)
    }

    #[inline(always)]
    fn apply(&self, a: Pack, b: Pack) -> (Pack, Pack) {
        (self.cos.mul_add(a, self.sin * b), self.cos.mul_add(b, -(self.sin * a)))
    }
}

#[derive(Default)]
pub(super) struct Bidiagonal {
    /// The diagonal, and in the end the singular values in falling order.
    pub d: Vec<Pack>,
    /// The entry to the right of each diagonal one. The last is zero unless the matrix is wide.
    pub e: Vec<Pack>,
    /// The response, and in the end U'y.
    pub c: Vec<Pack>,
    rotations: Vec<Rotation>,
    planes: Vec<(usize, usize)>,
    forgets_rotations: bool,
}

impl Bidiagonal {
    /// One that finds the singular values alone.
    pub fn without_vectors() -> Self {
        Self { forgets_rotations: true, ..Self::default() }
    }

    pub fn resize(&mut self, size: usize) {
        for values in [&mut self.d, &mut self.e, &mut self.c] {
            values.resize(size, Pack::ZERO);
        }
    }

    /// `squares` is the sum of the squared entries. A lane that does not converge becomes NaN.
    pub fn diagonalise(&mut self, wide: bool, squares: Pack) {
        // Entries under this count as zero.
        let tolerance = 2.0 * f64::EPSILON * squares.0.into_iter().fold(f64::INFINITY, f64::min).sqrt();
        self.rotations.clear();
        self.planes.clear();
        simd!({
            if wide {
                self.remove_extra_column();
            }
            for last in (1..self.d.len()).rev() {
                self.split_off(last, Pack::splat(tolerance));
            }
            self.sort();
        });
    }

    /// Multiplies each of `vectors` by V.
    #[inline(always)]
    pub fn undo_rotations(&self, vectors: &mut [Pack], length: usize) {
        for (rotation, &(i, j)) in self.rotations.iter().zip(&self.planes).rev() {
            let mut start = 0;
            while start < vectors.len() {
                (vectors[start + j], vectors[start + i]) =
                    rotation.apply(vectors[start + j], vectors[start + i]);
                start += length;
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, rotation: Rotation, i: usize, j: usize) {
        if !self.forgets_rotations {
            self.rotations.push(rotation);
            self.planes.push((i, j));
        }
    }

    /// Chases the one entry beyond the square up its column and out of the matrix.
    #[inline(always)]
    fn remove_extra_column(&mut self) {
        let size = self.d.len();
        let mut stray = self.e[size - 1];
        for k in (0..size).rev() {
            let rotation;
            (rotation, self.d[k]) = Rotation::zeroing(self.d[k], stray);
            self.record(rotation, k, size);
            if k > 0 {
                (self.e[k - 1], stray) = rotation.apply(self.e[k - 1], Pack::ZERO);
            }
        }
    }

    /// Sweeps until `d[last]` stands alone in every lane.
    #[inline(always)]
    fn split_off(&mut self, last: usize, tolerance: Pack) {
        for _ in 0..PATIENCE {
            let excess = self.e[last - 1].abs() - tolerance;
            if !excess.any_positive() {
                return;
            }
            self.e[last - 1] = excess.if_positive(self.e[last - 1], Pack::ZERO);
            // Lanes that are done with this value aim at the next one.
            let (own, next) = (self.corner(last), self.corner(last.max(2) - 1));
            let (mut top, mut side, mut bottom) = own;
            top = excess.if_positive(top, next.0);
            side = excess.if_positive(side, next.1);
            bottom = excess.if_positive(bottom, next.2);
            self.sweep(last, wilkinson_shift(top, side, bottom), tolerance);
        }
        self.d[last] = tolerance.if_below(self.e[last - 1].abs(), Pack::splat(f64::NAN), self.d[last]);
    }

    /// The 2×2 block of BB' that ends at `last`.
    #[inline(always)]
    fn corner(&self, last: usize) -> (Pack, Pack, Pack) {
        let (above, beside, corner) = (self.d[last - 1], self.e[last - 1], self.d[last]);
        (above.mul_add(above, beside.squared()), beside * corner, corner.squared())
    }

    /// The start of a bulge in row `k`, never (0, 0).
    #[inline(always)]
    fn bulge(&self, k: usize, shift: Pack) -> (Pack, Pack) {
        let (f, g) = (self.d[k].mul_add(self.d[k], -shift), self.d[k] * self.e[k]);
        ((f.abs() + g.abs()).if_below(Pack::splat(1e-140), Pack::ONE, f), g)
    }

    #[inline(always)]
    fn sweep(&mut self, last: usize, shift: Pack, tolerance: Pack) {
        let (mut f, mut g) = self.bulge(0, shift);
        for k in 0..last {
            let (mut right, mut length) = Rotation::zeroing(f, g);
            if k > 0 {
                let vanished = tolerance - length;
                // Where a lane's matrix has split, the bulge dies, and starts afresh below the split.
                if vanished.any_positive() {
                    let fresh = self.bulge(k, shift);
                    let (f, g) = (vanished.if_positive(fresh.0, f), vanished.if_positive(fresh.1, g));
                    (right, length) = Rotation::zeroing(f, g);
                    length = vanished.if_positive(Pack::ZERO, length);
                }
                self.e[k - 1] = length;
            }
            self.record(right, k, k + 1);
            let (diagonal, beside) = right.apply(self.d[k], self.e[k]);
            let (under, next) = (right.sin * self.d[k + 1], right.cos * self.d[k + 1]);

            let left;
            (left, self.d[k]) = Rotation::zeroing(diagonal, under);
            (f, self.d[k + 1]) = left.apply(beside, next);
            (self.c[k], self.c[k + 1]) = left.apply(self.c[k], self.c[k + 1]);
            if k + 1 < last {
                (g, self.e[k + 1]) = (left.sin * self.e[k + 1], left.cos * self.e[k + 1]);
            }
        }
        self.e[last - 1] = f;
    }

    /// Insertion sort, in which an exchange is a quarter turn of both singular vectors.
    #[inline(always)]
    fn sort(&mut self) {
        for placed in 0..self.d.len() {
            self.c[placed] = self.d[placed].if_below(Pack::ZERO, -self.c[placed], self.c[placed]);
            self.d[placed] = self.d[placed].abs();
            for k in (0..placed).rev() {
                let (upper, lower) = (self.d[k], self.d[k + 1]);
                if !(lower - upper).any_positive() {
                    break;
                }
                let sin = upper.if_below(lower, Pack::ONE, Pack::ZERO);
                let turn = Rotation { cos: Pack::ONE - sin, sin };
                (self.d[k], self.d[k + 1]) = (upper.at_least(lower), lower.at_most(upper));
                (self.c[k], self.c[k + 1]) = turn.apply(self.c[k], self.c[k + 1]);
                self.record(turn, k, k + 1);
            }
        }
    }
}

/// The eigenvalue of [top side; side bottom] that is nearer to `bottom`.
#[inline(always)]
fn wilkinson_shift(top: Pack, side: Pack, bottom: Pack) -> Pack {
    let half_gap = (top - bottom) * 0.5;
    let root = half_gap.mul_add(half_gap, side.squared()).sqrt();
    let far = half_gap + half_gap.if_below(Pack::ZERO, -root, root);
    root.if_positive(bottom - side.squared() / far, bottom)
}
