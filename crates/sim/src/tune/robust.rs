//! A robust fit of each replication, as a spectrum that any filter can shrink (Silvapulle 1991).

use collinear_core::faer::Mat;
use collinear_core::robust::{Loss, Problem, Robust};
use collinear_core::spectral::{Pack, Real, Spectrum};

use crate::draw::Sampler;

pub(crate) struct RobustBase {
    pub loss: Loss,
    /// It has the robust α, and the robust variance as s².
    pub spectrum: Spectrum<Pack>,
    /// The fit at the predictors' means, less ȳ.
    pub shift: Pack,
    /// What gives `spectrum` under least squares, less its mean. Rules that hold out rows judge this.
    pub pseudo_response: Vec<Pack>,
    solver: Robust,
    rows: Vec<Pack>,
}

impl RobustBase {
    pub fn new(loss: Loss, shape: &Spectrum<Pack>) -> Self {
        let (spectrum, solver) = (shape.clone(), Robust::default());
        Self { loss, spectrum, shift: Pack::ZERO, pseudo_response: Vec::new(), solver, rows: Vec::new() }
    }

    /// The estimates are equivariant, so a fit to U gives the projections c directly.
    pub fn fit(&mut self, sampler: &dyn Sampler) {
        let (least_squares, undefined) = (sampler.spectrum(), Pack::splat(f64::NAN));
        let (n, rank) = (least_squares.rows(), least_squares.rank());
        let (mut projections, mut variance) = (vec![undefined; rank], undefined);
        let (mut u, mut y) = (Mat::zeros(n, rank), vec![0.0; n]);
        (self.shift, self.pseudo_response) = (undefined, vec![undefined; n]);
        sampler.rotate_rows(&mut self.rows);
        for lane in 0..Pack::LANES {
            for (i, row) in self.rows.chunks_exact(rank + 1).enumerate() {
                (0..rank).for_each(|k| u[(i, k)] = row[k].0[lane]);
                y[i] = row[rank].0[lane];
            }
            let mut problem = Problem::new(u.as_ref(), &y);
            problem.intercept = least_squares.total_df() < n;
            if !u.is_all_finite() {
                continue;
            }
            let Ok(estimate) = self.solver.fit(self.loss, &problem) else { continue };
            (self.shift.0[lane], variance.0[lane]) = (estimate.intercept, estimate.variance);
            projections.iter_mut().zip(&estimate.slopes).for_each(|(c, &slope)| c.0[lane] = slope);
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
