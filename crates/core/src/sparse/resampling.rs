//! Refitting on halves of the rows (Meinshausen and Bühlmann 2010).

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::parts::Parts;
use super::selection::Selection;
use super::whole::Whole;
use crate::error::Error;
use crate::lasso::{self, Gram, Penalties};
use crate::problem::Problem;
use crate::progress::Stage;
use crate::splits::{Folds, Plan, Splits};

/// The rows are dealt into this many parts, of which a resample has half.
const PARTS: usize = 20;
const RESAMPLES: usize = 100;
/// From this many predictors the folds serve as the parts, which saves memory.
const MANY: usize = 300;

/// Which predictors these penalties choose on halves of the rows. Groups and runs of time stay whole.
pub(crate) fn selection(
    problem: &Problem<'_>,
    penalties: Penalties,
    slopes: &[f64],
) -> Result<Selection, Error> {
    let (scales, folds) = (&problem.data.scales, Folds { count: PARTS, ..problem.folds });
    if scales.rows < 6 {
        return Err(Error::TooFewRows { rows: scales.rows, needed: 6 });
    }
    let plan = match (problem.data.z(), problem.splits()) {
        (Err(_), _) => problem.plan()?.clone(),
        (_, Splits::Time { periods, .. }) => Plan::time_blocks(periods, PARTS / 2),
        (_, Splits::Independent) if scales.width() >= MANY && problem.folds.count >= PARTS / 2 => {
            problem.plan()?.clone()
        }
        (Ok(z), splits) => {
            let splits = if let Splits::Groups(_) = splits { splits } else { &Splits::Independent };
            Plan::deal(z, problem.response, (splits, folds), 1, 0)?.remove(0)
        }
    };
    let (mut order, mut rng) =
        ((0..plan.parts as u32).collect::<Vec<_>>(), ChaCha8Rng::seed_from_u64(folds.seed));
    if order.len() < 4 {
        return Err(Error::Splits("resampling needs at least four groups, periods or folds"));
    }
    let mut halves = Vec::new();
    while halves.len() < RESAMPLES {
        order.shuffle(&mut rng);
        let (first, second) = order.split_at(order.len() / 2);
        halves.extend([first.to_vec(), second.to_vec()]);
    }

    let whole = Whole::of(problem)?;
    let (parts, penalties) = (
        Parts::of(problem, &plan, &whole, problem.part_products(&plan)?)?,
        whole.units.for_solver(penalties),
    );
    let chosen = problem.map_training_sets(
        &halves,
        false,
        &problem.counter(Stage::Resampling, halves.len())?,
        |half| {
            let slopes = lasso::solve(&&parts.split(half, &[]).0, penalties)?;
            Ok((0..slopes.len()).filter(|&j| slopes[j] != 0.0).map(|j| scales.columns[j].index).collect())
        },
    )?;

    let all: Vec<usize> = (0..scales.width()).collect();
    let length = |j: usize| scales.columns[j].length * scales.columns[j].scale * whole.units.z;
    let correlations = |predictor: usize| {
        let (j, mut products) =
            (scales.columns.partition_point(|column| column.index < predictor), vec![0.0; all.len()]);
        whole.column(j, &all, &mut products);
        scales.spread(0.0, |i, _| (products[i] / length(i) / length(j)).clamp(-1.0, 1.0))
    };
    let kept: Vec<usize> = (0..slopes.len()).filter(|&j| slopes[j] != 0.0).collect();
    Ok(Selection::new(slopes.len(), &kept, &chosen, correlations))
}
