//! Memory that may be refused, and threads that start only when they pay.

use rayon::prelude::*;

use crate::{Error, Problem};

/// Below this many cells, starting the thread pool costs more than it saves.
const PARALLEL_CELLS: usize = 200_000;

/// Makes room for `additional` items, or reports that memory has run out.
pub fn reserve<T>(buffer: &mut Vec<T>, additional: usize) -> Result<(), Error> {
    buffer.try_reserve(additional).map_err(|_| Problem::OutOfMemory.into())
}

/// Asks for huge pages under memory that is about to be filled. Where Linux grants them only on
/// request, faults on small pages are otherwise a third of the time that a large file takes.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn expect_to_fill<T>(start: *const T, len: usize) {
    // Whole small pages are covered, so that neighbouring buffers can share a huge one.
    let first = start.addr() / 4096 * 4096;
    let bytes = start.addr() - first + len * size_of::<T>();
    if bytes >= 128 << 10 {
        // SAFETY: this advice changes no contents and no access rights, whatever the address.
        unsafe { libc::madvise(start.with_addr(first).cast_mut().cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn expect_to_fill<T>(_: *const T, _: usize) {}

/// A fallible `vec![value; len]`.
pub fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>, Error> {
    let mut buffer = Vec::new();
    reserve(&mut buffer, len)?;
    expect_to_fill(buffer.as_ptr(), len);
    buffer.resize(len, value);
    Ok(buffer)
}

/// A fallible `vec![0.0; len]`. The system clears each page when it is first written, on whichever thread.
#[cfg(feature = "parquet")]
pub fn zeros(len: usize) -> Result<Vec<f64>, Error> {
    let buffer = bytemuck::try_zeroed_vec(len).map_err(|()| Problem::OutOfMemory)?;
    expect_to_fill(buffer.as_ptr(), len);
    Ok(buffer)
}

/// A fallible `to_vec`.
pub fn copied<T: Clone>(items: &[T]) -> Result<Vec<T>, Error> {
    let mut buffer = Vec::new();
    reserve(&mut buffer, items.len())?;
    expect_to_fill(buffer.as_ptr(), items.len());
    buffer.extend_from_slice(items);
    Ok(buffer)
}

/// Maps `items` in order, in parallel if the work spans enough `cells`.
pub fn map_each<T: Send, U: Send>(
    items: Vec<T>,
    cells: usize,
    work: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if cells < PARALLEL_CELLS {
        items.into_iter().map(work).collect()
    } else {
        items.into_par_iter().map(work).collect()
    }
}

/// Removes the `items` whose entry in `keep` is false.
pub fn retain<T>(items: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    items.retain(|_| keep.next() == Some(&true));
}
