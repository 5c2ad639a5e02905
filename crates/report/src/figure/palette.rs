//! Colours, markers and dashes.

use std::f64::consts::TAU;

use plotters::style::RGBColor;

use super::geometry::Xy;

pub const INK: RGBColor = RGBColor(28, 36, 48);
pub const SOFT_INK: RGBColor = RGBColor(96, 104, 116);
pub const GRID: RGBColor = RGBColor(231, 234, 238);
pub const PAPER: RGBColor = RGBColor(255, 255, 255);

/// Okabe and Ito's palette without its yellow, then three of Paul Tol's muted colours.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
    RGBColor(51, 34, 136),
];

/// Lengths drawn and skipped in turn. Colours, markers and dashes repeat at different periods.
const DASHES: [&[f64]; 6] =
    [&[], &[8.0, 4.0], &[2.5, 3.0], &[10.0, 3.0, 2.5, 3.0], &[15.0, 4.0], &[5.0, 5.0]];

/// Each marker's corners, the turn of the first from the top, and its outer and inner radii.
const MARKERS: [(usize, f64, f64, f64); 7] = [
    (0, 0.0, 1.0, 1.0),
    (4, 0.125, 1.25, 1.25),
    (3, 0.0, 1.35, 1.35),
    (4, 0.0, 1.3, 1.3),
    (3, 0.5, 1.35, 1.35),
    (10, 0.0, 1.5, 0.7),
    (8, 0.125, 1.55, 0.55),
];

/// The look of the n-th series of a figure.
#[derive(Clone, Copy)]
pub struct Style(pub usize);

impl Style {
    pub fn colour(self) -> RGBColor {
        COLOURS[self.0 % COLOURS.len()]
    }

    /// A fill that dark text can be read on. It pales with each round of the colours.
    pub fn tint(self) -> RGBColor {
        blend(self.colour(), PAPER, [0.45, 0.72, 0.86][self.0 / COLOURS.len() % 3])
    }

    pub fn dash(self) -> &'static [f64] {
        DASHES[self.0 % DASHES.len()]
    }

    /// The marker's corners, or none for a circle.
    pub fn marker(self, (x, y): Xy, radius: f64) -> Vec<Xy> {
        let (corners, turn, outer, inner) = MARKERS[self.0 % MARKERS.len()];
        let corner = |i: usize| {
            let (sin, cos) = (TAU * (turn + i as f64 / corners as f64)).sin_cos();
            let reach = radius * if i.is_multiple_of(2) { outer } else { inner };
            (x + reach * sin, y - reach * cos)
        };
        (0..corners).map(corner).collect()
    }
}

pub fn blend(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let mix = |a: u8, b: u8| (f64::from(a) + share * (f64::from(b) - f64::from(a))).round() as u8;
    RGBColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

/// Dark or light text, whichever reads better on `fill`.
pub fn ink_on(fill: RGBColor) -> RGBColor {
    let luma = 0.299 * f64::from(fill.0) + 0.587 * f64::from(fill.1) + 0.114 * f64::from(fill.2);
    if luma > 135.0 { INK } else { PAPER }
}

const DIVERGING: [RGBColor; 5] = [
    RGBColor(33, 102, 172),
    RGBColor(146, 197, 222),
    RGBColor(250, 250, 250),
    RGBColor(244, 165, 130),
    RGBColor(178, 24, 43),
];

/// How a heat map's values become colours.
#[derive(Clone, Debug)]
pub struct ColourScale {
    pub(super) label: String,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl ColourScale {
    /// From blue at `low`, through white, to red at `high`.
    pub fn diverging(label: impl Into<String>, low: f64, high: f64) -> Self {
        let (low, high) = if low < high && (high - low).is_finite() { (low, high) } else { (0.0, 1.0) };
        Self { label: label.into(), low, high }
    }

    pub(super) fn colour(&self, value: f64) -> RGBColor {
        if value.is_nan() {
            return RGBColor(200, 200, 200);
        }
        let position = 4.0 * ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        let stop = (position as usize).min(3);
        blend(DIVERGING[stop], DIVERGING[stop + 1], position - stop as f64)
    }
}
