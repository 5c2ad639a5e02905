//! The paper's two tables and two figures, from our run, and what we had to assume.

use collinear_sim::{CellResults, Key, Mean, Measure, Quantity, Results};

use super::means::{LM, METHODS, PCR, RIDGE, average, is_saturated, mean};
use super::published::Published;
use crate::study::charts::point;
use crate::{Align, Axis, Cell, Figure, Panel, Series, Table, number};

fn setting(results: &Results) -> String {
    format!("p = {}, {} replications", results.cells[0].cell.p, number::count(results.cells[0].replications))
}

/// With the same decimals throughout a table: `decimals`, and one more for each 100 times the paper's length.
fn aligned(mean: Mean, decimals: usize, results: &Results) -> Cell {
    let decimals = decimals + (results.cells[0].replications / 50).max(1).ilog10() as usize / 2;
    let error = mean.mcse.map(|mcse| format!(" ({})", number::fixed(mcse, decimals)));
    Cell::shown_as(mean.value, number::fixed(mean.value, decimals) + &error.unwrap_or_default())
}

fn fallback_mark(cell: &CellResults, method: usize) -> &'static str {
    if cell.events[method].fallbacks > 0 { "*" } else { "" }
}

fn note_fallbacks(table: &mut Table, results: &Results) {
    for cell in results.cells.iter().filter(|cell| cell.events[RIDGE].fallbacks > 0) {
        let (n, events) = (cell.cell.n, cell.events[RIDGE]);
        table.note(format!(
            "* At n = {n} the paper's rule for k is 0/0, so GCV chose it: k = 0 in {} of {} replications, and k = ∞ in {}.",
            events.k_zero, events.fallbacks, events.k_infinite
        ));
    }
}

pub(super) fn table1(results: &Results) -> Table {
    let caption = format!("Table 1. Mean R² in percent (Monte Carlo SE); {}", setting(results));
    let mut table = Table::new(caption, ["n", "LM", "PCR", "RIDGE", "RIDGE, explained"]);
    let columns =
        [(LM, Quantity::R2), (PCR, Quantity::R2), (RIDGE, Quantity::R2), (RIDGE, Quantity::R2Explained)];
    for cell in &results.cells {
        let entry = |(method, quantity)| {
            aligned(mean(cell, method, quantity, 100.0), 2, results).mark(fallback_mark(cell, method))
        };
        table.row([Cell::from(cell.cell.n)].into_iter().chain(columns.map(entry)));
    }
    table.note(
        "R² is 1 − RSS/TSS. The last column is Σ(fitted − ȳ)²/TSS, which differs from it only for ridge.",
    );
    note_fallbacks(&mut table, results);
    table
}

pub(super) fn table2(results: &Results) -> Table {
    let caption = format!("Table 2. Mean residual standard error (Monte Carlo SE); {}", setting(results));
    let (mut table, mut exact_fits) = (Table::new(caption, ["n", "LM", "PCR", "RIDGE"]), Vec::new());
    for cell in &results.cells {
        let entries = METHODS.map(|(method, name)| {
            let estimate = cell.estimate(method, Measure::Mean(Quantity::ResidualSe));
            let exact = estimate.map_or(0, |estimate| estimate.undefined);
            if exact > 0 {
                exact_fits.push(format!("{exact} for {name} at n = {}", cell.cell.n));
            }
            let entry =
                estimate.and_then(|it| it.mean).map_or(Cell::from(0), |mean| aligned(mean, 3, results));
            entry.mark([fallback_mark(cell, method), if exact > 0 { "†" } else { "" }].concat())
        });
        table.row([Cell::from(cell.cell.n)].into_iter().chain(entries));
    }
    for (label, cells) in mean_rows(results) {
        let means = METHODS.map(|(method, _)| {
            average(cells.iter().map(|cell| mean(cell, method, Quantity::ResidualSe, 1.0)))
        });
        table.row([Cell::from(label)].into_iter().chain(means.map(|mean| aligned(mean, 3, results))));
    }
    note_fallbacks(&mut table, results);
    table.note(format!(
        "† An exact fit has no residual SE and counts as undefined: {}. A cell of only exact fits prints as the paper's 0.",
        exact_fits.join(", ")
    ));
    table.note("The paper does not define its Table 2. The residual standard error is our reading of it.");
    table
}

/// The cells behind the mean row, with and without the saturated one.
pub(super) fn mean_rows(results: &Results) -> [(String, Vec<&CellResults>); 2] {
    let unsaturated = results.cells.iter().filter(|cell| !is_saturated(cell)).collect();
    [
        ("Mean".into(), results.cells.iter().collect()),
        (format!("Mean without n = {}", results.cells[0].cell.p + 1), unsaturated),
    ]
}

pub(super) fn figure(number: usize, label: &str, results: &Results, published: &Published) -> Figure {
    let sizes = results.cells.iter().map(|cell| cell.cell.n as f64);
    let mut panel = Panel::new(Axis::log("Sample size, n").ticks(sizes.clone()), Axis::linear(label));
    for (method, name) in METHODS {
        // Each method stands a little to one side, so that the error bars do not hide each other.
        let places = sizes.clone().map(|n| n * 1.025f64.powi(method as i32 - 1));
        let means =
            results.cells.iter().map(|cell| Some(mean(cell, method, published.quantity, published.scale)));
        let theirs = places.clone().zip(results.cells.iter().map(|cell| published.at(cell.cell.n, method)));
        panel = panel
            .series(Series::marked_line(name, places.zip(means).map(|(n, mean)| point(n, mean))))
            .series(Series::marked_line(format!("{name}, published"), theirs).faint().like(name));
    }
    let caption = format!(
        "Figure {number}. {label} by sample size; {}. Bars are 95% Monte Carlo intervals, set slightly apart, and the faint lines are the paper's.{}",
        setting(results),
        if published.quantity == Quantity::ResidualSe {
            " That they show the same quantity is our reading."
        } else {
            ""
        }
    );
    Figure::new(format!("figure{number}"), caption).panel(panel)
}

pub(super) fn assumptions(results: &Results) -> Table {
    let (cell, estimators) = (&results.cells[0].cell, results.study.estimators());
    let rows = [
        (
            "Predictors",
            format!(
                "standard normal, {}, redrawn in each replication",
                cell.describe(&[Key::Structure, Key::Correlation])
            ),
            "Its subject is collinearity, but it gives no value. Figure 3 varies it.",
        ),
        (
            "Response",
            cell.describe(&[Key::Beta, Key::Sigma, Key::PopulationR2]),
            "The population R² is the one calibrated value. It puts LM near Table 1 for n ≤ 60.",
        ),
        ("Equation 13", "centre, and scale to unit length".into(), "The printed denominator lacks its sum."),
        (
            "PCR",
            estimators[PCR].definition(),
            "It drops “small” eigenvalues, but gives no rule. Figure 3 varies it.",
        ),
        ("Ridge", estimators[RIDGE].definition(), "This is its equation 16, which is 0/0 at n = p + 1."),
        (
            "Table 1",
            "1 − RSS/TSS, with ridge's explained share beside it".into(),
            "The two rank ridge differently.",
        ),
        (
            "Table 2",
            "the residual standard error".into(),
            "It fits LM's 0 at n = 6, and about 1 elsewhere. The verdict also tries prediction error.",
        ),
    ];
    let mut table = Table::new("", ["Left open", "Our choice", "Reason"]).align(0..3, Align::Left);
    for (open, choice, reason) in rows {
        table.row([open, &choice, reason]);
    }
    table
}
