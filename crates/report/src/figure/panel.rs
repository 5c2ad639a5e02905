//! What one panel shows.

use super::axis::Axis;
use super::palette::ColourScale;

/// A position, with an optional interval for y. `(x, y)` converts into it.
///
/// On a categorical axis the coordinate is the category's index. A point that its axis cannot show
/// (not finite, or not positive on a log axis) is skipped, and leaves a gap in a line.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) interval: Option<(f64, f64)>,
}

impl Point {
    /// A point with no interval.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }

    /// With an interval from `low` to `high`. It is for x where the y axis is categorical.
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { interval: (low.is_finite() && high.is_finite()).then_some((low, high)), ..self }
    }

    /// With the interval y ± `margin`.
    pub fn within(self, margin: f64) -> Self {
        self.between(self.y - margin, self.y + margin)
    }
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self::new(x, y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Geometry {
    Line,
    MarkedLine,
    Points,
    Bars,
}

/// Points that are drawn alike. A series with an empty name stays out of the legend.
///
/// Intervals are drawn as error bars, unless the series is [`banded`](Self::banded).
#[derive(Clone, Debug)]
pub struct Series {
    pub(super) name: String,
    pub(super) points: Vec<Point>,
    pub(super) geometry: Geometry,
    pub(super) banded: bool,
    pub(super) faint: bool,
    like: Option<String>,
}

impl Series {
    /// A line.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item: Into<Point>>) -> Self {
        let (name, points) = (name.into(), points.into_iter().map(Into::into).collect());
        Self { name, points, geometry: Geometry::Line, banded: false, faint: false, like: None }
    }

    /// A line with a marker at each point.
    pub fn marked_line(name: impl Into<String>, points: impl IntoIterator<Item: Into<Point>>) -> Self {
        Self { geometry: Geometry::MarkedLine, ..Self::line(name, points) }
    }

    /// Markers alone.
    pub fn points(name: impl Into<String>, points: impl IntoIterator<Item: Into<Point>>) -> Self {
        Self { geometry: Geometry::Points, ..Self::line(name, points) }
    }

    /// Bars, which lie flat where the y axis is categorical.
    pub fn bars(name: impl Into<String>, points: impl IntoIterator<Item: Into<Point>>) -> Self {
        Self { geometry: Geometry::Bars, ..Self::line(name, points) }
    }

    /// Draws the intervals as a band.
    pub fn banded(self) -> Self {
        Self { banded: true, ..self }
    }

    /// Draws it pale and behind the rest, for comparison; in grey if it has no name.
    pub fn faint(self) -> Self {
        Self { faint: true, ..self }
    }

    /// Takes the colour, marker and dash of the series with this name.
    pub fn like(self, name: impl Into<String>) -> Self {
        Self { like: Some(name.into()), ..self }
    }

    pub(super) fn style_name(&self) -> &str {
        self.like.as_ref().unwrap_or(&self.name)
    }
}

/// One tile of a categorical map.
#[derive(Clone, Debug)]
pub struct Tile {
    /// Its index on the x axis.
    pub column: usize,
    /// Its index on the y axis, from the top.
    pub row: usize,
    /// What sets its colour, and names it in the legend. An empty category is grey.
    pub category: String,
    /// The text inside, of one or more lines.
    pub label: String,
}

#[derive(Clone, Debug)]
pub(super) struct Heat {
    pub values: Vec<Vec<f64>>,
    pub scale: ColourScale,
}

#[derive(Clone, Debug)]
pub(super) struct Reference {
    pub vertical: bool,
    pub at: f64,
    pub label: String,
}

/// A pair of axes and what is drawn between them.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    pub(super) references: Vec<Reference>,
    pub(super) diagonal: bool,
    pub(super) labels: Vec<(Point, String)>,
    pub(super) tiles: Vec<Tile>,
    pub(super) heat: Option<Heat>,
}

impl Panel {
    /// An empty panel.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self {
            title: String::new(),
            x,
            y,
            series: vec![],
            references: vec![],
            diagonal: false,
            labels: vec![],
            tiles: vec![],
            heat: None,
        }
    }

    /// Sets the title above the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a series.
    pub fn series(self, series: Series) -> Self {
        self.all_series([series])
    }

    /// Adds several series.
    pub fn all_series(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    /// Adds a reference line at height `y`. The label may be empty.
    pub fn horizontal_line(mut self, y: f64, label: impl Into<String>) -> Self {
        self.references.push(Reference { vertical: false, at: y, label: label.into() });
        self
    }

    /// Adds a reference line at `x`. The label may be empty.
    pub fn vertical_line(mut self, x: f64, label: impl Into<String>) -> Self {
        self.references.push(Reference { vertical: true, at: x, label: label.into() });
        self
    }

    /// Adds the reference line y = x, and gives both axes the same range.
    pub fn diagonal(self) -> Self {
        Self { diagonal: true, ..self }
    }

    /// Writes a name beside each of these points, which a series should draw. No name overlaps another:
    /// earlier ones choose their place first, and one that finds no room, or is past the 100th, is left out.
    pub fn labels<P: Into<Point>, T: Into<String>>(
        mut self,
        labels: impl IntoIterator<Item = (P, T)>,
    ) -> Self {
        self.labels.extend(labels.into_iter().map(|(point, text)| (point.into(), text.into())));
        self
    }

    /// Fills the panel with a heat map, given row by row from the top. Both axes should be categorical.
    pub fn heat_map(self, values: Vec<Vec<f64>>, scale: ColourScale) -> Self {
        Self { heat: Some(Heat { values, scale }), ..self }
    }

    /// Adds labelled tiles. Both axes should be categorical.
    pub fn tiles(mut self, tiles: impl IntoIterator<Item = Tile>) -> Self {
        self.tiles.extend(tiles);
        self
    }

    /// Whether values run along x, from categories on y.
    pub(super) fn lies_flat(&self) -> bool {
        self.y.category_count().is_some() && self.x.category_count().is_none()
    }

    /// Every coordinate that the vertical, or else the horizontal, axis must show.
    pub(super) fn extent(&self, vertical: bool) -> Vec<f64> {
        let (axis, holds_values) = (if vertical { &self.y } else { &self.x }, vertical != self.lies_flat());
        let mut values: Vec<f64> =
            self.references.iter().filter(|line| line.vertical != vertical).map(|line| line.at).collect();
        for series in &self.series {
            for point in series.points.iter().filter(|point| self.x.shows(point.x) && self.y.shows(point.y)) {
                values.push(if vertical { point.y } else { point.x });
                values.extend(self.diagonal.then_some(if vertical { point.x } else { point.y }));
                values.extend(point.interval.iter().filter(|_| holds_values).flat_map(|&(a, b)| [a, b]));
            }
            if holds_values && series.geometry == Geometry::Bars {
                values.push(axis.baseline());
            }
        }
        values
    }
}
