//! The progress bar of a run.

use collinear_sim::{Progress, Run};

use crate::progress;

/// The whole run, in the bar's steps: so many that rounding each report loses nothing.
const STEPS: f64 = 1e15;

/// The callback that moves a bar, which lasts as long as it does. It counts work and not replications,
/// so that the time left is true when cells differ in cost.
pub fn meter(run: &Run) -> impl Fn(Progress) + Sync + use<> {
    let (done, total) = run.work().unwrap_or((0.0, 1.0));
    let steps = move |work: f64| (STEPS * work / total) as u64;
    let bar = progress::resumed_bar("Simulating", steps(done), STEPS as u64);
    move |step| bar.inc(steps(step.work))
}
