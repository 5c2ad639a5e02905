//! Maps of which estimator wins where.

use collinear_sim::{CellResults, Measure, Standing};

use super::charts::add_figures;
use super::grid::{Factor, Grid, Sheet};
use super::words::describe;
use crate::{Axis, Document, Figure, Panel, Tile};

const TILES_ALONG_AN_AXIS: usize = 30;
/// In CSS pixels.
const PAGE: usize = 1000;
const LETTER: usize = 7;

/// The estimator with the least mean loss.
pub fn best(cell: &CellResults, measure: Measure) -> Option<usize> {
    cell.estimates
        .iter()
        .find(|it| it.measure == measure && it.standing == Some(Standing::Best))
        .map(|it| it.estimator)
}

pub fn maps(document: &mut Document, grid: &Grid<'_>, measure: Measure) {
    let axes: Vec<&Factor> =
        grid.axes().into_iter().filter(|it| it.levels.len() <= TILES_ALONG_AN_AXIS).take(2).collect();
    let winners = grid.results.cells.iter().filter_map(|cell| best(cell, measure));
    let rivals = grid.results.study.estimators().iter().filter(|it| !it.is_oracle()).count();
    let (Some(x), Some(longest), 2..) =
        (axes.first(), winners.map(|a| grid.names[a].chars().count()).max(), rivals)
    else {
        return;
    };
    let y = axes.get(1);
    let tile = |cell: &&CellResults| {
        let ties = cell
            .estimates
            .iter()
            .filter(|it| it.measure == measure && matches!(it.standing, Some(Standing::Tied(_))));
        let category = best(cell, measure).map(|a| grid.names[a].clone());
        let label = match (&category, ties.count()) {
            (None, _) => "not ranked".into(),
            (Some(name), 0) => name.clone(),
            (Some(name), tied) => format!("{name}\n+{tied} tied"),
        };
        let row = y.map_or(0, |y| y.position(cell));
        Tile { column: x.position(cell), row, category: category.unwrap_or_default(), label }
    };
    let axis = |factor: &&Factor| Axis::categories(factor.symbol(), &factor.levels);
    let width = x.levels.len() * (LETTER * longest.clamp(8, (120 / x.levels.len()).max(8)) + 6);
    let height = 38 * y.map_or(1, |y| y.levels.len()) + 2;
    let figure = |name: String, sheet: Sheet<'_>| {
        let panels = sheet.facets.iter().map(|facet| {
            let panel = Panel::new(axis(x), y.map_or(Axis::categories("", [""]), axis));
            panel.title(&facet.title).tiles(facet.cells.iter().map(tile))
        });
        let (loss, _) = describe(measure.quantity());
        let caption = format!("The estimator with the least {loss} in each cell, and how many tie with it.");
        let heading =
            format!("Least {loss}{}{}", if sheet.title.is_empty() { "" } else { ": " }, sheet.title);
        let figure = Figure::new(name, caption).title(heading).panels(panels).style_order(&grid.names);
        figure.columns(sheet.columns).panel_size(width as u32, height as u32)
    };
    let sheets = grid.sheets(grid.results.cells.iter(), &axes, (PAGE / width).max(1));
    add_figures(document, grid, &format!("winners_{measure}"), sheets, figure);
}
