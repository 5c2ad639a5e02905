//! How a formula's terms are made of each other.

use collinear_frame::{Design, Term};
use collinear_report::analysis::ModelTerm;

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
