//! Ridge at a given k, by Cholesky factorisation and iterative refinement.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, Par};

use crate::fit::Solution;
use crate::reduce::linalg::{apply, inverse_cholesky};
use crate::reduce::{Standardized, dot, subtract_multiple};
use crate::spectral::Real;

/// Up to this condition number the first solution is as good as one by QR.
const UNREFINED: f64 = 1e4;
/// Up to this one, each refinement gains seven digits.
const REFINABLE: f64 = 1e9;

/// A = G + kI for a Gram matrix G, factored.
struct System {
    inverse_root: Mat<f64>,
    condition: f64,
    /// Σ(1−f) = tr(kA⁻¹), over A's dimension.
    complement: f64,
    /// Σ(1−f)².
    squared_complement: f64,
}

impl System {
    fn new(mut gram: Mat<f64>, k: f64) -> Option<Self> {
        use BlockStructure::{TriangularLower, TriangularUpper};
        let size = gram.nrows();
        (0..size).for_each(|i| gram[(i, i)] += k);
        let norm = gram.norm_l2();
        let inverse_root = inverse_cholesky(gram)?;
        let mut inverse = Mat::zeros(size, size);
        let (upper, lower) = (inverse_root.transpose(), inverse_root.as_ref());
        triangular::matmul(
            &mut inverse,
            TriangularLower,
            Accum::Replace,
            upper,
            TriangularUpper,
            lower,
            TriangularLower,
            k,
            Par::Seq,
        );
        let diagonal = inverse.diagonal().column_vector();
        let squared_complement = 2.0 * inverse.squared_norm_l2() - diagonal.squared_norm_l2();
        let mut system =
            Self { complement: diagonal.sum(), squared_complement, inverse_root, condition: 0.0 };
        // A few power iterations find 1/λₘᵢₙ within a small factor.
        let mut probe: Vec<f64> = (1..=size).map(|j| ((j * j) as f64).sin()).collect();
        for _ in 0..3 {
            let length = dot(&probe, &probe).sqrt();
            probe = system.solve(&probe).iter().map(|value| value / length).collect();
        }
        system.condition = norm * dot(&probe, &probe).sqrt();
        (system.condition < REFINABLE).then_some(system)
    }

    fn solve(&self, right: &[f64]) -> Vec<f64> {
        apply(self.inverse_root.transpose(), &apply(self.inverse_root.as_ref(), right))
    }

    fn refinements(&self) -> usize {
        [UNREFINED, 1e8].iter().filter(|&&limit| self.condition > limit).count()
    }
}

pub(super) fn solve(z: &Standardized<'_>, k: f64) -> Option<Solution> {
    if z.is_wide() { through_rows(z, k) } else { through_columns(z, k) }
}

/// b = (Z'Z + kI)⁻¹Z'y.
fn through_columns(z: &Standardized<'_>, k: f64) -> Option<Solution> {
    let (gram, moments) = z.normal_equations();
    let system = System::new(gram, k)?;
    let mut slopes = system.solve(&moments);
    let mut rss = z.tss() - dot(&slopes, &moments) - k * dot(&slopes, &slopes);
    // That difference loses digits when the fit is close, which residuals do not.
    for _ in 0..system.refinements().max(usize::from(rss < 1e-3 * z.tss())) {
        let residuals = z.residuals(&slopes);
        let mut gradient = z.transpose_times(&residuals);
        subtract_multiple(&mut gradient, k, &slopes);
        let step = system.solve(&gradient);
        rss = dot(&residuals, &residuals)
            - dot(&step, &gradient)
            - k * (2.0 * dot(&step, &slopes) + dot(&step, &step));
        subtract_multiple(&mut slopes, -1.0, &step);
    }
    Some(Solution {
        slopes,
        parameter: k,
        rss: rss.max(0.0),
        df: (z.width() as f64 - system.complement).max(0.0),
        residual_df: (z.total_df() - z.width()) as f64 + system.squared_complement,
    })
}

/// b = Z'(ZZ' + kI)⁻¹y.
fn through_rows(z: &Standardized<'_>, k: f64) -> Option<Solution> {
    let n = z.rows();
    let mut gram = z.row_gram();
    // Centring leaves ZZ' singular along the vector of ones. Giving that direction a typical
    // eigenvalue changes no solution, since y is centred too.
    let mut spare = 0.0;
    if z.intercept {
        let typical = gram.diagonal().column_vector().sum() / n as f64;
        (0..n)
            .for_each(|j| gram.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry += typical / n as f64));
        spare = k / (typical + k);
    }
    let system = System::new(gram, k)?;
    let mut duals = system.solve(&z.centred_response(0..n));
    let mut slopes = z.transpose_times(&duals);
    for _ in 0..system.refinements() {
        let mut misfit = z.residuals(&slopes);
        subtract_multiple(&mut misfit, k, &duals);
        let step = system.solve(&misfit);
        subtract_multiple(&mut duals, -1.0, &step);
        subtract_multiple(&mut slopes, -1.0, &z.transpose_times(&step));
    }
    Some(Solution {
        slopes,
        parameter: k,
        rss: duals.iter().map(|dual| (k * dual).squared()).sum(),
        df: (z.total_df() as f64 - (system.complement - spare)).max(0.0),
        residual_df: system.squared_complement - spare.squared(),
    })
}
