//! A simulation study's results as tidy files, tables, charts and a page.

mod charts;
mod grid;
mod manifest;
mod tables;
mod tidy;

use collinear_sim::{Length, Loss, Measure, Quantity, Results, Standing};

use crate::{Align, Cell, Document, Table, number};
use grid::Grid;
pub use manifest::manifest;
pub use tidy::{comparisons_csv, replayed_data_csv, replayed_fits_csv, results_csv};
pub(crate) use {charts::point, tables::with_error};

/// Past this many cells, a table is better read from `results.csv`.
const TABULATED_CELLS: usize = 1_000;

/// The whole report: who wins, the set-up, and each measure's charts and tables.
pub fn report(results: &Results) -> Document {
    let (mut document, grid) = (overview(results), Grid::new(results));
    for measure in measures(results).into_iter().filter(|&measure| is_ranked(measure)) {
        charts::winners(&mut document, &grid, measure);
    }
    set_up(&mut document, results);
    for measure in measures(results) {
        document.heading(title(measure)).paragraph(definition(measure));
        charts::lines(&mut document, &grid, measure);
        tabulate(&mut document, &grid, measure);
    }
    if let Some(table) = tables::events(results) {
        document.heading("Fallbacks and boundaries").table(table);
    }
    document
}

/// Who wins, and the tables if they are few enough for a terminal.
pub fn summary(results: &Results) -> Document {
    let (mut document, grid, measures) = (overview(results), Grid::new(results), measures(results));
    if results.cells.len() * results.study.estimators().len() * measures.len() <= 600 {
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

fn overview(results: &Results) -> Document {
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
    let ranked: Vec<Measure> = measures(results).into_iter().filter(|&measure| is_ranked(measure)).collect();
    if !ranked.is_empty() && study.estimators().len() > 1 {
        document.table(scoreboard(results, &ranked));
    }
    document
}

fn scoreboard(results: &Results, measures: &[Measure]) -> Table {
    let columns = measures
        .iter()
        .flat_map(|measure| [format!("Least {}", describe(measure.quantity()).0), "tied".into()]);
    let mut table =
        Table::new("The cells that each estimator wins", ["Estimator".into()].into_iter().chain(columns));
    for (a, estimator) in results.study.estimators().iter().enumerate().filter(|(_, it)| !it.is_oracle()) {
        let counts = measures.iter().flat_map(|&measure| {
            let standings = results.cells.iter().filter_map(|cell| cell.estimate(a, measure)?.standing);
            let tied = standings.clone().filter(|standing| matches!(standing, Standing::Tied(_))).count();
            [standings.filter(|&standing| standing == Standing::Best).count(), tied].map(Cell::from)
        });
        table.row([Cell::from(&estimator.name)].into_iter().chain(counts));
    }
    table.note("Tied means within two Monte Carlo SEs of the best, by paired differences. Cells whose mean errors may not exist are left out.");
    table
}

fn set_up(document: &mut Document, results: &Results) {
    let mut design = Table::new("Design", ["Key", "Levels"]).align([1], Align::Left);
    for (key, mut levels) in grid::resolved_design(results) {
        if levels.len() > 20 {
            levels.splice(18..levels.len() - 1, ["…".into()]);
        }
        design.row([key.name(), &levels.join(", ")]);
    }
    let mut estimators = Table::new("Estimators", ["Name", "Definition"]).align([1], Align::Left);
    for estimator in results.study.estimators() {
        estimators.row([estimator.name.clone(), estimator.definition()]);
    }
    if results.cells.iter().any(|it| it.cell.population_r2.or(it.cell.beta_norm).is_none()) {
        design.note("β has length 1, unless its values are given or fitted.");
    }
    estimators.note(
        "Predictors are centred and scaled to unit length. λ are the eigenvalues of their correlation matrix, α the \
         least-squares coefficients of its components, kⱼ = s²/αⱼ², mⱼ = √kⱼ and tⱼ = λⱼs²/((n−p)s² + λⱼαⱼ²).",
    );
    document.heading("Set-up").table(design).table(estimators);
}

/// A heading, and an axis label.
pub(crate) fn title(measure: Measure) -> String {
    match measure {
        Measure::Mean(quantity) => {
            let (noun, _) = describe(quantity);
            if matches!(quantity, Quantity::K | Quantity::D) {
                format!("Mean {noun}")
            } else {
                capitalised(noun)
            }
        }
        Measure::Median(quantity) => format!("Median {}", describe(quantity).0),
        Measure::Bias2 => "Squared bias".into(),
        Measure::Variance => "Variance".into(),
        Measure::Efficiency(Loss::Coefficients) => "Coefficient efficiency".into(),
        Measure::Efficiency(Loss::Prediction) => "Prediction efficiency".into(),
        Measure::BeatsOls(Loss::Coefficients) => "Share beating OLS".into(),
        Measure::BeatsOls(Loss::Prediction) => "Share beating OLS in prediction".into(),
        _ => measure.to_string(),
    }
}

fn definition(measure: Measure) -> String {
    let (noun, formula) = describe(measure.quantity());
    match measure {
        Measure::Median(_) => format!("{measure} is the median of {formula}, to within 0.5%."),
        Measure::Bias2 => format!("{measure} is ‖mean b − β‖², over the slopes."),
        Measure::Variance => {
            format!("{measure} is the mean of ‖b − mean b‖². With bias2 it adds up to coef_mse.")
        }
        Measure::Efficiency(_) => {
            format!("{measure} is the {noun} of least squares over the estimator's. Above 1 is better.")
        }
        Measure::BeatsOls(_) => format!(
            "{measure} is the share of replications in which {formula} is smaller than for least squares."
        ),
        _ => format!("{measure} is the mean of {formula}."),
    }
}

fn describe(quantity: Quantity) -> (&'static str, &'static str) {
    match quantity {
        Quantity::R2 => ("R²", "1 − RSS/TSS"),
        Quantity::R2Explained => ("explained R²", "Σ(fitted − ȳ)²/TSS"),
        Quantity::ResidualSe => ("residual SE", "√(RSS/residual degrees of freedom)"),
        Quantity::CoefMse => ("coefficient MSE", "the slopes' squared error ‖b − β‖²"),
        Quantity::PredictionMse => ("prediction MSE", "the expected squared error on a new row"),
        Quantity::SignErrors => {
            ("sign errors", "the share of non-zero slopes whose estimate has the wrong sign")
        }
        Quantity::Coverage => (
            "coverage",
            "the share of slopes inside b ± t·SE, a nominal 95% interval that ignores bias and tuning",
        ),
        Quantity::K => ("k", "the chosen penalty"),
        Quantity::D => ("d", "Liu's chosen d"),
        _ => ("components", "the chosen number of components"),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
