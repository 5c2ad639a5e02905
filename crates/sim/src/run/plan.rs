//! A study cut into blocks of replications, and the blocks dealt to shards.

use std::ops::Range;

use collinear_core::spectral::{Pack, Real};

use super::Shard;
use crate::{Cell, Errors, Predictors};

/// What one model is run for: a cell, or one of its several matrices.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub cell: &'a Cell,
    pub matrix: Option<u32>,
    pub replications: u64,
}

impl<'a> Part<'a> {
    /// Replication r of a cell is on matrix r mod M.
    pub fn all(cells: &'a [Cell], replications: &[u64]) -> Vec<Self> {
        let parts = cells.iter().zip(replications).flat_map(|(cell, &total)| {
            let count = cell.matrices.unwrap_or(1);
            (0..count).map(move |matrix| Self {
                cell,
                matrix: cell.matrices.map(|_| matrix),
                replications: total.saturating_sub(matrix.into()).div_ceil(count.into()),
            })
        });
        parts.collect()
    }
}

/// One shard's blocks, in order. The study's blocks are dealt in turn, so that every shard gets an
/// equal part of every cell.
pub(super) struct Plan {
    shard: Shard,
    cuts: Vec<Cut>,
}

struct Cut {
    replications: u64,
    block_size: u64,
    /// The numbers of its blocks within the study.
    blocks: Range<u64>,
}

impl Plan {
    pub fn new(parts: &[Part<'_>], shard: Shard) -> Self {
        let mut end = 0;
        let cut = |&Part { cell, replications, .. }: &Part<'_>| {
            let (start, block_size) = (end, block_size(cell, replications));
            end += replications.div_ceil(block_size);
            Cut { replications, block_size, blocks: start..end }
        };
        Self { shard, cuts: parts.iter().map(cut).collect() }
    }

    pub fn blocks(&self) -> u64 {
        self.shard.share_of(self.cuts.last().map_or(0, |cut| cut.blocks.end))
    }

    /// The part and the replications of this shard's block `number`.
    pub fn block(&self, number: u64) -> Option<(usize, Range<u64>)> {
        let within_study = number * self.shard.count() + self.shard.index() - 1;
        let part = self.cuts.partition_point(|cut| cut.blocks.end <= within_study);
        let cut = self.cuts.get(part)?;
        let first = (within_study - cut.blocks.start) * cut.block_size;
        Some((part, first..cut.replications.min(first + cut.block_size)))
    }

    /// The replications of each part in this shard's first `blocks` blocks.
    pub fn replications_in(&self, blocks: u64) -> impl Iterator<Item = u64> {
        self.cuts.iter().map(move |cut| {
            let own = |within_study| self.shard.share_of(within_study).min(blocks);
            let has_last = own(cut.blocks.end) - own(cut.blocks.end - 1);
            let shortfall = cut.replications.next_multiple_of(cut.block_size) - cut.replications;
            (own(cut.blocks.end) - own(cut.blocks.start)) * cut.block_size - has_last * shortfall
        })
    }
}

/// Roughly what it takes to draw and decompose one replication. Stored runs count their blocks, whose
/// sizes follow from this, so it cannot change for a cell that an earlier release could run.
fn arithmetic(cell: &Cell) -> u64 {
    let (n, p, is_clean) = (cell.n as u64, cell.p as u64, cell.contamination().is_none());
    let rows = if cell.errors == Errors::Normal && is_clean { n.min(p) } else { n };
    match &cell.predictors {
        Predictors::Random if cell.draws_rows() => n * p * n.min(p),
        Predictors::Random => rows + p * n.min(p).pow(2),
        _ => rows * p,
    }
}

/// Whole batches: a 1,024th of the cell, so that shards are even, but no more than 4,096
/// replications or a moment's work. Cheap cells get up to a 32nd, which keeps the bookkeeping small.
/// It must not depend on the estimators, since it decides how sums are rounded.
fn block_size(cell: &Cell, replications: u64) -> u64 {
    const ARITHMETIC: Range<u64> = 40_000..400_000_000;
    let (lanes, cost) = (Pack::LANES as u64, arithmetic(cell));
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
                    (Plan::new(&Part::all(&cells, &counts), Shard::new(index, shards).unwrap()), [0; 3]);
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
