//! Tests and confidence intervals for least squares.

use std::ops::Range;

use faer::{Mat, MatMut};

use super::sandwich::{Meat, StandardErrors};
use super::support::Support;
use crate::error::{Error, Undefined};
use crate::numeric::distributions::{f_tail, t_critical};
use crate::numeric::linalg::product;
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::numeric::vectors::dot;
use crate::problem::Problem;
use crate::solver::Factor;

/// A least-squares coefficient with its test against zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coefficient {
    /// The estimate.
    pub estimate: f64,
    /// Its standard error; NaN if it rests on one group or period.
    pub std_error: f64,
    /// How many groups or periods that rests on.
    pub support: Support,
    /// Its variance inflation factor among the predictors kept; `None` for the intercept.
    pub vif: Option<f64>,
    df: f64,
}

impl Coefficient {
    /// estimate/SE.
    pub fn t(&self) -> Result<f64, Undefined> {
        match self.std_error {
            0.0 => Err(Undefined::ExactFit),
            std_error if std_error.is_nan() => Err(Undefined::TooFewClusters),
            std_error => Ok(self.estimate / std_error),
        }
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

/// The test that several slopes are all zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Inference {
    /// The intercept, if the model has one.
    pub intercept: Option<Coefficient>,
    /// One per predictor; `None` if it was left out.
    pub slopes: Vec<Option<Coefficient>>,
    /// 1 − (1 − R²)(n − 1)/(n − p − 1).
    pub adjusted_r2: Result<f64, Undefined>,
    /// The overall F test.
    pub f_test: Result<FTest, Undefined>,
    /// The test of each term that was asked for, given all the others.
    pub term_tests: Vec<Result<FTest, Undefined>>,
    /// The degrees of freedom of t.
    pub df: f64,
}

/// Each of `terms` is a run of the caller's predictors. A robust fit has `curvatures`.
pub(crate) fn infer(
    problem: &Problem<'_>,
    errors: &StandardErrors,
    curvatures: Option<&[f64]>,
    terms: &[Range<usize>],
) -> Result<Inference, Error> {
    let (scales, factor) = (&problem.data.scales, problem.data.factor()?);
    let (fit, rank, tss) =
        (&factor.responses[problem.response], factor.kept.len(), scales.tss(problem.response));
    let residual_df =
        Some((scales.total_df() - rank) as f64).filter(|&df| df > 0.0).ok_or(Undefined::NoResidualDf)?;
    let sigma = (fit.rss / residual_df).sqrt();
    let meat = if *errors == StandardErrors::Classical || sigma == 0.0 {
        None
    } else {
        let slopes: Vec<f64> = scales
            .columns
            .iter()
            .zip(&fit.coefficients[1..])
            .map(|(column, slope)| slope / column.scale)
            .collect();
        let residuals: Vec<f64> =
            problem.data.z()?.residuals(problem.response, &slopes).iter().map(|e| e / sigma).collect();
        let z = problem.data.z()?;
        errors.meat(z, factor, &residuals)?.map(|meat| match curvatures {
            Some(curvatures) => meat.between_breads(z, factor, curvatures),
            None => meat,
        })
    };
    let df = meat.as_ref().map_or(residual_df, |meat| meat.df);
    let sampling = Sampling { factor, coefficients: &fit.coefficients, sigma, meat, df };

    let ratios = sampling.meat.as_ref().map(|meat| {
        let directions = sampling.directions(&(0..=scales.width()).collect::<Vec<_>>());
        let stretched = product(directions.as_ref(), meat.matrix.as_ref());
        (0..directions.nrows())
            .map(|row| (stretched.row(row) * directions.row(row).transpose()).abs().sqrt())
            .collect::<Vec<_>>()
    });
    let coefficient = |row: usize| Coefficient {
        estimate: fit.coefficients[row],
        std_error: sigma * factor.deviation(row) * ratios.as_ref().map_or(1.0, |ratios| ratios[row]),
        support: sampling.meat.as_ref().map_or(Support::Ample, |meat| meat.support(row)),
        vif: row.checked_sub(1).map(|j| factor.vif(scales, j)),
        df,
    };
    let rows_of = |term: &Range<usize>| {
        factor
            .kept
            .iter()
            .filter(|&&j| term.contains(&scales.columns[j].index))
            .map(|j| j + 1)
            .collect::<Vec<_>>()
    };
    let r2 = if tss > 0.0 { Ok(1.0 - fit.rss / tss) } else { Err(Undefined::ConstantResponse) };
    let f_test = r2.and_then(|_| match &sampling.meat {
        // The slopes are all zero exactly when Q'y is, which is far better conditioned.
        None => sampling.test(fit.projections.iter().map(|c| (c / sigma).powi(2)).sum(), rank),
        Some(_) => sampling.joint_test(&rows_of(&(0..scales.predictors()))),
    });
    Ok(Inference {
        intercept: scales.has_intercept().then(|| coefficient(0)),
        slopes: scales.spread(None, |j, _| factor.kept.binary_search(&j).is_ok().then(|| coefficient(j + 1))),
        adjusted_r2: r2.map(|r2| 1.0 - (1.0 - r2) * scales.total_df() as f64 / residual_df),
        f_test,
        term_tests: terms.iter().map(|term| sampling.joint_test(&rows_of(term))).collect(),
        df,
    })
}

/// How the coefficients vary from sample to sample.
struct Sampling<'a> {
    factor: &'a Factor,
    coefficients: &'a [f64],
    sigma: f64,
    meat: Option<Meat>,
    df: f64,
}

impl Sampling<'_> {
    /// These rows of W at unit length, times the root of any correction to their variance.
    fn directions(&self, rows: &[usize]) -> Mat<f64> {
        let mut directions = self.factor.directions(rows);
        for (i, &row) in rows.iter().enumerate() {
            let root = self.meat.as_ref().map_or(1.0, |meat| meat.correction(row).sqrt());
            directions.row_mut(i).iter_mut().for_each(|entry| *entry *= root);
        }
        directions
    }

    /// Wald's test that the coefficients in these rows of W are zero.
    fn joint_test(&self, rows: &[usize]) -> Result<FTest, Undefined> {
        if self.meat.is_some() && rows.len() as f64 > self.df {
            return Err(Undefined::TooFewClusters);
        }
        let directions = self.directions(rows);
        if !directions.is_all_finite() {
            return Err(Undefined::TooFewClusters);
        }
        let stretched = self.meat.as_ref().map(|meat| product(directions.as_ref(), meat.matrix.as_ref()));
        let mut covariance =
            product(stretched.as_ref().unwrap_or(&directions).as_ref(), directions.transpose());
        let t: Vec<f64> = rows
            .iter()
            .map(|&row| self.coefficients[row] / self.factor.deviation(row) / self.sigma)
            .collect();
        let root = cholesky(covariance.as_mut())
            .filter(|root| root.diagonal().column_vector().iter().all(|&entry| entry > 1e-6));
        let mut solved = t.clone();
        solve_cholesky(
            root.ok_or(Undefined::Singular)?,
            MatMut::from_column_major_slice_mut(&mut solved, rows.len(), 1),
        );
        self.test(dot(&t, &solved), rows.len())
    }

    fn test(&self, chi_squared: f64, count: usize) -> Result<FTest, Undefined> {
        let statistic = chi_squared / count as f64;
        match count {
            0 => Err(Undefined::NoVariation),
            _ if self.sigma == 0.0 => Err(Undefined::ExactFit),
            _ => Ok(FTest {
                statistic,
                df: (count, self.df as usize),
                p_value: f_tail(statistic, count as f64, self.df),
            }),
        }
    }
}
