//! From the scatter of [X y] to its spectrum, and from components back to slopes.

use collinear_core::spectral::{Pack, Real, Spectrum};
use collinear_core::{Scaling, simd};

use super::bidiagonal::Bidiagonal;
use super::householder::Householder;
use super::large::Large;
use super::{Scatter, score_by};
use crate::effort::Done;

/// Past this many entries and components, taking one matrix at a time is the quicker.
const LARGEST_IN_LANES: (usize, usize) = (18_000, 15);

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
    pub fn decompose(&mut self, spectrum: &mut Spectrum<Pack>, done: Done<'_>) {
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
        let scales = self.scales();
        self.large.get_or_insert_default().decompose(&mut self.scatter.root, &scales, spectrum, done);
    }

    /// What multiplies each predictor.
    fn scales(&self) -> Vec<Pack> {
        match self.scaling == Scaling::UnitLength {
            true => self.inverse_lengths.clone(),
            false => vec![Pack::ONE; self.predictors],
        }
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

        self.bidiagonal.resize(rank);
        let (Bidiagonal { d, e, c, .. }, mut rss) = (&mut self.bidiagonal, Pack::ZERO);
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
        let squares = match self.scaling == Scaling::UnitLength {
            true => Pack::splat(p as f64),
            false => self.inverse_lengths.iter().fold(Pack::ZERO, |sum, &it| sum + Pack::ONE / it.squared()),
        };
        self.bidiagonal.diagonalise(rank < p, squares);
        simd!(spectrum.set(&self.bidiagonal.d, &self.bidiagonal.c, rss));
    }

    /// Turns coefficients on the components into slopes, in place. Each vector has one entry per
    /// predictor, and comes in with zeros past the rank.
    pub fn turn_into_slopes(&self, vectors: &mut [Pack]) {
        let p = self.predictors;
        if let Some(large) = &self.large {
            large.expand(vectors, p);
        } else {
            // Several vectors share a pass over the rotations, but no more than stay in cache.
            simd!(for group in vectors.chunks_mut(8 * p) {
                self.bidiagonal.undo_rotations(group, p);
                for vector in group.chunks_exact_mut(p) {
                    self.householder.undo_right(&self.scatter.root, vector);
                }
            });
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

    /// Replaces the first `rank` entries of each centred row of [X y] by its scores on the components.
    pub fn score(&self, rows: &mut Vec<Pack>, rank: usize, done: Done<'_>) {
        match &self.large {
            Some(large) => large.score(rows, &self.scales(), done),
            None => score_by(self.loadings(rank), rows, self.predictors),
        }
    }
}

#[cfg(test)]
mod tests {
    use collinear_core::faer::Mat;
    use collinear_core::{Estimator, Regression};
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::batch::lane::Lane;

    /// Compares the spectrum and a ridge fit in every lane with those of the core crate.
    fn check(rows: &[Pack], p: usize, tolerance: f64) {
        let n = rows.len() / (p + 1);
        let (mut reduction, rank) = (Reduction::new(p, Scaling::UnitLength), p.min(n - 1));
        let mut spectrum = Spectrum::new(n, true, p, rank);
        rows.chunks(p + 1).for_each(|row| reduction.scatter.push(row));
        reduction.decompose(&mut spectrum, &|_, _| {});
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
            (29, 2_000, 0.999_999_99, false),
            (200, 175, 0.999_999, false),
            (176, 175, 0.9, false),
            (40, 800, 0.9, true),
            (230, 175, 0.9, true),
            (300, 175, 0.99, true),
        ];
        for (n, p, correlation, by_products) in cases {
            let rows = correlated(n, p, correlation, 1);
            check(&rows, p, 1e-8);
            // These shapes must try both ways of reducing a matrix.
            let mut scatter = Scatter::new(p + 1);
            rows.chunks(p + 1).for_each(|row| scatter.push(row));
            let root = Mat::from_fn(p + 1, n - 1, |j, i| scatter.root[i * (p + 1) + j].0[0] / (j + 1) as f64);
            let attempt = if n > p { Lane::tall_by_products } else { Lane::wide_by_products };
            assert_eq!(attempt(root.as_ref()).is_some(), by_products, "{n}×{p}");
        }
        check(&correlated(4, 10_000, 0.5, 1), 10_000, 1e-8);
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
