//! Which factors of a study go along an axis, which make panels, and what everything is called.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use collinear_sim::{CellResults, Key, Predictors, Results};

use super::choices::Choices;
use super::maths;
use super::words::{stated, symbol};

/// The panels that a figure gets unasked, and that it can hold.
const PANELS: usize = 12;
const MOST_PANELS: usize = 36;
/// A factor with more levels than this wraps onto further rows.
const MOST_COLUMNS: usize = 6;

pub struct Grid<'a> {
    pub results: &'a Results,
    pub choices: &'a Choices,
    /// The keys with more than one level, in the study's order.
    pub factors: Vec<Factor>,
    /// Each estimator's short name, as plain text.
    pub names: Vec<String>,
    /// The names that hold maths, each with its LaTeX.
    pub spellings: Vec<(String, String)>,
    /// The positions of the estimators that the user wants to see.
    pub shown: Vec<usize>,
}

pub struct Factor {
    pub key: Key,
    /// For a reader, in the order in which they first occur. An empty level means that the key does not apply.
    pub levels: Vec<String>,
    /// By the label that results.csv has.
    positions: HashMap<String, usize>,
}

/// What one figure shows.
pub struct Sheet<'a> {
    /// The levels that all its panels share, in words.
    pub title: String,
    pub columns: usize,
    /// Row by row.
    pub facets: Vec<Facet<'a>>,
}

/// What one panel shows.
pub struct Facet<'a> {
    pub title: String,
    pub cells: Vec<&'a CellResults>,
}

/// Every key that applies to some cell, stated or not.
pub fn resolved_design(results: &Results) -> impl Iterator<Item = Factor> {
    Key::all().map(|key| Factor::new(results, key)).filter(|factor| factor.levels != [""])
}

impl<'a> Grid<'a> {
    pub fn new(results: &'a Results, choices: &'a Choices) -> Self {
        let factors = results.study.keys().into_iter().map(|key| Factor::new(results, key));
        let mut spellings = Vec::new();
        let names = results.study.short_names().into_iter().map(|name| {
            let Some((source, plain)) = maths::spellings(&name).filter(|_| choices.math) else {
                return name;
            };
            spellings.push((plain.clone(), source));
            plain
        });
        let (names, shown) = (names.collect(), choices.shown(&results.study));
        Self {
            results,
            choices,
            factors: factors.filter(|it| it.levels.len() > 1).collect(),
            names,
            spellings,
            shown,
        }
    }

    /// How many cells draw their predictors once.
    pub fn cells_with_one_matrix(&self) -> usize {
        let cells = self.results.cells.iter().map(|it| &it.cell);
        cells.filter(|it| it.predictors == Predictors::Fixed && it.matrices.is_none()).count()
    }

    /// The factors that may go along an axis, the best first: the user's choice, then numbers, then many
    /// levels, then the correlation, then n.
    pub fn axes(&self) -> Vec<&Factor> {
        let is_free = |it: &&Factor| !self.choices.panels.iter().any(|name| name == it.key.name());
        let mut factors: Vec<&Factor> = self.factors.iter().rev().filter(is_free).collect();
        factors.sort_by_key(|it| {
            Reverse((
                self.choices.axis.as_deref() == Some(it.key.name()),
                it.numbers().is_some(),
                it.levels.len(),
                matches!(it.key, Key::Correlation | Key::Rho),
                it.key == Key::N,
            ))
        });
        factors
    }

    /// The figures that hold these cells. A figure's columns are the levels of one factor, and its rows
    /// those of others. `room` is the number of columns that suit a page.
    pub fn sheets(
        &self,
        cells: impl Iterator<Item = &'a CellResults>,
        axes: &[&Factor],
        room: usize,
    ) -> Vec<Sheet<'a>> {
        let others: Vec<&Factor> =
            self.factors.iter().filter(|it| axes.iter().all(|axis| axis.key != it.key)).collect();
        let inner = self.panel_factors(&others, room);
        let outer: Vec<&Factor> =
            others.into_iter().filter(|it| inner.iter().all(|own| own.key != it.key)).collect();
        let columns = match inner[..] {
            [] => 1,
            [only] if only.levels.len() > room => {
                only.levels.len().div_ceil(only.levels.len().div_ceil(room))
            }
            [.., last] if last.levels.len() <= MOST_COLUMNS || inner.len() > 1 => last.levels.len(),
            _ => room,
        };
        let sheets = split(cells, &outer).into_iter().flat_map(|Facet { title, cells }| {
            let mut facets = split(cells.into_iter(), &inner).into_iter().peekable();
            std::iter::from_fn(move || {
                facets.peek()?;
                let facets: Vec<_> = facets.by_ref().take((MOST_PANELS / columns).max(1) * columns).collect();
                Some(Sheet { title: title.clone(), columns: columns.min(facets.len()), facets })
            })
        });
        sheets.collect()
    }

    /// The user's, or else the last few, turned if that makes the figure narrow enough.
    fn panel_factors<'f>(&self, others: &[&'f Factor], room: usize) -> Vec<&'f Factor> {
        let named = |name: &String| others.iter().copied().find(|it| it.key.name() == name);
        let chosen: Vec<&Factor> = self.choices.panels.iter().filter_map(named).collect();
        if !chosen.is_empty() {
            return chosen;
        }
        let fits =
            |&from: &usize| others[from..].iter().map(|it| it.levels.len()).product::<usize>() <= PANELS;
        let mut last =
            others[(0..others.len()).find(fits).unwrap_or(others.len().saturating_sub(1))..].to_vec();
        if last.last().is_some_and(|it| it.levels.len() > room) {
            last.sort_by_key(|it| Reverse(it.levels.len()));
        }
        last
    }
}

/// The cells that share a level of each factor, with the last factor changing fastest.
fn split<'a>(cells: impl Iterator<Item = &'a CellResults>, by: &[&Factor]) -> Vec<Facet<'a>> {
    let mut groups: BTreeMap<Vec<usize>, Vec<&CellResults>> = BTreeMap::new();
    for cell in cells {
        groups.entry(by.iter().map(|factor| factor.position(cell)).collect()).or_default().push(cell);
    }
    let facet = |cells: Vec<&'a CellResults>| {
        let levels = by.iter().map(|it| (it.key, it.level(cells[0]))).filter(|(_, level)| !level.is_empty());
        Facet { title: levels.map(|(key, level)| stated(key, level)).collect::<Vec<_>>().join(", "), cells }
    };
    groups.into_values().map(facet).collect()
}

impl Factor {
    pub fn new(results: &Results, key: Key) -> Self {
        let (mut levels, mut positions) = (Vec::new(), HashMap::new());
        for cell in &results.cells {
            positions.entry(cell.cell.label(key)).or_insert_with_key(|label| {
                levels.push(readable(label, levels.len() + 1));
                levels.len() - 1
            });
        }
        Self { key, levels, positions }
    }

    pub fn symbol(&self) -> &'static str {
        symbol(self.key)
    }

    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.levels.iter().map(|level| level.parse().ok()).collect()
    }

    pub fn position(&self, cell: &CellResults) -> usize {
        self.positions.get(&cell.cell.label(self.key)).copied().unwrap_or(0)
    }

    pub fn level(&self, cell: &CellResults) -> &str {
        &self.levels[self.position(cell)]
    }

    /// The levels as results.csv has them.
    pub fn labels(&self) -> Vec<&str> {
        let mut labels: Vec<&str> = self.positions.keys().map(String::as_str).collect();
        labels.sort_by_key(|&label| self.positions[label]);
        labels
    }
}

/// A level without the `.0` that marks it as a decimal in a file. Where results.csv has a hash for a
/// long list of numbers, a reader gets its place among the key's levels.
fn readable(label: &str, place: usize) -> String {
    match label.split_once("(#") {
        Some((kind @ ("values" | "matrix"), _)) => format!("{kind} {place}"),
        _ => label.strip_suffix(".0").filter(|it| it.parse::<f64>().is_ok()).unwrap_or(label).into(),
    }
}
