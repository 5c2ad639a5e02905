//! Names beside single points, placed where they hide nothing.

use std::f64::consts::TAU;

use super::geometry::{Rect, Xy, distance};
use super::palette::SOFT_INK;
use super::scene::Scene;
use super::text::{Anchor, SMALL, Text};

/// The gaps that are tried between a point and its label. Past the first, a line joins them.
const GAPS: [f64; 5] = [6.0, 16.0, 28.0, 42.0, 60.0];
/// The directions that are tried, in sixteenths of a turn from the right.
const TURNS: [u8; 16] = [0, 8, 12, 4, 14, 10, 2, 6, 15, 9, 1, 7, 13, 11, 3, 5];
/// A marker's radius, with some air.
const MARKER: f64 = 4.0;
/// Hiding a marker, and a line through a label, are as bad as standing this many pixels further away.
const HIDING: f64 = 25.0;
const CROSSING: f64 = 100.0;

/// Earlier labels choose first, and one that finds no room in `area` is left out.
pub fn place(scene: &mut Scene, area: Rect, labels: &[(Xy, &str)], markers: &[Xy]) {
    let (mut boxes, mut leaders) = (Vec::<Rect>::new(), Vec::<(Xy, Xy)>::new());
    for &(point, label) in labels {
        let text = Text::new(label, SMALL).fitted(area.width / 2.0, SMALL);
        let (width, height) = (text.width() + 3.0, SMALL + 2.0);
        let spots = GAPS.into_iter().flat_map(|gap| {
            TURNS.map(|turn| {
                let (sin, cos) = (TAU * f64::from(turn) / 16.0).sin_cos();
                let reach = |share: f64, side: f64| share * gap + (1.5 * share).clamp(-1.0, 1.0) * side / 2.0;
                (
                    gap,
                    Rect::around((point.0 + reach(cos, width), point.1 + reach(sin, height)), width, height),
                )
            })
        });
        let is_free = |(_, spot): &(f64, Rect)| {
            area.contains((spot.left, spot.top))
                && area.contains((spot.right(), spot.bottom()))
                && boxes.iter().all(|it| !it.overlaps(spot))
                && labels.iter().all(|&(other, _)| distance(other, spot.clamp(other)) >= MARKER)
        };
        let cost = |&(gap, spot): &(f64, Rect)| {
            let crossings = boxes.iter().filter(|it| it.clip(point, spot.clamp(point)).is_some()).count()
                + leaders.iter().filter(|&&(from, to)| spot.clip(from, to).is_some()).count();
            gap + CROSSING * crossings as f64
                + HIDING * markers.iter().filter(|&&at| distance(at, spot.clamp(at)) < MARKER).count() as f64
        };
        let best = spots.filter(is_free).map(|it| (cost(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, (gap, spot))) = best else { continue };
        if gap > GAPS[0] {
            scene.line(point, spot.clamp(point), SOFT_INK, 0.6);
            leaders.push((point, spot.clamp(point)));
        }
        scene.text(text, spot.centre(), Anchor::Middle);
        boxes.push(spot);
    }
}
