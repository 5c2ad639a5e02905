//! The data inside a panel: series, reference lines, tiles and heat maps.

use std::collections::HashSet;

use plotters::style::RGBColor;

use super::axis::{Scale, minus};
use super::geometry::{Rect, Xy, distance};
use super::labels;
use super::palette::{PAPER, SOFT_INK, blend, ink_on};
use super::panel::{Geometry, Heat, Panel, Point, Reference, Series, Tile};
use super::pen::{Pen, Styles};
use super::scene::{Scene, Shape};
use super::text::{Anchor, SMALL, Text};
use crate::number;

/// The share of a category's width that its bars or points take.
const CATEGORY_FILL: f64 = 0.72;
const REFERENCE_DASH: [f64; 2] = [4.0, 3.0];
const MOST_LABELS: usize = 100;

/// A panel with its place on the page and its scales.
pub struct Plot<'a> {
    pub panel: &'a Panel,
    pub area: Rect,
    pub x: Scale<'a>,
    pub y: Scale<'a>,
}

impl Plot<'_> {
    pub fn locate(&self, x: f64, y: f64) -> Xy {
        let down =
            if self.y.axis.category_count().is_some() { self.y.share(y) } else { 1.0 - self.y.share(y) };
        (self.area.left + self.x.share(x) * self.area.width, self.area.top + down * self.area.height)
    }

    pub fn draw(&self, scene: &mut Scene, styles: &Styles) {
        let panel = self.panel;
        if let Some(heat) = &panel.heat {
            self.heat_map(scene, heat);
        }
        panel.tiles.iter().for_each(|tile| self.tile(scene, tile, styles.fill(&tile.category)));

        let placed: Vec<_> = (0..panel.series.len()).map(|i| self.side_by_side(i)).collect();
        let pen = |series: &Series| Pen::new(series, styles);
        for (series, (points, width)) in panel.series.iter().zip(&placed) {
            if series.geometry == Geometry::Bars {
                self.bars(scene, points, *width, blend(pen(series).colour(), PAPER, 0.15));
            } else if series.banded {
                self.band(scene, points, pen(series));
            }
        }
        panel.references.iter().for_each(|line| self.reference(scene, line));
        if panel.diagonal {
            self.diagonal(scene);
        }
        for faint in [true, false] {
            for (series, (points, _)) in panel.series.iter().zip(&placed).filter(|it| it.0.faint == faint) {
                self.series(scene, series, points, pen(series));
            }
        }
        if !panel.labels.is_empty() {
            let seen = |point: &Point| {
                Some(self.locate(point.x, point.y)).filter(|&at| self.shows(point) && self.area.contains(at))
            };
            let named = panel.labels.iter().filter_map(|(point, text)| Some((seen(point)?, text.as_str())));
            let markers: Vec<Xy> = placed.iter().flat_map(|(points, _)| points).filter_map(seen).collect();
            labels::place(scene, self.area, &named.take(MOST_LABELS).collect::<Vec<_>>(), &markers);
        }
    }

    /// In steps, since it bends where only one axis is logarithmic.
    fn diagonal(&self, scene: &mut Scene) {
        let values = (0..=32).map(|step| self.x.value(f64::from(step) / 32.0));
        let path: Vec<Xy> =
            values.filter(|&it| self.y.axis.shows(it)).map(|it| self.locate(it, it)).collect();
        self.clipped(&path).iter().for_each(|piece| scene.dashed(piece, SOFT_INK, 1.0, &REFERENCE_DASH));
    }

    fn shows(&self, point: &Point) -> bool {
        self.x.axis.shows(point.x) && self.y.axis.shows(point.y)
    }

    /// A series' points, moved aside from its neighbours' within a category, and the width that it gets.
    fn side_by_side(&self, index: usize) -> (Vec<Point>, f64) {
        let all = &self.panel.series;
        let categorical = self.panel.lies_flat() || self.x.axis.category_count().is_some();
        let moves =
            |it: &&Series| it.geometry == Geometry::Bars || (categorical && it.geometry == Geometry::Points);
        let mut points = all[index].points.clone();
        let width = CATEGORY_FILL / all.iter().filter(moves).count().max(1) as f64;
        if moves(&&all[index]) {
            let shift =
                width * (all[..index].iter().filter(moves).count() as f64 + 0.5) - CATEGORY_FILL / 2.0;
            for point in &mut points {
                *(if self.panel.lies_flat() { &mut point.y } else { &mut point.x }) += shift;
            }
        }
        (points, width)
    }

    /// Where a point would be with another value, moved `aside` along the other axis.
    fn with_value(&self, point: &Point, value: f64, aside: f64) -> Xy {
        match self.panel.lies_flat() {
            true => self.locate(value, point.y + aside),
            false => self.locate(point.x + aside, value),
        }
    }

    fn bars(&self, scene: &mut Scene, points: &[Point], width: f64, colour: RGBColor) {
        for point in points.iter().filter(|point| self.shows(point)) {
            let (value, scale) = if self.panel.lies_flat() { (point.x, &self.x) } else { (point.y, &self.y) };
            let foot = self.area.clamp(self.with_value(point, scale.axis.baseline(), -width / 2.0));
            scene.block(
                Rect::spanning(foot, self.area.clamp(self.with_value(point, value, width / 2.0))),
                colour,
            );
        }
    }

    fn band(&self, scene: &mut Scene, points: &[Point], pen: Pen) {
        for run in
            points.split(|point| !self.shows(point) || point.interval.is_none()).filter(|run| run.len() > 1)
        {
            let ends = run.iter().filter_map(|point| {
                let (low, high) = point.interval?;
                Some([low, high].map(|value| self.area.clamp(self.with_value(point, value, 0.0))))
            });
            let points = ends.clone().map(|[low, _]| low).chain(ends.rev().map(|[_, high]| high)).collect();
            scene.shapes.push(Shape::Polygon { points, colour: pen.colour(), opacity: 0.16 });
        }
    }

    fn series(&self, scene: &mut Scene, series: &Series, points: &[Point], mut pen: Pen) {
        pen.radius *= match points.len() {
            ..=60 => 1.0,
            61..=500 => 0.7,
            _ => 0.45,
        };
        let joined = matches!(series.geometry, Geometry::Line | Geometry::MarkedLine);
        let mut marked = HashSet::new();
        for run in points.split(|point| !self.shows(point)) {
            let places: Vec<Xy> = run.iter().map(|point| self.locate(point.x, point.y)).collect();
            if joined {
                self.clipped(&places).iter().for_each(|piece| pen.stroke(scene, piece));
            }
            if !series.banded || run.len() == 1 {
                let colour = if series.geometry == Geometry::Bars { SOFT_INK } else { pen.colour() };
                run.iter().for_each(|point| self.error_bar(scene, point, colour));
            }
            if matches!(series.geometry, Geometry::Points | Geometry::MarkedLine)
                || (joined && run.len() == 1)
            {
                // A marker within half a pixel of another adds only to the size of the file.
                let is_new = |&(x, y): &Xy| marked.insert(((2.0 * x) as i64, (2.0 * y) as i64));
                places
                    .into_iter()
                    .filter(|&at| self.area.contains(at))
                    .filter(is_new)
                    .for_each(|at| pen.mark(scene, at));
            }
        }
    }

    /// The pieces of a path that lie inside the panel.
    fn clipped(&self, path: &[Xy]) -> Vec<Vec<Xy>> {
        let mut pieces: Vec<Vec<Xy>> = Vec::new();
        for (from, to) in path.windows(2).filter_map(|pair| self.area.clip(pair[0], pair[1])) {
            match pieces.last_mut() {
                Some(piece) if distance(piece[piece.len() - 1], from) < 0.01 => piece.push(to),
                _ => pieces.push(vec![from, to]),
            }
        }
        pieces
    }

    fn error_bar(&self, scene: &mut Scene, point: &Point, colour: RGBColor) {
        let Some((low, high)) = point.interval else { return };
        let ends = [low, high].map(|value| self.with_value(point, value, 0.0));
        let Some((from, to)) = self.area.clip(ends[0], ends[1]) else { return };
        scene.line(from, to, colour, 1.1);
        let (dx, dy) = if self.panel.lies_flat() { (0.0, 3.0) } else { (3.0, 0.0) };
        for (x, y) in ends.into_iter().filter(|&end| self.area.contains(end)) {
            scene.line((x - dx, y - dy), (x + dx, y + dy), colour, 1.1);
        }
    }

    fn reference(&self, scene: &mut Scene, line: &Reference) {
        let (area, (x, y)) = (self.area, self.locate(line.at, line.at));
        let (scale, from, to) = match line.vertical {
            true => (&self.x, (x, area.top), (x, area.bottom())),
            false => (&self.y, (area.left, y), (area.right(), y)),
        };
        if !scale.axis.shows(line.at) || !area.contains(from) {
            return;
        }
        scene.dashed(&[from, to], SOFT_INK, 1.0, &REFERENCE_DASH);
        let label = Text::new(&line.label, SMALL).coloured(SOFT_INK);
        // Outside the frame, where no data can be.
        match line.vertical {
            true => {
                let half = (label.width() / 2.0).min(area.width / 2.0);
                scene.text(
                    label,
                    (x.max(area.left + half).min(area.right() - half), area.top - 8.0),
                    Anchor::Middle,
                );
            }
            false => scene.text(label.upright(), (area.right() + 8.0, y), Anchor::Middle),
        }
    }

    fn tile(&self, scene: &mut Scene, tile: &Tile, fill: RGBColor) {
        let (x, y) = (tile.column as f64, tile.row as f64);
        let cell = Rect::spanning(self.locate(x - 0.5, y - 0.5), self.locate(x + 0.5, y + 0.5));
        if !self.area.contains(cell.centre()) {
            return;
        }
        scene.block(
            Rect::around(cell.centre(), (cell.width - 1.5).max(0.5), (cell.height - 1.5).max(0.5)),
            fill,
        );
        let lines = tile.label.lines().count() as f64;
        let size = SMALL.min(cell.height / lines / 1.25);
        for (i, line) in tile.label.lines().enumerate().filter(|_| size >= 6.0) {
            let text = Text::new(line, size).coloured(ink_on(fill)).fitted(cell.width - 5.0, 7.0);
            let (x, y) = cell.centre();
            scene.text(text, (x, y + 1.2 * size * (i as f64 - (lines - 1.0) / 2.0)), Anchor::Middle);
        }
    }

    fn heat_map(&self, scene: &mut Scene, heat: &Heat) {
        let (rows, columns) = (heat.values.len(), heat.values.iter().map(Vec::len).max().unwrap_or(0));
        if columns == 0 {
            return;
        }
        let (width, height) = (self.area.width / columns as f64, self.area.height / rows as f64);
        let mut colours = Vec::with_capacity(rows * columns);
        for (i, row) in heat.values.iter().enumerate() {
            for j in 0..columns {
                let value = row.get(j).copied().unwrap_or(f64::NAN);
                let colour = heat.scale.colour(value);
                colours.push(colour);
                if width >= 32.0 && height >= 14.0 && value.is_finite() {
                    let text =
                        if value.abs() < 10.0 { number::fixed(value, 2) } else { number::compact(value, 3) };
                    let text =
                        Text::new(&minus(text), SMALL).coloured(ink_on(colour)).fitted(width - 4.0, 7.0);
                    let at = (
                        self.area.left + (j as f64 + 0.5) * width,
                        self.area.top + (i as f64 + 0.5) * height,
                    );
                    scene.text(text, at, Anchor::Middle);
                }
            }
        }
        scene.shapes.push(Shape::Mosaic { area: self.area, columns, colours });
    }
}
