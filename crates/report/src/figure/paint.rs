//! Paints a scene with plotters' backends, whose coordinates are whole numbers.

use ab_glyph::{ScaleFont, point};
use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::{
    BitMapBackend, Color, DrawingBackend, FontStyle, FontTransform, IntoFont, SVGBackend,
};
use plotters::style::RGBColor;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::palette::{PAPER, blend};
use super::scene::{Anchor, Rect, Scene, Shape, Text, Xy};

/// SVG units to the CSS pixel.
const SVG_ZOOM: f64 = 10.0;
/// A mosaic with more cells than this goes into an SVG as an image.
const MAX_VECTOR_CELLS: usize = 1600;
/// A PNG is drawn this many times too large and averaged down, since plotters' edges are jagged.
const OVERSAMPLING: usize = 3;
const MAX_PNG_PIXELS: f64 = 4e6;
/// The rows of a PNG that are drawn at a time, which keeps the oversized picture small.
const BAND: usize = 128;

pub fn svg(scene: &Scene) -> String {
    let (width, height) = scene.size;
    let (mut svg, mut images) = (String::new(), String::new());
    let mut canvas = Canvas {
        backend: SVGBackend::with_string(&mut svg, ((width * SVG_ZOOM) as u32, (height * SVG_ZOOM) as u32)),
        zoom: SVG_ZOOM,
        top: 0,
    };
    canvas.block(Rect::spanning((0.0, 0.0), scene.size), PAPER);
    for shape in &scene.shapes {
        match shape {
            Shape::Mosaic { area, columns, colours } if colours.len() > MAX_VECTOR_CELLS => {
                images += &svg_image(*area, *columns, colours);
            }
            _ => canvas.shape(shape),
        }
    }
    scene.texts.iter().for_each(|(text, at, anchor)| canvas.text(text, *at, *anchor));
    drop(canvas);

    // plotters' own header would show the picture at its zoomed size.
    let body = svg.split_once('\n').map_or("", |(_, body)| body).trim_end().trim_end_matches("</svg>");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {} {}\" \
         stroke-linejoin=\"round\">\n{}{images}</svg>\n",
        width * SVG_ZOOM,
        height * SVG_ZOOM,
        body.replace(" opacity=\"1\"", "").replace("<rect ", "<rect shape-rendering=\"crispEdges\" "),
    )
}

fn svg_image(area: Rect, columns: usize, colours: &[RGBColor]) -> String {
    let pixels: Vec<u8> = colours.iter().flat_map(|colour| [colour.0, colour.1, colour.2]).collect();
    let data = BASE64_STANDARD.encode(encode(&pixels, columns, colours.len() / columns));
    let [x, y, width, height] =
        [area.left, area.top, area.width, area.height].map(|it| (it * SVG_ZOOM).round());
    format!(
        "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
         style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{data}\"/>\n"
    )
}

pub fn png(scene: &Scene) -> Vec<u8> {
    let zoom = (MAX_PNG_PIXELS / (scene.size.0 * scene.size.1)).sqrt().min(2.0);
    let [width, height] = [scene.size.0, scene.size.1].map(|side| (side * zoom).ceil() as usize);
    let (mut large, mut pixels) = (Vec::new(), Vec::with_capacity(3 * width * height));
    for top in (0..height).step_by(BAND) {
        let size = (width * OVERSAMPLING, BAND.min(height - top) * OVERSAMPLING);
        large.clear();
        large.resize(3 * size.0 * size.1, u8::MAX);
        let mut canvas = Canvas {
            backend: BitMapBackend::with_buffer(&mut large, (size.0 as u32, size.1 as u32)),
            zoom: zoom * OVERSAMPLING as f64,
            top: (top * OVERSAMPLING) as i32,
        };
        for shape in &scene.shapes {
            match *shape {
                Shape::Path { ref points, colour, width } => canvas.path_by_segments(points, colour, width),
                _ => canvas.shape(shape),
            }
        }
        drop(canvas);
        downsample(&large, width, &mut pixels);
    }
    for (text, at, anchor) in &scene.texts {
        letter(&mut pixels, width, zoom, text, *at, *anchor);
    }
    encode(&pixels, width, height)
}

fn downsample(large: &[u8], width: usize, pixels: &mut Vec<u8>) {
    const SAMPLES: u16 = (OVERSAMPLING * OVERSAMPLING) as u16;
    let line = 3 * width * OVERSAMPLING;
    let mut sums = vec![0u16; line];
    for lines in large.chunks_exact(line * OVERSAMPLING) {
        sums.fill(0);
        for row in lines.chunks_exact(line) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += u16::from(value));
        }
        for block in sums.as_chunks::<{ 3 * OVERSAMPLING }>().0 {
            let total = |channel: usize| (0..OVERSAMPLING).map(|i| block[3 * i + channel]).sum::<u16>();
            pixels.extend([0, 1, 2].map(|channel| ((total(channel) + SAMPLES / 2) / SAMPLES) as u8));
        }
    }
}

/// Draws text with ab_glyph itself: plotters drops each glyph's side bearing, which spoils the spacing.
fn letter(pixels: &mut [u8], width: usize, zoom: f64, text: &Text, at: Xy, anchor: Anchor) {
    let font = text.font(zoom);
    let lead = match anchor {
        Anchor::Start => 0.0,
        Anchor::Middle => 0.5,
        Anchor::End => 1.0,
    };
    let mut caret = point((-lead * text.width() * zoom) as f32, (0.35 * text.size * zoom).round() as f32);
    let origin = ((at.0 * zoom).round() as i64, (at.1 * zoom).round() as i64);
    for c in text.content.chars() {
        let mut glyph = font.scaled_glyph(c);
        glyph.position = caret;
        caret.x += font.h_advance(glyph.id);
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|along, across, coverage| {
            let (along, across) = (corner.x as i64 + i64::from(along), corner.y as i64 + i64::from(across));
            let (dx, dy) = if text.upright { (across, -along) } else { (along, across) };
            let (Ok(x), Ok(y)) = (usize::try_from(origin.0 + dx), usize::try_from(origin.1 + dy)) else {
                return;
            };
            if let Some(pixel) = pixels.as_chunks_mut::<3>().0.get_mut(y * width + x).filter(|_| x < width) {
                let mixed =
                    blend(RGBColor(pixel[0], pixel[1], pixel[2]), text.colour, coverage.min(1.0).into());
                *pixel = [mixed.0, mixed.1, mixed.2];
            }
        });
    }
}

fn encode(pixels: &[u8], width: usize, height: usize) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::Up);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.expect("the pixels match the size, and memory takes them");
    file
}

/// A backend that draws into memory, so that none of its calls can fail.
struct Canvas<B> {
    backend: B,
    zoom: f64,
    /// The picture's row at which the backend starts.
    top: i32,
}

impl<B: DrawingBackend> Canvas<B> {
    fn at(&self, (x, y): Xy) -> (i32, i32) {
        ((x * self.zoom).round() as i32, (y * self.zoom).round() as i32 - self.top)
    }

    /// Whether anything within `margin` of these points can fall on the backend's rows.
    fn reaches(&self, points: &[Xy], margin: f64) -> bool {
        let rows = self.backend.get_size().1 as i32;
        points.iter().any(|&(x, y)| self.at((x, y + margin)).1 >= -1)
            && points.iter().any(|&(x, y)| self.at((x, y - margin)).1 <= rows)
    }

    fn length(&self, length: f64) -> u32 {
        (length * self.zoom).round() as u32
    }

    fn all(&self, points: &[Xy]) -> Vec<(i32, i32)> {
        points.iter().map(|&point| self.at(point)).collect()
    }

    fn block(&mut self, area: Rect, colour: RGBColor) {
        let (from, to) = (self.at((area.left, area.top)), self.at((area.right(), area.bottom())));
        self.backend.draw_rect(from, to, &colour, true).ok();
    }

    fn shape(&mut self, shape: &Shape) {
        match *shape {
            Shape::Polygon { ref points, .. } if !self.reaches(points, 0.0) => {}
            Shape::Disc { centre, radius, .. } if !self.reaches(&[centre], radius) => {}
            Shape::Path { ref points, colour, width } => {
                self.backend.draw_path(self.all(points), &colour.stroke_width(self.length(width))).ok();
            }
            Shape::Polygon { ref points, colour, opacity } => {
                self.backend.fill_polygon(self.all(points), &colour.mix(opacity)).ok();
            }
            Shape::Disc { centre, radius, colour } => {
                self.backend.draw_circle(self.at(centre), self.length(radius), &colour, true).ok();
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

    /// plotters outlines a thick path as one polygon, which spikes and leaves holes at sharp turns.
    fn path_by_segments(&mut self, points: &[Xy], colour: RGBColor, width: f64) {
        if !self.reaches(points, width) {
            return;
        }
        for pair in points.windows(2) {
            let (a, b) = (pair[0], pair[1]);
            let (sin, cos) = (b.1 - a.1).atan2(b.0 - a.0).sin_cos();
            let (dx, dy) = (-sin * width / 2.0, cos * width / 2.0);
            if a.0 == b.0 || a.1 == b.1 {
                self.block(Rect::spanning((a.0 - dx, a.1 - dy), (b.0 + dx, b.1 + dy)), colour);
            } else {
                let points = vec![
                    (a.0 - dx, a.1 - dy),
                    (a.0 + dx, a.1 + dy),
                    (b.0 + dx, b.1 + dy),
                    (b.0 - dx, b.1 - dy),
                ];
                self.shape(&Shape::Polygon { points, colour, opacity: 1.0 });
            }
        }
        for &centre in points.iter().skip(1).take(points.len().saturating_sub(2)) {
            self.shape(&Shape::Disc { centre, radius: width / 2.0, colour });
        }
    }

    fn text(&mut self, text: &Text, at: Xy, anchor: Anchor) {
        // The SVG backend divides sizes by 1.24.
        let size = (text.size * self.zoom).round() * 1.24;
        let weight = if text.bold { FontStyle::Bold } else { FontStyle::Normal };
        let turn = if text.upright { FontTransform::Rotate270 } else { FontTransform::None };
        let side = match anchor {
            Anchor::Start => HPos::Left,
            Anchor::Middle => HPos::Center,
            Anchor::End => HPos::Right,
        };
        let font = ("DejaVu Sans, Verdana, sans-serif", size, weight).into_font().transform(turn);
        let style = font.color(&text.colour).pos(Pos::new(side, VPos::Center));
        self.backend.draw_text(&text.content, &style, self.at(at)).ok();
    }
}
