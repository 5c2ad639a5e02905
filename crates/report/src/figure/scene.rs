//! Shapes on a page, in CSS pixels from its top left.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont};
use plotters::style::RGBColor;

use super::palette::INK;
use crate::document::escape::printable;

pub type Xy = (f64, f64);

pub const SMALL: f64 = 11.0;
pub const NORMAL: f64 = 12.5;

static FONTS: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| FontRef::try_from_slice(bytes).expect("the embedded fonts are valid"))
});

#[derive(Clone, Copy)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn spanning(a: Xy, b: Xy) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), width: (a.0 - b.0).abs(), height: (a.1 - b.1).abs() }
    }

    pub fn around((x, y): Xy, width: f64, height: f64) -> Self {
        Self { left: x - width / 2.0, top: y - height / 2.0, width, height }
    }

    pub fn right(&self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    pub fn centre(&self) -> Xy {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    /// The nearest point within.
    pub fn clamp(&self, (x, y): Xy) -> Xy {
        (x.clamp(self.left, self.right()), y.clamp(self.top, self.bottom()))
    }

    pub fn contains(&self, at: Xy) -> bool {
        distance(at, self.clamp(at)) < 0.01
    }

    /// The part of a segment that lies within (Liang and Barsky's method).
    pub fn clip(&self, a: Xy, b: Xy) -> Option<(Xy, Xy)> {
        let (mut enter, mut leave) = (0f64, 1f64);
        for (from, to, low, high) in
            [(a.0, b.0, self.left, self.right()), (a.1, b.1, self.top, self.bottom())]
        {
            if from != to {
                let (s, t) = ((low - from) / (to - from), (high - from) / (to - from));
                (enter, leave) = (enter.max(s.min(t)), leave.min(s.max(t)));
            } else if from < low - 0.01 || from > high + 0.01 {
                return None;
            }
        }
        (enter <= leave).then(|| (along(a, b, enter), along(a, b, leave)))
    }
}

pub fn distance(a: Xy, b: Xy) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

fn along(a: Xy, b: Xy, share: f64) -> Xy {
    (a.0 + share * (b.0 - a.0), a.1 + share * (b.1 - a.1))
}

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

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// One line of text, centred across its direction on the point where it is placed.
#[derive(Clone)]
pub struct Text {
    pub content: String,
    pub size: f64,
    pub colour: RGBColor,
    pub bold: bool,
    /// Whether it reads from bottom to top.
    pub upright: bool,
}

impl Text {
    pub fn new(content: &str, size: f64) -> Self {
        Self { content: printable(content), size, colour: INK, bold: false, upright: false }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn upright(self) -> Self {
        Self { upright: true, ..self }
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    pub fn font(&self, zoom: f64) -> PxScaleFont<&'static FontRef<'static>> {
        let font = &FONTS[usize::from(self.bold)];
        let height_per_em = font.height_unscaled() / font.units_per_em().unwrap_or(2048.0);
        font.as_scaled((self.size * zoom) as f32 * height_per_em)
    }

    pub fn width(&self) -> f64 {
        let font = self.font(1.0);
        self.content.chars().map(|c| f64::from(font.h_advance(font.glyph_id(c)))).sum()
    }

    /// Made to fit a width, by smaller type down to `smallest` and then by an ellipsis.
    pub fn fitted(mut self, width: f64, smallest: f64) -> Self {
        self.size = (self.size * width / self.width().max(1.0)).clamp(smallest.min(self.size), self.size);
        let mut kept: Vec<char> = self.content.chars().take(300).collect();
        while self.width() > width + 0.1 && kept.pop().is_some() {
            self.content = kept.iter().chain(&['…']).collect();
        }
        self
    }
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
