//! From the scatter of [X y] to its spectrum, and from components back to slopes.

use collinear_core::spectral::{Pack, Real, Spectrum};
use collinear_core::{Scaling, simd};

use super::Scatter;
use super::bidiagonal::Bidiagonal;
use super::householder::Householder;
use super::large::Large;

/// Past this many entries and components, taking one matrix at a time is the quicker.
const LARGEST_IN_LANES: (usize, usize) = (30_000, 15);

/// The singular value decomposition of a batch's predictors.
pub(crate) struct Reduction {
    predictors: usize,
    scaling: Scaling,
    /// Decomposing overwrites its root.
    pub scatter: Scatter,
    /// One over the length of each predictor.
    pub inverse_lengths: Vec<Pack>,
    householder: Householder,
    /// Takes the place of `householder` for large matrices.
    large: Option<Large>,
    bidiagonal: Bidiagonal,
}

impl Reduction {
    pub fn new(predictors: usize, scaling: Scaling) -> Self {
        Self {
            predictors,
            scaling,
            scatter: Scatter::new(predictors + 1),
            inverse_lengths: vec![Pack::ZERO; predictors],
            householder: Householder::default(),
            large: None,
            bidiagonal: Bidiagonal::default(),
        }
    }

    /// Fills `spectrum`, whose shape says how many components there are. Where replications are
    /// so large as to be taken one at a time, `done` hears of each.
    pub fn decompose(&mut self, spectrum: &mut Spectrum<Pack>, done: &dyn Fn(u64)) {
        let width = self.predictors + 1;
        self.scatter.compact();
        simd!({
            self.inverse_lengths.fill(Pack::ZERO);
            for row in self.scatter.root.chunks_exact(width) {
                for (sum, value) in self.inverse_lengths.iter_mut().zip(row) {
                    *sum = value.mul_add(*value, *sum);
                }
            }
            for scale in &mut self.inverse_lengths {
                *scale = Pack::ONE / scale.sqrt();
            }
        });
        if self.scatter.root.len() <= LARGEST_IN_LANES.0 || spectrum.rank() <= LARGEST_IN_LANES.1 {
            self.large = None;
            return self.decompose_in_lanes(spectrum);
        }
        let ones = vec![Pack::ONE; self.predictors];
        let scales = if self.scaling == Scaling::UnitLength { &self.inverse_lengths } else { &ones };
        let large = self.large.get_or_insert_with(Large::new);
        let rss =
            large.bidiagonalise(&self.scatter.root, scales, spectrum.rank(), &mut self.bidiagonal, done);
        self.diagonalise(spectrum, rss, false);
    }

    fn decompose_in_lanes(&mut self, spectrum: &mut Spectrum<Pack>) {
        let (p, rank) = (self.predictors, spectrum.rank());
        if self.scaling == Scaling::UnitLength {
            simd!(for row in self.scatter.root.chunks_exact_mut(p + 1) {
                for (value, &scale) in row.iter_mut().zip(&self.inverse_lengths) {
                    *value = *value * scale;
                }
            });
        }
        self.householder.bidiagonalise(&mut self.scatter.root, p + 1, rank);

        let Bidiagonal { d, e, c, .. } = &mut self.bidiagonal;
        let mut rss = Pack::ZERO;
        for values in [&mut *d, &mut *e, &mut *c] {
            values.resize(rank, Pack::ZERO);
        }
        simd!(for (k, row) in self.scatter.root.chunks_exact(p + 1).enumerate() {
            if k >= rank {
                rss += row[p].squared();
                continue;
            }
            (d[k], c[k]) = (row[k], row[p]);
            e[k] = match self.householder.right.get(k) {
                Some(reflector) => reflector.image,
                None if k + 1 < p => row[k + 1],
                None => Pack::ZERO,
            };
        });
        self.diagonalise(spectrum, rss, rank < p);
    }

    #[inline(always)]
    fn diagonalise(&mut self, spectrum: &mut Spectrum<Pack>, rss: Pack, wide: bool) {
        // The predictors' squared norm, in the lane where it is least.
        let squares = match self.scaling == Scaling::UnitLength {
            true => self.predictors as f64,
            false => {
                let lanes =
                    self.inverse_lengths.iter().fold(Pack::ZERO, |sum, &it| sum + Pack::ONE / it.squared());
                lanes.0.into_iter().fold(f64::INFINITY, f64::min)
            }
        };
        self.bidiagonal.diagonalise(wide, 2.0 * f64::EPSILON * squares.sqrt());
        simd!(spectrum.set(&self.bidiagonal.d, &self.bidiagonal.c, rss));
    }

    /// Turns coefficients on the components into slopes, in place. Each vector has one entry per
    /// predictor, and comes in with zeros past the rank.
    pub fn turn_into_slopes(&self, vectors: &mut [Pack]) {
        let p = self.predictors;
        // Several vectors share a pass over the rotations, but no more than stay in cache.
        simd!(for group in vectors.chunks_mut(8 * p) {
            self.bidiagonal.undo_rotations(group, p);
            if self.large.is_none() {
                for vector in group.chunks_exact_mut(p) {
                    self.householder.undo_right(&self.scatter.root, vector);
                }
            }
        });
        if let Some(large) = &self.large {
            large.undo(vectors, p);
        }
        if self.scaling == Scaling::UnitLength {
            simd!(for vector in vectors.chunks_exact_mut(p) {
                for (value, &scale) in vector.iter_mut().zip(&self.inverse_lengths) {
                    *value = *value * scale;
                }
            });
        }
    }

    /// The slopes of each component in turn.
    pub fn loadings(&self, rank: usize) -> Vec<Pack> {
        let mut loadings = vec![Pack::ZERO; rank * self.predictors];
        loadings.iter_mut().step_by(self.predictors + 1).for_each(|one| *one = Pack::ONE);
        self.turn_into_slopes(&mut loadings);
        loadings
    }
}

#[cfg(test)]
mod tests {
    use collinear_core::faer::Mat;
    use collinear_core::{Estimator, Regression};
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::batch::lane::Way;

    /// Compares the spectrum and a ridge fit in every lane with those of the core crate.
    fn check(rows: &[Pack], p: usize, tolerance: f64) -> Option<Way> {
        let n = rows.len() / (p + 1);
        let (mut reduction, rank) = (Reduction::new(p, Scaling::UnitLength), p.min(n - 1));
        let mut spectrum = Spectrum::new(n, true, p, rank);
        rows.chunks(p + 1).for_each(|row| reduction.scatter.push(row));
        reduction.decompose(&mut spectrum, &|_| {});
        let (mut slopes, k) = (vec![Pack::ZERO; p], 1e-9);
        for j in 0..rank {
            slopes[j] = spectrum.alpha()[j] * spectrum.eigenvalues()[j] / (spectrum.eigenvalues()[j] + k);
        }
        reduction.turn_into_slopes(&mut slopes);

        for lane in 0..Pack::LANES {
            let x = Mat::from_fn(n, p, |i, j| rows[i * (p + 1) + j].0[lane]);
            let y: Vec<f64> = rows.chunks(p + 1).map(|row| row[p].0[lane]).collect();
            let data = Regression::new(x.as_ref(), &y);
            let (ours, theirs) = (spectrum.lane(lane), data.spectrum().unwrap());
            for (a, b) in ours.singular_values().iter().zip(theirs.singular_values()) {
                assert!((a / b - 1.0).abs() < tolerance, "{n}×{p}: singular value {a} against {b}");
            }
            assert!((ours.ols_rss() - theirs.ols_rss()).abs() < tolerance * theirs.tss(), "{n}×{p}");
            let fit = data.fit(&Estimator::Ridge(k.into())).unwrap();
            let size = fit.slopes().iter().fold(0.0, |size: f64, b| size.max(b.abs()));
            for (a, b) in slopes.iter().zip(fit.slopes()) {
                assert!((a.0[lane] - b).abs() < tolerance * size, "{n}×{p}: slope {} against {b}", a.0[lane]);
            }
        }
        reduction.large.as_ref().map(Large::way)
    }

    fn correlated(n: usize, p: usize, correlation: f64, seed: u64) -> Vec<Pack> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut noise = || Pack::from_fn(|_| rng.random::<f64>() - 0.5);
        let mut rows = Vec::new();
        for _ in 0..n {
            let shared = noise() * correlation.sqrt();
            rows.extend((0..p).map(|j| (shared + noise() * (1.0 - correlation).sqrt()) * (j + 1) as f64));
            rows.push(shared + noise());
        }
        rows
    }

    #[test]
    fn lanes_agree_with_single_fits_on_tall_square_and_wide_data() {
        let shapes =
            [(2, 1), (2, 4), (3, 2), (9, 1), (6, 5), (5, 5), (4, 9), (7, 5), (150, 5), (21, 20), (90, 37)];
        for (n, p) in shapes {
            for (seed, correlation) in [0.0, 0.9, 0.999999].into_iter().enumerate() {
                check(&correlated(n, p, correlation, seed as u64), p, 1e-8);
            }
        }
    }

    #[test]
    fn large_matrices_agree_too() {
        let cases = [
            (4, 10_000, 0.5, None),
            (29, 2_000, 0.999_999_99, Some(Way::Directly)),
            (200, 175, 0.999_999, Some(Way::Directly)),
            (176, 175, 0.9, Some(Way::Directly)),
            (40, 800, 0.9, Some(Way::ByProducts)),
            (230, 175, 0.9, Some(Way::ByProducts)),
            (300, 175, 0.99, Some(Way::ByProducts)),
        ];
        for (n, p, correlation, route) in cases {
            assert_eq!(check(&correlated(n, p, correlation, 1), p, 1e-8), route, "{n}×{p}");
        }
    }

    #[test]
    fn lanes_whose_matrices_split_early_still_converge() {
        // In the even lanes, the first two columns are orthogonal to each other and to the rest.
        let (n, p) = (16, 5);
        let mut rows = correlated(n, p, 0.5, 4);
        for i in 0..n {
            for lane in (0..Pack::LANES).step_by(2) {
                for j in 0..p {
                    rows[i * (p + 1) + j].0[lane] = match j {
                        0 | 1 => ((i >> j) & 1) as f64,
                        _ => rows[(i & !3) * (p + 1) + j].0[lane],
                    };
                }
            }
        }
        check(&rows, p, 1e-9);
    }
}
