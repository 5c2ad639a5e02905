//! The residuals that the tests of a shape look at.

use crate::fitting;
use crate::inference::leverage;
use crate::method::Method;
use crate::numeric::vectors::{evenly, quantile};
use crate::problem::Problem;

/// A first fit that takes the rows as independent: least squares, or with few rows, ridge.
pub(super) struct Pilot {
    pub fitted: Vec<f64>,
    pub residuals: Vec<f64>,
    /// The residuals in units of their usual size, centred, and with the few largest drawn in, so
    /// that one bad cell neither hides a correlation nor makes one.
    pub tamed: Vec<f64>,
}

impl Pilot {
    pub fn new(problem: &Problem<'_>, is_tall: bool) -> Option<Self> {
        let (rows, method) = (problem.data.rows().ok()?, if is_tall { Method::Ols } else { Method::Ridge });
        let fit =
            fitting::fit(problem, &method.estimator().resolved(true)).ok().filter(|fit| fit.rss() > 0.0)?;
        let (fitted, y) = (fit.predict(rows.x()).ok()?, rows.y(problem.response));
        let mut residuals: Vec<f64> =
            (0..y.len()).map(|row| (y[row] - fitted[row]) * rows.weight(row).sqrt()).collect();
        if !is_tall {
            residuals
                .iter_mut()
                .zip(leverage(problem, &fit).ok()?)
                .for_each(|(e, h)| *e /= (1.0 - h).max(1e-12));
        }
        let mut sizes: Vec<f64> = evenly(y.len(), 2000).map(|row| residuals[row].abs()).collect();
        let unit = Some(quantile(&mut sizes, 0.8)).filter(|&unit| unit > 0.0)?;
        let mut tamed: Vec<f64> = residuals.iter().map(|e| (e / unit).clamp(-2.5, 2.5)).collect();
        let mean = tamed.iter().sum::<f64>() / y.len() as f64;
        tamed.iter_mut().for_each(|e| *e -= mean);
        Some(Self { fitted, residuals, tamed })
    }
}
