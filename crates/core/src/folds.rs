//! Dealing rows into folds, and reducing each fold for cross-validation.

use faer::Mat;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::reduce::linalg::squares;
use crate::reduce::{CrossProducts, Decomposition, Factor, Standardized};
use crate::spectral::HeldOut;
use crate::{Error, Regression};

/// Seeded cross-validation folds. The default is 10 folds from seed 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Folds {
    /// How many folds; with fewer rows than this, each row is its own.
    pub count: usize,
    /// The seed of the shuffle.
    pub seed: u64,
}

impl Default for Folds {
    fn default() -> Self {
        Self { count: 10, seed: 1 }
    }
}

/// Matrix entries up to which folds are worked on side by side, each with its own copy of the rows.
const SIDE_BY_SIDE: usize = 1 << 20;

/// The fold of each row.
pub(crate) struct Deal {
    pub count: usize,
    fold_of: Vec<u32>,
}

/// Some rows of a regression, copied out.
pub(crate) struct Subset {
    pub rows: Vec<usize>,
    pub x: Mat<f64>,
    pub y: Vec<f64>,
}

impl Regression<'_> {
    /// Deals the rows `repeats` times. The shuffle starts from an order that depends on the rows'
    /// contents, so a row's fold does not depend on where it stands.
    pub(crate) fn deal(&self, repeats: usize) -> Result<Vec<Deal>, Error> {
        let (z, Folds { count, seed }) = (self.standardized()?, self.settings.folds);
        if count < 2 {
            return Err(Error::Parameter { name: "folds", value: count as f64, allowed: "2 or more" });
        }
        let (count, mut order) = (count.min(z.rows()), content_order(z));
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let deal = |_| {
            order.shuffle(&mut rng);
            let mut fold_of = vec![0; order.len()];
            for (&row, fold) in order.iter().zip((0..count as u32).cycle()) {
                fold_of[row] = fold;
            }
            Deal { count, fold_of }
        };
        Ok((0..repeats).map(deal).collect())
    }

    /// The rows outside a fold, and those in it.
    pub(crate) fn split(&self, deal: &Deal, fold: usize) -> [Subset; 2] {
        [false, true].map(|inside| {
            let rows: Vec<usize> =
                (0..self.y.len()).filter(|&row| (deal.fold_of[row] as usize == fold) == inside).collect();
            let x = Mat::from_fn(rows.len(), self.x.ncols(), |i, j| self.x[(rows[i], j)]);
            Subset { x, y: rows.iter().map(|&row| self.y[row]).collect(), rows }
        })
    }

    /// A regression on some of the rows, with these settings.
    pub(crate) fn on<'s>(&self, subset: &'s Subset) -> Regression<'s> {
        Regression::with(subset.x.as_ref(), &subset.y, self.settings)
    }

    /// Runs `task(0..count)`, side by side if each task's copy of the rows is small.
    pub(crate) fn map_folds<R: Send>(&self, count: usize, task: impl Fn(usize) -> R + Sync + Send) -> Vec<R> {
        match self.x.nrows() * self.x.ncols() {
            2_000..SIDE_BY_SIDE => (0..count).into_par_iter().map(task).collect(),
            _ => (0..count).map(task).collect(),
        }
    }

    /// Calls `visit` for each cross-validation fold with a regression on the other rows, then the
    /// numbers of those rows, then the numbers of the fold's.
    pub fn map_training_sets<R: Send>(
        &self,
        visit: impl Fn(&Regression<'_>, &[usize], &[usize]) -> Result<R, Error> + Sync + Send,
    ) -> Result<Vec<R>, Error> {
        let deal = self.deal(1)?.remove(0);
        let results = self.map_folds(deal.count, |fold| {
            let [training, held_out] = self.split(&deal, fold);
            visit(&self.on(&training), &training.rows, &held_out.rows)
        });
        results.into_iter().collect()
    }

    pub(crate) fn hold_out_folds(&self) -> Result<Vec<HeldOut<f64>>, Error> {
        let z = self.standardized()?;
        if z.rows() < 3 {
            return Err(Error::TooFewRows { rows: z.rows(), needed: 3 });
        } else if z.rows() / self.settings.folds.count.max(1) >= 2 * (z.width() + 2) {
            return hold_out_by_sums(z, &self.deal(1)?[0]);
        }
        self.map_training_sets(|training, _, rows| {
            let (z, decomposition) = (training.standardized()?, training.decomposition()?);
            let standardized = z.standardize(self.x, rows);
            let response = rows.iter().map(|&row| z.response.centre(self.y[row])).collect();
            Ok(held_out(z, decomposition, &standardized, response, rows.len()))
        })
    }
}

/// With many rows, one pass gives every fold's cross-products, and the rows are not needed again.
fn hold_out_by_sums(z: &Standardized<'_>, deal: &Deal) -> Result<Vec<HeldOut<f64>>, Error> {
    let sums = CrossProducts::by_group(z, deal.count, |row| deal.fold_of[row] as usize);
    let reduce = |fold: usize| {
        let factor = Factor::new(z, &CrossProducts::without(&sums, fold));
        let rows = (z.rows() - fold).div_ceil(deal.count);
        let decomposition = Decomposition::of_factor(&factor, z.rows() - rows, z.intercept)?;
        let (standardized, response) = factor.stand_ins(z, &sums[fold]);
        Ok(held_out(z, &decomposition, &standardized, response, rows))
    };
    (0..deal.count).into_par_iter().map(reduce).collect()
}

fn held_out(
    z: &Standardized<'_>,
    training: &Decomposition,
    standardized: &Mat<f64>,
    response: Vec<f64>,
    rows: usize,
) -> HeldOut<f64> {
    let scores = training.scores(z, standardized.as_ref());
    let scores = (0..scores.ncols()).flat_map(|j| scores.col_as_slice(j)).copied().collect();
    HeldOut { training: training.spectrum.clone(), scores, response, rows }
}

/// Rows by response. Ties go by a summary of the row that ignores the columns' order and units.
fn content_order(z: &Standardized<'_>) -> Vec<usize> {
    let mut keyed: Vec<(f64, usize)> = z.y.iter().map(|y| y + 0.0).zip(0..).collect();
    keyed.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    if keyed.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        let scale = std::f64::consts::PI / z.response.length.max(f64::MIN_POSITIVE.sqrt());
        let along = z.times(&z.transpose_times(&z.centred_response(0..z.rows())));
        let lengths = z
            .fold_blocks(|_, block, lengths| {
                lengths.extend(squares(&block.to_owned()).row_iter().map(|row| row.sum()));
            })
            .concat();
        let summary = |row: usize| lengths[row] + scale * along[row];
        for tied in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            tied.sort_unstable_by(|a, b| summary(a.1).total_cmp(&summary(b.1)).then(a.1.cmp(&b.1)));
        }
    }
    keyed.into_iter().map(|(_, row)| row).collect()
}
