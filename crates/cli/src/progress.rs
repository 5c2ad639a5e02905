//! Progress on standard error. It shows only on a terminal, and clears itself when dropped.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

/// A bar over `total` steps.
pub fn bar(label: &'static str, total: u64) -> ProgressBar {
    resumed_bar(label, 0, total)
}

/// A bar over `total` steps, of which an earlier run did `done`.
pub fn resumed_bar(label: &'static str, done: u64, total: u64) -> ProgressBar {
    let time = move |state: &ProgressState, text: &mut dyn std::fmt::Write| {
        let (made, to_come) =
            (state.pos().saturating_sub(done), state.len().unwrap_or(0).saturating_sub(state.pos()));
        match time_left(state.elapsed(), made, to_come) {
            Some(left) => write!(text, "{:#} left", HumanDuration(left)),
            None => write!(text, "{:#} so far", HumanDuration(state.elapsed())),
        }
        .ok();
    };
    let style = style("{msg} [{bar:32}] {percent}%, {time}").with_key("time", time);
    shown(ProgressBar::new(total).with_position(done).with_style(style), label)
}

/// At the mean pace so far. Before the first step there is none.
fn time_left(elapsed: Duration, made: u64, to_come: u64) -> Option<Duration> {
    Duration::try_from_secs_f64(elapsed.as_secs_f64() * to_come as f64 / made as f64).ok()
}

/// A spinner, for work that cannot be counted.
pub fn spinner(label: &'static str) -> ProgressBar {
    shown(ProgressBar::new_spinner().with_style(style("{msg} {spinner} {elapsed}")), label)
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

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> ")
}

/// It is redrawn by the clock, so that a long step does not look like a hang.
fn shown(bar: ProgressBar, label: &'static str) -> ProgressBar {
    let bar = bar.with_message(label).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

#[cfg(test)]
mod tests {
    use super::{Duration, time_left};

    #[test]
    fn the_time_left_is_unknown_until_a_step_is_made() {
        assert_eq!(time_left(Duration::from_secs(33), 0, 100), None);
        assert_eq!(time_left(Duration::from_secs(2), 10, 90), Some(Duration::from_secs(18)));
    }
}
