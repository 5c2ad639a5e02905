//! The covariance and leverage of any filter, with its tuning parameter taken as given.

use faer::Mat;

use crate::error::{Error, Undefined};
use crate::fit::Fit;
use crate::fitting::factors;
use crate::method::Method;
use crate::numeric::linalg::{product, scale_columns};
use crate::problem::Problem;

pub(crate) fn covariance(problem: &Problem<'_>, fit: &Fit) -> Result<Mat<f64>, Error> {
    let root = if fit.estimator().method() == Method::Ols {
        let (factor, sigma) = (problem.data.factor()?, fit.residual_se()?);
        let rows = problem.data.scales.spread(None, |j, _| Some(j + 1));
        Mat::from_fn(rows.len(), factor.root.ncols(), |j, k| {
            rows[j].map_or(0.0, |row| sigma * factor.root[(row, k)])
        })
    } else {
        let deviations = component_deviations(problem, fit)?;
        scale_columns(problem.data.loadings()?.as_ref(), |j| deviations[j])
    };
    Ok(product(root.as_ref(), root.transpose()))
}

pub(crate) fn total_variance(problem: &Problem<'_>, fit: &Fit) -> Result<f64, Error> {
    Ok(component_deviations(problem, fit)?.iter().map(|deviation| deviation * deviation).sum())
}

pub(crate) fn leverage(problem: &Problem<'_>, fit: &Fit) -> Result<Vec<f64>, Error> {
    if fit.tuning().net().is_some() || fit.loss().is_some() {
        return Err(Undefined::Nonlinear.into());
    }
    let z = problem.data.z()?;
    let mut leverage = problem.data.decomposition()?.leverage(z, &factors(problem, fit)?);
    leverage
        .iter_mut()
        .enumerate()
        .for_each(|(row, h)| *h += z.rows.weight(row) * z.scales.intercept_leverage());
    Ok(leverage)
}

/// s·f/d for each component.
fn component_deviations(problem: &Problem<'_>, fit: &Fit) -> Result<Vec<f64>, Error> {
    let spectrum = &problem.data.decomposition()?.spectra[problem.response];
    if !fit.estimator().method().is_linear() {
        return Err(Undefined::Nonlinear.into());
    } else if spectrum.ols_df() == 0 {
        return Err(Undefined::NoResidualDf.into());
    }
    let sigma = spectrum.sigma2().sqrt();
    Ok(factors(problem, fit)?.iter().zip(spectrum.singular_values()).map(|(f, d)| sigma * f / d).collect())
}
