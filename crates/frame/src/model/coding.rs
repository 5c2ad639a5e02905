//! Which matrix columns each term has: the rules of R's `model.matrix`.

use super::recipe::Part;
use crate::{Problem, formula::Term, limits};

/// One matrix column.
type Product = Vec<Part>;

/// Each term's columns, as products of parts. `levels` has, for each variable, its number of
/// categories if it has any.
pub fn columns(
    terms: &[Term],
    levels: &[Option<usize>],
    intercept: bool,
) -> Result<Vec<Vec<Product>>, Problem> {
    let mut columns = Vec::new();
    let (mut total_width, mut parts) = (0, 0);
    let mut earlier_terms_with: Vec<Vec<&Term>> = vec![Vec::new(); levels.len()];
    // Without an intercept, the first category column stands in for it by keeping every level.
    let mut lacks_constant = !intercept;
    for term in terms {
        let mut products = vec![Vec::new()];
        for &variable in term {
            let choices: Vec<_> = match levels[variable] {
                None => vec![None],
                Some(count) => {
                    let has_reference = !std::mem::take(&mut lacks_constant)
                        && has_margin(term, variable, &earlier_terms_with);
                    (usize::from(has_reference)..count).map(Some).collect()
                }
            };
            let width = products.len() * choices.len();
            if total_width + width > limits::COLUMNS || parts + width * term.len() > limits::EXPANSION {
                return Err(Problem::ModelTooLarge);
            }
            // The first variable's levels vary fastest.
            let extended = |level| {
                products
                    .iter()
                    .map(move |product: &Vec<Part>| [product, &[Part { variable, level }][..]].concat())
            };
            products = choices.into_iter().flat_map(extended).collect();
        }
        parts += products.len() * term.len();
        total_width += products.len();
        columns.push(products);
        term.iter().for_each(|&variable| earlier_terms_with[variable].push(term));
    }
    Ok(columns)
}

/// Whether an earlier term covers `term` without `variable`, which makes one level redundant.
fn has_margin(term: &Term, variable: usize, earlier_terms_with: &[Vec<&Term>]) -> bool {
    let margin = || term.iter().filter(|&&other| other != variable);
    let candidates = margin().map(|&other| &earlier_terms_with[other]).min_by_key(|terms| terms.len());
    candidates.is_none_or(|terms| {
        terms.iter().any(|earlier| margin().all(|other| earlier.binary_search(other).is_ok()))
    })
}
