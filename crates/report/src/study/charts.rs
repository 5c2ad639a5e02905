//! Line charts of a measure, in panels.

use collinear_sim::{CellResults, Mean, Measure, Quantity};

use super::grid::{Facet, Factor, Grid, Sheet};
use super::words::{ONE_MATRIX, title};
use crate::{Axis, Document, Figure, Panel, Point, Series};

/// With more lines than this, their intervals would hide each other.
const BANDED_LINES: usize = 8;
/// The panels across a page.
const COLUMNS: usize = 4;
/// The figures drawn for one measure, and where the user chose their panels.
const FIGURES: (usize, usize) = (8, 48);

/// With a 95% interval. An undefined mean leaves a gap.
pub fn point(x: f64, mean: Option<Mean>) -> Point {
    let Mean { value, mcse } = mean.unwrap_or(Mean { value: f64::NAN, mcse: None });
    Point::new(x, value).within(1.96 * mcse.unwrap_or(f64::NAN))
}

pub(super) fn lines(document: &mut Document, grid: &Grid<'_>, measure: Measure) {
    let (cells, estimators) = (&grid.results.cells, grid.results.study.estimators());
    let reports = |&a: &usize| cells.iter().any(|cell| cell.mean(a, measure).is_some());
    let charted: Vec<usize> = grid.shown.iter().copied().filter(reports).collect();
    let Some(&first) = charted.first() else { return };
    let caveat = if grid.cells_with_one_matrix() > 0 { format!(" {ONE_MATRIX}") } else { String::new() };
    let Some(&x) = grid.axes().first() else {
        let names = Axis::categories("", charted.iter().map(|&a| &grid.names[a]));
        let marks = charted.iter().zip(0..).map(|(&a, row)| {
            let Mean { value, mcse } =
                cells[0].mean(a, measure).unwrap_or(Mean { value: f64::NAN, mcse: None });
            let margin = 1.96 * mcse.unwrap_or(f64::NAN);
            // A line of one point is a marker that stays in the middle of its row.
            Series::marked_line(
                "",
                [Point::new(value, f64::from(row)).between(value - margin, value + margin)],
            )
            .like(&grid.names[a])
        });
        let panel = Panel::new(Axis::linear(title(measure)), names).all_series(marks);
        document.figure(
            Figure::new(
                measure.to_string(),
                format!("{}, with 95% Monte Carlo intervals.{caveat}", title(measure)),
            )
            .panel(panel)
            .style_order(&grid.names),
        );
        return;
    };

    let is_crowded = charted.len() > BANDED_LINES;
    let mut caption = format!("{} against {}", title(measure), x.symbol());
    caption += match is_crowded {
        true => ". With so many estimators, their Monte Carlo intervals are not drawn.",
        false => ", with 95% Monte Carlo intervals.",
    };
    if measure == Measure::Mean(Quantity::Coverage) {
        caption += " The grey line marks the nominal 95%.";
    }
    caption += &caveat;
    if charted.len() < grid.shown.iter().filter(|&&a| estimators[a].has(measure)).count() {
        caption += " Estimators for which it is undefined are left out; the table says why.";
    }
    let figure = |name: String, sheet: Sheet<'_>| {
        let cells = sheet.facets.iter().flat_map(|facet| &facet.cells);
        let values: Vec<f64> = cells
            .flat_map(|cell| charted.iter().filter_map(|&a| Some(cell.mean(a, measure)?.value)))
            .collect();
        let y = if is_a_size(measure) && spans_a_decade(&values) { Axis::log } else { Axis::linear };
        let panels =
            sheet.facets.iter().map(|it| line_panel(grid, it, x, y(title(measure)), &charted, measure));
        let mut figure = Figure::new(name, &caption)
            .title(&sheet.title)
            .panels(panels)
            .columns(sheet.columns)
            .style_order(&grid.names);
        if is_crowded && sheet.columns > 1 {
            figure = figure.panel_size((900 / sheet.columns as u32).clamp(220, 350), 290);
        }
        if is_a_size(measure) { figure } else { figure.shared_y() }
    };
    let sheets =
        grid.sheets(cells.iter().filter(|cell| cell.estimate(first, measure).is_some()), &[x], COLUMNS);
    add_figures(document, grid, &measure.to_string(), sheets, figure);
}

fn line_panel(
    grid: &Grid<'_>,
    facet: &Facet<'_>,
    x: &Factor,
    y: Axis,
    group: &[usize],
    measure: Measure,
) -> Panel {
    let numbers = x.numbers();
    let axis = match &numbers {
        Some(numbers) if numbers.len() > 8 && spans_a_decade(numbers) => Axis::log(x.symbol()),
        Some(numbers) if numbers.len() > 8 => Axis::linear(x.symbol()),
        Some(numbers) if spans_a_decade(numbers) => Axis::log(x.symbol()).ticks(numbers.clone()),
        Some(numbers) => Axis::linear(x.symbol()).ticks(numbers.clone()),
        None => Axis::categories(x.symbol(), &x.levels),
    };
    let along = |cell| numbers.as_ref().map_or(x.position(cell) as f64, |numbers| numbers[x.position(cell)]);
    let mut cells: Vec<(f64, &CellResults)> = facet.cells.iter().map(|&cell| (along(cell), cell)).collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    let panel = group.iter().fold(Panel::new(axis, y).title(&facet.title), |panel, &a| {
        let name = &grid.names[a];
        let points = cells.iter().map(|&(x, cell)| {
            let mean = cell.mean(a, measure);
            point(
                x,
                if group.len() > BANDED_LINES { mean.map(|mean| Mean { mcse: None, ..mean }) } else { mean },
            )
        });
        panel.series(match (&numbers, cells.len()) {
            (None, _) | (_, 1) => Series::points(name, points),
            (_, ..=15) => Series::marked_line(name, points).banded(),
            _ => Series::line(name, points).banded(),
        })
    });
    match measure {
        Measure::Mean(Quantity::Coverage) => panel.horizontal_line(0.95, "nominal"),
        _ => panel,
    }
}

pub(super) fn add_figures<'a>(
    document: &mut Document,
    grid: &Grid<'_>,
    name: &str,
    sheets: Vec<Sheet<'a>>,
    figure: impl Fn(String, Sheet<'a>) -> Figure,
) {
    let (count, most) = (sheets.len(), if grid.choices.panels.is_empty() { FIGURES.0 } else { FIGURES.1 });
    for (sheet, number) in sheets.into_iter().zip(1..=most) {
        document.figure(figure(if count == 1 { name.into() } else { format!("{name}_{number}") }, sheet));
    }
    if count > most {
        document.paragraph(format!(
            "Only the first {most} of {count} figures are drawn. Every value is in results.csv."
        ));
    }
}

fn is_a_size(measure: Measure) -> bool {
    use Quantity::{K, Penalty, ResidualSe};
    (measure.quantity().is_loss() || matches!(measure.quantity(), ResidualSe | K | Penalty))
        && !matches!(measure, Measure::BeatsOls(_))
}

fn spans_a_decade(values: &[f64]) -> bool {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    least > 0.0 && values.iter().any(|&value| value >= 10.0 * least)
}
