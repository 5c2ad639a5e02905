//! A data set's answers to the tuning rules that go back to its rows.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use crate::error::Error;
use crate::moments::Moments;
use crate::numeric::chunks::{blocks, try_once};
use crate::numeric::vectors::{add_vectors, subtract_multiple};
use crate::problem::{Need, Partition, Problem};
use crate::progress::Stage;
use crate::rows::{Rows, Scales, Standardized};
use crate::simd;
use crate::solver::{Decomposition, Reduction};
use crate::spectral::{Candidates, HeldOut, Holdout, LeaveOneOut, Pack, Real, Spectrum, Validator};
use crate::splits::Cut;

/// The most rows that can each be left out and refitted.
const MOST_REFITS: usize = 100_000;
/// From this rank, forming U costs more than all the candidates do, so a search keeps it, up to this many entries.
const COSTLY_RANK: usize = 48;
const MOST_KEPT: usize = 1 << 24;

/// One split's held-out rows, centred and scaled as its training rows are, and weighted. Fewer rows
/// with the same cross-products may stand in for them.
pub(crate) struct Judges {
    pub z: Mat<f64>,
    pub y: Vec<f64>,
    /// How many rows were held out.
    pub rows: usize,
}

impl Judges {
    pub fn of_cut(
        problem: &Problem<'_>,
        partition: &Partition,
        cut: &Cut,
        training: &Scales,
    ) -> Result<Self, Error> {
        let is_many = |moments: &Moments| {
            moments.rows > 2 * moments.variables.len() || partition.plan.part_of.is_empty()
        };
        Ok(match partition.sum(&cut.held_out).filter(is_many) {
            Some(moments) => {
                let (z, y) = moments.stand_ins(training);
                Self { z, y, rows: moments.rows }
            }
            None => Self::of_rows(&problem.pick(&partition.plan.rows(&cut.held_out))?, training),
        })
    }

    pub fn of_rows(rows: &Rows<'_>, training: &Scales) -> Self {
        let mut z = training.standardize(rows.x());
        let mut y: Vec<f64> = rows.y(0).iter().map(|&y| training.responses[0].centre(y)).collect();
        for (i, root) in rows.roots().unwrap_or_default().iter().enumerate() {
            z.row_mut(i).iter_mut().for_each(|value| *value *= root);
            y[i] *= root;
        }
        Self { z, y, rows: rows.count() }
    }

    fn seen_by(self, training: &Reduction<'_>) -> Result<HeldOut<f64>, Error> {
        Ok(self.along(training.decomposition()?, training.z().ok()))
    }

    /// As a `decomposition` of the training rows `z` sees them.
    pub fn along(self, decomposition: &Decomposition, z: Option<Standardized<'_, '_>>) -> HeldOut<f64> {
        let scores = decomposition.scores(z, self.z.as_ref());
        let scores = (0..scores.ncols()).flat_map(|j| scores.col_as_slice(j)).copied().collect();
        HeldOut { training: decomposition.spectra[0].clone(), scores, response: self.y, rows: self.rows }
    }
}

/// The spectrum of each training set, with its held-out rows.
pub(crate) fn held_out<'p>(problem: &'p Problem<'_>, holdout: Holdout) -> Result<&'p [HeldOut<f64>], Error> {
    let by_splits = || {
        let partition = problem.partition()?;
        let (cuts, copies_rows) = (&partition.plan.cuts, Problem::copies_rows(partition, Need::Moments));
        problem.map_training_sets(cuts, copies_rows, &problem.counter(Stage::Tuning, cuts.len())?, |cut| {
            let training = problem.training(partition, cut, Need::Moments)?;
            Judges::of_cut(problem, partition, cut, &training.data.scales)?.seen_by(&training.data)
        })
    };
    let folds = try_once(&problem.held_out[holdout as usize], || match holdout {
        Holdout::Splits => by_splits(),
        Holdout::EachRow => by_row(problem),
    });
    Ok(folds?)
}

/// Refits without each row in turn. For tall data, the rows outside a row's block are summed once
/// for the whole block.
fn by_row(problem: &Problem<'_>) -> Result<Vec<HeldOut<f64>>, Error> {
    let (scales, n) = (&problem.data.scales, problem.data.rows()?.count());
    if n < 3 {
        return Err(Error::TooFewRows { rows: n, needed: 3 });
    } else if n > MOST_REFITS {
        return Err(Error::Splits("leaving out each of over 100,000 would take too long; use the rule `cv`"));
    }
    let moments = |rows: Vec<usize>| {
        let response =
            crate::rows::Column { index: scales.predictors(), ..scales.responses[problem.response] };
        Ok::<_, Error>(Moments::of(&problem.pick(&rows)?, scales.columns.iter().chain([&response])))
    };
    let is_tall = n > scales.width() + 2;
    let runs: Vec<_> = blocks(0..n, if is_tall { n.isqrt() } else { 1 }).collect();
    let folds = problem.map_training_sets(&runs, true, &problem.counter(Stage::Tuning, runs.len())?, |run| {
        let outside: Vec<usize> = (0..run.start).chain(run.end..n).collect();
        let judge = |row: usize, training: &Reduction<'_>| {
            Judges::of_rows(&problem.pick(&[row])?, &training.scales).seen_by(training)
        };
        if !is_tall {
            return Ok(vec![judge(run.start, &problem.on_rows(&outside)?.data)?]);
        }
        let outside = moments(outside)?;
        let without = |row: usize| {
            moments(run.clone().filter(|&other| other != row).collect()).map(|rest| rest.plus(&outside))
        };
        run.clone().map(|row| judge(row, &problem.reduced(without(row)?)?)).collect()
    });
    Ok(folds?.concat())
}

/// A problem whose needs for one rule have been met.
pub(crate) struct Answers<'p, 'a> {
    pub problem: &'p Problem<'a>,
    pub decomposition: &'p Decomposition,
    pub held_out: &'p [HeldOut<f64>],
    /// The rows of U with their responses, if a search has made them and they are worth keeping.
    pub rotated: Vec<Vec<f64>>,
}

impl Validator<f64> for Answers<'_, '_> {
    fn leave_one_out(&mut self, candidates: &Candidates<f64>, errors: &mut [f64]) {
        let Ok(z) = self.problem.data.z() else { return errors.fill(f64::NAN) };
        let (response, spectrum) =
            (self.problem.response, &self.decomposition.spectra[self.problem.response]);
        let rotate =
            |rows: Range<usize>, u: &Mat<f64>, packed: &mut Vec<f64>| pack_rows(z, response, rows, u, packed);
        let is_kept = spectrum.rank() >= COSTLY_RANK && spectrum.rank() * z.height() <= MOST_KEPT;
        if is_kept && self.rotated.is_empty() {
            self.rotated = self.decomposition.fold_u(z, rotate);
        }
        let parts = match is_kept {
            true => self.rotated.par_iter().map(|packed| sum_squares(packed, spectrum, candidates)).collect(),
            false => self.decomposition.fold_u(z, |rows, u, totals| {
                // The rows are packed after the totals, whose memory then serves every block.
                totals.resize(errors.len(), 0.0);
                rotate(rows, u, totals);
                let sums = sum_squares(&totals[errors.len()..], spectrum, candidates);
                totals.truncate(errors.len());
                subtract_multiple(totals, -1.0, &sums);
            }),
        };
        errors.iter_mut().zip(add_vectors(parts)).for_each(|(error, sum)| *error = sum / z.height() as f64);
    }

    fn held_out(&mut self, _: Holdout) -> &[HeldOut<f64>] {
        self.held_out
    }

    fn largest_vif(&mut self) -> f64 {
        let data = &self.problem.data;
        self.decomposition.vifs(data.z().ok(), &data.scales).into_iter().fold(1.0, f64::max)
    }
}

/// Appends sixteen rows at a time: each column of U, the response, 1 less the intercept's leverage,
/// and 1 in the lanes that hold a row.
fn pack_rows(
    z: Standardized<'_, '_>,
    response: usize,
    rows: Range<usize>,
    u: &Mat<f64>,
    packed: &mut Vec<f64>,
) {
    let (y, ones) = (z.response(response, rows.clone()), vec![1.0; rows.len()]);
    let unshrunk: Vec<f64> =
        rows.map(|row| 1.0 - z.rows.weight(row) * z.scales.intercept_leverage()).collect();
    let columns: Vec<&[f64]> =
        (0..u.ncols()).map(|j| u.col_as_slice(j)).chain([&y[..], &unshrunk, &ones]).collect();
    packed.reserve(y.len().next_multiple_of(Pack::LANES) * columns.len());
    simd!(for first in (0..y.len()).step_by(Pack::LANES) {
        for column in &columns {
            let short = || std::array::from_fn(|i| column.get(first + i).copied().unwrap_or(0.0));
            let lanes: [f64; Pack::LANES] = column[first..].first_chunk().copied().unwrap_or_else(short);
            packed.extend(lanes);
        }
    });
}

/// Each candidate's sum of squared leave-one-out residuals over some packed rows.
fn sum_squares(packed: &[f64], spectrum: &Spectrum, candidates: &Candidates<f64>) -> Vec<f64> {
    let (rank, mut sixteen) = (spectrum.rank(), LeaveOneOut::default());
    let (mut sums, mut own) = (vec![Pack::ZERO; candidates.weights.len()], Vec::new());
    simd!(for rows in packed.as_chunks().0.chunks_exact(rank + 3) {
        sixteen.clear();
        sixteen.push(spectrum, |j| Pack(rows[j]), Pack(rows[rank]), Pack(rows[rank + 1]));
        if !rows[rank + 2].contains(&0.0) {
            sixteen.add_squares(spectrum, candidates, &mut sums);
            continue;
        }
        own.clear();
        own.resize(sums.len(), Pack::ZERO);
        sixteen.add_squares(spectrum, candidates, &mut own);
        sums.iter_mut()
            .zip(&own)
            .for_each(|(sum, &own)| *sum += Pack(rows[rank + 2]).if_positive(own, Pack::ZERO));
    });
    sums.iter().map(|sum| sum.0.iter().sum()).collect()
}
