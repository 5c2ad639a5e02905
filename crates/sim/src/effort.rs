//! Roughly how long each phase of a replication takes, so that progress keeps pace with the clock.
//!
//! The unit is about a nanosecond. Only the ratios matter, and they change no result.

use collinear_core::Folds;
use collinear_core::spectral::Holdout;

use crate::study::{Judge, Selection};
use crate::{Cell, Contestant, Errors, Predictors, Study};

/// A phase of a replication that can take long enough to be reported.
#[derive(Clone, Copy)]
pub(crate) enum Phase {
    Decomposition,
    /// Drawing the rows behind a scatter matrix.
    Rows,
    /// Turning rows into their scores on the components.
    Scores,
    /// One fold of a filter's cross-validation.
    Fold,
    /// One robust fit.
    Robust,
    /// Every estimator that selects predictors.
    Selection,
}

/// Hears that a phase is done in so many replications.
pub(crate) type Done<'a> = &'a (dyn Fn(Phase, f64) + Sync);

/// The work of one replication of a cell.
pub(crate) struct Effort {
    phases: [f64; 6],
    pub total: f64,
}

impl Effort {
    pub fn new(study: &Study, cell: &Cell) -> Self {
        let (n, p, rank) = (cell.n as f64, cell.p as f64, cell.n.min(cell.p) as f64);
        let errors = if cell.errors == Errors::Normal && cell.contamination().is_none() { 0.0 } else { n };
        let (decomposition, rows, scores, fold) = match cell.predictors {
            Predictors::Random => {
                let decomposition = 100.0 + p * rank * (12.0 + 0.035 * rank);
                let drawing = if cell.draws_rows() { n * p * (3.0 + 0.3 * rank) } else { 5.0 * errors };
                let (rows, scores) = (n * p * (10.0 + 0.03 * rank), n * p * (10.0 + 0.035 * rank));
                (decomposition + drawing, rows, scores, decomposition + 0.1 * scores)
            }
            _ => (30.0 + 0.3 * p * rank + errors * (5.0 + 0.2 * rank), 0.5 * n * p, 0.0, 0.2 * n * rank),
        };
        let robust = n * rank * (60.0 + 0.3 * rank);
        let selection = |method: Selection| {
            let fits = if method.judge() == Judge::Folds { 1.0 + Folds::default().count as f64 } else { 1.0 };
            fits * match method {
                Selection::ElasticNet { .. } => n * p * (10.0 + 0.3 * rank),
                Selection::BestSubset(_) => 20.0 * p.exp2(),
            }
        };
        let selection: f64 = study.estimators.iter().filter_map(Contestant::selection).map(selection).sum();

        let any = |test: &dyn Fn(&Contestant) -> bool| f64::from(study.estimators.iter().any(test));
        let (splits, each_row) =
            (any(&|it| it.holds_out(Holdout::Splits)), any(&|it| it.holds_out(Holdout::EachRow)));
        let total = decomposition
            + splits * (rows + fold * Folds::default().count as f64)
            + each_row * (rows + fold * n)
            + any(&Contestant::scores_rows) * (rows + scores + 15.0 * n * rank)
            + any(&Contestant::is_robust) * (rows + scores + robust)
            + any(&|it| it.selection().is_some()) * (rows + selection);
        Self { phases: [decomposition, rows, scores, fold, robust, selection], total }
    }

    pub fn of(&self, phase: Phase) -> f64 {
        self.phases[phase as usize]
    }
}
