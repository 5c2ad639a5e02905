//! From a precision to replication counts, by a pilot run on streams of its own.

use super::plan::{Part, Plan};
use super::work::{Cache, Stage, Work};
use super::{Progress, Shard};
use crate::effort::Effort;
use crate::study::{Layout, Series, limits};
use crate::{Cell, Error, Errors, Measure, Note, Quantity, Study};

const PILOT: u64 = 2_000;
/// Allows for the pilot's own error in the variance.
const MARGIN: f64 = 1.25;
const FEWEST: f64 = 100.0;

/// An R² nearer to 0 than this needs no more digits.
const SMALLEST_R2: f64 = 0.01;

/// The work of the pilot run in `cell`.
pub(super) fn work(study: &Study, cell: &Cell) -> f64 {
    Effort::new(study, cell).total * PILOT as f64
}

/// Enough that every fit measure and loss in `cell` has a relative SE within `precision`.
pub(super) fn replications(
    study: &Study,
    cell: &Cell,
    precision: f64,
    is_cancelled: &(dyn Fn() -> bool + Sync),
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<u64, Error> {
    let mut targets: Vec<Quantity> =
        study.measures.iter().map(|m| m.quantity()).filter(|q| q.is_paired()).collect();
    if targets.is_empty() {
        targets.push(Quantity::CoefMse);
    }
    let mut pilot = study.clone();
    pilot.measures = targets.iter().copied().map(Measure::Mean).collect();
    let (parts, mut tallies) = (&[Part { cell, matrix: None, replications: PILOT }], [None]);
    let (plan, progress) =
        (&Plan::new(parts, Shard::WHOLE), &|step| progress(Progress { replications: 0, ..step }));
    let cache = &Cache::default();
    let work =
        Work { study: &pilot, parts, plan, stage: Stage::Pilot, cache, should_pause: is_cancelled, progress };
    if work.run(0, &mut tallies)? < plan.blocks() {
        return Err(Error::Cancelled);
    }

    let (layout, heavy_tails) = (Layout::new(&pilot), Note::on_tails(cell, false, false).is_some());
    let moments = tallies.iter().flatten().flat_map(|tally| &tally.moments);
    let needs = layout.series.iter().zip(moments).filter_map(|(series, moments)| match *series {
        // Without a finite variance, no count gives a precision.
        Series::Value(_, quantity)
            if !(quantity.is_loss() && heavy_tails || cell.errors == Errors::Cauchy) =>
        {
            let floor =
                if matches!(quantity, Quantity::R2 | Quantity::R2Explained) { SMALLEST_R2 } else { 0.0 };
            let spread = moments.variance()? / (precision * moments.mean()?.abs().max(floor)).powi(2);
            Some(MARGIN * spread * PILOT as f64 / moments.count() as f64)
        }
        _ => None,
    });
    match needs.fold(if heavy_tails { precision.powi(-2).max(FEWEST) } else { FEWEST }, f64::max) {
        needed if needed <= limits::REPLICATIONS as f64 => Ok(round_up(needed)),
        needed => Err(Error::Precision { cell: cell.describe(&study.keys()), needed }),
    }
}

/// To two digits, so that a last bit that differs between machines does not change the count.
fn round_up(count: f64) -> u64 {
    let count = count.ceil() as u64;
    count.next_multiple_of(10u64.pow(count.ilog10() - 1))
}
