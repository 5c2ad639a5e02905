//! The path of wide data, followed among the few predictors that are about to enter.
//!
//! Each stage runs some way on those alone, and then one matrix product checks every other predictor at
//! every new knot. Gradients are linear between knots, so the knots that pass are the whole problem's.

use super::gram::{Stored, Wide, cross};
use super::homotopy::{CHANGES_PER_PREDICTOR, Penalties, Solver};
use super::knots::Knots;
use crate::error::Stalled;
use crate::numeric::vectors::subtract_multiple;
use crate::simd;

/// The fewest knots in a stage, and the candidates that it takes for each.
const STAGE: usize = 32;
const CANDIDATES_PER_KNOT: usize = 5;

#[derive(Clone, Debug, Default)]
pub(super) struct Screen {
    l2: f64,
    /// c − Gb at the last knot.
    gradients: Vec<f64>,
    /// Those that the last stage should have had.
    missed: Vec<usize>,
    /// The active predictors, then the candidates.
    members: Vec<usize>,
    columns: Vec<f64>,
    matrix: Vec<f64>,
    solver: Solver,
    /// The stage's knots, with Zb and Gb at each.
    stage: Knots,
    fitted: Vec<f64>,
    images: Vec<f64>,
    stages: usize,
}

impl Screen {
    pub fn start(&mut self, response: &[f64], l2: f64) {
        (self.l2, self.stages) = (l2, 0);
        self.gradients.clear();
        self.gradients.extend(response);
        self.missed.clear();
    }

    /// Adds one stage's knots, going little further than `l1`.
    pub fn advance(
        &mut self,
        z: &dyn Wide,
        response: &[f64],
        l1: f64,
        knots: &mut Knots,
    ) -> Result<(), Stalled> {
        self.stages += 1;
        if self.stages > CHANGES_PER_PREDICTOR * (knots.entrants.len() + 5) / STAGE {
            return Err(Stalled);
        }
        let slopes: Vec<f64> = knots.last().map(|(_, slope)| slope).collect();
        let length = STAGE.max(slopes.len() / 3);
        let is_member = self.choose_members(knots, CANDIDATES_PER_KNOT * length);
        self.columns.clear();
        self.members.iter().for_each(|&j| z.append(j, &mut self.columns));
        cross(&self.columns, &self.columns, z.rows(), &mut self.matrix);
        let local: Vec<f64> = self.members.iter().map(|&j| response[j]).collect();
        let gram = Stored { matrix: &self.matrix, response: &local };

        let (largest, mut last) = (knots.penalties[0], knots.last_penalty());
        let gradients = self.members[slopes.len()..].iter().map(|&j| self.gradients[j]);
        self.solver.resume(&slopes, gradients, last, largest);
        self.solver.head_for(&gram, Penalties { l1: 0.0, l2: self.l2 });
        self.stage.clear(local.len());
        self.fitted.clear();
        // Ties do not count, so that a stage always gets somewhere.
        let mut falls = 0;
        while last > 0.0 && falls < if last > l1 { length } else { length / 2 } {
            self.solver.step(&gram)?;
            falls += usize::from(self.solver.l1() < last);
            last = last.min(self.solver.l1());
            self.stage.push(last, self.solver.active());
            let start = self.fitted.len();
            self.fitted.resize(start + z.rows(), 0.0);
            for (j, slope) in self.solver.active() {
                subtract_multiple(&mut self.fitted[start..], -slope, &self.columns[j * z.rows()..]);
            }
        }

        z.transpose_times(&self.fitted, &mut self.images);
        let mut reached = None;
        for (knot, image) in self.images.chunks_exact(response.len()).enumerate() {
            let (l1, slopes) = (self.stage.penalties[knot], self.stage.slopes(knot));
            let size = largest + slopes.iter().map(|b| b.abs()).sum::<f64>();
            let bound = l1 + 32.0 * f64::EPSILON * size;
            let pairs = || response.iter().zip(image).zip(&is_member);
            let breaks = |((c, image), &member): ((&f64, &f64), &bool)| ((c - image).abs() > bound) & !member;
            if simd!(pairs().fold(false, |any, pair| any | breaks(pair))) {
                let mut missed: Vec<usize> =
                    pairs().zip(0..).filter(|(pair, _)| breaks(*pair)).map(|(_, j)| j).collect();
                keep_largest(&mut missed, 2 * length, |j| (response[j] - image[j]).abs());
                self.missed.extend(missed);
                break;
            }
            let members = self.stage.entrants.iter().map(|&j| self.members[j]);
            if l1 < knots.last_penalty() * (1.0 - 1e-12) {
                self.missed.clear();
            }
            knots.push(l1, members.zip(slopes.iter().copied()).filter(|&(_, slope)| slope != 0.0));
            reached = Some(image);
        }
        if let Some(image) = reached {
            self.gradients.copy_from_slice(response);
            subtract_multiple(&mut self.gradients, 1.0, image);
        }
        Ok(())
    }

    fn choose_members(&mut self, knots: &Knots, candidates: usize) -> Vec<bool> {
        let mut is_member = vec![false; self.gradients.len()];
        self.members.clear();
        self.members.extend(knots.last().map(|(j, _)| j));
        self.members.iter().for_each(|&j| is_member[j] = true);
        let mut nearest: Vec<usize> = (0..is_member.len()).filter(|&j| !is_member[j]).collect();
        keep_largest(&mut nearest, candidates, |j| self.gradients[j].abs());
        nearest.extend(&self.missed);
        nearest.sort_unstable();
        self.members.extend(nearest.into_iter().filter(|&j| !std::mem::replace(&mut is_member[j], true)));
        is_member
    }
}

fn keep_largest(predictors: &mut Vec<usize>, count: usize, size: impl Fn(usize) -> f64) {
    if predictors.len() > count {
        predictors.select_nth_unstable_by(count, |&a, &b| size(b).total_cmp(&size(a)).then(a.cmp(&b)));
        predictors.truncate(count);
    }
}
