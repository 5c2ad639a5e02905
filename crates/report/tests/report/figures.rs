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

/// The PNG's bytes, three to a pixel, and its width.
fn pixels(figure: &Figure) -> (Vec<u8>, usize) {
    let mut reader = png::Decoder::new(Cursor::new(figure.png())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    (pixels, width)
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
    let (pixels, width) = pixels(&figure);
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
                .diagonal()
                .labels(points.map(|point| (point, "p")))
                .heat_map(vec![vec![value], vec![]], ColourScale::diverging("", value, 1.0))
                .tiles([Tile { column: i, row: 0, category: "c".into(), label: "a\nb".into() }])
        });
        let figure = Figure::new("test", "").panels(panels).panel_size(60, 60);
        assert!(figure.draw().pdf().starts_with(b"%PDF"));
        assert!(!figure.svg().contains("NaN") && figure.png().starts_with(b"\x89PNG"), "{value}");
    }
    assert!(Figure::new("empty", "").png().starts_with(b"\x89PNG"));
}

/// Where each text that starts so is centred, in CSS pixels.
fn places_of(svg: &str, start: &str) -> Vec<(f64, f64)> {
    let texts =
        svg.split("<text ").filter(|text| text.lines().nth(1).is_some_and(|it| it.starts_with(start)));
    let number = |text: &str, i: usize| text.split('"').nth(i).unwrap().parse::<f64>().unwrap() / 10.0;
    texts.map(|text| (number(text, 1), number(text, 3))).collect()
}

#[test]
fn the_labels_of_crowded_points_do_not_overlap() {
    let crowd = (0..8).map(|i| (5.0 + 0.02 * f64::from(i), 5.0 + 0.03 * f64::from(i % 3)));
    let panel = Panel::new(Axis::linear("x"), Axis::linear("y"))
        .series(Series::points("", crowd.clone().chain([(0.0, 0.0), (10.0, 10.0)])))
        .labels(crowd.zip(1..).map(|(point, line)| (point, format!("line {line}"))));
    let places = places_of(&figure(panel).svg(), "line ");
    assert_eq!(places.len(), 8);
    // In DejaVu Sans at 11 pixels, each is 30 wide.
    for (i, a) in places.iter().enumerate() {
        assert!(
            places[..i].iter().all(|b| (a.0 - b.0).abs() > 30.0 || (a.1 - b.1).abs() > 11.0),
            "{places:?}"
        );
    }
}

#[test]
fn the_diagonal_passes_through_equal_coordinates() {
    let series = Series::line("", [(2.0, 2.0), (7.0, 7.0), (3.0, 9.0)]);
    let svg = figure(Panel::new(Axis::linear("x"), Axis::linear("y")).series(series).diagonal()).svg();
    let (a, b) = (paths(&svg)[0][0], paths(&svg)[0][1]);
    let dashes =
        svg.lines().filter(|line| line.contains("stroke-width=\"10\"")).collect::<Vec<_>>().join("\n");
    let dashes = paths(&dashes.replace("#606874", "#0072B2")).concat();
    assert!(dashes.len() > 100);
    assert!(dashes.iter().all(|at| (a.1 + (at.0 - a.0) * (b.1 - a.1) / (b.0 - a.0) - at.1).abs() < 3.0));
}

fn titled(title: &str) -> Figure {
    figure(Panel::new(Axis::linear("x"), Axis::linear("y")).title(title))
}

#[test]
fn hebrew_runs_from_right_to_left() {
    // The last column of the title that reaches below the line, where only a final nun does.
    let tail = |title| {
        let (pixels, width) = pixels(&titled(title));
        let inked = (0..width).filter(|x| pixels[3 * (56 * width + x)] < 128).max();
        inked.unwrap()
    };
    assert!(tail("ןששש") > tail("שששן") + 30);
}

#[test]
fn text_that_no_font_has_is_reported_and_still_converts() {
    // Unicode has not assigned U+0378.
    let drawing = titled("rate of \u{378}\u{378}").draw();
    assert_eq!(drawing.missing_text(), ["\u{378}\u{378}"]);
    assert!(drawing.pdf().starts_with(b"%PDF") && drawing.png().starts_with(b"\x89PNG"));
    let plain = titled("λ₁ سعر").draw();
    assert!(plain.missing_text().is_empty() && String::from_utf8_lossy(&plain.pdf()).contains("DejaVuSans"));
}

#[test]
fn a_figure_always_gives_the_same_pdf() {
    let band = |i| {
        Series::line(format!("{i}"), [0.0, 1.0].map(|x| Point::new(x, f64::from(i)).within(0.7))).banded()
    };
    let panel = Panel::new(Axis::linear("x"), Axis::linear("y")).title("bold").all_series((0..5).map(band));
    let (figure, first) = (figure(panel.clone()), figure(panel).draw().pdf());
    assert!((0..8).all(|_| figure.draw().pdf() == first));
}

#[test]
fn a_named_series_differs_from_an_unnamed_one() {
    let series = ["", "far out"].map(|name| Series::line(name, [(0.0, 0.0), (1.0, 1.0)]));
    let svg = figure(Panel::new(Axis::linear("x"), Axis::linear("y")).all_series(series)).svg();
    assert!(paths(&svg).len() == 1 && svg.contains("#D55E00"));
}
