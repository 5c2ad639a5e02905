//! Choosing the penalties by held-out error.

use rayon::prelude::*;

use super::curve::Curve;
use super::gram::Gram;
use super::homotopy::Penalties;
use super::track::{Fold, Line, NEGLIGIBLE, Track};
use crate::error::Stalled;

/// How l2 goes with l1 in a search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mix {
    /// An elastic net with this l1 ratio, which is above 0. At 1 it is the lasso.
    Ratio(f64),
    /// An elastic net that chooses both.
    Free,
}

/// What a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The penalties with the least error.
    pub best: Penalties,
    /// The largest penalties on the same path whose error is within one standard error of that.
    pub within_one_se: Penalties,
    /// The least mean squared error, pooled over the held-out rows.
    pub error: f64,
    /// Its standard error, from the spread of the folds. With one fold it is 0.
    pub std_error: f64,
}

/// Up to this many predictors, paths run to their end on one thread.
const SMALL: usize = 64;
/// The fall in l1 between looks at the error.
const ROUND: f64 = 0.7;

/// A search for penalties. It reuses its memory from one call to the next.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// What least squares knows of the noise, where it can be fitted: the residual variance, and the
    /// training rows. A search does not stop early while a larger model could still come nearer to that.
    pub noise: Option<(f64, usize)>,
    tracks: Vec<Track>,
    pooled: Curve,
    aside: Vec<Curve>,
}

impl Search {
    /// Finds the penalties with the least error over one or more folds.
    pub fn choose<G: Gram>(&mut self, folds: &[Fold<'_, G>], mix: Mix) -> Result<Choice, Stalled> {
        self.choose_watched(folds, mix, &|| Ok(()))
    }

    /// The same, calling `watch` before each level of l2 that a free search tries.
    pub(crate) fn choose_watched<G: Gram, E: From<Stalled>>(
        &mut self,
        folds: &[Fold<'_, G>],
        mix: Mix,
        watch: &dyn Fn() -> Result<(), E>,
    ) -> Result<Choice, E> {
        match mix {
            Mix::Ratio(1.0) => Ok(self.along(folds, Line::Level(0.0))?),
            Mix::Ratio(ratio) => Ok(self.along(folds, Line::Ray((1.0 - ratio) / ratio))?),
            Mix::Free => self.across_levels(folds, watch),
        }
    }

    /// The sum of the folds' squared errors against l1, along the path of the last choice.
    pub fn curve(&self) -> &Curve {
        &self.pooled
    }

    /// The mean squared error at `l1` on the path of the last choice, and its standard error.
    pub fn error_at<G>(&self, folds: &[Fold<'_, G>], l1: f64) -> (f64, f64) {
        let weight: f64 = folds.iter().map(|fold| fold.weight).sum();
        let error = self.pooled.at(l1) / weight;
        let deviation = |(track, fold): (&Track, &Fold<'_, G>)| {
            fold.weight / weight * (track.scorer.curve.at(l1) / fold.weight - error).powi(2)
        };
        let spread: f64 =
            self.tracks.iter().zip(folds).filter(|pair| pair.1.weight > 0.0).map(deviation).sum();
        (error, (spread / (folds.len() - 1).max(1) as f64).sqrt())
    }

    /// Exchanges the curves with those that were put aside.
    fn swap_curves(&mut self) {
        self.aside.resize_with(self.tracks.len() + 1, Curve::default);
        let curves = self.tracks.iter_mut().map(|track| &mut track.scorer.curve).chain([&mut self.pooled]);
        curves.zip(&mut self.aside).for_each(|(curve, aside)| std::mem::swap(curve, aside));
    }

    /// Tries l2 by powers of ten, and then closer around the best. Unlike a ratio, l2 has no units, so
    /// the choice does not depend on those of the response.
    fn across_levels<G: Gram, E: From<Stalled>>(
        &mut self,
        folds: &[Fold<'_, G>],
        watch: &dyn Fn() -> Result<(), E>,
    ) -> Result<Choice, E> {
        let lasso = self.along(folds, Line::Level(0.0))?;
        let mut best = lasso;
        self.swap_curves();
        let mut attempt = |l2: f64, best: &mut Choice| {
            watch()?;
            let choice = self.along(folds, Line::Level(l2))?;
            if choice.error < best.error * (1.0 - 1e-9) {
                *best = choice;
                self.swap_curves();
            }
            Ok::<_, E>(choice.error)
        };
        let (mut l2, mut like_the_lasso) = (1.0, 0);
        while like_the_lasso < 2 && l2 >= NEGLIGIBLE.l2 {
            let close = (attempt(l2, &mut best)? - lasso.error).abs() <= 1e-3 * lasso.error;
            like_the_lasso = if close { like_the_lasso + 1 } else { 0 };
            l2 /= 10.0;
        }
        for l2 in [1e1, 1e2, 1e3, 1e4] {
            if best.best.l2 * 10.0 == l2 {
                attempt(l2, &mut best)?;
            }
        }
        let centre = best.best.l2;
        if centre > 0.0 {
            attempt(centre * 10f64.sqrt(), &mut best)?;
            attempt(centre / 10f64.sqrt(), &mut best)?;
        }
        self.swap_curves();
        Ok(best)
    }

    fn along<G: Gram>(&mut self, folds: &[Fold<'_, G>], line: Line) -> Result<Choice, Stalled> {
        self.tracks.resize_with(folds.len(), Track::default);
        for (track, fold) in self.tracks.iter_mut().zip(folds) {
            track.start(&fold.training, line);
        }
        let weight: f64 = folds.iter().map(|fold| fold.weight).sum();
        let small = folds.iter().all(|fold| fold.training.response().len() <= SMALL);
        let largest = self.tracks.iter().map(|track| track.path.solver.largest_l1()).fold(0.0, f64::max);
        let mut l1 = if small { 0.0 } else { largest };
        let (best, error) = loop {
            l1 = if l1 > NEGLIGIBLE.l1 * largest { ROUND * l1 } else { 0.0 };
            let extend = |(track, fold): (&mut Track, &Fold<'_, G>)| {
                track.extend_to(&fold.training, line, l1)?;
                track.scorer.catch_up(&track.path.knots, fold.held_out);
                Ok(())
            };
            match small {
                true => self.tracks.iter_mut().zip(folds).try_for_each(extend)?,
                false => self.tracks.par_iter_mut().zip(folds).try_for_each(extend)?,
            }
            let ended = self.tracks.iter().all(|track| track.ended);
            let reached = self.tracks.iter().map(|track| track.path.knots.last_penalty());
            let lowest = if ended { reached.fold(f64::INFINITY, f64::min) } else { l1 };
            self.pooled.pool(self.tracks.iter().map(|track| &track.scorer.curve), lowest);
            let (best, error) = self.pooled.minimum();
            if ended || self.has_long_risen(best, l1, weight) {
                break (best, error / weight);
            }
        };
        let (_, std_error) = self.error_at(folds, best);
        let sparser = self.pooled.first_within((error + std_error) * weight).unwrap_or(best).max(best);
        Ok(Choice { best: line.at(best), within_one_se: line.at(sparser), error, std_error })
    }

    /// Whether the models at `l1` are so much larger and worse than at `best` that the rest can be skipped.
    fn has_long_risen(&self, best: f64, l1: f64, weight: f64) -> bool {
        let kept = |l1| {
            self.tracks.iter().map(|track| track.path.knots.kept_at(l1)).sum::<usize>() / self.tracks.len()
        };
        let (least, now) = (self.pooled.at(best) / weight, self.pooled.at(l1) / weight);
        // Each slope adds about variance/rows to the error, however well the larger model fits.
        let out_of_reach =
            |(variance, rows): (f64, usize)| least <= variance * (1.0 + kept(l1) as f64 / rows as f64);
        kept(l1) >= kept(best) + SMALL / 2
            && l1 < best / 2.0
            && now > least
            && self.noise.is_none_or(out_of_reach)
    }
}
