//! Faceted line charts of a measure, and maps of who wins where.

use collinear_sim::{CellResults, Mean, Measure, Quantity, Standing};

use super::grid::{Facet, Factor, Grid, symbol, titles};
use super::{describe, title};
use crate::{Axis, Document, Figure, Panel, Point, Series, Tile};

/// What one figure can show legibly.
const LINES: usize = 8;
const PANELS: usize = 12;
const TILES_ALONG_AN_AXIS: usize = 30;
/// The figures drawn for one measure.
const FIGURES: usize = 8;

/// With a 95% interval. An undefined mean leaves a gap.
pub(crate) fn point(x: f64, mean: Option<Mean>) -> Point {
    let Mean { value, mcse } = mean.unwrap_or(Mean { value: f64::NAN, mcse: None });
    Point::new(x, value).within(1.96 * mcse.unwrap_or(f64::NAN))
}

pub(super) fn lines(document: &mut Document, grid: &Grid<'_>, measure: Measure) {
    let estimators = grid.results.study.estimators();
    let reports = |&a: &usize| grid.results.cells.iter().any(|cell| cell.mean(a, measure).is_some());
    let charted: Vec<usize> = (0..estimators.len()).filter(reports).collect();
    let Some((&first, rest)) = charted.split_first() else { return };
    let Some(&x) = grid.by_merit().first() else {
        let names = Axis::categories("", charted.iter().map(|&a| &estimators[a].name));
        let points = charted
            .iter()
            .zip(0..)
            .map(|(&a, i)| point(f64::from(i), grid.results.cells[0].mean(a, measure)));
        let panel = Panel::new(names, Axis::linear(title(measure))).series(Series::points("", points));
        document.figure(
            Figure::new(measure.to_string(), format!("{}, with 95% intervals.", title(measure))).panel(panel),
        );
        return;
    };

    // The first estimator is in every group, as a reference.
    let mut groups: Vec<Vec<usize>> =
        evenly(rest, LINES - 1).map(|group| [&[first], group].concat()).collect();
    if groups.is_empty() {
        groups.push(vec![first]);
    }
    let others = grid.others(&[x]);
    let mut facets = grid.facets(&others);
    facets.retain(|facet| facet.cells.iter().any(|cell| cell.estimate(first, measure).is_some()));
    let (columns, per_figure) = arrangement(&others);
    let parts = facets.chunks(per_figure).flat_map(|facets| groups.iter().map(move |group| (facets, group)));
    let figure = |name: String, (facets, group): (&[Facet<'_>], &Vec<usize>)| {
        let cells = facets.iter().flat_map(|facet| &facet.cells);
        let values: Vec<f64> =
            cells.flat_map(|cell| group.iter().filter_map(|&a| Some(cell.mean(a, measure)?.value))).collect();
        let y = if is_a_size(measure) && spans_a_decade(&values) {
            Axis::log(title(measure))
        } else {
            Axis::linear(title(measure))
        };
        let mut caption =
            format!("{} against {}, with 95% Monte Carlo intervals.", title(measure), symbol(x.key));
        if charted.len() < estimators.iter().filter(|it| it.has(measure)).count() {
            caption += " Estimators for which it is undefined are left out; the table says why.";
        }
        let (shared, own) = titles(facets);
        let panels = facets
            .iter()
            .zip(own)
            .map(|(facet, own)| line_panel(grid, facet, x, y.clone(), group, measure).title(own));
        let figure =
            Figure::new(name, caption).title(shared).panels(panels).columns(columns.min(facets.len()));
        let figure = if estimators.len() <= LINES { in_study_colours(figure, grid) } else { figure };
        if is_a_size(measure) { figure } else { figure.shared_y() }
    };
    add_figures(document, &measure.to_string(), parts.collect(), figure);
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
        Some(numbers) if numbers.len() > 8 && spans_a_decade(numbers) => Axis::log(symbol(x.key)),
        Some(numbers) if numbers.len() > 8 => Axis::linear(symbol(x.key)),
        Some(numbers) if spans_a_decade(numbers) => Axis::log(symbol(x.key)).ticks(numbers.clone()),
        Some(numbers) => Axis::linear(symbol(x.key)).ticks(numbers.clone()),
        None => Axis::categories(symbol(x.key), x.shown_levels()),
    };
    let along = |cell| numbers.as_ref().map_or(x.position(cell) as f64, |numbers| numbers[x.position(cell)]);
    let mut cells: Vec<(f64, &CellResults)> = facet.cells.iter().map(|&cell| (along(cell), cell)).collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    let panel = group.iter().fold(Panel::new(axis, y), |panel, &a| {
        let name = &grid.results.study.estimators()[a].name;
        let points = cells.iter().map(|&(x, cell)| point(x, cell.mean(a, measure)));
        panel.series(match (&numbers, cells.len()) {
            (None, _) | (_, 1) => Series::points(name, points),
            (_, ..=15) => Series::marked_line(name, points).banded(),
            _ => Series::line(name, points).banded(),
        })
    });
    match measure {
        Measure::Mean(Quantity::Coverage) => panel.horizontal_line(0.95, ""),
        _ => panel,
    }
}

pub(super) fn winners(document: &mut Document, grid: &Grid<'_>, measure: Measure) {
    let estimators = grid.results.study.estimators();
    let axes: Vec<&Factor> =
        grid.by_merit().into_iter().filter(|it| it.levels.len() <= TILES_ALONG_AN_AXIS).take(2).collect();
    if axes.is_empty() || estimators.iter().filter(|it| !it.is_oracle()).count() < 2 {
        return;
    }
    let tile = |cell: &CellResults| {
        let standings = cell
            .estimates
            .iter()
            .filter(|it| it.measure == measure)
            .filter_map(|it| Some((it.estimator, it.standing?)));
        let best = standings.clone().find(|&(_, standing)| standing == Standing::Best);
        let category = best.map(|(a, _)| estimators[a].name.clone()).unwrap_or_default();
        let label = match standings.filter(|(_, standing)| matches!(standing, Standing::Tied(_))).count() {
            _ if best.is_none() => "not ranked".into(),
            0 => category.clone(),
            tied => format!("{category}\n+{tied} tied"),
        };
        Tile {
            column: axes[0].position(cell),
            row: axes.get(1).map_or(0, |y| y.position(cell)),
            category,
            label,
        }
    };
    let axis = |factor: Option<&&Factor>| {
        factor.map_or(Axis::categories("", [""]), |it| Axis::categories(symbol(it.key), it.shown_levels()))
    };
    let (others, longest) =
        (grid.others(&axes), estimators.iter().map(|it| it.name.chars().count()).max().unwrap_or(0));
    let width = axes[0].levels.len() * (7 * longest.clamp(7, (120 / axes[0].levels.len()).max(7)) + 10);
    let height = 38 * axes.get(1).map_or(1, |y| y.levels.len()) + 2;
    let ((columns, per_figure), facets) = (arrangement(&others), grid.facets(&others));
    let figure = |name: String, facets: &[Facet<'_>]| {
        let ((shared, own), (loss, _)) = (titles(facets), describe(measure.quantity()));
        let panels = facets.iter().zip(own).map(|(facet, own)| {
            let tiles = facet.cells.iter().map(|cell| tile(cell));
            Panel::new(axis(axes.first()), axis(axes.get(1))).title(own).tiles(tiles)
        });
        let caption = format!("The estimator with the least {loss} in each cell, and how many tie with it.");
        let heading = format!("Least {loss}{}{shared}", if shared.is_empty() { "" } else { ": " });
        let figure = in_study_colours(Figure::new(name, caption).title(heading).panels(panels), grid);
        figure.columns(columns.min(facets.len()).min(1000 / width)).panel_size(width as u32, height as u32)
    };
    add_figures(document, &format!("winners_{measure}"), facets.chunks(per_figure).collect(), figure);
}

fn in_study_colours(figure: Figure, grid: &Grid<'_>) -> Figure {
    figure.style_order(grid.results.study.estimators().iter().map(|it| &it.name))
}

fn add_figures<T>(document: &mut Document, name: &str, parts: Vec<T>, figure: impl Fn(String, T) -> Figure) {
    let count = parts.len();
    for (part, number) in parts.into_iter().zip(1..=FIGURES) {
        document.figure(figure(if count == 1 { name.into() } else { format!("{name}_{number}") }, part));
    }
    if count > FIGURES {
        document.paragraph(format!(
            "Only the first {FIGURES} of {count} figures are drawn. Every value is in results.csv."
        ));
    }
}

/// Panels in a row and in a figure, such that rows and figures follow the last factors' levels.
fn arrangement(factors: &[&Factor]) -> (usize, usize) {
    let sizes = factors.iter().rev().scan(1, |size, factor| {
        *size *= factor.levels.len();
        Some(*size)
    });
    let columns = sizes.clone().next().filter(|&size| size <= 4).unwrap_or(3);
    (
        columns,
        sizes.take_while(|&size| size <= PANELS).last().filter(|&size| size >= PANELS / 2).unwrap_or(PANELS),
    )
}

/// In as few groups as hold at most `most`, of nearly equal size.
fn evenly<T>(items: &[T], most: usize) -> impl Iterator<Item = &[T]> {
    items.chunks(items.len().div_ceil(items.len().div_ceil(most).max(1)).max(1))
}

fn is_a_size(measure: Measure) -> bool {
    use Quantity::{CoefMse, K, PredictionMse, ResidualSe};
    matches!(measure.quantity(), CoefMse | PredictionMse | ResidualSe | K)
        && !matches!(measure, Measure::BeatsOls(_))
}

fn spans_a_decade(values: &[f64]) -> bool {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    least > 0.0 && values.iter().any(|&value| value >= 10.0 * least)
}
