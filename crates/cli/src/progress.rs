//! Progress on standard error. It shows only on a terminal, and clears itself.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use collinear_core::Progress;
use collinear_report::Meter;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A command that is over this soon shows nothing.
const QUIET: Duration = Duration::from_millis(300);
/// The line is redrawn by the clock, so that a long step does not look like a hang.
const REDRAW: Duration = Duration::from_millis(100);

/// What the line says. Work moves it, if it can be counted.
pub static METER: LazyLock<Meter> = LazyLock::new(|| Meter::new(""));
static FIRST_WORK: LazyLock<Instant> = LazyLock::new(Instant::now);
static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// While it lives, a thread draws the [`METER`].
pub struct Shown(Option<(Sender<()>, JoinHandle<()>)>);

impl Shown {
    pub fn new(label: &'static str) -> Self {
        METER.begin(label);
        let (began, (working, finished)) = (*FIRST_WORK, mpsc::channel());
        let draw = move || {
            loop {
                if began.elapsed() >= QUIET {
                    line().get_or_insert_with(new_line).set_message(METER.to_string());
                }
                if finished.recv_timeout(REDRAW) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            line().take();
        };
        let drawer = io::stderr().is_terminal().then(|| thread::Builder::new().spawn(draw).ok());
        Self(drawer.flatten().map(|drawer| (working, drawer)))
    }
}

impl Drop for Shown {
    fn drop(&mut self) {
        if let Some((working, drawer)) = self.0.take() {
            drop(working);
            drawer.join().ok();
        }
    }
}

/// Does `work`, and shows its progress if the command takes long enough to be noticed.
pub fn during<T>(label: &'static str, work: impl FnOnce() -> T) -> T {
    let _shown = Shown::new(label);
    work()
}

/// The watcher of a fit or a comparison. Ctrl-C ends the process, so it never has to break off.
pub fn watcher(progress: Progress) -> ControlFlow<()> {
    METER.follow(progress);
    ControlFlow::Continue(())
}

/// Clears the line while `write` uses the terminal.
pub fn aside<T>(write: impl FnOnce() -> T) -> T {
    match &*line() {
        Some(line) => line.suspend(write),
        None => write(),
    }
}

fn line() -> MutexGuard<'static, Option<ProgressBar>> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It is cut to the terminal's width, and cleared when it is dropped.
fn new_line() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
