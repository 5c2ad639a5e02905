//! A study cut into blocks of replications, and the blocks dealt to shards.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use collinear_core::spectral::{Pack, Real};
use serde::{Deserialize, Serialize};

use crate::{Cell, Error, Errors, Predictors};

/// Part I of N of a study. It is written, and parsed, as `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The whole study.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Part `index` of `count`, counting from 1.
    pub fn new(index: u64, count: u64) -> Result<Self, Error> {
        match (1..=count).contains(&index) && count <= 100_000 {
            true => Ok(Self { index, count }),
            false => Err(Error::Shard(format!("{index}/{count}"))),
        }
    }

    pub(super) fn index(self) -> u64 {
        self.index
    }

    pub(super) fn count(self) -> u64 {
        self.count
    }

    /// How many of the study's first `blocks` blocks are this shard's.
    fn share_of(self, blocks: u64) -> u64 {
        (blocks + self.count - self.index) / self.count
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers =
            text.split_once('/').and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        numbers.map_or_else(|| Err(Error::Shard(text.into())), |(index, count)| Self::new(index, count))
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

/// One shard's blocks, in order. The study's blocks are dealt in turn, so that every shard gets an
/// equal part of every cell.
pub(super) struct Plan {
    shard: Shard,
    cells: Vec<Cut>,
}

struct Cut {
    replications: u64,
    block_size: u64,
    /// The numbers of its blocks within the study.
    blocks: Range<u64>,
}

impl Plan {
    pub fn new(cells: &[Cell], replications: &[u64], shard: Shard) -> Self {
        let mut end = 0;
        let cut = |(cell, &replications): (&Cell, &u64)| {
            let (start, block_size) = (end, block_size(cell, replications));
            end += replications.div_ceil(block_size);
            Cut { replications, block_size, blocks: start..end }
        };
        Self { shard, cells: cells.iter().zip(replications).map(cut).collect() }
    }

    pub fn blocks(&self) -> u64 {
        self.shard.share_of(self.cells.last().map_or(0, |cut| cut.blocks.end))
    }

    /// The cell and the replications of this shard's block `number`.
    pub fn block(&self, number: u64) -> Option<(usize, Range<u64>)> {
        let within_study = number * self.shard.count + self.shard.index - 1;
        let cell = self.cells.partition_point(|cut| cut.blocks.end <= within_study);
        let cut = self.cells.get(cell)?;
        let first = (within_study - cut.blocks.start) * cut.block_size;
        Some((cell, first..cut.replications.min(first + cut.block_size)))
    }

    /// The replications of each cell in this shard's first `blocks` blocks.
    pub fn replications_in(&self, blocks: u64) -> impl Iterator<Item = u64> {
        self.cells.iter().map(move |cut| {
            let own = |within_study| self.shard.share_of(within_study).min(blocks);
            let has_last = own(cut.blocks.end) - own(cut.blocks.end - 1);
            let shortfall = cut.replications.next_multiple_of(cut.block_size) - cut.replications;
            (own(cut.blocks.end) - own(cut.blocks.start)) * cut.block_size - has_last * shortfall
        })
    }
}

/// Whole batches: a 1,024th of the cell, so that shards are even, but no more than 4,096
/// replications or a moment's work. Cheap cells get up to a 32nd, which keeps the bookkeeping small.
/// It must not depend on the estimators, since it decides how sums are rounded.
fn block_size(cell: &Cell, replications: u64) -> u64 {
    const ARITHMETIC: Range<u64> = 40_000..400_000_000;
    let (n, p, lanes) = (cell.n as u64, cell.p as u64, Pack::LANES as u64);
    let rows = if cell.errors == Errors::Normal { n.min(p) } else { n };
    let cost = match (&cell.predictors, cell.errors) {
        (Predictors::Random, Errors::Heteroscedastic(_)) => n * p * n.min(p),
        (Predictors::Random, _) => rows + p * n.min(p).pow(2),
        _ => rows * p,
    };
    let (batches, batches_in) = (replications.div_ceil(lanes), |arithmetic: u64| arithmetic / lanes / cost);
    let wanted = batches_in(ARITHMETIC.start).clamp(batches.div_ceil(1024), batches.div_ceil(32));
    wanted.min(batches_in(ARITHMETIC.end)).clamp(1, 256) * lanes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_each_replication_once_in_nearly_equal_parts() {
        let (cells, counts) = (vec![Cell { n: 30, p: 20, ..Cell::default() }; 3], [5, 70_001, 1_000]);
        for shards in [1, 2, 7, 100] {
            let mut runs = counts.map(|count| vec![0; count as usize]);
            for index in 1..=shards {
                let (plan, mut own) =
                    (Plan::new(&cells, &counts, Shard::new(index, shards).unwrap()), [0; 3]);
                for number in 0..plan.blocks() {
                    let (cell, replications) = plan.block(number).unwrap();
                    own[cell] += replications.end - replications.start;
                    replications.for_each(|replication| runs[cell][replication as usize] += 1);
                    assert!(plan.replications_in(number + 1).eq(own));
                }
                assert!(plan.block(plan.blocks()).is_none());
                assert!(own[1].abs_diff(counts[1] / shards) <= 80);
            }
            assert!(runs.iter().flatten().all(|&times| times == 1));
        }
    }
}
