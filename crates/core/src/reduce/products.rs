//! The cross-products of Z's columns or of its rows.

use faer::MatMut;

use super::Standardized;
use super::columns::Column;
use super::double::{Double, power_of_two};
use super::panels::{Observations, Variable, gather, gather_transposed};
use super::passes::{blocks, map_square_chunks};
use super::sums::{BLOCK, Sums};

/// Cross-products to about 30 digits.
pub(crate) type CrossProducts = Sums<true>;
/// Cross-products in working precision, which take two fifths of the time.
pub(crate) type Gram = Sums<false>;

/// The power of two by which a variable is multiplied to bring it near unit length.
pub(super) fn gain(column: &Column) -> f64 {
    if column.length > 0.0 { power_of_two(column.length).recip() } else { 0.0 }
}

/// Z's columns and then y, each with its place among the caller's predictors.
fn stored<'z>(z: &'z Standardized<'_>) -> impl Iterator<Item = (Option<usize>, &'z Column)> {
    z.columns.iter().map(|column| (Some(column.index), column)).chain([(None, &z.response)])
}

impl<const EXACT: bool> Sums<EXACT> {
    /// ZZ'.
    pub fn of_rows(z: &Standardized<'_>) -> Self {
        Self::over(z.rows(), z.width(), |first, columns, panel| gather_transposed(z, first, columns, panel))
    }

    pub fn side(&self) -> usize {
        self.side
    }
}

impl Gram {
    /// Z'Z and Z'y.
    pub fn of_columns(z: &Standardized<'_>) -> (Self, Vec<f64>) {
        let variable = |(predictor, &Column { origin, offset, weight, .. })| Variable {
            predictor,
            origin,
            offset,
            weight,
            level: 0.0,
        };
        let (variables, p) = (stored(z).map(variable).collect::<Vec<_>>(), z.width());
        let gram = Self::over(p + 1, z.rows(), |first, rows, panel| {
            gather(z, &variables[first..], &Observations::Run(rows), panel);
        });
        let moments = (0..p).map(|j| gram.hi[j * gram.stride + p]).collect();
        (Self { side: p, ..gram }, moments)
    }

    /// The matrix, of which only the lower triangle is valid.
    pub fn lower(&mut self) -> MatMut<'_, f64> {
        let whole = MatMut::from_column_major_slice_mut(&mut self.hi, self.stride, self.stride);
        whole.submatrix_mut(0, 0, self.side, self.side)
    }
}

impl CrossProducts {
    /// The cross-products of the variables 1, x₁ … xₚ, y, each shifted by its `exact_shift` and
    /// multiplied by its [`gain`].
    pub fn of_columns(z: &Standardized<'_>) -> Self {
        let variables = shifted(z);
        Self::over(variables.len(), z.rows(), |first, rows, panel| {
            gather(z, &variables[first..], &Observations::Run(rows), panel);
        })
    }

    /// The same for each of some `groups` of rows.
    pub fn by_group(
        z: &Standardized<'_>,
        groups: usize,
        group_of: impl Fn(usize) -> usize + Sync,
    ) -> Vec<Self> {
        let variables = shifted(z);
        let parts = map_square_chunks(z.rows(), variables.len(), groups, |rows| {
            let (mut sums, mut panels) = (vec![Self::zeros(variables.len()); groups], Vec::new());
            let mut members = vec![Vec::new(); groups];
            for rows in blocks(rows, (BLOCK / 2 * groups).min(1 << 14)) {
                members.iter_mut().for_each(Vec::clear);
                rows.for_each(|row| members[group_of(row)].push(row));
                for (sum, members) in sums.iter_mut().zip(&members) {
                    for rows in members.chunks(BLOCK) {
                        sum.add_block(rows.len(), &mut panels, |first, panel| {
                            gather(z, &variables[first..], &Observations::Listed(rows), panel);
                        });
                    }
                }
            }
            sums
        });
        let add = |totals: Vec<Self>, part: Vec<Self>| {
            totals.into_iter().zip(&part).map(|(total, sum)| total.plus(sum)).collect()
        };
        parts.into_iter().reduce(add).unwrap_or_default()
    }

    /// The sum of all the `groups` but one.
    pub fn without(groups: &[Self], left_out: usize) -> Self {
        let others = groups[..left_out].iter().chain(&groups[left_out + 1..]);
        others.fold(Self::zeros(groups[left_out].side), Self::plus)
    }

    #[inline(always)]
    pub(super) fn get(&self, i: usize, j: usize) -> Double {
        let at = i.min(j) * self.stride + i.max(j);
        Double { hi: self.hi[at], lo: self.lo[at] }
    }
}

fn shifted(z: &Standardized<'_>) -> Vec<Variable> {
    let zero = Variable::default();
    let variable = |(predictor, column): (_, &Column)| Variable {
        predictor,
        origin: column.exact_shift,
        weight: gain(column),
        ..zero
    };
    [Variable { level: 1.0, ..zero }].into_iter().chain(stored(z).map(variable)).collect()
}
