//! The solution as a function of l1.

use super::gram::Gram;
use super::homotopy::{Penalties, Solver};
use super::knots::{Knots, locate};
use super::screen::Screen;
use crate::error::Stalled;

/// The exact solutions for every l1 at one l2. The slopes are linear in l1 between knots, and the
/// knots are found only as far down as they are asked for. A path reuses its memory when restarted.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub(super) solver: Solver,
    pub(super) knots: Knots,
    screen: Screen,
}

impl Path {
    /// Begins a new path. The lasso's has `l2` = 0.
    pub fn start(&mut self, gram: &impl Gram, l2: f64) {
        self.solver.start(gram);
        self.solver.head_for(gram, Penalties { l1: 0.0, l2 });
        self.knots.clear(gram.response().len());
        self.knots.push(self.solver.l1(), self.solver.active());
        if gram.wide().is_some() {
            self.screen.start(gram.response(), l2);
        }
    }

    /// Follows the path down to `l1`. `gram` is the one given to [`start`](Self::start).
    pub fn extend_to(&mut self, gram: &impl Gram, l1: f64) -> Result<(), Stalled> {
        self.extend_while_sparse(gram, l1, usize::MAX)
    }

    /// As `extend_to`, but on wide data it gives up once the fit has more than `most` predictors.
    pub(super) fn extend_while_sparse(
        &mut self,
        gram: &impl Gram,
        l1: f64,
        most: usize,
    ) -> Result<(), Stalled> {
        while self.knots.last_penalty() > l1.max(0.0) {
            match gram.wide() {
                Some(_) if self.knots.last().count() > most => break,
                Some(z) => self.screen.advance(z, gram.response(), l1, &mut self.knots)?,
                None => {
                    self.solver.step(gram)?;
                    self.knots.push(self.solver.l1().min(self.knots.last_penalty()), self.solver.active());
                }
            }
        }
        Ok(())
    }

    /// The values of l1, so far, at which a predictor enters or leaves. They never rise.
    pub fn knots(&self) -> &[f64] {
        &self.knots.penalties
    }

    /// Writes every predictor's slope at `l1`.
    ///
    /// # Panics
    /// If the path has not been extended that far.
    pub fn slopes_at(&self, l1: f64, slopes: &mut [f64]) {
        assert!(l1 >= self.knots.last_penalty(), "the path has not been extended to {l1}");
        let (above, below, gone) = locate(self.knots(), l1);
        // Near the lower knot, 1 − gone would keep few digits.
        let (high, low) = (self.knots()[above], self.knots()[below]);
        let left = if above == below { 1.0 } else { (l1 - low) / (high - low) };
        slopes.fill(0.0);
        for (knot, share) in [(above, left), (below, gone)] {
            for (&j, slope) in self.knots.entrants.iter().zip(self.knots.slopes(knot)) {
                slopes[j] += share * slope;
            }
        }
    }
}
