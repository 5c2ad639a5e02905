//! What a fit owes to its bad rows and to collinearity.

use collinear_core::{Error as FitError, Estimator, Fit, Loss};
use collinear_report::analysis::words::counted;
use collinear_report::analysis::{Refit, Review};

use crate::centring::centring;
use crate::prepared::Prepared;
use crate::terms;

/// Reviews a `fit` of the `data`, which was made under this `loss`.
pub(crate) fn review(data: &Prepared, fit: &Fit, loss: Option<Loss>) -> Result<Review, FitError> {
    let refit = |rows: &Prepared| {
        let robust = loss.map(|loss| rows.regression().response(0).loss(loss));
        match robust.as_ref().unwrap_or(rows.regression()).fit(&fit.estimator()) {
            Err(FitError::Cancelled) => Err(FitError::Cancelled),
            other => Ok(other.ok()),
        }
    };
    let mut review = Review::default();
    if fit.estimator() == Estimator::Ols {
        review.inflation = data.regression().inflation(&terms::judged(&data.design))?;
        review.centring = centring(&data.design, &data.x, data.weights.as_deref(), &review.inflation);
    }
    if let Some(without) = data.without_outliers()
        && let Some(refit) = refit(without)?
    {
        let spreads = without.regression().standard_deviations()?;
        review.refit = Some(Refit::new(&data.subject(None), fit, refit, &spreads)?);
    }
    let may_be_robust = loss != Some(Loss::Mm) && fit.estimator().method().has_robust_form();
    review.suggests_robust = may_be_robust && data.x.nrows() > 2 * (data.x.ncols() + 1);
    Ok(review)
}

/// A warning if measurements have one value in all the rows but one. The fit passes through
/// that row, so no residual can show whether it is wrong. A mark of 1 among 0s is meant to be so.
pub(crate) fn lone_rows(data: &Prepared) -> Option<String> {
    let design = &data.design;
    let measurements = design.model_terms.iter().filter(|term| !term.is_categorical);
    let lone = measurements.flat_map(|term| term.columns.clone()).filter_map(move |j| {
        let values @ &[a, b, c, _, ..] = data.x.col_as_slice(j) else { return None };
        let usual = if a == b { a } else { c };
        let mut others = (0..values.len()).filter(|&row| values[row] != usual);
        let row =
            others.next().filter(|&row| others.next().is_none() && (usual, values[row]) != (0.0, 1.0))?;
        Some((&design.terms[j], design.lines[row]))
    });
    let lone: Vec<_> = lone.collect();
    let ((term, line), more) = lone.split_first()?;
    let more = if more.is_empty() {
        String::new()
    } else {
        format!(" Single rows also set {}.", counted(more.len(), "other slope"))
    };
    Some(format!(
        "The slope of {term} rests on {} {line} alone, since every other row has the same {term}.{more}",
        design.numbering
    ))
}
