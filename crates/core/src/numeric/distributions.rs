//! Tail areas and quantiles.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::checked_beta_reg;

use crate::error::{Error, Undefined};

/// P(X ≥ `successes`) for a binomial X. The counts need not be whole.
pub fn binomial_tail(successes: f64, trials: f64, chance: f64) -> f64 {
    checked_beta_reg(successes, trials - successes + 1.0, chance).unwrap_or(1.0)
}

/// P(Z > `z`) for a standard normal Z.
pub fn normal_tail(z: f64) -> f64 {
    if z.is_nan() { 1.0 } else { Normal::standard().sf(z) }
}

/// P(F > `statistic`).
pub fn f_tail(statistic: f64, numerator: f64, denominator: f64) -> f64 {
    let x = denominator / (denominator + numerator * statistic);
    checked_beta_reg(denominator / 2.0, numerator / 2.0, x).unwrap_or(f64::NAN)
}

/// The t for which P(|T| ≤ t) = `level`, on `df` degrees of freedom.
pub fn t_critical(level: f64, df: f64) -> Result<f64, Error> {
    if !(level > 0.0 && level < 1.0) {
        return Err(Error::Parameter {
            name: "level",
            value: level,
            allowed: "between 0 and 1, such as 0.95",
        });
    } else if df.is_nan() || df <= 0.0 {
        return Err(Undefined::NoResidualDf.into());
    }
    let z = -Normal::standard().inverse_cdf((1.0 - level) / 2.0);
    if df > 1e4 {
        // Fisher's expansion, whose next term is of order df⁻³.
        return Ok(z
            + z * (z * z + 1.0) / (4.0 * df)
            + z * (5.0 * z.powi(4) + 16.0 * z * z + 3.0) / (96.0 * df * df));
    }
    // statrs has a t quantile, but it loses digits in the far tail and at fractional degrees of freedom.
    let (mut low, mut high) = (z, 1e20);
    for _ in 0..60 {
        let middle = (low * high).sqrt();
        *(if f_tail(middle * middle, 1.0, df) > 1.0 - level { &mut low } else { &mut high }) = middle;
    }
    Ok(low)
}
