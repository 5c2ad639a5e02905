//! What it takes to run a study again.

use collinear_sim::Results;
use serde_json::{Map, json};

use super::grid::resolved_design;
use crate::Document;

const VERSION: u32 = 2;

/// The study with every default filled in, its seed and this version, as JSON. It also lists the
/// figures of its `report`.
pub fn manifest(results: &Results, report: &Document) -> String {
    let design: Map<_, _> =
        resolved_design(results).map(|factor| (factor.key.name().into(), json!(factor.labels()))).collect();
    let manifest = json!({
        "version": VERSION,
        "collinear": env!("CARGO_PKG_VERSION"),
        "seed": results.study.seed(),
        "design": design,
        "replications": results.cells.iter().map(|cell| cell.replications).collect::<Vec<_>>(),
        "study": results.study,
        "figures": report.figures().map(|figure| figure.name()).collect::<Vec<_>>(),
    });
    format!("{manifest:#}\n")
}
