//! Running blocks on threads.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Progress;
use super::plan::{Part, Plan};
use crate::evaluate::Evaluator;
use crate::model::Model;
use crate::study::Layout;
use crate::tally::{Block, Tally};
use crate::{Error, Study};

/// A cell's model, built by the first thread to need it. `None` records a failure.
type SharedModel = Arc<OnceLock<Option<Model>>>;

/// The newest cell's model, which outlives a pause so that it is built only once.
#[derive(Default)]
pub(super) struct ModelCache(Option<(usize, SharedModel)>);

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
    /// Asked before each block but the first of each thread.
    pub should_pause: &'a (dyn Fn() -> bool + Sync),
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

struct Queue<'a> {
    next: u64,
    cache: &'a mut ModelCache,
    failure: Option<Error>,
}

struct Task {
    part: usize,
    replications: Range<u64>,
    model: SharedModel,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Work<'_> {
    /// Runs blocks from `first` until it should pause, and at least one. Blocks are taken in order
    /// and all are finished, so the returned count says exactly which are in `tallies`.
    pub fn run(
        &self,
        first: u64,
        tallies: &mut [Option<Tally>],
        cache: &mut ModelCache,
    ) -> Result<u64, Error> {
        let (layout, queue) =
            (Layout::new(self.study), Mutex::new(Queue { next: first, cache, failure: None }));
        let tallies: Vec<_> = tallies.iter_mut().map(Mutex::new).collect();
        let threads = rayon::current_num_threads();
        let take = || self.take(&mut lock(&queue), first + threads as u64);
        let worker = || {
            let mut next = take();
            while let Some(Task { part: index, model, .. }) = &next {
                let (index, Part { cell, matrix, .. }, shared) = (*index, self.parts[*index], model.clone());
                let build = || {
                    Model::new(self.study, cell, matrix)
                        .map_err(|error| lock(&queue).failure = Some(error))
                        .ok()
                };
                let Some(model) = shared.get_or_init(build) else { return };
                let streams = if self.stage == Stage::Pilot { model.streams.pilot() } else { model.streams };
                let (mut evaluator, mut block) =
                    (Evaluator::new(self.study, model, streams), Block::new(&layout, cell));
                while let Some(Task { replications, .. }) = next.take_if(|task| task.part == index) {
                    let unreported = Cell::new(replications.end - replications.start);
                    let report = |count: u64| {
                        let count = count.min(unreported.get());
                        unreported.update(|left| left - count);
                        (self.progress)(Progress::of(cell, count));
                    };
                    block.run(&mut evaluator, replications, &report);
                    let start = || {
                        Tally::new(&layout, cell, model.rank(), evaluator.exact_risks(layout.estimators()))
                    };
                    lock(&tallies[index]).get_or_insert_with(start).add_block(&block);
                    report(u64::MAX);
                    next = take();
                }
            }
        };
        // These are not the pool's threads: one that waits for a model must not hold up its builder.
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // A thread that cannot start leaves its share to the others.
                drop(std::thread::Builder::new().spawn_scoped(scope, worker));
            }
            worker();
        });
        let Queue { next, failure, .. } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        failure.map_or(Ok(next), Err)
    }

    /// It may pause from block `due`.
    fn take(&self, queue: &mut Queue<'_>, due: u64) -> Option<Task> {
        if queue.failure.is_some() || queue.next >= due && (self.should_pause)() {
            return None;
        }
        let (part, replications) = self.plan.block(queue.next)?;
        queue.next += 1;
        queue.cache.0.take_if(|(cached, _)| *cached != part);
        let (_, model) = queue.cache.0.get_or_insert_with(|| (part, SharedModel::default()));
        Some(Task { part, replications, model: model.clone() })
    }
}
