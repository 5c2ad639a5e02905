//! The lasso and the elastic net, by the core crate's exact path.

use collinear_core::lasso::{Columns, Fold, HeldOut, Mix, Penalties, Search, Solver, Stalled};

use super::split::Split;
use crate::study::NetPenalty;

#[derive(Default)]
pub(super) struct Net {
    search: Search,
    solver: Solver,
}

fn gram(split: &Split) -> Columns<'_> {
    Columns { values: &split.z, response: &split.products }
}

impl Net {
    /// Writes the slopes of `whole`, and returns the penalty, which `judges` choose unless it is fixed.
    pub fn fit(
        &mut self,
        penalty: NetPenalty,
        l1_ratio: Option<f64>,
        whole: &Split,
        judges: &[Split],
        slopes: &mut [f64],
    ) -> Result<f64, Stalled> {
        let penalties = if let NetPenalty::Fixed(penalty) = penalty {
            Penalties::mixed(penalty, l1_ratio.unwrap_or(1.0))
        } else {
            let folds = judges.iter().map(|split| Fold {
                training: gram(split),
                held_out: HeldOut::Rows { x: &split.held_x, y: &split.held_y },
                weight: split.held_y.len() as f64,
            });
            let choice =
                self.search.choose(&folds.collect::<Vec<_>>(), l1_ratio.map_or(Mix::Free, Mix::Ratio))?;
            if penalty == NetPenalty::Cv1se { choice.within_one_se } else { choice.best }
        };
        self.solver.start(&gram(whole));
        self.solver.solve(&gram(whole), penalties)?;
        self.solver.slopes(slopes);
        Ok(penalties.total())
    }
}
