//! A study's parts.

use std::sync::{Arc, OnceLock};

use collinear_core::Scaling;
use serde::{Deserialize, Serialize};

use super::design::{self, Level, Preparation};
use crate::{Cell, Contestant, Key, Measure};

/// The definitions that a run began with, and keeps to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Edition {
    /// `bias2` is not corrected, levels have no names, and every pair of estimators is compared.
    First,
    Second,
}

/// How many replications each cell gets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Length {
    /// This many.
    Replications(u64),
    /// Enough that each mean's Monte Carlo SE is about this share of it, or less, by a pilot run.
    Precision(f64),
}

/// A checked study.
///
/// ```
/// use collinear_sim::{Measure, Quantity, Study};
///
/// let study = Study::from_toml(
///     r#"
///     replications = 4000
///     design = { n = [20, 50], p = 4, correlation = 0.9 }
///     estimator = [{ method = "ols" }, { method = "ridge", k = "hkb" }]
///     "#,
/// )?;
/// for cell in study.run()?.cells {
///     let error = |estimator| cell.mean(estimator, Measure::Mean(Quantity::CoefMse)).unwrap().value;
///     assert!(error(1) < error(0));
/// }
/// # Ok::<(), collinear_sim::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Study {
    pub(crate) title: Option<String>,
    pub(crate) seed: u64,
    pub(crate) length: Length,
    pub(crate) measures: Vec<Measure>,
    pub(crate) edition: Edition,
    pub(crate) preparation: Preparation,
    pub(super) design: Vec<Vec<Level>>,
    pub(crate) estimators: Vec<Contestant>,
    #[serde(skip)]
    pub(super) cells: OnceLock<Arc<[Cell]>>,
}

impl PartialEq for Study {
    fn eq(&self, other: &Self) -> bool {
        self.title == other.title && self.difference(other).is_none()
    }
}

impl Study {
    /// Replaces the seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The title, if the file gives one.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many replications each cell gets.
    pub fn length(&self) -> Length {
        self.length
    }

    /// How the predictors are scaled before an estimator sees them.
    pub fn scaling(&self) -> Scaling {
        self.preparation.scaling()
    }

    /// Whether the estimators fit an intercept.
    pub fn intercept(&self) -> bool {
        self.preparation.intercept
    }

    /// A sentence that says which matrix k is added to, without which a value of k means nothing.
    pub fn penalty_matrix(&self) -> &'static str {
        match (self.preparation.scale, self.preparation.intercept) {
            (true, true) => {
                "k is added to the correlation matrix: the predictors are centred and scaled to unit length."
            }
            (true, false) => {
                "k is added to X'X with each predictor scaled to unit length; nothing is centred, and there is no intercept."
            }
            (false, true) => "k is added to X'X with the predictors centred, but not scaled.",
            (false, false) => {
                "k is added to X'X as drawn; nothing is centred or scaled, and there is no intercept."
            }
        }
    }

    /// The measures that the file asks for.
    pub fn measures(&self) -> &[Measure] {
        &self.measures
    }

    /// The estimators, in the file's order.
    pub fn estimators(&self) -> &[Contestant] {
        &self.estimators
    }

    /// A name for each estimator that suits a legend or a column. Where a name was made from a long
    /// formula, that is replaced by its number among the study's, as in `ridge formula 2`.
    pub fn short_names(&self) -> Vec<String> {
        let mut numbered = Vec::new();
        let short: Vec<String> = self.estimators.iter().map(|it| it.short_name(&mut numbered)).collect();
        let is_ambiguous = |name: &String| short.iter().filter(|other| *other == name).count() > 1;
        let names = short.iter().zip(&self.estimators);
        names.map(|(short, full)| if is_ambiguous(short) { &full.name } else { short }).cloned().collect()
    }

    /// The design keys in the file's order, after n and p if those come from elsewhere.
    pub fn keys(&self) -> Vec<Key> {
        let stated: Vec<Key> = self.design.iter().flat_map(|levels| levels.first()).map(Level::key).collect();
        [Key::N, Key::P].into_iter().filter(|key| !stated.contains(key)).chain(stated.clone()).collect()
    }

    /// Every combination of levels, with the last key changing fastest.
    pub fn cells(&self) -> &[Cell] {
        self.cells.get_or_init(|| {
            let mut cells = design::cells(&self.design, self.preparation);
            if self.edition == Edition::First {
                cells.iter_mut().for_each(|cell| cell.names.clear());
            }
            cells.into()
        })
    }

    pub(crate) fn in_edition(&self, edition: Edition) -> Self {
        Self { edition, cells: OnceLock::new(), ..self.clone() }
    }

    pub(crate) fn factor_sizes(&self) -> impl Iterator<Item = usize> {
        self.design.iter().map(Vec::len)
    }

    /// The first part in which two studies differ.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let [own, others] = [self, other].map(|study| study.design.iter().flatten().map(Level::unnamed));
        let parts = [
            (own.ne(others), "design or data file"),
            (self.preparation != other.preparation, "`scale` or `intercept`"),
            (self.estimators != other.estimators, "list of estimators"),
            (self.measures != other.measures, "list of measures"),
            (self.seed != other.seed, "seed"),
            (self.length != other.length, "replication count"),
        ];
        parts.into_iter().find(|&(differs, _)| differs).map(|(_, part)| part)
    }
}
