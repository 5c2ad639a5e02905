//! Splits worked out: the rows fall into parts, and each split names parts.

use std::collections::HashMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::hashed::hashed_folds;
use super::request::{Folds, Split, Splits};
use crate::error::Error;
use crate::numeric::linalg::squares;
use crate::numeric::vectors::{evenly, scramble};
use crate::rows::Standardized;

/// One split, in parts.
#[derive(Clone)]
pub(crate) struct Cut {
    pub held_out: Vec<u32>,
    /// `None` for all the others.
    training: Option<Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct Plan {
    pub parts: usize,
    /// Empty if only the parts' moments are known.
    pub part_of: Vec<u32>,
    pub cuts: Vec<Cut>,
}

impl Plan {
    /// Holds out each part in turn.
    pub fn folds(parts: usize, part_of: Vec<u32>) -> Self {
        let cuts = (0..parts as u32).map(|part| Cut { held_out: vec![part], training: None }).collect();
        Self { parts, part_of, cuts }
    }

    /// One plan for each of `repeats`, or only one where there is nothing random to repeat. Time
    /// has at most `most_origins` splits.
    pub fn deal(
        z: Standardized<'_, '_>,
        response: usize,
        (splits, folds): (&Splits, Folds),
        repeats: usize,
        most_origins: usize,
    ) -> Result<Vec<Self>, Error> {
        folds.check()?;
        let mut rng = ChaCha8Rng::seed_from_u64(folds.seed);
        match splits {
            Splits::Auto | Splits::Independent if z.height() >= folds.hashed_from() => {
                let seeded = |repeat: usize| Folds { seed: folds.seed ^ scramble(repeat as u64), ..folds };
                let hashed =
                    |repeat| Self::folds(folds.count, hashed_folds(z.rows, response, seeded(repeat)));
                Ok((0..repeats).map(hashed).collect())
            }
            Splits::Auto | Splits::Independent => {
                let mut order = content_order(z, response);
                Ok((0..repeats).map(|_| Self::shuffled(&mut order, folds.count, &mut rng)).collect())
            }
            Splits::Groups(labels) => {
                let order = content_order(z, response);
                (0..repeats).map(|_| Self::grouped(labels, &order, folds.count, &mut rng)).collect()
            }
            Splits::Time { periods, horizon, .. } => {
                Ok(vec![Self::forward(periods, *horizon, most_origins)?])
            }
            Splits::Given(splits) => Ok(vec![Self::given(splits, z.height())?]),
        }
    }

    /// Deals the rows, in this order after a shuffle, into folds of equal size.
    fn shuffled(order: &mut [usize], folds: usize, rng: &mut ChaCha8Rng) -> Self {
        let (parts, mut part_of) = (folds.min(order.len()), vec![0; order.len()]);
        order.shuffle(rng);
        for (&row, part) in order.iter().zip((0..parts as u32).cycle()) {
            part_of[row] = part;
        }
        Self::folds(parts, part_of)
    }

    /// Holds out each of some runs of consecutive periods.
    pub fn time_blocks(periods: &[f64], blocks: usize) -> Self {
        let (ranks, count) = ranks(periods);
        let parts = blocks.min(count);
        Self::folds(parts, in_runs(&ranks, count, parts))
    }

    pub fn training_parts(&self, cut: &Cut) -> Vec<u32> {
        cut.training
            .clone()
            .unwrap_or_else(|| (0..self.parts as u32).filter(|part| !cut.held_out.contains(part)).collect())
    }

    /// The rows in these parts, in order.
    pub fn rows(&self, parts: &[u32]) -> Vec<usize> {
        let mut is_wanted = vec![false; self.parts];
        parts.iter().for_each(|&part| is_wanted[part as usize] = true);
        (0..self.part_of.len()).filter(|&row| is_wanted[self.part_of[row] as usize]).collect()
    }

    /// Whether each part is held out once, with all the others to train on.
    pub fn is_folds(&self) -> bool {
        self.cuts.iter().all(|cut| cut.training.is_none())
    }

    /// Each shuffled group goes to the fold that has fewest rows so far.
    fn grouped(labels: &[u32], order: &[usize], folds: usize, rng: &mut ChaCha8Rng) -> Result<Self, Error> {
        // Numbering the groups in the order of their contents makes their labels irrelevant.
        let (ordered, count) = renumbered(order.iter().map(|&row| labels[row]));
        if count < 2 {
            return Err(Error::Splits("they are all in one group; give at least two"));
        }
        let (mut sizes, mut groups) = (vec![0; count], (0..count).collect::<Vec<_>>());
        ordered.iter().for_each(|&group| sizes[group as usize] += 1);
        groups.shuffle(rng);
        let (mut filled, mut part_of_group) = (vec![0_usize; folds.min(count)], vec![0; count]);
        for group in groups {
            let emptiest = (0..filled.len()).min_by_key(|&part| filled[part]).unwrap_or(0);
            filled[emptiest] += sizes[group];
            part_of_group[group] = emptiest as u32;
        }
        let mut part_of = vec![0; order.len()];
        order.iter().zip(ordered).for_each(|(&row, group)| part_of[row] = part_of_group[group as usize]);
        Ok(Self::folds(filled.len(), part_of))
    }

    /// The later half of the periods is held out, a horizon at a time.
    fn forward(periods: &[f64], horizon: Option<usize>, most_origins: usize) -> Result<Self, Error> {
        let (ranks, count) = ranks(periods);
        if count < 2 {
            return Err(Error::Splits("they all have the same time; give at least two periods"));
        }
        let horizon = Splits::horizon(horizon, count);
        let blocks = count / 2 / horizon;
        let origins: Vec<usize> =
            evenly(blocks, most_origins).map(|block| count - (blocks - block) * horizon).collect();
        let mut edges: Vec<usize> = origins.iter().flat_map(|&origin| [origin, origin + horizon]).collect();
        edges.dedup();
        let part = |rank: usize| edges.partition_point(|&edge| edge <= rank) as u32;
        let cut = |&origin: &usize| Cut {
            held_out: vec![part(origin)],
            training: Some((0..part(origin)).collect()),
        };
        let part_of = ranks.iter().map(|&rank| part(rank as usize)).collect();
        Ok(Self { parts: part(count - 1) as usize + 1, part_of, cuts: origins.iter().map(cut).collect() })
    }

    /// Rows that play the same role in every split form a part.
    fn given(splits: &[Split], rows: usize) -> Result<Self, Error> {
        if splits.is_empty()
            || splits.iter().any(|split| split.training.len() < 2 || split.held_out.is_empty())
        {
            return Err(Error::Splits(
                "give at least one split, each with two rows to fit and one to hold out",
            ));
        }
        let (mut part_of, mut parts) = (vec![0; rows], 1);
        for split in splits {
            let mut roles: Vec<u32> = part_of.iter().map(|part| 3 * part).collect();
            split.training.iter().for_each(|&row| roles[row] += 1);
            split.held_out.iter().for_each(|&row| roles[row] += 2);
            (part_of, parts) = renumbered(roles);
        }
        let parts_of = |rows: &[usize]| {
            let mut parts: Vec<u32> = rows.iter().map(|&row| part_of[row]).collect();
            parts.sort_unstable();
            parts.dedup();
            parts
        };
        let cut = |split: &Split| Cut {
            held_out: parts_of(&split.held_out),
            training: Some(parts_of(&split.training)),
        };
        Ok(Self { parts, cuts: splits.iter().map(cut).collect(), part_of })
    }
}

impl Folds {
    /// These folds of `rows` rows, dealt by their numbers alone.
    pub fn deal(self, rows: usize) -> Result<Vec<Split>, Error> {
        self.check()?;
        let plan = Plan::shuffled(
            &mut (0..rows).collect::<Vec<_>>(),
            self.count,
            &mut ChaCha8Rng::seed_from_u64(self.seed),
        );
        let split = |cut: &Cut| Split {
            training: plan.rows(&plan.training_parts(cut)),
            held_out: plan.rows(&cut.held_out),
        };
        Ok(plan.cuts.iter().map(split).collect())
    }
}

/// Labels replaced by 0, 1, … in the order in which they first appear, and how many there are.
pub(crate) fn renumbered(labels: impl IntoIterator<Item = u32>) -> (Vec<u32>, usize) {
    let mut numbers = HashMap::new();
    let mut number = |label| {
        let next = numbers.len() as u32;
        *numbers.entry(label).or_insert(next)
    };
    (labels.into_iter().map(&mut number).collect(), numbers.len())
}

/// Each value's place among the distinct values, and how many of those there are.
pub(crate) fn ranks(values: &[f64]) -> (Vec<u32>, usize) {
    let mut keyed: Vec<(f64, usize)> = values.iter().map(|value| value + 0.0).zip(0..).collect();
    keyed.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut count) = (vec![0; values.len()], 0);
    for tied in keyed.chunk_by(|a, b| a.0 == b.0) {
        tied.iter().for_each(|&(_, row)| ranks[row] = count as u32);
        count += 1;
    }
    (ranks, count)
}

/// For each of these `ranks` among `count`, which of so many equal `runs` it falls in.
pub(crate) fn in_runs(ranks: &[u32], count: usize, runs: usize) -> Vec<u32> {
    ranks.iter().map(|&rank| (rank as usize * runs / count) as u32).collect()
}

/// Rows by response, so that a row's fold does not depend on where it stands. Ties go by a summary
/// of the row that ignores the columns' order and units.
fn content_order(z: Standardized<'_, '_>, response: usize) -> Vec<usize> {
    let mut keyed: Vec<(f64, usize)> = z.rows.y(response).iter().map(|y| y + 0.0).zip(0..).collect();
    keyed.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    if keyed.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        let scale = std::f64::consts::PI / z.scales.responses[response].length.max(f64::MIN_POSITIVE.sqrt());
        let along = z.times(&z.transpose_times(&z.response(response, 0..z.height())));
        let lengths = z.fold_blocks(|_, block, lengths| {
            lengths.extend(squares(&block.to_owned()).row_iter().map(|row| row.sum()))
        });
        let lengths = lengths.concat();
        let summary = |row: usize| lengths[row] + scale * along[row];
        for tied in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            tied.sort_unstable_by(|a, b| summary(a.1).total_cmp(&summary(b.1)).then(a.1.cmp(&b.1)));
        }
    }
    keyed.into_iter().map(|(_, row)| row).collect()
}
