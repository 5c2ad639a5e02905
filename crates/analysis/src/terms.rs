//! How a formula's terms are made of each other, and what that means for a diagnosis.

use collinear_core::faer::Mat;
use collinear_core::{Inflation, Regression, Severity};
use collinear_frame::{Design, Term};
use collinear_report::analysis::{Centring, ModelTerm};
use collinear_syntax::quoted_name;

/// The terms that an interaction of a category is made of.
fn margins<'a>(design: &'a Design, term: &'a Term) -> impl Iterator<Item = &'a Term> {
    let parts = |term: &'a Term| &term.variables;
    let is_interaction = term.is_categorical && parts(term).len() > 1;
    let candidates = if is_interaction { &design.model_terms[..] } else { &[] };
    candidates.iter().filter(move |it| {
        parts(it).len() < parts(term).len() && parts(it).iter().all(|part| parts(term).contains(part))
    })
}

/// The terms as core judges them.
pub(crate) fn judged(design: &Design) -> Vec<collinear_core::Term> {
    let judged = |term: &Term| {
        collinear_core::Term::new(term.columns.clone())
            .with_margins(margins(design, term).flat_map(|it| it.columns.clone()))
    };
    design.model_terms.iter().map(judged).collect()
}

/// The terms as views name them.
pub(crate) fn named(design: &Design) -> Vec<ModelTerm> {
    let named = |term: &Term| {
        let mut named = ModelTerm::new(&term.name, term.columns.clone());
        (named.sources, named.has_margins) = (term.sources.clone(), margins(design, term).next().is_some());
        named
    };
    design.model_terms.iter().map(named).collect()
}

/// The columns that earlier terms of the same row determine, such as powers and products.
pub(crate) fn derived_columns(design: &Design) -> Vec<usize> {
    let (mut seen, mut derived) = (std::collections::HashSet::new(), Vec::new());
    let looks_back = |term: &Term| term.name.contains("lag(") || term.name.contains("diff(");
    for term in design.model_terms.iter().filter(|term| !looks_back(term)) {
        if term.sources.iter().all(|source| seen.contains(source)) {
            derived.extend(term.columns.clone());
        } else if let [source] = &term.sources[..] {
            seen.insert(source);
        }
    }
    derived
}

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
