//! Rows of totals, means and the like, which would pass for outlying observations.
//!
//! A row is a summary if its numbers are a statistic of the rows above, to more digits than chance allows.
//! A label unlike its neighbours lowers the bar, and never suffices. A total that does not add up is known by
//! being far larger than any row, and about as large as all of them.

use std::{borrow::Cow, ops::Range};

use super::statistics::{Statistic, Tally, last_place};
use crate::{
    Column, Table,
    column::{Cell, Stored},
    resources::map_each,
};

/// A row is a summary if data would match as well less often than this, over all the rows tried.
const RARE: f64 = 2e-4;
/// How much less likely a row of data is to have a label unlike the rest, and one that names a summary.
const ODD_LABEL: f64 = 1e-2;
const TELLING_LABEL: f64 = 1e-4;
/// How likely a designed experiment is to have a row at its centre.
const CENTRE: f64 = 0.1;
/// How likely a last row of data is to dwarf all the others.
const GIANT: f64 = 0.05;
/// A total that misses by more than this share is known by its label and its size alone.
const ROUGHLY: f64 = 0.25;
const TELLING_WORDS: [&str; 7] = ["total", "totals", "subtotal", "sum", "mean", "average", "avg"];
/// How many of the last rows are tried for every statistic.
const LAST_ROWS: usize = 10;
/// How many rows show what a column is like.
const NEARBY: usize = 60;
/// Past this many rows, fewer columns are examined, and only their plain numbers.
const LONG: usize = 20_000;
/// Among fewer unlabelled rows, one may be the sum of the others by design, as in 1, 2, 3.
const FEWEST_ROWS_SUMMED: usize = 4;

/// A column of numbers that is examined.
struct Probe<'a> {
    column: &'a Column,
    values: Cow<'a, [f64]>,
    /// The last decimal place of its cells.
    unit: f64,
    /// Whether it has a few set levels, as a factor in an experiment does.
    is_designed: bool,
}

/// Rows of data between summaries, and each probe's tally of them.
#[derive(Clone)]
struct Block {
    rows: Range<usize>,
    tallies: Vec<Tally>,
}

struct Search<'a> {
    table: &'a Table,
    probes: Vec<Probe<'a>>,
    found: Vec<usize>,
    /// The blocks that a summary has closed.
    closed: Vec<Block>,
}

/// The summary rows of `table`, in order. If `keeps_means`, a mean alone is data: someone may want it predicted.
pub fn find(table: &Table, keeps_means: bool) -> Vec<usize> {
    let mut search = Search { table, probes: probes(table), found: Vec::new(), closed: Vec::new() };
    if search.probes.is_empty() {
        return Vec::new();
    }
    let mut block = if table.rows > LONG { search.plain_start() } else { search.block(0) };
    let mut row = block.rows.end;
    while row < table.rows {
        let run = search.summaries_from(row, &block);
        if run.is_empty() || keeps_means && run == [Statistic::Mean] {
            row += 1;
            search.extend(&mut block, row);
        } else {
            search.found.extend(row..row + run.len());
            row += run.len();
            let next = search.block(row);
            search.closed.push(std::mem::replace(&mut block, next));
        }
    }
    search.found
}

/// A few columns of numbers, from across the table.
fn probes(table: &Table) -> Vec<Probe<'_>> {
    let is_long = table.rows > LONG;
    let value = |column: &Column, row| column.cell(row, table.context()).number().unwrap_or(f64::NAN);
    let first_rows = table.rows.min(5);
    let is_numeric = |column: &&Column| {
        let numbers =
            (0..first_rows).map(|row| if is_long { column.numbers[row] } else { value(column, row) });
        column.stored == Stored::Numbers && 2 * numbers.filter(|value| !value.is_nan()).count() > first_rows
    };
    let numeric: Vec<_> = table.columns.iter().filter(is_numeric).collect();
    let count = numeric.len().min(if is_long { 4 } else { 12 });
    let probe = |index: usize| {
        let column = numeric[index * (numeric.len() - 1) / (count - 1).max(1)];
        let values = match is_long {
            true => Cow::from(&column.numbers),
            false => (0..table.rows).map(|row| value(column, row)).collect(),
        };
        let mut first: Vec<_> =
            values[..table.rows - 1].iter().take(NEARBY).copied().filter(|it| !it.is_nan()).collect();
        let (cells, unit) =
            (first.len(), first.iter().take(10).map(|&it| last_place(it)).fold(1.0, f64::min));
        first.sort_by(f64::total_cmp);
        first.dedup();
        Probe { column, values, unit, is_designed: first.len() <= 5 && 3 * first.len() <= 2 * cells }
    };
    (0..count).map(probe).collect()
}

impl Block {
    /// These rows with some `later` ones.
    fn with(&self, later: &Self) -> Self {
        let tallies = self.tallies.iter().zip(&later.tallies).map(|(ours, theirs)| ours.with(*theirs));
        Self { rows: self.rows.start..later.rows.end, tallies: tallies.collect() }
    }
}

impl Search<'_> {
    /// The rows of a long table before the first stretch with a summary. The stretches are searched in parallel.
    fn plain_start(&self) -> Block {
        let (end, cells) = (self.table.rows - LAST_ROWS, self.table.rows * self.probes.len());
        let ends: Vec<_> = (0..end).step_by(LONG).map(|start| end.min(start + LONG)).collect();
        let stretches = map_each(ends.iter().enumerate().collect(), cells, |(number, &end)| {
            let mut stretch = self.block(number * LONG);
            self.extend(&mut stretch, end);
            stretch
        });
        let mut above = vec![self.block(0)];
        stretches.iter().for_each(|stretch| above.push(above[above.len() - 1].with(stretch)));

        // A long table of bare numbers is a program's output, and is not worth the search for subtotals.
        let is_bare = self.table.columns.iter().all(|it| !it.may_have_gaps && it.stored == Stored::Numbers);
        let searched = above.iter().cloned().zip(ends).filter(|_| !is_bare).collect();
        let has_summary = map_each(searched, cells, |(mut block, end): (Block, usize)| {
            (block.rows.end..end).any(|row| {
                self.extend(&mut block, row);
                !self.summaries_from(row, &block).is_empty()
            })
        });
        above.swap_remove(has_summary.iter().position(|&has_one| has_one).unwrap_or(stretches.len()))
    }

    /// The statistic of each summary row from `row` on, given the `block` of data above it.
    fn summaries_from(&self, row: usize, block: &Block) -> Vec<Statistic> {
        let is_tried = row + LAST_ROWS >= self.table.rows || self.is_near(row, block);
        if is_tried && self.opens(row, block) { self.run(row, block) } else { Vec::new() }
    }

    fn block(&self, start: usize) -> Block {
        let origin =
            |probe: &Probe| probe.values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
        Block {
            rows: start..start,
            tallies: self.probes.iter().map(|probe| Tally::new(origin(probe))).collect(),
        }
    }

    fn extend(&self, block: &mut Block, end: usize) {
        for (tally, probe) in block.tallies.iter_mut().zip(&self.probes) {
            tally.extend(&probe.values[block.rows.end..end]);
        }
        block.rows.end = end;
    }

    /// A quick test that every summary among the data passes, and few other rows.
    fn is_near(&self, row: usize, block: &Block) -> bool {
        let figures = self.probes.iter().map(|probe| probe.values[row]).zip(&block.tallies);
        let mut figures = figures.filter(|(figure, _)| !figure.is_nan());
        let is_near_sum = |(figure, tally): (f64, &Tally)| {
            let miss = (figure - tally.sum).abs();
            miss < ROUGHLY * figure.abs() && (miss <= 0.02 * figure.abs() || tally.is_outgrown_by(figure))
        };
        let is_near_mean = |(figure, tally): (f64, &Tally)| {
            (figure * tally.count - tally.sum).abs() < 0.02 * (tally.high - tally.low) * tally.count
        };
        figures.clone().any(is_near_sum)
            || figures.clone().all(is_near_mean)
                && figures.clone().next().is_some()
                // A 4 on a scale from 1 to 7 is often the mean, and says nothing.
                && figures.all(|(figure, tally)| last_place(figure) < CENTRE * (tally.high - tally.low))
    }

    /// The statistic of each row in the run of summaries that starts at `start`, below `block`.
    fn run(&self, start: usize, block: &Block) -> Vec<Statistic> {
        let rows = start..self.table.rows.min(start + LAST_ROWS);
        let run: Vec<_> = rows.map_while(|row| self.best_match(row, start, block)).collect();
        let reaches_end = start + run.len() == self.table.rows;
        let is_convincing = |(row, &(statistic, chance)): (usize, &(Statistic, f64))| {
            let rows_tried = match statistic {
                _ if reaches_end => 1,
                // A sum soon outgrows the data, so only the first few rows could match it.
                Statistic::Sum => 10,
                Statistic::RoughSum => 1_000,
                _ => self.table.rows,
            };
            let label_needed = match statistic {
                Statistic::Sum if row > start || block.rows.len() >= FEWEST_ROWS_SUMMED => 1.0,
                Statistic::RoughSum | Statistic::Mean | Statistic::Spread if reaches_end => 1.0,
                Statistic::RoughSum => TELLING_LABEL,
                _ if statistic.is_commonplace() && run.len() == 1 => TELLING_LABEL,
                _ => ODD_LABEL,
            };
            let label_needed = f64::min(label_needed, RARE / rows_tried as f64 / chance);
            label_needed >= TELLING_LABEL && self.label(row, start, statistic) <= label_needed
        };
        let is_summary = (start..).zip(&run).any(is_convincing);
        if is_summary { run.into_iter().map(|(statistic, _)| statistic).collect() } else { Vec::new() }
    }

    /// Whether a run could start at `row`. What could be data, such as the greatest so far, needs a label.
    fn opens(&self, row: usize, block: &Block) -> bool {
        self.best_match(row, row, block).is_some_and(|(statistic, chance)| {
            let is_worth_a_look = chance < CENTRE || row + LAST_ROWS >= self.table.rows;
            !statistic.is_commonplace() && chance <= ODD_LABEL && block.rows.len() > 1
                || is_worth_a_look && self.label(row, row, statistic) < 1.0
        })
    }

    /// The statistic that `row` matches best in a run from `start`, and the chance of that.
    fn best_match(&self, row: usize, start: usize, block: &Block) -> Option<(Statistic, f64)> {
        // A grand total follows a subtotal, and covers some of the blocks before it too.
        let (statistics, blocks_back) = match start + LAST_ROWS >= self.table.rows {
            true => (&Statistic::EXACT[..], usize::MAX),
            false if row > start => (&Statistic::EXACT[..], NEARBY),
            false => (&[Statistic::Sum, Statistic::Mean][..], 0),
        };
        let wider = self.closed.iter().rev().take(blocks_back).scan(block.clone(), |scope, earlier| {
            *scope = earlier.with(scope);
            Some(scope.clone())
        });
        // A sum down the whole column counts the subtotals too.
        let has_subtotals = row + 1 == self.table.rows && (row > start || !self.found.is_empty());
        let everything = has_subtotals.then(|| {
            let mut all = self.block(0);
            self.extend(&mut all, row);
            all
        });
        let scopes = std::iter::once(block.clone()).chain(wider).chain(everything);
        let exact = scopes.clone().find_map(|scope| {
            let chances = statistics.iter().filter_map(|&it| Some((it, self.chance(row, &scope, it)?)));
            chances.min_by(|a, b| a.0.is_commonplace().cmp(&b.0.is_commonplace()).then(a.1.total_cmp(&b.1)))
        });
        exact.or_else(|| {
            let chance = scopes.filter_map(|scope| self.rough_chance(row, &scope)).reduce(f64::min)?;
            Some((Statistic::RoughSum, chance))
        })
    }

    /// If most numbers in `row` could be totals of `scope` that do not add up, about how likely data are to look so.
    fn rough_chance(&self, row: usize, scope: &Block) -> Option<f64> {
        let (mut telling, mut chances) = (0, Vec::new());
        for (probe, tally) in self.probes.iter().zip(&scope.tallies) {
            let Some(figure) = probe.column.cell(row, self.table.context()).number() else { continue };
            // A sum of values of both signs may look like any one of them.
            if tally.count < FEWEST_ROWS_SUMMED as f64 || !tally.is_outgrown_by(tally.sum) {
                continue;
            }
            telling += 1;
            let (share, smallness) = (figure / tally.sum, tally.largest() / figure.abs());
            if share >= 0.5 && smallness <= 0.5 {
                let miss = share.max(1.0 / share) - 1.0;
                // Among skewed data, the largest row is often near the sum of the rest, but seldom dwarfs them all.
                chances.push(if miss <= ROUGHLY {
                    (2.0 * miss * smallness.powi(2)).min(GIANT)
                } else {
                    GIANT
                });
            }
        }
        chances.sort_by(f64::total_cmp);
        // The other half of the columns may hold rates or means.
        chances.get(usize::checked_sub(telling, 1)? / 2).copied()
    }

    /// If the numbers in `row` are this `statistic` of `scope`, about how likely data are to match as well.
    fn chance(&self, row: usize, scope: &Block, statistic: Statistic) -> Option<f64> {
        let (mut figures, mut centres, mut far, mut chances) = (0, 0, 0, Vec::new());
        for (probe, tally) in self.probes.iter().zip(&scope.tallies) {
            let Some(figure) = probe.column.cell(row, self.table.context()).number() else { continue };
            figures += 1;
            let mut sorted = Vec::new();
            if statistic == Statistic::Quartile && scope.rows.len() <= LONG && chances.len() + 1 == figures {
                let data = scope.rows.clone().filter(|row| self.found.binary_search(row).is_err());
                sorted.extend(data.map(|row| probe.values[row]).filter(|value| !value.is_nan()));
                sorted.sort_by(f64::total_cmp);
            }
            // A spreadsheet works with more digits than it shows, so the cells' rounding counts too.
            let slack = match statistic {
                _ if probe.unit == 1.0 || tally.count < 2.0 => 0.0,
                Statistic::Sum => probe.unit * tally.count.sqrt(),
                Statistic::Mean | Statistic::Spread => probe.unit / tally.count.sqrt(),
                Statistic::Quartile => probe.unit / 2.0,
                _ => 0.0,
            };
            let values = tally.values(statistic, &sorted).into_iter().filter(|_| tally.count > 0.0);
            let Some(chance) =
                values.filter_map(|value| tally.coincidence(figure, value, slack)).reduce(f64::min)
            else {
                continue;
            };
            let is_midway =
                (tally.mean() - tally.low.midpoint(tally.high)).abs() <= 1e-9 * (tally.high - tally.low);
            let is_centre = statistic == Statistic::Mean && (probe.is_designed || is_midway);
            let is_far = tally.count >= FEWEST_ROWS_SUMMED as f64 && tally.is_outgrown_by(figure);
            (centres, far) =
                (centres + usize::from(is_centre), far + usize::from(is_far && statistic == Statistic::Sum));
            chances.push(match tally.count {
                _ if is_centre || figure == 0.0 => 1.0,
                1.0 => (last_place(figure) / figure.abs()).min(1.0),
                _ => chance,
            });
        }
        // A row of totals may have rates or means in some columns.
        let matches = chances.len() == figures || far > 0 && (far > 1 || 2 * chances.len() >= figures);
        chances.sort_by(f64::total_cmp);
        // Collinear columns match or miss together, so the second best counts for little and the rest for nothing.
        let chance =
            chances.first().filter(|_| matches)? * chances.get(1).map_or(1.0, |second| second.sqrt());
        // An experiment's centre point is at the mean of its factors, and near the mean of its response.
        Some(if 2 * centres >= figures {
            chance.max(CENTRE)
        } else if far > 0 {
            chance / 100.0
        } else {
            chance
        })
    }

    /// How likely a row of data is to be labelled as `row` is, given the rows above `start`.
    fn label(&self, row: usize, start: usize, statistic: Statistic) -> f64 {
        let context = self.table.context();
        let chance = |column: &Column| {
            let data = (0..start).rev().filter(|row| self.found.binary_search(row).is_err());
            let above: Vec<_> = data.take(NEARBY).map(|row| column.cell(row, context)).collect();
            let mut texts: Vec<_> = above.iter().filter_map(|cell| cell.text()).collect();
            let has_digit = |text: &&str| text.contains(|c: char| c.is_ascii_digit());
            let cell = column.cell(row, context);
            let Some(label) = cell.text().filter(|label| !texts.contains(label)) else {
                return if cell == Cell::Empty && !above.contains(&cell) { ODD_LABEL } else { 1.0 };
            };
            let are_codes = texts.iter().all(has_digit) && !has_digit(&label);
            let cells = texts.len();
            texts.sort_unstable();
            texts.dedup();
            let is_telling = |word: &str| {
                TELLING_WORDS.contains(&word) || statistic == Statistic::Quartile && word == "median"
            };
            if label.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_telling) {
                TELLING_LABEL
            } else if are_codes || 2 * texts.len() <= cells {
                ODD_LABEL
            } else {
                1.0
            }
        };
        self.table.columns.iter().take(3).map(chance).fold(1.0, f64::min)
    }
}
