//! A formula's value in every lane of a batch.

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real, Spectrum, geometric_mean, median};
use collinear_syntax::Operator as Arithmetic;

use super::{Formula, Map, Operator, Reduction, Step, Variable};

/// Operands end to end, each one number or one per component.
#[derive(Default)]
pub(crate) struct Stack {
    values: Vec<Pack>,
    starts: Vec<usize>,
}

impl Formula {
    pub(crate) fn evaluate<'a>(
        &self,
        spectrum: &Spectrum<Pack>,
        k: Pack,
        stack: &'a mut Stack,
    ) -> &'a [Pack] {
        stack.values.clear();
        stack.starts.clear();
        simd!(for &step in &self.steps {
            match step {
                Step::Number(number) => stack.push(&[Pack::splat(number)]),
                Step::Variable(Variable::N) => stack.push(&[Pack::splat(spectrum.rows() as f64)]),
                Step::Variable(Variable::P) => stack.push(&[Pack::splat(spectrum.rank() as f64)]),
                Step::Variable(Variable::Sigma2) => stack.push(&[spectrum.sigma2()]),
                Step::Variable(Variable::K) => stack.push(&[k]),
                Step::Variable(Variable::Lambda) => stack.push(spectrum.eigenvalues()),
                Step::Variable(Variable::Alpha) => stack.push(spectrum.alpha()),
                Step::Map(map) => stack.map(map),
                Step::Combine(operator) => stack.combine(operator),
                Step::Reduce(reduction) => stack.reduce(reduction),
            }
        });
        &stack.values
    }
}

impl Stack {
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
            Reduction::Element(j) => operand.get(j).copied().unwrap_or(Pack::splat(f64::NAN)),
            Reduction::Last => operand[operand.len() - 1],
        };
        self.values.truncate(top + 1);
    }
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
