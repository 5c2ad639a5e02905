//! Reading and checking a study file.

mod design;
mod estimator;
mod node;

use toml::de::DeTable;

use super::{DataSet, DataSource, Length, Study, limits};
use crate::{Measure, StudyError};
use node::{Checked, Node, Table, error_at};

const TOP_LEVEL: [&str; 8] =
    ["version", "title", "seed", "replications", "precision", "measures", "design", "estimator"];
const VERSION: u64 = 1;

type Loader<'a> = &'a mut dyn FnMut(&DataSource) -> Result<DataSet, String>;

pub(super) fn study(text: &str, load: Loader<'_>) -> Checked<Study> {
    let document = DeTable::parse(text).map_err(|error| {
        error_at(
            text,
            error.span().map_or(0, |span| span.start),
            format!("this is not valid TOML: {}", error.message()),
        )
    })?;
    let top = Table::new(text, document.get_ref(), &TOP_LEVEL)?;
    let missing = |what: &str| StudyError { message: format!("the study has no {what}"), line: None };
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
    let study = Study {
        title: top.read("title", Node::text)?,
        seed: top.read("seed", |node| node.count(0..=u64::MAX))?.unwrap_or(1),
        length,
        measures: top.read("measures", measures)?.unwrap_or_else(Measure::defaults),
        design: design::factors(design, load)?,
        estimators: estimator::contestants(estimators)?,
        cells: Default::default(),
    };
    limits::check(&study)?;
    let cells = study.cells();
    design::check_cells(design, cells)?;
    estimator::check_ranks(estimators, &study.estimators, cells)?;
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
