//! Sharing work among threads. It is split by size alone and merged in order, so no result depends
//! on the number of threads.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

/// Operations below which a second thread costs more than it saves.
pub const GRAIN: usize = 1 << 17;
pub const MAX_CHUNKS: usize = 32;

/// Applies `task` to consecutive parts of `0..length`, in parallel if `work` warrants it.
pub fn map_chunks<R: Send>(length: usize, work: usize, task: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    split(length, (work / GRAIN).min(MAX_CHUNKS), task)
}

/// The same for at most this many `chunks`.
pub fn split<R: Send>(length: usize, chunks: usize, task: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    let chunks = 1 << chunks.min(length).max(1).ilog2();
    if chunks == 1 {
        return vec![task(0..length)];
    }
    (0..chunks).into_par_iter().map(|i| task(i * length / chunks..(i + 1) * length / chunks)).collect()
}

/// Applies `task` to each item with its place, in parallel if `work` warrants it.
pub fn for_each_mut<T: Send>(items: &mut [T], work: usize, task: impl Fn(usize, &mut T) + Sync) {
    let task = |(place, item)| task(place, item);
    match work / GRAIN {
        ..2 => items.iter_mut().enumerate().for_each(task),
        tasks => {
            let least = items.len().div_ceil(tasks);
            items.par_iter_mut().enumerate().with_min_len(least).for_each(task);
        }
    }
}

/// Consecutive parts of `range`, each at most `size` long.
pub fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// Computes outside the lock: a pool thread that waits for its own subtasks may pick up another
/// caller's fit of the same data, which would deadlock inside `get_or_init`.
pub fn once<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

/// The same for work that can fail or be cancelled, which is then not kept.
pub fn try_once<T, E>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}
