//! Declarative figures. A figure is laid out as a scene of shapes, which plotters paints as SVG. resvg and
//! svg2pdf make the PNG and the PDF from that.

mod axis;
mod drawing;
mod fonts;
mod geometry;
mod labels;
mod layout;
mod legend;
mod marks;
mod model;
mod paint;
mod palette;
mod panel;
mod pdf;
mod pen;
mod scene;
mod text;

pub use axis::Axis;
pub use drawing::Drawing;
pub use model::Figure;
pub use palette::ColourScale;
pub use panel::{Panel, Point, Series, Tile};
