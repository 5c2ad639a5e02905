//! Places the panels, with room measured for their titles, ticks and labels.

use super::axis::Scale;
use super::geometry::{Rect, Xy};
use super::legend::{COLOUR_BAR_WIDTH, colour_bar, legend};
use super::marks::Plot;
use super::model::Figure;
use super::palette::{GRID, SOFT_INK};
use super::panel::Panel;
use super::pen::Styles;
use super::scene::{Scene, Shape};
use super::text::{Anchor, NORMAL, SMALL, Text};

const MARGIN: f64 = 12.0;
const LINE: f64 = 20.0;
const TICK: f64 = 4.0;
const LONGEST_TICK_LABEL: f64 = 170.0;

pub fn scene(figure: &Figure) -> Scene {
    let panels = &figure.panels;
    let columns = figure.columns.unwrap_or(match panels.len() {
        4 => 2,
        ..=9 => 3,
        _ => 4,
    });
    let columns = columns.min(panels.len()).max(1);
    let (width, height) = figure.panel_size.unwrap_or_else(|| panel_size(panels, columns));
    let mut plots = scaled(figure, Rect { left: 0.0, top: 0.0, width, height });

    // A label that every panel shares is written only at the grid's edge.
    let same = |label: fn(&Panel) -> &String| panels.iter().all(|panel| label(panel) == label(&panels[0]));
    let (same_x, same_y) = (same(|panel| &panel.x.label), same(|panel| &panel.y.label));
    let has_x_label = |i: usize| !panels[i].x.label.is_empty() && (!same_x || i + columns >= panels.len());
    let has_y_label = |i: usize| !panels[i].y.label.is_empty() && (!same_y || i.is_multiple_of(columns));
    let room = |present: bool| if present { LINE } else { 0.0 };

    let mut right = MARGIN;
    for column in 0..columns {
        let members = || (column..panels.len()).step_by(columns);
        let left = right + largest(members().map(|i| y_tick_room(&plots[i].y) + room(has_y_label(i))));
        members().for_each(|i| plots[i].area.left = left);
        right = left + width + 14.0;
    }
    let mut bottom = MARGIN + 1.4 * room(!figure.title.is_empty());
    for first in (0..panels.len()).step_by(columns) {
        let members = || first..panels.len().min(first + columns);
        let top =
            bottom + largest(members().map(|i| room(!panels[i].title.is_empty()) + flag_room(&panels[i])));
        members().for_each(|i| plots[i].area.top = top);
        bottom =
            top + height + largest(members().map(|i| x_tick_room(&plots[i]) + room(has_x_label(i)))) + 8.0;
    }

    let (mut scene, styles) = (Scene::default(), Styles::new(&figure.style_order, panels));
    for (i, plot) in plots.iter().enumerate() {
        grid(&mut scene, plot);
        plot.draw(&mut scene, &styles);
        axes(&mut scene, plot);
        labels(&mut scene, plot, has_x_label(i), has_y_label(i));
    }
    if let Some(heat) = panels.iter().find_map(|panel| panel.heat.as_ref()) {
        colour_bar(&mut scene, &heat.scale, plots[columns - 1].area);
        right += COLOUR_BAR_WIDTH - 14.0;
    }
    let span = Rect { left: MARGIN, top: bottom, width: right - MARGIN, height: 0.0 };
    let title = Text::new(&figure.title, 14.5).bold().fitted(span.width, 10.0);
    scene.text(title, (span.centre().0, MARGIN + 8.0), Anchor::Middle);
    bottom += legend(&mut scene, panels, &styles, span);
    scene.size = ((right + MARGIN).ceil(), (bottom + 4.0).ceil());
    scene
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

fn panel_size(panels: &[Panel], columns: usize) -> Xy {
    let (width, height): Xy = match columns {
        1 => (600.0, 340.0),
        2 => (350.0, 250.0),
        3 => (245.0, 190.0),
        _ => (195.0, 160.0),
    };
    let Some(panel) = panels.first() else { return (width, height) };
    let count = |count: Option<usize>| count.map(|count| count as f64);
    match (count(panel.x.category_count()), count(panel.y.category_count())) {
        (Some(across), Some(down)) if panel.heat.is_some() => {
            let cell = (width.min(520.0) / across.max(down)).min(64.0);
            ((cell * across).max(120.0), (cell * down).max(120.0))
        }
        (Some(across), Some(down)) => ((96.0 * across).clamp(150.0, width), (36.0 * down).clamp(72.0, 900.0)),
        (None, Some(down)) => (width.min(520.0), (24.0 * down).clamp(96.0, 720.0)),
        _ => (width, height),
    }
}

fn scaled<'a>(figure: &'a Figure, area: Rect) -> Vec<Plot<'a>> {
    let all_y: Vec<f64> =
        figure.panels.iter().filter(|_| figure.shared_y).flat_map(|it| it.extent(true)).collect();
    let (across, down) = ((area.width / 80.0).clamp(3.5, 8.0), (area.height / 50.0).clamp(3.5, 8.0));
    let plot = |panel: &'a Panel| {
        let Panel { x, y, .. } = panel;
        let y = if figure.shared_y { y.scale(&all_y, down) } else { y.scale(&panel.extent(true), down) };
        Plot { panel, area, x: x.scale(&panel.extent(false), across), y }
    };
    figure.panels.iter().map(plot).collect()
}

fn tick_label(label: &str) -> Text {
    Text::new(label, SMALL).fitted(LONGEST_TICK_LABEL, SMALL)
}

fn widest_label(scale: &Scale) -> f64 {
    largest(scale.ticks.iter().map(|(_, label)| tick_label(label).width()))
}

fn y_tick_room(scale: &Scale) -> f64 {
    widest_label(scale) + TICK + 6.0
}

/// Whether the categories' names must be turned to fit.
fn turns_labels(plot: &Plot) -> bool {
    plot.x
        .axis
        .category_count()
        .is_some_and(|count| widest_label(&plot.x) + 4.0 > plot.area.width / count as f64)
}

fn x_tick_room(plot: &Plot) -> f64 {
    TICK + 5.0 + if turns_labels(plot) { widest_label(&plot.x) } else { SMALL }
}

/// The room above a panel for the labels of its vertical lines.
fn flag_room(panel: &Panel) -> f64 {
    if panel.references.iter().any(|line| line.vertical && !line.label.is_empty()) { 15.0 } else { 2.0 }
}

fn grid(scene: &mut Scene, plot: &Plot) {
    let area = plot.area;
    for (tick, _) in plot.x.ticks.iter().filter(|_| plot.x.axis.category_count().is_none()) {
        let x = plot.locate(*tick, 1.0).0;
        scene.line((x, area.top), (x, area.bottom()), GRID, 0.8);
    }
    for (tick, _) in plot.y.ticks.iter().filter(|_| plot.y.axis.category_count().is_none()) {
        let y = plot.locate(1.0, *tick).1;
        scene.line((area.left, y), (area.right(), y), GRID, 0.8);
    }
    // Rules between the categories show which one a displaced point belongs to.
    let has_groups = plot.panel.lies_flat() && plot.panel.series.len() > 1;
    for row in 1..plot.y.axis.category_count().filter(|_| has_groups).unwrap_or(0) {
        let y = plot.locate(1.0, row as f64 - 0.5).1;
        scene.line((area.left, y), (area.right(), y), GRID, 1.2);
    }
}

/// The frame and ticks. A tick whose label would run into the last one is left out.
fn axes(scene: &mut Scene, plot: &Plot) {
    let (area, turned) = (plot.area, turns_labels(plot));
    let (left, top, right, bottom) = (area.left, area.top, area.right(), area.bottom());
    let points = vec![(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
    scene.shapes.push(Shape::Path { points, colour: SOFT_INK, width: 0.9 });

    let mut free_from = f64::NEG_INFINITY;
    for (tick, label) in &plot.x.ticks {
        let (x, text) = (plot.locate(*tick, 1.0).0, tick_label(label));
        let half = if turned { SMALL / 2.0 + 1.0 } else { text.width() / 2.0 + 2.0 };
        if x - half >= free_from - 0.01 {
            free_from = x + half;
            scene.line((x, bottom), (x, bottom + TICK), SOFT_INK, 0.9);
            match turned {
                true => scene.text(text.upright(), (x, bottom + TICK + 3.0), Anchor::End),
                false => scene.text(text, (x, bottom + TICK + 9.0), Anchor::Middle),
            }
        }
    }
    let mut last = f64::INFINITY;
    for (tick, label) in &plot.y.ticks {
        let y = plot.locate(1.0, *tick).1;
        if (y - last).abs() >= SMALL + 2.0 {
            last = y;
            scene.line((left - TICK, y), (left, y), SOFT_INK, 0.9);
            scene.text(tick_label(label), (left - TICK - 3.0, y), Anchor::End);
        }
    }
}

fn labels(scene: &mut Scene, plot: &Plot, has_x_label: bool, has_y_label: bool) {
    let (panel, area, (x, y)) = (plot.panel, plot.area, plot.area.centre());
    let title = Text::new(&panel.title, 12.0).bold().fitted(area.width + 20.0, 8.5);
    scene.text(title, (x, area.top - flag_room(panel) - 9.0), Anchor::Middle);
    if has_x_label {
        let label = Text::new(&panel.x.label, NORMAL).fitted(area.width + 20.0, 9.0);
        scene.text(label, (x, area.bottom() + x_tick_room(plot) + 12.0), Anchor::Middle);
    }
    if has_y_label {
        let label = Text::new(&panel.y.label, NORMAL).upright().fitted(area.height + 30.0, 9.0);
        scene.text(label, (area.left - y_tick_room(&plot.y) - 12.0, y), Anchor::Middle);
    }
}
