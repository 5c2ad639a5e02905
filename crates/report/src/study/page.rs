//! A study's report and its summary.

use collinear_sim::{Length, Measure, Quantity, Results, Standing};

use super::choices::Choices;
use super::grid::{Factor, Grid, resolved_design};
use super::words::{ONE_MATRIX, definition, describe, title};
use super::{charts, tables, winners};
use crate::{Align, Cell, Document, Table, number};

/// Past this many cells, a table is better read from `results.csv`.
const TABULATED_CELLS: usize = 1_000;

/// The whole report: who wins, the set-up, and each measure's charts and tables.
pub fn report(results: &Results) -> Document {
    report_with(results, &Choices::default())
}

/// The [`report`], as its author wants it.
pub fn report_with(results: &Results, choices: &Choices) -> Document {
    let grid = Grid::new(results, choices);
    let mut document = overview(&grid);
    for measure in measures(results).into_iter().filter(|&measure| is_ranked(measure)) {
        winners::maps(&mut document, &grid, measure);
    }
    set_up(&mut document, &grid);
    for measure in measures(results) {
        document.heading(title(measure)).paragraph(definition(measure));
        charts::lines(&mut document, &grid, measure);
        tabulate(&mut document, &grid, measure);
    }
    if let Some(table) = tables::events(&grid) {
        document.heading("Fallbacks and boundaries").table(table);
    }
    document
}

/// Who wins, and the tables if they are few enough for a terminal.
pub fn summary(results: &Results) -> Document {
    summary_with(results, &Choices::default())
}

/// The [`summary`], as its author wants it.
pub fn summary_with(results: &Results, choices: &Choices) -> Document {
    let grid = Grid::new(results, choices);
    let (mut document, measures) = (overview(&grid), measures(results));
    if results.cells.len() * grid.shown.len() * measures.len() <= 600 {
        for measure in measures {
            tabulate(&mut document, &grid, measure);
        }
    }
    document
}

fn tabulate(document: &mut Document, grid: &Grid<'_>, measure: Measure) {
    if grid.results.cells.len() > TABULATED_CELLS {
        document.paragraph("There are too many cells for a table. Every value is in results.csv.");
        return;
    }
    for table in tables::of_measure(grid, measure) {
        document.table(table);
    }
}

/// Those that some cell reports, in the study's order.
fn measures(results: &Results) -> Vec<Measure> {
    let mut reported = Vec::new();
    for estimate in results.cells.iter().flat_map(|cell| &cell.estimates) {
        if !reported.contains(&estimate.measure) {
            reported.push(estimate.measure);
        }
    }
    let asked = results.study.measures();
    reported.sort_by_key(|measure| asked.iter().position(|it| it == measure).unwrap_or(asked.len()));
    reported
}

fn is_ranked(measure: Measure) -> bool {
    matches!(measure, Measure::Mean(quantity) if quantity.is_loss())
}

fn overview(grid: &Grid<'_>) -> Document {
    let results = grid.results;
    let (study, counts) = (&results.study, results.cells.iter().map(|cell| cell.replications));
    let (fewest, most) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
    let mut length = number::count(fewest)
        + &if most > fewest { format!(" to {}", number::count(most)) } else { String::new() };
    length += if most == 1 { " replication" } else { " replications" };
    if let Length::Precision(precision) = study.length() {
        length += &format!(" (for a precision of {precision})");
    }
    let cells = match results.cells.len() {
        1 => "One cell".into(),
        cells => format!("{} cells", number::count(cells as u64)),
    };
    let mut document = Document::new(study.title().unwrap_or("Simulation study"));
    document.paragraph(format!(
        "{cells} of {length}, from seed {}. Every estimator sees the same draws.",
        study.seed()
    ));
    if study.estimators().iter().any(|it| it.has(Measure::Mean(Quantity::K))) {
        document.paragraph(study.penalty_matrix());
    }
    if grid.cells_with_one_matrix() > 0 {
        document.paragraph(format!("{ONE_MATRIX} To average over several, set matrices = 20 in the design."));
    }
    if study.short_names().iter().zip(study.estimators()).any(|(short, estimator)| *short != estimator.name) {
        document.paragraph(
            "Long formulas are numbered here, and written out in the report's table of estimators. To choose a \
             label, give the estimator a name.",
        );
    }
    let ranked: Vec<Measure> = measures(results).into_iter().filter(|&measure| is_ranked(measure)).collect();
    if !ranked.is_empty() && study.estimators().len() > 1 {
        document.table(scoreboard(grid, &ranked));
    }
    document
}

fn scoreboard(grid: &Grid<'_>, measures: &[Measure]) -> Table {
    let results = grid.results;
    let columns = measures
        .iter()
        .flat_map(|measure| [format!("Least {}", describe(measure.quantity()).0), "tied".into()]);
    let mut table = tables::labelled(
        grid,
        "wins",
        Table::new("The cells that each estimator wins", ["Estimator".into()].into_iter().chain(columns)),
    );
    for (a, _) in results.study.estimators().iter().enumerate().filter(|(_, it)| !it.is_oracle()) {
        let counts = measures.iter().flat_map(|&measure| {
            let standings = results.cells.iter().filter_map(|cell| cell.estimate(a, measure)?.standing);
            let tied = standings.clone().filter(|standing| matches!(standing, Standing::Tied(_))).count();
            [standings.filter(|&standing| standing == Standing::Best).count(), tied].map(Cell::from)
        });
        table.row([Cell::from(&grid.names[a])].into_iter().chain(counts));
    }
    table.note("Tied means within two Monte Carlo SEs of the best, by paired differences. Cells whose mean errors may not exist are left out.");
    table
}

fn set_up(document: &mut Document, grid: &Grid<'_>) {
    let results = grid.results;
    let mut design = Table::new("Design", ["Key", "Levels"]).align([1], Align::Left).label("design");
    for Factor { key, mut levels, .. } in resolved_design(results) {
        if levels.len() > 20 {
            levels.splice(18..levels.len() - 1, ["…".into()]);
        }
        design.row([key.name(), &levels.join(", ")]);
    }
    let mut estimators = tables::labelled(
        grid,
        "estimators",
        Table::new("Estimators", ["Name", "Definition"]).align([1], Align::Left),
    );
    for (estimator, name) in results.study.estimators().iter().zip(&grid.names) {
        estimators.row([name.clone(), estimator.definition()]);
    }
    if results.cells.iter().any(|it| it.cell.population_r2.or(it.cell.beta_norm).is_none()) {
        design.note("β has length 1, unless its values are given or fitted.");
    }
    estimators.note(format!(
        "{} λ are the eigenvalues of the matrix that k is added to, α the least-squares coefficients of its components, kⱼ = s²/αⱼ², \
         mⱼ = √kⱼ and tⱼ = λⱼs²/((n−p)s² + λⱼαⱼ²).",
        results.study.penalty_matrix()
    ));
    document.heading("Set-up").table(design).table(estimators);
}
