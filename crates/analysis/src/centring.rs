//! Whether centring would remove the collinearity of powers and products.

use collinear_core::faer::Mat;
use collinear_core::{Inflation, Regression, Severity};
use collinear_frame::{Design, Term};
use collinear_report::analysis::Centring;
use collinear_syntax::quoted_name;

use crate::terms::judged;

/// What centring would do, if it at least halves a largest VIF that is a problem. The model must
/// hold every lower power and product, or centring would change it.
pub(crate) fn centring(
    design: &Design,
    x: &Mat<f64>,
    weights: Option<&[f64]>,
    inflation: &[Inflation],
) -> Option<Centring> {
    let largest = |terms: &[Inflation]| terms.iter().fold(1.0, |largest, it| it.per_column.max(largest));
    let is_problem = inflation.iter().any(|it| it.severity() > Severity::Negligible);
    let products: Vec<&Term> = design.model_terms.iter().filter(|term| term.is_power_or_product()).collect();
    if !is_problem
        || !design.intercept
        || products.is_empty()
        || !products.iter().all(|term| has_lower_terms(design, term))
    {
        return None;
    }
    let (mut centred, mut centres) = (x.clone(), Vec::<(&Term, f64)>::new());
    for term in products {
        centred.col_mut(term.columns.start).fill(1.0);
        for (variable, power) in &term.powers {
            let plain = find(design, &[(variable.clone(), 1)])?;
            let values = x.col_as_slice(plain.columns.start);
            let centre = round_mean(values, weights);
            let factors = centred.col_as_slice_mut(term.columns.start).iter_mut().zip(values);
            factors.for_each(|(product, value)| *product *= (value - centre).powi(*power as i32));
            if centre != 0.0 && !centres.iter().any(|(known, _)| *known == plain) {
                centres.push((plain, centre));
            }
        }
    }
    let zeros = vec![0.0; x.nrows()];
    let regression = Regression::new(centred.as_ref(), &zeros);
    let regression = if let Some(weights) = weights { regression.weights(weights) } else { regression };
    let largest_vif = largest(&regression.inflation(&judged(design)).ok()?);
    let written = |term: &Term| {
        if term.sources == [term.name.clone()] { quoted_name(&term.name) } else { term.name.clone() }
    };
    let centres = centres.into_iter().map(|(term, centre)| (written(term), centre)).collect();
    (largest(inflation).is_finite() && 2.0 * largest_vif <= largest(inflation))
        .then_some(Centring { centres, largest_vif })
}

fn find<'a>(design: &'a Design, powers: &[(String, u32)]) -> Option<&'a Term> {
    design
        .model_terms
        .iter()
        .find(|it| it.powers.len() == powers.len() && powers.iter().all(|power| it.powers.contains(power)))
}

fn has_lower_terms(design: &Design, term: &Term) -> bool {
    (0..term.powers.len()).all(|place| {
        let mut lower = term.powers.clone();
        lower[place].1 -= 1;
        lower.retain(|&(_, power)| power > 0);
        find(design, &lower).is_some()
    })
}

/// The mean, to about a hundredth of the range.
fn round_mean(values: &[f64], weights: Option<&[f64]>) -> f64 {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let mean = (0..values.len()).map(|row| weight(row) * values[row]).sum::<f64>()
        / (0..values.len()).map(weight).sum::<f64>();
    let reach = values.iter().fold(0.0, |reach: f64, value| reach.max((value - mean).abs()));
    let exponent = (reach / 50.0).log10().floor();
    format!("{}e{exponent}", (mean / 10f64.powf(exponent)).round()).parse().unwrap_or(mean)
}
