//! The S-estimate: the coefficients whose residuals have the least robust scale.
//!
//! That scale has many local minima. As in Salibián-Barrera and Yohai (2006), exact fits to random
//! subsets each take a step downhill, and the best few go all the way. A subset passes over rows that add
//! nothing to its rank (Koller and Stahel 2017), so rare categories cannot make it singular.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::basis::{Basis, Sample};
use super::loss::total_loss;
use super::problem::{Effort, Problem};
use super::reweight::{Reweighting, Stage};
use crate::numeric::vectors::{dot, subtract_multiple};

const SUBSETS: usize = 500;
const FINALISTS: usize = 5;
/// With more rows than this, or than ten for each coefficient, the search runs on that many.
const SEARCHED_ROWS: usize = 2000;

#[derive(Clone, Debug, Default)]
pub(super) struct Start {
    subsets: Subsets,
    part: Sample,
    /// The scales and coefficients of the best so far.
    finalists: [(f64, Vec<f64>); FINALISTS],
}

impl Start {
    /// Leaves `fit` at the S-estimate, and tells whether it settled.
    pub fn find(&mut self, problem: &Problem<'_>, basis: &Basis, fit: &mut Reweighting) -> bool {
        let (all, mut rng) = (&basis.sample, ChaCha8Rng::seed_from_u64(problem.seed));
        self.subsets.sort(problem, basis);
        self.finalists.iter_mut().for_each(|finalist| finalist.0 = f64::INFINITY);

        // With many predictors hardly any subset is clean, so a start that needs no luck joins them.
        fit.begin_with(all, &basis.trust);
        for _ in 0..10 {
            fit.rescale(all, Stage::Huber);
            fit.reweigh(Stage::Huber);
            fit.weights.iter_mut().zip(&basis.trust).for_each(|(weight, trust)| *weight *= trust);
            fit.solve(all);
        }
        let searched = SEARCHED_ROWS.max(10 * all.width);
        let sample = if all.y.len() > searched {
            self.subsets.thin(all, searched, &mut rng, &mut self.part);
            &self.part
        } else {
            all
        };
        let subsets = match problem.effort {
            // Past 50 coefficients subsets cost more and find less.
            Effort::Full => (SUBSETS * 50 * 50 / all.width.max(50).pow(2)).max(FINALISTS),
            // Five of so many are expected to be clean.
            Effort::Glance => ((5.0 / 0.8f64.powi(all.width as i32)) as usize).max(20),
        };
        for subset in 0..=subsets {
            if subset > 0 {
                self.subsets.fit(sample, &mut rng, &mut fit.coefficients);
            }
            fit.begin(sample);
            fit.scale = fit.median_scale(sample);
            for _ in 0..if subset == 0 { 10 } else { 1 } {
                fit.rescale(sample, Stage::S);
                fit.reweigh(Stage::S);
                fit.solve(sample);
            }
            let worst = &mut self.finalists[FINALISTS - 1];
            if total_loss(&fit.residuals, worst.0).0 < sample.df() / 2.0 {
                fit.rescale(sample, Stage::S);
                worst.0 = fit.scale;
                worst.1.clone_from(&fit.coefficients);
                self.finalists.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }

        let resume = |fit: &mut Reweighting, (scale, coefficients): &(f64, Vec<f64>), sample| {
            fit.scale = *scale;
            fit.coefficients.clone_from(coefficients);
            fit.begin(sample);
        };
        for finalist in self.finalists.iter_mut().filter(|finalist| finalist.0.is_finite()) {
            resume(fit, finalist, sample);
            fit.iterate(sample, Stage::S, 200, problem.effort.tolerance(1e-3));
            fit.begin(all);
            fit.rescale(all, Stage::S);
            finalist.0 = fit.scale;
            finalist.1.clone_from(&fit.coefficients);
        }
        self.finalists.sort_by(|a, b| a.0.total_cmp(&b.0));
        if self.finalists[0].0.is_finite() {
            resume(fit, &self.finalists[0], all);
        } else {
            fit.begin(all);
        }
        // The scale is at a minimum, so its error is the square of the residuals'.
        fit.iterate(all, Stage::S, 1000, problem.effort.tolerance(1e-6))
    }
}

/// Random subsets of rows that determine the coefficients.
#[derive(Clone, Debug, Default)]
struct Subsets {
    order: Vec<usize>,
    /// The rows of the last subset.
    chosen: Vec<usize>,
    /// Directions in which the coefficients can move without changing the fit to the chosen rows.
    free: Vec<f64>,
    row: Vec<f64>,
    along: Vec<f64>,
}

impl Subsets {
    /// Orders the rows by their contents, so that the draws do not depend on where a row stands.
    fn sort(&mut self, problem: &Problem<'_>, basis: &Basis) {
        self.order.clear();
        self.order.extend(0..basis.rows.len());
        let rest = |row: usize| problem.x.row(row).iter().copied().chain([problem.weight(row)]);
        self.order.sort_unstable_by(|&a, &b| {
            let (a, b) = (basis.rows[a], basis.rows[b]);
            let tie = || rest(a).partial_cmp(rest(b)).unwrap_or(std::cmp::Ordering::Equal);
            problem.y[a].total_cmp(&problem.y[b]).then_with(tie)
        });
    }

    /// Copies about `rows` random rows to `part`, with those that rare categories need.
    fn thin(&mut self, all: &Sample, rows: usize, rng: &mut ChaCha8Rng, part: &mut Sample) {
        let (mut kept, mut unused) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            self.fit(all, rng, &mut unused);
            kept.extend(&self.chosen);
        }
        kept.extend((0..rows).map(|drawn| self.draw(drawn, rng)));
        let mut seen = std::collections::HashSet::new();
        kept.retain(|&row| seen.insert(row));
        let x = all.columns().flat_map(|column| kept.iter().map(|&row| column[row])).collect();
        *part = Sample { x, y: kept.iter().map(|&row| all.y[row]).collect(), ..*all };
        self.order.clear();
        self.order.extend(0..kept.len());
    }

    /// The next row of a shuffle.
    fn draw(&mut self, drawn: usize, rng: &mut ChaCha8Rng) -> usize {
        let other = rng.random_range(drawn..self.order.len());
        self.order.swap(drawn, other);
        self.order[drawn]
    }

    /// Fits a new subset exactly, by eliminating one free direction with each row.
    fn fit(&mut self, sample: &Sample, rng: &mut ChaCha8Rng, coefficients: &mut Vec<f64>) {
        let width = sample.width;
        coefficients.clear();
        coefficients.resize(width, 0.0);
        self.chosen.clear();
        self.free.clear();
        self.free.resize(width * width, 0.0);
        self.free.iter_mut().step_by(width + 1).for_each(|diagonal| *diagonal = 1.0);
        for drawn in 0..self.order.len() {
            if self.free.is_empty() {
                break;
            }
            let row = self.draw(drawn, rng);
            self.row.clear();
            self.row.extend(sample.columns().map(|column| column[row]));
            self.along.clear();
            self.along.extend(self.free.chunks_exact(width).map(|direction| dot(direction, &self.row)));
            let (last, size) = (self.along.len() - 1, |j: &usize| self.along[*j].abs());
            let pivot = (0..=last).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(last);
            if self.along[pivot].powi(2) <= 1e-14 * dot(&self.row, &self.row) {
                continue;
            }
            self.along.swap(pivot, last);
            (0..width).for_each(|j| self.free.swap(pivot * width + j, last * width + j));
            let ((others, used), per_unit) = (self.free.split_at_mut(last * width), self.along[last].recip());
            let miss = dot(coefficients, &self.row) - sample.y[row];
            subtract_multiple(coefficients, miss * per_unit, used);
            for (direction, along) in others.chunks_exact_mut(width).zip(&self.along) {
                subtract_multiple(direction, along * per_unit, used);
            }
            self.free.truncate(last * width);
            self.chosen.push(row);
        }
    }
}
