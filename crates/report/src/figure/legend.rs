//! The keys that explain a figure's styles and colours.

use plotters::style::RGBColor;

use super::axis::linear_ticks;
use super::geometry::{Rect, Xy};
use super::palette::{ColourScale, INK, PAPER, blend};
use super::panel::{Geometry, Panel};
use super::pen::{Pen, Styles};
use super::scene::{Scene, Shape};
use super::text::{Anchor, NORMAL, SMALL, Text};

const KEY_WIDTH: f64 = 36.0;
const ROW_HEIGHT: f64 = 19.0;
const MAX_ENTRIES: usize = 256;

/// The room that a colour bar takes beside the panels.
pub const COLOUR_BAR_WIDTH: f64 = 92.0;

enum Key {
    Pen(Pen, Geometry),
    Fill(RGBColor),
}

/// Draws the legend in aligned columns, centred under `span`, and returns its height.
pub fn legend(scene: &mut Scene, panels: &[Panel], styles: &Styles, span: Rect) -> f64 {
    let mut entries: Vec<(&str, Key)> = Vec::new();
    for panel in panels {
        let series = panel
            .series
            .iter()
            .map(|series| (series.name.as_str(), Key::Pen(Pen::new(series, styles), series.geometry)));
        let tiles =
            panel.tiles.iter().map(|tile| (tile.category.as_str(), Key::Fill(styles.fill(&tile.category))));
        for (name, key) in series.chain(tiles) {
            if !name.is_empty() && entries.len() < MAX_ENTRIES && entries.iter().all(|entry| entry.0 != name)
            {
                entries.push((name, key));
            }
        }
    }
    if entries.is_empty() {
        return 0.0;
    }
    // Tiles come in any order, and series that share a style stay together.
    entries.sort_by_key(|(name, key)| if matches!(key, Key::Fill(_)) { styles.of(name).0 } else { 0 });
    let label = |name: &str| Text::new(name, 12.0).fitted((span.width - KEY_WIDTH - 24.0).min(320.0), 10.0);
    let widths: Vec<f64> = entries.iter().map(|(name, _)| KEY_WIDTH + label(name).width() + 24.0).collect();
    let column_widths =
        |rows: usize| widths.chunks(rows).map(|column| column.iter().fold(0f64, |a, &b| a.max(b)));
    let rows = (1..entries.len())
        .find(|&rows| column_widths(rows).sum::<f64>() <= span.width)
        .unwrap_or(entries.len());
    let left = span.centre().0 - (column_widths(rows).sum::<f64>() - 18.0) / 2.0;
    for (i, (name, key)) in entries.iter().enumerate() {
        let x = left + column_widths(rows).take(i / rows).sum::<f64>();
        let y = span.top + ROW_HEIGHT * ((i % rows) as f64 + 0.5);
        draw_key(scene, key, (x, y));
        scene.text(label(name), (x + KEY_WIDTH + 6.0, y), Anchor::Start);
    }
    ROW_HEIGHT * rows as f64 + 6.0
}

fn draw_key(scene: &mut Scene, key: &Key, (x, y): Xy) {
    let swatch = Rect::around((x + KEY_WIDTH - 9.0, y), 18.0, 12.0);
    match *key {
        Key::Fill(colour) => scene.block(swatch, colour),
        Key::Pen(pen, Geometry::Bars) => scene.block(swatch, blend(pen.colour(), PAPER, 0.15)),
        Key::Pen(pen, Geometry::Points) => pen.mark(scene, swatch.centre()),
        Key::Pen(pen, geometry) => {
            pen.stroke(scene, &[(x, y), (x + KEY_WIDTH, y)]);
            if geometry == Geometry::MarkedLine {
                pen.mark(scene, (x + KEY_WIDTH / 2.0, y));
            }
        }
    }
}

/// Draws a colour bar to the right of a panel.
pub fn colour_bar(scene: &mut Scene, scale: &ColourScale, panel: Rect) {
    const STEPS: usize = 64;
    let area = Rect::around((panel.right() + 24.0, panel.centre().1), 13.0, panel.height.min(240.0));
    let range = scale.high - scale.low;
    let colour = |i: usize| scale.colour(scale.high - range * (i as f64 + 0.5) / STEPS as f64);
    scene.shapes.push(Shape::Mosaic { area, columns: 1, colours: (0..STEPS).map(colour).collect() });
    for (value, label) in linear_ticks(scale.low, scale.high, 4.0, false) {
        let y = area.bottom() - area.height * (value - scale.low) / range;
        scene.line((area.right(), y), (area.right() + 3.0, y), INK, 0.8);
        scene.text(Text::new(&label, SMALL).fitted(38.0, 7.0), (area.right() + 6.0, y), Anchor::Start);
    }
    let title = Text::new(&scale.label, NORMAL).upright().fitted(panel.height, 9.0);
    scene.text(title, (area.right() + 54.0, area.centre().1), Anchor::Middle);
}
