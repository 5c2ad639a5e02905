//! Tuning one filter on one batch.

use collinear_core::spectral::{Filter, Pack, Real, Spectrum, Trial, minimise, search};
use collinear_core::{Estimator, Method as Family, RidgeRule};

use super::evidence::Evidence;
use super::typed::Typed;
use crate::Quantity;
use crate::batch::UNDEFINED;
use crate::formula::{Formula, Inputs, Stack};
use crate::rule::{Rule, Target};
use crate::study::{Choice, Method, parameter_of};

/// A filter with the values of its parameters, in the order of [`Method::parameters`].
#[derive(Clone)]
pub(crate) struct Tuned {
    pub filter: Filter<Pack>,
    pub parameters: [Pack; 2],
}

impl Tuned {
    pub fn new(rank: usize) -> Self {
        Self { filter: Filter::new(rank), parameters: [UNDEFINED; 2] }
    }

    /// Takes `other`'s values in the lanes where this filter is undefined.
    pub fn fall_back_on(&mut self, other: &Self) {
        let own = self.filter.defined();
        self.parameters = [0, 1].map(|i| own.if_defined(self.parameters[i], other.parameters[i]));
        self.filter.fall_back_on(&other.filter);
    }
}

pub(crate) struct Tuner {
    predictors: usize,
    stack: Stack,
}

impl Tuner {
    pub fn new(predictors: usize) -> Self {
        Self { predictors, stack: Stack::default() }
    }

    pub fn tune(
        &mut self,
        method: &Method,
        spectrum: &Spectrum<Pack>,
        evidence: &mut dyn Evidence,
        tuned: &mut Tuned,
    ) {
        let filter = &mut tuned.filter;
        let lacks_rows = || {
            let refits = method.built_in().is_some_and(|estimator| estimator.cross_validates());
            refits || method.rules().contains(&Rule::Core(RidgeRule::Cv))
        };
        match method {
            _ if spectrum.rows() < 3 && lacks_rows() => filter.factors_mut().fill(UNDEFINED),
            Method::BuiltIn(Estimator::Ols) if spectrum.rank() < self.predictors => {
                filter.factors_mut().fill(UNDEFINED)
            }
            Method::BuiltIn(estimator) => estimator.tune(spectrum, evidence, filter),
            Method::Formula(family, formula) => {
                let rules = rules_of(formula, spectrum, evidence, filter);
                let inputs = Inputs::of(spectrum, self.predictors, &rules);
                family.set(formula.evaluate(&inputs, &mut self.stack)[0], spectrum, filter);
            }
            Method::Least(family, target) => least(*family, *target, spectrum, evidence, filter),
            Method::Filter { formula, k, d } => {
                let mut rules = |choice: &Option<Choice>| match choice {
                    Some(Choice::Formula(formula)) => rules_of(formula, spectrum, evidence, filter),
                    Some(Choice::Rule(rule)) if !rule.is_search() => {
                        vec![ridge_k(*rule, spectrum, evidence, filter)]
                    }
                    _ => Vec::new(),
                };
                let rules = [rules(k), rules(d), rules_of(formula, spectrum, evidence, filter)];
                let (choices, p) = ([k.as_ref(), d.as_ref()], self.predictors);
                let mut typed = Typed { formula, choices, rules, p, stack: &mut self.stack };
                tuned.parameters = typed.tune(spectrum, evidence, filter.factors_mut());
                return;
            }
            Method::Custom(custom) => {
                for lane in 0..Pack::LANES {
                    let mut factors = vec![f64::NAN; spectrum.rank()];
                    custom
                        .filter
                        .iter()
                        .for_each(|custom| custom.factors(&spectrum.lane(lane), &mut factors));
                    filter.factors_mut().iter_mut().zip(factors).for_each(|(f, value)| f.0[lane] = value);
                }
            }
            Method::UnboundedKl(rule) => {
                let k =
                    rule.criterion().map_or(UNDEFINED, |it| search(it, spectrum, evidence, &mut UnboundedKl));
                Family::KibriaLukman.set(k, spectrum, filter);
            }
            Method::Selection(_) => {}
        }
        tuned.parameters[0] = filter.parameter();
    }
}

/// The value of each rule that `formula` names. `scratch` is overwritten.
fn rules_of(
    formula: &Formula,
    spectrum: &Spectrum<Pack>,
    evidence: &mut dyn Evidence,
    scratch: &mut Filter<Pack>,
) -> Vec<Pack> {
    formula.rules().iter().map(|&rule| ridge_k(rule, spectrum, evidence, scratch)).collect()
}

fn ridge_k(
    rule: Rule,
    spectrum: &Spectrum<Pack>,
    evidence: &mut dyn Evidence,
    scratch: &mut Filter<Pack>,
) -> Pack {
    match rule {
        Rule::Core(rule) => Estimator::Ridge(rule.into()).tune(spectrum, evidence, scratch),
        Rule::Least(target) => least(Family::Ridge, target, spectrum, evidence, scratch),
    }
    scratch.parameter()
}

/// Sets `filter` at the parameter with the least loss: among all counts, all k, or −λₘᵢₙ ≤ d ≤ 1.
fn least(
    family: Family,
    target: Target,
    spectrum: &Spectrum<Pack>,
    evidence: &mut dyn Evidence,
    filter: &mut Filter<Pack>,
) {
    let mut loss_at = |parameter: Pack| {
        family.set(parameter, spectrum, filter);
        evidence.loss(target, filter.factors())
    };
    let (parameter, smallest) = (parameter_of(family), spectrum.eigenvalues()[spectrum.rank() - 1]);
    let at = |t: Pack| match parameter {
        Some(Quantity::D) => Pack::ONE - (smallest + 1.0) / (smallest / t + 1.0),
        _ => t,
    };
    let best = if parameter == Some(Quantity::Components) {
        let (mut best, mut least) = (UNDEFINED, Pack::splat(f64::INFINITY));
        for count in (0..=spectrum.rank()).map(|count| Pack::splat(count as f64)) {
            let loss = loss_at(count);
            (best, least) = (loss.if_below(least, count, best), least.at_most(loss));
        }
        best
    } else {
        at(minimise(spectrum, &mut |ts, losses| {
            losses.iter_mut().zip(ts).for_each(|(loss, &t)| *loss = loss_at(at(t)))
        }))
    };
    family.set(best, spectrum, filter);
}

struct UnboundedKl;

impl Trial<Pack> for UnboundedKl {
    #[inline(always)]
    fn complements(&mut self, spectrum: &Spectrum<Pack>, k: Pack, complements: &mut [Pack]) -> Pack {
        for (complement, &lambda) in complements.iter_mut().zip(spectrum.eigenvalues()) {
            *complement = k / (lambda + k);
        }
        Pack::splat(2.0)
    }
}
