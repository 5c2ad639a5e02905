//! The cross-products of a set of rows, to about 30 digits. Those of two sets add up.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::numeric::cholesky::{Cholesky, RESOLUTION};
use crate::numeric::double::{Double, power_of_two};
use crate::numeric::sums::{CrossProducts, Gram};
use crate::rows::{Column, Convention, Observations, Reading, Rows, STORED_ROUNDING, Scales, gather};

/// A column as it is summed: (x − `shift`)·`gain`, neither of which rounds anything.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variable {
    /// As [`Column::index`].
    index: usize,
    pub shift: f64,
    /// A power of two, or 0 if the column is constant.
    pub gain: f64,
    least: f64,
    greatest: f64,
}

impl Variable {
    /// The column of ones.
    const ONE: Self = Self { index: 0, shift: 0.0, gain: 1.0, least: 1.0, greatest: 1.0 };

    fn new(index: usize, mean: f64, least: f64, greatest: f64) -> Self {
        // Sterbenz: the difference of two numbers within a factor of two is exact.
        let is_close =
            (least > 0.0 && greatest <= 2.0 * least) || (greatest < 0.0 && least >= 2.0 * greatest);
        let shift = if is_close && mean != 0.0 { mean.clamp(least, greatest) } else { 0.0 };
        let size = (greatest - shift).abs().max((least - shift).abs());
        let gain = if size > 0.0 { power_of_two(size.max(f64::MIN_POSITIVE)).recip() } else { 0.0 };
        Self { index, shift, gain, least, greatest }
    }

    fn reading(&self) -> Reading {
        Reading { index: self.index, shift: self.shift, scale: self.gain, ..Reading::default() }
    }
}

/// The weighted cross-products of the variables 1, some predictors, and the responses.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Moments {
    pub rows: usize,
    pub variables: Vec<Variable>,
    pub sums: CrossProducts,
}

impl Moments {
    /// Of all the `rows`, in these `columns`.
    pub fn of<'c>(rows: &Rows<'_>, columns: impl Iterator<Item = &'c Column>) -> Self {
        let (variables, readings) = prepare(columns);
        let (multipliers, weights) = split_weights(rows).unzip();
        let sums = CrossProducts::over(
            variables.len(),
            rows.count(),
            rows.x(),
            weights.as_deref(),
            |first, run, panel| {
                gather(rows, multipliers.as_deref(), &readings, first, &Observations::Run(run), panel);
            },
        );
        Self { rows: rows.count(), variables, sums }
    }

    /// The same for each of some `parts` of the rows, in one pass.
    pub fn by_part<'c>(
        rows: &Rows<'_>,
        columns: impl Iterator<Item = &'c Column>,
        parts: usize,
        part_of: &[u32],
    ) -> Vec<Self> {
        let (variables, readings) = prepare(columns);
        let (multipliers, weights) = split_weights(rows).unzip();
        let sums = CrossProducts::by_part(
            variables.len(),
            (parts, part_of),
            weights.as_deref(),
            |first, listed, panel| {
                gather(rows, multipliers.as_deref(), &readings, first, &Observations::Listed(listed), panel);
            },
        );
        let mut moments: Vec<_> =
            sums.into_iter().map(|sums| Self { rows: 0, variables: variables.clone(), sums }).collect();
        part_of.iter().for_each(|&part| moments[part as usize].rows += 1);
        moments
    }

    /// The moments of both sets of rows, which have the same variables, however they were shifted.
    pub fn plus(self, other: &Self) -> Self {
        if self.variables == other.variables {
            return Self { rows: self.rows + other.rows, sums: self.sums.plus(&other.sums), ..self };
        }
        let variables = Self::common([&self, other], true);
        self.in_terms_of(&variables).plus(&other.in_terms_of(&variables))
    }

    /// Variables that suit all the `sets` together, with or without centring.
    pub fn common<'m>(sets: impl IntoIterator<Item = &'m Self> + Clone, intercept: bool) -> Vec<Variable> {
        let sets = || sets.clone().into_iter();
        let total: f64 = sets().map(Self::total_weight).sum();
        let variable = |(j, first): (usize, &Variable)| {
            let filled = sets().filter(|set| set.rows > 0);
            let mean: f64 = filled.map(|set| set.mean(j).hi * (set.total_weight() / total)).sum();
            let least = sets().map(|set| set.variables[j].least).fold(f64::INFINITY, f64::min);
            let greatest = sets().map(|set| set.variables[j].greatest).fold(f64::NEG_INFINITY, f64::max);
            Variable::new(first.index, if intercept { mean } else { 0.0 }, least, greatest)
        };
        let others = sets().take(1).flat_map(|set| set.variables.iter().enumerate().skip(1));
        [Variable::ONE].into_iter().chain(others.map(variable)).collect()
    }

    /// The same moments, about other shifts and in other units.
    pub fn in_terms_of(&self, variables: &[Variable]) -> Self {
        // Each new variable is `ratio` times the old one, plus `step` times the column of ones.
        let change = |(old, new): (&Variable, &Variable)| {
            let ratio = if old.gain > 0.0 { new.gain / old.gain } else { 0.0 };
            (Double::from(ratio), Double::sum(old.shift, -new.shift) * new.gain.into())
        };
        let (changes, sums): (Vec<_>, _) =
            (self.variables.iter().zip(variables).map(change).collect(), &self.sums);
        let sums = CrossProducts::from_fn(variables.len(), |i, j| {
            let ((a, a_step), (b, b_step)) = (changes[i], changes[j]);
            a * (b * sums.get(i, j) + b_step * sums.get(i, 0))
                + a_step * (b * sums.get(0, j) + b_step * sums.get(0, 0))
        });
        Self { rows: self.rows, variables: variables.to_vec(), sums }
    }

    pub fn total_weight(&self) -> f64 {
        self.sums.get(0, 0).hi
    }

    /// The length of the rounding that a variable may hold, in the units in which it was summed.
    pub fn rounding(&self, j: usize) -> f64 {
        let Variable { shift, gain, .. } = self.variables[j];
        (RESOLUTION * self.sums.get(j, j).hi.sqrt())
            .hypot(STORED_ROUNDING * shift * gain * self.total_weight().sqrt())
    }

    /// Summarises the columns, of which the last are the `responses`, and leaves out the predictors
    /// that do not vary in these rows. `constants` are those that were left out before.
    pub fn summarised(
        self,
        convention: Convention,
        constants: &[Column],
        responses: usize,
    ) -> Result<(Scales, Self), Error> {
        let column = |j: usize| {
            let Variable { index, gain, least, greatest, .. } = self.variables[j];
            let mean = if convention.intercept { self.mean(j) } else { Double::default() };
            let length = self.centred(j, j, convention.intercept).max(0.0).sqrt();
            let length = if length > self.rounding(j) { length / gain } else { 0.0 };
            Column { index, mean: mean.hi, mean_rest: mean.lo, length, scale: 1.0, least, greatest }
        };
        let first_response = self.variables.len() - responses;
        let mut predictors: Vec<Column> = (1..first_response).map(column).collect();
        let is_kept = |&j: &usize| j == 0 || j >= first_response || predictors[j - 1].length > 0.0;
        let kept: Vec<usize> = (0..self.variables.len()).filter(is_kept).collect();
        predictors.extend(constants);
        let responses = (first_response..self.variables.len()).map(column).collect();
        let scales = Scales::new(convention, (self.rows, self.total_weight()), predictors, responses)?;
        let is_whole = kept.len() == self.variables.len();
        Ok((scales, if is_whole { self } else { self.select(&kept) }))
    }

    /// The moments of Z's columns and the responses alone.
    pub fn restricted_to(&self, scales: &Scales) -> Self {
        let places = scales.columns.iter().chain(&scales.responses).map(|column| self.place_of(column));
        self.select(&[0].into_iter().chain(places).collect::<Vec<_>>())
    }

    /// The cross-products of Z's columns and then of the responses.
    pub fn column_products(&self, scales: &Scales) -> Gram {
        let columns = scales.columns.iter().chain(&scales.responses).zip(&self.variables[1..]);
        let factors: Vec<f64> = columns
            .map(|(column, it)| if column.length > 0.0 { column.scale / it.gain } else { 0.0 })
            .collect();
        let (side, total) = (factors.len(), self.sums.get(0, 0));
        let mean =
            |j| if scales.has_intercept() { self.sums.get(0, j + 1) / total } else { Double::default() };
        let means: Vec<Double> = (0..side).map(mean).collect();
        let totals: Vec<Double> = (0..side).map(|j| self.sums.get(0, j + 1)).collect();
        Gram::from_columns(side, |j, column| {
            crate::simd!(for (entry, i) in column.iter_mut().zip(j..) {
                *entry = (self.sums.get(j + 1, i + 1) - means[j] * totals[i]).hi * factors[i] * factors[j];
            });
        })
    }

    /// The cross-products of Z's columns, a response and 1, where `scales` are
    /// those of any rows with the same variables.
    pub fn products_about(&self, scales: &Scales, response: usize) -> Gram {
        let y = Column { scale: f64::from(scales.tss(response) > 0.0), ..scales.responses[response] };
        // A column is `factor`·(variable + `step`).
        let change = |column: &Column| {
            let place = self.place_of(column).min(self.variables.len() - 1);
            let Variable { shift, gain, .. } = self.variables[place];
            let gain = if gain > 0.0 { gain } else { 1.0 };
            let step = (Double::sum(shift, -column.mean) - column.mean_rest.into()) * gain.into();
            let total = self.sums.get(0, place) + step * self.sums.get(0, 0);
            (place, step, total, column.scale / gain)
        };
        let changes: Vec<_> = scales.columns.iter().chain([&y]).map(change).collect();
        Gram::from_columns(changes.len() + 1, |j, column| {
            let Some(&(own, own_step, own_total, own_factor)) = changes.get(j) else {
                return column.fill(self.total_weight());
            };
            let own_sum = self.sums.get(0, own).hi;
            column[changes.len() - j] = own_total.hi * own_factor;
            crate::simd!(
                for (entry, &(place, step, total, factor)) in column.iter_mut().zip(&changes[j..]) {
                    let centred = self.sums.get(own, place).hi + step.hi * own_sum + own_step.hi * total.hi;
                    *entry = centred * own_factor * factor;
                }
            );
        })
    }

    /// A few rows with these cross-products, centred and scaled by `scales`: their Z and their first response.
    pub fn stand_ins(&self, scales: &Scales) -> (Mat<f64>, Vec<f64>) {
        let side = self.variables.len();
        let mut cholesky = Cholesky::new(&self.sums);
        cholesky.eliminate(0);
        cholesky.eliminate_largest(side, side, |j| RESOLUTION * self.sums.get(j, j).hi.sqrt());
        let centred = |row: usize, column: &Column| {
            let j = self.place_of(column);
            let Variable { shift, gain, .. } = self.variables[j];
            let shifted = if gain > 0.0 { cholesky.get(row, j).hi / gain } else { 0.0 };
            (shifted + cholesky.get(row, 0).hi * column.centre(shift)) * column.scale
        };
        let rows = cholesky.pivots.len();
        (
            Mat::from_fn(rows, scales.width(), |i, j| centred(i, &scales.columns[j])),
            (0..rows).map(|i| centred(i, &scales.responses[0])).collect(),
        )
    }

    /// Whether a stored value has the shape that its use takes for granted.
    pub fn is_sound(&self, columns: usize) -> bool {
        self.sums.is_sound(columns + 1)
            && self.variables.iter().skip(1).map(|variable| variable.index).eq(0..columns)
    }

    fn place_of(&self, column: &Column) -> usize {
        1 + self.variables[1..].partition_point(|variable| variable.index < column.index)
    }

    fn select(&self, kept: &[usize]) -> Self {
        let sums = CrossProducts::from_fn(kept.len(), |i, j| self.sums.get(kept[i], kept[j]));
        Self { rows: self.rows, variables: kept.iter().map(|&j| self.variables[j]).collect(), sums }
    }

    /// A variable's weighted mean, in the caller's units.
    fn mean(&self, j: usize) -> Double {
        let Variable { shift, gain, .. } = self.variables[j];
        let shifted = if gain > 0.0 {
            self.sums.get(0, j) / (self.sums.get(0, 0) * gain.into())
        } else {
            Double::default()
        };
        shifted + shift.into()
    }

    fn centred(&self, i: usize, j: usize, intercept: bool) -> f64 {
        let explained = self.sums.get(0, i) / self.sums.get(0, 0) * self.sums.get(0, j);
        (self.sums.get(i, j) - if intercept { explained } else { Double::default() }).hi
    }
}

fn prepare<'c>(columns: impl Iterator<Item = &'c Column>) -> (Vec<Variable>, Vec<Reading>) {
    let variable = |column: &Column| Variable::new(column.index, column.mean, column.least, column.greatest);
    let variables: Vec<_> = [Variable::ONE].into_iter().chain(columns.map(variable)).collect();
    let readings = [Reading::ONE].into_iter().chain(variables[1..].iter().map(Variable::reading)).collect();
    (variables, readings)
}

/// Writes each weight as m²·w, where m is a power of two and w lies from 1 to 4. A row can be
/// multiplied by m without rounding, and the kernel applies w exactly.
fn split_weights(rows: &Rows<'_>) -> Option<(Vec<f64>, Vec<f64>)> {
    let multipliers: Vec<f64> = rows.roots()?.iter().map(|&root| power_of_two(root)).collect();
    let weights = rows.weights()?.iter().zip(&multipliers).map(|(weight, m)| weight / m / m).collect();
    Some((multipliers, weights))
}
