//! From a precision to replication counts, by a pilot run on streams of its own.

use super::plan::{Plan, Shard};
use super::work::{ModelCache, Stage, Work};
use crate::study::limits;
use crate::tally::{Layout, Series};
use crate::{Cell, Error, Measure, Note, Quantity, Study};

const PILOT: u64 = 2_000;
/// Allows for the pilot's own error in the variance.
const MARGIN: f64 = 1.25;
const FEWEST: f64 = 100.0;

/// For each cell, enough that every fit measure and loss has a relative SE within `precision`.
pub(super) fn replications(study: &Study, cells: &[Cell], precision: f64) -> Result<Vec<u64>, Error> {
    let mut targets: Vec<Quantity> =
        study.measures.iter().map(|m| m.quantity()).filter(|q| q.is_paired()).collect();
    if targets.is_empty() {
        targets.push(Quantity::CoefMse);
    }
    let mut pilot = study.clone();
    pilot.measures = targets.iter().copied().map(Measure::Mean).collect();
    let (plan, mut tallies) =
        (Plan::new(cells, &vec![PILOT; cells.len()], Shard::WHOLE), vec![None; cells.len()]);
    let work =
        Work { study: &pilot, cells, plan: &plan, stage: Stage::Pilot, deadline: None, progress: &|_| {} };
    work.run(0, &mut tallies, &mut ModelCache::default())?;

    let layout = Layout::new(&pilot);
    let counts = cells.iter().zip(tallies.iter().flatten()).map(|(cell, tally)| {
        let needs = layout.series.iter().zip(&tally.moments).filter_map(|(series, moments)| match *series {
            // Without a finite variance, no count gives a precision.
            Series::Value(_, quantity) if !(quantity.is_loss() && Note::on_tails(cell).is_some()) => {
                let spread = moments.variance()? / (precision * moments.mean()?).powi(2);
                Some(MARGIN * spread * PILOT as f64 / moments.count() as f64)
            }
            _ => None,
        });
        let floor = if Note::on_tails(cell).is_some() { precision.powi(-2).max(FEWEST) } else { FEWEST };
        match needs.fold(floor, f64::max) {
            needed if needed <= limits::REPLICATIONS as f64 => Ok(round_up(needed)),
            needed => Err(Error::Precision { cell: cell.describe(&study.keys()), needed }),
        }
    });
    counts.collect()
}

/// To two digits, so that a last bit that differs between machines does not change the count.
fn round_up(count: f64) -> u64 {
    let count = count.ceil() as u64;
    count.next_multiple_of(10u64.pow(count.ilog10() - 1))
}
