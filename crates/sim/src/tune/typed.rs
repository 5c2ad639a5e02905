//! A filter that is typed as a formula, and the choice of its k and d.
//!
//! A search runs over 0 ≤ t ≤ ∞, where k is t and d is λₘᵢₙ/(λₘᵢₙ + t), so from 1 to 0.

use collinear_core::spectral::{Pack, Real, Spectrum, Trial, minimise, score};

use super::evidence::Evidence;
use crate::batch::UNDEFINED;
use crate::formula::{Formula, Inputs, Stack};
use crate::rule::Rule;
use crate::study::Choice;

const K: usize = 0;
const D: usize = 1;
/// This many times the largest eigenvalue, k has the effect of ∞, and a formula still has a value.
const VAST: f64 = 1e32;
/// A typed 1 − f cannot be told from 0 below this share of the smallest eigenvalue.
const SLIGHT: f64 = 1e-7;

/// k and d.
type Values = [Pack; 2];

pub(super) struct Typed<'a> {
    pub formula: &'a Formula,
    pub choices: [Option<&'a Choice>; 2],
    /// The values of the rules that k, d and the filter name.
    pub rules: [Vec<Pack>; 3],
    pub p: usize,
    pub stack: &'a mut Stack,
}

impl Typed<'_> {
    pub fn tune(
        &mut self,
        spectrum: &Spectrum<Pack>,
        evidence: &mut dyn Evidence,
        factors: &mut [Pack],
    ) -> Values {
        let start = self.derived(spectrum, [UNDEFINED; 2]);
        let mut values = match [K, D].map(|which| self.search_rule(which)) {
            [Some(for_k), Some(for_d)] => self.search_both(for_k, for_d, spectrum, evidence),
            [Some(rule), None] => self.search(K, rule, start, spectrum, evidence),
            [None, Some(rule)] => self.search(D, rule, start, spectrum, evidence),
            [None, None] => start,
        };
        self.factors(spectrum, values, factors);
        if self.search_rule(K).is_some() {
            values[K] =
                values[K].if_below(spectrum.eigenvalues()[0] * VAST, values[K], values[K] * f64::INFINITY);
        }
        values
    }

    fn search_rule(&self, which: usize) -> Option<Rule> {
        self.choices[which]?.rule().filter(|rule| rule.is_search())
    }

    /// `values` with each parameter that is not searched for worked out, after the one that it uses.
    fn derived(&mut self, spectrum: &Spectrum<Pack>, mut values: Values) -> Values {
        let k_uses_d = self.choices[K].and_then(Choice::formula).is_some_and(Formula::uses_d);
        for which in if k_uses_d { [D, K] } else { [K, D] } {
            values[which] = match self.choices[which] {
                Some(Choice::Value(value)) => Pack::splat(*value),
                Some(Choice::Formula(formula)) => self.evaluate(formula, which, spectrum, values)[0],
                Some(Choice::Rule(rule)) if !rule.is_search() => self.rules[which][0],
                _ => values[which],
            };
            values[K] = values[K].if_below(Pack::ZERO, UNDEFINED, values[K]);
        }
        values
    }

    fn evaluate(
        &mut self,
        formula: &Formula,
        part: usize,
        spectrum: &Spectrum<Pack>,
        [k, d]: Values,
    ) -> &[Pack] {
        formula.evaluate(&Inputs { k, d, ..Inputs::of(spectrum, self.p, &self.rules[part]) }, self.stack)
    }

    fn factors(&mut self, spectrum: &Spectrum<Pack>, values: Values, factors: &mut [Pack]) {
        let computed = self.evaluate(self.formula, 2, spectrum, values);
        factors.iter_mut().zip(computed.iter().cycle()).for_each(|(f, &value)| *f = value);
    }

    /// `values` with parameter `which` at the best point of its search.
    fn search(
        &mut self,
        which: usize,
        rule: Rule,
        values: Values,
        spectrum: &Spectrum<Pack>,
        evidence: &mut dyn Evidence,
    ) -> Values {
        let mut line = Line::new(self, which, values, spectrum);
        if matches!(rule, Rule::Core(_)) {
            line.keep_factors_positive();
        }
        let best = minimise(spectrum, &mut |ts, losses| line.losses(rule, evidence, ts, losses));
        line.at(best)
    }

    /// Each d is judged with its own best k.
    fn search_both(
        &mut self,
        for_k: Rule,
        for_d: Rule,
        spectrum: &Spectrum<Pack>,
        evidence: &mut dyn Evidence,
    ) -> Values {
        let with_d = |t: Pack| [UNDEFINED, d_at(t, spectrum)];
        let best = minimise(spectrum, &mut |ts, losses| {
            for (&t, loss) in ts.iter().zip(losses) {
                let values = self.search(K, for_k, with_d(t), spectrum, evidence);
                Line::new(self, D, values, spectrum).losses(
                    for_d,
                    evidence,
                    &[t],
                    std::slice::from_mut(loss),
                );
            }
        });
        self.search(K, for_k, with_d(best), spectrum, evidence)
    }
}

fn d_at(t: Pack, spectrum: &Spectrum<Pack>) -> Pack {
    let smallest = spectrum.eigenvalues()[spectrum.rank() - 1];
    smallest / (smallest + t)
}

/// The filters along one parameter.
struct Line<'a, 'b> {
    typed: &'a mut Typed<'b>,
    which: usize,
    values: Values,
    spectrum: &'a Spectrum<Pack>,
    /// The search's 0 to ∞ is squeezed into this range of t.
    range: (Pack, Pack),
    /// The least t at which a criterion is worked out.
    floor: Pack,
    factors: Vec<Pack>,
}

impl<'a, 'b> Line<'a, 'b> {
    fn new(typed: &'a mut Typed<'b>, which: usize, values: Values, spectrum: &'a Spectrum<Pack>) -> Self {
        let (range, factors) =
            ((Pack::ZERO, spectrum.eigenvalues()[0] * VAST), vec![Pack::ZERO; spectrum.rank()]);
        let floor = spectrum.eigenvalues()[spectrum.rank() - 1] * SLIGHT;
        Self { typed, which, values, spectrum, range, floor, factors }
    }

    fn at(&mut self, t: Pack) -> Values {
        let (low, high) = self.range;
        self.at_unsqueezed(t.if_below(Pack::splat(f64::INFINITY), low + t / (t / (high - low) + 1.0), high))
    }

    fn at_unsqueezed(&mut self, t: Pack) -> Values {
        let mut values = self.values;
        values[self.which] = if self.which == K { t } else { d_at(t, self.spectrum) };
        self.typed.derived(self.spectrum, values)
    }

    /// A negative factor would count as a negative degree of freedom, and win. This bisects for the
    /// point at which the first turns negative, and keeps to the side without.
    fn keep_factors_positive(&mut self) {
        let (low, high) = (self.floor, self.range.1);
        let (at_low, at_high) = (self.least_factor(low), self.least_factor(high));
        if !(-at_low.at_most(at_high)).any_positive() {
            return;
        }
        let (mut good, mut bad) =
            (at_high.if_below(Pack::ZERO, low, high), at_high.if_below(Pack::ZERO, high, low));
        for _ in 0..40 {
            let middle = good.sqrt() * bad.sqrt();
            let least = self.least_factor(middle);
            (good, bad) = (least.if_below(Pack::ZERO, good, middle), least.if_below(Pack::ZERO, middle, bad));
        }
        self.range = (
            at_low.if_below(Pack::ZERO, good, Pack::ZERO),
            at_high.if_below(Pack::ZERO, at_low.if_below(Pack::ZERO, UNDEFINED, good), high),
        );
    }

    fn least_factor(&mut self, t: Pack) -> Pack {
        let values = self.at_unsqueezed(t);
        self.typed.factors(self.spectrum, values, &mut self.factors);
        self.factors.iter().fold(Pack::ONE, |least, &f| least.at_most(f))
    }

    fn losses(&mut self, rule: Rule, evidence: &mut dyn Evidence, ts: &[Pack], losses: &mut [Pack]) {
        match rule {
            Rule::Core(rule) => {
                rule.criterion()
                    .into_iter()
                    .for_each(|it| score(it, self.spectrum, evidence, self, ts, losses));
            }
            Rule::Least(target) => {
                for (loss, &t) in losses.iter_mut().zip(ts) {
                    let values = self.at(t);
                    self.typed.factors(self.spectrum, values, &mut self.factors);
                    *loss = evidence.loss(target, &self.factors);
                }
            }
        }
    }
}

impl Trial<Pack> for Line<'_, '_> {
    fn complements(&mut self, spectrum: &Spectrum<Pack>, t: Pack, complements: &mut [Pack]) -> Pack {
        let values = self.at(t.at_least(self.floor));
        self.typed.factors(spectrum, values, complements);
        complements.iter_mut().for_each(|f| *f = Pack::ONE - *f);
        Pack::ONE
    }
}
