//! A run's sums so far, and how it goes on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::plan::{Part, Plan};
use super::work::{Cache, Stage, Work};
use super::{Progress, Reply, Shard, precision};
use crate::effort::Effort;
use crate::results::summarise;
use crate::study::Layout;
use crate::tally::Tally;
use crate::{Error, Length, Results, Study};

/// A study, or one shard of it, with the sums of the replications run so far.
///
/// However a study is split over threads, pauses and shards, its results are the same to the bit.
///
/// ```
/// use collinear_sim::{Run, Shard, Study};
///
/// let study = Study::from_toml(
///     r#"
///     replications = 1000
///     design = { n = 20, p = 4, correlation = 0.9 }
///     estimator = [{ method = "ols" }]
///     "#,
/// )?;
/// let mut shards = Vec::new();
/// for index in 1..=3 {
///     let mut run = Run::new(study.clone(), Shard::new(index, 3)?);
///     run.finish()?;
///     shards.push(Ok((format!("part {index}"), Run::from_json(run.to_json())?)));
/// }
/// assert_eq!(Run::merge::<collinear_sim::Error>(shards)?.results()?, study.run()?);
/// # Ok::<(), collinear_sim::Error>(())
/// ```
pub struct Run {
    pub(super) study: Study,
    pub(super) shard: Shard,
    /// For each cell. With a precision, it grows as the pilot run goes on.
    pub(super) replications: Vec<u64>,
    pub(super) blocks_done: u64,
    /// For each matrix of each cell.
    pub(super) tallies: Vec<Option<Tally>>,
    /// `None` after storage, which keeps neither data files nor custom estimators.
    pub(super) cache: Option<Cache>,
}

impl Study {
    /// Runs the whole study on every core. [`Run`] gives finer control.
    pub fn run(&self) -> Result<Results, Error> {
        let mut run = Run::new(self.clone(), Shard::WHOLE);
        run.finish()?;
        run.results()
    }
}

impl Run {
    /// A run that has not started.
    pub fn new(study: Study, shard: Shard) -> Self {
        let replications = match study.length {
            Length::Replications(count) => vec![count; study.cells().len()],
            Length::Precision(_) => Vec::new(),
        };
        let tallies = vec![None; matrices(&study).sum()];
        Self { study, shard, replications, blocks_done: 0, tallies, cache: Some(Cache::default()) }
    }

    /// Takes over the progress of a stored run, and with it the defaults and definitions that it began
    /// with. If that is of another study or shard, this run is left alone, and the error names what differs.
    pub fn resume(&mut self, stored: Self) -> Result<(), Error> {
        let study = self.study.continuing(&stored.study);
        if let Some(part) =
            study.difference(&stored.study).or((self.shard != stored.shard).then_some("shard"))
        {
            return Err(Error::OtherRun(part));
        }
        *self = Self { study, cache: self.cache.take().map(|_| Cache::default()), ..stored };
        Ok(())
    }

    /// Works to the end, on as many threads as rayon's current pool has.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.advance(None, &|_| {})
    }

    /// Works for about `time`, or to the end. The threads call `progress` as they go. If it breaks,
    /// they finish their blocks, and the run stops with [`Error::Cancelled`].
    ///
    /// With a precision, the pilot run comes first, and can pause between cells.
    pub fn advance<R: Reply>(
        &mut self,
        time: Option<Duration>,
        progress: &(impl Fn(Progress) -> R + Sync + ?Sized),
    ) -> Result<(), Error> {
        let cancelled = AtomicBool::new(false);
        let progress = |step| {
            if progress(step).cancels() {
                cancelled.store(true, Ordering::Relaxed);
            }
        };
        let is_cancelled = || cancelled.load(Ordering::Relaxed);
        self.work_until(time.and_then(|time| Instant::now().checked_add(time)), &is_cancelled, &progress)?;
        if is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn work_until(
        &mut self,
        deadline: Option<Instant>,
        is_cancelled: &(dyn Fn() -> bool + Sync),
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        let (study, cache) = (&self.study, self.cache.as_mut().ok_or(Error::Stored)?);
        let should_pause = &|| is_cancelled() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        while let (Length::Precision(precision), Some(cell)) =
            (study.length, study.cells().get(self.replications.len()))
        {
            self.replications.push(precision::replications(study, cell, precision, is_cancelled, progress)?);
            if should_pause() {
                return Ok(());
            }
        }
        let parts = &Part::all(study.cells(), &self.replications);
        let plan = &Plan::new(parts, self.shard);
        let work = Work { study, parts, plan, stage: Stage::Main, cache, should_pause, progress };
        match work.run(self.blocks_done, &mut self.tallies) {
            Ok(done) if done < plan.blocks() => self.blocks_done = done,
            Ok(done) => (self.blocks_done, *cache) = (done, Cache::default()),
            Err(error) => {
                // Some blocks were skipped, so no count describes the sums.
                (self.blocks_done, *cache) = (0, Cache::default());
                self.tallies.fill(None);
                return Err(error);
            }
        }
        self.settle();
        Ok(())
    }

    /// The study.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// The replications done and the replications in all, over this shard's part of every cell.
    /// It is `None` until a pilot run has ended.
    pub fn progress(&self) -> Option<(u64, u64)> {
        let plan = self.is_planned().then(|| self.plan())?;
        Some((plan.replications_in(self.blocks_done).sum(), plan.replications_in(plan.blocks()).sum()))
    }

    /// As [`progress`](Self::progress), with each replication weighted by its cost, so that the two
    /// are about in the ratio of the times.
    pub fn work(&self) -> Option<(f64, f64)> {
        let (plan, parts) = self.is_planned().then(|| (self.plan(), self.parts()))?;
        let cost = |blocks| {
            plan.replications_in(blocks)
                .zip(&parts)
                .map(|(count, part)| Effort::new(&self.study, part.cell).total * count as f64)
                .sum()
        };
        Some((cost(self.blocks_done), cost(plan.blocks())))
    }

    /// The same for the pilot run, until that has ended.
    pub fn pilot_work(&self) -> Option<(f64, f64)> {
        let (cells, piloted) = (self.study.cells(), self.replications.len());
        let cost = |cells: &[_]| cells.iter().map(|cell| precision::work(&self.study, cell)).sum();
        (!self.is_planned()).then(|| (cost(&cells[..piloted]), cost(cells)))
    }

    /// Whether this shard has nothing left to run.
    pub fn is_finished(&self) -> bool {
        self.progress().is_some_and(|(done, total)| done == total)
    }

    /// The results of a finished, whole run.
    pub fn results(&self) -> Result<Results, Error> {
        let mut all = self.tallies.iter().map(Option::as_ref);
        let tallies = matrices(&self.study).map(|count| all.by_ref().take(count).collect());
        match tallies.collect::<Option<Vec<Vec<&Tally>>>>() {
            Some(tallies) if self.shard == Shard::WHOLE && self.is_finished() => {
                Ok(summarise(&self.study, &self.replications, &tallies))
            }
            _ => Err(Error::Incomplete),
        }
    }

    pub(super) fn is_planned(&self) -> bool {
        self.replications.len() == self.study.cells().len()
    }

    pub(super) fn parts(&self) -> Vec<Part<'_>> {
        Part::all(self.study.cells(), &self.replications)
    }

    pub(super) fn plan(&self) -> Plan {
        Plan::new(&self.parts(), self.shard)
    }

    /// Lets each cell that has all its replications forget what its results do not need.
    pub(super) fn settle(&mut self) {
        let (layout, plan) = (Layout::new(&self.study), self.plan());
        let (mut done, mut all) = (plan.replications_in(self.blocks_done), self.tallies.iter_mut());
        for (count, &replications) in matrices(&self.study).zip(&self.replications) {
            let mut tallies: Vec<&mut Tally> = all.by_ref().take(count).flatten().collect();
            if done.by_ref().take(count).sum::<u64>() == replications {
                Tally::settle(&mut tallies, &layout, replications);
            }
        }
    }
}

/// How many tallies each cell has.
pub(super) fn matrices(study: &Study) -> impl Iterator<Item = usize> {
    study.cells().iter().map(|cell| cell.matrices.unwrap_or(1) as usize)
}
