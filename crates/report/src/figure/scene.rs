//! Shapes and text on a page.

use plotters::style::RGBColor;

use super::geometry::{Rect, Xy, along, distance};
use super::text::{Anchor, Text};

pub enum Shape {
    Path {
        points: Vec<Xy>,
        colour: RGBColor,
        width: f64,
    },
    Polygon {
        points: Vec<Xy>,
        colour: RGBColor,
        opacity: f64,
    },
    Disc {
        centre: Xy,
        radius: f64,
        colour: RGBColor,
    },
    Block {
        area: Rect,
        colour: RGBColor,
    },
    /// Equal cells that fill an area, row by row.
    Mosaic {
        area: Rect,
        columns: usize,
        colours: Vec<RGBColor>,
    },
}

/// Shapes in the order that they are painted, and text above them all.
#[derive(Default)]
pub struct Scene {
    pub size: Xy,
    pub shapes: Vec<Shape>,
    pub texts: Vec<(Text, Xy, Anchor)>,
}

impl Scene {
    pub fn text(&mut self, text: Text, at: Xy, anchor: Anchor) {
        if !text.content.is_empty() {
            self.texts.push((text, at, anchor));
        }
    }

    pub fn block(&mut self, area: Rect, colour: RGBColor) {
        self.shapes.push(Shape::Block { area, colour });
    }

    pub fn line(&mut self, from: Xy, to: Xy, colour: RGBColor, width: f64) {
        self.shapes.push(Shape::Path { points: vec![from, to], colour, width });
    }

    /// A path cut into dashes, which plotters' backends do not draw themselves.
    pub fn dashed(&mut self, points: &[Xy], colour: RGBColor, width: f64, dash: &[f64]) {
        let Some(&start) = points.first() else { return };
        let (mut piece, mut turn, mut left) =
            (vec![start], 0, dash.first().copied().unwrap_or(f64::INFINITY));
        let mut finish = |points: Vec<Xy>, turn: usize| {
            if turn.is_multiple_of(2) && points.len() > 1 {
                self.shapes.push(Shape::Path { points, colour, width });
            }
        };
        for pair in points.windows(2) {
            let (mut from, to) = (pair[0], pair[1]);
            while distance(from, to) > left {
                from = along(from, to, left / distance(from, to));
                piece.push(from);
                finish(std::mem::replace(&mut piece, vec![from]), turn);
                turn += 1;
                left = dash[turn % dash.len()];
            }
            left -= distance(from, to);
            piece.push(to);
        }
        finish(piece, turn);
    }
}
