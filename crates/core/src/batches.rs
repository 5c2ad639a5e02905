//! A tall fit from batches of rows that are never in memory together.

use std::sync::Arc;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::error::{Error, MAX_RANK, check_length};
use crate::moments::Moments as Sums;
use crate::numeric::linalg::column;
use crate::rows::{Predictors, Rows, summarise};
use crate::splits::{Folds, hashed_folds};

/// What a fit needs of any number of rows: their cross-products to about 30 digits, fold by fold.
///
/// Moments can be stored, sent and merged in any order, and their size does not grow with the rows.
/// [`Regression::from_moments`](crate::Regression::from_moments) then gives the fits of all the rows
/// together, tuning included, as if they were independent. Up to 5,000 rows are simply kept.
///
/// ```
/// use collinear_core::{Method, Moments, Regression};
///
/// let x: Vec<[f64; 2]> = (0..9000).map(f64::from).map(|i| [i.sin(), i.sin() + (i * i).cos() / 9.0]).collect();
/// let y: Vec<f64> = x.iter().zip(0..).map(|(x, i)| x[0] - x[1] + f64::from(i).sqrt().fract()).collect();
/// let (mut here, mut there) = (Moments::new(2), Moments::new(2));
/// here.add(&x[..3000], &y[..3000], None)?;
/// there.add(&x[3000..], &y[3000..], None)?;
/// here.merge(&there)?;
///
/// let merged = Regression::from_moments(&here).fit(&Method::Pls.estimator())?;
/// let whole = Regression::from_rows(&x, &y).fit(&Method::Pls.estimator())?;
/// assert!((merged.slopes()[0] - whole.slopes()[0]).abs() < 1e-12);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
pub struct Moments {
    predictors: usize,
    folds: Folds,
    /// While the rows are few: each one's predictors, response and weight.
    #[serde(with = "crate::numeric::stored::packed")]
    kept: Vec<f64>,
    is_weighted: bool,
    /// Once they are many: the sums of each fold.
    parts: Vec<Sums>,
}

/// What moments hold.
pub(crate) enum Contents<'m> {
    Rows { x: MatRef<'m, f64>, y: MatRef<'m, f64>, weights: Option<Vec<f64>> },
    Parts(Vec<Arc<Sums>>),
}

impl Moments {
    /// Of no rows yet, for the default folds.
    pub fn new(predictors: usize) -> Self {
        Self::with_folds(predictors, Folds::default())
    }

    /// Of no rows yet, for these folds.
    pub fn with_folds(predictors: usize, folds: Folds) -> Self {
        Self { predictors, folds, kept: Vec::new(), is_weighted: false, parts: Vec::new() }
    }

    /// Adds a batch of rows. After an error, nothing has been added.
    pub fn add<'x>(
        &mut self,
        x: impl Predictors<'x>,
        y: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<(), Error> {
        let x = x.view();
        self.check()?;
        check_length("each row", x.ncols(), self.predictors)?;
        let (rows, used) = Rows::new(x, column(y), weights)?;
        if rows.count() == 0 {
            return Ok(());
        }
        let renumber = |error: Error| error.at_rows(used.as_deref());
        if self.parts.is_empty() && self.rows() + rows.count() < self.most_kept() {
            summarise(&rows, true).map_err(renumber)?;
            for i in 0..rows.count() {
                self.kept.extend(rows.x().row(i).iter().chain(&[rows.y(0)[i], rows.weight(i)]));
            }
        } else {
            let parts = self.parts_of(&rows).map_err(renumber)?;
            self.add_parts(&parts)?;
        }
        self.is_weighted |= weights.is_some();
        Ok(())
    }

    /// Adds the rows of other moments, which must have the same predictors and folds.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.check()?;
        other.check()?;
        check_length("each row", other.predictors, self.predictors)?;
        if other.folds != self.folds {
            return Err(Error::Splits(
                "these moments were made for other folds; use the same for every batch",
            ));
        } else if let Some((x, y, weights)) = other.kept_rows() {
            return self.add(x, y.col_as_slice(0), weights.as_deref());
        }
        self.is_weighted |= other.is_weighted;
        self.add_parts(&other.parts)
    }

    /// How many rows of positive weight have been added.
    pub fn rows(&self) -> usize {
        self.kept.len() / (self.predictors + 2) + self.parts.iter().map(|part| part.rows).sum::<usize>()
    }

    pub(crate) fn folds(&self) -> Folds {
        self.folds
    }

    pub(crate) fn contents(&self, intercept: bool) -> Result<Contents<'_>, Error> {
        self.check()?;
        if self.parts.is_empty() {
            let (x, y, weights) = (
                self.table().subcols(0, self.predictors),
                self.table().subcols(self.predictors, 1),
                self.kept_weights(),
            );
            return Ok(Contents::Rows { x, y, weights });
        } else if self.rows() < 2 * self.predictors {
            return Err(Error::NeedsRows);
        }
        let variables = Sums::common(&self.parts, intercept);
        let filled = self.parts.iter().filter(|part| part.rows > 0);
        Ok(Contents::Parts(filled.map(|part| Arc::new(part.in_terms_of(&variables))).collect()))
    }

    /// As many as [`Regression`](crate::Regression) deals by shuffling, or would find too few for moments.
    fn most_kept(&self) -> usize {
        self.folds.hashed_from()
    }

    fn add_parts(&mut self, parts: &[Sums]) -> Result<(), Error> {
        if let Some((x, y, weights)) = self.kept_rows().filter(|_| !self.kept.is_empty()) {
            self.parts = self.parts_of(&Rows::new(x, y.as_ref(), weights.as_deref())?.0)?;
            self.kept = Vec::new();
        }
        self.parts = match self.parts.is_empty() {
            true => parts.to_vec(),
            false => std::mem::take(&mut self.parts)
                .into_iter()
                .zip(parts)
                .map(|(own, other)| own.plus(other))
                .collect(),
        };
        Ok(())
    }

    fn parts_of(&self, rows: &Rows<'_>) -> Result<Vec<Sums>, Error> {
        let (columns, responses) = summarise(rows, true)?;
        Ok(Sums::by_part(
            rows,
            columns.iter().chain(&responses),
            self.folds.count,
            &hashed_folds(rows, 0, self.folds),
        ))
    }

    fn table(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.kept, self.kept.len() / (self.predictors + 2), self.predictors + 2)
    }

    fn kept_weights(&self) -> Option<Vec<f64>> {
        self.is_weighted.then(|| self.table().col(self.predictors + 1).iter().copied().collect())
    }

    #[allow(clippy::type_complexity, reason = "x, y and the weights")]
    fn kept_rows(&self) -> Option<(MatRef<'_, f64>, Mat<f64>, Option<Vec<f64>>)> {
        let (table, p) = (self.table(), self.predictors);
        self.parts
            .is_empty()
            .then(|| (table.subcols(0, p), table.subcols(p, 1).to_owned(), self.kept_weights()))
    }

    fn check(&self) -> Result<(), Error> {
        self.folds.check()?;
        let has_parts = self.parts.len() == self.folds.count
            && self.kept.is_empty()
            && self.parts.iter().all(|part| part.is_sound(self.predictors + 1));
        match self.predictors {
            0 => Err(Error::NoPredictors),
            predictors if predictors > MAX_RANK => {
                Err(Error::TooLarge { rows: usize::max(self.kept.len(), predictors), predictors })
            }
            predictors
                if has_parts || (self.parts.is_empty() && self.kept.len().is_multiple_of(predictors + 2)) =>
            {
                Ok(())
            }
            _ => Err(Error::Inconsistent),
        }
    }
}
