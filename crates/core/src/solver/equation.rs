//! Regressing one variable on those taken so far, and telling whether they determine it.

use faer::Mat;

use crate::dependency::Dependency;
use crate::moments::Moments;
use crate::numeric::cholesky::{Cholesky, WIDTH};
use crate::numeric::chunks::map_chunks;
use crate::numeric::double::Double;
use crate::numeric::linalg::product;
use crate::numeric::vectors::{dot, subtract_multiple};
use crate::rows::Scales;
use crate::spectral::Real;

/// Variables taken, from which R and its inverse have outgrown the fastest caches.
const MANY: usize = 64;

/// A Cholesky factorisation that takes the variables in order, with R⁻¹ grown beside it.
pub(super) struct Sweep<'a> {
    moments: &'a Moments,
    /// The length of the rounding that each variable may hold.
    pub rounding: Vec<f64>,
    pub cholesky: Cholesky<'a>,
    /// R⁻¹, in a leading block.
    inverse: Mat<f64>,
    /// The coefficients of a band's variables on those taken before it, if that saves time.
    foreseen: Option<(usize, Mat<f64>)>,
    /// The diagonal of (R'R)⁻¹.
    variances: Vec<f64>,
}

impl<'a> Sweep<'a> {
    /// Begins with the column of ones, if there is an intercept.
    pub fn new(moments: &'a Moments, intercept: bool) -> Self {
        let rounding = (0..moments.variables.len()).map(|j| moments.rounding(j)).collect();
        let mut sweep = Self {
            moments,
            rounding,
            cholesky: Cholesky::new(&moments.sums),
            inverse: Mat::zeros(moments.variables.len(), moments.variables.len()),
            foreseen: None,
            variances: Vec::new(),
        };
        if intercept {
            sweep.take(0, Vec::new())
        } else {
            sweep.cholesky.close(0)
        }
        sweep
    }

    /// Takes a variable, unless those before it determine it. Then it gives the rounding in that relation.
    pub fn offer(&mut self, variable: usize) -> Option<f64> {
        if variable.is_multiple_of(WIDTH) && self.cholesky.pivots.len() >= MANY {
            self.foresee(variable);
        }
        let coefficients = self.regress(variable);
        let rounding = self.within_rounding(variable, &coefficients);
        match rounding {
            Some(_) => self.cholesky.close(variable),
            None => self.take(variable, coefficients),
        }
        rounding
    }

    /// Whether the variables taken leave no more of this one than rounding explains.
    pub fn determines(&self, variable: usize) -> bool {
        self.within_rounding(variable, &self.regress(variable)).is_some()
    }

    /// A variable's least-squares equation in the caller's units: the constant, then a coefficient
    /// for each of `predictors`.
    pub fn equation(&self, variable: usize, predictors: usize) -> Vec<f64> {
        let (cholesky, variables) = (&self.cholesky, &self.moments.variables);
        let pivots = &cholesky.pivots;
        let mut solution: Vec<Double> = (0..pivots.len()).map(|row| cholesky.get(row, variable)).collect();
        crate::simd!(for (row, &pivot) in pivots.iter().enumerate().rev() {
            let coefficient = solution[row] / cholesky.get(row, pivot);
            solution[row] = coefficient;
            for above in 0..row {
                solution[above] = solution[above] - cholesky.get(above, pivot) * coefficient;
            }
        });
        let unit = if variables[variable].gain > 0.0 { variables[variable].gain.recip() } else { 0.0 };
        let (mut equation, mut constant) =
            (vec![0.0; predictors + 1], Double::from(variables[variable].shift));
        for (&pivot, coefficient) in pivots.iter().zip(solution) {
            let coefficient = coefficient * unit.into() * variables[pivot].gain.into();
            equation[pivot] = coefficient.hi;
            constant = constant
                + if pivot == 0 { coefficient } else { -coefficient * variables[pivot].shift.into() };
        }
        equation[0] = constant.hi;
        equation
    }

    /// The equation of an aliased variable, without the terms and digits that `rounding` alone could produce.
    pub fn dependency(&self, scales: &Scales, variable: usize, rounding: f64) -> Dependency {
        let (equation, variables) = (self.equation(variable, scales.width()), &self.moments.variables);
        let tolerance = |std_error: f64| 4.0 * rounding * std_error / variables[variable].gain;
        let terms = self.cholesky.pivots.iter().zip(&self.variances).filter(|&(&j, _)| j > 0).map(
            |(&j, variance)| {
                (
                    scales.columns[j - 1].index,
                    simplest(equation[j], tolerance(variance.sqrt()) * variables[j].gain),
                )
            },
        );
        let constant = self.constant_row();
        Dependency {
            column: scales.columns[variable - 1].index,
            constant: simplest(equation[0], tolerance(dot(&constant, &constant).sqrt())),
            terms: terms.filter(|&(_, coefficient)| coefficient != 0.0).collect(),
            unexplained: 0.0,
        }
    }

    /// W, with WW' the covariance of the intercept and the slopes of `predictors` over σ².
    pub fn covariance_root(&self, predictors: usize) -> Mat<f64> {
        let (pivots, constant) = (&self.cholesky.pivots, self.constant_row());
        let mut root = Mat::zeros(predictors + 1, pivots.len());
        let gains: Vec<f64> = pivots.iter().map(|&j| self.moments.variables[j].gain).collect();
        for k in 0..pivots.len() {
            let column = root.col_as_slice_mut(k);
            for ((&j, gain), entry) in pivots.iter().zip(&gains).zip(self.inverse_column(k)) {
                column[j] = entry * gain;
            }
            column[0] = constant[k];
        }
        root
    }

    fn take(&mut self, variable: usize, mut coefficients: Vec<f64>) {
        let remainder = self.cholesky.remainder(variable);
        coefficients.push(-1.0);
        self.variances.push(0.0);
        for (entry, variance) in coefficients.iter_mut().zip(&mut self.variances) {
            *entry /= -remainder;
            *variance += entry.squared();
        }
        self.inverse.col_as_slice_mut(coefficients.len() - 1)[..coefficients.len()]
            .copy_from_slice(&coefficients);
        self.cholesky.eliminate(variable);
    }

    fn inverse_column(&self, k: usize) -> &[f64] {
        &self.inverse.col_as_slice(k)[..=k]
    }

    /// Does the bulk of the work for the band of variables from the `first`, in one pass over R and its inverse.
    fn foresee(&mut self, first: usize) {
        self.cholesky.foresee(first);
        let taken = self.cholesky.pivots.len();
        let r = self.cholesky.rounded(0..taken, first..self.rounding.len().min(first + WIDTH), |_| 1.0);
        let bands = map_chunks(taken, taken * taken / 2, |rows| {
            product(self.inverse.get(rows.clone(), rows.start..taken), r.get(rows.start.., ..))
        });
        let (mut coefficients, mut row) = (Mat::zeros(taken, r.ncols()), 0);
        for band in bands {
            coefficients.subrows_mut(row, band.nrows()).copy_from(&band);
            row += band.nrows();
        }
        self.foreseen = Some((first / WIDTH, coefficients));
    }

    /// The coefficients of a variable on those taken, in working precision.
    fn regress(&self, variable: usize) -> Vec<f64> {
        let mut coefficients = match &self.foreseen {
            Some((band, known)) if *band == variable / WIDTH => known.col_as_slice(variable % WIDTH).to_vec(),
            _ => Vec::new(),
        };
        let rows = coefficients.len()..self.cholesky.pivots.len();
        coefficients.resize(rows.end, 0.0);
        for row in rows {
            subtract_multiple(
                &mut coefficients,
                -self.cholesky.get(row, variable).hi,
                self.inverse_column(row),
            );
        }
        coefficients
    }

    /// The rounding in a variable and in those that predict it, if no more than that is left of it.
    fn within_rounding(&self, variable: usize, coefficients: &[f64]) -> Option<f64> {
        let passed_on =
            self.cholesky.pivots.iter().zip(coefficients).map(|(&j, b)| (b * self.rounding[j]).squared());
        let rounding = (self.rounding[variable].squared() + passed_on.sum::<f64>()).sqrt();
        (self.cholesky.remainder(variable) <= rounding).then_some(rounding)
    }

    /// The row of W that belongs to the constant, once the shifts are undone.
    fn constant_row(&self) -> Vec<f64> {
        let at_zero = |&j: &usize| {
            if j == 0 { 1.0 } else { -self.moments.variables[j].shift * self.moments.variables[j].gain }
        };
        let at_zero: Vec<f64> = self.cholesky.pivots.iter().map(at_zero).collect();
        (0..at_zero.len()).map(|k| dot(self.inverse_column(k), &at_zero)).collect()
    }
}

/// The number with the fewest significant digits within `tolerance` of `value`.
fn simplest(value: f64, tolerance: f64) -> f64 {
    let rounded = (0..16).filter_map(|decimals| format!("{value:.decimals$e}").parse().ok());
    [0.0].into_iter().chain(rounded).find(|near| (near - value).abs() <= tolerance).unwrap_or(value)
}
