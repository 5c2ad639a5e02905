//! Whether sums that were read from storage can have come from a run.

use super::{Moments, Scale, Tally};
use crate::study::{Layout, Series};
use crate::{Cell, Quantity};

impl Tally {
    /// `done` is the number of replications that it should hold.
    pub fn makes_sense(&self, layout: &Layout<'_>, cell: &Cell, done: u64) -> bool {
        let shape = |tally: &Self| {
            let errors: Vec<usize> = tally.errors.iter().map(|sums| sums.len()).collect();
            (tally.exact.len(), tally.moments.len(), tally.histograms.len(), errors)
        };
        if shape(self) != shape(&Self::new(layout, cell, 0, vec![None; layout.estimators()])) {
            return false;
        }
        let values = |a, quantity| layout.position(Series::Value(a, quantity)).map(|i| &self.moments[i]);
        let mut series = layout.series.iter().zip(&self.moments);
        let mut histograms = layout.medians(cell).into_iter().zip(&self.histograms);
        self.rank <= cell.p.min(cell.df())
            && self.exact.iter().flatten().all(|risk| risk.makes_sense())
            && series.all(|(&series, moments)| {
                let (least, greatest) = bounds(series, cell);
                let agrees = match series {
                    Series::Difference(a, b, q) => {
                        values(a, q).zip(values(b, q)).is_none_or(|(a, b)| is_difference(moments, a, b))
                    }
                    _ => true,
                };
                moments.count() <= done && moments.can_lie_within(least, greatest) && agrees
            })
            && histograms.all(|((a, quantity), histogram)| {
                let (least, _) = bounds(Series::Value(a, quantity), cell);
                histogram.makes_sense(done, Scale::of(quantity, cell.sigma), least)
            })
            && self
                .errors
                .iter()
                .enumerate()
                .all(|(a, sums)| values(a, Quantity::CoefMse).is_some_and(|losses| sums.agrees_with(losses)))
    }
}

fn bounds(series: Series, cell: &Cell) -> (f64, f64) {
    use Quantity::*;
    match series {
        Series::Value(_, quantity) | Series::Beside(.., quantity) => match quantity {
            R2 => (f64::MIN, 1.0),
            D => (f64::MIN, f64::MAX),
            PredictionMse => (cell.sigma.powi(2), f64::MAX),
            SignErrors | Coverage => (0.0, 1.0),
            Components | TruePositives | FalsePositives | Size => (0.0, cell.p as f64),
            R2Explained | ResidualSe | CoefMse | K | ModelError | AbsoluteError | Penalty => (0.0, f64::MAX),
        },
        Series::Difference(..) => (f64::MIN, f64::MAX),
        Series::Below(..) | Series::FellBack(_) | Series::KIsZero(_) | Series::KIsInfinite(_) => (0.0, 1.0),
    }
}

/// Over the same replications, the mean of a difference is the difference of the means.
fn is_difference(difference: &Moments, a: &Moments, b: &Moments) -> bool {
    let are_alike = difference.count() == a.count() && a.count() == b.count() && a.count() > 0;
    let gap = (difference.sum() - (a.sum() - b.sum())).abs() / a.count() as f64;
    !are_alike || gap <= 1e-9 * (a.root_mean_square() + b.root_mean_square()) + 1e-150
}
