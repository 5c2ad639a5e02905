//! What tuning rules ask of a batch's rows, worked out at the first request.

use collinear_core::simd;
use collinear_core::spectral::{HeldOut, Pack, Real, Rows, Shrinkage, Spectrum, dot, least_squares_row};

use super::Sampler;

/// Candidates that share one pass over the rows.
const SIDE_BY_SIDE: usize = 3;

pub(crate) struct OnDemand<'a> {
    pub sampler: &'a dyn Sampler,
    leave_one_out: Option<LeaveOneOut>,
    held_out: Option<Vec<HeldOut<Pack>>>,
}

impl<'a> OnDemand<'a> {
    pub fn new(sampler: &'a dyn Sampler) -> Self {
        Self { sampler, leave_one_out: None, held_out: None }
    }
}

impl Rows<Pack> for OnDemand<'_> {
    fn leave_one_out(&mut self, candidates: &[Shrinkage<Pack>], errors: &mut [Pack]) {
        let (sampler, spectrum) = (self.sampler, self.sampler.spectrum());
        let rows =
            self.leave_one_out.get_or_insert_with(|| LeaveOneOut::new(sampler.rotated_rows(), spectrum));
        simd!(for (group, errors) in candidates.chunks(SIDE_BY_SIDE).zip(errors.chunks_mut(SIDE_BY_SIDE)) {
            let group: [_; SIDE_BY_SIDE] = std::array::from_fn(|i| group[i.min(group.len() - 1)]);
            let mut sums = [Pack::ZERO; SIDE_BY_SIDE];
            rows.each_residual(
                &group,
                spectrum,
                #[inline(always)]
                |row, i, ridge| sums[i] += group[i].blend(ridge, rows.least_squares[row]).squared(),
            );
            for (error, sum) in errors.iter_mut().zip(sums) {
                *error = sum / spectrum.rows() as f64;
            }
        });
    }

    fn held_out(&mut self) -> &[HeldOut<Pack>] {
        self.held_out.get_or_insert_with(|| self.sampler.held_out())
    }

    fn largest_vif(&mut self) -> Pack {
        self.sampler.largest_vif()
    }
}

/// A row's leave-one-out residual under ridge is (e + Σuⱼcⱼ(1−fⱼ))/(1 − h + Σuⱼ²(1−fⱼ)), where e
/// and h are its residual and leverage under least squares.
struct LeaveOneOut {
    /// For each row, (e, 1 − h) and then each (uⱼcⱼ, uⱼ²).
    terms: Vec<(Pack, Pack)>,
    least_squares: Vec<Pack>,
}

impl LeaveOneOut {
    fn new(rotated_rows: Vec<Pack>, spectrum: &Spectrum<Pack>) -> Self {
        let (c, unshrunk) = (spectrum.projections(), spectrum.total_df() as f64 / spectrum.rows() as f64);
        let mut rows = Self { terms: Vec::with_capacity(rotated_rows.len()), least_squares: Vec::new() };
        let mut least_squares = Vec::with_capacity(spectrum.rows());
        simd!({
            for row in rotated_rows.chunks_exact(c.len() + 1) {
                let (u, y) = (&row[..c.len()], row[c.len()]);
                rows.terms.push(least_squares_row(spectrum, y - dot(u, c), -dot(u, u) + unshrunk));
                for (&u, &c) in u.iter().zip(c) {
                    rows.terms.push((u * c, u * u));
                }
            }
            let limit = [Shrinkage::least_squares(spectrum)];
            rows.each_residual(&limit, spectrum, |_, _, residual| least_squares.push(residual));
        });
        Self { least_squares, ..rows }
    }

    /// Calls `visit(row, candidate, residual)` with the residuals of each candidate's ridge part.
    #[inline(always)]
    fn each_residual<const N: usize>(
        &self,
        candidates: &[Shrinkage<Pack>; N],
        spectrum: &Spectrum<Pack>,
        mut visit: impl FnMut(usize, usize, Pack),
    ) {
        let mut complements = vec![[Pack::ZERO; N]; spectrum.rank()];
        for (complements, &lambda) in complements.iter_mut().zip(spectrum.eigenvalues()) {
            for i in 0..N {
                complements[i] = candidates[i].ridge_complement(lambda);
            }
        }
        for (row, terms) in self.terms.chunks_exact(spectrum.rank() + 1).enumerate() {
            let mut sums = [terms[0]; N];
            for (&(fitted, leverage), complements) in terms[1..].iter().zip(&complements) {
                for i in 0..N {
                    sums[i].0 = fitted.mul_add(complements[i], sums[i].0);
                    sums[i].1 = leverage.mul_add(complements[i], sums[i].1);
                }
            }
            for i in 0..N {
                visit(row, i, sums[i].0 / sums[i].1);
            }
        }
    }
}
