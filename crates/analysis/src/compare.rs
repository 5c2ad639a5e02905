//! The verb `compare`.

use std::sync::Arc;

use collinear_core::{Comparison, Error as FitError, Method};
use collinear_report::analysis::{ComparisonSummary, View, Viewed};

use crate::error::Error;
use crate::prepared::{Prepared, Watcher};

/// Bad rows decide a comparison if they change the error of either recommended method by this factor.
const DECISIVE_RATIO: f64 = 1.5;

/// A comparison of methods.
pub struct Compared {
    data: Arc<Prepared>,
    all_rows: Comparison,
    without_outliers: Option<Comparison>,
}

impl Compared {
    pub(crate) fn new(data: Arc<Prepared>, repeats: Option<usize>, watcher: Watcher) -> Result<Self, Error> {
        data.require_response()?;
        let rounds = 1 + usize::from(data.without_outliers().is_some());
        let compare = |data: &Prepared, round: usize| {
            let watcher = watcher.clone();
            let watched = data.regression().response(0).watch(move |mut progress| {
                (progress.done, progress.total) =
                    (progress.done + round * progress.total, rounds * progress.total);
                watcher(progress)
            });
            watched.comparison(repeats)
        };
        let all_rows = compare(&data, 0).map_err(|error| data.explain(error))?;
        let without_outliers = match data.without_outliers().map(|without| compare(without, 1)) {
            Some(Err(FitError::Cancelled)) => return Err(Error::Cancelled),
            other => other.and_then(Result::ok),
        };
        Ok(Self { data, all_rows, without_outliers })
    }

    /// The numbers behind it. They lack the bad rows if those would change the verdict.
    pub fn comparison(&self) -> &Comparison {
        self.decisive().map_or(&self.all_rows, |(_, comparison)| comparison)
    }

    /// The data and their comparison without the bad rows, if its verdict is another.
    fn decisive(&self) -> Option<(&Prepared, &Comparison)> {
        let (with, without) = (&self.all_rows, self.without_outliers.as_ref()?);
        let (was, is) = (with.recommended(), without.recommended());
        let error =
            |comparison: &Comparison, method| comparison.score(method).map_or(f64::NAN, |score| score.rmse);
        let moves = |method| (error(with, method) / error(without, method)).ln().abs() > DECISIVE_RATIO.ln();
        let is_beaten =
            without.score(was).is_some_and(|score| !score.tied_with_best && score.excess > 0.05 * score.rmse);
        let decides =
            (was == Method::Baseline) != (is == Method::Baseline) || is_beaten || moves(was) || moves(is);
        self.data.without_outliers().filter(|_| decides).zip(Some(without))
    }
}

impl Viewed for Compared {
    fn with_view<R>(&self, show: impl FnOnce(&dyn View) -> R) -> R {
        let rows = self.decisive().map_or(&*self.data, |(rows, _)| rows);
        let mut subject = self.data.subject(rows.structure.sentence(None));
        subject.shape = rows.structure.name();
        let view = ComparisonSummary::new(&subject, rows.regression(), self.comparison());
        show(&match &self.without_outliers {
            Some(_) if self.decisive().is_some() => view.in_place_of(&self.all_rows),
            Some(without) => view.beside(without),
            None => view,
        })
    }
}
