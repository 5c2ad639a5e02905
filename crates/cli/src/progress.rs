//! Progress on standard error. It shows only on a terminal, and clears itself when dropped.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar over `total` steps.
pub fn bar(label: &'static str, total: u64) -> ProgressBar {
    styled(ProgressBar::new(total), label, "{msg} [{bar:32}] {percent}%, {eta} left")
}

/// A spinner, for work that cannot be counted.
pub fn spinner(label: &'static str) -> ProgressBar {
    let spinner = styled(ProgressBar::new_spinner(), label, "{msg} {spinner} {elapsed}");
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}

/// Does `work`, with a spinner if it takes long enough to be noticed.
pub fn during<T>(label: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(Duration::from_millis(300)) == Err(RecvTimeoutError::Timeout) {
                let _spinner = spinner(label);
                finished.recv().ok();
            }
        });
        let _working = working;
        work()
    })
}

fn styled(bar: ProgressBar, label: &'static str, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> ");
    bar.with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}
