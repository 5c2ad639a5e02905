//! Dealing many rows into folds by their values alone.

use std::collections::HashMap;

use super::request::Folds;
use crate::numeric::chunks::{blocks, map_chunks};
use crate::numeric::vectors::scramble;
use crate::rows::Rows;

impl Folds {
    /// From this many rows, a row's fold is a hash of its own values. Folds are then near enough equal,
    /// and batches that never meet are dealt as all their rows together would be.
    pub(crate) fn hashed_from(self) -> usize {
        5000.max(100 * self.count)
    }
}

/// Each row's fold, from a hash of its values that ignores the order of the columns.
pub(crate) fn hashed_folds(rows: &Rows<'_>, response: usize, folds: Folds) -> Vec<u32> {
    let (x, y) = (rows.x(), rows.y(response));
    let mix = |value: f64| (value + 0.0).to_bits() ^ ((value + 0.0).to_bits() >> 29);
    let chunks = map_chunks(x.nrows(), x.nrows() * x.ncols(), |run| {
        let mut sums = vec![0_u64; run.len()];
        match x.try_as_row_major() {
            Some(x) => crate::simd!(for (sum, row) in sums.iter_mut().zip(run.clone()) {
                *sum = x.row(row).as_slice().iter().fold(0, |sum: u64, &value| sum.wrapping_add(mix(value)));
            }),
            None => {
                for (block, column) in blocks(run.clone(), 2048)
                    .flat_map(|block| x.col_iter().map(move |column| (block.clone(), column)))
                {
                    let pairs = sums[block.start - run.start..].iter_mut().zip(column.get(block).iter());
                    pairs.for_each(|(sum, &value)| *sum = sum.wrapping_add(mix(value)));
                }
            }
        }
        let hash = |(sum, &y): (u64, &f64)| scramble(scramble(sum ^ folds.seed).wrapping_add(mix(y)));
        sums.into_iter().zip(&y[run]).map(hash).collect::<Vec<_>>()
    });
    let mut hashes = chunks.concat();
    tell_copies_apart(&mut hashes);
    hashes.into_iter().map(|hash| (((hash >> 32) * folds.count as u64) >> 32) as u32).collect()
}

/// Rehashes each later copy of a hash with its number. Discrete data repeat their rows, and holding
/// out all copies together would leave only the other responses to learn from.
fn tell_copies_apart(hashes: &mut [u64]) {
    // Two bit sets find the few hashes that may repeat, so that only those are counted.
    let words = (hashes.len() / 4).next_power_of_two();
    let place = |hash: u64| ((hash >> 6) as usize & (words - 1), 1_u64 << (hash & 63));
    let (mut once, mut twice) = (vec![0_u64; words], vec![0_u64; words]);
    for (word, bit) in hashes.iter().map(|&hash| place(hash)) {
        twice[word] |= once[word] & bit;
        once[word] |= bit;
    }
    let mut seen = HashMap::new();
    for hash in hashes.iter_mut().filter(|hash| twice[place(**hash).0] & place(**hash).1 != 0) {
        let earlier = *seen.entry(*hash).and_modify(|count| *count += 1).or_insert(0_u64);
        if earlier > 0 {
            *hash = scramble(hash.wrapping_add(earlier));
        }
    }
}
