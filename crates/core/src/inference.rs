//! Sampling variability: tests and intervals for least squares, covariance and leverage for all.

use faer::Mat;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::checked_beta_reg;

use crate::reduce::linalg::{apply, product, scale_columns, squares};
use crate::{Error, Estimator, Fit, Regression, Undefined};

/// A least-squares coefficient with its test against zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficient {
    /// The estimate.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: f64,
    /// Its variance inflation factor among the predictors kept; `None` for the intercept.
    pub vif: Option<f64>,
    df: f64,
}

impl Coefficient {
    /// estimate/SE.
    pub fn t(&self) -> Result<f64, Undefined> {
        if self.std_error > 0.0 { Ok(self.estimate / self.std_error) } else { Err(Undefined::ExactFit) }
    }

    /// The two-sided p-value.
    pub fn p_value(&self) -> Result<f64, Undefined> {
        Ok(f_tail(self.t()?.powi(2), 1.0, self.df))
    }

    /// The confidence interval at `level`, such as 0.95.
    pub fn interval(&self, level: f64) -> Result<(f64, f64), Error> {
        let half_width = t_critical(level, self.df)? * self.std_error;
        Ok((self.estimate - half_width, self.estimate + half_width))
    }
}

/// The test that every slope is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FTest {
    /// F.
    pub statistic: f64,
    /// The numerator and denominator degrees of freedom.
    pub df: (usize, usize),
    /// The p-value.
    pub p_value: f64,
}

/// What `summary(lm(…))` adds to a least-squares fit.
///
/// ```
/// use collinear_core::Regression;
///
/// let x = [[1.0], [2.0], [3.0], [4.0], [5.0]];
/// let inference = Regression::from_rows(&x, &[2.1, 3.9, 6.2, 7.8, 10.1]).inference()?;
/// let slope = inference.slopes[0].expect("it is neither constant nor aliased");
/// let (lower, upper) = slope.interval(0.95)?;
/// assert!(lower < 2.0 && 2.0 < upper && slope.p_value()? < 0.001);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    /// The intercept, if the model has one.
    pub intercept: Option<Coefficient>,
    /// One per predictor; `None` if it was left out.
    pub slopes: Vec<Option<Coefficient>>,
    /// 1 − (1 − R²)(n − 1)/(n − p − 1).
    pub adjusted_r2: Result<f64, Undefined>,
    /// The overall F test.
    pub f_test: Result<FTest, Undefined>,
}

impl Regression<'_> {
    /// Standard errors and tests for least squares. They need residual degrees of freedom.
    pub fn inference(&self) -> Result<Inference, Error> {
        let (z, factor) = (self.standardized()?, self.factor()?);
        let fit = Fit::least_squares(z, factor);
        let (sigma, df, rank) = (fit.residual_se()?, fit.residual_df(), factor.kept.len());
        let coefficient = |row: usize, estimate| Coefficient {
            estimate,
            std_error: sigma * factor.deviation(row),
            vif: row.checked_sub(1).map(|j| factor.vif(j)),
            df,
        };
        let f_test = fit.r2().and_then(|_| match rank {
            0 => Err(Undefined::NoVariation),
            _ if sigma == 0.0 => Err(Undefined::ExactFit),
            _ => {
                let statistic =
                    factor.projections.iter().map(|c| (c / sigma).powi(2)).sum::<f64>() / rank as f64;
                Ok(FTest { statistic, df: (rank, df as usize), p_value: f_tail(statistic, rank as f64, df) })
            }
        });
        Ok(Inference {
            intercept: z.intercept.then(|| coefficient(0, fit.intercept())),
            slopes: z.spread(None, |j, _| {
                factor.kept.binary_search(&j).is_ok().then(|| coefficient(j + 1, factor.slopes[j]))
            }),
            adjusted_r2: fit.r2().map(|r2| 1.0 - (1.0 - r2) * z.total_df() as f64 / df),
            f_test,
        })
    }

    /// The covariance of a fit's slopes in their own units, s²·V·diag(f²/λ)·V', with its tuning
    /// parameter taken as given. It leaves out bias, so for a shrunken fit it yields no interval.
    pub fn covariance(&self, fit: &Fit) -> Result<Mat<f64>, Error> {
        let root = if fit.estimator() == Estimator::Ols {
            let (z, factor, sigma) = (self.standardized()?, self.factor()?, fit.residual_se()?);
            let rows = z.spread(None, |j, _| Some(j + 1));
            Mat::from_fn(rows.len(), factor.root.ncols(), |j, k| {
                rows[j].map_or(0.0, |row| sigma * factor.root[(row, k)])
            })
        } else {
            let deviations = self.component_deviations(fit)?;
            scale_columns(self.loadings()?.as_ref(), |j| deviations[j])
        };
        Ok(product(root.as_ref(), root.transpose()))
    }

    /// The sum of the slopes' variances on Z's scale, s²Σf²/λ.
    pub fn total_variance(&self, fit: &Fit) -> Result<f64, Error> {
        Ok(self.component_deviations(fit)?.iter().map(|deviation| deviation * deviation).sum())
    }

    fn component_deviations(&self, fit: &Fit) -> Result<Vec<f64>, Error> {
        let spectrum = self.spectrum()?;
        match fit.estimator() {
            Estimator::Pls(_) => return Err(Undefined::Nonlinear.into()),
            _ if spectrum.ols_df() == 0 => return Err(Undefined::NoResidualDf.into()),
            _ => {}
        }
        let (filter, sigma) = (self.filter(&fit.frozen())?, spectrum.sigma2().sqrt());
        Ok(filter.factors().iter().zip(spectrum.singular_values()).map(|(f, d)| sigma * f / d).collect())
    }

    /// Each row's leverage under a fit: hᵢᵢ = 1/n + Σfⱼuᵢⱼ².
    pub fn leverage(&self, fit: &Fit) -> Result<Vec<f64>, Error> {
        let z = self.standardized()?;
        let mean = f64::from(z.intercept) / z.rows() as f64;
        Ok(self.weighted_leverage(self.filter(&fit.frozen())?.factors())?.iter().map(|h| h + mean).collect())
    }

    /// Σwⱼuᵢⱼ² for each row.
    pub(crate) fn weighted_leverage(&self, weights: &[f64]) -> Result<Vec<f64>, Error> {
        let extend = |_, u: &Mat<f64>, sums: &mut Vec<f64>| sums.extend(apply(squares(u).as_ref(), weights));
        Ok(self.decomposition()?.fold_u(self.standardized()?, extend).concat())
    }
}

/// P(F > `statistic`).
fn f_tail(statistic: f64, numerator: f64, denominator: f64) -> f64 {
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
    let (mut low, mut high) = (z, 1e20);
    for _ in 0..60 {
        let middle = (low * high).sqrt();
        *(if f_tail(middle * middle, 1.0, df) > 1.0 - level { &mut low } else { &mut high }) = middle;
    }
    Ok(low)
}
