//! One response on a data set, with the splits that validate it and the training sets that they give.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::error::Error;
use crate::moments::Moments;
use crate::numeric::chunks::{once, try_once};
use crate::robust::{Estimate, Loss};
use crate::rows::{Rows, Scales};
use crate::solver::{Purpose, Reduction};
use crate::spectral::HeldOut;
use crate::splits::{Cut, Folds, Plan, Splits, find_replicates};

/// Matrix entries up to which training sets are copied side by side, and not one at a time.
const SIDE_BY_SIDE: usize = 1 << 22;
/// Predictors up to which every part's moments are kept, however few its rows.
const AFFORDABLE_WIDTH: usize = 1500;

/// How far some long work has got, in training sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Those finished.
    pub done: usize,
    /// All of them.
    pub total: usize,
}

pub(crate) type Watcher<'w> = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'w;

/// Counts finished training sets for a watcher, who may stop the work.
pub(crate) struct Counter<'w> {
    watcher: Option<&'w Watcher<'w>>,
    done: AtomicUsize,
    total: usize,
}

impl<'w> Counter<'w> {
    pub fn new(watcher: Option<&'w Watcher<'w>>, total: usize) -> Self {
        Self { watcher, done: AtomicUsize::new(1), total }
    }

    fn count(&self) -> Result<(), Error> {
        let progress = Progress { done: self.done.fetch_add(1, Ordering::Relaxed), total: self.total };
        if self.watcher.is_some_and(|watch| watch(progress).is_break()) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}

/// A plan, with its parts' moments if training sets are best made by adding those.
#[derive(Clone)]
pub(crate) struct Partition {
    pub plan: Plan,
    moments: Option<Vec<Arc<Moments>>>,
}

impl Partition {
    /// Folds that are known only by their moments.
    pub fn of_moments(moments: Vec<Arc<Moments>>) -> Self {
        Self { plan: Plan::folds(moments.len(), Vec::new()), moments: Some(moments) }
    }

    /// The same without the predictors that are constant in all the rows.
    pub fn restricted_to(self, scales: &Scales) -> Self {
        let restricted = |parts: Vec<Arc<Moments>>| {
            parts.iter().map(|part| Arc::new(part.restricted_to(scales))).collect()
        };
        if scales.constants.is_empty() {
            self
        } else {
            Self { moments: self.moments.map(restricted), ..self }
        }
    }

    /// Each part's moments, if training sets are made of those.
    pub fn parts(&self) -> Option<&[Arc<Moments>]> {
        self.moments.as_deref()
    }

    /// The moments of some parts together.
    pub fn sum(&self, parts: &[u32]) -> Option<Moments> {
        let (all, (&first, rest)) = (self.moments.as_ref()?, parts.split_first()?);
        Some(
            rest.iter()
                .fold(Moments::clone(&all[first as usize]), |sum, &part| sum.plus(&all[part as usize])),
        )
    }
}

/// What will be asked of a training set, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// Fits at a given tuning.
    Moments,
    /// Splits of its own, to tune on.
    Splits,
    /// The rows themselves.
    Rows,
}

/// A robust estimate, and the problem of its pseudo-response.
pub(crate) struct Tamed<'a> {
    pub estimate: Estimate,
    pub problem: Problem<'a>,
    /// The rows of that problem, unless it has them all.
    pub rows: Option<Vec<usize>>,
}

pub(crate) struct Problem<'a> {
    pub data: Arc<Reduction<'a>>,
    pub response: usize,
    pub folds: Folds,
    pub watcher: Option<Arc<Watcher<'static>>>,
    pub loss: Option<Loss>,
    pub tamed: OnceLock<Box<Tamed<'a>>>,
    requested: Splits,
    replicates: OnceLock<Splits>,
    partition: OnceLock<Partition>,
    /// By [`Holdout`](crate::spectral::Holdout).
    pub held_out: [OnceLock<Vec<HeldOut<f64>>>; 2],
}

impl<'a> Problem<'a> {
    pub fn new(data: Arc<Reduction<'a>>, response: usize, splits: Splits, folds: Folds) -> Self {
        let (replicates, partition, held_out, loss, tamed) = Default::default();
        Self {
            data,
            response,
            folds,
            watcher: None,
            loss,
            tamed,
            requested: splits,
            replicates,
            partition,
            held_out,
        }
    }

    /// For data that come already split.
    pub fn partitioned(self, partition: Partition) -> Self {
        Self { partition: partition.into(), ..self }
    }

    /// The splits in force, which are never `Auto`.
    pub fn splits(&self) -> &Splits {
        let find = || self.data.z().ok().and_then(|z| find_replicates(z, self.response));
        match self.requested {
            Splits::Auto => once(&self.replicates, || find().map_or(Splits::Independent, Splits::Groups)),
            _ => &self.requested,
        }
    }

    pub fn has_independent_rows(&self) -> bool {
        *self.splits() == Splits::Independent
    }

    /// The splits that tune a fit.
    pub fn partition(&self) -> Result<&Partition, Error> {
        try_once(&self.partition, || self.partition_by(self.plans(1)?.remove(0)))
    }

    /// The splits dealt `repeats` times, where they are random.
    pub fn plans(&self, repeats: usize) -> Result<Vec<Plan>, Error> {
        let z = self.data.z()?;
        if z.height() < 3 {
            return Err(Error::TooFewRows { rows: z.height(), needed: 3 });
        }
        let most_origins = if self.data.purpose == Purpose::Result { 50 } else { 10 };
        Plan::deal(z, self.response, (self.splits(), self.folds), repeats, most_origins)
    }

    /// With tall training sets, one pass gives every part's moments, and the rows are not copied.
    pub fn partition_by(&self, plan: Plan) -> Result<Partition, Error> {
        let (scales, mut sizes) = (&self.data.scales, vec![0; plan.parts]);
        plan.part_of.iter().for_each(|&part| sizes[part as usize] += 1);
        let side = scales.width() + 2;
        let is_affordable =
            scales.rows / plan.parts >= 2 * side || plan.parts * side * side <= 10 * AFFORDABLE_WIDTH.pow(2);
        let is_tall = |cut: &Cut| {
            plan.training_parts(cut).iter().map(|&part| sizes[part as usize]).sum::<usize>() >= side
        };
        if !(is_affordable && plan.parts <= 128 && plan.cuts.iter().all(is_tall)) {
            return Ok(Partition { plan, moments: None });
        }
        let columns = scales.columns.iter().chain([&scales.responses[self.response]]);
        let moments = Moments::by_part(self.data.rows()?, columns, plan.parts, &plan.part_of);
        let all: Vec<u32> = (0..plan.parts as u32).collect();
        let partition = Partition { plan, moments: Some(moments.into_iter().map(Arc::new).collect()) };
        self.data.offer_moments(|| partition.sum(&all).expect("the parts have moments"));
        Ok(partition)
    }

    /// The problem of one split's training rows. Its own splits are of the same kind as these.
    pub fn training<'b>(&self, partition: &Partition, cut: &Cut, need: Need) -> Result<Problem<'b>, Error> {
        let (plan, parts) = (&partition.plan, partition.plan.training_parts(cut));
        // The other folds can serve as a training set's own, if there are enough of them.
        let has_folds = plan.is_folds() && (parts.len() >= 4 || plan.part_of.is_empty());
        if let Some(all) = partition
            .moments
            .as_ref()
            .filter(|_| need == Need::Moments || (need == Need::Splits && has_folds))
        {
            let own: Vec<_> = parts.iter().map(|&part| all[part as usize].clone()).collect();
            let fewest =
                own.iter().map(|it| it.rows).sum::<usize>() - own.iter().map(|it| it.rows).max().unwrap_or(0);
            if need == Need::Moments || fewest >= self.data.scales.width() + 2 {
                let data =
                    self.reduced(partition.sum(&parts).ok_or(Error::TooFewRows { rows: 0, needed: 2 })?)?;
                let splits = if self.has_independent_rows() {
                    Splits::Independent
                } else {
                    Splits::Groups(Vec::new())
                };
                return Ok(Problem::new(Arc::new(data), 0, splits, self.folds)
                    .partitioned(Partition::of_moments(own)));
            }
        }
        self.on_rows(&plan.rows(&parts))
    }

    /// The problem of a copy of some rows.
    pub fn on_rows<'b>(&self, rows: &[usize]) -> Result<Problem<'b>, Error> {
        let data = Reduction::of_rows(self.pick(rows)?, self.data.scales.convention, Purpose::Validation)?;
        let splits = self.splits().among(rows, self.data.scales.rows);
        Ok(Problem { loss: self.loss, ..Problem::new(Arc::new(data), 0, splits, self.folds) })
    }

    /// A training set from its moments.
    pub fn reduced<'b>(&self, moments: Moments) -> Result<Reduction<'b>, Error> {
        Reduction::of_moments(
            moments,
            &self.data.scales.constants,
            self.data.scales.convention,
            Purpose::Validation,
        )
    }

    /// A copy of some rows, with this response alone.
    pub fn pick<'b>(&self, rows: &[usize]) -> Result<Rows<'b>, Error> {
        Ok(self.data.rows()?.with_response(self.response).pick(rows))
    }

    pub fn counter(&self, total: usize) -> Counter<'_> {
        Counter::new(self.watcher.as_deref().map(|watcher| watcher as &Watcher<'_>), total)
    }

    /// Runs `task` on each of `items`, side by side unless each would copy many rows.
    pub fn map_training_sets<I: Sync, R: Send>(
        &self,
        items: &[I],
        copies_rows: bool,
        counter: &Counter<'_>,
        task: impl Fn(&I) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let run = |item| task(item).and_then(|result| counter.count().map(|()| result));
        let cells = self.data.scales.rows * self.data.scales.predictors();
        if cells < 2000 || (copies_rows && cells >= SIDE_BY_SIDE) {
            return items.iter().map(run).collect();
        }
        // Every task runs unless cancelled, so that which error is reported does not depend on the threads.
        let results = items.par_iter().with_max_len(1).map(run).map(|result| match result {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            other => Ok(other),
        });
        results.collect::<Result<Vec<_>, _>>()?.into_iter().collect()
    }

    /// Whether [`training`](Self::training) would copy rows.
    pub fn copies_rows(partition: &Partition, need: Need) -> bool {
        partition.moments.is_none()
            || need == Need::Rows
            || (need == Need::Splits && !partition.plan.is_folds())
    }
}
