//! Reading and checking a study file.

mod conflict;
mod design;
mod estimator;
mod node;
mod tuning;

use serde::Serialize;
use toml::de::DeTable;

use super::{
    Contestant, CustomFilter, DataSet, DataSource, Edition, Length, Loader, Preparation, Study, limits,
};
use crate::{Measure, StudyError};
use node::{Checked, Node, Source, TOP_LEVEL, Table};

const VERSION: u64 = 1;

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
        let source = Source { text, is_typed: true };
        let document = DeTable::parse(text).map_err(|error| {
            source.error(error.span().unwrap_or(0..0), format!("this is not valid TOML: {}", error.message()))
        })?;
        study(source, document.get_ref(), &mut load)
    }

    /// Makes a study of a map or a struct with the keys of a study file, such as a `toml::Table` or a
    /// `serde_json::Value`. The design's keys keep the order in which they are serialised.
    ///
    /// ```
    /// use collinear_sim::Study;
    ///
    /// let penalties: Vec<f64> = (0..4).map(|power| 0.1f64.powi(power)).collect();
    /// let study = serde_json::json!({
    ///     "replications": 1000,
    ///     "design": { "n": [20, 50], "p": 4, "correlation": 0.9 },
    ///     "estimator": [{ "method": "ols" }, { "method": "ridge", "k": penalties }],
    /// });
    /// let study = Study::from_value(&study, |_| Err("it has no data files".into()))?;
    /// assert_eq!(study.estimators().len(), 5);
    /// # Ok::<(), collinear_sim::StudyError>(())
    /// ```
    pub fn from_value(
        value: &impl Serialize,
        mut load: impl FnMut(&DataSource) -> Result<DataSet, String>,
    ) -> Result<Self, StudyError> {
        let refusal = |cause: String| {
            StudyError::new(format!(
                "a study is a table of numbers, text, lists and tables, with no nulls: {cause}"
            ))
        };
        let mut text = String::new();
        value
            .serialize(toml::ser::ValueSerializer::new(&mut text))
            .map_err(|error| refusal(error.to_string()))?;
        let document = toml::de::DeValue::parse(&text).map_err(|error| refusal(error.message().into()))?;
        let table = document.get_ref().as_table().ok_or_else(|| refusal("this is no table".into()))?;
        study(Source { text: &text, is_typed: false }, table, &mut load)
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
            return Err(StudyError::new(format!("there is already an estimator named `{name}`")));
        }
        self.estimators.push(Contestant::custom(name, filter));
        limits::check(&self).map(|()| self)
    }
}

fn study<'a>(source: Source<'a>, document: &'a DeTable<'a>, load: Loader<'_>) -> Checked<Study> {
    let top = Table::new(source, document, &TOP_LEVEL)?;
    let missing = |what: &str| StudyError::new(format!("the study has no {what}"));
    top.read("version", |node| {
        node.count(VERSION..=VERSION)
            .map_err(|_| node.error("this release reads version 1; a later file needs a later release"))
    })?;

    let length = match (top.get("replications"), top.get("precision")) {
        (Some(count), None) => Length::Replications(count.count(1..=limits::REPLICATIONS)?),
        (None, Some(share)) => {
            Length::Precision(share.number("a share between 0 and 1, such as 0.01", |x| x > 0.0 && x < 1.0)?)
        }
        (Some(_), Some(share)) => return Err(share.error("give `replications` or `precision`, not both")),
        (None, None) => {
            top.read("design", |node| node.table(&design::keys()))?;
            return Err(missing("length; add `replications = 5000` or `precision = 0.01` at the top"));
        }
    };
    let design =
        top.get("design").ok_or_else(|| missing("[design] table; add one with n, p and correlation"))?;
    let estimators =
        top.get("estimator").ok_or_else(|| missing("[[estimator]]; add one with method = \"ols\""))?;
    let (contestants, places): (Vec<_>, Vec<_>) = estimator::contestants(estimators)?.into_iter().unzip();
    let study = Study {
        title: top.read("title", Node::text)?,
        seed: top.read("seed", |node| node.count(0..=u64::MAX))?.unwrap_or(1),
        length,
        measures: top.read("measures", measures)?.unwrap_or_else(Measure::defaults),
        edition: Edition::Second,
        preparation: Preparation {
            scale: top
                .read("scale", |node| node.choice(&[("unit_length", true), ("none", false)], ""))?
                .unwrap_or(true),
            intercept: top.read("intercept", Node::boolean)?.unwrap_or(true),
        },
        design: design::factors(design, load)?,
        estimators: contestants,
        cells: Default::default(),
    };
    limits::check(&study)?;
    let cells = study.cells();
    conflict::check_cells(design, cells)?;
    estimator::check_sizes(&places, &study.estimators, cells)?;
    Ok(study)
}

fn measures(list: Node<'_>) -> Checked<Vec<Measure>> {
    let mut measures = Vec::new();
    for node in list.items()? {
        let measure =
            Measure::try_from(node.text()?.to_lowercase()).map_err(|message| node.error(message))?;
        if measures.contains(&measure) {
            return Err(node.error(format!("`{measure}` is listed twice; remove one")));
        }
        measures.push(measure);
    }
    Ok(measures)
}
