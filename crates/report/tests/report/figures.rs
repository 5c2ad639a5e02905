use std::io::Cursor;

use collinear_report::{Axis, ColourScale, Figure, Panel, Point, Series, Tile};

const BLUE: [u8; 3] = [0, 114, 178];

fn figure(panel: Panel) -> Figure {
    Figure::new("test", "").panel(panel)
}

/// The points of each path in the first series' colour.
fn paths(svg: &str) -> Vec<Vec<(f64, f64)>> {
    let lines = svg.lines().filter(|line| line.starts_with("<polyline") && line.contains("#0072B2"));
    let point =
        |pair: &str| pair.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).unwrap();
    let points = |line: &str| line.rsplit('"').nth(1).unwrap().split_whitespace().map(point).collect();
    lines.map(points).collect()
}

#[test]
fn a_log_axis_straightens_a_geometric_series() {
    let series = Series::line("", [(1.0, 1.0), (2.0, 100.0), (4.0, 1e6)]);
    let path = &paths(&figure(Panel::new(Axis::linear("x"), Axis::log("y")).series(series)).svg())[0];
    let share = |of: fn(&(f64, f64)) -> f64| (of(&path[1]) - of(&path[0])) / (of(&path[2]) - of(&path[0]));
    assert!((share(|at| at.0) - 1.0 / 3.0).abs() < 1e-3 && (share(|at| at.1) - 1.0 / 3.0).abs() < 1e-3);
    assert!(path[2].1 < path[0].1, "larger values are higher");
}

#[test]
fn a_point_that_cannot_be_shown_leaves_a_gap() {
    let values = [1.0, 2.0, f64::NAN, 3.0, 4.0, 0.0, 5.0, 6.0];
    let series = Series::line("", (0..).map(f64::from).zip(values));
    let svg = figure(Panel::new(Axis::linear("x"), Axis::log("y")).series(series)).svg();
    assert_eq!(paths(&svg).iter().map(Vec::len).collect::<Vec<_>>(), [2, 2, 2]);
}

#[test]
fn the_png_shows_what_the_svg_does() {
    let series = Series::line("", [(0.0, 0.0), (1.0, 3.0), (2.0, 1.0)]);
    let figure = figure(Panel::new(Axis::linear("x"), Axis::linear("y")).series(series));
    let mut reader = png::Decoder::new(Cursor::new(figure.png())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    // Ten SVG units are two pixels.
    let at = |x: f64, y: f64| &pixels[3 * ((y / 5.0) as usize * width + (x / 5.0) as usize)..][..3];
    for pair in paths(&figure.svg())[0].windows(2) {
        let (x, y) = ((pair[0].0 + pair[1].0) / 2.0, (pair[0].1 + pair[1].1) / 2.0);
        assert_eq!(at(x, y), BLUE);
        assert_ne!(at(x, y + 100.0), BLUE);
    }
}

#[test]
fn the_legend_names_each_series_once_and_as_text() {
    let panel = || {
        let series =
            (0..25).map(|i| Series::marked_line(format!("<rule {i}>"), [(0.0, 0.0), (1.0, f64::from(i))]));
        Panel::new(Axis::linear("x"), Axis::linear("y")).all_series(series)
    };
    let svg = figure(panel()).panel(panel()).svg();
    assert!((0..25).all(|i| svg.matches(&format!("&lt;rule {i}&gt;")).count() == 1));
}

#[test]
fn awkward_values_still_give_a_picture() {
    let awkward = [0.0, -1.0, 5e-324, 1e-299, 1e299, f64::MAX, f64::INFINITY, f64::NAN, 1.0 + 1e-15];
    let axes = [
        Axis::linear("x"),
        Axis::log("x"),
        Axis::counts("x").range(0.0, 1.0),
        Axis::categories("x", ["a", "b"]),
    ];
    for (i, value) in awkward.into_iter().enumerate() {
        let points = [Point::new(value, value).within(value), Point::new(1.0, value), Point::new(value, 1.0)];
        let panels = (0..4).map(|j| {
            Panel::new(axes[j].clone(), axes[(i + j) % 4].clone())
                .all_series([Series::marked_line("a", points).banded(), Series::bars("b", points)])
                .horizontal_line(value, "h")
                .vertical_line(value, "v")
                .heat_map(vec![vec![value], vec![]], ColourScale::diverging("", value, 1.0))
                .tiles([Tile { column: i, row: 0, category: "c".into(), label: "a\nb".into() }])
        });
        let figure = Figure::new("test", "").panels(panels).panel_size(60, 60);
        assert!(!figure.svg().contains("NaN") && figure.png().starts_with(b"\x89PNG"), "{value}");
    }
    assert!(Figure::new("empty", "").png().starts_with(b"\x89PNG"));
}
