//! Which factors of a study go along an axis, and which make panels.

use std::collections::{HashMap, HashSet};

use collinear_sim::{CellResults, Key, Results};

pub(super) struct Grid<'a> {
    pub results: &'a Results,
    /// The keys with more than one level, in the study's order.
    pub factors: Vec<Factor>,
}

#[derive(Clone)]
pub(super) struct Factor {
    pub key: Key,
    pub levels: Vec<String>,
}

/// The cells that share a level of each of some factors.
pub(super) struct Facet<'a> {
    /// Those levels, in words.
    levels: Vec<String>,
    pub cells: Vec<&'a CellResults>,
}

/// In the order in which they first occur. An empty level means that the key does not apply.
fn levels(results: &Results, key: Key) -> Vec<String> {
    let mut seen = HashSet::new();
    results.cells.iter().map(|cell| cell.cell.label(key)).filter(|level| seen.insert(level.clone())).collect()
}

/// Every key that applies to some cell, stated or not, with its levels.
pub(super) fn resolved_design(results: &Results) -> impl Iterator<Item = (Key, Vec<String>)> {
    Key::all().map(|key| (key, levels(results, key))).filter(|(_, levels)| levels != &[""])
}

/// The levels that all of these facets share, and the rest of each one's.
pub(super) fn titles(facets: &[Facet<'_>]) -> (String, Vec<String>) {
    let part = |facet: &Facet<'_>, shared: bool| {
        let is_shared = |level: &&String| facets.iter().all(|other| other.levels.contains(level));
        facet.levels.iter().filter(|level| is_shared(level) == shared).cloned().collect::<Vec<_>>().join(", ")
    };
    (
        facets.first().map(|it| part(it, true)).unwrap_or_default(),
        facets.iter().map(|it| part(it, false)).collect(),
    )
}

impl<'a> Grid<'a> {
    pub fn new(results: &'a Results) -> Self {
        let factors =
            results.study.keys().into_iter().map(|key| Factor { key, levels: levels(results, key) });
        Self { results, factors: factors.filter(|factor| factor.levels.len() > 1).collect() }
    }

    /// The factors with the best for an axis first: numbers, then many levels, then the correlation, then n.
    pub fn by_merit(&self) -> Vec<&Factor> {
        let mut factors: Vec<&Factor> = self.factors.iter().rev().collect();
        factors.sort_by_key(|it| {
            std::cmp::Reverse((
                it.numbers().is_some(),
                it.levels.len(),
                matches!(it.key, Key::Correlation | Key::Rho),
                it.key == Key::N,
            ))
        });
        factors
    }

    /// The factors other than `axes`, in the study's order.
    pub fn others(&self, axes: &[&Factor]) -> Vec<&Factor> {
        self.factors.iter().filter(|factor| axes.iter().all(|axis| axis.key != factor.key)).collect()
    }

    pub fn facets(&self, by: &[&Factor]) -> Vec<Facet<'a>> {
        let (mut facets, mut positions) = (Vec::<Facet<'a>>::new(), HashMap::new());
        for cell in &self.results.cells {
            let levels = by.iter().map(|factor| (factor.key, cell.cell.label(factor.key)));
            let stated: Vec<String> = levels.filter(|(_, level)| !level.is_empty()).map(stated).collect();
            let position = *positions.entry(stated.clone()).or_insert(facets.len());
            if position == facets.len() {
                facets.push(Facet { levels: stated, cells: Vec::new() });
            }
            facets[position].cells.push(cell);
        }
        facets
    }
}

impl Factor {
    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.levels.iter().map(|level| level.parse().ok()).collect()
    }

    pub fn position(&self, cell: &CellResults) -> usize {
        let label = cell.cell.label(self.key);
        self.levels.iter().position(|level| *level == label).unwrap_or(0)
    }

    pub fn shown_levels(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().map(|level| shown(level))
    }
}

/// A level without the `.0` that marks it as a decimal in a file.
pub(super) fn shown(level: &str) -> &str {
    level.strip_suffix(".0").unwrap_or(level)
}

/// As a journal would print the key.
pub(super) fn symbol(key: Key) -> &'static str {
    match key {
        Key::Rho => "ρ",
        Key::Beta => "β",
        Key::Sigma => "σ",
        Key::PopulationR2 => "population R²",
        Key::BetaNorm => "‖β‖",
        _ => key.name(),
    }
}

fn stated((key, level): (Key, String)) -> String {
    match key {
        Key::Structure | Key::Predictors | Key::Rescale => level,
        Key::Errors => format!("{level} errors"),
        Key::Beta => format!("{level} β"),
        _ => format!("{} = {}", symbol(key), shown(&level)),
    }
}
