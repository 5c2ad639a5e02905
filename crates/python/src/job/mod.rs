//! Running work without the GIL, so that Ctrl-C stops it and a fork does it no harm.
//!
//! A fork copies no threads, so work for a parent's pool would wait for ever. Each process therefore
//! has its own pool, and nothing may reach rayon's global one: all library calls go through this module.

mod line;

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use collinear_core::Progress;
use collinear_report::Meter;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;
use line::ProgressLine;

/// How often a waiting caller looks for a signal and shows progress.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// Operations below which waking another thread would be a fair share of the time.
const SMALL: usize = 1 << 17;

/// The pool, and the process that has its threads. It is locked only with the GIL, so never across a fork.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

/// What a job and its caller tell each other.
#[derive(Clone)]
pub struct Watch(Arc<Signals>);

struct Signals {
    is_cancelled: AtomicBool,
    meter: Meter,
}

impl Watch {
    fn new(label: &'static str) -> Self {
        Self(Arc::new(Signals { is_cancelled: false.into(), meter: Meter::new(label) }))
    }

    /// Whether the job should go on.
    pub fn verdict(&self) -> ControlFlow<()> {
        if self.0.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// What the caller shows.
    pub fn meter(&self) -> &Meter {
        &self.0.meter
    }

    /// The watcher of a fit or a comparison.
    pub fn watcher(&self) -> impl Fn(Progress) -> ControlFlow<()> + Send + Sync + use<> {
        let watch = self.clone();
        move |progress| {
            watch.meter().follow(progress);
            watch.verdict()
        }
    }
}

/// Runs a job of about so many `operations`: a small one on this thread, and any other as [`run`] does.
pub fn run_sized<T: Send + 'static>(
    py: Python<'_>,
    label: &'static str,
    operations: usize,
    job: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> Result<T> {
    if operations >= SMALL {
        return run(py, label, job);
    }
    if rayon::current_thread_index().is_none() {
        // From now on this thread is a pool of one, which starts no threads and so survives a fork.
        std::mem::forget(build(ThreadPoolBuilder::new().num_threads(1).use_current_thread())?);
    }
    py.detach(|| job(&Watch::new(label)))
}

/// Runs a job on every core. A long one shows its progress, if somebody is there to see it.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    label: &'static str,
    job: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> Result<T> {
    run_shown(py, label, None, job)
}

/// The same for a caller who may have said whether `progress` is wanted.
///
/// A signal returns at once. The job owns all that it reads, so it can be left to stop at its next check.
pub fn run_shown<T: Send + 'static>(
    py: Python<'_>,
    label: &'static str,
    progress: Option<bool>,
    job: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (watch, (sender, mut receiver)) = (Watch::new(label), mpsc::channel());
    let (pool, watched) = (pool(py)?, watch.clone());
    pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(&watched))))));
    let mut line = ProgressLine::new(py, progress);
    loop {
        let waiting = &mut receiver;
        if let Ok(outcome) = py.detach(move || waiting.recv_timeout(HEARTBEAT)) {
            line.clear()?;
            return outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
        if let Err(interruption) = py.check_signals().and_then(|()| line.show(watch.meter())) {
            watch.0.is_cancelled.store(true, Relaxed);
            // The next job must not queue behind this one, whose threads end with it.
            POOL.lock().unwrap_or_else(PoisonError::into_inner).take_if(|(_, own)| Arc::ptr_eq(own, &pool));
            line.clear()?;
            return Err(interruption.into());
        }
    }
}

fn pool(_: Python<'_>) -> Result<Arc<ThreadPool>> {
    let (mut kept, process) = (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    // Dropping a parent's pool would take locks that its threads may have held.
    std::mem::forget(kept.take_if(|(owner, _)| *owner != process));
    match &*kept {
        Some((_, pool)) => Ok(pool.clone()),
        None => Ok(kept.insert((process, Arc::new(build(ThreadPoolBuilder::new())?))).1.clone()),
    }
}

fn build(builder: ThreadPoolBuilder) -> PyResult<ThreadPool> {
    builder.build().map_err(|error| {
        PyRuntimeError::new_err(format!(
            "cannot start threads: {error}; allow more memory, or ask for fewer, as RAYON_NUM_THREADS=1 does"
        ))
    })
}
