//! One response on a data set, with the splits that validate it and the training sets that they give.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::error::Error;
use crate::moments::Moments;
use crate::numeric::chunks::{once, try_once};
use crate::progress::{Counter, Stage, Watcher};
use crate::robust::{Estimate, Loss};
use crate::rows::{PartProducts, Rows, Scales};
use crate::solver::{Purpose, Reduction};
use crate::spectral::HeldOut;
use crate::splits::{Cut, Folds, Plan, Splits, find_replicates};

/// Matrix entries up to which training sets are copied side by side, and not one at a time.
const SIDE_BY_SIDE: usize = 1 << 22;
/// From this many predictors, and four times as many rows, a training set takes its own folds in pairs.
/// Each costs the cube of the predictors, and with so many rows five choose much as nine do.
const COSTLY_WIDTH: usize = 500;
/// Entries up to which every part's cross-products are kept, however few its rows.
const AFFORDABLE: usize = 1 << 26;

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
    plan: OnceLock<Plan>,
    partition: OnceLock<Partition>,
    /// By [`Holdout`](crate::spectral::Holdout).
    pub held_out: [OnceLock<Vec<HeldOut<f64>>>; 2],
    /// PLS's error on the splits, if it could be found without those.
    pub krylov_curve: OnceLock<Option<Vec<(f64, f64)>>>,
}

impl<'a> Problem<'a> {
    pub fn new(data: Arc<Reduction<'a>>, response: usize, splits: Splits, folds: Folds) -> Self {
        let (replicates, plan, partition, held_out, krylov_curve, loss, tamed) = Default::default();
        Self {
            data,
            response,
            folds,
            watcher: None,
            loss,
            tamed,
            requested: splits,
            replicates,
            plan,
            partition,
            held_out,
            krylov_curve,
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
    pub fn plan(&self) -> Result<&Plan, Error> {
        match self.partition.get() {
            Some(partition) => Ok(&partition.plan),
            None => try_once(&self.plan, || Ok(self.plans(1)?.remove(0))),
        }
    }

    /// The same, ready to give training sets.
    pub fn partition(&self) -> Result<&Partition, Error> {
        try_once(&self.partition, || self.partition_by(self.plan()?.clone()))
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
        let scales = &self.data.scales;
        if !self.suits_sums(&plan, 2) {
            return Ok(Partition { plan, moments: None });
        }
        let columns = scales.columns.iter().chain([&scales.responses[self.response]]);
        let moments = Moments::by_part(self.data.rows()?, columns, plan.parts, &plan.part_of);
        let all: Vec<u32> = (0..plan.parts as u32).collect();
        let partition = Partition { plan, moments: Some(moments.into_iter().map(Arc::new).collect()) };
        self.data.offer_moments(|| partition.sum(&all).expect("the parts have moments"));
        Ok(partition)
    }

    /// Each part's products, if training sets are best made by adding those.
    /// Without rows, `plan` must be the problem's own.
    pub fn part_products(&self, plan: &Plan) -> Result<Option<PartProducts>, Error> {
        let Ok(z) = self.data.z() else {
            let about = |part: &Arc<Moments>| part.products_about(&self.data.scales, self.response);
            return Ok(self
                .partition()?
                .moments
                .as_ref()
                .map(|parts| PartProducts::new(parts.iter().map(about).collect())));
        };
        if !self.suits_sums(plan, 1) {
            return Ok(None);
        }
        let parts = PartProducts::new(z.products_by_part(self.response, plan.parts, &plan.part_of));
        self.data.offer_products(|| parts.total.leading(z.width() + 1));
        Ok(Some(parts))
    }

    /// How many rows these parts of the problem's own plan hold.
    pub fn rows_in(&self, parts: &[u32]) -> Result<usize, Error> {
        Ok(match self.partition.get().and_then(|partition| partition.moments.as_ref()) {
            Some(moments) => parts.iter().map(|&part| moments[part as usize].rows).sum(),
            None => self.plan()?.rows(parts).len(),
        })
    }

    /// Whether every training set is tall, and there is room for this many `matrices` for each part.
    fn suits_sums(&self, plan: &Plan, matrices: usize) -> bool {
        let (scales, mut sizes) = (&self.data.scales, vec![0; plan.parts]);
        plan.part_of.iter().for_each(|&part| sizes[part as usize] += 1);
        let side = scales.width() + 2;
        let is_affordable =
            scales.rows / plan.parts >= matrices * side || plan.parts * matrices * side * side <= AFFORDABLE;
        let is_tall = |cut: &Cut| {
            plan.training_parts(cut).iter().map(|&part| sizes[part as usize]).sum::<usize>() >= side
        };
        is_affordable && plan.parts <= 128 && plan.cuts.iter().all(is_tall)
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
            let side = self.data.scales.width();
            let is_costly = need == Need::Splits && side >= COSTLY_WIDTH && self.data.scales.rows >= 4 * side;
            let merged = |parts: &[u32]| match parts {
                &[only] => Some(all[only as usize].clone()),
                _ => partition.sum(parts).map(Arc::new),
            };
            let own: Vec<_> =
                parts.chunks(1 + usize::from(is_costly && parts.len() > 8)).filter_map(merged).collect();
            let fewest =
                own.iter().map(|it| it.rows).sum::<usize>() - own.iter().map(|it| it.rows).max().unwrap_or(0);
            if need == Need::Moments || fewest >= self.data.scales.width() + 2 {
                let own = Partition::of_moments(own);
                let sum = own.sum(&Vec::from_iter(0..own.plan.parts as u32));
                let data = self.reduced(sum.ok_or(Error::TooFewRows { rows: 0, needed: 2 })?)?;
                let splits = if self.has_independent_rows() {
                    Splits::Independent
                } else {
                    Splits::Groups(Vec::new())
                };
                return Ok(Problem::new(Arc::new(data), 0, splits, self.folds).partitioned(own));
            }
        }
        self.on_rows(&plan.rows(&parts))
    }

    /// The problem of a copy of some rows.
    pub fn on_rows<'b>(&self, rows: &[usize]) -> Result<Problem<'b>, Error> {
        if rows.len() < 2 {
            return Err(Error::Splits("a training set has a single row; give more groups or periods"));
        }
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

    pub fn counter(&self, stage: Stage, total: usize) -> Result<Counter<'_>, Error> {
        Counter::start(self.watcher.as_deref().map(|watcher| watcher as &Watcher<'_>), stage, total)
    }

    /// Runs `task` on each of `items`, side by side unless each would copy many rows.
    pub fn map_training_sets<I: Sync, R: Send>(
        &self,
        items: &[I],
        copies_rows: bool,
        counter: &Counter<'_>,
        task: impl Fn(&I) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let run = |item| task(item).and_then(|result| counter.count(1).map(|()| result));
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
