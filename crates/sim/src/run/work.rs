//! Running blocks on threads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Barrier, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use rayon::{ThreadPoolBuilder, Yield};

use super::Progress;
use super::plan::{Part, Plan};
use super::progress::Meter;
use crate::effort::Effort;
use crate::evaluate::Evaluator;
use crate::model::Model;
use crate::study::Layout;
use crate::tally::{Block, Tally};
use crate::{Error, Study};

/// The largest n·p whose model is built before its turn, since each thread may then hold one.
const BUILT_AHEAD: usize = 4_000_000;

/// A part's model, built by the first thread to lock it.
type Slot = Arc<Mutex<Option<Arc<Model>>>>;

/// What outlives a pause, because it is costly to make again.
#[derive(Default)]
pub(super) struct Cache {
    models: Mutex<BTreeMap<usize, Slot>>,
    /// Each with its part. A large one holds so much memory that fresh pages would slow a run by half.
    evaluators: Mutex<Vec<(usize, Evaluator)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Pilot,
    Main,
}

pub(super) struct Work<'a> {
    pub study: &'a Study,
    pub parts: &'a [Part<'a>],
    pub plan: &'a Plan,
    pub stage: Stage,
    pub cache: &'a Cache,
    /// Asked before each block but the first of each thread.
    pub should_pause: &'a (dyn Fn() -> bool + Sync),
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

struct Queue {
    next: u64,
    /// The first block before which it may pause.
    due: u64,
    failure: Option<Error>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Work<'_> {
    /// Runs blocks from `first` until it should pause, and at least one. Blocks are taken in order
    /// and all are finished, so the returned count says exactly which are in `tallies`.
    pub fn run(&self, first: u64, tallies: &mut [Option<Tally>]) -> Result<u64, Error> {
        let (layout, threads) = (Layout::new(self.study), rayon::current_num_threads());
        let queue = Mutex::new(Queue { next: first, due: first + threads as u64, failure: None });
        let tallies: Vec<_> = tallies.iter_mut().map(Mutex::new).collect();
        // A thread that has no block left helps with the replications of the others. In a shared pool, or
        // before all have started, one could take up a whole worker while it waits for such help.
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let all_started = Barrier::new(threads);
        pool.map_err(|error| Error::Threads(error.to_string()))?.broadcast(|_| {
            all_started.wait();
            if let Err(error) = self.work(&queue, &layout, &tallies) {
                lock(&queue).failure.get_or_insert(error);
            }
        });
        let Queue { next, failure, .. } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        failure.map_or(Ok(next), Err)
    }

    fn work(
        &self,
        queue: &Mutex<Queue>,
        layout: &Layout<'_>,
        tallies: &[Mutex<&mut Option<Tally>>],
    ) -> Result<(), Error> {
        let mut next = self.take(queue);
        while let Some((part, _, slot)) = &next {
            let (part, model) = (*part, self.model(*part, slot)?);
            let (cell, mut evaluator) = (&model.cell, self.evaluator(part, &model));
            let (effort, mut block) = (Effort::new(self.study, cell), Block::new(layout, cell));
            while let Some((_, replications, _)) = next.take_if(|task| task.0 == part) {
                let meter = Meter::new(&effort, replications.end - replications.start, self.progress);
                block.run(&mut evaluator, replications, &|phase, count| meter.add(phase, count), &|count| {
                    meter.reach(count)
                });
                let start =
                    || Tally::new(layout, cell, model.rank(), evaluator.exact_risks(layout.estimators()));
                lock(&tallies[part]).get_or_insert_with(start).add_block(&block);
                meter.finish();
                next = self.take(queue);
            }
            if next.is_none() {
                lock(&self.cache.evaluators).push((part, evaluator));
            }
        }
        Ok(())
    }

    /// The next block's part and replications, and the slot of its model.
    fn take(&self, queue: &Mutex<Queue>) -> Option<(usize, Range<u64>, Slot)> {
        let mut queue = lock(queue);
        if queue.failure.is_some() || queue.next >= queue.due && (self.should_pause)() {
            return None;
        }
        let (part, replications) = self.plan.block(queue.next)?;
        queue.next += 1;
        let mut models = lock(&self.cache.models);
        models.retain(|&cached, _| cached >= part);
        Some((part, replications, models.entry(part).or_default().clone()))
    }

    fn evaluator(&self, part: usize, model: &Arc<Model>) -> Evaluator {
        let kept = {
            let mut evaluators = lock(&self.cache.evaluators);
            evaluators.retain(|&(cached, _)| cached >= part);
            evaluators.pop_if(|(cached, _)| *cached == part)
        };
        let streams = if self.stage == Stage::Pilot { model.streams.pilot() } else { model.streams };
        kept.map_or_else(|| Evaluator::new(self.study, model, streams), |(_, evaluator)| evaluator)
    }

    /// While another thread builds it, this one builds a later part's, or else helps.
    fn model(&self, part: usize, slot: &Slot) -> Result<Arc<Model>, Error> {
        loop {
            if let Some(model) = self.try_model(part, slot) {
                return model;
            } else if let Some((later, slot)) = self.claim_after(part) {
                self.try_model(later, &slot).transpose()?;
            } else if rayon::yield_now() != Some(Yield::Executed) {
                std::thread::sleep(Duration::from_micros(20));
            }
        }
    }

    /// `None` while another thread has the slot.
    fn try_model(&self, part: usize, slot: &Slot) -> Option<Result<Arc<Model>, Error>> {
        let mut built = match slot.try_lock() {
            Ok(built) => built,
            Err(TryLockError::Poisoned(poison)) => poison.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        let Part { cell, matrix, .. } = self.parts[part];
        let model = built.clone().map_or_else(|| Model::new(self.study, cell, matrix).map(Arc::new), Ok);
        Some(model.inspect(|model| *built = Some(model.clone())))
    }

    /// One of the next few parts that no thread has begun.
    fn claim_after(&self, part: usize) -> Option<(usize, Slot)> {
        let mut models = lock(&self.cache.models);
        let newest = *models.last_key_value()?.0;
        let cell =
            self.parts.get(newest + 1).filter(|_| newest + 1 < part + rayon::current_num_threads())?.cell;
        (cell.n * cell.p <= BUILT_AHEAD).then(|| (newest + 1, models.entry(newest + 1).or_default().clone()))
    }
}
