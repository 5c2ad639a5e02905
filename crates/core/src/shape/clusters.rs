//! The tests for a label whose rows belong together.
//!
//! A correlation ρ within groups of m rows multiplies the variance of a mean by the design effect,
//! 1 + (m − 1)ρ, so a slight one matters in large groups. But a predictor that was left out makes one
//! too. A label is therefore taken for groups only if something else says that it names things.

use super::clues::{Label, LabelKind, Shape};
use super::evidence::{Codes, Evidence, FALSE_ALARM, FEWEST_GROUPS, is_certain, strongest};
use crate::correlation::{Correlation, between_periods};
use crate::splits::ranks;

/// The chance of a false alarm for an identifier that repeats, which is itself a sign of groups.
const IDENTIFIER_ALARM: f64 = 0.1;
/// A label that is no identifier must make this many groups,
const ENOUGH_GROUPS: usize = 2 * FEWEST_GROUPS;
/// and with this many it is more likely a sample of units than a category.
const MANY_GROUPS: usize = 30;
/// The design effect that a label needs if its name says nothing.
const MARKED_EFFECT: f64 = 1.5;

impl Evidence<'_> {
    pub fn clusters(&self) -> Option<(Shape, Correlation)> {
        let of_identifiers = self.repeating().filter(|&label| {
            matches!(self.clues.labels[label], Label { kind: LabelKind::Identifier, is_in_model: false, .. })
        });
        let test = |label: usize| (Shape::Clusters { label }, self.within(&self.labels[label]));
        strongest(IDENTIFIER_ALARM, of_identifiers.map(test).collect()).or_else(|| {
            let others = self.repeating().filter(|&label| self.could_name_units(label));
            let test = |label: usize| {
                let within = self.within(&self.labels[label]);
                (Shape::Clusters { label }, within.filter(|it| self.names_units(label, it)))
            };
            strongest(FALSE_ALARM, others.map(test).collect())
        })
    }

    /// A label within which residuals are plainly correlated, although it was not taken for groups.
    pub fn doubtful_label(&self) -> Option<usize> {
        let labels = self.repeating().filter(|&label| {
            let Label { kind, is_in_model, .. } = self.clues.labels[label];
            !is_in_model && kind != LabelKind::Number && self.labels[label].count >= ENOUGH_GROUPS
        });
        let plain = labels.filter_map(|label| {
            let groups = &self.labels[label];
            let matters = |it: &Correlation| it.value >= 0.2 || design_effect(groups, it) >= 2.0;
            Some((label, self.within(groups).filter(|it| is_certain(it) && matters(it))?))
        });
        plain.max_by(|a, b| a.1.z.total_cmp(&b.1.z)).map(|(label, _)| label)
    }

    fn repeating(&self) -> impl Iterator<Item = usize> {
        let repeats = |groups: &Codes| groups.count >= FEWEST_GROUPS && groups.rows_each() >= 1.2;
        (0..self.labels.len()).filter(move |&label| repeats(&self.labels[label]))
    }

    fn could_name_units(&self, label: usize) -> bool {
        let Label { kind, is_in_model, .. } = self.clues.labels[label];
        self.labels[label].count >= ENOUGH_GROUPS && (!is_in_model || kind == LabelKind::Unit)
    }

    /// Whether a label with this correlation `within` it names units, and is no predictor in disguise.
    fn names_units(&self, label: usize, within: &Correlation) -> bool {
        let (Label { kind, is_in_model, codes }, groups) = (&self.clues.labels[label], &self.labels[label]);
        let mut sizes = vec![0; groups.count];
        groups.of.iter().for_each(|&group| sizes[group as usize] += 1);
        // A value that many rows share, such as 0 or a blank, is no unit.
        if sizes.iter().any(|size| 3 * size > codes.len()) {
            return false;
        }
        let effect = design_effect(groups, within);
        let disorder = || disorder(codes, self.residuals, effect);
        let is_sampled =
            || effect >= MARKED_EFFECT && (groups.count >= MANY_GROUPS || self.has_predictor_of(groups));
        // A measurement heaps up at its usual and its round values, whereas units are of like sizes.
        let are_alike = sizes.iter().map(|size| size * size).sum::<usize>() as f64
            <= 1.6 * groups.rows_each() * codes.len() as f64;
        match kind {
            LabelKind::Identifier | LabelKind::Unit => !is_in_model || disorder() > 2.0,
            LabelKind::Text => is_sampled(),
            LabelKind::Count | LabelKind::Number => are_alike && is_sampled() && disorder() > 2.5,
        }
    }

    /// Whether a predictor describes whole groups, as a school's size does.
    fn has_predictor_of(&self, groups: &Codes) -> bool {
        self.any_predictor(|values| {
            let mut firsts = vec![None; groups.count];
            values
                .iter()
                .zip(&groups.of)
                .all(|(value, &it)| *firsts[it as usize].get_or_insert(value) == value)
        })
    }
}

fn design_effect(groups: &Codes, within: &Correlation) -> f64 {
    1.0 + (groups.rows_each() - 1.0) * within.value
}

/// If the `codes` were a quantity, the groups' means would lie near a curve, and neighbours would correlate
/// by 1 − 1/`effect`. This is by how many standard errors they fall short, or 0 if they reach half of it.
fn disorder(codes: &[u32], residuals: &[f64], effect: f64) -> f64 {
    let (order, count) = ranks(&codes.iter().copied().map(f64::from).collect::<Vec<_>>());
    let (found, on_a_curve) = (between_periods(&order, count, residuals).value, 1.0 - effect.recip());
    if found < on_a_curve / 2.0 { (on_a_curve - found) * (count as f64).sqrt() } else { 0.0 }
}

/// Whether a label has many small groups, within nearly all of which the response is constant.
pub(super) fn names_samples(label: &Label, groups: &Codes, y: &[f64]) -> bool {
    let is_identifier = label.kind == LabelKind::Identifier;
    let is_fine = is_identifier || (groups.count >= ENOUGH_GROUPS && groups.rows_each() <= 30.0);
    if label.is_in_model || !is_fine || groups.count < 3 || groups.rows_each() < 1.05 {
        return false;
    }
    let (mut firsts, mut differing) = (vec![f64::NAN; groups.count], 0);
    for (&group, &y) in groups.of.iter().zip(y) {
        let first = &mut firsts[group as usize];
        differing += usize::from(!first.is_nan() && *first != y);
        *first = if first.is_nan() { y } else { *first };
    }
    // The response under another name has one group for each of its values, in their order.
    let is_the_response = || {
        let mut pairs: Vec<_> = label.codes.iter().zip(y).collect();
        pairs.sort_unstable_by_key(|pair| pair.0);
        pairs.is_sorted_by(|a, b| a.1 <= b.1) || pairs.is_sorted_by(|a, b| a.1 >= b.1)
    };
    // A response that is nearly always the same is constant within any groups.
    let beats_chance = || {
        let mut sorted = y.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let share = |tied: &[f64]| tied.len() as f64 / y.len() as f64;
        let chance = 1.0 - sorted.chunk_by(|a, b| a == b).map(|tied| share(tied).powi(2)).sum::<f64>();
        5.0 * differing as f64 <= chance * (y.len() - groups.count) as f64
    };
    20 * differing <= y.len() - groups.count && beats_chance() && (is_identifier || !is_the_response())
}
