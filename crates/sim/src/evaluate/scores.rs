//! The quantities that compare slopes one by one. `errors` is b − β.

use collinear_core::spectral::{Pack, Real};

#[inline(always)]
pub(super) fn sign_errors(errors: &[Pack], beta: &[Pack]) -> Pack {
    let (mut wrong, mut signed) = (Pack::ZERO, Pack::ZERO);
    for (&error, &beta) in errors.iter().zip(beta) {
        wrong += (-(error + beta) * beta).if_positive(Pack::ONE, Pack::ZERO);
        signed += is_not_zero(beta);
    }
    wrong / signed
}

/// How many slopes of b are not zero: where β's is not, and where it is.
#[inline(always)]
pub(super) fn positives(errors: &[Pack], beta: &[Pack]) -> [Pack; 2] {
    let (mut all, mut right) = (Pack::ZERO, Pack::ZERO);
    for (&error, &beta) in errors.iter().zip(beta) {
        all += is_not_zero(error + beta);
        right += is_not_zero(error + beta) * is_not_zero(beta);
    }
    [right, all - right]
}

#[inline(always)]
pub(super) fn absolute_error(errors: &[Pack]) -> Pack {
    let mut sum = Pack::ZERO;
    for error in errors {
        sum += error.abs();
    }
    sum
}

#[inline(always)]
fn is_not_zero(value: Pack) -> Pack {
    value.abs().if_positive(Pack::ONE, Pack::ZERO)
}

/// The share of slopes with (bⱼ − βⱼ)² < t²s²·Σₖ(Wⱼₖfₖ)²/λₖ, where `reach` is t²s².
#[inline(always)]
pub(super) fn coverage(
    errors: &[Pack],
    factors: &[Pack],
    eigenvalues: &[Pack],
    loadings: &[Pack],
    reach: Pack,
) -> Pack {
    let mut variances = vec![Pack::ZERO; errors.len()];
    for ((&f, &lambda), loadings) in factors.iter().zip(eigenvalues).zip(loadings.chunks_exact(errors.len()))
    {
        let weight = f.squared() / lambda;
        for (variance, loading) in variances.iter_mut().zip(loadings) {
            *variance += weight * loading.squared();
        }
    }
    let mut covered = reach * 0.0;
    for (error, variance) in errors.iter().zip(variances) {
        covered += (reach * variance).if_below(error.squared(), Pack::ZERO, Pack::ONE);
    }
    covered / errors.len() as f64
}
