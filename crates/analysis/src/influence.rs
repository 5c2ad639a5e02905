//! What each row does in a fit.

use std::io::{self, Write};

use collinear_core::faer::Mat;
use collinear_core::{Error as FitError, Estimator, Fit, Penalty, Regression, Scaling};

use crate::error::Error;
use crate::prepared::Prepared;

/// What each row does in a fit. Each field has an entry for each row that was used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RowMeasures {
    /// Its line in the file, or its row in memory, counting from 1.
    pub lines: Vec<usize>,
    /// The fitted value.
    pub fitted: Vec<f64>,
    /// The response less that, with no weight applied.
    pub residuals: Vec<f64>,
    /// The weight h of its own response in its fitted value, with the tuning held fixed.
    pub leverages: Vec<f64>,
    /// Cook's distance, w·e²·h/((1 − h)²·s²·Σh). It is NaN where h is 1 or s is undefined.
    pub influences: Vec<f64>,
    /// Whether it was named as far out.
    pub is_outlier: Vec<bool>,
}

impl RowMeasures {
    pub(crate) fn new(data: &Prepared, regression: &Regression<'_>, fit: &Fit) -> Result<Self, Error> {
        let measured = || {
            let mut weights = data.weights.clone();
            if let Some(robust) = regression.robustness()? {
                let own = weights.get_or_insert_with(|| vec![1.0; data.x.nrows()]);
                own.iter_mut().zip(&robust.weights).for_each(|(weight, share)| *weight *= share);
            }
            let leverages = match fit.tuning().net().is_some() || fit.loss().is_some() {
                true => local_leverages(data, fit, weights.as_deref())?,
                false => regression.leverage(fit)?,
            };
            Ok((fit.predict((*data.x).as_ref())?, leverages, weights))
        };
        let (fitted, leverages, weights) = measured().map_err(|error| data.explain(error))?;
        let residuals: Vec<f64> =
            data.design.y.iter().flatten().zip(&fitted).map(|(y, fitted)| y - fitted).collect();
        let (error, total) = (fit.residual_se().unwrap_or(f64::NAN), leverages.iter().sum::<f64>());
        let influence = |(row, (residual, &h)): (usize, (&f64, &f64))| {
            let weight = weights.as_ref().map_or(1.0, |weights| weights[row]);
            if h < 1.0 - 1e-10 {
                weight * (residual / error / (1.0 - h)).powi(2) * h / total
            } else {
                f64::NAN
            }
        };
        let influences = residuals.iter().zip(&leverages).enumerate().map(influence).collect();
        let mut is_outlier = vec![false; fitted.len()];
        data.outliers.iter().for_each(|outlier| is_outlier[outlier.row] = true);
        Ok(Self { lines: data.design.lines.clone(), fitted, residuals, leverages, influences, is_outlier })
    }

    /// Writes them as CSV, at full precision. An undefined number is an empty field.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "line,fitted,residual,leverage,influence,outlier")?;
        for (row, line) in self.lines.iter().enumerate() {
            write!(out, "{line},")?;
            for value in [&self.fitted, &self.residuals, &self.leverages, &self.influences].map(|it| it[row])
            {
                if value.is_finite() { write!(out, "{value:?},") } else { write!(out, ",") }?;
            }
            writeln!(out, "{}", self.is_outlier[row])?;
        }
        Ok(())
    }
}

/// Near its solution, a robust fit is a weighted one, and an elastic net is ridge on the predictors
/// that it keeps. These are the leverages of that linear fit.
fn local_leverages(data: &Prepared, fit: &Fit, weights: Option<&[f64]>) -> Result<Vec<f64>, FitError> {
    let (rows, scaling, net) = (data.x.nrows(), data.options.scaling, fit.tuning().net());
    let kept: Vec<usize> = (0..data.x.ncols()).filter(|&j| net.is_none() || fit.slopes()[j] != 0.0).collect();
    // With none kept, a column of zeros leaves the intercept alone.
    let x = Mat::from_fn(rows, kept.len().max(1), |i, j| kept.get(j).map_or(0.0, |&j| data.x[(i, j)]));
    let unit = if scaling == Scaling::CentreOnly { rows as f64 } else { 1.0 };
    let ridge =
        |(penalty, l1_ratio): (f64, f64)| Estimator::Ridge(Penalty::Fixed(unit * penalty * (1.0 - l1_ratio)));
    let linear = Regression::new(x.as_ref(), data.design.y.as_deref().unwrap_or_default());
    let linear = if let Some(weights) = weights { linear.weights(weights) } else { linear };
    let linear = linear.intercept(data.design.intercept).scaling(scaling);
    linear.leverage(&linear.fit(&net.map_or(fit.frozen(), ridge))?)
}
