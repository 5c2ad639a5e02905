//! The progress of a run.

use collinear_sim::{Progress, Run};

use crate::progress::{METER, Shown};

/// The callback that moves the meter, which shows for as long as it lasts. It counts work and not
/// replications, so that the time left is true when cells differ in cost.
pub fn meter(run: &Run) -> impl Fn(Progress) + Sync + use<> {
    let (shown, (done, total)) = match run.pilot_work() {
        Some(pilot) => (Shown::new("Choosing the number of replications"), pilot),
        None => (Shown::new("Simulating"), run.work().unwrap_or((0.0, 1.0))),
    };
    METER.count(done, total);
    move |step| {
        let _kept = &shown;
        METER.advance(step.work);
    }
}
