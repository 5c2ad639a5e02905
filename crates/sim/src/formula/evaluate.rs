//! A formula's value in every lane of a batch.

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real, Spectrum, geometric_mean, median};
use collinear_syntax::Operator as Arithmetic;

use super::step::{Map, Operator, Reduction, Step, Variable};

/// What a formula's names stand for.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub spectrum: &'a Spectrum<Pack>,
    pub p: usize,
    /// The value of each rule that the formula names.
    pub rules: &'a [Pack],
    pub k: Pack,
    pub d: Pack,
}

impl<'a> Inputs<'a> {
    pub fn of(spectrum: &'a Spectrum<Pack>, p: usize, rules: &'a [Pack]) -> Self {
        Self { spectrum, p, rules, k: Pack::splat(f64::NAN), d: Pack::splat(f64::NAN) }
    }
}

/// Operands end to end, each one number or one per component.
#[derive(Default)]
pub(crate) struct Stack {
    values: Vec<Pack>,
    starts: Vec<usize>,
}

impl Stack {
    pub(super) fn run(&mut self, steps: &[Step], inputs: &Inputs<'_>) -> &[Pack] {
        let spectrum = inputs.spectrum;
        self.values.clear();
        self.starts.clear();
        simd!(for &step in steps {
            match step {
                Step::Number(number) => self.push(&[Pack::splat(number)]),
                Step::Variable(Variable::N) => self.push(&[Pack::splat(spectrum.rows() as f64)]),
                Step::Variable(Variable::P) => self.push(&[Pack::splat(inputs.p as f64)]),
                Step::Variable(Variable::Rank) => self.push(&[Pack::splat(spectrum.rank() as f64)]),
                Step::Variable(Variable::Sigma2) => self.push(&[spectrum.sigma2()]),
                Step::Variable(Variable::K) => self.push(&[inputs.k]),
                Step::Variable(Variable::D) => self.push(&[inputs.d]),
                Step::Variable(Variable::Lambda) => self.push(spectrum.eigenvalues()),
                Step::Variable(Variable::Alpha) => self.push(spectrum.alpha()),
                Step::Variable(Variable::J) => {
                    self.push(&(1..=inputs.p).map(|j| Pack::splat(j as f64)).collect::<Vec<_>>());
                }
                Step::Rule(number) => self.push(&[inputs.rules[number]]),
                Step::Recall(number) => self.recall(number),
                Step::Map(map) => self.map(map),
                Step::Combine(operator) => self.combine(operator),
                Step::Reduce(reduction) => self.reduce(reduction),
                Step::Element => self.pick(element),
                Step::Quantile => self.pick(quantile),
            }
        });
        &self.values[self.top()..]
    }

    #[inline(always)]
    fn recall(&mut self, number: usize) {
        self.starts.push(self.values.len());
        self.values.extend_from_within(self.starts[number]..self.starts[number + 1]);
    }

    /// Replaces a vector and a number by what `pick` makes of them in each lane.
    fn pick(&mut self, pick: fn(&[Pack], usize, f64) -> Option<f64>) {
        let end = self.top();
        self.starts.pop();
        let (top, number) = (self.top(), self.values[end]);
        self.values[top] =
            Pack::from_fn(|lane| pick(&self.values[top..end], lane, number.0[lane]).unwrap_or(f64::NAN));
        self.values.truncate(top + 1);
    }

    #[inline(always)]
    fn push(&mut self, operand: &[Pack]) {
        self.starts.push(self.values.len());
        for &value in operand {
            self.values.push(value);
        }
    }

    #[inline(always)]
    fn top(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    #[inline(always)]
    fn map(&mut self, map: Map) {
        let top = self.top();
        for value in &mut self.values[top..] {
            *value = match map {
                Map::Negate => -*value,
                Map::Sqrt => value.sqrt(),
                Map::Log => value.ln(),
                Map::Exp => value.map(f64::exp),
                Map::Abs => value.abs(),
                Map::WholePower(power) => {
                    let mut product = Pack::ONE;
                    for _ in 0..power.abs() {
                        product = product * *value;
                    }
                    if power < 0 { Pack::ONE / product } else { product }
                }
            };
        }
    }

    /// A single number is recycled against a vector.
    #[inline(always)]
    fn combine(&mut self, operator: Operator) {
        let right = self.top();
        self.starts.pop();
        let (left, end) = (self.top(), self.values.len());
        let (length, recycled) = ((right - left).max(end - right), self.values[left]);
        for j in 0..length {
            let a = if right - left == 1 { recycled } else { self.values[left + j] };
            self.values[left + j] = operator.apply(a, self.values[(right + j).min(end - 1)]);
        }
        self.values.truncate(left + length);
    }

    #[inline(always)]
    fn reduce(&mut self, reduction: Reduction) {
        let top = self.top();
        let operand = &self.values[top..];
        self.values[top] = match reduction {
            Reduction::Fold(operator) => operator.fold(operand),
            Reduction::Mean => Operator::ADD.fold(operand) / operand.len() as f64,
            Reduction::Geomean => geometric_mean(operand),
            Reduction::Median => median(operand),
        };
        self.values.truncate(top + 1);
    }
}

fn element(vector: &[Pack], lane: usize, position: f64) -> Option<f64> {
    Some(vector.get((position as usize).checked_sub(1)?)?.0[lane])
}

/// R's default, which interpolates between the order statistics at (length − 1)·`probability`.
fn quantile(vector: &[Pack], lane: usize, probability: f64) -> Option<f64> {
    let mut sorted: Vec<f64> = vector.iter().map(|value| value.0[lane]).collect();
    if !(0.0..=1.0).contains(&probability) || sorted.iter().any(|value| value.is_nan()) {
        return None;
    }
    sorted.sort_unstable_by(f64::total_cmp);
    let position = (sorted.len() - 1) as f64 * probability;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    Some(if below == above { below } else { below * (1.0 - position.fract()) + above * position.fract() })
}

impl Operator {
    pub(super) const ADD: Self = Self::Arithmetic(Arithmetic::Add);

    #[inline(always)]
    fn apply(self, a: Pack, b: Pack) -> Pack {
        match self {
            Self::Arithmetic(Arithmetic::Add) => a + b,
            Self::Arithmetic(Arithmetic::Subtract) => a - b,
            Self::Arithmetic(Arithmetic::Multiply) => a * b,
            Self::Arithmetic(Arithmetic::Divide) => a / b,
            Self::Arithmetic(other) => Pack::from_fn(|i| other.apply(a.0[i], b.0[i])),
            Self::Min => b.if_defined(a.at_most(b), b),
            Self::Max => b.if_defined(a.at_least(b), b),
        }
    }

    #[inline(always)]
    fn fold(self, values: &[Pack]) -> Pack {
        let mut result = values[0];
        for &value in &values[1..] {
            result = self.apply(result, value);
        }
        result
    }
}
