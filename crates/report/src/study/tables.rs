//! A measure's values, with a row for each cell and a column for each estimator.

use collinear_sim::{CellResults, Estimate, Events, Key, Mean, Measure, Note, Standing};

use super::grid::{Factor, Grid};
use super::winners::best;
use super::words::{ONE_MATRIX, title};
use crate::analysis::words::capitalised;
use crate::{Align, Cell, Table, number};

/// The characters that fit across a page in small type, and that a value takes with its SE and without.
const PAGE: usize = 140;
const VALUE: usize = 20;
const BARE_VALUE: usize = 10;
const MARKS: [&str; 6] = ["‡", "§", "‡‡", "§§", "‡‡‡", "§§§"];

#[derive(Clone, Copy)]
enum Column {
    Simulated(usize),
    Exact(usize),
    /// The row's best estimator and its value, for a table that may not have its column.
    BestName,
    BestValue,
}

pub fn with_error(mean: Option<Mean>) -> Cell {
    mean.map_or("–".into(), |mean| Cell::with_error(mean.value, mean.mcse.unwrap_or(f64::NAN)))
}

/// With its label for LaTeX, and the maths in the estimators' names.
pub(super) fn labelled(grid: &Grid<'_>, label: &str, mut table: Table) -> Table {
    for (name, source) in &grid.spellings {
        table.spell_in_latex(name, source);
    }
    table.label(label)
}

/// As many tables as it takes to hold the estimators.
pub(super) fn of_measure(grid: &Grid<'_>, measure: Measure) -> Vec<Table> {
    let (cells, estimators) = (&grid.results.cells, grid.results.study.estimators());
    let value = if grid.choices.no_errors { BARE_VALUE } else { VALUE };
    let entries = grid.shown.iter().filter(|&&a| estimators[a].has(measure)).map(|&a| {
        let exact = cells.iter().any(|cell| cell.estimate(a, measure).is_some_and(|it| it.exact.is_some()));
        let columns = [Some(Column::Simulated(a)), exact.then_some(Column::Exact(a))].into_iter().flatten();
        (columns, value.max(grid.names[a].chars().count() + 2) + usize::from(exact) * BARE_VALUE)
    });
    let longest = |levels: &[String]| levels.iter().map(|level| level.chars().count()).max().unwrap_or(0);
    let keys: usize = grid.factors.iter().map(|it| longest(&it.levels).max(it.symbol().len()) + 2).sum();
    let total: usize = entries.clone().map(|(_, width)| width).sum();
    let winners: Vec<usize> = cells.iter().filter_map(|cell| best(cell, measure)).collect();
    let names_best =
        !winners.is_empty() && (keys + total > PAGE || winners.iter().any(|a| !grid.shown.contains(a)));
    let for_best =
        winners.iter().map(|&a| grid.names[a].chars().count() + BARE_VALUE).max().filter(|_| names_best);
    let room = PAGE.saturating_sub(keys + for_best.unwrap_or(0)).max(1);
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
    let (count, errors) = (parts.len(), if grid.choices.no_errors { "" } else { " (Monte Carlo SE)" });
    let part = |(mut columns, number): (Vec<Column>, usize)| {
        let (caption, label) = match count {
            1 => (format!("{}{errors}", title(measure)), measure.to_string()),
            _ => (
                format!("{}{errors}, part {number} of {count}", title(measure)),
                format!("{measure}-{number}"),
            ),
        };
        columns.extend([Column::BestName, Column::BestValue].into_iter().filter(|_| names_best));
        labelled(grid, &label, table(grid, measure, &columns, caption))
    };
    parts.into_iter().zip(1..).map(part).collect()
}

fn table(grid: &Grid<'_>, measure: Measure, columns: &[Column], caption: String) -> Table {
    let sample_size = [Factor::new(grid.results, Key::N)];
    let keys = if grid.factors.is_empty() { &sample_size } else { &grid.factors[..] };
    let heading = |column: &Column| match *column {
        Column::Simulated(a) => grid.names[a].as_str(),
        Column::Exact(_) => "exact",
        Column::BestName => "best of all",
        Column::BestValue => "its value",
    };
    let header = keys.iter().map(|it| it.symbol()).chain(columns.iter().map(heading));
    let mut table = Table::new(caption, header).align(0..keys.len(), Align::Left);
    let all_have_one_matrix = grid.cells_with_one_matrix() == grid.results.cells.len();
    let mut footnotes = Footnotes { all_have_one_matrix, ..Footnotes::default() };
    let bare = |mean: Option<Mean>| mean.map_or("–".into(), |mean| Cell::number(mean.value, 4));
    let shown = |mean| if grid.choices.no_errors { bare(mean) } else { with_error(mean) };
    for cell in &grid.results.cells {
        let values = columns.iter().map(|column| match *column {
            Column::Simulated(a) => cell.estimate(a, measure).map(|it| footnotes.marked(shown(it.mean), it)),
            Column::Exact(a) => {
                Some(cell.estimate(a, measure)?.exact.map_or("".into(), |it| Cell::number(it, 4)))
            }
            Column::BestName => Some(best(cell, measure).map_or("–".into(), |a| Cell::from(&grid.names[a]))),
            Column::BestValue => Some(bare(best(cell, measure).and_then(|a| cell.mean(a, measure)))),
        });
        if let Some(values) = values.collect::<Option<Vec<Cell>>>() {
            table.row(keys.iter().map(|it| Cell::from(it.level(cell))).chain(values));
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
    /// The table then says so once, and not by a mark on every value.
    all_have_one_matrix: bool,
    /// Each with the most undefined replications in any cell that it marks.
    notes: Vec<(Note, u64)>,
}

impl Footnotes {
    fn marked(&mut self, value: Cell, estimate: &Estimate) -> Cell {
        self.ranked |= estimate.standing.is_some();
        let standing = match estimate.standing {
            Some(Standing::Best) => "*",
            Some(Standing::Tied(_)) => "†",
            _ => "",
        };
        let note = estimate.note.filter(|&note| !(self.all_have_one_matrix && note == Note::OneMatrix));
        let note = note.map_or("", |note| self.mark_for(note, estimate.undefined));
        value.strong(standing == "*").mark([standing, note].concat())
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
        if self.all_have_one_matrix {
            table.note(ONE_MATRIX);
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
pub(super) fn events(grid: &Grid<'_>) -> Option<Table> {
    let results = grid.results;
    let header = ["Estimator", "used the fallback", "k = 0", "k = ∞"];
    let (mut table, mut any) = (Table::new("Replications over all cells", header), false);
    let counts: [fn(Events) -> u64; 3] = [|it| it.fallbacks, |it| it.k_zero, |it| it.k_infinite];
    let sum = |count: &dyn Fn(&CellResults) -> u64| results.cells.iter().map(count).sum::<u64>();
    let total = sum(&|cell| cell.replications) as f64;
    for (a, name) in grid.names.iter().enumerate() {
        let counts = counts.map(|count| sum(&|cell| count(cell.events[a])));
        if counts != [0; 3] {
            any = true;
            let shown = counts.map(|count| {
                format!("{} ({})", number::count(count), number::percent(count as f64 / total, 1))
            });
            table.row([name.clone()].into_iter().chain(shown));
        }
    }
    table.note("k = 0 is least squares, and for ridge k = ∞ is the intercept alone. Both count. results.csv has each cell's numbers.");
    any.then(|| labelled(grid, "events", table))
}
