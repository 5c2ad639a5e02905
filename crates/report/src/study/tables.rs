//! A measure's values, with a row for each cell and a column for each estimator.

use collinear_sim::{CellResults, Estimate, Events, Mean, Measure, Note, Results, Standing};

use super::grid::{Grid, shown, symbol};
use super::{capitalised, title};
use crate::{Align, Cell, Table, number};

/// The characters that fit across a page in small type, and that a value with its SE takes.
const PAGE: usize = 140;
const VALUE: usize = 20;
const MARKS: [&str; 6] = ["‡", "§", "‡‡", "§§", "‡‡‡", "§§§"];

#[derive(Clone, Copy)]
enum Column {
    Simulated(usize),
    Exact(usize),
}

pub(crate) fn with_error(mean: Option<Mean>) -> Cell {
    mean.map_or("–".into(), |mean| Cell::with_error(mean.value, mean.mcse.unwrap_or(f64::NAN)))
}

/// As many tables as it takes to hold the estimators.
pub(super) fn of_measure(grid: &Grid<'_>, measure: Measure) -> Vec<Table> {
    let (cells, estimators) = (&grid.results.cells, grid.results.study.estimators().iter().enumerate());
    let entries = estimators.filter(|(_, it)| it.has(measure)).map(|(a, estimator)| {
        let exact = cells.iter().any(|cell| cell.estimate(a, measure).is_some_and(|it| it.exact.is_some()));
        let columns = [Some(Column::Simulated(a)), exact.then_some(Column::Exact(a))].into_iter().flatten();
        (columns, VALUE.max(estimator.name.chars().count() + 2) + usize::from(exact) * VALUE / 2)
    });
    let longest = |levels: &[String]| levels.iter().map(|level| level.chars().count()).max().unwrap_or(0);
    let keys: usize = grid.factors.iter().map(|it| longest(&it.levels).max(symbol(it.key).len()) + 2).sum();
    let (room, total) =
        (PAGE.saturating_sub(keys).max(1), entries.clone().map(|(_, width)| width).sum::<usize>());
    // Parts of about equal width, rather than full ones and a remnant.
    let (fair, mut used, mut parts) = (total / total.div_ceil(room).max(1), 0, Vec::<Vec<Column>>::new());
    for (columns, width) in entries {
        match parts.last_mut().filter(|_| used < fair && used + width <= room) {
            Some(part) => {
                part.extend(columns);
                used += width;
            }
            None => {
                parts.push(columns.collect());
                used = width;
            }
        }
    }
    let caption = |i: usize| match parts.len() {
        1 => format!("{} (Monte Carlo SE)", title(measure)),
        count => format!("{} (Monte Carlo SE), part {} of {count}", title(measure), i + 1),
    };
    parts.iter().enumerate().map(|(i, columns)| table(grid, measure, columns, caption(i))).collect()
}

fn table(grid: &Grid<'_>, measure: Measure, columns: &[Column], caption: String) -> Table {
    let mut keys: Vec<_> = grid.factors.iter().map(|factor| factor.key).collect();
    if keys.is_empty() {
        keys.push(collinear_sim::Key::N);
    }
    let heading = |column: &Column| match *column {
        Column::Simulated(a) => grid.results.study.estimators()[a].name.as_str(),
        Column::Exact(_) => "exact",
    };
    let header = keys.iter().map(|&key| symbol(key)).chain(columns.iter().map(heading));
    let (mut table, mut footnotes) =
        (Table::new(caption, header).align(0..keys.len(), Align::Left), Footnotes::default());
    for cell in &grid.results.cells {
        let values = columns.iter().map(|column| match *column {
            Column::Simulated(a) => Some(footnotes.marked(cell.estimate(a, measure)?)),
            Column::Exact(a) => {
                Some(cell.estimate(a, measure)?.exact.map_or("".into(), |it| Cell::number(it, 4)))
            }
        });
        if let Some(values) = values.collect::<Option<Vec<Cell>>>() {
            table.row(keys.iter().map(|&key| Cell::from(shown(&cell.cell.label(key)))).chain(values));
        }
    }
    footnotes.add_to(&mut table);
    if columns.iter().any(|column| matches!(column, Column::Exact(_))) {
        table.note("An exact column gives the closed form for the estimator on its left.");
    }
    table
}

#[derive(Default)]
struct Footnotes {
    ranked: bool,
    /// Each with the most undefined replications in any cell that it marks.
    notes: Vec<(Note, u64)>,
}

impl Footnotes {
    fn marked(&mut self, estimate: &Estimate) -> Cell {
        self.ranked |= estimate.standing.is_some();
        let standing = match estimate.standing {
            Some(Standing::Best) => "*",
            Some(Standing::Tied(_)) => "†",
            _ => "",
        };
        let note = estimate.note.map_or("", |note| self.mark_for(note, estimate.undefined));
        with_error(estimate.mean).strong(standing == "*").mark([standing, note].concat())
    }

    fn mark_for(&mut self, note: Note, undefined: u64) -> &'static str {
        let position = self.notes.iter().take_while(|&&(known, _)| known != note).count();
        match self.notes.get_mut(position) {
            Some((_, most)) => *most = undefined.max(*most),
            None => self.notes.push((note, undefined)),
        }
        MARKS[position % MARKS.len()]
    }

    fn add_to(&self, table: &mut Table) {
        if self.ranked {
            table.note(
                "* The best in its cell. † Tied with it: the paired difference is within two of its SEs.",
            );
        }
        for (&(note, undefined), mark) in self.notes.iter().zip(MARKS.iter().cycle()) {
            let count = if undefined > 0 {
                format!(" (up to {} in a cell)", number::count(undefined))
            } else {
                String::new()
            };
            table.note(format!("{mark} {}{count}.", capitalised(&note.to_string()).replace("<=", "≤")));
        }
    }
}

/// How often tuning fell back or hit a boundary, if it ever did.
pub(super) fn events(results: &Results) -> Option<Table> {
    let header = ["Estimator", "used the fallback", "k = 0", "k = ∞"];
    let (mut table, mut any) = (Table::new("Replications over all cells", header), false);
    let counts: [fn(Events) -> u64; 3] = [|it| it.fallbacks, |it| it.k_zero, |it| it.k_infinite];
    let sum = |count: &dyn Fn(&CellResults) -> u64| results.cells.iter().map(count).sum::<u64>();
    let total = sum(&|cell| cell.replications) as f64;
    for (a, estimator) in results.study.estimators().iter().enumerate() {
        let counts = counts.map(|count| sum(&|cell| count(cell.events[a])));
        if counts != [0; 3] {
            any = true;
            let shown = counts.map(|count| {
                format!("{} ({})", number::count(count), number::percent(count as f64 / total, 1))
            });
            table.row([estimator.name.clone()].into_iter().chain(shown));
        }
    }
    table.note("k = 0 is least squares, and for ridge k = ∞ is the intercept alone. Both count. results.csv has each cell's numbers.");
    any.then_some(table)
}
