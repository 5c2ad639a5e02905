//! A study being run: it can pause, be stored, resume, and be merged from shards.

mod merge;
mod plan;
mod precision;
mod work;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::study::limits;
use crate::tally::{Layout, Tally};
use crate::{Error, Length, Results, Study};
use plan::Plan;
pub use plan::Shard;
use work::{ModelCache, Stage, Work};

const VERSION: u32 = 1;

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
///     run.advance(None, &|_replications| {})?;
///     shards.push(Ok((format!("part {index}"), Run::from_json(&run.to_json())?)));
/// }
/// assert_eq!(Run::merge::<collinear_sim::Error>(shards)?.results()?, study.run()?);
/// # Ok::<(), collinear_sim::Error>(())
/// ```
#[derive(Serialize, Deserialize)]
pub struct Run {
    version: u32,
    study: Study,
    shard: Shard,
    /// For each cell. With a precision, it grows as the pilot run goes on.
    replications: Vec<u64>,
    blocks_done: u64,
    tallies: Vec<Option<Tally>>,
    /// `None` after storage, which keeps neither data files nor custom estimators.
    #[serde(skip)]
    cache: Option<ModelCache>,
}

impl Run {
    /// A run that has not started.
    pub fn new(study: Study, shard: Shard) -> Self {
        let cells = study.cells().len();
        let replications = match study.length {
            Length::Replications(count) => vec![count; cells],
            Length::Precision(_) => Vec::new(),
        };
        let cache = Some(ModelCache::default());
        Self {
            version: VERSION,
            study,
            shard,
            replications,
            blocks_done: 0,
            tallies: vec![None; cells],
            cache,
        }
    }

    /// Takes over the progress of a stored run. If that is of another study or shard, it is left
    /// alone, and the error names what differs.
    pub fn resume(&mut self, stored: Self) -> Result<(), Error> {
        if let Some(part) =
            self.study.difference(&stored.study).or((self.shard != stored.shard).then_some("shard"))
        {
            return Err(Error::OtherRun(part));
        }
        (self.replications, self.blocks_done, self.tallies) =
            (stored.replications, stored.blocks_done, stored.tallies);
        Ok(())
    }

    /// Works for about `time`, or to the end, on as many threads as rayon's current pool has.
    /// `progress` gets the size of each finished block.
    ///
    /// With a precision, the pilot run comes first, and can pause between cells.
    pub fn advance(&mut self, time: Option<Duration>, progress: &(dyn Fn(u64) + Sync)) -> Result<(), Error> {
        let (cells, cache) = (self.study.cells(), self.cache.as_mut().ok_or(Error::Stored)?);
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        while let (Length::Precision(precision), Some(cell)) =
            (self.study.length, cells.get(self.replications.len()))
        {
            self.replications.push(precision::replications(&self.study, cell, precision)?);
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(());
            }
        }
        let work = Work {
            study: &self.study,
            cells,
            plan: &Plan::new(cells, &self.replications, self.shard),
            stage: Stage::Main,
            deadline,
            progress,
        };
        match work.run(self.blocks_done, &mut self.tallies, cache) {
            Ok(done) => self.blocks_done = done,
            Err(error) => {
                // Some blocks were skipped, so no count describes the sums.
                (self.blocks_done, *cache) = (0, ModelCache::default());
                self.tallies.fill(None);
                return Err(error);
            }
        }
        Ok(())
    }

    /// The study.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// The replications done and the replications in all, over this shard's part of every cell.
    /// It is `None` until a pilot run has ended.
    pub fn progress(&self) -> Option<(u64, u64)> {
        let plan = (self.replications.len() == self.tallies.len()).then(|| self.plan())?;
        Some((plan.replications_in(self.blocks_done).sum(), plan.replications_in(plan.blocks()).sum()))
    }

    /// Whether this shard has nothing left to run.
    pub fn is_finished(&self) -> bool {
        self.progress().is_some_and(|(done, total)| done == total)
    }

    /// The results of a finished, whole run.
    pub fn results(&self) -> Result<Results, Error> {
        let tallies: Option<Vec<&Tally>> = self.tallies.iter().map(Option::as_ref).collect();
        match tallies {
            Some(tallies) if self.shard == Shard::WHOLE && self.is_finished() => {
                Ok(Results::new(&self.study, &self.replications, &tallies))
            }
            _ => Err(Error::Incomplete),
        }
    }

    /// The run as versioned JSON that loses nothing.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a run holds only numbers, text and lists")
    }

    /// Reads a stored run, to [`resume`](Self::resume) from, to [`merge`](Self::merge) or for its results.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let run = serde_json::from_str::<Self>(json);
        let version = run
            .as_ref()
            .map(|run| run.version)
            .or_else(|_| serde_json::from_str(json).map(|v: Versioned| v.version));
        if let Some(later) = version.ok().filter(|&version| version > VERSION) {
            return Err(Error::Version(later));
        }
        let run = run.map_err(|error| Error::Damaged(error.to_string()))?;
        if run.is_consistent() { Ok(run) } else { Err(Error::Damaged("its parts do not agree".into())) }
    }

    fn plan(&self) -> Plan {
        Plan::new(self.study.cells(), &self.replications, self.shard)
    }

    fn is_consistent(&self) -> bool {
        if limits::check(&self.study).is_err() {
            return false;
        }
        let (cells, layout) = (self.study.cells(), Layout::new(&self.study));
        let counts_fit = match self.study.length {
            Length::Replications(count) => self.replications == vec![count; cells.len()],
            Length::Precision(_) => {
                self.replications.len() == cells.len()
                    || self.replications.len() < cells.len() && self.blocks_done == 0
            }
        };
        let tally_fits = |((cell, tally), done): ((_, &Option<Tally>), u64)| match tally {
            Some(tally) => {
                tally.fits(&layout, cell) && tally.moments.iter().all(|moments| moments.count() <= done)
            }
            None => done == 0,
        };
        counts_fit
            && self.tallies.len() == cells.len()
            && cells.iter().all(|cell| cell.n > 1 && cell.p > 0)
            && self.replications.iter().all(|count| (1..=limits::REPLICATIONS).contains(count))
            && self.blocks_done <= self.plan().blocks()
            && cells
                .iter()
                .zip(&self.tallies)
                .zip(self.plan().replications_in(self.blocks_done))
                .all(tally_fits)
    }
}
