//! Running work without the GIL, so that Ctrl-C stops it and a fork does it no harm.
//!
//! A fork copies no threads, so work for a parent's pool would wait for ever. Each process therefore
//! has its own pool, and nothing may reach rayon's global one: all library calls go through this module.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

/// How often a waiting caller looks for a signal and shows progress.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// Operations below which waking another thread would be a fair share of the time.
const SMALL: usize = 1 << 17;

/// The pool, and the process that has its threads. It is locked only with the GIL, so never across a fork.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

/// What a job and its caller tell each other.
#[derive(Clone, Default)]
pub struct Watch(Arc<Signals>);

#[derive(Default)]
struct Signals {
    is_cancelled: AtomicBool,
    /// The bits of the share that is done.
    share: AtomicU64,
}

impl Watch {
    /// Whether the job should go on.
    pub fn verdict(&self) -> ControlFlow<()> {
        if self.0.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The same, after a `further` share of the work is done.
    pub fn advance(&self, further: f64) -> ControlFlow<()> {
        let add = |bits| Some((f64::from_bits(bits) + further).to_bits());
        self.0.share.fetch_update(Relaxed, Relaxed, add).ok();
        self.verdict()
    }
}

/// Runs a job of about so many `operations`: a small one on this thread, and any other as [`run`] does.
pub fn run_sized<T: Send + 'static>(
    py: Python<'_>,
    operations: usize,
    job: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> Result<T> {
    if operations >= SMALL {
        return run(py, job);
    }
    if rayon::current_thread_index().is_none() {
        // From now on this thread is a pool of one, which starts no threads and so survives a fork.
        std::mem::forget(build(ThreadPoolBuilder::new().num_threads(1).use_current_thread())?);
    }
    py.detach(|| job(&Watch::default()))
}

/// Runs a job on every core.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> Result<T> {
    run_shown(py, None, job)
}

/// The same, and calls `progress` with the share that is done.
///
/// A signal returns at once. The job owns all that it reads, so it can be left to stop at its next check.
pub fn run_shown<T: Send + 'static>(
    py: Python<'_>,
    progress: Option<&Bound<'_, PyAny>>,
    job: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (watch, (sender, mut receiver)) = (Watch::default(), mpsc::channel());
    let (pool, watched) = (pool(py)?, watch.clone());
    pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(&watched))))));
    loop {
        let waiting = &mut receiver;
        if let Ok(outcome) = py.detach(move || waiting.recv_timeout(HEARTBEAT)) {
            return outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
        let show = |progress: &Bound<'_, PyAny>| {
            progress.call1((f64::from_bits(watch.0.share.load(Relaxed)),)).map(drop)
        };
        if let Err(interruption) = py.check_signals().and_then(|()| progress.map_or(Ok(()), show)) {
            watch.0.is_cancelled.store(true, Relaxed);
            // The next job must not queue behind this one, whose threads end with it.
            POOL.lock().unwrap_or_else(PoisonError::into_inner).take_if(|(_, own)| Arc::ptr_eq(own, &pool));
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
