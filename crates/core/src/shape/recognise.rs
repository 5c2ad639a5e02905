//! The order in which the shapes are tested.

use super::clues::{Clues, Doubt, Finding, LabelKind, Shape};
use super::clusters::names_samples;
use super::evidence::{Codes, Evidence};
use super::pilot::Pilot;
use super::row_order::RowOrder;
use super::uneven::has_uneven_spread;
use crate::error::{Error, check_length};
use crate::problem::Problem;
use crate::splits::{Splits, ranks, renumbered};

pub(crate) fn recognise(problem: &Problem<'_>, clues: &Clues) -> Result<Finding, Error> {
    let z = problem.data.z()?;
    let y = z.rows.y(problem.response);
    let lengths = clues
        .labels
        .iter()
        .map(|label| label.codes.len())
        .chain(clues.periods.iter().map(|period| period.values.len()));
    lengths.into_iter().try_for_each(|length| check_length("each label and period", length, y.len()))?;
    let labels: Vec<_> =
        clues.labels.iter().map(|label| Codes::new(renumbered(label.codes.iter().copied()))).collect();
    let found =
        |shape, correlation| Ok(Finding { shape, correlation, has_uneven_spread: false, doubt: None });

    let samples = (0..labels.len()).filter(|&i| names_samples(&clues.labels[i], &labels[i], y));
    if let Some(label) =
        samples.min_by_key(|&i| (clues.labels[i].kind != LabelKind::Identifier, labels[i].count))
    {
        return found(Shape::Samples { label }, None);
    }
    let is_tall = z.height() >= 2 * z.width() + 4;
    let pilot = (is_tall || !labels.is_empty() || !clues.periods.is_empty())
        .then(|| Pilot::new(problem, is_tall))
        .flatten();
    let evidence = pilot.as_ref().map(|pilot| Evidence {
        z,
        y,
        clues,
        labels: &labels,
        periods: clues.periods.iter().map(|period| Codes::new(ranks(&period.values))).collect(),
        fitted: &pilot.fitted,
        residuals: &pilot.tamed,
    });
    let evidence = evidence.as_ref();
    // Neighbours in a series look like replicates, so time is asked first.
    if let Some((shape, correlation)) =
        evidence.and_then(|it| it.panel().or_else(|| it.series()).or_else(|| it.clusters()))
    {
        return found(shape, Some(correlation.value));
    } else if let Splits::Groups(groups) = problem.splits() {
        return found(Shape::Replicates(groups.clone()), None);
    }
    let by_order = match evidence.and_then(Evidence::row_order) {
        Some(RowOrder::Series(correlation)) => return found(Shape::Sequence, Some(correlation)),
        Some(RowOrder::Unclear(correlation)) => Some(Doubt::RowOrder(correlation)),
        None => None,
    };
    Ok(Finding {
        shape: Shape::Independent,
        correlation: None,
        has_uneven_spread: is_tall
            && pilot.as_ref().is_some_and(|pilot| has_uneven_spread(z, &pilot.fitted, &pilot.residuals)),
        doubt: evidence.and_then(Evidence::doubtful_label).map(Doubt::Label).or(by_order),
    })
}
