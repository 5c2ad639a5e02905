//! A line of text, and the room that it takes.

use plotters::style::RGBColor;

use super::fonts::{self, Run};
use super::palette::INK;
use crate::escape::printable;

pub const SMALL: f64 = 11.0;
pub const NORMAL: f64 = 12.5;
/// No label has room for more characters.
const LONGEST: usize = 300;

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
        // A paragraph separator would end the line for the shaper.
        let content = printable(content).replace('\u{2029}', " ").chars().take(LONGEST).collect();
        Self { content, size, colour: INK, bold: false, upright: false }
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

    pub fn runs(&self) -> Vec<Run<'_>> {
        fonts::runs(&self.content, self.bold)
    }

    pub fn width(&self) -> f64 {
        self.size * self.runs().iter().map(|run| run.width).sum::<f64>()
    }

    /// Made to fit a width, by smaller type down to `smallest` and then by an ellipsis.
    pub fn fitted(mut self, width: f64, smallest: f64) -> Self {
        self.size = (self.size * width / self.width().max(1.0)).clamp(smallest.min(self.size), self.size);
        if self.width() <= width + 0.1 {
            return self;
        }
        let cut = |end: usize| Self { content: format!("{}…", &self.content[..end]), ..self.clone() };
        let ends: Vec<usize> = self.content.char_indices().map(|(at, _)| at).collect();
        let fitting = ends.partition_point(|&end| cut(end).width() <= width + 0.1);
        cut(ends.get(fitting.saturating_sub(1)).copied().unwrap_or(0))
    }
}
