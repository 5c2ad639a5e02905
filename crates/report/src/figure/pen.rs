//! The look of each series, which all the panels of a figure share.

use plotters::style::RGBColor;

use super::geometry::Xy;
use super::palette::{GRID, PAPER, SOFT_INK, Style, blend};
use super::panel::{Panel, Series};
use super::scene::{Scene, Shape};

/// The names that have a style, in order of first appearance.
pub struct Styles<'a>(Vec<&'a str>);

impl<'a> Styles<'a> {
    pub fn new(first: &'a [String], panels: &'a [Panel]) -> Self {
        let mut names: Vec<&str> = first.iter().map(String::as_str).collect();
        for panel in panels {
            let categories =
                panel.tiles.iter().map(|tile| tile.category.as_str()).filter(|it| !it.is_empty());
            // Series with no name share a style of their own, unless they are faint, and so grey.
            let coloured = panel.series.iter().filter(|it| !(it.faint && it.style_name().is_empty()));
            for name in coloured.map(Series::style_name).chain(categories) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        Self(names)
    }

    pub fn of(&self, name: &str) -> Style {
        Style(self.0.iter().position(|&known| known == name).unwrap_or(0))
    }

    pub fn fill(&self, category: &str) -> RGBColor {
        if category.is_empty() { GRID } else { self.of(category).tint() }
    }
}

/// How one series is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    style: Style,
    colour: RGBColor,
    faint: bool,
    pub radius: f64,
}

impl Pen {
    pub fn new(series: &Series, styles: &Styles) -> Self {
        let (style, faint) = (styles.of(series.style_name()), series.faint);
        let hue = if faint && series.style_name().is_empty() { SOFT_INK } else { style.colour() };
        let colour = blend(hue, PAPER, if faint { 0.6 } else { 0.0 });
        Self { style, colour, faint, radius: if faint { 2.8 } else { 3.3 } }
    }

    pub fn colour(self) -> RGBColor {
        self.colour
    }

    pub fn stroke(self, scene: &mut Scene, points: &[Xy]) {
        scene.dashed(points, self.colour(), if self.faint { 1.2 } else { 1.7 }, self.style.dash());
    }

    pub fn mark(self, scene: &mut Scene, centre: Xy) {
        let (points, colour) = (self.style.marker(centre, self.radius), self.colour());
        scene.shapes.push(match points.is_empty() {
            true => Shape::Disc { centre, radius: self.radius, colour },
            false => Shape::Polygon { points, colour, opacity: 1.0 },
        });
    }
}
