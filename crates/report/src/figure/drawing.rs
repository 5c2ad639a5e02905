//! A figure that is laid out, and the files that are made from it.

use std::sync::OnceLock;

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::Tree;
use svg2pdf::{ConversionOptions, PageOptions};

use super::fonts::{self, Font};
use super::model::Figure;
use super::paint::{self, Reader};
use super::scene::Scene;
use super::{layout, pdf};

const MOST_PNG_PIXELS: f64 = 8e6;
/// usvg reads a million elements.
const MOST_SHAPES: usize = 900_000;

/// A figure, laid out once for all its formats.
///
/// Text is set in an embedded font, so that it is the same on every machine. For a script that this
/// lacks, such as Chinese or Hindi, an installed font stands in.
pub struct Drawing {
    scene: Scene,
    parsed: OnceLock<Tree>,
}

impl Figure {
    /// Lays the figure out. Past 900,000 marks, the rest are left out.
    pub fn draw(&self) -> Drawing {
        let mut scene = layout::scene(self);
        scene.shapes.truncate(MOST_SHAPES);
        Drawing { scene, parsed: OnceLock::new() }
    }

    /// As an SVG file.
    pub fn svg(&self) -> String {
        self.draw().svg()
    }

    /// As a PNG file.
    pub fn png(&self) -> Vec<u8> {
        self.draw().png()
    }
}

impl Drawing {
    /// As an SVG file.
    pub fn svg(&self) -> String {
        paint::svg(&self.scene, Reader::Browser)
    }

    /// As a PNG file, at two pixels to the CSS pixel unless the figure is very large.
    pub fn png(&self) -> Vec<u8> {
        let (width, height) = self.scene.size;
        let zoom = (MOST_PNG_PIXELS / (width * height)).sqrt().min(2.0);
        let [width, height] = [width, height].map(|side| (side * zoom).ceil() as u32);
        let mut picture =
            Pixmap::new(width, height).expect("a scene has margins, and the zoom bounds its size");
        picture.fill(Color::WHITE);
        resvg::render(self.parsed(), Transform::from_scale(zoom as f32, zoom as f32), &mut picture.as_mut());
        let opaque: Vec<[u8; 3]> =
            picture.data().as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        paint::png(opaque.as_flattened(), width, height)
    }

    /// As a PDF file of one page, with its fonts embedded.
    pub fn pdf(&self) -> Vec<u8> {
        let convert = |embed_text| {
            let options = ConversionOptions { embed_text, ..ConversionOptions::default() };
            svg2pdf::to_pdf(self.parsed(), options, PageOptions { dpi: 96.0 })
        };
        // Text with a missing character, or in a font that cannot be subset, goes in as outlines.
        let file =
            convert(true).or_else(|_| convert(false)).expect("outlines and flat colours always convert");
        pdf::canonical(&file).unwrap_or(file)
    }

    /// The stretches of text that no font has, which the PNG and the PDF show as boxes.
    pub fn missing_text(&self) -> Vec<&str> {
        let runs = self.scene.texts.iter().flat_map(|(text, ..)| text.runs());
        runs.filter(|run| run.font == Font::Missing).map(|run| run.text.trim()).collect()
    }

    /// Whether a file has the signs of one of these three formats, and so is not a picture of the user's.
    pub fn recognises(file: &[u8]) -> bool {
        let signs: [&[u8]; 3] = [
            b"stroke-linejoin=\"round\">\n<rect shape-rendering=",
            b"tEXtSoftware\0collinear",
            b"/Producer (svg2pdf)",
        ];
        signs.iter().any(|sign| file.windows(sign.len()).any(|window| window == *sign))
    }

    fn parsed(&self) -> &Tree {
        self.parsed.get_or_init(|| {
            let mut runs = self.scene.texts.iter().flat_map(|(text, ..)| text.runs());
            let options = fonts::options(runs.any(|run| matches!(run.font, Font::Installed(_))));
            Tree::from_str(&paint::svg(&self.scene, Reader::Converter), &options)
                .expect("plotters writes valid SVG")
        })
    }
}
