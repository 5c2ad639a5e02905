//! Least squares and the rank, from the cross-products of tall data.

use faer::Mat;

use super::cholesky::RESOLUTION;
use super::columns::STORED_ROUNDING;
use super::double::Double;
use super::products::gain;
use super::{Cholesky, Column, CrossProducts, Standardized, dot, subtract_multiple};
use crate::spectral::Real;
use crate::{Dependency, Scaling};

/// The triangular factor of [Z y], with what is read off it. Predictors count as Z's columns do.
pub(crate) struct Factor {
    /// The predictors' means and scales over the factored rows. A constant has length 0.
    pub columns: Vec<Column>,
    pub response: Column,
    /// R, with R'R = Z'Z and one row for each unit of rank.
    pub r: Mat<f64>,
    /// Q'y.
    pub projections: Vec<f64>,
    pub rss: f64,
    /// The predictors that are not combinations of earlier ones.
    pub kept: Vec<usize>,
    /// One for each of the others, by the caller's column numbers.
    pub dependencies: Vec<Dependency>,
    pub intercept: f64,
    /// Least-squares slopes in the caller's units; 0 for a predictor that is not kept.
    pub slopes: Vec<f64>,
    /// W, with WW' the covariance of the intercept and slopes over σ².
    pub root: Mat<f64>,
}

/// The variables 1, x₁ … xₚ, y as they were summed.
struct Variables {
    shifts: Vec<f64>,
    gains: Vec<f64>,
    /// The length of the rounding that each may hold.
    rounding: Vec<f64>,
}

impl Variables {
    fn new(z: &Standardized<'_>, products: &CrossProducts) -> Self {
        let columns = || z.columns.iter().chain([&z.response]);
        let shifts: Vec<_> = [0.0].into_iter().chain(columns().map(|c| c.exact_shift)).collect();
        let gains: Vec<_> = [1.0].into_iter().chain(columns().map(gain)).collect();
        let root_n = products.get(0, 0).hi.sqrt();
        let rounding = (0..shifts.len())
            .map(|j| {
                (RESOLUTION * products.get(j, j).hi.sqrt())
                    .hypot(STORED_ROUNDING * shifts[j] * gains[j] * root_n)
            })
            .collect();
        Self { shifts, gains, rounding }
    }

    /// Whether the pivots leave no more of a variable than rounding in it and in them explains.
    fn explained(&self, cholesky: &Cholesky<'_>, variable: usize, coefficients: &[f64]) -> Option<f64> {
        let passed_on: f64 =
            cholesky.pivots.iter().zip(coefficients).map(|(&j, b)| (b * self.rounding[j]).squared()).sum();
        let rounding = (self.rounding[variable].squared() + passed_on).sqrt();
        (cholesky.remainder(variable) <= rounding).then_some(rounding)
    }

    /// A variable's least-squares equation on the pivots in the caller's units: the constant,
    /// then one coefficient per predictor.
    fn equation(&self, cholesky: &Cholesky<'_>, variable: usize) -> Vec<f64> {
        let pivots = &cholesky.pivots;
        let mut solution: Vec<Double> = (0..pivots.len()).map(|row| cholesky.get(row, variable)).collect();
        crate::simd!(for (row, &pivot) in pivots.iter().enumerate().rev() {
            let coefficient = solution[row] / cholesky.get(row, pivot);
            solution[row] = coefficient;
            for above in 0..row {
                solution[above] = solution[above] - cholesky.get(above, pivot) * coefficient;
            }
        });
        let unit = if self.gains[variable] > 0.0 { self.gains[variable].recip() } else { 0.0 };
        let (mut equation, mut constant) =
            (vec![0.0; self.gains.len() - 1], Double::from(self.shifts[variable]));
        for (&pivot, coefficient) in pivots.iter().zip(solution) {
            let coefficient = coefficient * unit.into() * self.gains[pivot].into();
            equation[pivot] = coefficient.hi;
            constant =
                constant + if pivot == 0 { coefficient } else { -coefficient * self.shifts[pivot].into() };
        }
        equation[0] = constant.hi;
        equation
    }
}

/// R⁻¹ over the pivots, grown a column at a time.
#[derive(Default)]
struct Inverse {
    columns: Vec<Vec<f64>>,
    /// The diagonal of (R'R)⁻¹.
    variances: Vec<f64>,
}

impl Inverse {
    /// The coefficients of a variable on the pivots.
    fn regress(&self, cholesky: &Cholesky<'_>, variable: usize) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.columns.len()];
        for (row, column) in self.columns.iter().enumerate() {
            subtract_multiple(&mut coefficients, -cholesky.get(row, variable).hi, column);
        }
        coefficients
    }

    fn push(&mut self, mut coefficients: Vec<f64>, remainder: f64) {
        coefficients.push(-1.0);
        self.variances.push(0.0);
        for (entry, variance) in coefficients.iter_mut().zip(&mut self.variances) {
            *entry /= -remainder;
            *variance += entry.squared();
        }
        self.columns.push(coefficients);
    }

    /// The row of W that belongs to the constant, once the shifts are undone.
    fn constant_row(&self, pivots: &[usize], variables: &Variables) -> Vec<f64> {
        let at_zero: Vec<f64> = pivots
            .iter()
            .map(|&j| if j == 0 { 1.0 } else { -variables.shifts[j] * variables.gains[j] })
            .collect();
        self.columns.iter().map(|column| dot(column, &at_zero)).collect()
    }
}

impl Factor {
    /// Factors the cross-products of some or all of `z`'s rows.
    pub fn new(z: &Standardized<'_>, products: &CrossProducts) -> Self {
        let (p, y) = (z.width(), z.width() + 1);
        let variables = Variables::new(z, products);
        let (mut cholesky, mut inverse) = (Cholesky::new(products), Inverse::default());
        if z.intercept {
            inverse.push(Vec::new(), cholesky.remainder(0));
        }
        centre(&mut cholesky, z.intercept);
        let describe = |j: usize, column: &Column| {
            let varies = cholesky.remainder(j) > variables.rounding[j];
            let length = if varies { cholesky.remainder(j) / variables.gains[j] } else { 0.0 };
            let mean = match z.intercept && variables.gains[j] > 0.0 {
                true => {
                    products.get(0, j) / (products.get(0, 0).hi * variables.gains[j]).into()
                        + variables.shifts[j].into()
                }
                false => Double { hi: column.origin, lo: column.offset },
            };
            let weight = match z.scaling {
                Scaling::UnitLength if varies => length.recip(),
                _ => f64::from(varies),
            };
            Column { origin: mean.hi, offset: mean.lo, length, weight, ..*column }
        };
        let columns: Vec<Column> =
            z.columns.iter().enumerate().map(|(j, column)| describe(j + 1, column)).collect();
        let response = describe(y, &z.response);

        let mut dependencies = Vec::new();
        for j in 1..=p {
            let coefficients = inverse.regress(&cholesky, j);
            match variables.explained(&cholesky, j, &coefficients) {
                Some(rounding) => {
                    dependencies.push(dependency(z, &variables, &cholesky, &inverse, j, rounding));
                    cholesky.close(j);
                }
                None => {
                    inverse.push(coefficients, cholesky.remainder(j));
                    cholesky.eliminate(j);
                }
            }
        }
        let exact = variables.explained(&cholesky, y, &inverse.regress(&cholesky, y)).is_some();
        let rss = if exact { 0.0 } else { (cholesky.remainder(y) / variables.gains[y]).squared() };
        let mut slopes = variables.equation(&cholesky, y);
        let mut intercept = slopes.remove(0);
        if response.length == 0.0 {
            (intercept, slopes) = (response.origin, vec![0.0; p]);
        }
        let root = covariance_root(&cholesky.pivots, &inverse, &variables);
        let first = usize::from(z.intercept);
        let kept: Vec<usize> = cholesky.pivots[first..].iter().map(|j| j - 1).collect();

        // Taking columns in order decides which are aliased, but may drop a large remainder when
        // earlier columns are barely independent. Taking the largest first drops only rounding.
        if kept.len() < p {
            cholesky = Cholesky::new(products);
            centre(&mut cholesky, z.intercept);
            cholesky.eliminate_largest(y, kept.len(), |j| variables.rounding[j]);
        }
        let rank = cholesky.pivots.len() - first;
        let scales: Vec<f64> = (0..p).map(|j| columns[j].weight / variables.gains[j + 1]).collect();
        let r = Mat::from_fn(rank, p, |i, j| cholesky.get(first + i, j + 1).hi * scales[j]);
        let unit = if response.length > 0.0 { variables.gains[y].recip() } else { 0.0 };
        let projections = (0..rank).map(|i| cholesky.get(first + i, y).hi * unit).collect();
        Self { columns, response, r, projections, rss, kept, dependencies, intercept, slopes, root }
    }

    /// The length of a row of W: a coefficient's standard error over σ. Row 0 is the intercept's.
    pub fn deviation(&self, row: usize) -> f64 {
        // The entries are in the caller's units, so their squares may be out of range.
        let unit = self.root.row(row).norm_max().max(f64::MIN_POSITIVE);
        unit * self.root.row(row).iter().map(|w| (w / unit).squared()).sum::<f64>().sqrt()
    }

    /// The variance inflation factor of Z's column `j`, among the columns kept.
    pub fn vif(&self, j: usize) -> f64 {
        (self.deviation(j + 1) * self.columns[j].length).powi(2).max(1.0)
    }

    /// Rows with the cross-products `products`, centred and scaled as this factor's rows were:
    /// their Z, and their y.
    pub fn stand_ins(&self, z: &Standardized<'_>, products: &CrossProducts) -> (Mat<f64>, Vec<f64>) {
        let (variables, side) = (Variables::new(z, products), products.side());
        let mut cholesky = Cholesky::new(products);
        cholesky.eliminate(0);
        cholesky.eliminate_largest(side, side, |j| RESOLUTION * products.get(j, j).hi.sqrt());
        let centred = |row: usize, j: usize, column: &Column| match variables.gains[j] > 0.0 {
            true => {
                cholesky.get(row, j).hi / variables.gains[j]
                    + cholesky.get(row, 0).hi * column.centre(variables.shifts[j])
            }
            false => 0.0,
        };
        let rows = cholesky.pivots.len();
        (
            Mat::from_fn(rows, z.width(), |i, j| {
                centred(i, j + 1, &self.columns[j]) * self.columns[j].weight
            }),
            (0..rows).map(|i| centred(i, side - 1, &self.response)).collect(),
        )
    }
}

fn centre(cholesky: &mut Cholesky<'_>, intercept: bool) {
    if intercept { cholesky.eliminate(0) } else { cholesky.close(0) }
}

fn covariance_root(pivots: &[usize], inverse: &Inverse, variables: &Variables) -> Mat<f64> {
    let mut root = Mat::zeros(variables.gains.len() - 1, pivots.len());
    let constant = inverse.constant_row(pivots, variables);
    for (k, column) in inverse.columns.iter().enumerate() {
        for (&j, entry) in pivots.iter().zip(column) {
            root[(j, k)] = entry * variables.gains[j];
        }
        root[(0, k)] = constant[k];
    }
    root
}

/// The equation of an aliased variable, without the terms and digits that rounding alone could produce.
fn dependency(
    z: &Standardized<'_>,
    variables: &Variables,
    cholesky: &Cholesky<'_>,
    inverse: &Inverse,
    variable: usize,
    rounding: f64,
) -> Dependency {
    let equation = variables.equation(cholesky, variable);
    let tolerance = |std_error: f64| 4.0 * rounding * std_error / variables.gains[variable];
    let terms =
        cholesky.pivots.iter().zip(&inverse.variances).filter(|&(&j, _)| j > 0).map(|(&j, variance)| {
            (z.columns[j - 1].index, simplest(equation[j], tolerance(variance.sqrt()) * variables.gains[j]))
        });
    let constant = inverse.constant_row(&cholesky.pivots, variables);
    Dependency {
        column: z.columns[variable - 1].index,
        constant: simplest(equation[0], tolerance(dot(&constant, &constant).sqrt())),
        terms: terms.filter(|&(_, coefficient)| coefficient != 0.0).collect(),
        unexplained: 0.0,
    }
}

/// The number with the fewest significant digits within `tolerance` of `value`.
fn simplest(value: f64, tolerance: f64) -> f64 {
    let rounded = (0..16).filter_map(|decimals| format!("{value:.decimals$e}").parse().ok());
    [0.0].into_iter().chain(rounded).find(|near| (near - value).abs() <= tolerance).unwrap_or(value)
}
