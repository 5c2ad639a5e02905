//! What a figure shows.

use super::panel::Panel;

/// A grid of panels with one legend. Series of one name look the same in every panel.
///
/// ```
/// use collinear_report::{Axis, Figure, Panel, Point, Series};
///
/// let risk = [(10.0, 2.3), (20.0, 1.4)].map(|(n, mse)| Point::new(n, mse).within(0.1));
/// let panel = Panel::new(Axis::linear("n"), Axis::log("MSE")).series(Series::marked_line("OLS", risk));
/// let figure = Figure::new("risk", "Risk against sample size.").panel(panel);
/// assert!(figure.svg().contains("OLS"));
/// assert!(figure.png().starts_with(b"\x89PNG"));
/// ```
#[derive(Clone, Debug)]
pub struct Figure {
    name: String,
    caption: String,
    pub(super) title: String,
    pub(super) panels: Vec<Panel>,
    pub(super) columns: Option<usize>,
    pub(super) panel_size: Option<(f64, f64)>,
    pub(super) shared_y: bool,
    pub(super) style_order: Vec<String>,
}

impl Figure {
    /// An empty figure. `name` is the stem of its files, and `caption` goes under it on a page.
    pub fn new(name: impl Into<String>, caption: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            caption: caption.into(),
            title: String::new(),
            panels: Vec::new(),
            columns: None,
            panel_size: None,
            shared_y: false,
            style_order: Vec::new(),
        }
    }

    /// Draws a title above the panels.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a panel. Panels fill the grid row by row.
    pub fn panel(self, panel: Panel) -> Self {
        self.panels([panel])
    }

    /// Adds several panels.
    pub fn panels(mut self, panels: impl IntoIterator<Item = Panel>) -> Self {
        self.panels.extend(panels);
        self
    }

    /// Sets the number of panels in a row.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: Some(columns.max(1)), ..self }
    }

    /// Sets the size of each panel's plotting area, in CSS pixels from 40 to 2,000.
    pub fn panel_size(self, width: u32, height: u32) -> Self {
        let side = |pixels: u32| f64::from(pixels.clamp(40, 2000));
        Self { panel_size: Some((side(width), side(height))), ..self }
    }

    /// Gives every panel the same vertical range.
    pub fn shared_y(self) -> Self {
        Self { shared_y: true, ..self }
    }

    /// Deals colours and markers to these names first, so that several figures can agree.
    pub fn style_order(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { style_order: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The stem of its files.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it shows.
    pub fn caption(&self) -> &str {
        &self.caption
    }
}
