//! A robust fit of each replication, as a spectrum that any filter can shrink (Silvapulle 1991).

use collinear_core::faer::Mat;
use collinear_core::robust::{Loss, Problem, Robust};
use collinear_core::spectral::{Pack, Real, Spectrum};

use crate::batch::{Scratch, UNDEFINED, each_lane, set_lane};
use crate::draw::Sampler;
use crate::effort::{Done, Phase};

pub(crate) struct RobustBase {
    pub loss: Loss,
    /// It has the robust α, and the robust variance as s².
    pub spectrum: Spectrum<Pack>,
    /// The fit at the predictors' means, less ȳ.
    pub shift: Pack,
    /// What gives `spectrum` under least squares, less its mean. Rules that hold out rows judge this.
    pub pseudo_response: Vec<Pack>,
    solvers: Scratch<Robust>,
    rows: Vec<Pack>,
}

impl RobustBase {
    pub fn new(loss: Loss, shape: &Spectrum<Pack>) -> Self {
        let (spectrum, solvers) = (shape.clone(), Scratch::default());
        Self { loss, spectrum, shift: Pack::ZERO, pseudo_response: Vec::new(), solvers, rows: Vec::new() }
    }

    /// The estimates are equivariant, so a fit to U gives the projections c directly.
    pub fn fit(&mut self, sampler: &dyn Sampler, done: Done<'_>) {
        let least_squares = sampler.spectrum();
        let (n, rank) = (least_squares.rows(), least_squares.rank());
        let (mut projections, mut variance) = (vec![UNDEFINED; rank], UNDEFINED);
        (self.shift, self.pseudo_response) = (UNDEFINED, vec![UNDEFINED; n]);
        sampler.rotate_rows(&mut self.rows, done);
        let estimates = each_lane(|lane| {
            let (mut u, mut y) = (Mat::zeros(n, rank), vec![0.0; n]);
            for (i, row) in self.rows.chunks_exact(rank + 1).enumerate() {
                (0..rank).for_each(|k| u[(i, k)] = row[k].0[lane]);
                y[i] = row[rank].0[lane];
            }
            let mut problem = Problem::new(u.as_ref(), &y);
            problem.intercept = least_squares.total_df() < n;
            let fit = |solver: &mut Robust| solver.fit(self.loss, &problem).ok().cloned();
            let estimate = u.is_all_finite().then(|| self.solvers.with(fit)).flatten();
            done(Phase::Robust, 1.0);
            estimate
        });
        for (lane, estimate) in estimates.iter().enumerate() {
            let Some(estimate) = estimate else { continue };
            (self.shift.0[lane], variance.0[lane]) = (estimate.intercept, estimate.variance);
            set_lane(&mut projections, lane, &estimate.slopes);
            for (value, &pseudo) in self.pseudo_response.iter_mut().zip(&estimate.pseudo_response) {
                value.0[lane] = pseudo - estimate.intercept;
            }
        }
        self.spectrum.set(
            least_squares.singular_values(),
            &projections,
            variance * least_squares.ols_df() as f64,
        );
    }
}
