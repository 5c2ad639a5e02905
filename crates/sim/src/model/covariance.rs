//! The predictors' covariance Σ, held as a root L with Σ = LL'.

use collinear_core::faer::Mat;
use collinear_core::faer::linalg::solvers::DenseSolveCore;
use collinear_core::spectral::Real;

use crate::study::cholesky;
use crate::{Cell, Rescale, Structure};

pub(crate) enum Covariance {
    /// A Cholesky factor that takes O(p) to apply.
    Chain(Vec<Link>),
    /// Any square root.
    Dense(Mat<f64>),
}

/// Predictor j is `shared`·s + `own`·zⱼ, after which the state s becomes `decay`·(s + `feed`·zⱼ).
pub(crate) struct Link {
    shared: f64,
    own: f64,
    feed: f64,
    decay: f64,
}

/// Row j of a Σ whose entries below the diagonal are Σᵢⱼ = `later`ᵢ·`earlier`ⱼ·Π `decay`ⱼ…ᵢ₋₁.
#[derive(Clone, Copy)]
struct Pattern {
    variance: f64,
    later: f64,
    earlier: f64,
    decay: f64,
}

impl Covariance {
    pub fn of(cell: &Cell) -> Self {
        let (p, correlation) = (cell.p, cell.correlation.or(cell.rho.map(|rho| rho * rho)).unwrap_or(0.0));
        let equal = Pattern { variance: 1.0, later: 1.0, earlier: correlation, decay: 1.0 };
        match &cell.structure {
            None | Some(Structure::Equicorrelated | Structure::Standard) => Self::chain(p, |_| equal),
            Some(Structure::Ar1) => Self::chain(p, |_| Pattern { earlier: 1.0, decay: correlation, ..equal }),
            Some(Structure::BlockSize(size)) => {
                Self::chain(p, |j| Pattern { decay: f64::from((j + 1) % size != 0), ..equal })
            }
            Some(Structure::StandardShared) => {
                let rho = correlation.sqrt();
                let last = rho + (1.0 - correlation).sqrt();
                Self::chain(p, |j| match j + 1 == p {
                    true => Pattern { variance: last * last, later: last, ..equal },
                    false => Pattern { later: rho, earlier: rho, ..equal },
                })
            }
            Some(Structure::Matrix(rows)) => {
                Self::Dense(cholesky(rows).expect("the study's reader checked it"))
            }
            Some(Structure::ConditionNumber(kappa)) => Self::Dense(conditioned(p, *kappa)),
        }
    }

    fn chain(p: usize, pattern: impl Fn(usize) -> Pattern) -> Self {
        let mut state_variance = 0.0;
        let link = |j| {
            let Pattern { variance, later, earlier, decay } = pattern(j);
            let own = (variance - later * later * state_variance).sqrt();
            let feed = (earlier - later * state_variance) / own;
            state_variance = decay * decay * (state_variance + feed * feed);
            Link { shared: later, own, feed, decay }
        };
        Self::Chain((0..p).map(link).collect())
    }

    /// Rescales by the population's spread, as a sample's own would tie X to β.
    pub fn rescaled(mut self, rescale: Rescale, n: usize) -> Self {
        let Some(variance) = rescale.variance(n) else { return self };
        match &mut self {
            Self::Chain(links) => {
                let mut state_variance = 0.0;
                for link in links {
                    let scale = (variance / (link.shared.powi(2) * state_variance + link.own.powi(2))).sqrt();
                    state_variance = link.decay.powi(2) * (state_variance + link.feed.powi(2));
                    (link.shared, link.own) = (link.shared * scale, link.own * scale);
                }
            }
            // These are correlation matrices already.
            Self::Dense(root) => *root *= variance.sqrt(),
        }
        self
    }

    /// Replaces z by Lz. The entries of z before `first` are zero.
    #[inline(always)]
    pub fn mix<T: Real>(&self, z: &mut [T], first: usize) {
        match self {
            Self::Chain(links) => {
                let mut state = T::ZERO;
                for (value, link) in z.iter_mut().zip(links).skip(first) {
                    (*value, state) =
                        (state * link.shared + *value * link.own, (state + *value * link.feed) * link.decay);
                }
            }
            Self::Dense(root) => {
                let variates = z.to_vec();
                z.fill(T::ZERO);
                for (j, &variate) in variates.iter().enumerate().skip(first) {
                    for (value, &weight) in z.iter_mut().zip(root.col_as_slice(j)) {
                        *value += variate * weight;
                    }
                }
            }
        }
    }

    /// The first entry of Lz, over its standard deviation.
    pub fn first_standardised<T: Real>(&self, z: &[T]) -> T {
        match self {
            Self::Chain(_) => z[0],
            Self::Dense(root) => {
                z.iter().zip(root.row(0).iter()).fold(T::ZERO, |sum, (&z, &l)| sum + z * l)
                    / root.row(0).norm_l2()
            }
        }
    }

    /// w'Σw, as ‖L'w‖².
    #[inline(always)]
    pub fn variance_of<T: Real>(&self, weights: &[T]) -> T {
        let mut variance = T::ZERO;
        match self {
            Self::Chain(links) => {
                let mut later = T::ZERO;
                for (&weight, link) in weights.iter().zip(links).rev() {
                    later = later * link.decay;
                    variance += (weight * link.own + later * link.feed).squared();
                    later += weight * link.shared;
                }
            }
            Self::Dense(root) => {
                for j in 0..weights.len() {
                    let mut sum = T::ZERO;
                    for (&weight, &entry) in weights.iter().zip(root.col_as_slice(j)) {
                        sum += weight * entry;
                    }
                    variance += sum.squared();
                }
            }
        }
        variance
    }

    /// The trace of Σ⁻¹, as the sum of the squares of L⁻¹.
    pub fn trace_of_inverse(&self) -> f64 {
        let links = match self {
            Self::Chain(links) => links,
            Self::Dense(root) => return root.partial_piv_lu().inverse().squared_norm_l2(),
        };
        // Row j of L⁻¹ is (eⱼ − `shared`·s)/`own`, where the state s is a mix of the earlier predictors.
        let (mut trace, mut state_squares) = (0.0, 0.0);
        for link in links {
            trace += (1.0 + link.shared.powi(2) * state_squares) / link.own.powi(2);
            let (kept, fed) = (1.0 - link.feed * link.shared / link.own, link.feed / link.own);
            state_squares = link.decay.powi(2) * (kept.powi(2) * state_squares + fed.powi(2));
        }
        trace
    }

    /// L, written out.
    pub fn root(&self, p: usize) -> Mat<f64> {
        let mut root = Mat::identity(p, p);
        for j in 0..p {
            self.mix(root.col_as_slice_mut(j), j);
        }
        root
    }
}

/// A root of a correlation matrix whose singular values fall in equal ratios from first to last by
/// `kappa`. It starts from cosine eigenvectors, and turns pairs of rows until each has unit length
/// (Bendel and Mickey's method), which leaves the singular values alone.
fn conditioned(p: usize, kappa: f64) -> Mat<f64> {
    let singular: Vec<f64> = (0..p).map(|k| kappa.powf(-(k as f64) / (p.max(2) - 1) as f64)).collect();
    let total: f64 = singular.iter().map(|d| d * d).sum();
    let mut root = Mat::from_fn(p, p, |i, k| {
        let angle = std::f64::consts::PI * (i as f64 + 0.5) * k as f64 / p as f64;
        angle.cos() * singular[k] * (if k == 0 { 1.0 } else { 2.0 } / total).sqrt()
    });
    let mut excess: Vec<f64> = root.row_iter().map(|row| row.squared_norm_l2() - 1.0).collect();
    while let (Some(short), Some(long)) =
        (excess.iter().position(|&e| e < -1e-14), excess.iter().position(|&e| e > 1e-14))
    {
        let overlap = root.row(short) * root.row(long).transpose();
        let reach = (overlap * overlap - excess[short] * excess[long]).sqrt();
        let tangent = excess[short] / (overlap + reach.copysign(overlap));
        let cos = tangent.hypot(1.0).recip();
        for k in 0..p {
            let (a, b) = (root[(short, k)], root[(long, k)]);
            (root[(short, k)], root[(long, k)]) = (cos * (a - tangent * b), cos * (tangent * a + b));
        }
        (excess[short], excess[long]) = (0.0, excess[long] + excess[short]);
    }
    root
}

#[cfg(test)]
mod tests {
    use collinear_core::faer::Side;

    use super::*;

    fn sigma(structure: Structure, correlation: f64, p: usize) -> Mat<f64> {
        let cell = Cell { p, structure: Some(structure), correlation: Some(correlation), ..Cell::default() };
        let covariance = Covariance::of(&cell);
        let (root, weights) = (covariance.root(p), Mat::from_fn(p, 1, |i, _| (i as f64 - 1.5).powi(3)));
        let expected = (root.transpose() * &weights).squared_norm_l2();
        assert!((covariance.variance_of(weights.col_as_slice(0)) / expected - 1.0).abs() < 1e-12);
        let trace = root.partial_piv_lu().inverse().squared_norm_l2();
        assert!((covariance.trace_of_inverse() / trace - 1.0).abs() < 1e-9);
        &root * root.transpose()
    }

    #[test]
    fn each_structure_has_the_covariance_that_defines_it() {
        let check = |structure, correlation, entry: &dyn Fn(usize, usize) -> f64| {
            assert!((sigma(structure, correlation, 7) - Mat::from_fn(7, 7, entry)).norm_max() < 1e-14);
        };
        for r in [-0.15, 0.0, 0.6, 0.999999] {
            check(Structure::Equicorrelated, r, &|i, j| if i == j { 1.0 } else { r });
            check(Structure::Ar1, r, &|i, j| r.powi(i.abs_diff(j) as i32));
            check(Structure::BlockSize(3), r, &|i, j| {
                if i == j { 1.0 } else { r * f64::from(i / 3 == j / 3) }
            });
        }
        // xⱼ = 0.6·zⱼ + 0.8·z₇.
        let generator = Mat::from_fn(7, 7, |i, j| 0.6 * f64::from(i == j) + 0.8 * f64::from(j == 6));
        check(Structure::StandardShared, 0.64, &|i, j| generator.row(i) * generator.row(j).transpose());
    }

    #[test]
    fn a_given_condition_number_is_met_by_a_correlation_matrix() {
        for (p, kappa) in [(2, 5.0), (5, 1.0), (6, 30.0), (25, 1e4)] {
            let sigma = sigma(Structure::ConditionNumber(kappa), 0.0, p);
            assert!((0..p).all(|j| (sigma[(j, j)] - 1.0).abs() < 1e-12));
            let eigenvalues = sigma.self_adjoint_eigenvalues(Side::Lower).unwrap();
            assert!(((eigenvalues[p - 1] / eigenvalues[0]).sqrt() / kappa - 1.0).abs() < 1e-6);
        }
    }
}
