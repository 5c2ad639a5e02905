//! A batch taken apart, so that each replication is a plain matrix that any free thread can work on.

use std::sync::{Mutex, PoisonError};

use collinear_core::spectral::{Pack, Real};
use rayon::prelude::*;

/// The packs that one lane has in a row. Sixteen such runs make a band, which stays in cache.
const RUN: usize = 16;
const BAND: usize = RUN * Pack::LANES;

/// The values of some packs, in the same memory but lane by lane within each band.
pub(crate) struct Apart {
    packs: Vec<Pack>,
    /// Stands in for the packs past the last whole band, so that the others need not move to make room.
    last: Vec<Pack>,
}

impl Apart {
    /// Takes over the memory of `packs`, until [`together`](Self::together) or [`spent`](Self::spent).
    pub fn take(packs: &mut Vec<Pack>) -> Self {
        let mut last = packs.as_chunks::<BAND>().1.to_vec();
        last.resize(BAND, Pack::ZERO);
        let mut apart = Self { packs: std::mem::take(packs), last };
        apart.rearrange(|band, place, i| band[place % RUN * Pack::LANES + i].0[place / RUN]);
        apart
    }

    pub fn together(mut self) -> Vec<Pack> {
        self.rearrange(|band, place, lane| band[lane * RUN + place / Pack::LANES].0[place % Pack::LANES]);
        let rest = self.packs.as_chunks_mut::<BAND>().1;
        rest.copy_from_slice(&self.last[..rest.len()]);
        self.packs
    }

    /// The memory, with its values in no useful order.
    pub fn spent(self) -> Vec<Pack> {
        self.packs
    }

    pub fn lane(&self, lane: usize) -> Vec<f64> {
        let bands = self.packs.chunks_exact(BAND).chain([&self.last[..]]);
        joined(bands.map(|band| &band[lane * RUN..][..RUN]), self.packs.len())
    }

    /// Lets `work` change each lane's values, and returns what it makes of each.
    pub fn update<T: Send>(&mut self, work: impl Fn(usize, &mut [f64]) -> T + Sync) -> Vec<T> {
        let (length, mut lanes) = (self.packs.len(), [(); Pack::LANES].map(|()| Vec::new()));
        for band in self.packs.chunks_exact_mut(BAND).chain([&mut self.last[..]]) {
            lanes.iter_mut().zip(band.chunks_exact_mut(RUN)).for_each(|(runs, run)| runs.push(run));
        }
        let update = |(lane, runs): (usize, Vec<&mut [Pack]>)| {
            let mut values = joined(runs.iter().map(|run| &**run), length);
            let made = work(lane, &mut values);
            for (pack, values) in runs.into_iter().flatten().zip(values.chunks(Pack::LANES)) {
                pack.0[..values.len()].copy_from_slice(values);
            }
            made
        };
        lanes.into_par_iter().with_max_len(1).enumerate().map(update).collect()
    }

    /// Sets entry i of the pack at each `place` of a band to `source(band, place, i)`.
    fn rearrange(&mut self, source: impl Fn(&[Pack; BAND], usize, usize) -> f64 + Sync) {
        let rearrange = |band: &mut [Pack; BAND]| {
            let before = *band;
            for (place, pack) in band.iter_mut().enumerate() {
                *pack = Pack::from_fn(|i| source(&before, place, i));
            }
        };
        self.packs.as_chunks_mut().0.par_iter_mut().with_min_len(64).for_each(rearrange);
        self.last.as_chunks_mut().0.iter_mut().for_each(rearrange);
    }
}

/// What `work` makes of each lane's number. Threads that have nothing else to do take a share.
pub(crate) fn each_lane<T: Send>(work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    (0..Pack::LANES).into_par_iter().with_max_len(1).map(work).collect()
}

/// Memory that passes from lane to lane. There are as many as have been at work at once.
#[derive(Default)]
pub(crate) struct Scratch<T>(Mutex<Vec<T>>);

impl<T: Default> Scratch<T> {
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = idle().pop().unwrap_or_default();
        let made = work(&mut scratch);
        idle().push(scratch);
        made
    }
}

pub(crate) fn in_lane(packs: &[Pack], lane: usize) -> Vec<f64> {
    packs.iter().map(|pack| pack.0[lane]).collect()
}

pub(crate) fn set_lane(packs: &mut [Pack], lane: usize, values: &[f64]) {
    packs.iter_mut().zip(values).for_each(|(pack, &value)| pack.0[lane] = value);
}

fn joined<'a>(runs: impl Iterator<Item = &'a [Pack]>, length: usize) -> Vec<f64> {
    let mut values = Vec::with_capacity(length + BAND);
    runs.flatten().for_each(|pack| values.extend_from_slice(&pack.0));
    values.truncate(length);
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lane_is_changed_by_itself_and_returns_to_its_place() {
        for length in [1, BAND, 2 * BAND + 37] {
            let packs: Vec<Pack> =
                (0..length).map(|i| Pack::from_fn(|lane| (100 * i + lane) as f64)).collect();
            let mut apart = Apart::take(&mut packs.clone());
            assert_eq!(apart.lane(5), in_lane(&packs, 5));
            apart.update(|_, values| values.reverse());
            assert!(apart.together().iter().eq(packs.iter().rev()));
        }
    }
}
