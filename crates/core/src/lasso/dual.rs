//! The elastic net on wide data, once it keeps more predictors than there are rows.
//!
//! The fitted values u = Zb minimise ½‖u‖² + ‖soft(c − Z'u, l1)‖²/(2·l2), and b = soft(c − Z'u, l1)/l2.
//! That is convex and piecewise quadratic, so Newton's method with a line search ends at the exact
//! solution, and each step needs only a system with as many unknowns as rows (Li, Sun and Toh 2018).

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::gram::{Gram, Wide};
use super::homotopy::Penalties;
use crate::error::Stalled;
use crate::numeric::tiled::{cholesky, solve_cholesky};
use crate::numeric::vectors::{dot, subtract_multiple};
use crate::simd;

/// Below this l2, dividing by it loses more digits than refinement brings back.
const LEAST_L2: f64 = 1e-9;

#[derive(Clone, Debug, Default)]
pub(super) struct Dual {
    fitted: Vec<f64>,
    /// c − Z'u.
    gradients: Vec<f64>,
    slopes: Vec<f64>,
    /// Each predictor's sign, or 0 if it is out.
    signs: Vec<f64>,
    /// ZZ', Zc and Zs over the active predictors.
    kernel: Vec<f64>,
    along_response: Vec<f64>,
    along_signs: Vec<f64>,
    root: Vec<f64>,
    scratch: Vec<f64>,
}

#[inline(always)]
fn soft(gradient: f64, l1: f64) -> f64 {
    gradient - gradient.max(-l1).min(l1)
}

impl Dual {
    /// The number of active predictors from which this is quicker than the homotopy.
    pub fn worthwhile_from(gram: &impl Gram, l2: f64) -> usize {
        gram.wide().filter(|_| l2 >= LEAST_L2).map_or(usize::MAX, |z| z.rows() + z.rows() / 4)
    }

    pub fn clear(&mut self) {
        self.fitted.clear();
    }

    pub fn is_clear(&self) -> bool {
        self.fitted.is_empty()
    }

    pub fn active(&self) -> impl Iterator<Item = (usize, f64)> {
        self.slopes.iter().copied().enumerate().filter(|&(_, slope)| slope != 0.0)
    }

    /// Moves to the solution at `penalties`, from the last one or else from `start`.
    pub fn solve(
        &mut self,
        z: &dyn Wide,
        response: &[f64],
        penalties: Penalties,
        start: impl Iterator<Item = (usize, f64)>,
    ) -> Result<(), Stalled> {
        let (rows, Penalties { l1, l2 }) = (z.rows(), penalties);
        if self.is_clear() {
            *self =
                Self { signs: vec![0.0; response.len()], kernel: vec![0.0; rows * rows], ..Self::default() };
            (self.along_response, self.along_signs) = (vec![0.0; rows], vec![0.0; rows]);
            self.fitted = combine(z, start);
            self.gradients = gradients(z, response, &self.fitted);
        }
        // The old active set is the best first guess: a lower l1 alone would let too many in.
        if self.slopes.is_empty() {
            self.update_signs(z, response, l1);
        }
        for iteration in 0..100 + 20 * rows {
            let mut aim = self.along_response.clone();
            subtract_multiple(&mut aim, l1, &self.along_signs);
            self.factor(rows, l2)?;
            self.divide(&mut aim);
            let at_aim = gradients(z, response, &aim);
            let share = if iteration == 0 { 1.0 } else { self.line_search(&aim, &at_aim, penalties) };
            for (values, aim) in [(&mut self.fitted, &aim), (&mut self.gradients, &at_aim)] {
                values
                    .iter_mut()
                    .zip(aim)
                    .for_each(|(value, aim)| *value = (1.0 - share) * *value + share * aim);
            }
            if !self.update_signs(z, response, l1) && (share == 1.0 || share == 0.0) {
                self.slopes.clear();
                self.slopes.extend(self.gradients.iter().map(|&gradient| soft(gradient, l1) / l2));
                return Ok(());
            }
        }
        Err(Stalled)
    }

    /// Corrects the slopes for the digits that dividing by l2 lost.
    pub fn refine(&mut self, z: &dyn Wide, response: &[f64], Penalties { l1, l2 }: Penalties) {
        for _ in 0..4 {
            let mut breaches = gradients(z, response, &combine(z, self.active()));
            for ((breach, sign), slope) in breaches.iter_mut().zip(&self.signs).zip(&self.slopes) {
                *breach = sign.abs() * (*breach - l1 * sign - l2 * slope);
            }
            let mut shift = combine(z, breaches.iter().copied().enumerate().filter(|pair| pair.1 != 0.0));
            self.divide(&mut shift);
            let steps = gradients(z, &breaches, &shift);
            for ((slope, sign), step) in self.slopes.iter_mut().zip(&self.signs).zip(steps) {
                *slope = sign * (sign * (*slope + step / l2)).max(0.0);
            }
        }
    }

    /// Brings the active set up to date with the gradients, and tells whether it changed.
    fn update_signs(&mut self, z: &dyn Wide, response: &[f64], l1: f64) -> bool {
        let (rows, mut changed) = (z.rows(), false);
        let (mut entering, mut leaving) = (Vec::new(), Vec::new());
        let mut add = |columns: &mut Vec<f64>, multiple: f64| {
            let block = MatRef::from_column_major_slice(columns, rows, columns.len() / rows);
            let kernel = MatMut::from_column_major_slice_mut(&mut self.kernel, rows, rows);
            matmul(kernel, Accum::Add, block, block.transpose(), multiple, Par::Seq);
            columns.clear();
        };
        for (j, (old, &gradient)) in self.signs.iter_mut().zip(&self.gradients).enumerate() {
            let new = if gradient.abs() > l1 { gradient.signum() } else { 0.0 };
            // A gradient within rounding of the bound could flip back and forth for ever.
            if new == *old || (gradient.abs() - l1).abs() <= 16.0 * f64::EPSILON * response[j].abs() {
                continue;
            }
            let joins = new.abs() - old.abs();
            self.scratch.clear();
            z.append(j, &mut self.scratch);
            subtract_multiple(&mut self.along_response, -joins * response[j], &self.scratch);
            subtract_multiple(&mut self.along_signs, *old - new, &self.scratch);
            if joins != 0.0 {
                let columns = if joins > 0.0 { &mut entering } else { &mut leaving };
                columns.extend(&self.scratch);
                if columns.len() >= 256 * rows {
                    add(columns, joins);
                }
            }
            (*old, changed) = (new, true);
        }
        add(&mut entering, 1.0);
        add(&mut leaving, -1.0);
        changed
    }

    fn factor(&mut self, rows: usize, l2: f64) -> Result<(), Stalled> {
        self.root.clone_from(&self.kernel);
        self.root.iter_mut().step_by(rows + 1).for_each(|diagonal| *diagonal += l2);
        cholesky(MatMut::from_column_major_slice_mut(&mut self.root, rows, rows)).map(drop).ok_or(Stalled)
    }

    /// Replaces v by (ZZ' + l2·I)⁻¹v.
    fn divide(&self, v: &mut [f64]) {
        let rows = v.len();
        let root = MatRef::from_column_major_slice(&self.root, rows, rows);
        solve_cholesky(root, MatMut::from_column_major_slice_mut(v, rows, 1));
    }

    /// How far towards the aim the objective is least: exactly 1 if the aim has the same active set.
    fn line_search(&self, aim: &[f64], at_aim: &[f64], Penalties { l1, l2 }: Penalties) -> f64 {
        let agrees = |(gradient, sign): (&f64, &f64)| match *sign == 0.0 {
            true => gradient.abs() <= l1,
            false => gradient * sign >= l1,
        };
        if at_aim.iter().zip(&self.signs).all(agrees) {
            return 1.0;
        }
        let step: Vec<f64> = aim.iter().zip(&self.fitted).map(|(aim, u)| aim - u).collect();
        let change: Vec<f64> = at_aim.iter().zip(&self.gradients).map(|(aim, g)| aim - g).collect();
        let (linear, square, mut shrunk) = (dot(&step, &self.fitted), dot(&step, &step), change.clone());
        let mut rises = |share: f64| {
            simd!(for ((shrunk, g), change) in shrunk.iter_mut().zip(&self.gradients).zip(&change) {
                *shrunk = soft(g + share * change, l1);
            });
            l2 * (linear + share * square) + dot(&shrunk, &change) > 0.0
        };
        if !rises(1.0) {
            return 1.0;
        }
        // The upper end is returned, so that the step passes the bound which stopped it.
        let (mut low, mut high) = (0.0, 1.0);
        while high - low > 1e-3 * high {
            if high < 1e-15 {
                return 0.0;
            }
            let middle = f64::midpoint(low, high);
            if rises(middle) { high = middle } else { low = middle }
        }
        high
    }
}

/// Zb.
fn combine(z: &dyn Wide, slopes: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
    let (mut sum, mut column) = (vec![0.0; z.rows()], Vec::new());
    for (j, slope) in slopes {
        column.clear();
        z.append(j, &mut column);
        subtract_multiple(&mut sum, -slope, &column);
    }
    sum
}

/// c − Z'u.
fn gradients(z: &dyn Wide, response: &[f64], fitted: &[f64]) -> Vec<f64> {
    let mut gradients = Vec::new();
    z.transpose_times(fitted, &mut gradients);
    gradients.iter_mut().zip(response).for_each(|(image, c)| *image = c - *image);
    gradients
}
