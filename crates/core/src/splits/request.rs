//! How the caller wants rows held out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, check_length};

/// Seeded cross-validation folds. The default is 10 folds from seed 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folds {
    /// How many folds; with fewer rows or groups than this, each is its own.
    pub count: usize,
    /// The seed of the shuffle.
    pub seed: u64,
}

impl Default for Folds {
    fn default() -> Self {
        Self { count: 10, seed: 1 }
    }
}

impl Folds {
    pub(crate) fn check(self) -> Result<(), Error> {
        let refusal = Error::Parameter { name: "folds", value: self.count as f64, allowed: "2 or more" };
        if self.count < 2 { Err(refusal) } else { Ok(()) }
    }
}

/// Rows to fit, and rows to judge that fit on. They count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to fit.
    pub training: Vec<usize>,
    /// The rows to predict.
    pub held_out: Vec<usize>,
}

/// How rows are held out, for tuning, comparing methods and prediction intervals.
///
/// ```
/// use collinear_core::{Method, Regression, Splits, Validation};
///
/// let x: Vec<[f64; 2]> = (0..60).map(f64::from).map(|t| [t, t + t.sin()]).collect();
/// let y: Vec<f64> = x.iter().map(|x| x[1] + (x[0] / 5.0).cos()).collect();
/// let years = x.iter().map(|x| 1960.0 + x[0]).collect();
/// let data = Regression::from_rows(&x, &y).splits(Splits::time(years));
/// assert_eq!(data.fit(&Method::Ridge.estimator())?.validation(), Some(Validation::Time));
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Splits {
    /// Random folds. Replicates, which share a response and nearly the same predictors, stay together.
    #[default]
    Auto,
    /// Random folds, whatever the rows look like.
    Independent,
    /// Folds of whole groups, from a label for each row.
    Groups(Vec<u32>),
    /// Forward only: each of the later periods is predicted from those before it.
    Time {
        /// Each row's time, in any unit and any order. Rows may share one.
        periods: Vec<f64>,
        /// How many distinct periods ahead to predict; a tenth of them unless given.
        horizon: Option<usize>,
        /// In a panel, each row's unit.
        units: Option<Vec<u32>>,
    },
    /// Exactly these.
    Given(Vec<Split>),
}

/// The kind of [`Splits`] in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Validation {
    /// Random folds of rows.
    Random,
    /// Whole groups are held out.
    Grouped,
    /// Later periods are predicted from earlier ones.
    Time,
    /// The caller's own splits.
    Given,
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Random => "random",
            Self::Grouped => "grouped",
            Self::Time => "time",
            Self::Given => "given",
        })
    }
}

impl Splits {
    /// One series, predicted a tenth of its length ahead.
    pub fn time(periods: Vec<f64>) -> Self {
        Self::Time { periods, horizon: None, units: None }
    }

    /// How far ahead a series of this many `periods` is predicted: as given, or a tenth, and at most half.
    pub fn horizon(given: Option<usize>, periods: usize) -> usize {
        given.unwrap_or((periods + 5) / 10).min(periods / 2).max(1)
    }

    /// Their kind.
    pub fn validation(&self) -> Validation {
        match self {
            Self::Auto | Self::Independent => Validation::Random,
            Self::Groups(_) => Validation::Grouped,
            Self::Time { .. } => Validation::Time,
            Self::Given(_) => Validation::Given,
        }
    }

    pub(crate) fn check(&self, rows: usize) -> Result<(), Error> {
        match self {
            Self::Auto | Self::Independent => Ok(()),
            Self::Groups(groups) => check_length("the groups", groups.len(), rows),
            Self::Time { horizon: Some(0), .. } => {
                Err(Error::Parameter { name: "horizon", value: 0.0, allowed: "1 or more" })
            }
            Self::Time { periods, .. } if periods.iter().any(|period| period.is_nan()) => {
                Err(Error::Splits("a row has no time; give it one, or drop it"))
            }
            Self::Time { periods, units, .. } => {
                check_length("the periods", periods.len(), rows)?;
                check_length("the units", units.as_ref().map_or(rows, Vec::len), rows)
            }
            Self::Given(splits) => splits.iter().try_for_each(|split| {
                let mut is_listed = vec![false; rows];
                let is_new = |&row: &usize| {
                    is_listed.get_mut(row).is_some_and(|listed| !std::mem::replace(listed, true))
                };
                match split.training.iter().chain(&split.held_out).all(is_new) {
                    true => Ok(()),
                    false => Err(Error::Splits(
                        "a given split names a row twice, or one past the last; name each row at most once",
                    )),
                }
            }),
        }
    }

    /// The same splits among some `rows` of `all`, which then count from 0.
    pub(crate) fn among(&self, rows: &[usize], all: usize) -> Self {
        let pick = |labels: &Vec<u32>| rows.iter().map(|&row| labels[row]).collect();
        match self {
            Self::Auto | Self::Independent => self.clone(),
            Self::Groups(groups) => Self::Groups(pick(groups)),
            Self::Time { periods, horizon, units } => Self::Time {
                periods: rows.iter().map(|&row| periods[row]).collect(),
                horizon: *horizon,
                units: units.as_ref().map(pick),
            },
            Self::Given(splits) => {
                let mut places = vec![None; all];
                rows.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
                let kept = |rows: &[usize]| rows.iter().filter_map(|&row| places[row]).collect();
                let splits = splits
                    .iter()
                    .map(|split| Split { training: kept(&split.training), held_out: kept(&split.held_out) });
                let usable: Vec<_> =
                    splits.filter(|split| split.training.len() > 1 && !split.held_out.is_empty()).collect();
                if usable.is_empty() { Self::Independent } else { Self::Given(usable) }
            }
        }
    }
}
