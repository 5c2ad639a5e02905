//! A study: what is drawn, what is fitted and what is measured.

mod contestant;
mod data;
mod design;
mod levels;
pub(crate) mod limits;
mod read;

use std::sync::{Arc, OnceLock};

use collinear_core::Estimator;
use serde::{Deserialize, Serialize};

use contestant::Custom;
pub(crate) use contestant::Method;
pub use contestant::{Contestant, CustomFilter};
pub use data::{DataSet, DataSource, UserData};
use design::Level;
pub use design::{Cell, Key};
pub use levels::{Beta, Errors, Predictors, Rescale, Structure};

use crate::{Error, Measure, Results, Run, Shard, StudyError};

/// How many replications each cell gets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    design: Vec<Vec<Level>>,
    pub(crate) estimators: Vec<Contestant>,
    #[serde(skip)]
    cells: OnceLock<Arc<[Cell]>>,
}

impl PartialEq for Study {
    fn eq(&self, other: &Self) -> bool {
        self.title == other.title && self.difference(other).is_none()
    }
}

impl Study {
    /// Reads a study that names no data file.
    pub fn from_toml(text: &str) -> Result<Self, StudyError> {
        Self::from_toml_with(text, |_| Err("this program reads no files; use `Study::from_toml_with`".into()))
    }

    /// Reads a study, calling `load` for each data file that it names.
    pub fn from_toml_with(
        text: &str,
        mut load: impl FnMut(&DataSource) -> Result<DataSet, String>,
    ) -> Result<Self, StudyError> {
        read::study(text, &mut load)
    }

    /// Replaces the seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Replaces the replication count, or the precision.
    pub fn with_replications(self, replications: u64) -> Result<Self, StudyError> {
        let study = Self { length: Length::Replications(replications), ..self };
        limits::check(&study).map(|()| study)
    }

    /// Adds an estimator written in Rust.
    pub fn with_estimator(
        mut self,
        name: &str,
        filter: impl CustomFilter + 'static,
    ) -> Result<Self, StudyError> {
        if self.estimators.iter().any(|estimator| estimator.name == name) {
            return Err(StudyError {
                message: format!("there is already an estimator named `{name}`"),
                line: None,
            });
        }
        let method = Method::Custom(Custom { filter: Some(Arc::new(filter)) });
        self.estimators.push(Contestant { name: name.into(), method, fallback: None });
        limits::check(&self).map(|()| self)
    }

    /// Runs the whole study on every core. [`Run`] gives finer control.
    pub fn run(&self) -> Result<Results, Error> {
        let mut run = Run::new(self.clone(), Shard::WHOLE);
        run.advance(None, &|_| {})?;
        run.results()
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

    /// The measures that the file asks for.
    pub fn measures(&self) -> &[Measure] {
        &self.measures
    }

    /// The estimators, in the file's order.
    pub fn estimators(&self) -> &[Contestant] {
        &self.estimators
    }

    /// The design keys in the file's order, after n and p if those come from elsewhere.
    pub fn keys(&self) -> Vec<Key> {
        let stated: Vec<Key> = self.design.iter().flat_map(|levels| levels.first()).map(Level::key).collect();
        [Key::N, Key::P].into_iter().filter(|key| !stated.contains(key)).chain(stated.clone()).collect()
    }

    /// Every combination of levels, with the last key changing fastest.
    pub fn cells(&self) -> &[Cell] {
        self.cells.get_or_init(|| design::cells(&self.design).into())
    }

    pub(crate) fn cross_validates(&self) -> bool {
        self.estimators.iter().any(|estimator| estimator.uses(Estimator::cross_validates))
    }

    /// The first part in which two studies differ.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let parts = [
            (self.design != other.design, "design or data file"),
            (self.estimators != other.estimators, "list of estimators"),
            (self.measures != other.measures, "list of measures"),
            (self.seed != other.seed, "seed"),
            (self.length != other.length, "replication count"),
        ];
        parts.into_iter().find(|&(differs, _)| differs).map(|(_, part)| part)
    }
}

/// 128-bit FNV-1a. The standard library's hashes may change between releases, and draws must not.
fn digest(bytes: impl IntoIterator<Item = u8>) -> u128 {
    let (basis, prime) = (0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, (1 << 88) + 0x13b);
    bytes.into_iter().fold(basis, |hash: u128, byte| (hash ^ u128::from(byte)).wrapping_mul(prime))
}
