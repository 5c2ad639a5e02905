//! True errors under both directions of β, at the paper's p and at the larger ones that it suggests.

use collinear_sim::{Beta, CellResults, Mean, Measure, Quantity};

use super::means::{METHODS, PCR, RIDGE, is_positive, sample_sizes};
use super::runs::Runs;
use crate::study::charts::point;
use crate::study::tables::with_error;
use crate::study::words::title;
use crate::{Align, Axis, Cell, Document, Figure, Panel, Series, Table};

const DIRECTIONS: [(Beta, &str); 2] = [(Beta::Equal, "favourable"), (Beta::Trailing, "unfavourable")];

fn pcr_beats_ridge(cell: &CellResults, loss: Quantity) -> bool {
    cell.difference(RIDGE, PCR, loss).is_some_and(is_positive)
}

/// Cells report a median where the mean may not exist.
fn median(cell: &CellResults, method: usize, loss: Quantity) -> Option<Mean> {
    cell.mean(method, Measure::Median(loss))
}

pub(super) fn error_table<'a>(cells: impl Iterator<Item = &'a CellResults> + Clone, loss: Quantity) -> Table {
    let p = cells.clone().next().map_or(0, |cell| cell.cell.p);
    let caption = format!("{} at p = {p} and correlation 0.9 (Monte Carlo SE)", title(Measure::Mean(loss)));
    let mut table =
        Table::new(caption, ["β", "n", "LM", "PCR", "RIDGE", "RIDGE − PCR"]).align([0], Align::Left);
    for (beta, direction) in DIRECTIONS {
        for cell in cells.clone().filter(|cell| cell.cell.beta == beta) {
            let values = METHODS.map(|(method, _)| match median(cell, method, loss) {
                None => with_error(cell.mean(method, Measure::Mean(loss))),
                median => with_error(median).mark("†"),
            });
            let difference = cell.difference(RIDGE, PCR, loss).filter(|_| median(cell, PCR, loss).is_none());
            table.row(
                [direction.into(), Cell::from(cell.cell.n)]
                    .into_iter()
                    .chain(values)
                    .chain([with_error(difference)]),
            );
        }
    }
    table.note("The favourable β has equal coefficients. The unfavourable one is (1, −1, 0, …), at the same population R².");
    table.note("† The median, since LM's mean is infinite when n ≤ p + 2.");
    table
}

pub(super) fn add_to(document: &mut Document, runs: &Runs) {
    let all = [&runs.converged, &runs.unfavourable].into_iter().chain(&runs.wider).flat_map(|run| &run.cells);
    let (loss, mut panels, mut findings) = (Quantity::PredictionMse, Vec::new(), Vec::new());
    for (beta, direction) in DIRECTIONS {
        for p in [&runs.converged].into_iter().chain(&runs.wider).map(|run| run.cells[0].cell.p) {
            let cells = all.clone().filter(|cell| {
                cell.cell.p == p && cell.cell.beta == beta && median(cell, PCR, loss).is_none()
            });
            let axis = Axis::log("Sample size, n").ticks([10.0, 20.0, 30.0, 50.0, 100.0]);
            let panel = Panel::new(axis, Axis::log(title(Measure::Mean(loss))))
                .title(format!("p = {p}, {direction} β"));
            panels.push(METHODS.iter().fold(panel, |panel, &(method, name)| {
                let points = cells
                    .clone()
                    .map(|cell| point(cell.cell.n as f64, cell.mean(method, Measure::Mean(loss))));
                panel.series(Series::marked_line(name, points).banded())
            }));
            let better = sample_sizes(cells, |cell| pcr_beats_ridge(cell, loss));
            findings.push(format!(
                "At p = {p} with the {direction} β, PCR predicts better than ridge at {better}."
            ));
        }
    }
    let caption =
        "Expected squared error on a new row, at correlation 0.9 and where n > p + 2. The floor is σ² = 1.";
    document
        .heading("The paper's suggestion: more than five predictors")
        .paragraph("These runs keep our correlation and our rule for components.")
        .bullets(findings);
    document.figure(Figure::new("predictors", caption).panels(panels).columns(3).shared_y());
    for run in &runs.wider {
        document
            .table(error_table(run.cells.iter(), loss))
            .table(error_table(run.cells.iter(), Quantity::CoefMse));
    }
}
