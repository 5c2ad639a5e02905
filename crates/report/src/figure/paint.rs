//! Paints a scene as SVG with plotters, whose coordinates are whole numbers.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::{Color, DrawingBackend, FontStyle, FontTransform, IntoFont, SVGBackend};
use plotters::style::RGBColor;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::fonts::{FAMILIES, Font};
use super::geometry::{Rect, Xy};
use super::palette::PAPER;
use super::scene::{Scene, Shape};
use super::text::{Anchor, Text};

/// SVG units to the CSS pixel.
const ZOOM: f64 = 10.0;
/// A mosaic with more cells than this is not drawn cell by cell.
const MOST_CELLS: usize = 1600;

/// What will read the SVG.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// It finds its own fonts.
    Browser,
    /// It is told the font of each run of text. It is built without image decoders, which are slow to compile.
    Converter,
}

pub fn svg(scene: &Scene, reader: Reader) -> String {
    let (width, height) = scene.size;
    let (mut svg, mut mosaics) = (String::new(), String::new());
    let mut canvas = Canvas(SVGBackend::with_string(&mut svg, (length(width), length(height))));
    canvas.block(Rect::spanning((0.0, 0.0), scene.size), PAPER);
    for shape in &scene.shapes {
        match shape {
            Shape::Mosaic { area, columns, colours } if colours.len() > MOST_CELLS => {
                let mosaic = if reader == Reader::Browser { mosaic_image } else { mosaic_paths };
                mosaics += &mosaic(*area, *columns, colours);
            }
            _ => canvas.shape(shape),
        }
    }
    for (text, at, anchor) in &scene.texts {
        match reader {
            Reader::Browser => canvas.text(text, &text.content, FAMILIES, *at, *anchor),
            Reader::Converter => canvas.runs(text, *at, *anchor),
        }
    }
    drop(canvas);

    // plotters' own header would show the picture at its zoomed size.
    let body = svg.split_once('\n').map_or("", |(_, body)| body).trim_end().trim_end_matches("</svg>");
    let body = body
        .replace(" opacity=\"1\"", "")
        .replace("<rect ", "<rect shape-rendering=\"crispEdges\" ")
        .replace(" dy=\"0.5ex\"", "");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {} {}\" \
         stroke-linejoin=\"round\">\n{body}{mosaics}</svg>\n",
        width * ZOOM,
        height * ZOOM,
    )
}

fn mosaic_image(area: Rect, columns: usize, colours: &[RGBColor]) -> String {
    let pixels: Vec<u8> = colours.iter().flat_map(|colour| [colour.0, colour.1, colour.2]).collect();
    let data = BASE64_STANDARD.encode(png(&pixels, columns as u32, (colours.len() / columns) as u32));
    let [x, y, width, height] = [area.left, area.top, area.width, area.height].map(length);
    format!(
        "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
         style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{data}\"/>\n"
    )
}

/// One path for each colour.
fn mosaic_paths(area: Rect, columns: usize, colours: &[RGBColor]) -> String {
    let mut paths: BTreeMap<[u8; 3], String> = BTreeMap::new();
    for (i, colour) in colours.iter().enumerate() {
        *paths.entry([colour.0, colour.1, colour.2]).or_default() +=
            &format!("M{} {}h1v1h-1z", i % columns, i / columns);
    }
    let path =
        |([r, g, b], cells): ([u8; 3], String)| format!("<path fill=\"rgb({r},{g},{b})\" d=\"{cells}\"/>\n");
    format!(
        "<g shape-rendering=\"crispEdges\" transform=\"translate({} {}) scale({} {})\">\n{}</g>\n",
        area.left * ZOOM,
        area.top * ZOOM,
        area.width * ZOOM / columns as f64,
        area.height * ZOOM / (colours.len() / columns) as f64,
        paths.into_iter().map(path).collect::<String>()
    )
}

/// Rows of red, green and blue bytes as a PNG file.
pub fn png(pixels: &[u8], width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.add_text_chunk("Software".into(), "collinear".into()).ok();
    encoder.set_filter(png::Filter::Up);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.expect("the pixels match the size, and memory takes them");
    file
}

fn length(pixels: f64) -> u32 {
    (pixels * ZOOM).round() as u32
}

fn place((x, y): Xy) -> (i32, i32) {
    ((x * ZOOM).round() as i32, (y * ZOOM).round() as i32)
}

/// It draws into memory, so that none of its calls can fail.
struct Canvas<'a>(SVGBackend<'a>);

impl Canvas<'_> {
    fn block(&mut self, area: Rect, colour: RGBColor) {
        self.0
            .draw_rect(place((area.left, area.top)), place((area.right(), area.bottom())), &colour, true)
            .ok();
    }

    fn shape(&mut self, shape: &Shape) {
        match *shape {
            Shape::Path { ref points, colour, width } => {
                self.0.draw_path(points.iter().copied().map(place), &colour.stroke_width(length(width))).ok();
            }
            Shape::Polygon { ref points, colour, opacity } => {
                self.0.fill_polygon(points.iter().copied().map(place), &colour.mix(opacity)).ok();
            }
            Shape::Disc { centre, radius, colour } => {
                self.0.draw_circle(place(centre), length(radius), &colour, true).ok();
            }
            Shape::Block { area, colour } => self.block(area, colour),
            Shape::Mosaic { area, columns, ref colours } => {
                let (width, height) =
                    (area.width / columns as f64, area.height / (colours.len() / columns) as f64);
                for (i, &colour) in colours.iter().enumerate() {
                    let (left, top) =
                        (area.left + (i % columns) as f64 * width, area.top + (i / columns) as f64 * height);
                    self.block(Rect { left, top, width, height }, colour);
                }
            }
        }
    }

    /// Text whose runs stand side by side, each in its own font.
    fn runs(&mut self, text: &Text, at: Xy, anchor: Anchor) {
        let runs = text.runs();
        if runs.iter().all(|run| run.font == Font::Embedded) {
            return self.text(text, &text.content, FAMILIES, at, anchor);
        }
        let mut caret = match anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => -text.width() / 2.0,
            Anchor::End => -text.width(),
        };
        for run in runs {
            let start = if text.upright { (at.0, at.1 - caret) } else { (at.0 + caret, at.1) };
            // SVG drops ordinary spaces at the ends of a text.
            self.text(text, &run.text.replace(' ', "\u{a0}"), &run.font.family(), start, Anchor::Start);
            caret += run.width * text.size;
        }
    }

    fn text(&mut self, look: &Text, content: &str, family: &str, at: Xy, anchor: Anchor) {
        // The SVG backend divides sizes by 1.24.
        let size = (look.size * ZOOM).round() * 1.24;
        let weight = if look.bold { FontStyle::Bold } else { FontStyle::Normal };
        let turn = if look.upright { FontTransform::Rotate270 } else { FontTransform::None };
        let side = match anchor {
            Anchor::Start => HPos::Left,
            Anchor::Middle => HPos::Center,
            Anchor::End => HPos::Right,
        };
        // plotters centres text by `dy`, which is removed: usvg applies it to one letter of Arabic or Hebrew.
        let drop = 0.35 * look.size;
        let at = if look.upright { (at.0 + drop, at.1) } else { (at.0, at.1 + drop) };
        let font = (family, size, weight).into_font().transform(turn);
        self.0
            .draw_text(content, &font.color(&look.colour).pos(Pos::new(side, VPos::Center)), place(at))
            .ok();
    }
}
