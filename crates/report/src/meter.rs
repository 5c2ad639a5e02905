//! How far long work has got, as one line of text.

use std::fmt::{self, Display};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use collinear_core::{Progress, Stage};

const BAR_WIDTH: usize = 24;

/// What is being done, with the time that is left once that can be known. Any thread can move it.
///
/// ```
/// let meter = collinear_report::Meter::new("Reading");
/// meter.count(0.0, 200.0);
/// meter.advance(50.0);
/// assert!(meter.to_string().starts_with("Reading [======>                 ] 25%"));
/// ```
#[derive(Debug)]
pub struct Meter(Mutex<Work>);

#[derive(Debug)]
struct Work {
    label: &'static str,
    began: Instant,
    count: Option<Count>,
    /// The part of the work that the count covers, unless it covers all.
    stage: Option<Stage>,
}

/// An amount of work, and the pace at which it is being done.
#[derive(Clone, Copy, Debug)]
struct Count {
    total: f64,
    /// When the count began, and how much was done by then.
    first: (Instant, f64),
    /// The same for the latest step.
    latest: (Instant, f64),
    longest_step: Duration,
}

impl Meter {
    /// For work that begins now.
    pub fn new(label: &'static str) -> Self {
        Self(Mutex::new(Work::new(label)))
    }

    /// Goes on to other work, whose amount is not yet known.
    pub fn begin(&self, label: &'static str) {
        *self.work() = Work::new(label);
    }

    /// Starts to count a `total` amount of work, of which an earlier run may have `done` some.
    pub fn count(&self, done: f64, total: f64) {
        self.work().count = Some(Count::new(Instant::now(), done, total));
    }

    /// Notes that a `further` amount of the counted work is done.
    pub fn advance(&self, further: f64) {
        if let Some(count) = &mut self.work().count {
            count.reach(Instant::now(), count.latest.1 + further);
        }
    }

    /// Notes that this much of the counted work is `done` in all.
    pub fn reach(&self, done: f64) {
        if let Some(count) = &mut self.work().count {
            count.reach(Instant::now(), done);
        }
    }

    /// Follows a fit or a comparison, whose stages are counted one after another.
    pub fn follow(&self, progress: Progress) {
        let Progress { stage, done, total, .. } = progress;
        self.work().follow(Instant::now(), stage, done as f64, total as f64);
    }

    fn work(&self) -> MutexGuard<'_, Work> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.work().line(Instant::now());
        f.write_str(&line)
    }
}

impl Work {
    fn new(label: &'static str) -> Self {
        Self { label, began: Instant::now(), count: None, stage: None }
    }

    fn follow(&mut self, now: Instant, stage: Stage, done: f64, total: f64) {
        match &mut self.count {
            Some(count) if done > 0.0 => count.reach(now, done),
            _ => (self.count, self.stage) = (Some(Count::new(now, done, total)), Some(stage)),
        }
    }

    fn line(&self, now: Instant) -> String {
        let so_far = || format!("{} so far", clock((now - self.began).as_secs()));
        let Some(count) = self.count.filter(|count| !count.is_finished()) else {
            return format!("{}: {}", self.label, so_far());
        };
        let time = count.seconds_left(now).map_or_else(so_far, |left| clock(left.ceil() as u64) + " left");
        let share = count.latest.1 / count.total;
        let bar = "=".repeat((share * BAR_WIDTH as f64) as usize) + ">";
        let name = self.stage.map_or(self.label.into(), |stage| stage.to_string());
        format!("{name} [{bar:BAR_WIDTH$}] {}%, {time}", (100.0 * share) as u32)
    }
}

impl Count {
    fn new(now: Instant, done: f64, total: f64) -> Self {
        Self { total, first: (now, done), latest: (now, done), longest_step: Duration::ZERO }
    }

    fn reach(&mut self, now: Instant, done: f64) {
        if done > self.latest.1 {
            self.longest_step = self.longest_step.max(now - self.latest.0);
            self.latest = (now, done);
        }
    }

    fn is_finished(&self) -> bool {
        self.latest.1 >= self.total
    }

    /// At the mean pace so far. It counts down between steps, until one is late and so slows the pace.
    fn seconds_left(&self, now: Instant) -> Option<f64> {
        let ((began, resumed_at), (stepped, done)) = (self.first, self.latest);
        let into_next_step = (now - stepped).min(self.longest_step);
        let pace = (now - began - into_next_step).as_secs_f64() / (done - resumed_at);
        let left = pace * (self.total - done) - into_next_step.as_secs_f64();
        (left > 0.0 && left.is_finite()).then_some(left)
    }
}

fn clock(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        _ => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::{Count, Duration, Instant, Stage, Work};

    /// The line after `steps` of (second, done, total), at each of the `seconds`, without its bar.
    fn lines<const N: usize>(steps: &[(u64, u8, u8)], seconds: [u64; N]) -> [String; N] {
        let mut work = Work::new("Fitting");
        let began = work.began;
        let at = |second| began + Duration::from_secs(second);
        for &(second, done, total) in steps {
            work.follow(at(second), Stage::Tuning, done.into(), total.into());
        }
        seconds.map(|second| {
            let line = work.line(at(second)).replace(['[', '=', '>', ']'], "");
            line.split_whitespace().collect::<Vec<_>>().join(" ")
        })
    }

    #[test]
    fn the_time_left_is_unknown_until_a_step_is_made() {
        assert_eq!(lines(&[], [33]), ["Fitting: 33s so far"]);
        assert_eq!(lines(&[(1, 0, 10)], [93]), ["Tuning 0%, 1m 33s so far"]);
    }

    #[test]
    fn it_counts_down_between_steps_until_one_is_late() {
        let out_of_order = [(0, 0, 10), (10, 2, 10), (10, 1, 10)];
        let expected = ["Tuning 20%, 40s left", "Tuning 20%, 31s left", "Tuning 20%, 1m 10s left"];
        assert_eq!(lines(&out_of_order, [10, 19, 30]), expected);
        assert_eq!(lines(&[(0, 0, 2), (10, 1, 2)], [20]), ["Tuning 50%, 20s so far"]);
    }

    #[test]
    fn each_stage_has_a_pace_of_its_own() {
        let steps = [(0, 0, 4), (100, 4, 4), (110, 0, 4), (112, 1, 4)];
        assert_eq!(lines(&steps[..2], [101]), ["Fitting: 1m 41s so far"]);
        assert_eq!(lines(&steps, [112]), ["Tuning 25%, 6s left"]);
    }

    #[test]
    fn work_of_an_earlier_run_does_not_set_the_pace() {
        let began = Instant::now();
        let (mut count, now) = (Count::new(began, 80.0, 100.0), began + Duration::from_secs(4));
        count.reach(now, 84.0);
        assert_eq!(count.seconds_left(now), Some(16.0));
    }
}
