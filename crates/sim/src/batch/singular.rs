//! The right singular vectors of one large bidiagonal matrix, at O(p) each.
//!
//! Each comes from a twisted factorisation of B'B − λI (Dhillon and Parlett 2004), for sixteen
//! eigenvalues at a time. That is so quick that the vectors are formed again whenever they are needed.

use collinear_core::faer::Mat;
use collinear_core::simd;
use collinear_core::spectral::{Pack, Real, dot};

use super::bidiagonal::Bidiagonal;
use super::{in_lane, set_lane};

/// A vector leans towards its neighbour by about ε·λ/gap. Where the gap is a smaller share of λ than
/// the first of these, the two are made orthogonal. Below the second they cannot be told apart.
const NEAR: f64 = 1e-4;
const TIED: f64 = 1e-11;
/// A correction below this share of the gap leaves an error of its square.
const SETTLED: f64 = 1e-6;

/// An upper bidiagonal matrix B.
#[derive(Clone, Default)]
pub(super) struct Band {
    pub diagonal: Vec<f64>,
    /// The entry to the right of each diagonal one. The last is zero.
    pub beside: Vec<f64>,
}

/// B = UDV'.
pub(super) struct Singular {
    band: Band,
    /// The diagonal of D², in falling order.
    eigenvalues: Vec<f64>,
    /// Otherwise the vectors come from the rotations of the QR iteration, at O(p²) each.
    are_separate: bool,
}

/// The singular values of up to sixteen bands of one size, with errors of about ε times the largest.
pub(super) fn estimates(bands: &[&Band]) -> Vec<Vec<f64>> {
    let values = diagonalised(bands, Bidiagonal::without_vectors()).d;
    (0..bands.len()).map(|lane| in_lane(&values, lane)).collect()
}

/// The bands are repeated to fill the lanes.
fn diagonalised(bands: &[&Band], mut lanes: Bidiagonal) -> Bidiagonal {
    lanes.resize(bands[0].diagonal.len());
    for (lane, band) in (0..Pack::LANES).zip(bands.iter().cycle()) {
        set_lane(&mut lanes.d, lane, &band.diagonal);
        set_lane(&mut lanes.e, lane, &band.beside);
    }
    let squares = dot(&lanes.d, &lanes.d) + dot(&lanes.e, &lanes.e);
    lanes.diagonalise(false, squares);
    lanes
}

impl Singular {
    /// Refines the `estimates` of the singular values to full relative accuracy.
    pub fn new(band: Band, estimates: &[f64]) -> Self {
        let rough: Vec<f64> = estimates.iter().map(|d| d * d).collect();
        let refined = refine(&band, &rough);
        Self { band, are_separate: refined.is_some(), eigenvalues: refined.unwrap_or(rough) }
    }

    pub fn values(&self) -> Vec<f64> {
        self.eigenvalues.iter().map(|lambda| lambda.sqrt()).collect()
    }

    /// U'·`response`, as D⁻¹V'B'·`response`.
    pub fn project(&self, vectors: &Mat<f64>, response: &[f64]) -> Vec<f64> {
        let Band { diagonal, beside } = &self.band;
        let above = |i: usize| i.checked_sub(1).map_or(0.0, |i| beside[i] * response[i]);
        let moments = Mat::from_fn(response.len(), 1, |i, _| diagonal[i] * response[i] + above(i));
        let projections = super::lane::product(vectors.transpose(), moments.as_ref());
        projections.col(0).iter().zip(self.values()).map(|(moment, d)| moment / d).collect()
    }

    /// V.
    pub fn vectors(&self) -> Mat<f64> {
        if !self.are_separate {
            return self.vectors_by_rotations();
        }
        let (size, mut twist) = (self.eigenvalues.len(), Twist::new(&self.band));
        let mut vectors = Mat::zeros(size, size);
        for (first, eigenvalues) in (0..).step_by(Pack::LANES).zip(self.eigenvalues.chunks(Pack::LANES)) {
            simd!(twist.solve(padded(eigenvalues)));
            (0..eigenvalues.len()).for_each(|lane| twist.write(lane, vectors.col_as_slice_mut(first + lane)));
        }
        for (j, &lambda) in self.eigenvalues.iter().enumerate() {
            for i in (0..j).rev().take_while(|&i| self.eigenvalues[i] - lambda < NEAR * lambda) {
                let (earlier, mut own) = vectors.two_cols_mut(i, j);
                let overlap: f64 = earlier.as_ref().transpose() * own.as_ref();
                own -= &earlier * overlap;
                own /= (1.0 - overlap * overlap).sqrt();
            }
        }
        vectors
    }

    fn vectors_by_rotations(&self) -> Mat<f64> {
        let size = self.eigenvalues.len();
        // Every lane has the same rotations, and so can take another column of the identity.
        let mut columns = vec![Pack::ZERO; size.div_ceil(Pack::LANES) * size];
        (0..size).for_each(|j| columns[j / Pack::LANES * size + j].0[j % Pack::LANES] = 1.0);
        diagonalised(&[&self.band], Bidiagonal::default()).undo_rotations(&mut columns, size);
        Mat::from_fn(size, size, |i, j| columns[j / Pack::LANES * size + i].0[j % Pack::LANES])
    }
}

/// Rayleigh's iteration, unless some eigenvalue is too near to another for that to find it.
fn refine(band: &Band, rough: &[f64]) -> Option<Vec<f64>> {
    let gap = |j: usize| {
        let above = j.checked_sub(1).map_or(f64::INFINITY, |i| rough[i] - rough[j]);
        above.min(rough[j] - rough.get(j + 1).unwrap_or(&0.0))
    };
    let (gaps, mut twist) = ((0..rough.len()).map(gap).collect::<Vec<_>>(), Twist::new(band));
    let mut refined = Vec::new();
    for (rough, gaps) in rough.chunks(Pack::LANES).zip(gaps.chunks(Pack::LANES)) {
        let (start, gaps) = (padded(rough), padded(gaps));
        let is_within = |change: Pack, share: f64| (change.abs() / gaps).0.iter().all(|&it| it < share);
        let mut eigenvalues = start;
        (0..3).find(|_| {
            let correction = simd!(twist.solve(eigenvalues));
            eigenvalues += correction;
            is_within(correction, SETTLED)
        })?;
        if !is_within(eigenvalues - start, 0.25) || !is_within(start, TIED.recip()) {
            return None;
        }
        refined.extend_from_slice(&eigenvalues.0[..rough.len()]);
    }
    Some(refined)
}

fn padded(values: &[f64]) -> Pack {
    Pack::from_fn(|lane| values[lane.min(values.len() - 1)])
}

/// B'B − λI, factored from the top down and from the bottom up, for a different λ in each lane.
struct Twist<'a> {
    band: &'a Band,
    /// For each factorisation, each row's multiplier and its share of the pivot at a twist in that row.
    downward: Vec<[Pack; 2]>,
    upward: Vec<[Pack; 2]>,
    /// The eigenvector, before it is divided by its `length`.
    vector: Vec<Pack>,
    length: Pack,
}

impl<'a> Twist<'a> {
    fn new(band: &'a Band) -> Self {
        let (rows, vector) =
            (vec![[Pack::ZERO; 2]; band.diagonal.len()], vec![Pack::ZERO; band.diagonal.len()]);
        Self { band, downward: rows.clone(), upward: rows, vector, length: Pack::ONE }
    }

    /// Finds the eigenvectors, and returns Rayleigh's correction to each eigenvalue.
    #[inline(always)]
    fn solve(&mut self, lambda: Pack) -> Pack {
        self.factor(lambda);
        // The twist goes where its pivot is least, which is where the vector is largest.
        let (mut twist, mut pivot) = (Pack::ZERO, Pack::splat(f64::INFINITY));
        for (i, (down, up)) in self.downward.iter().zip(&self.upward).enumerate() {
            let own = down[1] + up[1];
            twist = own.abs().if_below(pivot.abs(), Pack::splat(i as f64), twist);
            pivot = own.abs().if_below(pivot.abs(), own, pivot);
        }
        let (mut entry, mut squares) = (Pack::ONE, Pack::ZERO);
        for (i, (value, down)) in self.vector.iter_mut().zip(&self.downward).enumerate().rev() {
            entry = Pack::splat(i as f64).if_below(twist, entry * down[0], Pack::ONE);
            *value = entry;
        }
        for (i, (value, up)) in self.vector.iter_mut().zip(&self.upward).enumerate() {
            entry = twist.if_below(Pack::splat(i as f64), entry * up[0], Pack::ONE);
            *value = *value * entry;
            squares = value.mul_add(*value, squares);
        }
        self.length = squares.sqrt();
        pivot / squares
    }

    /// The differential qd transforms, which subtract nothing but λ. They share a loop to hide
    /// each other's divisions.
    #[inline(always)]
    fn factor(&mut self, lambda: Pack) {
        let (d, e, last) = (&self.band.diagonal, &self.band.beside, self.vector.len() - 1);
        let (mut down, mut up) = (Pack::ZERO, -lambda + d[last] * d[last]);
        // A pivot is often exactly zero, since λ is an eigenvalue.
        let tiny = lambda * f64::EPSILON.powi(2);
        for (i, j) in (0..last).zip((0..last).rev()) {
            let (shifted, pivot) = (down - lambda, down - lambda + d[i] * d[i]);
            let inverse = Pack::ONE / pivot.abs().if_below(tiny, tiny, pivot);
            self.downward[i] = [inverse * -(d[i] * e[i]), down];
            down = shifted * (e[i] * e[i]) * inverse;

            let pivot = up + e[j] * e[j];
            let inverse = Pack::ONE / pivot.abs().if_below(tiny, tiny, pivot);
            self.upward[j + 1] = [inverse * -(d[j] * e[j]), up];
            up = (up * (d[j] * d[j])).mul_add(inverse, -lambda);
        }
        (self.downward[last][1], self.upward[0][1]) = (down, up);
    }

    fn write(&self, lane: usize, vector: &mut [f64]) {
        let unit = self.length.0[lane].recip();
        vector.iter_mut().zip(&self.vector).for_each(|(value, pack)| *value = pack.0[lane] * unit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that V'V = I and B'BV = VD², and returns whether the vectors came from twists.
    fn check(size: usize, diagonal: impl Fn(usize) -> f64, beside: impl Fn(usize) -> f64) -> bool {
        let beside = (0..size - 1).map(beside).chain([0.0]).collect();
        let band = Band { diagonal: (0..size).map(diagonal).collect(), beside };
        let b = Mat::from_fn(size, size, |i, j| {
            f64::from(j == i) * band.diagonal[i] + f64::from(j == i + 1) * band.beside[i]
        });
        let singular = Singular::new(band.clone(), &estimates(&[&band])[0]);
        let (v, lambda) = (singular.vectors(), &singular.eigenvalues);
        let lean = (v.transpose() * &v - Mat::<f64>::identity(size, size)).norm_max();
        let misfit = b.transpose() * (&b * &v) - Mat::from_fn(size, size, |i, j| v[(i, j)] * lambda[j]);
        assert!(lean < 2e-11 && misfit.norm_max() < 1e-13 * lambda[0], "{lean:e}, {:e}", misfit.norm_max());
        singular.are_separate
    }

    #[test]
    fn vectors_are_orthogonal_however_close_their_values() {
        let wavy = |i: usize| 1.0 + 0.5 * ((i * i) as f64).sin();
        assert!(check(150, wavy, |i| wavy(i + 200)));
        assert!(check(50, |i| wavy(i) * 0.7f64.powi(i as i32), |i| 0.7f64.powi(i as i32 + 1)), "graded");
        assert!(check(70, |_| 1.0, |_| 1e-6), "all within 2e-6");
        assert!(!check(40, |i| wavy(i % 20), |i| f64::from(i != 19)), "each value twice");
    }
}
