//! Following one training set along a line through the penalties, by the quickest exact means.

use super::dual::Dual;
use super::gram::Gram;
use super::held_out::{HeldOut, Scorer};
use super::homotopy::Penalties;
use super::path::Path;
use crate::error::Stalled;

/// The fall in l1 between solutions that are not joined by a straight line.
const STEP: f64 = 0.8;
/// Below these, as shares of the largest l1 and of G's diagonal, a penalty is as good as none.
pub(super) const NEGLIGIBLE: Penalties = Penalties { l1: 1e-7, l2: 1e-9 };

/// One split of the rows.
#[derive(Clone, Copy, Debug)]
pub struct Fold<'a, G> {
    /// X'X/n and X'y/n of the training rows.
    pub training: G,
    /// The other rows.
    pub held_out: HeldOut<'a>,
    /// The number of those, or the sum of their weights.
    pub weight: f64,
}

impl<G: Gram> Fold<'_, G> {
    /// The sum of squared errors at one pair of penalties.
    pub fn error_at(&self, penalties: Penalties) -> Result<f64, Stalled> {
        let (slopes, Track { mut path, mut scorer, .. }) =
            (solve(&self.training, penalties)?, Track::default());
        path.knots.clear(slopes.len());
        path.knots.push(penalties.l1, slopes.into_iter().enumerate().filter(|pair| pair.1 != 0.0));
        scorer.catch_up(&path.knots, self.held_out);
        Ok(scorer.curve.at(penalties.l1))
    }
}

/// A line through the penalties, along which l1 falls.
#[derive(Clone, Copy)]
pub(super) enum Line {
    /// l2 is constant, so the slopes are linear between knots.
    Level(f64),
    /// l2 is this multiple of l1. The slopes curve, so the error is interpolated between exact solutions.
    Ray(f64),
}

impl Line {
    pub fn at(self, l1: f64) -> Penalties {
        match self {
            Self::Level(l2) => Penalties { l1, l2 },
            Self::Ray(multiple) => Penalties { l1, l2: multiple * l1 },
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Track {
    pub path: Path,
    pub scorer: Scorer,
    pub ended: bool,
    dual: Dual,
}

impl Track {
    pub fn start(&mut self, gram: &impl Gram, line: Line) {
        self.path.start(gram, line.at(0.0).l2);
        self.scorer.clear();
        self.dual.clear();
        self.ended = false;
    }

    pub fn extend_to(&mut self, gram: &impl Gram, line: Line, l1: f64) -> Result<(), Stalled> {
        if let Line::Level(l2) = line
            && self.dual.is_clear()
        {
            self.path.extend_while_sparse(gram, l1, Dual::worthwhile_from(gram, l2))?;
        }
        self.ended |= self.path.knots.last_penalty() == 0.0;
        while !self.ended && self.path.knots.last_penalty() > l1 {
            self.leap(gram, line.at(STEP * self.path.knots.last_penalty()))?;
        }
        Ok(())
    }

    /// Solves at `next` without visiting the knots on the way.
    fn leap(&mut self, gram: &impl Gram, next: Penalties) -> Result<(), Stalled> {
        let Path { solver, knots, .. } = &mut self.path;
        if let Some(z) = gram.wide() {
            let next = Penalties { l2: next.l2.max(NEGLIGIBLE.l2), ..next };
            self.dual.solve(z, gram.response(), next, knots.last())?;
            knots.push(next.l1, self.dual.active());
        } else {
            solver.solve(gram, next)?;
            knots.push(next.l1, solver.active());
        }
        let [now, before] = [1, 2].map(|back| knots.slopes(knots.penalties.len() - back));
        let moved: f64 = now.iter().zip(before).map(|(now, before)| (now - before).abs()).sum();
        let settled = moved < 1e-3 * now.iter().map(|b| b.abs()).sum::<f64>();
        // While a predictor is out it may yet enter, and a ridge part may hide a weak direction.
        let all_in = 100 * before.len() >= 99 * gram.response().len() && gram.wide().is_some();
        let negligible = next.l1 < NEGLIGIBLE.l1 * solver.largest_l1();
        self.ended = settled && (all_in || negligible) || negligible && next.l2 < NEGLIGIBLE.l2;
        Ok(())
    }
}

/// The path down to a `share` of the largest l1, which leaps where that is quicker.
pub(crate) fn trace(gram: &impl Gram, l2: f64, share: f64) -> Result<Path, Stalled> {
    let mut track = Track::default();
    track.start(gram, Line::Level(l2));
    track.extend_to(gram, Line::Level(l2), share * track.path.knots()[0])?;
    Ok(track.path)
}

/// The exact slopes at one pair of penalties, for data of any shape.
pub fn solve(gram: &impl Gram, penalties: Penalties) -> Result<Vec<f64>, Stalled> {
    let (Track { mut path, mut dual, .. }, mut slopes) = (Track::default(), vec![0.0; gram.response().len()]);
    path.start(gram, penalties.l2);
    path.extend_while_sparse(gram, penalties.l1, Dual::worthwhile_from(gram, penalties.l2))?;
    let mut l1 = path.knots.last_penalty();
    match gram.wide() {
        Some(z) if l1 > penalties.l1 => {
            while l1 > penalties.l1 {
                l1 = if l1 > NEGLIGIBLE.l1 * path.knots()[0] {
                    (l1 / 2.0).max(penalties.l1)
                } else {
                    penalties.l1
                };
                dual.solve(z, gram.response(), Penalties { l1, ..penalties }, path.knots.last())?;
            }
            dual.refine(z, gram.response(), penalties);
            dual.active().for_each(|(j, slope)| slopes[j] = slope);
        }
        _ => path.slopes_at(penalties.l1, &mut slopes),
    }
    Ok(slopes)
}
