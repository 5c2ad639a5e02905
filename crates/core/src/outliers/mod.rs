//! Rows that are far out, or that decide the result.
//!
//! The search is about the data, and not about one fit. It looks at each variable alone (`cells`),
//! and then at what the other variables leave unexplained of it (`unmask`, with the models in
//! `block` and `kernel`). One rule, in `tail`, judges both. A small table also gets a robust start
//! (`masked`). A large table is judged on a sample,
//! together with the rows that one pass finds unlike that sample (`screen`).

mod block;
mod cells;
mod kernel;
mod masked;
mod replicates;
mod screen;
mod search;
mod sheet;
mod tail;
mod unmask;

use faer::MatRef;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use screen::Screen;
use search::Search;
use sheet::{Sheet, Source};

/// A column of the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variable {
    /// This column of X, counting from 0.
    Predictor(usize),
    /// The response.
    Response,
    /// The weights.
    Weight,
}

/// Why a row is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// The value is probably a code for a missing one, such as −999.
    MissingCode,
    /// The value is far from the rest of its column.
    FarValue,
    /// The predictor's value is far from what the rest of its row implies.
    BreaksPattern,
    /// The response is far from what the predictors imply.
    LargeResidual,
}

/// A row that is far out or decides the result, with the cell that is most to blame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outlier {
    /// The row, counting from 0.
    pub row: usize,
    /// The column to blame.
    pub variable: Variable,
    /// What is wrong with its value.
    pub fault: Fault,
    /// The value.
    pub value: f64,
    /// The column's median, or the value that the rest of the row implies.
    pub expected: f64,
    /// How far the value is from that, in standard deviations of the ordinary rows.
    pub distance: f64,
    /// For a code or a far value, the row's other such cells. Otherwise, the columns in which a
    /// wrong value would explain the row about as well.
    pub others: Vec<Variable>,
}

/// A search for bad rows. It names a row in under 5% of tables of normal data.
///
/// ```
/// use collinear_core::{Fault, OutlierSearch, Variable, faer::Mat};
///
/// let mut x = Mat::from_fn(30, 2, |i, j| 10.0 + ((i * (j + 2)) as f64).sin());
/// x[(7, 1)] = -999.0;
/// let found = OutlierSearch::new(x.as_ref()).run()?;
/// assert_eq!(found.len(), 1);
/// assert_eq!((found[0].row, found[0].variable), (7, Variable::Predictor(1)));
/// assert_eq!(found[0].fault, Fault::MissingCode);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OutlierSearch<'a>(Source<'a>);

impl<'a> OutlierSearch<'a> {
    /// A search of these predictors, with a row per observation.
    pub fn new(x: MatRef<'a, f64>) -> Self {
        Self(Source { x, y: None, weights: None, derived: &[] })
    }

    /// Searches the response too.
    pub fn response(self, y: &'a [f64]) -> Self {
        Self(Source { y: Some(y), ..self.0 })
    }

    /// Judges residuals by these precision weights, and ignores the rows whose weight is 0.
    pub fn weights(self, weights: &'a [f64]) -> Self {
        Self(Source { weights: Some(weights), ..self.0 })
    }

    /// Marks columns that are computed from others, such as powers and products. They help to
    /// predict the response, but are never to blame.
    pub fn derived(self, columns: &'a [usize]) -> Self {
        Self(Source { derived: columns, ..self.0 })
    }

    /// The bad rows, in order.
    pub fn run(&self) -> Result<Vec<Outlier>, Error> {
        let source = self.0;
        let population = source.count_rows()?;
        let mut rows = source.sample(population);
        let bulk = rows.len();
        let search = Search::new(Sheet::gather(source, &rows, bulk, bulk)?);
        if bulk == population {
            let originals = replicates::originals(&search);
            let found = search.outliers(source, &rows);
            return match originals {
                Some(originals) => self.without_copies(found, &rows, &originals),
                None => Ok(found),
            };
        }
        let mut suspects = Screen::new(&search, population).suspects(source);
        suspects.retain(|row| rows.binary_search(row).is_err());
        if suspects.is_empty() && search.is_clean() {
            return Ok(Vec::new());
        }
        rows.extend(suspects);
        Ok(Search::new(Sheet::gather(source, &rows, bulk, population)?).outliers(source, &rows))
    }

    /// Searches again with one row for each set of replicates, which is a row already `found` if
    /// there is one. That confirms or clears it, and shows the sets that hid among themselves.
    fn without_copies(
        &self,
        found: Vec<Outlier>,
        rows: &[usize],
        originals: &[usize],
    ) -> Result<Vec<Outlier>, Error> {
        let set_of = |outlier: &Outlier| originals[rows.partition_point(|&row| row < outlier.row)];
        let mut delegates = rows.to_vec();
        found.iter().for_each(|outlier| delegates[set_of(outlier)] = outlier.row);
        let chosen: Vec<usize> =
            (0..rows.len()).filter(|&it| originals[it] == it).map(|it| delegates[it]).collect();
        let sheet = Sheet::gather(self.0, &chosen, chosen.len(), chosen.len())?;
        let confirmed = Search::new(sheet).outliers(self.0, &chosen);
        let mut outliers = Vec::new();
        for hidden in confirmed.iter().filter(|it| found.iter().all(|known| known.row != it.row)) {
            for (&row, _) in rows.iter().zip(originals).filter(|(_, set)| **set == set_of(hidden)) {
                outliers.push(Outlier { row, value: self.0.value(row, hidden.variable), ..hidden.clone() });
            }
        }
        let stands = |it: &Outlier| {
            it.fault == Fault::MissingCode || confirmed.iter().any(|other| set_of(other) == set_of(it))
        };
        outliers.extend(found.into_iter().filter(stands));
        outliers.sort_by_key(|outlier| outlier.row);
        Ok(outliers)
    }
}
